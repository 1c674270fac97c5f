//! Tables in XLSX. Every sheet with a recognisable header is read, since long logs spill over several.

use std::io::Cursor;

use calamine::{DataRef, Reader, Xlsx, XlsxError};

use super::{
    layout::{self, SAMPLE_ROWS},
    read::{Context, Outcome},
    report::Tally,
};
use crate::error::{Code, Error, Result};

/// A sheet has 16,384 columns; a cell that claims to be further out is ignored.
const MAX_COLUMNS: usize = 1 << 14;

pub fn read(bytes: &[u8], context: &Context) -> Result<Outcome> {
    let mut workbook = Xlsx::new(Cursor::new(bytes)).map_err(unreadable)?;
    let (mut outcome, mut refusal): (Option<Outcome>, _) = (None, None);
    for sheet in workbook.sheet_names() {
        let Ok(mut cells) = workbook.worksheet_cells_reader(&sheet) else { continue };
        let mut current: Option<(u64, Vec<String>)> = None;
        let mut rows = std::iter::from_fn(|| {
            loop {
                let cell = match cells.next_cell() {
                    Ok(Some(cell)) => cell,
                    Ok(None) => return current.take().map(Ok),
                    Err(error) => return Some(Err(unreadable(error))),
                };
                let ((row, column), text) = (cell.get_position(), text(cell.get_value()));
                let (line, column) = (u64::from(row) + 1, column as usize);
                if text.is_empty() || column >= MAX_COLUMNS {
                    continue;
                }
                let finished = current.take_if(|(current, _)| *current != line);
                let row = &mut current.get_or_insert((line, Vec::new())).1;
                row.resize(row.len().max(column + 1), String::new());
                row[column] = text;
                if finished.is_some() {
                    return finished.map(Ok);
                }
            }
        });
        let (lines, sample): (Vec<u64>, Vec<Vec<String>>) = rows.by_ref().take(SAMPLE_ROWS).collect::<Result<_>>()?;
        let is_whole = sample.len() < SAMPLE_ROWS;
        let mut layout = match layout::recognise(&sample, context.options.format, &context.options.columns)
            .map(|found| found.layout)
        {
            Some(Ok(layout)) => layout,
            Some(Err(error)) => {
                refusal.get_or_insert(error.within(&format!("sheet {sheet}")));
                continue;
            }
            None => continue,
        };
        // A sheet does not store the empty cells at the end of a row, and a note beside the table does no harm.
        layout.width = 0..=MAX_COLUMNS;
        let mut reader = context.row_reader();
        let below_header = lines.into_iter().zip(sample).skip(layout.header.as_ref().map_or(0, |(at, _)| at + 1));
        for row in below_header.map(Ok).chain(rows.take(if is_whole { 0 } else { usize::MAX })) {
            let (line, cells) = row?;
            reader.read(&layout, line, &cells);
            context.progress.check()?;
        }
        let tally = outcome.take().map_or_else(Tally::default, |earlier| earlier.tally).merge(reader.finish()?);
        outcome = Some(Outcome::new(&layout, "xlsx", tally));
    }
    outcome.ok_or_else(|| refusal.unwrap_or_else(|| layout::unrecognised(context.options.format)))
}

fn text(value: &DataRef) -> String {
    match value {
        DataRef::Int(number) => number.to_string(),
        DataRef::Float(number) => number.to_string(),
        DataRef::Bool(truth) => truth.to_string(),
        DataRef::String(text) | DataRef::DateTimeIso(text) | DataRef::DurationIso(text) => text.trim().into(),
        DataRef::SharedString(text) => text.trim().into(),
        DataRef::DateTime(time) => time.as_datetime().map(|time| time.to_string()).unwrap_or_default(),
        DataRef::Error(_) | DataRef::Empty => String::new(),
    }
}

fn unreadable(error: XlsxError) -> Error {
    Code::UnreadableInput.because(format!("the workbook cannot be read ({error}); save it again as XLSX or CSV"))
}
