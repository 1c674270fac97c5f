//! The records of a JSON log, one on each line or all in an array, and the text of their values.

use std::borrow::Cow;

use rayon::prelude::*;
use serde::Deserialize;
use serde_json::{Map, Value, value::RawValue};
use termsift_input::error::Result;

use super::{blocks::Blocks, context::Context, report::Tally, rows::RowReader};

pub type Object = Map<String, Value>;

/// The lines that are not blank, without the comma that some writers leave at their end.
pub fn numbered_lines(text: &str, first_line: u64) -> impl Iterator<Item = (u64, &str)> {
    (first_line..)
        .zip(
            text.split('\n')
                .map(|line| line.trim().trim_end_matches(',')),
        )
        .filter(|(_, line)| !line.is_empty())
}

pub enum Records<'a> {
    Lines(Blocks<'a>),
    /// A record's number stands in for its line.
    Items(Vec<&'a RawValue>),
}

impl Records<'_> {
    pub fn container(&self) -> &'static str {
        if matches!(self, Self::Lines(_)) {
            "jsonl"
        } else {
            "json"
        }
    }

    /// Calls `read` with the line number and the text of each record, on all cores.
    pub fn read_all(
        self,
        context: &Context,
        read: impl Fn(u64, &str, &mut RowReader) + Sync,
    ) -> Result<Tally> {
        const RUN: usize = 1 << 15;
        let read_run = |(run, items): (usize, &[&RawValue])| {
            let mut rows = context.row_reader();
            items
                .iter()
                .zip((run * RUN) as u64 + 1..)
                .for_each(|(item, number)| read(number, item.get(), &mut rows));
            context.progress.check().and(rows.finish())
        };
        match self {
            Self::Lines(blocks) => blocks.read_all(context, |text, first_line, rows| {
                // An escape can put into a string what the text around it does not have.
                rows.may_be_broken |= text.contains("\\u");
                numbered_lines(text, first_line)
                    .for_each(|(line, record)| read(line, record, rows));
            }),
            Self::Items(items) => items
                .par_chunks(RUN)
                .enumerate()
                .map(read_run)
                .try_reduce(Tally::default, |one, other| Ok(one.merge(other))),
        }
    }
}

#[derive(Deserialize)]
pub struct Text<'a>(#[serde(borrow)] pub Cow<'a, str>);

/// A string's text, a number as it is written, and nothing for anything else.
pub fn scalar(value: &RawValue) -> Cow<'_, str> {
    match value.get().as_bytes().first() {
        Some(b'"') => {
            serde_json::from_str(value.get()).map_or(Cow::Borrowed("\u{FFFD}"), |Text(text)| text)
        }
        Some(b'0'..=b'9' | b'-') => Cow::Borrowed(value.get()),
        _ => Cow::Borrowed(""),
    }
}
