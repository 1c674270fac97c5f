//! Each limit refuses by name, also where a few bytes stand for many.

use std::io::{self, Read};

use bytesize::ByteSize;

use super::{fixtures::*, *};

#[track_caller]
fn assert_past(files: &[&[u8]], limits: Limits, setting: &str) {
    assert_refused(
        read_files(files, &ReadOptions::default(), &limits),
        Code::LimitExceeded,
        setting,
    );
}

#[test]
fn the_size_after_decompression_is_limited_for_all_files_together() {
    let text = format!("query\n{}", "rice\n".repeat(1500));
    let limits = Limits {
        max_log: ByteSize::kb(10),
        ..Limits::DEFAULT
    };
    for packed in [
        gzip(text.as_bytes()),
        zstd::encode_all(text.as_bytes(), 1).unwrap(),
        zip(&[("a", text.as_bytes())]),
    ] {
        assert!(read_files(&[&packed], &ReadOptions::default(), &limits).is_ok());
        assert_past(&[&packed, &packed], limits, "--max-log");
    }
}

#[test]
fn an_endless_line_is_refused() {
    let input = Input::new("log", b"query\nrice\n".chain(io::repeat(b'x')));
    let outcome = read(
        [Ok(input)],
        &ReadOptions::default(),
        &Limits::DEFAULT,
        &Progress::default(),
    );
    assert_refused(
        outcome,
        Code::LimitExceeded,
        "line 3 is past the limit of 1.0 MiB",
    );
}

#[test]
fn a_cell_that_is_stored_once_counts_each_time_it_is_used() {
    let rows = table(&format!(
        "query\n{}",
        format!("{}\n", "x".repeat(5000)).repeat(100)
    ));
    let workbook = xlsx(&[&rows]);
    let columns = parquet(&rows);
    assert_past(
        &[&workbook],
        Limits {
            max_corpus: ByteSize::kb(100),
            ..Limits::DEFAULT
        },
        "--max-corpus",
    );
    assert_past(
        &[&columns],
        Limits {
            max_log: ByteSize::kb(100),
            ..Limits::DEFAULT
        },
        "--max-log",
    );
    for file in [workbook, columns] {
        assert_past(
            &[&file],
            Limits {
                max_line: ByteSize::kb(4),
                ..Limits::DEFAULT
            },
            "--max-line",
        );
        assert_past(
            &[&file],
            Limits {
                max_corpus: ByteSize::kb(1),
                ..Limits::DEFAULT
            },
            "--max-corpus",
        );
    }
}

#[test]
fn a_deeply_nested_parquet_schema_does_not_overflow_the_stack() {
    for (depth, length, cause) in [
        (1022, &b"\xFF\x07"[..], "nested"),
        (1 << 14, b"\x81\x80\x01", "1,023 columns"),
    ] {
        let groups = b"\x35\0\x18\x01a\x15\x02\0".repeat(depth);
        let footer = [
            b"\x15\x02\x19\xFC",
            length,
            &groups,
            b"\x15\x02\x25\0\x18\x01a\0\x16\0\x19\x0C\0",
        ]
        .concat();
        let file = [
            &b"PAR1"[..],
            &footer,
            &(footer.len() as u32).to_le_bytes(),
            b"PAR1",
        ]
        .concat();
        assert_refused(
            read_with(file, &ReadOptions::default()),
            Code::UnreadableInput,
            cause,
        );
    }
}

#[test]
fn a_small_upload_that_holds_much_is_left_to_the_job() {
    let archive = zip(&[(
        "a.zst",
        &zstd::encode_all(b"query\n".chain(io::repeat(b'x').take(1 << 24)), 1).unwrap(),
    )]);
    assert_eq!(
        check_start(
            Input::new("log", &archive[..]),
            &ReadOptions::default(),
            &Limits::DEFAULT
        ),
        Ok(())
    );
    assert_past(&[&archive], Limits::DEFAULT, "--max-line");
}

#[test]
fn the_files_of_an_archive_are_limited() {
    let archive = zip(&["a", "b", "c"].map(|name| (name, &b"query\nrice"[..])));
    assert_past(
        &[&archive],
        Limits {
            max_entries: 2,
            ..Limits::DEFAULT
        },
        "--max-entries",
    );
}

#[test]
fn repeats_are_merged_without_losing_their_count() {
    let builder = super::super::builder::Builder::new(Keep::default());
    let mut batch = builder.batch();
    let row = |at: usize| super::super::builder::Row {
        user: Some(1),
        query: ["a", "b"][at % 2],
        count: 1,
        ..Default::default()
    };
    (0..1_100_000).for_each(|at| batch.push(row(at)));
    drop(batch);
    assert_eq!(
        builder.finish(&Progress::default()).unwrap().users.data(),
        [550_000.0; 2]
    );
}
