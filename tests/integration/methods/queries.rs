//! Queries read as queries: what people type by itself, how often, and how wrongly.

use serde_json::{Value, json};

use super::{entry, has, mine, run, texts};

/// A log without users, of queries and their counts.
fn log(queries: &[(&str, u32)]) -> String {
    format!(
        "=query\tcount\n{}",
        queries
            .iter()
            .map(|(query, count)| format!("{query}\t{count}\n"))
            .collect::<String>()
    )
}

fn mine_all(queries: &[(&str, u32)]) -> Vec<Value> {
    mine(&["--log", &log(queries), "--all-queries"])
}

const SHOP: &[(&str, u32)] = &[
    ("lords of ember 3", 400),
    ("lords of ember", 150),
    ("lords of ember 2", 12),
    ("lords of ember guide", 5),
    ("lord of ember 3", 4),
    ("Starbox 720", 90),
    ("starbox720", 20),
    ("starbox 720 controller", 30),
    ("left 2 right", 25),
    ("dragonfall", 200),
    ("dargonfall", 9),
    ("dragonfal", 5),
    ("dragonfall dlc", 10),
    ("wintersale_games_20261226", 80),
    ("wintersale_consoles", 40),
    ("8812034", 30),
    ("sku1041 sku1042 sku1187", 30),
    ("site:shop.example starbox", 6),
    ("max_players", 8),
    ("KB5034441", 8),
];

#[test]
fn the_most_searched_names_lead_and_their_fragments_are_absent() {
    let terms = mine_all(SHOP);
    let mut best = texts(&terms[..4]);
    best.sort();
    assert_eq!(
        best,
        [
            "dragonfall",
            "lords of ember",
            "lords of ember 3",
            "starbox 720"
        ]
    );
    assert_eq!(
        [
            &entry(&terms, "lords of ember 3")["searches"],
            &entry(&terms, "starbox 720")["searches"]
        ],
        [404, 140]
    );
    assert!(has(&terms, "left 2 right") && has(&terms, "lords of ember 2"));
    assert!(
        ["ember", "ember 3", "lords"]
            .iter()
            .all(|fragment| !has(&terms, fragment)),
        "{:?}",
        texts(&terms)
    );
}

#[test]
fn codes_ids_and_operators_are_no_terms() {
    let terms = texts(&mine_all(SHOP));
    let parts = ["wintersale", "8812034", "sku", "site", "shop"];
    assert!(
        !terms
            .iter()
            .any(|term| parts.iter().any(|part| term.contains(part))),
        "{terms:?}"
    );
    assert!(terms.contains(&"max_players".into()) && terms.contains(&"KB5034441".into()));
}

#[test]
fn a_misspelling_counts_for_its_term_and_reaches_no_dictionary() {
    let terms = mine_all(SHOP);
    assert_eq!(
        entry(&terms, "dragonfall")["misspellings"],
        json!(["dargonfall", "dragonfal"])
    );
    assert_eq!(entry(&terms, "dragonfall")["searches"], 224);
    assert_eq!(
        entry(&terms, "lords of ember 3")["misspellings"],
        json!(["lord of ember 3"])
    );
    for format in ["ik", "jieba", "synonyms", "tbx", "csv"] {
        let exported = run(&[
            "mine",
            "--log",
            &log(SHOP),
            "--all-queries",
            "--format",
            format,
        ])
        .ok();
        assert!(
            !exported.contains("dargonfall") && !exported.contains("lord of"),
            "{exported}"
        );
    }
    let known = mine(&[
        "--log",
        &log(SHOP),
        "--all-queries",
        "--dictionary",
        "=dargonfall",
    ]);
    assert!(has(&known, "dargonfall"));
}

#[test]
fn a_chinese_homophone_is_a_misspelling_and_another_place_is_not() {
    let terms = mine_all(&[
        ("二甲双胍", 60),
        ("二甲双瓜", 5),
        ("汶川地震", 90),
        ("北川地震", 4),
        ("氢氯噻嗪", 9),
    ]);
    assert_eq!(
        entry(&terms, "二甲双胍")["misspellings"],
        json!(["二甲双瓜"])
    );
    assert!(
        !has(&terms, "二甲双瓜") && has(&terms, "北川地震"),
        "{:?}",
        texts(&terms)
    );
}

#[test]
fn rare_terms_that_resemble_common_ones_stay() {
    let pairs = [
        ("sodium nitrate", "sodium nitrite"),
        ("hypertension", "hypotension"),
        ("virus cases", "virus causes"),
        ("clinic nhs", "clinic nh"),
        ("windows", "window"),
        ("ethanol", "methanol"),
        ("afferent neuron", "efferent neuron"),
        ("prednisone", "prednisolone"),
        ("http", "https"),
        ("氯化钾", "氯化镓"),
        ("model x200", "model x201"),
    ];
    let terms = mine_all(&Vec::from_iter(
        pairs
            .iter()
            .flat_map(|&(common, rare)| [(common, 500), (rare, 5)]),
    ));
    for (common, rare) in pairs {
        assert!(
            entry(&terms, common)["variants"] == json!([]) && has(&terms, rare),
            "{rare}: {:?}",
            texts(&terms)
        );
    }
}

#[test]
fn a_mistyped_singular_heads_no_entry() {
    let terms = mine_all(&[
        ("rotavirus", 300),
        ("rotaviruses", 40),
        ("rotaviruse", 4),
        ("rabies", 90),
        ("rabie", 3),
    ]);
    assert_eq!(
        entry(&terms, "rotavirus")["variants"],
        json!(["rotaviruses"])
    );
    assert_eq!(entry(&terms, "rabies")["variants"], json!([]));
    assert_eq!(terms.len(), 2);
}
