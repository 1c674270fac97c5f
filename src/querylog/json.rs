//! Tables as JSON Lines or as one JSON array: an object is a row, and its keys are the header.

use std::{borrow::Cow, fmt};

use rayon::prelude::*;
use serde::{
    Deserialize, Deserializer,
    de::{IgnoredAny, MapAccess, Visitor},
};
use serde_json::{Map, Value, value::RawValue};

use super::{
    blocks::Blocks,
    layout::{self, Layout, LogFormat, SAMPLE_ROWS},
    read::{Context, Outcome},
    report::{SkipReason, Tally},
    rows::RowReader,
};
use crate::error::{Code, Result};

type Object = Map<String, Value>;

/// The objects on the first lines, if that is what most of them hold.
pub fn sample_objects(sample: &str) -> Option<Vec<Object>> {
    let lines: Vec<&str> = numbered_lines(sample, 1).map(|(_, line)| line).take(SAMPLE_ROWS).collect();
    let objects: Vec<Object> = lines.iter().filter_map(|line| serde_json::from_str(line).ok()).collect();
    (!objects.is_empty() && (2 * objects.len() >= lines.len() || sample.trim_start().starts_with('{')))
        .then_some(objects)
}

/// The lines that are not blank, without the comma that some writers leave at their end.
pub fn numbered_lines(text: &str, first_line: u64) -> impl Iterator<Item = (u64, &str)> {
    (first_line..)
        .zip(text.split('\n').map(|line| line.trim().trim_end_matches(',')))
        .filter(|(_, line)| !line.is_empty())
}

pub fn read_lines(blocks: Blocks, sample: &[Object], context: &Context) -> Result<Outcome> {
    let table = Table::recognise(sample, context)?;
    let tally = blocks.read_all(context, |text, first_line, rows| {
        numbered_lines(text, first_line).for_each(|(line, object)| table.read(line, object, rows));
    })?;
    Ok(Outcome::new(&table.layout, "jsonl", tally))
}

/// Reads an array of objects, or objects spread over several lines each. A row's number stands in for its line.
pub fn read_whole(bytes: &[u8], context: &Context) -> Result<Outcome> {
    let text = String::from_utf8_lossy(bytes);
    let items: serde_json::Result<Vec<&RawValue>> = if text.trim_start().starts_with('[') {
        serde_json::from_str(&text)
    } else {
        serde_json::Deserializer::from_str(&text).into_iter().collect()
    };
    let items = items
        .map_err(|error| Code::UnreadableInput.because(format!("the JSON is invalid on line {}", error.line())))?;
    let sample: Vec<Object> =
        items.iter().take(SAMPLE_ROWS).filter_map(|item| serde_json::from_str(item.get()).ok()).collect();
    let table = Table::recognise(&sample, context)?;
    const RUN: usize = 1 << 15;
    let tallies = items.par_chunks(RUN).enumerate().map(|(run, items)| {
        let mut rows = context.row_reader();
        items.iter().zip((run * RUN) as u64 + 1..).for_each(|(item, number)| table.read(number, item.get(), &mut rows));
        context.progress.check().and(rows.finish())
    });
    Ok(Outcome::new(&table.layout, "json", tallies.try_reduce(Tally::default, |one, other| Ok(one.merge(other)))?))
}

struct Table {
    layout: Layout,
    keys: Vec<String>,
}

impl Table {
    fn recognise(sample: &[Object], context: &Context) -> Result<Self> {
        let mut keys: Vec<String> = Vec::new();
        for key in sample.iter().flat_map(Map::keys) {
            if keys.len() < 1000 && !keys.iter().any(|known| known.eq_ignore_ascii_case(key)) {
                keys.push(key.clone());
            }
        }
        let cells = |object: &Object| {
            keys.iter().map(|key| object.get(key).and_then(Value::as_str).unwrap_or("").into()).collect()
        };
        let rows: Vec<Vec<String>> = [keys.clone()].into_iter().chain(sample.iter().map(cells)).collect();
        let format = context.options.format;
        let found =
            layout::recognise(&rows, format, &context.options.columns).filter(|_| format != Some(LogFormat::Queries));
        Ok(Self { layout: found.ok_or_else(|| layout::unrecognised(format))?.layout?, keys })
    }

    fn read(&self, line: u64, object: &str, rows: &mut RowReader) {
        let mut parser = serde_json::Deserializer::from_str(object);
        match parser.deserialize_map(self).and_then(|cells| parser.end().map(|()| cells)) {
            Ok(cells) if cells.iter().all(|cell| cell.is_empty()) => rows.tally.count(line, Err(SkipReason::NoQuery)),
            Ok(cells) => rows.read(&self.layout, line, &cells),
            Err(_) => rows.tally.count(line, Err(SkipReason::InvalidJson)),
        }
    }
}

#[derive(Deserialize)]
struct Text<'a>(#[serde(borrow)] Cow<'a, str>);

/// A string's text, a number as it is written, and nothing for anything else.
pub fn scalar(value: &RawValue) -> Cow<'_, str> {
    match value.get().as_bytes().first() {
        Some(b'"') => serde_json::from_str(value.get()).map_or(Cow::Borrowed("\u{FFFD}"), |Text(text)| text),
        Some(b'0'..=b'9' | b'-') => Cow::Borrowed(value.get()),
        _ => Cow::Borrowed(""),
    }
}

impl<'de> Visitor<'de> for &Table {
    type Value = Vec<Cow<'de, str>>;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut object: A) -> Result<Self::Value, A::Error> {
        let mut cells = vec![Cow::Borrowed(""); self.keys.len()];
        while let Some(Text(key)) = object.next_key()? {
            match self.keys.iter().position(|known| known.eq_ignore_ascii_case(&key)) {
                Some(at) => cells[at] = scalar(object.next_value()?),
                None => _ = object.next_value::<IgnoredAny>()?,
            }
        }
        Ok(cells)
    }
}
