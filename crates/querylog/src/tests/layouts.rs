//! Each layout, with its traps.

use encoding_rs::GBK;

use super::{fixtures::*, *};

#[track_caller]
fn assert_reads(bytes: impl AsRef<[u8]>, layout: LogFormat, users: u64, expected: &[&str]) {
    let log = log(bytes);
    assert_eq!(clicks(&log), expected);
    assert_eq!(
        (log.1.files[0].layout, log.1.users, skips(&log)),
        (layout, users, vec![])
    );
}

#[test]
fn columns_are_found_by_their_usual_names_in_any_order() {
    for text in [
        "user,query,url,clicks\nann,rice,/a,2",
        "Link;Click Count;Search Term;SESSION\n/a;2;rice;ann",
        "用户ID\t查询词\t用户点击的URL\t点击次数\nann\trice\t/a\t2",
        "Keyword|user_id|session|Page|Clicks (total)\nrice|ann|1|/a|1\nrice|ann|2|/a|1",
        "Site search, March\n\nExported by:,ann\nuser,query,url\n,,\n\nann,rice,/a\nann,rice,/a\n\n",
    ] {
        assert_reads(text, LogFormat::Table, 1, &["rice > /a ×2"]);
    }
}

#[test]
fn a_log_needs_neither_users_nor_clicks() {
    assert_reads("query,url\nrice,/a", LogFormat::Table, 0, &["rice > /a"]);
    assert_reads(
        "user,query\nann,rice\nann,wheat",
        LogFormat::Table,
        1,
        &["rice", "wheat"],
    );
    assert_reads(
        "query\nrice\nwheat",
        LogFormat::Table,
        0,
        &["rice", "wheat"],
    );
    assert_reads(
        "user,query,url,clicks\nNULL,rice,,\n-,oats,N/A,0",
        LogFormat::Table,
        0,
        &["oats", "rice"],
    );
}

#[test]
fn quotes_enclose_cells_in_csv_and_are_text_in_tsv() {
    let expected = [
        "\"brown rust\" > /b",
        "12\" pot > /c",
        "2,4-D \"amine\" salt > /a",
    ];
    let rows = table("query|url\n2,4-D \"amine\" salt|/a\n\"brown rust\"|/b\n12\" pot|/c");
    for text in [
        tsv(&rows),
        csv(&rows, b','),
        csv(&rows, b'\t'),
        csv(&rows, b';').replace(" salt", "\r\nsalt"),
    ] {
        assert_reads(text, LogFormat::Table, 0, &expected);
    }
}

#[test]
fn a_stray_quote_does_not_swallow_the_rows_below() {
    let expected = ["\"oats > /b", "\"rice > /a", "a, b > /c"];
    assert_reads(
        "query,url\n\"rice,/a\n\"oats,/b\n\"a, b\",/c\n",
        LogFormat::Table,
        0,
        &expected,
    );
    assert_reads(
        "url,query\n/a,\"rice\n/b,oats\n",
        LogFormat::Table,
        0,
        &["\"rice > /a", "oats > /b"],
    );
}

#[test]
fn sogou_2006_keeps_leading_zeros_and_the_pluses_of_names() {
    let text =
        "007\t[稻飞虱+防治方法]\t1 1\twww.a.example/x\n7\t[c+++入门教程]\t2 1\twww.b.example/\n";
    let expected = [
        "c++ 入门教程 > www.b.example/",
        "稻飞虱 防治方法 > www.a.example/x",
    ];
    assert_reads(GBK.encode(text).0, LogFormat::Sogou2006, 2, &expected);
}

#[test]
fn sogou_2008_gives_the_page_behind_an_advert() {
    let text = "00:00:01\t1\t[农药]\t1001 1\tclick.cpc.sogou.com/bill_search?p=x&url=http://a.example/\n\
                00:00:02\t2\t[化肥]\t1001 1\tclick.cpc.sogou.com/bill_search?p=x\n";
    assert_reads(
        text,
        LogFormat::Sogou2008,
        2,
        &["农药 > http://a.example/", "化肥"],
    );
}

#[test]
fn sogou_2011_takes_a_plus_literally() {
    assert_reads(
        "20111230000005\tab\t1+1\t1\t1\thttp://a.example/",
        LogFormat::Sogou2011,
        1,
        &["1+1 > http://a.example/"],
    );
}

#[test]
fn a_table_made_from_a_sogou_log_loses_its_brackets() {
    assert_reads(
        "查询词,用户ID,URL\n[水稻+病害],1,/a",
        LogFormat::Table,
        1,
        &["水稻 病害 > /a"],
    );
}

#[test]
fn aol_rows_without_a_click_still_link_a_user() {
    let text = "AnonID|Query|QueryTime|ItemRank|ClickURL\n1|rice|2006-03-01 07:17:12\n2|oats|2006-03-01 07:17:12||\n\
                3|rye|2006-03-01 07:17:12|1|http://a.example";
    assert_reads(
        tsv(&table(text)),
        LogFormat::Aol,
        3,
        &["oats", "rice", "rye > http://a.example"],
    );
}

#[test]
fn an_orcas_qid_is_not_a_user() {
    for header in ["", "qid\tquery\tdid\turl\n"] {
        assert_reads(
            format!("{header}12\trice\tD34\thttp://a.example/"),
            LogFormat::Orcas,
            0,
            &["rice > http://a.example/"],
        );
    }
}

#[test]
fn a_header_counts_for_more_than_the_shape_of_the_rows() {
    assert_reads(
        "user,query,doc,url\n12,rice,D34,/a",
        LogFormat::Table,
        1,
        &["rice > /a"],
    );
    assert_reads(
        "time,query,user,rank,clicks,url\n20240301100000,rice,ann,1,3,/a",
        LogFormat::Table,
        1,
        &["rice > /a ×3"],
    );
}

#[test]
fn search_console_clicks_are_weights_and_none_is_no_edge() {
    let text = "query,page,clicks,impressions,ctr\nrice,/a,\"1,200\",9000,13%\nrice,/b,0,50,0%\noats,/b,0,5,0%";
    assert_reads(
        text,
        LogFormat::SearchConsole,
        0,
        &["oats", "rice > /a ×1200"],
    );
}

#[test]
fn the_search_console_web_export_is_refused_with_the_export_to_use() {
    let text = "Top queries,Clicks,Impressions,CTR,Position\nrice,3,90,3%,2.5";
    for bytes in [
        text.into(),
        zip(&[
            ("Chart.csv", b"Date,Clicks"),
            ("Queries.csv", text.as_bytes()),
        ]),
    ] {
        assert_refused(
            read_with(bytes, &ReadOptions::default()),
            Code::UnreadableInput,
            "Search Analytics API",
        );
    }
    assert_eq!(
        clicks(&read_with(text, &columns("url=")).unwrap()),
        ["rice"]
    );
}

#[test]
fn ubi_clicks_find_their_queries_in_any_file_and_order() {
    let [queries, events] = [UBI_QUERIES, UBI_EVENTS].map(str::as_bytes);
    let array = format!(
        "[{}]",
        [UBI_EVENTS, UBI_QUERIES]
            .concat()
            .trim()
            .replace('\n', ",\n")
    );
    for files in [
        &[events, queries][..],
        &[&[events, queries].concat()],
        &[array.as_bytes()],
    ] {
        let log = read_files(files, &ReadOptions::default(), &Limits::DEFAULT).unwrap();
        assert_eq!(clicks(&log), ["rice > B1", "wheat > 7", "稻飞虱"]);
        assert_eq!(
            skips(&log),
            [
                (SkipReason::UnknownQueryId, &[5][..]),
                (SkipReason::NotAClick, &[2])
            ]
        );
        assert_eq!((log.1.files[0].layout, log.1.users), (LogFormat::Ubi, 2));
    }
}

#[test]
fn a_table_that_borrows_ubi_names_keeps_its_clicks() {
    assert_reads(
        r#"{"query_id": 1, "user_query": "rice", "clicked_url": "/a"}"#,
        LogFormat::Table,
        0,
        &["rice > /a"],
    );
}

#[test]
fn json_keys_that_first_appear_late_are_read() {
    let text =
        "{\"query\": \"rice\"}\n".repeat(500) + r#"{"query": "oats", "user_id": 5, "link": "/a"}"#;
    assert_reads(&text, LogFormat::Table, 1, &["oats > /a", "rice"]);
    assert_eq!(
        clicks(&read_with(&text, &columns("url=")).unwrap()),
        ["oats", "rice"]
    );
}

#[test]
fn every_sheet_is_read_or_named_in_a_warning() {
    let log = log(xlsx(&[
        &table("March\n\nquery|url\nrice|/a"),
        &table("oats|/b"),
        &table("url|query\n/c|rye"),
    ]));
    assert_eq!(clicks(&log), ["rice > /a", "rye > /c"]);
    assert_eq!(
        log.1.warnings,
        ["file1: sheets without a usable header are not read: Sheet2"]
    );
}

#[test]
fn several_files_in_several_layouts_are_one_log() {
    let archive = zip(&[
        ("__MACOSX/._a", b"\0"),
        ("a.csv", b"user,query,url\n1,RICE,a.example/x"),
    ]);
    let files = [
        &gzip(b"1\t[rice]\t1 1\ta.example/x")[..],
        br#"{"user": 1, "query": "rice", "url": "/b"}"#,
        &archive,
    ];
    let log = read_files(&files, &ReadOptions::default(), &Limits::DEFAULT).unwrap();
    assert_eq!(clicks(&log), ["rice > /b > a.example/x ×2"]);
    assert_eq!(
        (log.1.users, log.1.rows_read, &*log.1.files[2].name),
        (1, 3, "file3/a.csv")
    );
}

#[test]
fn forms_of_a_query_and_of_a_url_are_one_and_the_commonest_is_shown() {
    let log = log(
        "query,url\n維生素Ｂ１２  片,HTTP://A.example/x#top\n维生素B12 片,https://a.example/x?utm_source=z\n\
                   维生素B12 片,https://a.example/x\n维生素b12\u{3000}片,a.example/x",
    );
    assert_eq!(clicks(&log), ["维生素B12 片 > https://a.example/x ×4"]);
    assert_eq!(log.0.find("維生素b12 片"), Some(0));
}
