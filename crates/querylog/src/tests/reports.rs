//! What is skipped and counted, and what is refused.

use encoding_rs::GBK;

use super::{fixtures::*, *};

#[test]
fn the_report_counts_what_was_read_and_what_was_skipped() {
    let text = "user,query,url,clicks\n1,rice,/a,1\n2,oats,/a,1\n\n2,rye,/b,1\ncut short\n3,\u{200B},/c,1\n3,spelt,/c,many\n\
                user,query,url,clicks\n3,millet,,\n";
    let report = log(text).1;
    assert_eq!(
        report.warnings,
        [
            "file1: skipped 1 row with the wrong number of columns (line 6)",
            "file1: skipped 1 row with a click count that is not a whole number (line 8)"
        ]
    );
    assert_eq!(
        report.to_string(),
        "file1: table layout, csv, UTF-8, 8 rows read
  columns query=query,user=user,url=url,clicks=clicks
  skipped 1 row with no query (line 7)
  skipped 1 row with the header again (line 9)
3 users, 4 queries, 2 URLs; 50.0% of queries share no URL with another"
    );
}

#[test]
fn line_numbers_hold_across_blocks_and_cells_of_several_lines() {
    let run = "\"brown\nrust\",/a\r\n\r\n".repeat(20_000) + "broken\r\n";
    let log = log(format!("query,url\r\n{}", run.repeat(2)));
    assert_eq!(clicks(&log), ["brown rust > /a ×40000"]);
    assert_eq!(
        skips(&log),
        [(SkipReason::WrongColumns, &[60_002, 120_003][..])]
    );
}

#[test]
fn a_utf8_log_with_a_few_broken_bytes_stays_utf8() {
    let log = log([
        b"query\turl\n\xE7\xA8\t/a\n",
        "稻飞虱\t/b\n".repeat(20).as_bytes(),
        b"caf\xE9\t/c\n",
    ]
    .concat());
    assert_eq!(
        (clicks(&log), &*log.1.files[0].encoding),
        (vec!["稻飞虱 > /b ×20".into()], "UTF-8")
    );
    assert_eq!(skips(&log), [(SkipReason::BrokenBytes, &[2, 23][..])]);
}

#[test]
fn a_gbk_log_whose_first_megabytes_are_ascii_is_read() {
    let text = format!(
        "query\tnote\n{}稻飞虱的防治\t\n",
        format!("rice\t{}\n", "x".repeat(1000)).repeat(4000)
    );
    let log = log(GBK.encode(&text).0);
    assert_eq!(
        (clicks(&log), &*log.1.files[0].encoding),
        (vec!["rice".into(), "稻飞虱的防治".into()], "GBK")
    );
}

#[test]
fn an_escaped_nul_is_a_broken_byte() {
    assert_eq!(
        skips(&log("{\"query\": \"a\"}\n{\"query\": \"\\u0000\"}")),
        [(SkipReason::BrokenBytes, &[2][..])]
    );
}

#[test]
fn a_file_that_is_no_log_is_refused_with_the_remedy() {
    let sound = table("query|url\nrice|/a");
    let files: [(&[u8], &str); 12] = [
        (b" \r\n", "empty"),
        (b"query,url\n", "no rows"),
        (b"ann,rice,/a\n", "set the option columns"),
        (b"query,keyword\nrice,oats", "as in query=1"),
        (b"query,target\nrice,http://a.example/", "url=2"),
        (
            b"query,url\nrice,/a\noats\nrye",
            "wrong number of columns (lines 3, 4)",
        ),
        (b"[{\"query\": \"rice\"},\n{", "invalid on line 2"),
        (b"\xFD7zXZ\0\0\x04", "xz"),
        (
            &zip(&[("a.zip", &zip(&[("a.csv", b"query\nrice")]))]),
            "unpack it",
        ),
        (&xlsx(&[&sound])[..900], "archive cannot be read"),
        (&parquet(&sound)[..60], "Parquet file cannot be read"),
        (&gzip(tsv(&sound).as_bytes())[..20], "cut short"),
    ];
    for (bytes, remedy) in files {
        assert_refused(
            read_with(bytes, &ReadOptions::default()),
            Code::UnreadableInput,
            remedy,
        );
    }
}

#[test]
fn the_start_of_a_long_file_is_enough_to_refuse_it() {
    let check = |bytes: &[u8]| {
        check_start(
            Input::new("log", bytes),
            &ReadOptions::default(),
            &Limits::DEFAULT,
        )
    };
    let rows = "稻飞虱,/a\n".repeat(40_000);
    assert!(
        check(rows.as_bytes())
            .unwrap_err()
            .detail
            .contains("not recognised")
    );
    for bytes_of in [u16::to_le_bytes, u16::to_be_bytes] {
        assert_eq!(
            check(&utf16(&format!("query,url\n{rows}"), bytes_of)),
            Ok(())
        );
    }
}

#[test]
fn an_archive_gives_every_file_of_the_user_and_no_other() {
    let files: [(&str, &[u8]); 4] = [
        ("./a.csv", b"query\nrice"),
        ("b/c.csv", b"query\noats"),
        ("~$a.xlsx", b"\0\0"),
        ("b/.DS_Store", b"\0\0"),
    ];
    assert_eq!(clicks(&log(zip(&files))), ["oats", "rice"]);
}
