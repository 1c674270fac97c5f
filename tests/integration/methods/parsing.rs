//! `parsing`, its evaluator, and the baselines.

use serde_json::{Value, json};

use super::{EXAMPLE, entry, has, mine, mine_text, run, texts};
use crate::support::{Server, form};

/// CoNLL-U from words written as `form tag head relation`.
fn conllu(sentences: &[&str]) -> String {
    let row = |(word, id): (&str, usize)| {
        let [form, tag, head, relation] = word.split(' ').collect::<Vec<_>>()[..] else {
            panic!("{word}")
        };
        format!("{id}\t{form}\t_\t_\t{tag}\t_\t{head}\t{relation}\t_\t_\n")
    };
    sentences
        .iter()
        .map(|sentence| sentence.split('|').zip(1..).map(row).collect::<String>() + "\n")
        .collect()
}

/// The paper's sentence, with the wrong tags that make it hard.
const STANFORD: &str = "边际 AD 2 amod|收益 VV 3 nsubj|等于 VV 0 root|物品 NN 6 nmod:assmod|的 DEG 4 case|价格 NN 3 obj|。 PU 3 punct";
const LTP: &str =
    "边际 d 2 ATT|收益 v 3 SBV|等于 v 0 HED|物品 n 6 ATT|的 u 4 RAD|价格 n 3 VOB|。 wp 3 WP";

#[test]
fn a_words_role_decides_what_it_counts_as_in_any_label_set() {
    for sentence in [STANFORD, LTP] {
        let mut found = texts(&mine_text(&conllu(&[sentence]), &["--method", "parsing"]));
        found.sort();
        assert_eq!(found, ["价格", "收益", "物品", "边际收益"]);
    }
}

#[test]
fn a_number_after_a_chinese_word_is_no_part_of_it() {
    let text = conllu(&["含 VV 0 root|蛋白 NN 1 dobj|30 CD 4 nummod|克 M 1 dep"]);
    assert_eq!(texts(&mine_text(&text, &["--method", "parsing"])), ["蛋白"]);
}

#[test]
fn the_evaluator_follows_the_published_formula() {
    let market = "货币 NN 2 nn|市场 NN 3 nsubj|有 VV 0 root|经济 NN 5 nn|基础 NN 3 dobj";
    let text = conllu(&[
        market,
        market,
        market,
        STANFORD,
        "市场 NN 0 root",
        "市场 NN 0 root",
    ]);
    let flags = [
        "--method",
        "parsing",
        "--hot-prefixes",
        "边际",
        "--hot-suffixes",
        "市场",
    ];
    let factors = |terms: &[Value], term| {
        (
            entry(terms, term)["score"].clone(),
            entry(terms, term)["parts"].clone(),
        )
    };
    // Six candidates recur, 20 times in all, so β = ⌊2 · 20 / 6⌋.
    let terms = mine_text(&text, &flags);
    assert_eq!(
        factors(&terms, "货币市场"),
        (json!(9.0), json!({"f": 3.0, "alpha": 0.0, "beta": 6.0}))
    );
    assert_eq!(factors(&terms, "边际收益").0, 7.0);
    assert_eq!(
        factors(&terms, "经济基础"),
        (json!(-3.0), json!({"f": 3.0, "alpha": 6.0, "beta": 0.0}))
    );
    assert_eq!(terms.last().unwrap()["score"], -3.0);

    let terms = mine_text(
        &text,
        &[&flags[..], &["--evaluator-a", "3", "--evaluator-b", "1"]].concat(),
    );
    assert_eq!(
        (factors(&terms, "货币市场").0, factors(&terms, "经济基础").0),
        (json!(6.0), json!(2.0))
    );
    assert_eq!(
        factors(
            &mine_text(&text, &["--method", "parsing", "--evaluator", "false"]),
            "经济基础"
        )
        .0,
        3.0
    );
}

#[test]
fn hot_affixes_are_learned_and_apply_to_tagged_candidates() {
    // The segmenter must cut these in two, as it does not 股票市场, or they have no suffix to
    // learn.
    let text = "大豆市场，棉花市场，生猪市场，物品价格。\n".repeat(2) + "木材市场。";
    let beta = |flags: &[&str], term| {
        entry(
            &mine_text(&text, &[&["--method", "pos-frequency"], flags].concat()),
            term,
        )["parts"]["beta"]
            .as_f64()
            .unwrap()
    };
    // 市场 ends three recurring candidates. Ten candidates recur, 25 times in all, so β = ⌊2 · 25 /
    // 10⌋.
    assert_eq!(beta(&["--evaluator"], "木材市场"), 5.0);
    assert_eq!(beta(&["--evaluator"], "物品价格"), 0.0);
    assert_eq!(beta(&[], "木材市场"), 0.0);
    let text = "the bond market is open, the stock market is shut, and the labour market is slow.\n"
        .repeat(2) + "the fish market is new.";
    let terms = mine_text(&text, &["--method", "pos-frequency", "--evaluator"]);
    assert!(entry(&terms, "fish market")["parts"]["beta"].as_f64() > Some(0.0));
    assert_eq!(entry(&terms, "bond")["parts"]["beta"], 0.0);
}

#[test]
fn the_baselines_score_as_defined() {
    let documents = [
        "The rotor blade is long. The rotor blade is thin. The blade is new.",
        "The tower is tall. The tower has a blade.",
    ];
    let corpus = documents
        .map(|text| json!({"text": text}).to_string() + "\n")
        .concat();
    let score = |method, term| {
        entry(&mine_text(&corpus, &["--method", method]), term)["score"]
            .as_f64()
            .unwrap()
    };
    let expected = [
        ("pos-frequency", "blade", 4.0),
        ("tfidf", "blade", 4.0 * 2f64.ln()),
        ("tfidf", "tower", 2.0 * 3f64.ln()),
        ("c-value", "rotor blade", 2.0 * 3f64.log2()),
        ("c-value", "blade", 4.0 - 2.0),
    ];
    expected.iter().for_each(|&(method, term, value)| {
        assert!(
            (score(method, term) - value).abs() < 1e-5,
            "{method} {term}"
        )
    });
    let terms = mine(&[&EXAMPLE[..], &["--method", "domain-urls"]].concat());
    assert!(
        has(&terms, "玉米螟") && !has(&terms, "红烧肉"),
        "{:?}",
        texts(&terms)
    );
}

#[tokio::test]
async fn without_a_model_parsing_is_refused_with_the_command_that_fetches_one() {
    run(&[
        "mine",
        "--method",
        "parsing",
        "--corpus",
        "=边际收益等于物品的价格。",
    ])
    .fails(1, "termsift fetch-models");
    let server = Server::start().await;
    let options = json!({"method": "parsing"});
    let refusal = server
        .post_form(
            "/jobs",
            form(&[("corpus", "边际收益等于物品的价格。")], options.clone()),
        )
        .await;
    assert!(
        refusal
            .problem(422, "no_parser")
            .contains("termsift fetch-models")
    );
    let id = server
        .mine(form(&[("corpus", &conllu(&[LTP]))], options))
        .await;
    assert!(has(&server.results(&id, "terms").await, "边际收益"));
}

#[tokio::test]
#[ignore = "needs the spaCy models"]
async fn the_real_models_parse_for_the_command_line_and_for_jobs() {
    let models = std::env::var("TERMSIFT_TEST_MODELS").unwrap();
    let zh = format!("{models}/zh_core_web_md");
    let en = format!("{models}/en_core_web_sm");
    let flags = ["--parser-model", &zh, "--parser-model", &en];
    let terms = mine_text(
        "The tip-speed ratio limits the rate of climb.",
        &[&flags[..], &["--method", "parsing"]].concat(),
    );
    assert!(
        has(&terms, "tip-speed ratio") && has(&terms, "rate of climb"),
        "{:?}",
        texts(&terms)
    );
    let both = mine(
        &[
            &flags[..],
            &[
                "--method",
                "parsing",
                "--corpus",
                "=维生素B12等于物品的价格。",
                "=The rotor blade of the turbine is long.",
            ],
        ]
        .concat(),
    );
    assert!(
        has(&both, "维生素B12") && has(&both, "rotor blade"),
        "{:?}",
        texts(&both)
    );
    let server = Server::with(&flags).await;
    let id = server
        .mine(form(
            &[("corpus", "边际收益等于物品的价格。")],
            json!({"method": "parsing"}),
        ))
        .await;
    assert!(has(&server.results(&id, "terms").await, "边际收益"));
}
