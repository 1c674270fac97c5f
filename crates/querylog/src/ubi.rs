//! OpenSearch's User Behavior Insights: query records and click events, which meet by `query_id`
//! and may stand in any order and in different files.

use std::borrow::Cow;

use serde::{Deserialize, de::IgnoredAny};
use serde_json::value::RawValue;
use termsift_input::{error::Result, strings::hash, url::without_advert};

use super::{
    builder::Row,
    columns::Columns,
    context::{Context, Outcome},
    layout::LogFormat,
    records::{Object, Records, scalar},
    report::SkipReason,
    rows::{RowReader, is_missing, is_no_query},
    ubi_join::{Click, Search},
};

/// A table may borrow UBI's names, but it has its URL in a column of its own.
pub fn recognise(sample: &[Object]) -> bool {
    let some_has = |keys: &[&str]| {
        sample
            .iter()
            .any(|object| keys.iter().all(|&key| object.contains_key(key)))
    };
    let has_url = || {
        sample
            .iter()
            .flat_map(Object::keys)
            .any(|key| Columns::default().names_user_url_or_title(key)[1])
    };
    some_has(&["action_name", "event_attributes"])
        || ((some_has(&["action_name", "query_id"]) || some_has(&["user_query", "query_id"]))
            && !has_url())
}

#[derive(Deserialize)]
struct Record<'a> {
    #[serde(alias = "create")]
    index: Option<IgnoredAny>,
    #[serde(borrow)]
    action_name: Option<&'a RawValue>,
    query_id: Option<&'a RawValue>,
    user_query: Option<&'a RawValue>,
    client_id: Option<&'a RawValue>,
    timestamp: Option<&'a RawValue>,
    event_attributes: Option<Attributes<'a>>,
}

#[derive(Deserialize)]
struct Attributes<'a> {
    #[serde(borrow)]
    object: Option<Target<'a>>,
}

#[derive(Deserialize)]
struct Target<'a> {
    #[serde(borrow)]
    object_id: Option<&'a RawValue>,
    url: Option<&'a RawValue>,
}

pub fn read(records: Records, file: usize, context: &Context) -> Result<Outcome> {
    let container = records.container();
    let tally = records.read_all(context, |line, record, rows| {
        let outcome = match serde_json::from_str::<Record>(record) {
            Ok(Record {
                index: Some(_),
                action_name: None,
                user_query: None,
                ..
            }) => return,
            Ok(record) => record.read(file, line, context, rows),
            Err(_) => Err(SkipReason::InvalidJson),
        };
        rows.tally.count(line, outcome);
    })?;
    Ok(Outcome {
        format: LogFormat::Ubi,
        container,
        columns: None,
        dated: true,
        tally,
        warnings: Vec::new(),
    })
}

fn text(value: Option<&RawValue>) -> Cow<'_, str> {
    value.map(scalar).unwrap_or_default()
}

impl Record<'_> {
    fn read(
        &self,
        file: usize,
        line: u64,
        context: &Context,
        rows: &mut RowReader,
    ) -> Result<(), SkipReason> {
        let id = |value| {
            Some(text(value))
                .filter(|id| !is_missing(id.trim()))
                .map(|id| hash(id.trim()))
        };
        let query = text(self.user_query);
        let query_id = id(self.query_id);
        let user = id(self.client_id);
        let query = if is_no_query(query.trim()) {
            ""
        } else {
            query.trim()
        };
        if query.contains([char::REPLACEMENT_CHARACTER, '\0']) {
            return Err(SkipReason::BrokenBytes);
        }
        if self.action_name.is_none() {
            let admitted = rows.admit(line, &text(self.timestamp));
            match query_id {
                _ if query.is_empty() => return Err(SkipReason::NoQuery),
                Some(id) => {
                    let search = Search {
                        query: query.into(),
                        user,
                        is_in_range: admitted.is_ok(),
                    };
                    context.ubi.add_search(id, search);
                }
                None if admitted.is_ok() => rows.batch.push(Row {
                    user,
                    query,
                    url: "",
                    title: "",
                    count: 1,
                }),
                None => {}
            }
            return admitted;
        }

        // `global_click` is any click on the page, and its object is a position.
        let action = text(self.action_name).to_ascii_lowercase();
        let object = self
            .event_attributes
            .as_ref()
            .and_then(|attributes| attributes.object.as_ref());
        let target = object
            .map(|object| text(object.object_id.or(object.url)))
            .unwrap_or_default();
        let target = without_advert(target.trim());
        if !action.contains("click") || action == "global_click" || is_missing(&target) {
            return Err(SkipReason::NotAClick);
        }
        if target.contains([char::REPLACEMENT_CHARACTER, '\0']) {
            return Err(SkipReason::BrokenBytes);
        }
        rows.admit(line, &text(self.timestamp))?;
        if query.is_empty() {
            let query_id = query_id.ok_or(SkipReason::NoQuery)?;
            context.ubi.add_click(Click {
                query_id,
                user,
                target: target.into(),
                file,
                line,
            });
        } else {
            rows.batch.push(Row {
                user,
                query,
                url: &target,
                title: "",
                count: 1,
            });
        }
        if let Some(id) = query_id {
            context.ubi.mark_clicked(id);
        }
        Ok(())
    }
}
