//! The options that override recognition, and the filter on dates.

use encoding_rs::{BIG5, UTF_16LE};

use super::{fixtures::*, *};
use crate::{DateFilter, DateOrder};

fn format(format: LogFormat) -> ReadOptions {
    ReadOptions {
        format: Some(format),
        ..ReadOptions::default()
    }
}

fn between(since: &str, until: &str, order: Option<DateOrder>) -> ReadOptions {
    ReadOptions {
        dates: DateFilter {
            since: since.parse().ok(),
            until: until.parse().ok(),
            order,
        },
        ..ReadOptions::default()
    }
}

#[test]
fn columns_are_chosen_by_name_or_by_number() {
    let text = "who,what,query,where\nann,rice,x,/a";
    for choice in ["query=What,url=where", "query=2,url=4"] {
        assert_eq!(
            clicks(&read_with(text, &columns(choice)).unwrap()),
            ["rice > /a"],
            "{choice}"
        );
    }
    assert_eq!(
        clicks(&read_with("/a;rice\n/b;oats", &columns("query=2,url=1")).unwrap()),
        ["oats > /b", "rice > /a"]
    );
    assert_refused(
        read_with(text, &columns("url=target")),
        Code::UnreadableInput,
        "no column \"target\"",
    );
    assert_refused(
        read_with(text, &columns("url=9")),
        Code::UnreadableInput,
        "column 9 of 4",
    );
}

#[test]
fn a_format_overrides_what_the_rows_look_like() {
    let text = "rice, brown\noats\nrye\nspelt\nsearch\nmillet";
    assert_refused(
        read_with(text, &ReadOptions::default()),
        Code::UnreadableInput,
        "set log_format to queries",
    );
    assert_eq!(
        clicks(&read_with(text, &format(LogFormat::Queries)).unwrap()).len(),
        6
    );
    assert_refused(
        read_with("query,url\nrice,/a", &format(LogFormat::Sogou2008)),
        Code::UnreadableInput,
        "sogou-2008",
    );
}

#[test]
fn an_encoding_overrides_detection() {
    let read = |bytes: &[u8], encoding| {
        read_with(
            bytes,
            &ReadOptions {
                encoding,
                ..ReadOptions::default()
            },
        )
    };
    assert_eq!(
        clicks(&read(&BIG5.encode("query\n米").0, Some(BIG5)).unwrap()),
        ["米"]
    );
    let without_mark = &utf16("query\nrice", u16::to_le_bytes)[2..];
    assert_refused(
        read(without_mark, None),
        Code::UnreadableInput,
        "set the option encoding",
    );
    assert_eq!(
        clicks(&read(without_mark, Some(UTF_16LE)).unwrap()),
        ["rice"]
    );
}

#[test]
fn since_and_until_include_their_days_in_every_container() {
    let rows =
        table("query|date\na|2024-02-29 23:59\nb|2024-03-01\nc|2024-03-02 23:59\nd|2024-03-03\ne|");
    for bytes in [
        tsv(&rows).into(),
        json_lines(&objects(&rows)).into(),
        xlsx(&[&rows]),
        parquet(&rows),
    ] {
        assert_eq!(
            clicks(&read_with(bytes, &between("2024-03-01", "2024-03-02", None)).unwrap()),
            ["b", "c", "e"]
        );
    }
    let ubi = read_with(
        [UBI_QUERIES, UBI_EVENTS].concat(),
        &between("2024-03-02", "", None),
    )
    .unwrap();
    assert_eq!(clicks(&ubi), ["wheat > 7", "稻飞虱"]);
    let sogou = read_with(
        "20111230000005\t1\ta\t1\t1\t/a\n20111231000005\t1\tb\t1\t1\t/b",
        &between("", "2011-12-30", None),
    );
    assert_eq!(clicks(&sogou.unwrap()), ["a > /a"]);
}

#[test]
fn dates_that_cannot_settle_the_filter_say_so() {
    let text = "query,date\nrice,01/02/2024";
    assert_refused(
        read_with(text, &between("2024-02-01", "", None)),
        Code::UnreadableInput,
        "date_order",
    );
    assert_eq!(
        clicks(&read_with(text, &between("2024-02-01", "", Some(DateOrder::Dmy))).unwrap()),
        ["rice"]
    );
    assert_refused(
        read_with(text, &between("2025-01-01", "", None)),
        Code::UnreadableInput,
        "widen since and until",
    );
    let (_, report) = read_with("query\nrice", &between("2024-02-01", "", None)).unwrap();
    assert_eq!(
        report.warnings,
        ["file1 has no dates, so since and until do not apply to it"]
    );
}

#[test]
fn columns_are_given_in_json_as_they_are_on_the_command_line_or_as_an_object() {
    let read = |json: &str| {
        serde_json::from_str::<crate::Columns>(json).map(|columns| columns.to_string())
    };
    for json in [
        r#""url=4, query=Term""#,
        r#"{"url": 4, "query": "Term"}"#,
        r#"{"url": "4", "query": "Term", "user": null}"#,
    ] {
        assert_eq!(read(json).unwrap(), "query=Term,url=4");
    }
    ["4", r#""url""#, r#"{"link": 4}"#, r#"{"url": [4]}"#]
        .iter()
        .for_each(|json| assert!(read(json).is_err(), "{json}"));
}

#[test]
fn the_headers_of_web_analytics_exports_are_known() {
    for url in [
        "Page path and screen class",
        "Page path + query string",
        "Search Destination Page",
        "受访页面",
    ] {
        assert_eq!(
            clicks(&log(format!("Search term,{url},Event count\nrice,/a,7"))),
            ["rice > /a ×7"]
        );
    }
}
