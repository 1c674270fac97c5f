//! Tests with the real pipelines. `TERMSIFT_TEST_MODELS` names a folder that holds `zh_core_web_md`
//! and `en_core_web_sm`. The expected parses are those of Python spaCy.

use std::{env, fs, os::unix::fs::symlink, path::PathBuf, sync::LazyLock};

use termsift_input::error::Code;

use super::*;

static CHINESE: LazyLock<Parser> =
    LazyLock::new(|| Parser::load(&model("zh_core_web_md")).unwrap());
static ENGLISH: LazyLock<Parser> =
    LazyLock::new(|| Parser::load(&model("en_core_web_sm")).unwrap());

fn model(name: &str) -> PathBuf {
    let models = env::var_os("TERMSIFT_TEST_MODELS")
        .expect("TERMSIFT_TEST_MODELS should name the models' folder");
    PathBuf::from(models).join(name).canonicalize().unwrap()
}

fn parse(parser: &Parser, text: &str) -> Vec<ParsedSentence> {
    parser
        .parse(&[text], &Progress::default())
        .unwrap()
        .remove(0)
}

/// Each sentence as `relation(head,word)` for each word.
fn arcs(parser: &Parser, text: &str) -> Vec<String> {
    let describe = |sentence: &ParsedSentence| {
        let form = |at: usize| &text[sentence[at].span.clone()];
        let arcs = sentence.iter().enumerate().map(|(at, word)| {
            format!(
                "{}({},{})",
                word.relation,
                word.head.map_or("", form),
                form(at)
            )
        });
        arcs.collect::<Vec<_>>().join(" ")
    };
    parse(parser, text).iter().map(describe).collect()
}

#[test]
#[ignore = "needs the spaCy models"]
fn the_papers_example_has_its_seven_arcs() {
    let expected = "amod(收益,边际) nsubj(等于,收益) ROOT(,等于) nmod:assmod(价格,物品) case(物品,的) dobj(等于,价格) punct(等于,。)";

    assert_eq!(arcs(&CHINESE, "边际收益等于物品的价格。"), [expected]);
}

#[test]
#[ignore = "needs the spaCy models"]
fn an_english_line_is_split_into_sentences_with_tags_and_arcs() {
    let text = "Marginal revenue doesn't rise. Firms cut prices.";
    let first = "amod(revenue,Marginal) nsubj(rise,revenue) aux(rise,does) neg(rise,n't) ROOT(,rise) punct(rise,.)";
    assert_eq!(
        arcs(&ENGLISH, text),
        [
            first,
            "nsubj(cut,Firms) ROOT(,cut) dobj(cut,prices) punct(cut,.)"
        ]
    );
    let tags: Vec<_> = parse(&ENGLISH, text)[0]
        .iter()
        .map(|word| format!("{}/{}", word.upos, word.xpos))
        .collect();
    assert_eq!(
        tags,
        [
            "ADJ/JJ", "NOUN/NN", "AUX/VBZ", "PART/RB", "VERB/VB", "PUNCT/."
        ]
    );
}

#[test]
#[ignore = "needs the spaCy models"]
fn a_text_parses_the_same_alone_in_a_batch_and_on_any_number_of_threads() {
    let texts: Vec<_> = (0..300)
        .map(|n| {
            format!(
                "第{n}家企业提高了价格。\nFirm {n} raised its prices, e.g. by {}%.",
                n % 7
            )
        })
        .collect();
    let texts: Vec<_> = texts.iter().map(String::as_str).collect();
    for parser in [&*CHINESE, &*ENGLISH] {
        let pool = rayon::ThreadPoolBuilder::new()
            .num_threads(3)
            .build()
            .unwrap();
        let together = pool
            .install(|| parser.parse(&texts, &Progress::default()))
            .unwrap();
        assert!(
            texts
                .iter()
                .zip(together)
                .step_by(13)
                .all(|(text, sentences)| parse(parser, text) == sentences)
        );
    }
}

#[test]
#[ignore = "needs the spaCy models"]
fn words_cover_all_but_the_white_space_of_odd_texts() {
    let unbroken = "价格".repeat(1500);
    let signs = ":-(".repeat(500);
    let texts = [
        "",
        " \r\n\t",
        "\u{3000}价 格\u{a0}a\0b 👩‍🔬  e\u{301}\r\n\nend ",
        &unbroken,
        &signs,
    ];
    for parser in [&*CHINESE, &*ENGLISH] {
        let progress = Progress::default();
        for (text, sentences) in texts.iter().zip(parser.parse(&texts, &progress).unwrap()) {
            let words: String = sentences
                .iter()
                .flatten()
                .map(|word| &text[word.span.clone()])
                .collect();
            assert_eq!(words, text.split_whitespace().collect::<String>());
        }
        assert_eq!(progress.position().0, texts.concat().len() as u64);
    }
}

#[test]
#[ignore = "needs the spaCy models"]
fn a_stopped_parse_is_cancelled() {
    let progress = Progress::default();
    progress.stop();
    assert_eq!(
        ENGLISH
            .parse(&["Prices rise."], &progress)
            .unwrap_err()
            .code,
        Code::Cancelled
    );
}

#[test]
#[ignore = "needs the spaCy models"]
fn truncated_weights_are_refused_by_name() {
    let source = model("en_core_web_sm");
    let copy = tempfile::tempdir().unwrap();
    for name in ["config.cfg", "tokenizer", "vocab"] {
        symlink(source.join(name), copy.path().join(name)).unwrap();
    }
    fs::create_dir(copy.path().join("tok2vec")).unwrap();
    fs::write(
        copy.path().join("tok2vec/model"),
        &fs::read(source.join("tok2vec/model")).unwrap()[..100_000],
    )
    .unwrap();
    assert!(
        Parser::load(copy.path())
            .err()
            .unwrap()
            .detail
            .contains("tok2vec/model: the file is")
    );
}
