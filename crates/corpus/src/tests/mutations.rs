//! Damaged files of every type give sound documents or an error, never a panic. `FUZZ_SECONDS`
//! makes each test of this kind go on with further seeds for that long.

use bytesize::ByteSize;
use termsift_input::{error::Code, testing::fuzz};
use termsift_language::{
    fold::{fold, one_line},
    list,
};

use super::{fixtures::*, *};
use crate::{check_start, page, write_pages};

#[test]
fn damaged_lists_give_tidy_entries() {
    let text = "\u{feff}稻飞虱防治 3 n\r\n\r\n Rice  blast \t0.5\n維生素Ｂ１２\ncafé\n";
    let utf16 = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
    fuzz(
        &[
            text.into(),
            encoding_rs::GB18030.encode(&text[3..]).0.into(),
            utf16,
        ],
        |_, bytes| {
            let read = |bytes: &[u8]| list::read(Input::new("list", bytes), None, &Limits::DEFAULT);
            match read(bytes) {
                Err(error) => assert_eq!(error.code, Code::UnreadableInput),
                Ok(entries) => {
                    assert!(
                        entries
                            .iter()
                            .all(|entry| !fold(entry).is_empty() && *entry == one_line(entry))
                    );
                    let saved = format!("\u{feff}\n{}", entries.join("\n"));
                    assert!(saved.contains('"') || read(saved.as_bytes()).as_ref() == Ok(&entries));
                    let words = list::words(entries.clone());
                    assert!(
                        words
                            .iter()
                            .zip(&entries)
                            .all(|(word, entry)| !word.is_empty() && entry.starts_with(word))
                    );
                }
            }
        },
    );
}

#[test]
fn damaged_html_gives_text_that_survives_saving() {
    let forum = "<html><title>Blast?</title><div class=post><p>Brown spots &amp; lesions, on the leaves.</div>\
        <table><tr><td>a<td><a href=/b>b</a></table><div class=comments><pre>Spray early,\n and drain.</pre></div>";
    fuzz(&[ARTICLE.into(), forum.into()], |_, bytes| {
        let Ok(page) = page("http://farm.example/thread/1", bytes, Some("text/html")) else {
            return;
        };
        assert!(!page.text.trim().is_empty() && page.text.len() <= 6 * bytes.len());
        let mut saved = Vec::new();
        write_pages(std::slice::from_ref(&page), &mut saved).unwrap();
        assert_eq!(
            read_with(&[("saved", &saved)], Kind::Pages, &Limits::DEFAULT)
                .unwrap()
                .0,
            [page]
        );
    });
}

#[test]
fn damaged_documents_stay_sound() {
    let wrapped =
        "The brown planthopper feeds on the sap of the plant-\nlet. 侧柏最主要的蛀干害虫是每年发生一代的双条\n"
            .repeat(3);
    let json = r#"{"url": "u", "title": "稻", "text": "a\nb", "anchors": ["x"]}"#;
    let as_is: fn(&[u8]) -> Vec<u8> = <[u8]>::to_vec;
    let samples = [
        ("a.txt", wrapped.clone().into_bytes(), as_is),
        (
            "a.md",
            format!("# A *b*\n\n{wrapped}\n- [c](d)\n\n|a|b|\n|-|-|\n\n<p>x</p>").into_bytes(),
            as_is,
        ),
        ("a", format!("{json}\n{json}\n").into_bytes(), as_is),
        ("a", format!("[{json},\n{json}]").into_bytes(), gzip),
        ("a", CONLLU.into(), as_is),
        ("a", warc(), as_is),
        ("a", pdf(&[&["Rice blast", "稻瘟病"], &[]]), as_is),
        ("a", DOCX_BODY.into(), |body| {
            docx(&String::from_utf8_lossy(body))
        }),
        (
            "a",
            zip(&[
                ("a.txt", b"rice"),
                ("b.docx", &docx(DOCX_BODY)),
                ("c.gz", &gzip(b"wheat")),
            ]),
            as_is,
        ),
    ];
    let limits = Limits {
        max_corpus: ByteSize::mb(1),
        ..Limits::DEFAULT
    };
    fuzz(&samples.clone().map(|sample| sample.1), |sample, bytes| {
        let (name, _, pack) = samples[sample];
        let bytes = pack(bytes);
        let checked = check_start(Input::new(name, &bytes[..]), Kind::Documents, None, &limits);
        match read_with(&[(name, &bytes)], Kind::Documents, &limits) {
            Err(error) => assert!(matches!(
                error.code,
                Code::UnreadableInput | Code::LimitExceeded
            )),
            Ok((documents, report)) => {
                assert_eq!(checked, Ok(()));
                assert_eq!(documents.len() as u64, report.total_read());
                for document in &documents {
                    assert!(!document.text.trim().is_empty());
                    for sentence in document.parse.iter().flatten() {
                        assert!(
                            sentence
                                .iter()
                                .all(|word| document.text.get(word.span.clone()).is_some())
                        );
                        assert!(
                            sentence
                                .iter()
                                .flat_map(|word| word.head)
                                .all(|head| head < sentence.len())
                        );
                    }
                }
            }
        }
        assert!(
            page(name, &bytes, Some("text/html"))
                .ok()
                .is_none_or(|page| !page.text.trim().is_empty())
        );
    });
}
