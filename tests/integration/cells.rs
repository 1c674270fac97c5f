//! The cases of `tests/fixtures/cells.tsv`: how counts and dates are read. Rust and Spark's SQL
//! must both pass them.

use std::{fmt::Write, fs};

use serde_json::Value;
use tempfile::TempDir;

use crate::support::{Ran, cli, repository};

struct Case<'a> {
    column: &'a str,
    cell: &'a str,
    date_order: &'a str,
    expected: &'a str,
}

impl<'a> Case<'a> {
    fn parse(line: &'a str) -> Self {
        let [column, cell, date_order, expected] = line.split('\t').collect::<Vec<_>>()[..] else {
            panic!("{line}")
        };
        Self {
            column,
            cell,
            date_order,
            expected,
        }
    }

    /// The searches of the case's query, unless its row is to be left out.
    fn searches(&self) -> Option<u64> {
        if self.expected == "inside" {
            Some(1)
        } else {
            self.expected.parse().ok()
        }
    }
}

/// Lists the queries of a log that has a row for each case, and a search whose count is missing as
/// it had no click.
fn list_queries(cases: &[&Case], source: &impl Fn(&str) -> Vec<String>) -> Ran {
    let mut log = String::from("query\turl\tclicks\tdate\nunclicked\t\t-\t2024-03-15\n");
    for (number, case) in cases.iter().enumerate() {
        let clicks = if case.column == "clicks" {
            case.cell
        } else {
            "1"
        };
        let date = if case.column == "date" {
            case.cell
        } else {
            "2024-03-15"
        };
        writeln!(log, "case{number}\t/page\t{clicks}\t{date}").unwrap();
    }
    let source = source(&log);
    let mut arguments = vec![
        "queries",
        "--all-queries",
        "--min-users",
        "1",
        "--format",
        "json",
    ];
    arguments.extend(["--since", "2024-03-10", "--until", "2024-03-15"]);
    arguments.extend(source.iter().map(String::as_str));
    if !cases[0].date_order.is_empty() {
        arguments.extend(["--date-order", cases[0].date_order]);
    }
    cli(&arguments)
}

fn assert_read_as_expected(cases: &[&Case], ran: Ran) {
    for (column, fault) in [("clicks", "a click count"), ("date", "a date that")] {
        let invalid = cases
            .iter()
            .filter(|case| case.column == column && case.expected == "invalid")
            .count();
        let rows = if invalid == 1 { "row" } else { "rows" };
        let warning = format!("skipped {invalid} {rows} with {fault}");
        assert_eq!(
            ran.stderr.contains(&warning),
            invalid > 0,
            "{warning}: {}",
            ran.stderr
        );
    }
    let listed: Value = serde_json::from_str(&ran.ok()).unwrap();
    let searches = |query: &str| {
        let found = listed["queries"]
            .as_array()?
            .iter()
            .find(|entry| entry["query"] == query)?;
        found["searches"].as_u64()
    };
    assert_eq!(searches("unclicked"), Some(1));
    for (number, case) in cases.iter().enumerate() {
        assert_eq!(
            searches(&format!("case{number}")),
            case.searches(),
            "{:?} {}",
            case.cell,
            case.date_order
        );
    }
}

/// `source` stores the text of a log, and returns the flags that name it.
pub fn assert_every_case_passes(source: impl Fn(&str) -> Vec<String>) {
    let table = fs::read_to_string(repository("tests/fixtures/cells.tsv")).unwrap();
    let cases: Vec<Case> = table
        .lines()
        .filter(|line| !line.starts_with('#'))
        .map(Case::parse)
        .collect();
    let (ambiguous, clear): (Vec<&Case>, Vec<&Case>) =
        cases.iter().partition(|case| case.expected == "ambiguous");
    for date_order in ["", "dmy", "mdy"] {
        let cases: Vec<&Case> = clear
            .iter()
            .copied()
            .filter(|case| case.date_order == date_order)
            .collect();
        assert_read_as_expected(&cases, list_queries(&cases, &source));
    }
    for case in ambiguous {
        list_queries(&[case], &source)
            .fails(1, "its day or its month first; set the option --date-order");
    }
}

#[test]
fn an_upload_reads_counts_and_dates_as_the_table_says() {
    let folder = TempDir::new().unwrap();
    let path = folder.path().join("log.tsv");
    assert_every_case_passes(|log| {
        fs::write(&path, log).unwrap();
        vec!["--log".into(), path.display().to_string()]
    });
}
