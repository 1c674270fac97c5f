//! A damaged log gives a sound graph and a report that adds up, or a refusal.

use bytesize::ByteSize;
use encoding_rs::GBK;
use termsift_input::testing::fuzz;
use termsift_language::fold::{fold, one_line};

use super::{fixtures::*, *};
use crate::{DateFilter, chunks};

fn check(bytes: &[u8]) {
    let limits = Limits {
        max_log: ByteSize::mb(1),
        max_corpus: ByteSize::mb(1),
        ..Limits::DEFAULT
    };
    let since = "2006-03-02"
        .parse()
        .ok()
        .filter(|_| bytes.len().is_multiple_of(3));
    let options = ReadOptions {
        dates: DateFilter {
            since,
            ..DateFilter::default()
        },
        ..ReadOptions::default()
    };
    let (graph, report) = match read_files(&[bytes], &options, &limits) {
        Ok(log) => log,
        Err(error) => {
            return assert!(
                matches!(error.code, Code::UnreadableInput | Code::LimitExceeded),
                "{error}"
            );
        }
    };
    assert_eq!(
        check_start(Input::new("log", bytes), &options, &limits),
        Ok(())
    );
    for (at, query) in graph.queries.iter().enumerate() {
        assert!(
            !fold(query).is_empty() && query == one_line(query) && !query.contains('\u{FFFD}'),
            "{query:?}"
        );
        assert_eq!(graph.find(query), Some(at), "{query:?}");
    }
    let kept = report.rows_read - report.rows_skipped;
    assert!(
        [report.queries, report.users, report.urls]
            .iter()
            .all(|&count| count <= kept),
        "{report}"
    );
    assert!(
        graph
            .urls
            .data()
            .iter()
            .chain(graph.users.data())
            .all(|&count| count >= 1.0)
    );
    assert!(
        report.files[0]
            .skipped
            .iter()
            .all(|skipped| skipped.first_lines.is_sorted_by(|a, b| a < b))
    );
    if bytes.len().is_multiple_of(8) {
        assert_eq!(
            chunks::decode(chunks::FORMAT_VERSION, &encode(&graph), true).unwrap(),
            graph
        );
    }
}

fn rows() -> Table {
    table(
        "user|query|url|clicks|date\n1|稻飞虱 防治|http://a.example/%E7?b=1#c|1,200|2006-03-01\n2|\"rice\", c++|/b|2|3/4/06\n\
         2|Café|||15 Mar 2024\n3|oats|a.example|0|1710504000",
    )
}

#[test]
fn damaged_delimited_logs_stay_sound() {
    let sogou = "00:00:01\t07\t[稻飞虱+c++]\t1 1\tclick.cpc.sogou.com/b?url=a.example/\n".repeat(3);
    let aol = "AnonID|Query|QueryTime|ItemRank|ClickURL\n1|rice|2006-03-02 07:17:12\n2|oats|2006-03-03|1|http://a.example";
    let samples = [
        tsv(&rows()).into(),
        csv(&rows(), b',').into(),
        csv(&rows(), b';').replace("oats", "\"oats\nrye\"").into(),
        utf16(&tsv(&rows()), u16::to_le_bytes),
        GBK.encode(&sogou).0.into(),
        tsv(&table(aol)).into(),
        "1\trice\tD2\thttp://a.example/\n".repeat(3).into(),
    ];
    fuzz(&samples, |_, bytes| check(bytes));
}

#[test]
fn damaged_json_logs_stay_sound() {
    let objects = objects(&rows());
    let ubi = [UBI_QUERIES, UBI_EVENTS].concat();
    let array = format!("[{}]", ubi.trim().replace('\n', ","));
    let samples = [
        json_lines(&objects),
        serde_json::to_string_pretty(&objects).unwrap(),
        ubi,
        array,
    ];
    fuzz(&samples.map(Vec::from), |_, bytes| check(bytes));
}
