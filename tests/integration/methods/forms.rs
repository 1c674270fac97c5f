//! Which written forms of English terms share an entry, and which one heads it.

use serde_json::json;

use super::{entry, has, mine_text, run, texts};

#[test]
fn the_singular_in_lower_case_heads_an_entry_unless_the_capitals_are_its_own() {
    let text = "Rotor Blades\nRotor Blades\nThe rotor blades turn. We paint rotor blades, and one rotor blade broke.\n\
        Gearbox\nGearbox\nGearbox\nWe oil the gearbox. An SVM is a model, and an SVM is no svm.\n"
        .to_owned()
        + &"We know the Reynolds number, and we like it. ".repeat(5)
        + "We know the reynolds number.";
    let terms = mine_text(&text, &[]);
    ["gearbox", "SVM", "Reynolds number"]
        .iter()
        .for_each(|term| _ = entry(&terms, term));
    assert_eq!(
        entry(&terms, "rotor blade")["variants"],
        json!(["rotor blades", "Rotor Blades"])
    );
}

#[test]
fn a_plural_heads_an_entry_whose_singular_is_only_part_of_other_phrases() {
    let text = "We set the number of blades. The number of blades is odd, and the number of blade elements is even.";
    entry(
        &mine_text(text, &["--min-frequency", "2"]),
        "number of blades",
    );
}

#[test]
fn a_plural_in_a_heading_joins_its_singular() {
    let terms = mine_text(
        "WIND TURBINES\nA wind turbine is tall.\nTYPES OF HUBS\nThe hub is round.",
        &[],
    );
    assert_eq!(
        entry(&terms, "wind turbine")["variants"],
        json!(["WIND TURBINES"])
    );
    assert_eq!(entry(&terms, "hub")["variants"], json!(["HUBS"]));
    assert!(
        !has(&terms, "WIND TURBINES") && !has(&terms, "HUBS"),
        "{:?}",
        texts(&terms)
    );
}

#[test]
fn short_words_that_differ_by_an_s_are_no_synonyms() {
    let text = "=We take the cos of it. The cos is small, and the cos is known. The Co sold it. The CO is a gas.\n\
        The rats ran, and one rat sat. Two PCs are here, and one PC is there.";
    let synonyms = run(&["mine", "--corpus", text, "--format", "synonyms"]).ok();
    let mut lines: Vec<&str> = synonyms.lines().collect();
    lines.sort_unstable();
    assert_eq!(lines, ["PC, PCs", "rat, rats"]);
}

#[test]
fn a_decision_on_a_word_spares_an_abbreviation_that_looks_like_its_plural() {
    let text = "The aids are here. We sell aids, and the aids help. One aid broke. He has AIDS, and AIDS is a disease.";
    let terms = mine_text(text, &[]);
    assert_eq!(
        [
            &entry(&terms, "aid")["variants"],
            &entry(&terms, "AIDS")["variants"]
        ],
        [&json!([]); 2]
    );
    let terms = mine_text(text, &["--accepted", "=AIDS", "--rejected", "=aid"]);
    assert!(entry(&terms, "AIDS")["status"] == "accepted" && !has(&terms, "aid"));
}

#[test]
fn text_in_a_third_language_gets_a_warning() {
    let warns = |corpus: &str| {
        run(&["mine", "--corpus", corpus])
            .stderr
            .contains("only these two languages")
    };
    assert!(warns(&format!(
        "={}",
        "Der Rotor in der Anlage dreht sich, und die Blätter werden gebremst. ".repeat(3)
    )));
    assert!(warns(&format!(
        "={}",
        "Ротор турбины вращается, и лопасти не тормозят. ".repeat(4)
    )));
    assert!(!warns("tests/fixtures/brewing.txt") && !warns("examples/pests/pages.jsonl"));
}

/// The lines of the synonyms export, each with its forms in order.
fn synonyms(text: &str) -> Vec<String> {
    let exported = run(&[
        "mine",
        "--corpus",
        &format!("={text}"),
        "--format",
        "synonyms",
    ])
    .ok();
    let sorted = |line: &str| {
        std::collections::BTreeSet::from_iter(line.split(", "))
            .into_iter()
            .collect::<Vec<_>>()
            .join(", ")
    };
    exported.lines().map(sorted).collect()
}

#[test]
fn hyphens_spaces_british_spellings_and_latin_plurals_make_one_entry() {
    let entries = [
        &["wind turbine", "wind-turbine", "wind-turbines"][..],
        &["data set", "dataset", "datasets"],
        &["non linear model", "non-linear model", "nonlinear model"],
        &["tumor", "tumour", "tumours"],
        &["haemoglobin", "hemoglobin"],
        &["fertilisation", "fertilization"],
        &["ganglia", "ganglion"],
        &["vertebra", "vertebrae"],
    ];
    let text: String = entries
        .concat()
        .iter()
        .map(|form| format!("We study the {form}.\n"))
        .collect();
    let lines = synonyms(&text);
    entries
        .iter()
        .for_each(|forms| assert!(lines.contains(&forms.join(", ")), "{forms:?}: {lines:?}"));
    assert!(!has(
        &mine_text(&text, &["--stop-list", "=wind-turbine\ndata sets\ntumour"]),
        "wind turbine"
    ));
    assert!(
        entry(
            &mine_text(&text, &["--dictionary", "=haemoglobin"]),
            "hemoglobin"
        )["parts"]["dictionary"]
            == 5.0
    );
}

#[test]
fn a_word_that_was_opened_gives_no_piece_of_itself() {
    let text = "The wind farm is new. A wind farm is large, and the windfarm owner is rich. The windfarm owner is here.";
    let terms = mine_text(text, &[]);
    assert!(
        has(&terms, "windfarm owner") && !has(&terms, "farm owner"),
        "{:?}",
        texts(&terms)
    );
}

#[test]
fn words_that_only_look_alike_are_no_synonyms() {
    let text = "We run Windows on it. Open a window, and close the window. Most people use Windows at work.\n\
        The level of cAMP rose, and cAMP binds. The camps were full, and people left the camps.\n\
        The silica is hard, and the silicon is pure. They resign from the club, or re-sign with the club.\n\
        The caves are deep, and the cafe is warm. We burn coal, and cast Co-Al here. He left Tyre with a flat tire.\n\
        A black bird is not always a blackbird.";
    assert_eq!(synonyms(text), [""; 0]);
    let text =
        "它是一个系统 (3D)。3D 很常见。\n这是图形界面 GUI 程序 (KDE)。KDE 很大，GUI 程序很多。\n"
            .to_owned();
    assert!(
        synonyms(&text)
            .iter()
            .all(|line| !line.contains("3D") && !line.contains("KDE")),
        "{:?}",
        synonyms(&text)
    );
}

#[test]
fn a_word_that_jieba_guesses_is_not_new() {
    let text = "他来到了网易杭研大厦。\n杭研是一个机构，我们参观了杭研。\n氯虫苯甲酰胺是农药，氯虫苯甲酰胺很贵。";
    assert!(has(&mine_text(text, &[]), "杭研"));
    let new = mine_text(text, &["--new-words-only"]);
    assert!(
        has(&new, "氯虫苯甲酰胺") && !has(&new, "杭研"),
        "{:?}",
        texts(&new)
    );
}
