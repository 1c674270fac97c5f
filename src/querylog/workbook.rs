//! Tables in XLSX. Every sheet with a recognisable header is read, since long logs spill over several.

use std::io::Cursor;

use calamine::{DataRef, Reader, Xlsx, XlsxError};

use super::{
    context::{Context, Outcome},
    layout::{self, SAMPLE_ROWS},
    report::Tally,
};
use crate::{
    error::{Code, Error, Result},
    limits::exceeded,
};

/// A sheet has 16,384 columns; a cell that claims to be further out is ignored.
const MAX_COLUMNS: usize = 1 << 14;

pub fn read(bytes: &[u8], context: &Context) -> Result<Outcome> {
    let mut workbook = Xlsx::new(Cursor::new(bytes)).map_err(unreadable)?;
    let (mut outcome, mut refusal): (Option<Outcome>, Option<Error>) = (None, None);
    let (mut unread, mut total) = (Vec::new(), 0);
    for sheet in workbook.sheet_names() {
        let mut cells = match workbook.worksheet_cells_reader(&sheet) {
            Err(XlsxError::NotAWorksheet(_)) => continue,
            cells => cells.map_err(unreadable)?,
        };
        let (mut current, mut row_size): (Option<(u64, Vec<String>)>, _) = (None, 0);
        // The reader fails if it is asked again after its last cell.
        let mut cells = std::iter::from_fn(|| cells.next_cell().transpose()).fuse();
        let mut rows = std::iter::from_fn(|| {
            loop {
                let cell = match cells.next() {
                    Some(Ok(cell)) => cell,
                    Some(Err(error)) => return Some(Err(unreadable(error))),
                    None => return current.take().map(Ok),
                };
                let ((row, column), text) = (cell.get_position(), text(cell.get_value()));
                let (line, column) = (u64::from(row) + 1, column as usize);
                if text.is_empty() || column >= MAX_COLUMNS {
                    continue;
                }
                let finished = current.take_if(|(current, _)| *current != line);
                let row = &mut current.get_or_insert((line, Vec::new())).1;
                let size = text.len() + (column + 1).saturating_sub(row.len()) * size_of::<String>();
                (row_size, total) = (size + if row.is_empty() { 0 } else { row_size }, total + size as u64);
                if total > context.limits.max_corpus.as_u64() {
                    return Some(Err(exceeded("the unpacked workbook", context.limits.max_corpus, "--max-corpus")));
                }
                if let Err(error) = context.check_line(line, row_size) {
                    return Some(Err(error));
                }
                row.resize(row.len().max(column + 1), String::new());
                row[column] = text;
                if finished.is_some() {
                    return finished.map(Ok);
                }
            }
        });
        let (lines, sample): (Vec<u64>, Vec<Vec<String>>) = rows.by_ref().take(SAMPLE_ROWS).collect::<Result<_>>()?;
        let found = layout::recognise(&sample, context.options.format, &context.options.columns);
        let mut layout = match found.map(|found| found.layout) {
            Some(Ok(layout)) => layout,
            other => {
                refusal = refusal.or(other.and_then(Result::err).map(|error| error.within(&format!("sheet {sheet}"))));
                unread.extend((!sample.is_empty()).then_some(sheet.clone()));
                continue;
            }
        };
        // A sheet does not store the empty cells at the end of a row, and a note beside the table does no harm.
        layout.width = 0..=MAX_COLUMNS;
        let mut reader = context.row_reader();
        let below_header = lines.into_iter().zip(sample).skip(layout.header.as_ref().map_or(0, |(at, _)| at + 1));
        for row in below_header.map(Ok).chain(rows) {
            let (line, cells) = row?;
            reader.read(&layout, line, &cells);
            context.progress.check()?;
        }
        let tally = outcome.take().map_or_else(Tally::default, |earlier| earlier.tally).merge(reader.finish()?);
        outcome = Some(Outcome::new(&layout, "xlsx", tally));
    }
    let outcome = outcome.ok_or_else(|| refusal.unwrap_or_else(|| layout::unrecognised(context.options.format)))?;
    let warning =
        (!unread.is_empty()).then(|| format!("sheets without a usable header are not read: {}", unread.join(", ")));
    Ok(Outcome { warnings: warning.into_iter().collect(), ..outcome })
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
