//! A sheet of terms for a spreadsheet, as CSV or XLSX. No text in it is ever taken for a formula.

use std::io::{self, Write};

use rust_xlsxwriter::{Format, Workbook, XlsxError};

use super::{decision::Verdict, entry::Entry};

pub const VARIANT_SEPARATOR: &str = " | ";
/// Excel's limit for a cell.
const LONGEST_CELL: usize = 32_767;

enum Cell {
    Text(String),
    Number(f64),
}

struct Column {
    heading: &'static str,
    /// In characters.
    width: u16,
    /// `None` for an empty cell.
    cell: fn(&Entry) -> Option<Cell>,
    /// Whether only a ranking has it, and a glossary does not.
    is_evidence: bool,
}

fn columns(entries: &[Entry], is_ranked: bool) -> Vec<Column> {
    use Cell::{Number, Text};
    let own = |heading, width, cell| Column {
        heading,
        width,
        cell,
        is_evidence: false,
    };
    let evidence = |heading, width, cell| Column {
        heading,
        width,
        cell,
        is_evidence: true,
    };
    let all = [
        evidence("rank", 7, |entry| Some(Number(entry.mined?.rank.into()))),
        own("term", 28, |entry| Some(Text(entry.term.clone()))),
        own("status", 11, |entry| {
            (entry.status != Verdict::Unreviewed).then(|| Text(entry.status.name().into()))
        }),
        // By way of its shortest decimal form, or 0.1 would show as 0.10000000149.
        evidence("score", 12, |entry| {
            entry.mined?.score.to_string().parse().ok().map(Number)
        }),
        evidence("frequency", 12, |entry| {
            Some(Number(entry.mined?.frequency.into()))
        }),
        evidence("pages", 9, |entry| Some(Number(entry.mined?.pages.into()))),
        own("variants", 28, |entry| {
            Some(Text(entry.variants.join(VARIANT_SEPARATOR)))
        }),
        own("note", 28, |entry| Some(Text(entry.note.into()))),
        evidence("context", 80, |entry| Some(Text(entry.context()?.0))),
        evidence("source", 40, |entry| Some(Text(entry.context()?.1))),
    ];
    let searches = evidence("searches", 12, |entry| {
        Some(Number(entry.mined?.searches?.into()))
    });
    let searches = entries
        .iter()
        .any(|entry| (searches.cell)(entry).is_some())
        .then_some(searches);
    all.into_iter()
        .chain(searches)
        .filter(|column| is_ranked || !column.is_evidence)
        .collect()
}

/// Apostrophes are looked past, so that `unguard` can tell an added one from the text's own.
fn looks_like_formula(text: &str) -> bool {
    text.trim_start_matches('\'')
        .starts_with(['=', '+', '-', '@'])
}

/// A CSV cell without the apostrophe that kept it from being a formula.
pub fn unguard(cell: &str) -> &str {
    cell.strip_prefix('\'')
        .filter(|text| looks_like_formula(text))
        .unwrap_or(cell)
}

pub fn csv(out: &mut impl Write, entries: &[Entry], is_ranked: bool) -> io::Result<()> {
    // Without the mark, Excel reads the file in the system's legacy encoding.
    out.write_all("\u{feff}".as_bytes())?;
    let columns = columns(entries, is_ranked);
    let mut writer = csv::WriterBuilder::new()
        .terminator(csv::Terminator::CRLF)
        .from_writer(out);
    writer.write_record(columns.iter().map(|column| column.heading))?;
    for entry in entries {
        writer.write_record(columns.iter().map(|column| match (column.cell)(entry) {
            Some(Cell::Text(text)) if looks_like_formula(&text) => format!("'{text}"),
            Some(Cell::Text(text)) => text,
            Some(Cell::Number(number)) => number.to_string(),
            None => String::new(),
        }))?;
    }
    writer.flush()
}

pub fn xlsx(out: &mut Vec<u8>, entries: &[Entry], is_ranked: bool) -> Result<(), XlsxError> {
    let columns = columns(entries, is_ranked);
    let mut workbook = Workbook::new();
    // The text format keeps a cell text when somebody edits it, too.
    let bold = Format::new().set_bold();
    let as_text = Format::new().set_num_format("@");
    let sheet = workbook
        .add_worksheet()
        .set_name("terms")?
        .set_freeze_panes(1, 0)?;
    sheet.autofilter(0, 0, entries.len() as u32, columns.len() as u16 - 1)?;
    for (column, x) in columns.iter().zip(0..) {
        sheet
            .set_column_width(x, column.width)?
            .write_string_with_format(0, x, column.heading, &bold)?;
        for (cell, y) in entries
            .iter()
            .zip(1..)
            .filter_map(|(entry, y)| Some(((column.cell)(entry)?, y)))
        {
            match cell {
                Cell::Text(text) => sheet.write_string_with_format(
                    y,
                    x,
                    &text[..text.floor_char_boundary(LONGEST_CELL)],
                    &as_text,
                )?,
                Cell::Number(number) => sheet.write_number(y, x, number)?,
            };
        }
    }
    workbook.save_to_writer(out)
}
