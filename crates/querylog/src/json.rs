//! Logs as JSON Lines or as one JSON array. In a table, an object is a row and its keys are the
//! header.

use std::{borrow::Cow, fmt};

use serde::{
    Deserializer,
    de::{IgnoredAny, MapAccess, Visitor},
};
use serde_json::{Map, Value, value::RawValue};
use termsift_input::error::{Code, Result};

use super::{
    columns::Columns,
    context::{Context, Outcome},
    layout::{self, Layout, LogFormat, SAMPLE_ROWS},
    records::{Object, Records, Text, numbered_lines, scalar},
    report::SkipReason,
    rows::RowReader,
    ubi,
};

/// The objects on the first lines, if that is what most of them hold.
pub fn sample_objects(sample: &str) -> Option<Vec<Object>> {
    let lines: Vec<&str> = numbered_lines(sample, 1)
        .map(|(_, line)| line)
        .take(SAMPLE_ROWS)
        .collect();
    let objects: Vec<Object> = lines
        .iter()
        .filter_map(|line| serde_json::from_str(line).ok())
        .collect();
    (!objects.is_empty()
        && (2 * objects.len() >= lines.len() || sample.trim_start().starts_with('{')))
    .then_some(objects)
}

/// `file` is the file's place in the log.
pub fn read(
    records: Records,
    sample: &[Object],
    file: usize,
    context: &Context,
) -> Result<Outcome> {
    let options = context.options;
    let is_ubi = || options.columns == Columns::default() && ubi::recognise(sample);
    if options
        .format
        .map_or_else(is_ubi, |format| format == LogFormat::Ubi)
    {
        return ubi::read(records, file, context);
    }
    let table = Table::recognise(sample, context)?;
    let container = records.container();
    let tally = records.read_all(context, |line, object, rows| table.read(line, object, rows))?;
    Ok(Outcome::new(&table.layout, container, tally))
}

/// Reads an array of objects, or objects spread over several lines each.
pub fn read_whole(bytes: &[u8], file: usize, context: &Context) -> Result<Outcome> {
    let text = String::from_utf8_lossy(bytes);
    let items: serde_json::Result<Vec<&RawValue>> = if text.trim_start().starts_with('[') {
        serde_json::from_str(&text)
    } else {
        serde_json::Deserializer::from_str(&text)
            .into_iter()
            .collect()
    };
    let items = items.map_err(|error| {
        Code::UnreadableInput.because(format!("the JSON is invalid on line {}", error.line()))
    })?;
    let sample: Vec<Object> = items
        .iter()
        .take(SAMPLE_ROWS)
        .filter_map(|item| serde_json::from_str(item.get()).ok())
        .collect();
    read(Records::Items(items), &sample, file, context)
}

struct Table<'a> {
    layout: Layout,
    keys: Vec<String>,
    columns: &'a Columns,
    /// Cells for a user, a URL and a title that the first records lack, as searches without a click
    /// do.
    late: [Option<usize>; 3],
}

impl<'a> Table<'a> {
    fn recognise(sample: &[Object], context: &'a Context) -> Result<Self> {
        let mut keys: Vec<String> = Vec::new();
        for key in sample.iter().flat_map(Map::keys) {
            if keys.len() < 1000 && !keys.iter().any(|known| known.eq_ignore_ascii_case(key)) {
                keys.push(key.clone());
            }
        }
        let cells = |object: &Object| {
            keys.iter()
                .map(|key| object.get(key).and_then(Value::as_str).unwrap_or("").into())
                .collect()
        };
        let rows: Vec<Vec<String>> = [keys.clone()]
            .into_iter()
            .chain(sample.iter().map(cells))
            .collect();
        let format = context.options.format;
        let columns = &context.options.columns;
        let found = layout::recognise(&rows, format, columns)
            .filter(|_| format != Some(LogFormat::Queries));
        let mut layout = found.ok_or_else(|| layout::unrecognised(format))?.layout?;
        let late = [
            &mut layout.positions.user,
            &mut layout.positions.url,
            &mut layout.positions.title,
        ]
        .map(|position| {
            position.is_none().then(|| {
                keys.push(String::new());
                *position.insert(keys.len() - 1)
            })
        });
        layout.width = 0..=keys.len();
        Ok(Self {
            layout,
            keys,
            columns,
            late,
        })
    }

    fn position(&self, key: &str) -> Option<usize> {
        let known = self
            .keys
            .iter()
            .position(|known| !known.is_empty() && known.eq_ignore_ascii_case(key));
        known.or_else(|| {
            self.late.iter().flatten().next()?;
            self.late
                .into_iter()
                .zip(self.columns.names_user_url_or_title(key))
                .find_map(|(at, names)| at.filter(|_| names))
        })
    }

    fn read(&self, line: u64, object: &str, rows: &mut RowReader) {
        let mut parser = serde_json::Deserializer::from_str(object);
        match parser
            .deserialize_map(self)
            .and_then(|cells| parser.end().map(|()| cells))
        {
            Ok(cells) if cells.iter().all(|cell| cell.is_empty()) => {
                rows.tally.count(line, Err(SkipReason::NoQuery))
            }
            Ok(cells) => rows.read(&self.layout, line, &cells),
            Err(_) => rows.tally.count(line, Err(SkipReason::InvalidJson)),
        }
    }
}

impl<'de> Visitor<'de> for &Table<'_> {
    type Value = Vec<Cow<'de, str>>;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut object: A) -> Result<Self::Value, A::Error> {
        let mut cells = vec![Cow::Borrowed(""); self.keys.len()];
        while let Some(Text(key)) = object.next_key()? {
            match self.position(&key) {
                Some(at) => cells[at] = scalar(object.next_value()?),
                None => _ = object.next_value::<IgnoredAny>()?,
            }
        }
        Ok(cells)
    }
}
