//! Evaluation against a gold list, sweeps of α, and their plots.

use std::fs;

use serde_json::{Value, json};
use tempfile::TempDir;

use super::{EXAMPLE, run};
use crate::{
    example_site::ExampleSite,
    support::{Server, example, form, pests, repository},
};

const GOLD: &str = "tests/fixtures/pests.gold.txt";

fn gold() -> Vec<String> {
    fs::read_to_string(repository(GOLD))
        .unwrap()
        .lines()
        .map(String::from)
        .collect()
}

#[tokio::test]
async fn a_job_and_a_printed_ranking_evaluate_alike() {
    let ranking = run(&[&["mine", "--method", "manifold"], &EXAMPLE[..]].concat()).ok();
    let printed: Value = serde_json::from_str(
        &run(&["eval", "--json", "--gold", GOLD, &format!("={ranking}")]).ok(),
    )
    .unwrap();
    let right = ranking
        .lines()
        .filter(|line| {
            gold()
                .iter()
                .any(|term| line.split('\t').next() == Some(term))
        })
        .count();
    assert_eq!(
        (&printed["correct"], &printed["at"][5]["precision"]),
        (&json!(right), &json!(right as f64 / 500.0))
    );

    let server = Server::start().await;
    let path = format!("/jobs/{}/evaluation", server.mine(pests(json!({}))).await);
    assert_eq!(
        server
            .post_json(&path, json!({"gold": gold()}))
            .await
            .json(),
        printed
    );
    server
        .post_json(&path, json!({"gold": []}))
        .await
        .problem(422, "missing_input");
}

#[tokio::test]
async fn a_sweep_gives_each_alpha_what_a_run_at_that_alpha_gives() {
    let folder = TempDir::new().unwrap();
    let plot = folder.path().join("sweep.svg").display().to_string();
    let flags = [&EXAMPLE[..], &["--method", "manifold"]].concat();
    let swept: Value = serde_json::from_str(
        &run(&[
            &["sweep", "--json", "--gold", GOLD, "--plot", &plot],
            &flags[..],
        ]
        .concat())
        .ok(),
    )
    .unwrap();
    let alphas: Vec<f64> = swept["points"]
        .as_array()
        .unwrap()
        .iter()
        .map(|point| point["alpha"].as_f64().unwrap())
        .collect();
    assert_eq!(alphas, [0.5, 0.6, 0.7, 0.8, 0.9, 1.0]);
    let ranking = run(&[
        &[
            "mine",
            "--alpha",
            "0.6",
            "--convergence",
            &plot.replace("sweep", "ssd"),
        ],
        &flags[..],
    ]
    .concat())
    .ok();
    let alone: Value = serde_json::from_str(
        &run(&["eval", "--json", "--gold", GOLD, &format!("={ranking}")]).ok(),
    )
    .unwrap();
    assert_eq!(swept["points"][1]["evaluation"], alone);
    assert!(fs::read_to_string(&plot).unwrap().contains("P@500"));
    assert!(
        fs::read_to_string(plot.replace("sweep", "ssd"))
            .unwrap()
            .contains("queries")
    );

    let server = Server::start().await;
    let id = server.mine(pests(json!({"sweep": gold()}))).await;
    assert_eq!(server.get(&format!("/jobs/{id}/sweep")).await.json(), swept);
    assert!(
        server
            .get(&format!("/jobs/{id}/sweep?format=svg"))
            .await
            .text()
            .contains("P@500")
    );
}

#[tokio::test]
async fn a_sweep_fetches_no_page_twice() {
    let server = Server::start().await;
    let site = ExampleSite::opened().await;
    let files = [("log", &*site.log()), ("seeds", &*example("seeds.txt"))];
    let id = server
        .mine(form(&files, json!({"method": "manifold", "sweep": gold()})))
        .await;
    let pages = &server.get(&format!("/jobs/{id}/sweep")).await.json()["points"][0]["pages"];
    let metrics = server.get("/metrics").await.text();
    assert!(
        metrics.contains(&format!(
            "termsift_crawl_pages_total{{status=\"fetched\"}} {pages}\n"
        )),
        "{metrics}"
    );
}

#[tokio::test]
async fn a_sweep_goes_on_where_one_alpha_wants_none_of_the_supplied_pages() {
    let server = Server::start().await;
    let pages = example("pages.jsonl");
    let files = [
        ("log", &*example("log.tsv")),
        ("seeds", &*example("seeds.txt")),
        ("pages", pages.lines().nth(4).unwrap()),
    ];
    let id = server
        .mine(form(&files, json!({"sweep": gold(), "crawl": false})))
        .await;
    let sweep = server.get(&format!("/jobs/{id}/sweep")).await.json();
    assert_eq!(
        [&sweep["points"][0]["pages"], &sweep["points"][4]["pages"]],
        [0, 1]
    );
}
