//! The day of a row, for `since` and `until`. It is the day as written: time zones are not
//! converted. `spark/sql/parsed.sql` has the same rules, and `tests/fixtures/cells.tsv` the cases
//! that both must pass.

use chrono::{DateTime, Days, Month, NaiveDate};
use serde::{Deserialize, Serialize};
use termsift_input::error::{Code, Error};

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
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum DateOrder {
    /// 01/02/2024 is the first of February
    Dmy,
    /// 01/02/2024 is the second of January
    Mdy,
}

/// Both ends are included.
#[derive(Debug, Clone, Copy, Default)]
pub struct DateFilter {
    pub since: Option<NaiveDate>,
    pub until: Option<NaiveDate>,
    pub order: Option<DateOrder>,
}

#[derive(Debug, PartialEq, Eq)]
pub enum Verdict {
    Inside,
    Outside,
    Unreadable,
    /// The row is inside or outside depending on whether the day or the month comes first.
    Ambiguous,
}

impl DateFilter {
    pub fn is_set(&self) -> bool {
        self.since.is_some() || self.until.is_some()
    }

    pub fn judge(&self, text: &str) -> Verdict {
        let admits = |order| {
            let day = parse(text, self.order, order)?;
            Some(
                self.since.is_none_or(|since| since <= day)
                    && self.until.is_none_or(|until| day <= until),
            )
        };
        match (admits(DateOrder::Dmy), admits(DateOrder::Mdy)) {
            (None, None) => Verdict::Unreadable,
            (Some(one), Some(other)) if one != other => Verdict::Ambiguous,
            (Some(true), _) | (_, Some(true)) => Verdict::Inside,
            _ => Verdict::Outside,
        }
    }
}

/// The refusal of a log that has an ambiguous date. `which` says where it is.
pub fn ambiguous_date(which: &str) -> Error {
    let advice = "set the option date_order to dmy or mdy";
    Code::UnreadableInput.because(format!(
        "{which} could have its day or its month first; {advice}"
    ))
}

/// Without a `given` order, dots put the day first, and other separators are read in the `supposed`
/// one.
fn parse(text: &str, given: Option<DateOrder>, supposed: DateOrder) -> Option<NaiveDate> {
    let mut numbers = text
        .split(|c: char| !c.is_ascii_digit())
        .filter(|part| !part.is_empty());
    let first = numbers.next()?;
    let date = |year: &str, month: u32, day: &str| {
        let century = if year.len() == 2 { 2000 } else { 0 };
        NaiveDate::from_ymd_opt(
            century + year.parse::<i32>().ok()?,
            month,
            day.parse().ok()?,
        )
    };
    match first.len() {
        // A spreadsheet's count of days.
        5 => {
            return NaiveDate::from_ymd_opt(1899, 12, 30)?
                .checked_add_days(Days::new(first.parse().ok()?));
        }
        8 | 12 | 14 => return date(&first[..4], first[4..6].parse().ok()?, &first[6..8]),
        // An hour such as 2024031512. As a count of seconds it would lie after 2033.
        10 if first.starts_with("20") => {
            return date(&first[..4], first[4..6].parse().ok()?, &first[6..8]);
        }
        // Seconds since 1970, or thousandths, millionths or billionths of them.
        10 | 13 | 16 | 19 => {
            return Some(DateTime::from_timestamp(first[..10].parse().ok()?, 0)?.date_naive());
        }
        _ => {}
    }
    let second = numbers.next()?;
    if let Some(month) = text
        .split(|c: char| !c.is_ascii_alphabetic())
        .find_map(|word| word.parse::<Month>().ok())
    {
        let year = text
            .split(|c: char| !c.is_ascii_digit())
            .find(|part| part.len() == 4)
            .unwrap_or(second);
        return date(
            year,
            month.number_from_month(),
            if first.len() == 4 { second } else { first },
        );
    }
    if text.split_once(first)?.1.starts_with(':') {
        return None;
    }
    let third = numbers.next()?;
    let is_dotted = text.split_once(first)?.1.starts_with('.');
    match given.unwrap_or(if is_dotted { DateOrder::Dmy } else { supposed }) {
        _ if first.len() == 4 => date(first, second.parse().ok()?, third),
        DateOrder::Mdy => date(third, first.parse().ok()?, second),
        DateOrder::Dmy => date(third, second.parse().ok()?, first),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_spelling_of_a_day_is_that_day() {
        let day = NaiveDate::from_ymd_opt(2024, 3, 15);
        let filter = DateFilter {
            since: day,
            until: day,
            order: None,
        };
        let spellings = "2024-03-15|2024-03-15T23:59:59+08:00|2024/3/15 8:00|2024年3月15日|20240315|2024031512|20240315120000|\
            1710504000|1710504000123|15.03.2024|15/03/2024|3/15/24|15 Mar 2024|March 15, 2024|15/Mar/2024:10:00:00|45366.5";
        spellings
            .split('|')
            .for_each(|text| assert_eq!(filter.judge(text), Verdict::Inside, "{text}"));
        assert_eq!(filter.judge("2024-03-16"), Verdict::Outside);
        assert_eq!(filter.judge("10:11:12"), Verdict::Unreadable);
    }

    #[test]
    fn an_order_of_day_and_month_is_not_guessed() {
        let filter = DateFilter {
            since: NaiveDate::from_ymd_opt(2024, 2, 1),
            until: None,
            order: None,
        };
        assert_eq!(filter.judge("01/02/2024"), Verdict::Ambiguous);
        assert_eq!(
            DateFilter {
                order: Some(DateOrder::Mdy),
                ..filter
            }
            .judge("01/02/2024"),
            Verdict::Outside
        );
        assert_eq!(filter.judge("01.02.2024"), Verdict::Inside);
        assert_eq!(
            DateFilter {
                order: Some(DateOrder::Mdy),
                ..filter
            }
            .judge("01.02.2024"),
            Verdict::Outside
        );
    }
}
