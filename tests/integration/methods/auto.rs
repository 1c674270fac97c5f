//! `auto`, on logs and on documents.

use std::fs;

use serde_json::json;

use super::{EXAMPLE, entry, has, mine, mine_text, run, texts};
use crate::support::{Ran, example, repository, termsift};

const BREWING: [&str; 2] = ["--corpus", "tests/fixtures/brewing.txt"];

#[test]
fn the_example_gives_its_field_and_beats_the_published_method() {
    let gold = fs::read_to_string(repository("tests/fixtures/pests.gold.txt")).unwrap();
    let right = |method| {
        let terms = texts(&mine(
            &[&EXAMPLE[..], &["--method", method, "--top", "50"]].concat(),
        ));
        terms
            .iter()
            .filter(|term| gold.lines().any(|line| line == *term))
            .count()
    };
    assert!(
        right("auto") >= 45 && right("auto") > right("manifold"),
        "{} and {}",
        right("auto"),
        right("manifold")
    );
    assert!(!has(&mine(&EXAMPLE), "红烧肉"));
}

#[test]
fn an_english_text_gives_its_terms_and_beats_tfidf() {
    let gold = fs::read_to_string(repository("tests/fixtures/welding.gold.txt")).unwrap();
    let right_of_forty = |method| {
        let terms = texts(&mine(&[
            "--corpus",
            "tests/fixtures/welding.txt",
            "--method",
            method,
            "--top",
            "40",
        ]));
        terms
            .iter()
            .filter(|term| gold.lines().any(|line| line.eq_ignore_ascii_case(term)))
            .count()
    };
    let auto = right_of_forty("auto");
    let tfidf = right_of_forty("tfidf");
    assert!(auto >= 28 && auto > tfidf, "{auto} and {tfidf}");
}

#[test]
fn english_terms_keep_their_spaces_and_gather_their_variants() {
    let terms = mine(&BREWING);
    let place = |term| {
        terms
            .iter()
            .position(|entry| entry["term"] == term)
            .unwrap_or(usize::MAX)
    };
    for term in [
        "mash tun",
        "wort",
        "heat exchanger",
        "fermentation vessel",
        "original gravity",
    ] {
        assert!(
            place(term) < 20 && place(term) < place("Maria Holm").min(place("example")),
            "{term}: {:?}",
            texts(&terms)
        );
    }
    let variants = |term| {
        (
            entry(&terms, term)["frequency"].clone(),
            entry(&terms, term)["variants"].clone(),
        )
    };
    assert_eq!(variants("mash tun"), (json!(3), json!(["mash tuns"])));
    assert_eq!(variants("original gravity"), (json!(4), json!(["OG"])));
    assert!(!has(&terms, "OG"));
}

#[test]
fn terms_that_break_other_tools_stay_whole() {
    let hard = [
        "糖类抗原19-9",
        "2,4-滴丁酯",
        "ω-3脂肪酸",
        "C++",
        "C#",
        "盐酸地尔硫䓬",
        "𩽾𩾌鱼",
        "维生素B12",
    ];
    let sentences = hard.map(|term| {
        format!("我们研究了{term}的性质。\n关于{term}，还有许多问题。\n{term}是常见的例子。\n")
    });
    let text = format!(
        "ﬁ，İ：缺乏维生素Ｂ１２和維生素B12。\n{}",
        sentences.concat()
    );
    let terms = mine_text(&text, &[]);
    hard.iter().for_each(|term| _ = entry(&terms, term));
    assert_eq!(entry(&terms, "维生素B12")["frequency"], 5);
    assert_eq!(
        entry(&terms, "维生素B12")["variants"],
        json!(["維生素B12", "维生素Ｂ１２"])
    );
    assert!(!has(&terms, "滴丁酯"));
    for term in &terms {
        assert!(text.contains(term["term"].as_str().unwrap()), "{term}");
        for context in term["contexts"].as_array().unwrap() {
            let [before, found, after] =
                ["before", "text", "after"].map(|part| context[part].as_str().unwrap());
            let start = context["offset"].as_u64().unwrap() as usize - before.len();
            assert!(
                text[start..].starts_with(&format!("{before}{found}{after}")),
                "{context}"
            );
        }
    }
}

#[test]
fn the_published_errors_colours_and_measures_are_no_terms() {
    let text = "蚜虫蚜虫是害虫。玉米螟的幼虫呈灰褐色，用50ml药液。\n防治蚜虫蚜虫，玉米螟的卵为灰褐色，加50ml水。\n蚜虫和玉米螟都很常见。";
    let terms = mine_text(text, &[]);
    assert!(has(&terms, "玉米螟") && has(&terms, "蚜虫"));
    let wrong = ["玉米螟的", "蚜虫蚜虫", "灰褐色", "50ml"];
    assert!(
        !texts(&terms)
            .iter()
            .any(|term| wrong.iter().any(|part| term.contains(part))),
        "{:?}",
        texts(&terms)
    );
}

#[test]
fn copied_pages_and_boilerplate_count_once() {
    let page =
        |line: &str| line.replace("\"}", "\\n本站内容仅供参考，版权归农技信息网所有\"}") + "\n";
    let pages: String = example("pages.jsonl").lines().map(page).collect();
    let once = mine_text(&pages, &[]);
    let twice = mine_text(&pages.repeat(2), &[]);
    assert_eq!(
        entry(&once, "玉米螟")["frequency"],
        entry(&twice, "玉米螟")["frequency"]
    );
    assert!(!texts(&twice).iter().any(|term| term.contains("信息网")));
}

#[test]
fn the_ranking_depends_neither_on_the_order_of_documents_nor_on_threads() {
    let reversed: String = example("pages.jsonl")
        .lines()
        .rev()
        .map(|line| format!("{line}\n"))
        .collect();
    let mut one_thread = termsift(&["mine", "--corpus", "examples/pests/pages.jsonl"]);
    assert_eq!(
        run(&["mine", "--corpus", &format!("={reversed}")]).ok(),
        Ran::from(one_thread.env("RAYON_NUM_THREADS", "1")).ok()
    );
}

#[test]
fn users_can_steer_it() {
    let with =
        |flags: &[&str]| mine(&[&["--corpus", "examples/pests/pages.jsonl"], flags].concat());
    let rank = |flags: &[&str], term| entry(&with(flags), term)["rank"].as_u64().unwrap();
    assert!(rank(&["--seeds", "=红烧肉\n蛋炒饭"], "五花肉") < rank(&[], "五花肉"));
    assert!(
        rank(
            &["--seeds", "=杀虫剂", "--negative-seeds", "=玉米螟"],
            "白僵菌"
        ) > rank(&["--seeds", "=杀虫剂"], "白僵菌")
    );
    assert!(rank(&["--dictionary", "=随气流 100 n"], "随气流") < 30);
    assert!(!has(&with(&["--stop-list", "=褐飛虱"]), "褐飞虱") && has(&with(&[]), "褐飞虱"));
    assert!(
        with(&["--min-frequency", "4"])
            .iter()
            .all(|term| term["frequency"].as_u64() >= Some(4))
    );
    let new = with(&["--new-words-only"]);
    assert!(has(&new, "氯虫苯甲酰胺") && !has(&new, "杀虫剂"));
}

/// A log in which no two queries share a URL or a user, each typed by that many users.
fn sparse_log(queries: &[(&str, usize)]) -> String {
    let rows = queries
        .iter()
        .enumerate()
        .flat_map(|(at, &(query, users))| {
            (0..users).map(move |user| format!("u{at}-{user}\t{query}\thttp://site.example/{at}\n"))
        });
    format!("=user\tquery\turl\n{}", rows.collect::<String>())
}

#[test]
fn words_link_a_sparse_log_and_a_term_seeds_the_queries_that_hold_it() {
    let log = sparse_log(&[
        ("糖尿病饮食", 1),
        ("糖尿病胰岛素", 1),
        ("胰岛素剂量", 1),
        ("西湖门票", 1),
        ("西湖怎么去", 1),
    ]);
    let ranked = run(&["queries", "--log", &log, "--seeds", "=糖尿病"]).ok();
    let queries: Vec<&str> = ranked
        .lines()
        .filter_map(|line| line.split('\t').next())
        .collect();
    assert_eq!(
        (queries.len(), queries[2]),
        (3, "胰岛素剂量"),
        "{queries:?}"
    );
}

#[test]
fn one_persons_search_does_not_travel_with_a_dictionary() {
    let log = sparse_log(&[
        ("胰岛素剂量", 3),
        ("二甲双胍", 1),
        ("二甲双胍副作用", 2),
        ("张三丰胰岛素", 1),
        ("阿卡波糖", 2),
        ("胰島素", 1),
    ]);
    let flags = ["--log", &log, "--all-queries", "--no-crawl"];
    let terms = mine(&flags);
    assert_eq!(entry(&terms, "胰岛素")["queries"], json!(["胰岛素剂量"]));
    assert_eq!(entry(&terms, "胰岛素")["variants"], json!([]));
    assert_eq!(entry(&terms, "二甲双胍")["contexts"], json!([]));
    assert!(!json!(terms).to_string().contains("张三丰") && !has(&terms, "阿卡波糖"));
    assert!(has(
        &mine(&[&flags[..], &["--min-users", "2"]].concat()),
        "阿卡波糖"
    ));
}

#[test]
fn a_term_explains_itself() {
    let terms = mine(&EXAMPLE);
    let term = entry(&terms, "玉米螟");
    let parts: f64 = term["parts"]
        .as_object()
        .unwrap()
        .values()
        .map(|part| part.as_f64().unwrap())
        .sum();
    assert!(
        (1.0 / (1.0 + (-parts / 2.0).exp()) - term["score"].as_f64().unwrap()).abs() < 1e-4,
        "{term}"
    );
    assert_eq!(
        (&term["pages"], &term["queries"][0]),
        (&json!(2), &json!("玉米螟防治"))
    );
    assert_eq!(
        term["contexts"][0]["source"],
        "https://farm.example/corn-borer"
    );
}

#[test]
fn doubtful_pairs_are_not_made_synonyms() {
    let text = "Food aid reached the AIDS clinic. The aid was late, and AIDS spread. SVMs and an SVM differ from one SVM.\n";
    let terms = mine_text(text, &[]);
    assert_eq!(
        (
            &entry(&terms, "AIDS")["variants"],
            &entry(&terms, "SVM")["variants"]
        ),
        (&json!([]), &json!(["SVMs"]))
    );
    let text = "我们使用卷积神经网络（CNN）。CNN很常见，卷积神经网络也是。\n测量收缩压（mmHg）。收缩压为120 mmHg。\n\
        吸入糖皮质激素（ICS）有效。ICS和糖皮质激素不同，糖皮质激素更多。";
    let terms = mine_text(text, &["--min-frequency", "2"]);
    let variants = ["卷积神经网络", "收缩压", "糖皮质激素"]
        .map(|term| entry(&terms, term)["variants"].clone());
    assert_eq!(variants, [json!(["CNN"]), json!([]), json!([])]);
}

#[test]
fn known_terms_are_found_whatever_their_shape() {
    let text =
        "The CAN bus links them. We read the CAN bus. It runs on .NET Core, as .NET Core is small.";
    let terms = mine_text(text, &["--dictionary", "=CAN bus\n.NET Core"]);
    assert!(
        has(&terms, "CAN bus") && has(&terms, ".NET Core"),
        "{:?}",
        texts(&terms)
    );
    let terms = mine_text(
        "他汀类药物可以降脂。服用他汀类药物。CD4+T细胞很少，因为CD4+T细胞受损。",
        &[],
    );
    assert!(
        has(&terms, "他汀类药物") && has(&terms, "CD4+T细胞"),
        "{:?}",
        texts(&terms)
    );
}

#[test]
fn stopping_a_plural_or_an_abbreviation_spares_an_accepted_term() {
    let stopped = [&BREWING[..], &["--stop-list", "=OG\nmash tuns"]].concat();
    let terms = mine(&stopped);
    assert!(!has(&terms, "original gravity") && !has(&terms, "mash tun"));
    let terms = mine(&[&stopped[..], &["--accepted", "=original gravity\nmash tun"]].concat());
    assert!(has(&terms, "mash tun"));
    assert_eq!(entry(&terms, "original gravity")["variants"], json!([]));
}

#[test]
fn a_word_that_most_queries_have_does_not_outrank_the_seeds_neighbours() {
    let mut log = String::from("query,url\nbuy rice,/rice\nbuy oats,/oats\nmillet,/rice\n");
    log.extend((0..20).map(|number| format!("buy car{number},/car{}\n", number / 2)));
    let [log, seeds] = [log.as_str(), "buy rice\nbuy oats"].map(|text| {
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, text).map(|()| file).unwrap()
    });
    let [log, seeds] = [&log, &seeds].map(|file| file.path().to_str().unwrap());
    let ranking = crate::support::cli(&["queries", "--log", log, "--seeds", seeds]).ok();
    let score = |query: &str| {
        let line = ranking
            .lines()
            .find_map(|line| line.strip_prefix(query)?.strip_prefix('\t'));
        line.map_or(0.0, |score| score.parse::<f64>().unwrap())
    };
    assert!(score("millet") > 10.0 * score("buy car0"), "{ranking}");
}
