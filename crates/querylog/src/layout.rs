//! Log layouts, as descriptions of a row, and their recognition from the first rows of a file. To
//! add a layout without a header, add a `LogFormat` and a line to `HEADERLESS`; for one with a
//! header, add its names in `columns`.

use std::ops::RangeInclusive;

use serde::{Deserialize, Serialize};
use termsift_input::{
    error::{Code, Error, Result},
    url::looks_absolute,
};

use super::columns::{Columns, Positions, simplify};

#[derive(
    Debug,
    Clone,
    Copy,
    PartialEq,
    Eq,
    Serialize,
    Deserialize,
    strum::Display,
    strum::EnumMessage,
    strum::VariantArray,
)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum LogFormat {
    /// Named columns, in TSV, CSV, XLSX, JSON Lines or Parquet
    Table,
    #[serde(rename = "sogou-2006")]
    #[strum(serialize = "sogou-2006")]
    Sogou2006,
    #[serde(rename = "sogou-2008")]
    #[strum(serialize = "sogou-2008")]
    Sogou2008,
    #[serde(rename = "sogou-2011")]
    #[strum(serialize = "sogou-2011")]
    Sogou2011,
    Aol,
    Orcas,
    SearchConsole,
    /// OpenSearch's User Behavior Insights
    Ubi,
    /// One query a line, with no header
    Queries,
}

/// How many rows are looked at to recognise a layout.
pub const SAMPLE_ROWS: usize = 200;
/// How many lines above the header of a single column can pass for a title.
const TITLE_LINES: usize = 3;

#[derive(Debug, Clone)]
pub struct Layout {
    pub format: LogFormat,
    pub positions: Positions,
    /// How many cells a row may have, not counting empty ones past the end.
    pub width: RangeInclusive<usize>,
    /// The header's place among the sample rows, and its cells.
    pub header: Option<(usize, Vec<String>)>,
    /// Whether queries are in brackets, with `+` for a space, as in Sogou's older logs and in
    /// tables made from them.
    pub bracketed: bool,
}

impl Layout {
    fn new(
        format: LogFormat,
        positions: Positions,
        width: RangeInclusive<usize>,
        rows: &[Vec<String>],
        header: Option<usize>,
    ) -> Self {
        let below = &rows[header.map_or(0, |at| at + 1)..];
        let queries = || {
            below
                .iter()
                .filter_map(|row| row.get(positions.query))
                .filter(|query| !query.is_empty())
        };
        let bracketed = matches!(format, LogFormat::Sogou2006 | LogFormat::Sogou2008)
            || 10
                * queries()
                    .filter(|query| Cell::BracketedQuery.fits(query))
                    .count()
                > 9 * queries().count();
        Self {
            format,
            positions,
            width,
            header: header.map(|at| (at, rows[at].clone())),
            bracketed,
        }
    }
}

/// What a cell of a layout without a header holds.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Cell {
    User,
    Query,
    BracketedQuery,
    Url,
    Timestamp,
    Clock,
    Numbers,
    DocumentId,
}

impl Cell {
    fn fits(self, text: &str) -> bool {
        let only = |others: &str| {
            !text.is_empty()
                && text
                    .chars()
                    .all(|c| c.is_ascii_digit() || others.contains(c))
        };
        match self {
            Self::User | Self::Query | Self::Url => true,
            Self::BracketedQuery => text.starts_with('[') && text.ends_with(']'),
            Self::Timestamp => text.len() == 14 && only(""),
            Self::Clock => text.contains(':') && only(":"),
            Self::Numbers => only(" "),
            Self::DocumentId => text
                .strip_prefix('D')
                .is_some_and(|number| number.parse::<u64>().is_ok()),
        }
    }
}

const HEADERLESS: &[(LogFormat, &[Cell])] = {
    use Cell::*;
    &[
        (LogFormat::Sogou2006, &[User, BracketedQuery, Numbers, Url]),
        (
            LogFormat::Sogou2006,
            &[User, BracketedQuery, Numbers, Numbers, Url],
        ),
        (
            LogFormat::Sogou2008,
            &[Clock, User, BracketedQuery, Numbers, Url],
        ),
        (
            LogFormat::Sogou2008,
            &[Clock, User, BracketedQuery, Numbers, Numbers, Url],
        ),
        (
            LogFormat::Sogou2011,
            &[Timestamp, User, Query, Numbers, Numbers, Url],
        ),
        (LogFormat::Orcas, &[Numbers, Query, DocumentId, Url]),
        (LogFormat::Queries, &[Query]),
    ]
};

/// A layout that the sample may be in. The strongest wins where a file can be split in several
/// ways.
pub struct Recognised {
    pub strength: usize,
    pub layout: Result<Layout>,
}

pub fn recognise(
    rows: &[Vec<String>],
    format: Option<LogFormat>,
    columns: &Columns,
) -> Option<Recognised> {
    let by_shape = || headerless(rows, format).filter(|_| *columns == Columns::default());
    let by_header = || with_header(rows, format, columns);
    match format {
        Some(LogFormat::Table | LogFormat::Aol | LogFormat::SearchConsole) => by_header(),
        Some(LogFormat::Orcas) => by_header().or_else(by_shape),
        Some(_) => by_shape(),
        None => match (by_shape(), by_header()) {
            (Some(shape), Some(header)) if !overrules(&header, &shape) => Some(shape),
            (shape, header) => header.or(shape),
        },
    }
    .or_else(|| numbered(rows, columns))
}

/// Rows can have a known shape by chance, so a header that names their columns has the last word.
fn overrules(header: &Recognised, shape: &Recognised) -> bool {
    let (Ok(named), Ok(shaped)) = (&header.layout, &shape.layout) else {
        return false;
    };
    shaped.header.is_some()
        && !shaped.bracketed
        && named.width == shaped.width
        && named.positions.url.is_some()
}

pub fn unrecognised(format: Option<LogFormat>) -> Error {
    Code::UnreadableInput.because(match format {
        Some(format) => {
            format!("the first rows are not in the {format} layout; check the options log_format and columns")
        }
        None => {
            "the layout is not recognised: no header names a query column, and the rows are not those of a Sogou or \
            ORCAS log. Add a header such as user, query, url; or set the option columns, as in user=1,query=2,url=3; \
            or, for one query a line, set log_format to queries"
                .into()
        }
    })
}

fn headerless(rows: &[Vec<String>], wanted: Option<LogFormat>) -> Option<Recognised> {
    let is_wanted =
        |format: LogFormat| wanted.map_or(format != LogFormat::Queries, |wanted| wanted == format);
    let fits = |cells: &[Cell], row: &[String]| {
        row.len() >= cells.len()
            && row[cells.len()..].iter().all(String::is_empty)
            && cells.iter().zip(row).all(|(cell, text)| cell.fits(text))
    };
    let fitting = |cells: &[Cell]| rows.iter().filter(|row| fits(cells, row)).count();
    let &(format, cells) = HEADERLESS
        .iter()
        .filter(|(format, _)| is_wanted(*format))
        .max_by_key(|(_, cells)| fitting(cells))?;
    if fitting(cells) == 0 || (wanted.is_none() && 2 * fitting(cells) < rows.len()) {
        return None;
    }
    let at = |wanted: Cell| cells.iter().position(|&cell| cell == wanted);
    let query = at(Cell::Query).or(at(Cell::BracketedQuery))?;
    let positions = Positions {
        query,
        user: at(Cell::User),
        url: at(Cell::Url),
        date: at(Cell::Timestamp),
        ..Positions::default()
    };
    let names = |row: &Vec<String>| row.iter().map(|cell| simplify(cell)).collect::<Vec<_>>();
    let is_header =
        |row: &Vec<String>| Columns::default().header_strength(&names(row)) >= cells.len().min(2);
    let header = rows
        .iter()
        .take_while(|row| cells.len() == 1 || !fits(cells, row))
        .take(cells.len() * 2 - 1)
        .position(is_header);
    let layout = Layout::new(format, positions, cells.len()..=cells.len(), rows, header);
    Some(Recognised {
        strength: 10 + cells.len(),
        layout: Ok(layout),
    })
}

fn with_header(
    rows: &[Vec<String>],
    format: Option<LogFormat>,
    columns: &Columns,
) -> Option<Recognised> {
    let simplified = rows
        .iter()
        .take(SAMPLE_ROWS / 4)
        .map(|row| row.iter().map(|cell| simplify(cell)).collect::<Vec<_>>());
    let (at, names) = simplified
        .enumerate()
        .rev()
        .max_by_key(|(_, names)| columns.header_strength(names))?;
    let strength = columns.header_strength(&names);
    let header = &rows[at];
    let below = &rows[at + 1..];
    // One name alone could be somebody's search for the word "query", so it must head rows that it
    // stands apart from.
    let follows_data =
        at > 0 && rows[at - 1].len() == header.len() && (header.len() > 1 || at > TITLE_LINES);
    if strength == 0 || (strength == 1 && follows_data) {
        return None;
    }
    let has = |name: &str| names.iter().any(|known| known == name);
    let format = format.unwrap_or(match () {
        () if has("anonid") => LogFormat::Aol,
        () if has("qid") && (has("did") || has("docid")) => LogFormat::Orcas,
        () if has("impressions") || has("展示") || has("展示次数") => {
            LogFormat::SearchConsole
        }
        () => LogFormat::Table,
    });
    let layout = columns.positions(&names).and_then(|positions| {
        if positions.url.is_none() && columns.url.is_none() {
            check_no_url_column(format, positions, below)?;
        }
        let named = header
            .iter()
            .rposition(|cell| !cell.is_empty())
            .map_or(0, |last| last + 1);
        let shortest = if format == LogFormat::Aol {
            positions.query + 1
        } else {
            named
        };
        Ok(Layout::new(
            format,
            positions,
            shortest..=header.len(),
            rows,
            Some(at),
        ))
    });
    Some(Recognised { strength, layout })
}

/// A log may lack clicks, but clicks must not be lost because their column has an unusual name.
fn check_no_url_column(
    format: LogFormat,
    positions: Positions,
    rows: &[Vec<String>],
) -> Result<()> {
    if format == LogFormat::SearchConsole {
        return Err(Code::UnreadableInput.because(
            "this Search Console export has no page column, as the web interface exports queries and pages apart. \
            Export both dimensions together, through the Search Analytics API, Looker Studio or the bulk export to \
            BigQuery; or, to use the queries alone, set the option columns to url=",
        ));
    }
    let is_link = |cell: &String| looks_absolute(cell) || cell.starts_with('/');
    let width = rows.iter().map(Vec::len).max().unwrap_or(0);
    let holds_links = |&at: &usize| {
        3 * rows
            .iter()
            .filter(|row| row.get(at).is_some_and(is_link))
            .count()
            > rows.len()
    };
    match (0..width).filter(|&at| at != positions.query).find(holds_links) {
        None => Ok(()),
        Some(at) => Err(Code::UnreadableInput.because(format!(
            "column {0} holds URLs under an unknown name; set the option columns to url={0} if they were clicked, or \
            to url= if they were not",
            at + 1
        ))),
    }
}

/// A file without a header, whose columns the user has numbered.
fn numbered(rows: &[Vec<String>], columns: &Columns) -> Option<Recognised> {
    columns.query_number()?;
    let width = rows
        .iter()
        .map(Vec::len)
        .max_by_key(|&width| rows.iter().filter(|row| row.len() == width).count())?;
    let layout = columns.positions(&vec![String::new(); width]);
    let strength = usize::from(layout.is_ok() && width > 1);
    let layout =
        layout.map(|positions| Layout::new(LogFormat::Table, positions, width..=width, rows, None));
    Some(Recognised { strength, layout })
}
