//! Terms whose shape is unusual: with numbers, marks, stop words or particles in them.

use super::{has, mine_text, texts};

fn used(terms: &[&str]) -> String {
    let sentences = |term| {
        format!(
            "We study the {term} in detail. A book on {term} is here, and {term} is well known.\n"
        )
    };
    terms.iter().map(sentences).collect()
}

#[test]
fn numbers_marks_and_stop_words_can_be_part_of_a_term() {
    let kinds = [
        &[
            "type 2 diabetes",
            "stage 4 melanoma",
            "type I collagen",
            "MHC class I",
            "photosystem I",
        ][..],
        &[
            "OR gate",
            "NOT gate",
            "CAN bus",
            "for loop",
            "I/O scheduler",
            "bundle of His",
        ],
        &[
            "16S rRNA",
            "70S ribosome",
            "IEEE 802.11ac",
            "USB 3.0",
            "ISO 9001",
        ],
        &[".NET runtime", ".htaccess file", "N,N-dimethylformamide"],
        &[
            "in vitro fertilisation",
            "in situ hybridisation",
            "per capita income",
        ],
        &["Keynes’ law", "Stokes' theorem", "crowding out"],
    ];
    let terms = mine_text(&used(&kinds.concat()), &[]);
    for term in kinds.concat() {
        assert!(has(&terms, term), "no {term} in {:?}", texts(&terms));
    }
    for piece in [
        "type 2",
        "vitro fertilisation",
        "Keynes’",
        "NET runtime",
        "O scheduler",
        "N-dimethylformamide",
    ] {
        assert!(!has(&terms, piece), "{piece}");
    }
}

#[test]
fn a_letter_before_a_chinese_conjunction_is_no_article() {
    let terms = mine_text(
        &"维生素A与铁都很重要。缺少维生素A与铁会贫血。\n".repeat(2),
        &[],
    );
    assert!(
        has(&terms, "维生素A") && !has(&terms, "与铁"),
        "{:?}",
        texts(&terms)
    );
}

#[test]
fn the_same_shapes_are_found_in_chinese_text() {
    let wanted = [
        "N,N-二甲基甲酰胺",
        "2,2'-联吡啶",
        ".NET框架",
        "16S rRNA",
        "I/O调度器",
        "与门",
    ];
    let text = wanted
        .map(|term| format!("我们研究了{term}的性质。\n关于新的{term}，还有许多问题。\n"))
        .concat();
    let terms = mine_text(&text, &[]);
    assert!(
        wanted.iter().all(|term| has(&terms, term)) && !has(&terms, "NET框架"),
        "{:?}",
        texts(&terms)
    );
}

#[test]
fn pronouns_measures_and_verbs_of_those_shapes_are_not() {
    let text =
        "The book I read is here. They are carrying out tests with 50ml flasks in March 2004.\n"
            .repeat(2)
            + "WHAT IS AN OR BETWEEN FRIENDS\nHe said 'ask Jones' again. You must NOT touch it, and must NOT touch that.";
    let terms = texts(&mine_text(&text, &[]));
    let wrong = [
        "book I",
        "carrying out",
        "50ml",
        "2004",
        "OR",
        "Jones'",
        "NOT",
    ];
    assert!(
        !terms
            .iter()
            .any(|term| wrong.iter().any(|part| term.contains(part))),
        "{terms:?}"
    );
}

#[test]
fn an_everyday_noun_that_a_manual_uses_as_a_term_is_a_likely_one() {
    let kinds = ["守护", "后台", "僵尸", "前台", "孤儿", "内核"];
    let verbs = ["启动", "终止", "查看", "暂停", "恢复", "创建"];
    let sentences = kinds.iter().flat_map(|kind| {
        verbs.map(|verb| format!("你可以{verb}这个{kind}进程，因为进程是由系统{verb}的。\n"))
    });
    let terms = mine_text(&sentences.collect::<String>(), &[]);
    assert!(
        super::entry(&terms, "进程")["score"].as_f64() > Some(0.65),
        "{terms:?}"
    );
}
