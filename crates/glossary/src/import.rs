//! Reads decisions from a file: a list with a term on each line, or a CSV, TSV or XLSX sheet with a
//! column named `term`, such as termsift exports. Other formats are refused, since their lines
//! would pass for terms.

use csv::{ReaderBuilder, Trim};
use encoding_rs::Encoding;
use serde::de::IgnoredAny;
use termsift_input::{
    error::{Code, Result},
    limits::Limits,
    stream::{Input, Reader, decompress, peek},
};
use termsift_language::{
    fold::{fold, is_han},
    list,
};

use super::{
    decision::{Proposal, Verdict},
    headings::{HEADINGS, Sheet, TITLE_ROWS, header},
    sheets::{VARIANT_SEPARATOR, unguard},
    workbook,
};

/// If some terms have a status of their own, those keep it, and the others are passed over as not
/// yet reviewed. Otherwise all get `status`. Without one a list is accepted, but a sheet whose
/// statuses are all blank is refused.
pub fn read(
    input: Input,
    status: impl Into<Option<Verdict>>,
    encoding: Option<&'static Encoding>,
    limits: &Limits,
) -> Result<Vec<Proposal>> {
    let proposals =
        open(input.reader, encoding, limits).and_then(|sheet| sheet.proposals(status.into()));
    proposals.map_err(|error| error.within(&input.name))
}

fn open(reader: Reader, encoding: Option<&'static Encoding>, limits: &Limits) -> Result<Sheet> {
    let (magic, reader) = peek(decompress(reader)?, 4)?;
    if magic == b"PK\x03\x04" {
        return workbook::read(reader, limits);
    }
    let text = list::read_text(reader, encoding, limits)?;
    if let Some(sheet) = delimited(&text) {
        return sheet;
    }
    if let Some(format) = other_format(text.trim()) {
        return Err(Code::UnreadableInput.because(format!(
            "this is {format}, which cannot be imported; give a term on each line, or a CSV, TSV or XLSX sheet with \
             the headings term and status"
        )));
    }
    let entries = list::entries(&text, limits)?;
    let words: Option<Vec<String>> = entries.iter().map(|entry| dictionary_word(entry)).collect();
    let rows = words
        .unwrap_or(entries)
        .into_iter()
        .map(|term| [term, String::new(), String::new(), String::new()]);
    Ok(Sheet {
        has_statuses: false,
        rows: rows.collect(),
    })
}

/// `None` unless one of the first rows has headings.
fn delimited(text: &str) -> Option<Result<Sheet>> {
    // Excel writes semicolons where the comma is the decimal mark, and tabs in what it calls
    // Unicode text.
    let (columns, reader) = b",;\t".iter().find_map(|&delimiter| {
        let mut builder = ReaderBuilder::new();
        builder
            .delimiter(delimiter)
            .has_headers(false)
            .flexible(true)
            .trim(Trim::All);
        let mut reader = builder.from_reader(text.as_bytes());
        let columns = reader
            .records()
            .take(TITLE_ROWS)
            .flatten()
            .enumerate()
            .find_map(|(place, row)| {
                // A ranking as TSV may begin with the word "term" and its score.
                let is_header = row.len() > 1 && row[1].parse::<f32>().is_err();
                header(place, row.iter().enumerate()).filter(|_| is_header)
            });
        Some((columns?, reader))
    })?;
    let rows = reader.into_records().map(|row| {
        let row = row.map_err(|error| Code::UnreadableInput.because(error.to_string()))?;
        Ok(columns.map(|column| {
            column
                .and_then(|at| row.get(at))
                .map(unguard)
                .unwrap_or_default()
                .into()
        }))
    });
    Some(rows.collect::<Result<_>>().map(|rows| Sheet {
        has_statuses: columns[1].is_some(),
        rows,
    }))
}

/// Terms such as `[6]-gingerol`, `<b>` and `2,4-D` begin no other format.
fn other_format(text: &str) -> Option<&'static str> {
    let lines = || text.lines().map(str::trim).filter(|line| !line.is_empty());
    let is_markup = text.starts_with("<?xml")
        || (text.starts_with('<') && text.ends_with('>') && text.contains("</"));
    let is_json = |text: &str| {
        text.starts_with(['{', '[']) && serde_json::from_str::<IgnoredAny>(text).is_ok()
    };
    let declares = |line: &str| {
        ["@prefix ", "@base ", "PREFIX "]
            .iter()
            .any(|word| line.starts_with(word))
    };
    let has_cells = |line: &str| {
        line.split(',')
            .skip(1)
            .any(|cell| !cell.starts_with(|c: char| c.is_ascii_digit()))
    };
    if is_markup {
        Some("XML, such as TBX")
    } else if is_json(text) || (lines().all(is_json) && !text.is_empty()) {
        Some("JSON")
    } else if lines()
        .find(|line| !line.starts_with('#'))
        .is_some_and(|line| declares(line) && line.contains('<'))
    {
        Some("Turtle, such as SKOS")
    } else if lines().nth(1).is_some()
        && lines().all(|line| has_cells(line) && !line.starts_with('"'))
    {
        Some("a file of synonyms or a sheet without headings, by the comma on every line")
    } else {
        None
    }
}

/// The word on a line of a dictionary for jieba or HanLP, which has a frequency and a tag after it.
fn dictionary_word(line: &str) -> Option<String> {
    let [word, second, third] = line.splitn(4, ' ').collect::<Vec<_>>()[..] else {
        return None;
    };
    let is_number = |cell: &str| cell.bytes().all(|byte| byte.is_ascii_digit());
    let is_tag = |cell: &str| {
        matches!(cell, "n" | "nz")
            || (word.contains(is_han) && cell.bytes().all(|byte| byte.is_ascii_lowercase()))
    };
    ((is_number(second) && is_tag(third)) || (is_tag(second) && is_number(third)))
        .then(|| word.into())
}

impl Sheet {
    fn proposals(self, asked: Option<Verdict>) -> Result<Vec<Proposal>> {
        let rows = self.rows.into_iter().filter(|[term, ..]| !term.is_empty());
        let mut proposals = rows.map(proposal).collect::<Result<Vec<_>>>()?;
        if proposals
            .iter()
            .any(|proposal| proposal.status != Verdict::Unreviewed)
        {
            proposals.retain(|proposal| proposal.status != Verdict::Unreviewed);
        } else if self.has_statuses && asked.is_none() {
            return Err(Code::MissingInput.because(
                "no row has a status; write accepted or rejected in that column, or ask for one status for all rows",
            ));
        } else {
            proposals
                .iter_mut()
                .for_each(|proposal| proposal.status = asked.unwrap_or(Verdict::Accepted));
        }
        Ok(proposals)
    }
}

fn proposal([term, status, variants, note]: [String; HEADINGS.len()]) -> Result<Proposal> {
    let filled = |cell: String| Some(cell).filter(|cell| !cell.is_empty());
    let unknown = || {
        Code::UnreadableInput.because(format!(
            "the status of {term:?} must be accepted, rejected or blank"
        ))
    };
    let status = filled(status)
        .map_or(Some(Verdict::Unreviewed), |name| {
            Verdict::named(fold(&name).trim_end_matches('.'))
        })
        .ok_or_else(unknown)?;
    let variants =
        filled(variants).map(|cell| cell.split(VARIANT_SEPARATOR).map(String::from).collect());
    Ok(Proposal {
        term,
        status,
        variants,
        note: filled(note),
    })
}
