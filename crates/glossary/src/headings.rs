//! The columns of a reviewed sheet, and how its header is found, whether it is CSV or XLSX.

use termsift_language::fold::fold;

pub const HEADINGS: [&str; 4] = ["term", "status", "variants", "note"];

/// How many rows are searched for the header.
pub const TITLE_ROWS: usize = 20;
pub type Columns = [Option<usize>; HEADINGS.len()];

pub struct Sheet {
    /// Whether it has a column for them, filled in or not.
    pub has_statuses: bool,
    /// A cell for each of `HEADINGS`.
    pub rows: Vec<[String; HEADINGS.len()]>,
}

/// Where each of `HEADINGS` is, if this row is the header. Below a title it must name two of them,
/// since one alone may be a term.
pub fn header<'a>(
    place: usize,
    cells: impl Iterator<Item = (usize, &'a str)> + Clone,
) -> Option<Columns> {
    let columns = HEADINGS.map(|name| {
        cells
            .clone()
            .find(|(_, cell)| fold(cell) == name)
            .map(|(column, _)| column)
    });
    (columns[0].is_some() && (place == 0 || columns.iter().flatten().count() > 1))
        .then_some(columns)
}
