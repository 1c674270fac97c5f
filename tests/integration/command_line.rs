//! `queries` and `mine`, which run the workers' steps without a database.

use std::fs;

use serde_json::json;

use crate::{
    example_site::ExampleSite,
    support::{Server, cli, pests},
};

const EXAMPLE: [&str; 6] = [
    "--log",
    "examples/pests/log.tsv",
    "--seeds",
    "examples/pests/seeds.txt",
    "--method",
    "manifold",
];

fn on_example(command: &str, flags: &[&str]) -> crate::support::Ran {
    cli(&[&[command], &EXAMPLE[..], flags].concat())
}

#[tokio::test]
async fn the_command_line_ranks_as_the_service_does() {
    let server = Server::start().await;
    let id = server.mine(pests(json!({}))).await;
    let mined = on_example("mine", &["--pages", "examples/pests/pages.jsonl"]).ok();
    for (printed, list, field) in [
        (on_example("queries", &[]).ok(), "queries", "query"),
        (mined, "terms", "term"),
    ] {
        let line = |item: &serde_json::Value| {
            format!(
                "{}\t{}\n",
                item[field].as_str().unwrap(),
                item["score"].as_f64().unwrap() as f32
            )
        };
        assert_eq!(
            printed,
            server
                .results(&id, list)
                .await
                .iter()
                .map(line)
                .collect::<String>()
        );
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn mine_crawls_the_clicked_pages() {
    let site = ExampleSite::opened().await;
    let log = tempfile::NamedTempFile::new().unwrap();
    fs::write(&log, site.log()).unwrap();
    let crawl = [
        "--log",
        log.path().to_str().unwrap(),
        "--crawl-networks",
        "127.0.0.1/32",
        "--crawl-delay-ms",
        "0",
    ];
    let printed = cli(&[&["mine", "--top", "40"], &EXAMPLE[2..], &crawl].concat()).ok();
    assert!(
        printed.lines().count() == 40 && printed.contains("稻瘟病\t"),
        "{printed}"
    );
}

#[test]
fn bad_arguments_are_named() {
    on_example("queries", &["--alpha", "2"]).fails(2, "alpha must be");
    cli(&["queries", "--log", "examples/pests/log.tsv"]).fails(2, "seeds");
    cli(&[
        "queries",
        "--log",
        "absent.tsv",
        "--seeds",
        "examples/pests/seeds.txt",
    ])
    .fails(1, "absent.tsv");
    cli(&[
        "worker",
        "--database-url",
        "mysql://x",
        "--storage-url",
        "file:///x",
    ])
    .fails(2, "postgres://");
}

#[test]
fn a_log_on_spark_says_what_it_lacks() {
    let remedy = if cfg!(feature = "spark") {
        "set --spark-url"
    } else {
        "--features spark"
    };
    cli(&[
        "queries",
        "--spark-log",
        "clicks",
        "--seeds",
        "examples/pests/seeds.txt",
    ])
    .fails(2, remedy);
}

#[test]
fn messages_spell_options_as_flags() {
    cli(&["mine", "--log", "examples/pests/log.tsv", "--no-crawl"])
        .fails(2, "or set --all-queries if");
}

#[test]
fn bash_completes_commands_and_flags() {
    let complete = |words: &str| {
        let script = cli(&["completions", "bash"]).ok();
        let ask = "COMP_CWORD=$((${#COMP_WORDS[@]} - 1)); _termsift termsift ${COMP_WORDS[-1]} ${COMP_WORDS[-2]}; echo $COMPREPLY";
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, format!("{script}\nCOMP_WORDS=({words}); {ask}")).unwrap();
        crate::support::Ran::from(std::process::Command::new("bash").arg(file.path())).ok()
    };
    assert_eq!(
        [complete("termsift qu"), complete("termsift mine --corp")],
        ["queries\n", "--corpus\n"]
    );
}
