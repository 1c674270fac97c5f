//! Damaged files of every type give documents or an error, never a panic. `PROPTEST_CASES` raises the number of cases.

use bytesize::ByteSize;
use proptest::{
    collection::vec,
    prelude::*,
    sample::{Index, select},
    test_runner::{Config, RngSeed, TestRunner},
};

use super::{fixtures::*, *};
use crate::{
    corpus::{check_start, page},
    error::Code,
};

#[rustfmt::skip]
const SPLINTERS: &[&str] = &[
    "", "\n", "\r\n\r\n", "\t", " ", "-", "-\n", "_", "0", "1-9", "18446744073709551615", "<", "</div>", "<table>", "<h1>", "&#x",
    "\"", "\\", "{", "[", "]", "#", "```", "$", "𩽾", "。", "İ", "\u{3000}", "\u{ad}", "\0",
];

#[test]
fn damaged_files_never_panic() {
    let wrapped =
        "The brown planthopper feeds on the sap of the plant-\nlet. 侧柏最主要的蛀干害虫是每年发生一代的双条\n"
            .repeat(3);
    let json = r#"{"url": "u", "title": "稻", "text": "a\nb", "anchors": ["x"]}"#;
    let as_is: fn(&[u8]) -> Vec<u8> = <[u8]>::to_vec;
    let samples = [
        ("a.txt", wrapped.clone().into_bytes(), as_is),
        ("a.md", format!("# A *b*\n\n{wrapped}\n- [c](d)\n\n|a|b|\n|-|-|\n\n<p>x</p>").into_bytes(), as_is),
        ("a", format!("{json}\n{json}\n").into_bytes(), as_is),
        ("a", format!("[{json},\n{json}]").into_bytes(), gzip),
        ("a", ARTICLE.into(), as_is),
        ("a", CONLLU.into(), as_is),
        ("a", warc(), as_is),
        ("a", pdf(&[&["Rice blast", "稻瘟病"], &[]]), as_is),
        ("a", DOCX_BODY.into(), |body| docx(&String::from_utf8_lossy(body))),
        ("a", zip(&[("a.txt", b"rice"), ("b.docx", &docx(DOCX_BODY)), ("c.gz", &gzip(b"wheat"))]), as_is),
    ];
    let splinter = prop_oneof![3 => select(SPLINTERS).prop_map(Vec::from), 1 => vec(any::<u8>(), 1..4)];
    let edits = vec((any::<Index>(), prop_oneof![0..4usize, 0..200usize], splinter), 1..6);
    let limits = Limits { max_corpus: ByteSize::mb(1), ..Limits::DEFAULT };
    let config = Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() };
    let outcome = TestRunner::new(config).run(&(0..samples.len(), edits), |(sample, edits)| {
        let (name, mut bytes, pack) = samples[sample].clone();
        for (at, removed, splinter) in edits {
            let at = at.index(bytes.len() + 1);
            bytes.splice(at..bytes.len().min(at + removed), splinter);
        }
        let bytes = pack(&bytes);
        let checked = check_start(Input::new(name, &bytes[..]), Kind::Documents, None, &limits);
        match read_with(&[(name, &bytes)], Kind::Documents, &limits) {
            Err(error) => prop_assert!(matches!(error.code, Code::UnreadableInput | Code::LimitExceeded)),
            Ok((documents, report)) => {
                prop_assert_eq!(checked, Ok(()));
                prop_assert_eq!(documents.len() as u64, report.total_read());
                for document in &documents {
                    for sentence in document.parse.iter().flatten() {
                        prop_assert!(sentence.iter().all(|word| document.text.get(word.span.clone()).is_some()));
                        prop_assert!(sentence.iter().flat_map(|word| word.head).all(|head| head < sentence.len()));
                    }
                }
            }
        }
        prop_assert!(page(name, &bytes, Some("text/html")).ok().is_none_or(|page| !page.text.trim().is_empty()));
        Ok(())
    });
    outcome.unwrap();
}
