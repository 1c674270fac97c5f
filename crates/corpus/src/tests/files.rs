//! Containers, JSON, limits and the report.

use bytesize::ByteSize;
use encoding_rs::GBK;
use termsift_input::error::Code;

use super::{fixtures::*, *};
use crate::{DocumentType, check_start, write_pages};

#[test]
fn types_are_told_from_content_under_any_name_and_compression() {
    let files = [
        (DocumentType::Json, br#"{"text": "rice"}"#.to_vec()),
        (
            DocumentType::Json,
            b"[\n {\n  \"text\": \"rice\"\n }\n]".to_vec(),
        ),
        (DocumentType::Text, b"rice".to_vec()),
        (DocumentType::Markdown, b"## Rice".to_vec()),
        (DocumentType::Html, ARTICLE.into()),
        (DocumentType::Pdf, pdf(&[&["Rice"]])),
        (DocumentType::Docx, docx(DOCX_BODY)),
        (DocumentType::Conllu, CONLLU.into()),
        (DocumentType::Warc, warc()),
    ];
    for (document_type, bytes) in files {
        let texts = |bytes: &[u8]| {
            let (documents, report) = read_one("upload", bytes).unwrap();
            assert_eq!(report.read.into_keys().collect::<Vec<_>>(), [document_type]);
            documents
                .into_iter()
                .map(|document| document.text)
                .collect::<Vec<_>>()
        };
        let zstd = zstd::encode_all(&bytes[..], 1).unwrap();
        for packed in [
            gzip(&bytes),
            gzip(&zstd),
            zip(&[("inner", &gzip(&bytes))]),
            zstd,
        ] {
            assert_eq!(texts(&packed), texts(&bytes));
        }
    }
}

#[test]
fn json_keys_are_matched_loosely_and_text_is_kept_exactly() {
    let lines = "{\"ID\": 7, \"Title\": \"Blast\", \"TEXT\": \" a\\nb  <i>\"}\r\n\n\
        {\"doc_id\": \"x\", \"content\": [\"one\", \"two\"]}\n{\"正文\": \"稻飞虱\"}";
    let expected = [
        ("7", "Blast\n a\nb  <i>"),
        ("x", "one\ntwo"),
        ("d:4", "稻飞虱"),
    ];
    let utf16: Vec<u8> = "\u{feff}"
        .encode_utf16()
        .chain(lines.encode_utf16())
        .flat_map(u16::to_le_bytes)
        .collect();
    for bytes in [lines.as_bytes(), &utf16] {
        assert_eq!(contents(&read_one("d", bytes).unwrap().0), expected);
    }
}

#[test]
fn broken_lines_are_skipped_and_named_across_chunks() {
    let good = "{\"text\": \"稻飞虱的防治方法\"}\n".repeat(9000);
    let bytes = [
        b"oops\n",
        good.as_bytes(),
        b"{\"text\": \"\xff\"}\n{\"note\": 1}\n",
    ]
    .concat();
    let (documents, report) = read_one("d", bytes).unwrap();
    assert!(
        documents
            .iter()
            .map(|document| document.source.clone())
            .eq((2..9002).map(|line| format!("d:{line}")))
    );
    let expected = [
        (SkipReason::InvalidJson, "d:1"),
        (SkipReason::WrongEncoding, "d:9002"),
        (SkipReason::NoTextField, "d:9003"),
    ];
    assert_eq!(skips(&report), expected);
    assert!(report.to_string().starts_with(
        "9000 documents read (9000 JSON)\n  1 skipped as not a valid JSON object (d:1)"
    ));
    assert_eq!(
        serde_json::from_str::<CorpusReport>(&serde_json::to_string(&report).unwrap()).unwrap(),
        report
    );
}

#[test]
fn a_file_that_breaks_off_keeps_what_came_before() {
    let lines: String = (0..5000)
        .map(|n| format!("{{\"text\": \"pest {n}\"}}\n"))
        .collect();
    let packed = gzip(lines.as_bytes());
    let (documents, report) = read_one("d", &packed[..packed.len() / 2]).unwrap();
    assert!(documents.len() > 1000);
    assert_eq!(skips(&report), [(SkipReason::Unreadable, "d")]);
    assert_eq!(
        read_one("d", r#"[{"text": "a"}, {"text": "b"}, {"te"#)
            .unwrap()
            .0
            .len(),
        2
    );
}

#[test]
fn an_empty_or_mostly_unreadable_corpus_is_refused_with_the_cause() {
    let cause = |bytes: &[u8]| read_one("d", bytes).unwrap_err().detail;
    assert!(cause(b"").contains("without text"));
    assert!(cause(b"\x89PNG\0\0\0\x01").contains("not of a supported type (d)"));
    assert!(
        cause(b"{\"text\": \"a\"}\n{\"x\": 1}\n{\"x\": 2}")
            .contains("without a \"text\" or \"html\" field (d:2, d:3)")
    );
    assert!(cause(&pdf(&[&[]])).contains("scanned PDF"));
    assert!(
        read_with(&[], Kind::Pages, &Limits::DEFAULT)
            .unwrap_err()
            .detail
            .contains("empty")
    );
}

#[test]
fn one_bad_file_does_not_fail_a_corpus() {
    let stray = "{\"x\": 1}\n".repeat(50);
    let files: [(&str, &[u8]); 4] = [
        ("a", b"rice"),
        ("b", b"%PDF-1.4 junk"),
        ("c", b"wheat"),
        ("d", stray.as_bytes()),
    ];
    let (documents, report) = read_with(&files, Kind::Documents, &Limits::DEFAULT).unwrap();
    assert_eq!(contents(&documents), [("a", "rice"), ("c", "wheat")]);
    assert_eq!(
        report
            .skipped
            .iter()
            .map(|skipped| skipped.count)
            .collect::<Vec<_>>(),
        [1, 50]
    );
    assert_eq!(
        report.warnings().next().unwrap(),
        "documents: 1 skipped as damaged, cut short or not readable (b)"
    );
}

#[test]
fn written_pages_are_read_back_and_unwanted_ones_are_only_counted() {
    let (pages, _) = read_with(&[("w", &warc())], Kind::Pages, &Limits::DEFAULT).unwrap();
    assert!(!pages[0].anchors.is_empty());
    let mut saved = Vec::new();
    write_pages(&pages, &mut saved).unwrap();
    for bytes in [saved, warc()] {
        let inputs = [Ok(Input::new("p", &bytes[..]))].into_iter();
        let (kept, report) = read(
            inputs,
            Kind::Pages,
            None,
            &Limits::DEFAULT,
            &Progress::default(),
            &|url| !url.ends_with('c'),
        )
        .unwrap();
        assert_eq!((&kept[..], report.not_needed), (&pages[..1], 1));
    }
}

#[test]
fn warc_bodies_are_decoded_and_errors_skipped() {
    let (pages, report) = read_one("w", warc()).unwrap();
    let article = text_of("a", ARTICLE);
    assert_eq!(
        contents(&pages),
        [
            ("http://farm.example/a", &*article),
            ("http://farm.example/c", "Rice blast.")
        ]
    );
    assert_eq!(
        skips(&report),
        [(SkipReason::HttpStatus, "http://farm.example/b")]
    );
}

#[test]
fn a_zip_gives_its_visible_files_under_their_gbk_names() {
    let name = "水稻病虫害防治手册";
    let stand_in = "x".repeat(GBK.encode(name).0.len());
    let files: [(&str, &[u8]); 4] = [
        (&format!("{stand_in}.txt"), b"rice"),
        ("__MACOSX/a", b"x"),
        ("d/.hidden", b"x"),
        ("d/~$lock.docx", b"x"),
    ];
    let mut bytes = zip(&files);
    while let Some(at) = memchr::memmem::find(&bytes, stand_in.as_bytes()) {
        bytes.splice(at..at + stand_in.len(), GBK.encode(name).0.iter().copied());
    }
    let (documents, report) = read_one("z", bytes).unwrap();
    assert_eq!(contents(&documents), [(&*format!("z/{name}.txt"), "rice")]);
    assert_eq!(skips(&report), []);
}

#[test]
fn every_kind_of_compression_draws_on_one_budget() {
    let limits = Limits {
        max_corpus: ByteSize::kb(100),
        max_entries: 3,
        ..Limits::DEFAULT
    };
    let half = "a".repeat(60_000);
    let whole = half.repeat(2);
    let packed = gzip(half.as_bytes());
    let response = [b"HTTP/1.1 200 OK\r\n\r\n", &gzip(whole.as_bytes())[..]].concat();
    let bombs = [
        gzip(&gzip(whole.as_bytes())),
        zip(&[("a", &packed), ("b", &packed)]),
        docx(&whole),
        warc_record("response", "http://farm.example/", &response),
        gzip(format!("{{\"text\": \"{whole}\"}}").as_bytes()),
    ];
    let refusal = |bytes: &[u8]| read_with(&[("d", bytes)], Kind::Documents, &limits).unwrap_err();
    for bomb in bombs {
        assert!(refusal(&bomb).detail.contains("--max-corpus"));
    }
    let pair = zip(&[("a", b"a"), ("b", b"b")]);
    assert!(
        refusal(&zip(&[("x", &pair), ("y", &pair)]))
            .detail
            .contains("--max-entries")
    );
    let nested = (0..9).fold(pair, |inner, _| zip(&[("z", &inner)]));
    assert!(
        read_one("d", nested)
            .unwrap_err()
            .detail
            .contains("too many archives")
    );
}

#[test]
fn reading_stops_when_cancelled() {
    let progress = Progress::default();
    progress.stop();
    let inputs = [Ok(Input::new("d", &b"rice"[..]))].into_iter();
    let error = read(
        inputs,
        Kind::Documents,
        None,
        &Limits::DEFAULT,
        &progress,
        &|_| true,
    )
    .unwrap_err();
    assert_eq!(error.code, Code::Cancelled);
}

#[test]
fn the_start_of_an_upload_is_refused_only_when_plainly_unusable() {
    let check = |bytes: &[u8], kind| {
        check_start(Input::new("u", bytes), kind, None, &Limits::DEFAULT).map_err(|e| e.detail)
    };
    let documents = "{\"text\": \"rice\"}\n".repeat(20);
    assert!(
        check(documents.as_bytes(), Kind::Pages)
            .unwrap_err()
            .contains("without a \"url\"")
    );
    assert!(
        check(b"user\tquery\turl\n", Kind::Pages)
            .unwrap_err()
            .contains("pages must be JSON Lines")
    );
    assert!(
        check(b" \n", Kind::Documents)
            .unwrap_err()
            .contains("empty")
    );
    assert!(check(b"\x89PNG\0\0\0\x01", Kind::Documents).is_err());
    for bytes in [
        documents.as_bytes(),
        &gzip(documents.as_bytes()),
        &docx(DOCX_BODY),
        &warc(),
    ] {
        assert_eq!(check(&bytes[..bytes.len() / 2], Kind::Documents), Ok(()));
    }
}

#[test]
fn a_great_many_tiny_documents_count_for_their_memory() {
    let limits = Limits {
        max_corpus: bytesize::ByteSize::kb(100),
        ..Limits::DEFAULT
    };
    let lines = "{\"text\":\"a\"}\n".repeat(1000);
    assert!(
        read_with(&[("a", lines.as_bytes())], Kind::Documents, &limits)
            .unwrap_err()
            .detail
            .contains("--max-corpus")
    );
}

#[test]
fn a_carriage_return_alone_ends_a_line() {
    assert_eq!(
        text_of("a.md", "# Rice\r\rBlast"),
        text_of("a.md", "# Rice\n\nBlast")
    );
    assert_eq!(
        read_one("a", CONLLU.replace('\n', "\r")),
        read_one("a", CONLLU)
    );
}

#[test]
fn a_sound_last_line_without_a_line_break_saves_an_upload() {
    let input = Input::new("a", &b"{\"id\": 1}\n{\"text\": \"rice\"}"[..]);
    assert_eq!(
        crate::check_start(input, Kind::Documents, None, &Limits::DEFAULT),
        Ok(())
    );
}
