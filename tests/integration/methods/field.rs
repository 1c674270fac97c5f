//! `auto` on a log like a real one: sparse, mixed, and with people who search for unrelated things.

use std::fs;

use serde_json::{Value, json};

use super::{entry, has, mine, run, texts};
use crate::support::{Server, column, form, repository};

/// Each field of the fixture, with its seeds.
const FIELDS: [(&str, &str); 5] = [
    ("diabetes", "=diabetes\ninsulin\nmetformin"),
    ("cars", "=brake pads\ntiming belt\nspark plug"),
    ("baking", "=sourdough\nbread flour\nyeast"),
    ("糖尿病", "=糖尿病\n胰岛素\n二甲双胍"),
    ("汽车", "=刹车片\n火花塞\n变速箱"),
];
const DIABETES: &str = FIELDS[0].1;

struct Labelled {
    query: String,
    field: String,
    people: usize,
}

fn labelled() -> Vec<Labelled> {
    let parse = |line: &str| {
        let cells: Vec<&str> = line.split('\t').collect();
        Labelled {
            query: cells[0].into(),
            field: cells[1].into(),
            people: cells[2].parse().unwrap(),
        }
    };
    fs::read_to_string(repository("tests/fixtures/sparse_queries.tsv"))
        .unwrap()
        .lines()
        .skip(1)
        .map(parse)
        .collect()
}

/// Simulated clicks. Each query has a page of its own, but one click in ten goes to a portal, and
/// users are drawn without regard to the field, so that every shared user is noise.
fn log() -> String {
    let mut log = String::from("user\tquery\turl\n");
    for (page, Labelled { query, people, .. }) in labelled().iter().enumerate() {
        for person in 0..*people {
            let draw = termsift_input::strings::hash(format!("{query}{person}"));
            let url = if draw.is_multiple_of(10) {
                "portal".into()
            } else {
                page.to_string()
            };
            log += &format!(
                "u{}\t{query}\thttp://site.example/{url}\n",
                draw / 10 % 3000
            );
        }
    }
    log
}

fn mine_log(log: &str, seeds: &str, flags: &[&str]) -> Vec<Value> {
    mine(
        &[
            &["--log", &format!("={log}"), "--seeds", seeds, "--no-crawl"],
            flags,
        ]
        .concat(),
    )
}

fn ranked_queries(log: &str, seeds: &str, flags: &[&str]) -> Value {
    let inputs = [
        "queries",
        "--format",
        "json",
        "--log",
        &format!("={log}"),
        "--seeds",
        seeds,
    ];
    run(&[&inputs, flags].concat()).ok().parse().unwrap()
}

#[test]
fn nine_in_ten_terms_of_a_sparse_log_are_on_the_field() {
    let queries = labelled();
    let log = log();
    for (field, seeds) in FIELDS {
        let terms = texts(&mine_log(&log, seeds, &[]));
        let is_on_field = |term: &&String| {
            let holders: Vec<&Labelled> = queries
                .iter()
                .filter(|one| one.query.contains(*term))
                .collect();
            2 * holders.iter().filter(|one| one.field == field).count() > holders.len()
        };
        let right = terms.iter().filter(is_on_field).count();
        assert!(
            right >= 8 && 10 * right >= 9 * terms.len(),
            "{field}: {right} of {terms:?}"
        );
    }
}

#[test]
fn the_field_reaches_past_the_seeds_but_not_to_words_that_every_field_has() {
    let terms = mine_log(&log(), DIABETES, &[]);
    [
        "type 2 diabetes",
        "insulin resistance",
        "hba1c",
        "ketoacidosis",
    ]
    .iter()
    .for_each(|term| _ = entry(&terms, term));
    for everywhere in ["price", "pictures", "recipes", "test", "weather", "pump"] {
        assert!(
            !has(&terms, everywhere),
            "{everywhere} in {:?}",
            texts(&terms)
        );
    }
}

#[test]
fn queries_go_on_beyond_the_boundary_and_say_so() {
    let ranking = ranked_queries(&log(), DIABETES, &[]);
    let queries = ranking["queries"].as_array().unwrap();
    let (inside, outside) =
        queries.split_at(ranking["field"]["queries"].as_u64().unwrap() as usize);
    assert!(
        inside.len() >= 25 && inside.iter().all(|query| query["in_field"] == true),
        "{ranking}"
    );
    assert!(
        outside.len() >= 50 && outside.iter().all(|query| query["in_field"] == false),
        "{ranking}"
    );
    assert!(queries.is_sorted_by(|a, b| a["score"].as_f64() >= b["score"].as_f64()));
    assert!(column(outside, "query").contains(&"bitcoin price".into()));

    let chosen = ranked_queries(&log(), DIABETES, &["--domain-queries", "60"]);
    let queries = chosen["queries"].as_array().unwrap();
    assert!(
        queries.len() == 60
            && queries.iter().all(|query| query["in_field"] == true)
            && chosen["field"].is_null()
    );
}

#[tokio::test]
async fn a_job_says_that_its_field_is_small_and_what_it_withheld() {
    let server = Server::start().await;
    let log = log();
    let job = async |min_users: u32| {
        let options = json!({"crawl": false, "min_users": min_users});
        let id = server
            .mine(form(&[("log", &log), ("seeds", "sourdough")], options))
            .await;
        (
            server.succeeded(&id).await,
            server.results(&id, "terms").await,
        )
    };
    let (open, _) = job(1).await;
    let (job, terms) = job(3).await;
    assert_eq!(texts(&terms), texts(&mine_log(&log, "=sourdough", &[])));
    let count = |job: &Value, name: &str| job["counts"][name].as_u64().unwrap();
    assert!(count(&job, "withheld") > 0 && count(&open, "withheld") == 0);
    assert_eq!(
        count(&job, "terms") + count(&job, "withheld"),
        count(&open, "terms")
    );
    assert_eq!(job["field"]["is_small"], true);
    assert!(
        job["field"]["suggested_seeds"]
            .as_array()
            .unwrap()
            .contains(&json!("bread")),
        "{job}"
    );
    assert!(
        ["the field is small", "terms withheld"]
            .iter()
            .all(|words| job["warnings"].to_string().contains(words))
    );
}

#[tokio::test]
async fn only_the_pages_of_the_field_are_wanted() {
    let server = Server::start().await;
    let queries = labelled();
    // Without a base, paths are listed as wanted and cannot be fetched.
    let log = log().replace("http://site.example", "");
    let id = server
        .mine(form(&[("log", &log), ("seeds", &DIABETES[1..])], json!({})))
        .await;
    let pages = column(&server.results(&id, "pages").await, "url");
    let is_of_field = |url: &&String| {
        url[1..]
            .parse()
            .is_ok_and(|at: usize| queries[at].field == "diabetes")
    };
    let right = pages.iter().filter(is_of_field).count();
    assert!(right >= 20 && 10 * right >= 9 * pages.len(), "{pages:?}");
}

/// Rows of one user, who repeats the log's queries with clicks anywhere, and makes up others around
/// a seed.
fn bot(id: &str) -> String {
    let queries = labelled();
    let row = |at: usize| match at % 2 {
        0 => format!(
            "{id}\t{}\thttp://site.example/{}\n",
            queries[at / 2 % queries.len()].query,
            at % 7
        ),
        _ => format!("{id}\tinsulin casino{at}\thttp://spam.example/\n"),
    };
    (0..1000).map(row).collect()
}

#[tokio::test]
async fn one_bot_changes_nothing_for_auto_and_manifold_still_counts_it() {
    let clean = log();
    let spoilt = log() + &bot("robot");
    assert_eq!(
        ranked_queries(&spoilt, DIABETES, &[]),
        ranked_queries(&clean, DIABETES, &[])
    );
    let published = ranked_queries(&spoilt, DIABETES, &["--method", "manifold"]);
    assert!(published.to_string().contains("casino"));

    let server = Server::start().await;
    let first = server
        .mine(form(
            &[("log", &spoilt), ("seeds", "insulin")],
            json!({"crawl": false}),
        ))
        .await;
    let log_id = server.succeeded(&first).await["log_id"].clone();
    let again = json!({"seeds": DIABETES[1..].lines().collect::<Vec<_>>(), "options": {"log_id": log_id, "crawl": false}});
    let stored = server.post_json("/jobs", again).await.id();
    assert!(
        server.succeeded(&stored).await["warnings"]
            .to_string()
            .contains("1, with 1000 searches")
    );
    assert_eq!(
        texts(&server.results(&stored, "terms").await),
        texts(&mine_log(&clean, DIABETES, &[]))
    );
}

#[test]
fn the_id_of_everyone_who_is_not_signed_in_is_no_bot() {
    assert_eq!(
        ranked_queries(&(log() + &bot("0")), DIABETES, &[]),
        ranked_queries(&(log() + &bot("")), DIABETES, &[])
    );
}

#[test]
fn a_title_is_the_text_of_its_page_with_or_without_a_url() {
    let pages = [
        ("insulin", "Insulin glargine and the basal dose"),
        ("long acting insulin", "How <em>insulin</em> glargine works"),
        ("insulin at night", "A basal dose of insulin"),
        ("lantus", "Lantus: an insulin glargine pen"),
        ("brake pads", "Ceramic brake pads"),
        ("brake noise", "Why ceramic brake pads squeal"),
    ];
    let row =
        |url: &str, at: usize| format!("{}\t{url}{} - Daily Advice\n", pages[at].0, pages[at].1);
    // Nothing may be fetched from this address, so a crawl would be reported as refused.
    let with_urls: String = (0..pages.len())
        .map(|at| row(&format!("http://127.0.0.1:9/{at}\t"), at))
        .collect();
    let without: String = (0..pages.len()).map(|at| row("", at)).collect();
    for (log, source) in [
        (format!("=query\turl\tTitle\n{with_urls}"), "http"),
        (format!("=query\ttitle\n{without}"), "title"),
    ] {
        let inputs = ["--log", &log, "--seeds", "=insulin"];
        assert!(
            run(&[&["mine"], &inputs[..]].concat())
                .stderr
                .contains("4 of the 4 pages")
        );
        let terms = mine(&inputs);
        assert_eq!(terms, mine(&[&inputs[..], &["--no-crawl"]].concat()));
        assert!(
            entry(&terms, "insulin glargine")["contexts"][0]["source"]
                .as_str()
                .unwrap()
                .starts_with(source)
        );
        assert!(
            has(&terms, "basal dose")
                && !json!(texts(&terms)).to_string().contains("Advice")
                && !has(&terms, "brake")
        );
    }
}
