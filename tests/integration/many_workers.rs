//! Several processes that share only Postgres and a storage, and jobs whose input is in object
//! storage already.

use std::fs;

use nix::sys::signal::Signal::SIGKILL;
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::{
    example_site::ExampleSite,
    servers::S3,
    support::{Place, Process, Ran, Server, example, form, manifold, pests, send, until},
};

fn seeds() -> Vec<String> {
    example("seeds.txt").lines().map(String::from).collect()
}

/// The example's log, made longer than two pieces of storage by rows that repeat one search.
fn long_log(log: String) -> String {
    log + &format!("padder\t无关的查询\t/{}\n", "x".repeat(1000)).repeat(20_000)
}

fn texts(terms: Vec<Value>) -> Vec<(Value, Value)> {
    terms
        .into_iter()
        .map(|term| (term["term"].clone(), term["score"].clone()))
        .collect()
}

#[tokio::test]
#[ignore = "needs SeaweedFS"]
async fn two_servers_and_three_workers_on_s3_lose_nothing_when_one_of_each_is_killed() {
    let s3 = S3::start().await;
    let site = ExampleSite::closed().await;
    let shared = Place::external().await;
    let command = |place: &Place, role: &str, workers: &str| {
        let mut command = place.command(&[
            role,
            "--workers",
            workers,
            "--storage-url",
            "s3://lake/termsift",
        ]);
        command
            .args(["--input-prefixes", "s3://lake/logs"])
            .envs(s3.variables.clone());
        command
    };
    let serve = async || {
        let place = shared.sibling();
        let mut command = command(&place, "serve", "0");
        place.serve_by(&mut command).await
    };
    let work = async || {
        let place = shared.sibling();
        let mut process = Process::spawn(&mut command(&place, "worker", "1"));
        process.logged("working").await;
        (process, place)
    };
    let mut first = serve().await;
    let second = serve().await;
    let mut doomed = work().await;
    let job = || {
        form(
            &[
                ("log", &long_log(site.log())),
                ("seeds", &example("seeds.txt")),
            ],
            manifold(json!({})),
        )
    };
    let held = first.submit(job()).await;
    site.until_holding(true).await;
    let queued = [
        first.submit(job()).await,
        first.submit(pests(json!({}))).await,
    ];
    assert_eq!(s3.list("termsift/uploads").await.len(), 3 + 2);
    first.process.end(SIGKILL).await;
    doomed.0.end(SIGKILL).await;
    let others = [work().await, work().await];
    site.open();

    for id in [&held, &queued[0], &queued[1]] {
        second.succeeded(id).await;
    }
    assert_eq!(
        second.ended(&held).await["report"]["rows_read"],
        122 + 20_000
    );
    assert_eq!(
        second.results(&held, "terms").await,
        second.results(&queued[0], "terms").await
    );
    let places = [
        &first.place,
        &second.place,
        &doomed.1,
        &others[0].1,
        &others[1].1,
    ];
    assert!(
        places
            .iter()
            .all(|place| fs::read_dir(&place.data).unwrap().count() == 0)
    );

    let log = example("log.tsv");
    let pages = example("pages.jsonl");
    s3.put("logs/五月 100%/part-0.tsv", long_log(log)).await;
    s3.put("logs/五月 100%/_SUCCESS", "not a log".into()).await;
    s3.put("logs/pages.jsonl", pages).await;
    let named = json!({"log_urls": ["s3://lake/logs/五月 100%25/"], "pages_urls": ["s3://lake/logs/pages.jsonl"],
        "seeds": seeds(), "options": manifold(json!({}))});
    let named = second.post_json("/jobs", named).await.id();
    assert_eq!(
        second.succeeded(&named).await["report"]["rows_read"],
        122 + 20_000
    );
    assert_eq!(
        texts(second.results(&named, "terms").await),
        texts(second.results(&queued[1], "terms").await)
    );
    let others_upload = json!({"log_urls": ["s3://lake/logs/../termsift/uploads/"]});
    second
        .post_json("/logs", others_upload)
        .await
        .problem(422, "invalid_options");

    for id in [&held, &queued[0], &queued[1], &named] {
        assert_eq!(second.delete(&format!("/jobs/{id}")).await.status, 204);
    }
    until("the uploads to go", async || {
        s3.list("termsift").await.is_empty().then_some(())
    })
    .await;
    assert_eq!(s3.list("logs").await.len(), 3);
    let mut wrong_key = command(&shared, "worker", "1");
    Ran::from(wrong_key.env("AWS_SECRET_ACCESS_KEY", "wrong"))
        .fails(1, "cannot write to --storage-url");
}

/// A server that may read `allowed/` in the folder, which also has `allowed-not/`. Both hold the
/// example.
async fn with_named_inputs(workers: &str) -> (Server, TempDir, String) {
    let folder = TempDir::new().unwrap();
    for (inner, name) in ["allowed", "allowed-not"]
        .into_iter()
        .flat_map(|inner| [(inner, "log.tsv"), (inner, "pages.jsonl")])
    {
        fs::create_dir_all(folder.path().join(inner)).unwrap();
        fs::write(folder.path().join(inner).join(name), example(name)).unwrap();
    }
    let url = format!("file://{}/allowed", folder.path().display());
    (
        Server::with(&["--input-prefixes", &url, "--workers", workers]).await,
        folder,
        url,
    )
}

#[tokio::test]
async fn a_job_reads_named_files_where_they_are_and_leaves_them_there() {
    let (server, folder, url) = with_named_inputs("1").await;
    fs::write(
        folder.path().join("allowed/log.tsv"),
        long_log(example("log.tsv")),
    )
    .unwrap();
    let log_id = server
        .post_json("/logs", json!({"log_urls": [format!("{url}/log.tsv")]}))
        .await
        .id();
    let options = manifold(json!({"log_id": log_id}));
    let named =
        json!({"pages_urls": [format!("{url}/pages.jsonl")], "seeds": seeds(), "options": options});
    let named = server.post_json("/jobs", named).await.id();
    let uploaded = server.mine(pests(json!({}))).await;
    assert_eq!(
        server.succeeded(&named).await["report"]["rows_read"],
        122 + 20_000
    );
    assert_eq!(
        texts(server.results(&named, "terms").await),
        texts(server.results(&uploaded, "terms").await)
    );
    server.delete(&format!("/jobs/{named}")).await;
    assert_eq!(server.delete(&format!("/logs/{log_id}")).await.status, 204);
    assert_eq!(
        fs::read_dir(folder.path().join("allowed")).unwrap().count(),
        2
    );
}

#[tokio::test]
async fn only_urls_within_the_prefixes_can_be_named() {
    let (server, _folder, url) = with_named_inputs("0").await;
    let name = async |url: String| server.post_json("/logs", json!({"log_urls": [url]})).await;
    for ending in [
        "-not/log.tsv",
        "/../allowed-not/log.tsv",
        "/%2e%2e/allowed-not/log.tsv",
        "/..%2Fallowed-not%2Flog.tsv",
        "/log.tsv?x",
    ] {
        assert!(
            name(format!("{url}{ending}"))
                .await
                .problem(422, "invalid_options")
                .contains("--input-prefixes")
        );
    }
    for other in [
        url.replace("file://", ""),
        url.replace("file://", "s3://lake"),
        server.url.clone(),
    ] {
        name(format!("{other}/log.tsv"))
            .await
            .problem(422, "invalid_options");
    }
    assert!(
        name(format!("{url}/absent.tsv"))
            .await
            .problem(422, "unreadable_input")
            .contains("no such file")
    );
    assert!(
        name(format!("{url}/absent/"))
            .await
            .problem(422, "unreadable_input")
            .contains("no files")
    );

    let everything = format!("file://{}", server.place.data.path().display());
    server
        .place
        .run(&["serve", "--input-prefixes", &everything])
        .fails(2, "covers the uploads");
}

#[tokio::test]
async fn a_named_file_that_changes_before_it_is_read_fails_its_job() {
    let (server, folder, url) = with_named_inputs("0").await;
    let job = json!({"log_urls": [format!("{url}/log.tsv")], "seeds": seeds(), "options": {"crawl": false}});
    let id = server.post_json("/jobs", job).await.id();
    fs::write(
        folder.path().join("allowed/log.tsv"),
        example("log.tsv").repeat(2),
    )
    .unwrap();
    let storage = format!("file://{}", server.place.data.path().display());
    let flags = [
        "worker",
        "--storage-url",
        &storage,
        "--input-prefixes",
        &url,
        "--metrics-listen",
        "127.0.0.1:0",
    ];
    let mut worker = Process::spawn(&mut server.place.command(&flags));
    assert!(
        server.ended(&id).await["error"]["detail"]
            .as_str()
            .unwrap()
            .contains("the file changed")
    );

    let metrics = worker.logged("working").await["metrics_url"]
        .as_str()
        .unwrap()
        .to_owned();
    assert!(
        send(reqwest::Client::new().get(metrics))
            .await
            .text()
            .contains("termsift_jobs_total")
    );
}
