//! The columns of a log that is read elsewhere, found from its header alone.

use termsift_input::error::{Code, Result};

use super::{
    columns::{Columns, Positions, simplify},
    layout::{self, Layout, LogFormat},
    report::{FileReport, Tally, nothing_usable},
};

pub struct Header {
    pub positions: Positions,
    pub width: usize,
    /// Empty where the columns are only numbered.
    names: Vec<String>,
}

impl Header {
    pub fn of_table(names: Vec<String>, columns: &Columns) -> Result<Self> {
        let positions =
            columns.positions(&names.iter().map(|name| simplify(name)).collect::<Vec<_>>())?;
        Self {
            positions,
            width: names.len(),
            names,
        }
        .checked(columns)
    }

    /// From the first rows of a file, which may have a title, or no header if `columns` numbers
    /// them.
    pub fn among(rows: &[Vec<String>], columns: &Columns) -> Result<Self> {
        let detail =
            "no header names a query column; set the option columns, as in user=1,query=2,url=3";
        let found = layout::recognise(rows, Some(LogFormat::Table), columns);
        let Layout {
            positions,
            width,
            header,
            ..
        } = found
            .ok_or_else(|| Code::UnreadableInput.because(detail))?
            .layout?;
        Self {
            positions,
            width: *width.end(),
            names: header.map(|(_, names)| names).unwrap_or_default(),
        }
        .checked(columns)
    }

    /// With no row to look at, a column of URLs under an unusual name cannot be told from one that
    /// is not there.
    fn checked(self, columns: &Columns) -> Result<Self> {
        if self.positions.url.is_some() || self.positions.title.is_some() || columns.url.is_some() {
            return Ok(self);
        }
        Err(Code::UnreadableInput.because(
            "no column is known to hold the clicked URL; set the option columns to url=NAME, or to url= if there is none",
        ))
    }

    /// The names of these two columns end to end, by which a line is known to be the header.
    pub fn query_and_url(&self) -> String {
        [Some(self.positions.query), self.positions.url]
            .iter()
            .filter_map(|&at| self.names.get(at?).cloned())
            .collect()
    }

    /// Refuses a log in which most rows are faulty, or none is of use.
    pub fn report(&self, name: &str, container: &str, tally: Tally) -> Result<FileReport> {
        tally.check()?;
        let is_empty = tally
            .skipped
            .iter()
            .map(|skipped| skipped.rows)
            .sum::<u64>()
            == tally.rows;
        let report = FileReport {
            name: name.into(),
            layout: LogFormat::Table,
            container: container.into(),
            encoding: "UTF-8".into(),
            columns: Some(self.positions.named(&self.names)),
            dated: self.positions.date.is_some(),
            rows_read: tally.rows,
            skipped: tally.skipped,
        };
        if is_empty {
            Err(nothing_usable(&[report]))
        } else {
            Ok(report)
        }
    }
}
