//! Tables in XLSX. Every sheet with a recognisable header is read, since long logs spill over
//! several.

use std::io::Cursor;

use calamine::{Cell, DataRef, Reader, Xlsx, XlsxError};
use termsift_input::{
    error::{Code, Error, Result},
    limits::exceeded,
};

use super::{
    context::{Context, Outcome},
    layout::{self, SAMPLE_ROWS},
    report::Tally,
};

/// A sheet has 16,384 columns; a cell that claims to be further out is ignored.
const MAX_COLUMNS: usize = 1 << 14;

/// A line number, and the text of each cell.
type Row = (u64, Vec<String>);

/// Gathers a sheet's cells into rows, within the limits on a row and on the whole workbook.
struct Rows<'a, Cells> {
    cells: Cells,
    context: &'a Context<'a>,
    current: Option<Row>,
    /// The bytes that `current` takes.
    row_size: usize,
    /// The bytes of all rows so far, in every sheet.
    unpacked: &'a mut u64,
}

impl<'c, Cells: Iterator<Item = Result<Cell<DataRef<'c>>, XlsxError>>> Rows<'_, Cells> {
    fn next_row(&mut self) -> Result<Option<Row>> {
        while let Some(cell) = self.cells.next() {
            let cell = cell.map_err(unreadable)?;
            let (row, column) = cell.get_position();
            let text = text(cell.get_value());
            if text.is_empty() || column as usize >= MAX_COLUMNS {
                continue;
            }
            let line = u64::from(row) + 1;
            let finished = self.current.take_if(|(current, _)| *current != line);
            self.add_cell(line, column as usize, text)?;
            if finished.is_some() {
                return Ok(finished);
            }
        }
        Ok(self.current.take())
    }

    fn add_cell(&mut self, line: u64, column: usize, text: String) -> Result<()> {
        let (_, row) = self.current.get_or_insert((line, Vec::new()));
        if row.is_empty() {
            self.row_size = 0;
        }
        let new_cells = (column + 1).saturating_sub(row.len());
        let size = text.len() + new_cells * size_of::<String>();
        self.row_size += size;
        *self.unpacked += size as u64;
        let most = self.context.limits.max_corpus;
        if *self.unpacked > most.as_u64() {
            return Err(exceeded("the unpacked workbook", most, "--max-corpus"));
        }
        self.context.check_line(line, self.row_size)?;
        row.resize(row.len() + new_cells, String::new());
        row[column] = text;
        Ok(())
    }
}

pub fn read(bytes: &[u8], context: &Context) -> Result<Outcome> {
    let mut workbook = Xlsx::new(Cursor::new(bytes)).map_err(unreadable)?;
    let mut outcome: Option<Outcome> = None;
    let mut refusal: Option<Error> = None;
    let mut unread = Vec::new();
    let mut unpacked = 0;
    for sheet in workbook.sheet_names() {
        let mut cells = match workbook.worksheet_cells_reader(&sheet) {
            Err(XlsxError::NotAWorksheet(_)) => continue,
            cells => cells.map_err(unreadable)?,
        };
        // The reader fails if it is asked again after its last cell.
        let cells = std::iter::from_fn(|| cells.next_cell().transpose()).fuse();
        let mut sheet_rows = Rows {
            cells,
            context,
            current: None,
            row_size: 0,
            unpacked: &mut unpacked,
        };
        let mut rows = std::iter::from_fn(|| sheet_rows.next_row().transpose());
        let (lines, sample): (Vec<u64>, Vec<Vec<String>>) =
            rows.by_ref().take(SAMPLE_ROWS).collect::<Result<_>>()?;
        let found = layout::recognise(&sample, context.options.format, &context.options.columns);
        let mut layout = match found.map(|found| found.layout) {
            Some(Ok(layout)) => layout,
            other => {
                refusal = refusal.or(other
                    .and_then(Result::err)
                    .map(|error| error.within(&format!("sheet {sheet}"))));
                unread.extend((!sample.is_empty()).then_some(sheet.clone()));
                continue;
            }
        };
        // A sheet does not store the empty cells at the end of a row, and a note beside the table
        // does no harm.
        layout.width = 0..=MAX_COLUMNS;
        let mut reader = context.row_reader();
        let below_header = lines
            .into_iter()
            .zip(sample)
            .skip(layout.header.as_ref().map_or(0, |(at, _)| at + 1));
        for row in below_header.map(Ok).chain(rows) {
            let (line, cells) = row?;
            reader.read(&layout, line, &cells);
            context.progress.check()?;
        }
        let tally = outcome
            .take()
            .map_or_else(Tally::default, |earlier| earlier.tally)
            .merge(reader.finish()?);
        outcome = Some(Outcome::new(&layout, "xlsx", tally));
    }
    let outcome = outcome
        .ok_or_else(|| refusal.unwrap_or_else(|| layout::unrecognised(context.options.format)))?;
    let warning = (!unread.is_empty()).then(|| {
        format!(
            "sheets without a usable header are not read: {}",
            unread.join(", ")
        )
    });
    Ok(Outcome {
        warnings: warning.into_iter().collect(),
        ..outcome
    })
}

fn text(value: &DataRef) -> String {
    match value {
        DataRef::Int(number) => number.to_string(),
        DataRef::Float(number) => number.to_string(),
        DataRef::Bool(truth) => truth.to_string(),
        DataRef::String(text) | DataRef::DateTimeIso(text) | DataRef::DurationIso(text) => {
            text.trim().into()
        }
        DataRef::SharedString(text) => text.trim().into(),
        DataRef::DateTime(time) => time
            .as_datetime()
            .map(|time| time.to_string())
            .unwrap_or_default(),
        DataRef::Error(_) | DataRef::Empty => String::new(),
    }
}

fn unreadable(error: XlsxError) -> Error {
    Code::UnreadableInput.because(format!(
        "the workbook cannot be read ({error}); save it again as XLSX or CSV"
    ))
}
