//! The one row reader: whatever the container, cells become a row of the graph here, or a reason to
//! skip it.

use std::borrow::Cow;

use termsift_input::{
    error::{Error, Result},
    strings::hash,
    url::without_advert,
};
use termsift_language::fold::{fold, is_han};

use super::{
    builder::{Batch, Builder, Row},
    dates::{DateFilter, Verdict, ambiguous_date},
    layout::Layout,
    report::{SkipReason, Tally},
};

/// One thread's reader.
pub struct RowReader<'a> {
    pub batch: Batch<'a>,
    pub tally: Tally,
    /// False while the text at hand is known to have decoded cleanly, which saves looking in each
    /// row.
    pub may_be_broken: bool,
    dates: DateFilter,
    fatal: Option<Error>,
}

impl<'a> RowReader<'a> {
    pub fn new(builder: &'a Builder, dates: DateFilter) -> Self {
        Self {
            batch: builder.batch(),
            tally: Tally::default(),
            may_be_broken: true,
            dates,
            fatal: None,
        }
    }

    pub fn read(&mut self, layout: &Layout, line: u64, cells: &[impl AsRef<str>]) {
        let outcome = self.interpret(layout, line, cells);
        if outcome.is_ok() || cells.iter().any(|cell| !cell.as_ref().trim().is_empty()) {
            self.tally.count(line, outcome);
        }
    }

    /// Fails if a row has shown that the whole file cannot be read.
    pub fn check(&mut self) -> Result<()> {
        self.fatal.take().map_or(Ok(()), Err)
    }

    pub fn finish(mut self) -> Result<Tally> {
        self.check().map(|()| self.tally)
    }

    fn interpret(
        &mut self,
        layout: &Layout,
        line: u64,
        cells: &[impl AsRef<str>],
    ) -> Result<(), SkipReason> {
        if !layout.fits(cells) {
            return Err(SkipReason::WrongColumns);
        }
        let at = layout.positions;
        let cell = |at: Option<usize>| {
            at.and_then(|at| cells.get(at))
                .map_or("", |cell| trim(cell.as_ref()))
        };
        let query = cell(Some(at.query));
        let user = cell(at.user);
        let url = cell(at.url);
        let title = cell(at.title);
        if let Some((_, header)) = &layout.header
            && header.len() > 1
            && header.get(at.query).is_some_and(|name| name == query)
            && header
                .iter()
                .zip(cells)
                .all(|(name, cell)| name == cell.as_ref().trim().trim_start_matches('\u{FEFF}'))
        {
            return Err(SkipReason::RepeatedHeader);
        }
        if self.may_be_broken
            && [query, user, url, title]
                .iter()
                .any(|cell| cell.contains([char::REPLACEMENT_CHARACTER, '\0']))
        {
            return Err(SkipReason::BrokenBytes);
        }
        let query = match unquote(query) {
            Cow::Borrowed(query) if layout.bracketed => unbracket(query),
            Cow::Owned(query) if layout.bracketed => Cow::Owned(unbracket(&query).into_owned()),
            query => query,
        };
        if is_no_query(&query) {
            return Err(SkipReason::NoQuery);
        }
        self.admit(line, cell(at.date))?;
        let [url, title] = [url, title].map(|cell| if is_missing(cell) { "" } else { cell });
        let clicks = match at.clicks {
            None => 1,
            // Exports leave the count of a search without a click empty.
            Some(_) if url.is_empty() && is_missing(cell(at.clicks)) => 0,
            Some(_) => count(cell(at.clicks)).ok_or(SkipReason::InvalidCount)?,
        };
        let (url, title) = if clicks == 0 { ("", "") } else { (url, title) };
        let url = without_advert(url);
        let user = (!is_missing(user)).then(|| hash(user));
        self.batch.push(Row {
            user,
            query: &query,
            url: &url,
            title: &unquote(title),
            count: clicks.max(1),
        });
        Ok(())
    }

    /// Applies `since` and `until` to a row that has a date.
    pub fn admit(&mut self, line: u64, date: &str) -> Result<(), SkipReason> {
        if !self.dates.is_set() || date.is_empty() {
            return Ok(());
        }
        match self.dates.judge(date) {
            Verdict::Inside => Ok(()),
            Verdict::Outside => Err(SkipReason::OutsideDates),
            Verdict::Unreadable => Err(SkipReason::InvalidDate),
            Verdict::Ambiguous => {
                self.fatal
                    .get_or_insert_with(|| ambiguous_date(&format!("the date on line {line}")));
                Err(SkipReason::InvalidDate)
            }
        }
    }
}

impl Layout {
    pub fn fits(&self, cells: &[impl AsRef<str>]) -> bool {
        let surplus = cells.get(*self.width.end()..).unwrap_or_default();
        cells.len() >= *self.width.start()
            && surplus.iter().all(|cell| cell.as_ref().trim().is_empty())
    }
}

/// `str::trim`, with a short cut past the bytes that no white space starts or ends with.
fn trim(cell: &str) -> &str {
    match cell.as_bytes() {
        [b'!'..=b'~', .., b'!'..=b'~'] | [0xE4..=0xE9, .., 0xE4..=0xE9, _, _] => cell,
        _ => cell.trim(),
    }
}

/// What exports write for a missing value. Taken as a user or a URL, it would link every query to
/// every other.
pub const MISSING: [&str; 14] = [
    "",
    "-",
    "\\N",
    "null",
    "none",
    "nan",
    "na",
    "n/a",
    "#n/a",
    "(none)",
    "(not set)",
    "anonymous",
    "undefined",
    "unknown",
];
pub const NO_QUERY: [&str; 4] = ["", "-", "(not set)", "(not provided)"];

pub fn is_missing(cell: &str) -> bool {
    cell.len() <= 9
        && MISSING
            .iter()
            .any(|placeholder| cell.eq_ignore_ascii_case(placeholder))
}

/// A placeholder, or nothing that can be seen.
pub fn is_no_query(query: &str) -> bool {
    !query.starts_with(|c: char| is_han(c) || c.is_alphanumeric())
        && (NO_QUERY.contains(&query) || fold(query).is_empty())
}

/// Spreadsheets save TSV with `a "b"` written as `"a ""b"""`. Any other quote is one that somebody
/// typed.
fn unquote(query: &str) -> Cow<'_, str> {
    match query
        .strip_prefix('"')
        .and_then(|query| query.strip_suffix('"'))
    {
        Some(inner)
            if inner.contains('"') && !inner.split("\"\"").any(|part| part.contains('"')) =>
        {
            Cow::Owned(inner.replace("\"\"", "\"").trim().to_owned())
        }
        _ => Cow::Borrowed(query),
    }
}

/// Sogou's `[c+++入门]` is `c++ 入门`: a plus is a space, except for two that follow a letter.
fn unbracket(query: &str) -> Cow<'_, str> {
    let query = query
        .strip_prefix('[')
        .and_then(|query| query.strip_suffix(']'))
        .unwrap_or(query);
    if !query.contains('+') {
        return Cow::Borrowed(trim(query));
    }
    let mut text = String::new();
    let mut rest = query;
    while let Some((before, after)) = rest.split_once('+') {
        let word = &before[before
            .trim_end_matches(|c: char| c.is_ascii_alphabetic())
            .len()..]
            .to_ascii_lowercase();
        let is_name = after.starts_with('+')
            && (word.ends_with('c') || matches!(&**word, "g" | "j" | "notepad"));
        text.extend([before, if is_name { "++" } else { " " }]);
        rest = &after[usize::from(is_name)..];
    }
    Cow::Owned((text + rest).trim().to_owned())
}

/// A count as spreadsheets write it: `1234`, `1,234`, `1.234`, `1 234`, `1234.0` or `1.234E3`.
/// Counts are whole, so a mark before exactly three digits groups thousands. `spark/sql/parsed.sql`
/// has the same rules.
fn count(cell: &str) -> Option<u32> {
    if let Ok(count) = cell.parse() {
        return Some(count);
    }
    let cell = fold(cell);
    let plain = match (cell.rfind(','), cell.rfind('.')) {
        // Of two marks, the last is the decimal one.
        (Some(comma), Some(dot)) if comma < dot => cell.replace(',', ""),
        (Some(_), Some(_)) => cell.replace('.', "").replace(',', "."),
        _ if is_in_thousands(&cell) => cell.replace(THOUSANDS_MARKS, ""),
        _ => cell.replace(',', "."),
    };
    let value: f64 = plain.parse().ok()?;
    (value >= 0.0 && value.fract() == 0.0).then_some(value as u32)
}

const THOUSANDS_MARKS: [char; 4] = [',', '.', ' ', '\''];

fn is_in_thousands(number: &str) -> bool {
    let mut groups = number.split(THOUSANDS_MARKS);
    let first = groups.next().unwrap_or_default();
    let is_three_digits =
        |group: &str| group.len() == 3 && group.bytes().all(|byte| byte.is_ascii_digit());
    (1..=3).contains(&first.len()) && first != "0" && groups.all(is_three_digits)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_plus_is_a_space_except_in_names() {
        let queries = [
            "[汶川+地震]",
            "[c++]",
            "[VC+++入门]",
            "[mp3++下载]",
            "[a++b+]",
        ]
        .map(unbracket);
        assert_eq!(
            queries,
            ["汶川 地震", "c++", "VC++ 入门", "mp3  下载", "a  b"]
        );
    }

    #[test]
    fn counts_are_read_as_spreadsheets_write_them() {
        for cell in [
            "1234",
            "1,234",
            "1.234",
            "1\u{A0}234",
            "1234.0",
            "1234,00",
            "1,234.00",
            "1.234E3",
            "１２３４",
        ] {
            assert_eq!(count(cell), Some(1234), "{cell}");
        }
        ["", "-3", "2.5", "NaN", "inf", "many"]
            .iter()
            .for_each(|cell| assert_eq!(count(cell), None, "{cell}"));
    }
}
