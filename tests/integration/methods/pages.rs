//! How supplied pages meet the log's clicks.

use serde_json::json;

use super::run;
use crate::support::{Server, example, form};

const SITE: &str = "https://farm.example";

fn arguments<'a>(log: &'a str, pages: &'a str) -> [&'a str; 7] {
    [
        "mine",
        "--log",
        log,
        "--seeds",
        "examples/pests/seeds.txt",
        "--pages",
        pages,
    ]
}

#[test]
fn a_log_of_paths_meets_the_pages_of_one_site_but_not_of_two() {
    let log = format!("={}", example("log.tsv").replace(SITE, ""));
    let pages = example("pages.jsonl");
    let paths = format!("={}", pages.replace(SITE, ""));
    assert_eq!(
        run(&arguments(&log, &format!("={pages}"))).ok(),
        run(&arguments(&log, &paths)).ok()
    );

    let own: String = pages
        .lines()
        .filter(|line| line.contains(SITE))
        .map(|line| format!("{line}\n"))
        .collect();
    let log: String = log
        .lines()
        .filter(|line| !line.contains("://"))
        .map(|line| format!("{line}\n"))
        .collect();
    let two_sites = format!("={own}{}", own.replace(SITE, "https://other.example"));
    for method in ["auto", "manifold"] {
        let ran = run(&[&arguments(&log, &two_sites)[..], &["--method", method]].concat());
        assert!(
            ran.code != Some(0) && ran.stderr.contains("--base-url"),
            "{ran:?}"
        );
    }
    run(&[&arguments(&log, &two_sites)[..], &["--base-url", SITE]].concat()).ok();
}

#[tokio::test]
async fn a_log_of_full_urls_meets_pages_that_have_only_paths() {
    let server = Server::start().await;
    let [log, seeds, pages] = ["log.tsv", "seeds.txt", "pages.jsonl"].map(example);
    let counts = async |pages: &str| {
        let id = server
            .submit(form(
                &[("log", &log), ("seeds", &seeds), ("pages", pages)],
                json!({}),
            ))
            .await;
        server.succeeded(&id).await["counts"].clone()
    };
    assert_eq!(counts(&pages.replace(SITE, "")).await, counts(&pages).await);
}
