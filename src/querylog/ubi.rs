//! OpenSearch's User Behavior Insights: query records and click events, which meet by `query_id` and may stand in any
//! order and in different files.

use std::{borrow::Cow, sync::Mutex};

use hashbrown::{HashMap, HashSet};
use rayon::prelude::*;
use serde::{Deserialize, de::IgnoredAny};
use serde_json::value::RawValue;

use super::{
    builder::{Batch, Builder, Row},
    columns::Columns,
    edges::{BUCKETS, bucket_of, lock, take},
    json::{Object, Records, scalar},
    layout::LogFormat,
    read::{Context, Outcome},
    report::{SkipReason, Tally},
    rows::{RowReader, is_missing, is_no_query},
};
use crate::{
    error::Result,
    text::{strings::hash, url::without_advert},
};

/// A table may borrow UBI's names, but it has its URL in a column of its own.
pub fn recognise(sample: &[Object]) -> bool {
    let some_has = |keys: &[&str]| sample.iter().any(|object| keys.iter().all(|&key| object.contains_key(key)));
    let has_url = || sample.iter().flat_map(Object::keys).any(|key| Columns::default().names_user_url_or_title(key)[1]);
    some_has(&["action_name", "event_attributes"])
        || ((some_has(&["action_name", "query_id"]) || some_has(&["user_query", "query_id"])) && !has_url())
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

struct Search {
    query: Box<str>,
    user: Option<u64>,
    is_in_range: bool,
}

struct Click {
    query_id: u64,
    user: Option<u64>,
    target: Box<str>,
    file: usize,
    line: u64,
}

/// What cannot become a row until every file has been read, in buckets by `query_id`.
pub struct Pending(Vec<Mutex<Bucket>>);

impl Default for Pending {
    fn default() -> Self {
        Self((0..BUCKETS).map(|_| Mutex::default()).collect())
    }
}

#[derive(Default)]
struct Bucket {
    searches: HashMap<u64, Search>,
    clicked: HashSet<u64>,
    clicks: Vec<Click>,
}

pub fn read(records: Records, file: usize, context: &Context) -> Result<Outcome> {
    let container = records.container();
    let tally = records.read_all(context, |line, record, rows| {
        let outcome = match serde_json::from_str::<Record>(record) {
            Ok(Record { index: Some(_), action_name: None, user_query: None, .. }) => return,
            Ok(record) => record.read(file, line, context, rows),
            Err(_) => Err(SkipReason::InvalidJson),
        };
        rows.tally.count(line, outcome);
    })?;
    Ok(Outcome { format: LogFormat::Ubi, container, columns: None, dated: true, tally, warnings: Vec::new() })
}

fn text(value: Option<&RawValue>) -> Cow<'_, str> {
    value.map(scalar).unwrap_or_default()
}

impl Record<'_> {
    fn read(&self, file: usize, line: u64, context: &Context, rows: &mut RowReader) -> Result<(), SkipReason> {
        let id = |value| Some(text(value)).filter(|id| !is_missing(id.trim())).map(|id| hash(id.trim()));
        let (query, query_id, user) = (text(self.user_query), id(self.query_id), id(self.client_id));
        let query = if is_no_query(query.trim()) { "" } else { query.trim() };
        if query.contains([char::REPLACEMENT_CHARACTER, '\0']) {
            return Err(SkipReason::BrokenBytes);
        }
        let pending = |id: u64| lock(&context.ubi.0[bucket_of(id)]);
        if self.action_name.is_none() {
            let admitted = rows.admit(line, &text(self.timestamp));
            match query_id {
                _ if query.is_empty() => return Err(SkipReason::NoQuery),
                Some(id) => {
                    // Of two records with one id, the same one is kept in whichever order they come.
                    let search = Search { query: query.into(), user, is_in_range: admitted.is_ok() };
                    let searches = &mut pending(id).searches;
                    if searches.get(&id).is_none_or(|kept| search.order() < kept.order()) {
                        searches.insert(id, search);
                    }
                }
                None if admitted.is_ok() => rows.batch.push(Row { user, query, url: "", title: "", count: 1 }),
                None => {}
            }
            return admitted;
        }

        // `global_click` is any click on the page, and its object is a position.
        let action = text(self.action_name).to_ascii_lowercase();
        let object = self.event_attributes.as_ref().and_then(|attributes| attributes.object.as_ref());
        let target = object.map(|object| text(object.object_id.or(object.url))).unwrap_or_default();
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
            pending(query_id).clicks.push(Click { query_id, user, target: target.into(), file, line });
        } else {
            rows.batch.push(Row { user, query, url: &target, title: "", count: 1 });
        }
        if let Some(id) = query_id {
            pending(id).clicked.insert(id);
        }
        Ok(())
    }
}

impl Search {
    fn order(&self) -> (bool, &str, Option<u64>) {
        (!self.is_in_range, &self.query, self.user)
    }
}

impl Pending {
    pub fn resolve(self, builder: &Builder, tallies: &mut [&mut Tally]) {
        let resolve = |batch: &mut Batch, bucket: Mutex<Bucket>| take(&bucket).resolve(batch);
        let unknown: Vec<Vec<Click>> = self.0.into_par_iter().map_init(|| builder.batch(), resolve).collect();
        for Click { file, line, .. } in unknown.into_iter().flatten() {
            tallies[file].skip(SkipReason::UnknownQueryId, 1, &[line]);
        }
    }
}

impl Bucket {
    /// Adds the clicks that named their query by id, and the searches that led to no click. Returns the other clicks.
    fn resolve(mut self, batch: &mut Batch) -> Vec<Click> {
        self.clicks.retain(|Click { query_id, user, target, .. }| {
            let Some(search) = self.searches.get(query_id) else { return true };
            batch.push(Row { user: user.or(search.user), query: &search.query, url: target, title: "", count: 1 });
            false
        });
        for (_, search) in self.searches.iter().filter(|&(id, search)| search.is_in_range && !self.clicked.contains(id))
        {
            batch.push(Row { user: search.user, query: &search.query, url: "", title: "", count: 1 });
        }
        self.clicks
    }
}
