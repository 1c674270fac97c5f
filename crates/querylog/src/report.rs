//! What reading a log found. It holds counts and line numbers, and never the content of a row.

use std::fmt;

use serde::{Deserialize, Serialize};
use termsift_input::error::{Code, Result};

use super::{columns::Columns, dates::DateFilter, layout::LogFormat};

/// How many line numbers are kept for each reason.
const FIRST_LINES: usize = 5;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
#[cfg_attr(feature = "schema", schema(as = RowSkipReason))]
pub enum SkipReason {
    WrongColumns,
    BrokenBytes,
    InvalidJson,
    InvalidCount,
    InvalidDate,
    UnknownQueryId,
    NoQuery,
    RepeatedHeader,
    NotAClick,
    OutsideDates,
}

impl SkipReason {
    /// Whether such a row is faulty, as opposed to being of no use.
    pub fn is_fault(self) -> bool {
        self <= Self::InvalidDate
    }

    fn describe(self) -> &'static str {
        match self {
            Self::WrongColumns => "the wrong number of columns",
            Self::BrokenBytes => "bytes that are not text in this encoding",
            Self::InvalidJson => "invalid JSON",
            Self::InvalidCount => "a click count that is not a whole number",
            Self::InvalidDate => "a date that cannot be read",
            Self::UnknownQueryId => "a query_id that no query record has",
            Self::NoQuery => "no query",
            Self::RepeatedHeader => "the header again",
            Self::NotAClick => "an event that is not a click on a result",
            Self::OutsideDates => "a date outside since and until",
        }
    }

    fn remedy(self) -> &'static str {
        match self {
            Self::BrokenBytes => "set the option encoding",
            Self::OutsideDates => "widen since and until",
            Self::UnknownQueryId => "add the file of queries",
            _ => "check the file, or set the options log_format and columns",
        }
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct Skipped {
    pub reason: SkipReason,
    pub rows: u64,
    pub first_lines: Vec<u64>,
}

impl fmt::Display for Skipped {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let lines = self
            .first_lines
            .iter()
            .map(u64::to_string)
            .collect::<Vec<_>>()
            .join(", ");
        let more = if self.rows > self.first_lines.len() as u64 {
            ", …"
        } else {
            ""
        };
        let plural = if self.rows == 1 { "" } else { "s" };
        write!(
            f,
            "{} row{plural} with {}",
            self.rows,
            self.reason.describe()
        )?;
        if lines.is_empty() {
            Ok(())
        } else {
            write!(f, " (line{plural} {lines}{more})")
        }
    }
}

/// The counts for part of a file. Parts can be merged in any order.
#[derive(Debug, Default)]
pub struct Tally {
    pub rows: u64,
    pub skipped: Vec<Skipped>,
}

impl Tally {
    /// Counts a row, skipped or not.
    pub fn count(&mut self, line: u64, outcome: Result<(), SkipReason>) {
        self.rows += 1;
        if let Err(reason) = outcome {
            self.skip(reason, 1, &[line]);
        }
    }

    pub fn skip(&mut self, reason: SkipReason, rows: u64, lines: &[u64]) {
        let at = self
            .skipped
            .binary_search_by_key(&reason, |skipped| skipped.reason)
            .unwrap_or_else(|at| {
                self.skipped.insert(
                    at,
                    Skipped {
                        reason,
                        rows: 0,
                        first_lines: Vec::new(),
                    },
                );
                at
            });
        let skipped = &mut self.skipped[at];
        skipped.rows += rows;
        skipped.first_lines.extend(lines);
        skipped.first_lines.sort_unstable();
        skipped.first_lines.truncate(FIRST_LINES);
    }

    pub fn merge(mut self, other: Self) -> Self {
        self.rows += other.rows;
        other
            .skipped
            .iter()
            .for_each(|skipped| self.skip(skipped.reason, skipped.rows, &skipped.first_lines));
        self
    }

    /// Refuses a file in which most rows are faulty.
    pub fn check(&self) -> Result<()> {
        let faults = || {
            self.skipped
                .iter()
                .filter(|skipped| skipped.reason.is_fault())
        };
        match faults().max_by_key(|skipped| skipped.rows) {
            Some(worst) if 2 * faults().map(|skipped| skipped.rows).sum::<u64>() > self.rows => {
                let detail = format!(
                    "most of {} rows cannot be read: {worst}; {}",
                    self.rows,
                    worst.reason.remedy()
                );
                Err(Code::UnreadableInput.because(detail))
            }
            _ => Ok(()),
        }
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct FileReport {
    pub name: String,
    pub layout: LogFormat,
    /// `tsv`, `csv`, `jsonl`, `json`, `xlsx` or `parquet`; or `table`, on Spark.
    pub container: String,
    pub encoding: String,
    /// The column that was taken for each role, if the file has a header.
    pub columns: Option<Columns>,
    /// Whether the rows have dates, which `since` and `until` need.
    pub dated: bool,
    /// Rows other than headers and empty ones, skipped rows included.
    pub rows_read: u64,
    pub skipped: Vec<Skipped>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct LogReport {
    pub files: Vec<FileReport>,
    pub rows_read: u64,
    pub rows_skipped: u64,
    pub users: u64,
    pub queries: u64,
    pub urls: u64,
    /// The share of queries that have no clicked URL in common with another query.
    pub unlinked_share: f64,
    /// The part that was ranked, if Spark selected one. The other counts are those of the whole
    /// log, as it is written.
    pub neighbourhood: Option<Selected>,
    pub warnings: Vec<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
#[cfg_attr(feature = "schema", schema(as = Neighbourhood))]
pub struct Selected {
    pub queries: u64,
    pub edges: u64,
}

impl LogReport {
    /// The part of a report that the files give.
    pub fn of(files: Vec<FileReport>, mut warnings: Vec<String>, dates: DateFilter) -> Self {
        for file in &files {
            let faults = file
                .skipped
                .iter()
                .filter(|skipped| skipped.reason.is_fault());
            warnings.extend(faults.map(|skipped| format!("{}: skipped {skipped}", file.name)));
            if dates.is_set() && !file.dated {
                warnings.push(format!(
                    "{} has no dates, so since and until do not apply to it",
                    file.name
                ));
            }
        }
        Self {
            rows_read: files.iter().map(|file| file.rows_read).sum(),
            rows_skipped: files
                .iter()
                .flat_map(|file| &file.skipped)
                .map(|skipped| skipped.rows)
                .sum(),
            files,
            warnings,
            ..Self::default()
        }
    }

    pub fn with_neighbourhood(mut self, selected: Selected) -> Self {
        let near = selected.queries;
        let all = self.queries;
        self.warnings.push(format!(
            "ranked a neighbourhood that Spark selected: {near} of the log's {all} queries"
        ));
        Self {
            neighbourhood: Some(selected),
            ..self
        }
    }
}

/// The refusal for a log that gave no query.
pub fn nothing_usable(files: &[FileReport]) -> termsift_input::error::Error {
    let skipped = files
        .iter()
        .flat_map(|file| file.skipped.iter().map(move |skipped| (file, skipped)));
    Code::UnreadableInput.because(match skipped.max_by_key(|(_, skipped)| skipped.rows) {
        Some((file, most)) => format!(
            "{}: no row is usable: {most}; {}",
            file.name,
            most.reason.remedy()
        ),
        None => "the log has a header but no rows".into(),
    })
}

/// All but the warnings, among which are the rows that were skipped for a fault.
impl fmt::Display for LogReport {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        for file in &self.files {
            let FileReport {
                name,
                layout,
                container,
                encoding,
                rows_read,
                ..
            } = file;
            writeln!(
                f,
                "{name}: {layout} layout, {container}, {encoding}, {rows_read} rows read"
            )?;
            file.columns
                .iter()
                .try_for_each(|columns| writeln!(f, "  columns {columns}"))?;
            let mut of_no_use = file
                .skipped
                .iter()
                .filter(|skipped| !skipped.reason.is_fault());
            of_no_use.try_for_each(|skipped| writeln!(f, "  skipped {skipped}"))?;
        }
        let Self {
            users,
            queries,
            urls,
            ..
        } = self;
        let unlinked = 100.0 * self.unlinked_share;
        write!(
            f,
            "{users} users, {queries} queries, {urls} URLs; {unlinked:.1}% of queries share no URL with another"
        )
    }
}
