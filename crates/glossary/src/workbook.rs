//! Reads the columns that matter from a reviewed XLSX workbook, with no more unpacked than a list
//! may hold.

use std::{io::Cursor, panic::catch_unwind};

use calamine::{Data, Reader, Xlsx, XlsxError};
use termsift_input::{
    error::{Code, Error, Result},
    limits::{Limits, exceeded},
    stream::{self as input, Capped},
    zipped,
};
use zip::ZipArchive;

use super::headings::{Columns, HEADINGS, Sheet, TITLE_ROWS, header};

/// The first sheet that has the heading `term`.
pub fn read(reader: input::Reader, limits: &Limits) -> Result<Sheet> {
    let refusal = exceeded("the unpacked workbook", limits.max_list, "--max-list");
    let bytes = Capped {
        reader,
        left: &mut limits.max_list.as_u64(),
        refusal: refusal.clone(),
    }
    .into_bytes()?;
    let mut archive = ZipArchive::new(Cursor::new(&bytes)).map_err(unreadable)?;
    zipped::check_size(&mut archive, limits.max_list.as_u64(), &refusal)?;
    // calamine panics on some damaged files.
    let budget = limits.max_list.as_u64();
    catch_unwind(|| first_sheet(&bytes, budget, &refusal))
        .unwrap_or_else(|_| Err(unreadable("it is damaged")))
}

/// Cells can share one long string, so their text has a `budget` of its own.
fn first_sheet(bytes: &[u8], mut budget: u64, refusal: &Error) -> Result<Sheet> {
    let mut workbook = Xlsx::new(Cursor::new(bytes)).map_err(unreadable)?;
    for name in workbook.sheet_names() {
        let mut cells = match workbook.worksheet_cells_reader(&name) {
            Err(XlsxError::NotAWorksheet(_)) => continue,
            cells => cells.map_err(unreadable)?,
        };
        let mut columns = None::<Columns>;
        let mut rows = Vec::<[String; HEADINGS.len()]>::new();
        // The filled cells of the row that may be the header, and how many rows came before it.
        let mut headings = Vec::<(usize, String)>::new();
        let mut place = 0;
        let mut current = None;
        let as_header = |place, headings: &[(usize, String)]| {
            header(place, headings.iter().map(|(at, text)| (*at, &**text)))
        };
        while let Some(cell) = cells.next_cell().map_err(unreadable)? {
            let (row, column) = cell.get_position();
            let text = Data::from(cell.get_value().clone()).to_string();
            budget = budget
                .checked_sub(text.len() as u64)
                .ok_or_else(|| refusal.clone())?;
            let text = text.trim();
            if text.is_empty() {
                continue;
            }
            let starts_row = current.replace(row) != Some(row);
            if starts_row && !headings.is_empty() {
                columns = as_header(place, &std::mem::take(&mut headings));
                place += 1;
            }
            match columns {
                None if place == TITLE_ROWS => break,
                None => headings.push((column as usize, text.into())),
                Some(columns) => {
                    rows.extend(starts_row.then(Default::default));
                    let role = columns.iter().position(|&own| own == Some(column as usize));
                    rows.last_mut()
                        .zip(role)
                        .into_iter()
                        .for_each(|(last, role)| last[role] = text.into());
                }
            }
        }
        if let Some([_, status, ..]) = columns.or_else(|| as_header(place, &headings)) {
            return Ok(Sheet {
                has_statuses: status.is_some(),
                rows,
            });
        }
    }
    Err(Code::UnreadableInput
        .because("no sheet has the headings term and status; put them above the terms"))
}

fn unreadable(cause: impl std::fmt::Display) -> Error {
    Code::UnreadableInput.because(format!(
        "this is no readable XLSX workbook ({cause}); save it as XLSX or CSV"
    ))
}
