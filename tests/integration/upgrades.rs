//! Stored data across versions of termsift and of PostgreSQL, and through a backup.

use std::{env, fs};

use nix::sys::signal::SIGTERM;
use reqwest::Method;
use serde_json::{Value, json};
use sqlx::AssertSqlSafe;

use crate::support::{Place, Server, column, open_cluster, pests, pool, repository, send};

/// Dumps a stored log, a finished job and a glossary as this version keeps them.
async fn write_fixture() {
    let server = Place::embedded().serve(&[]).await;
    server.mine(pests(json!({"top": 10}))).await;
    assert_eq!(
        send(server.request(Method::PUT, "/glossaries/pests"))
            .await
            .status,
        201
    );
    let decision = json!({"term": "褐飞虱", "status": "accepted", "variants": ["褐稻虱"], "note": "a planthopper"});
    server
        .post_json("/glossaries/pests/terms", json!({"terms": [decision]}))
        .await
        .json();
    server
        .until_sql("select count(*) = 0 from loose_uploads")
        .await;
    let place = server.end(SIGTERM).await;
    let dump = tempfile::NamedTempFile::new().unwrap();
    let flags = ["--inserts", "--no-owner", "--no-acl", "--file"];
    open_cluster(place.data.path())
        .await
        .run_client("pg_dump", |command| command.args(flags).arg(dump.path()))
        .unwrap();
    // Settings differ between versions of PostgreSQL, and backslash commands are for psql.
    let is_kept = |line: &&str| {
        !line.is_empty()
            && !["--", "SET ", "\\"]
                .iter()
                .any(|start| line.starts_with(start))
    };
    let lines: String = fs::read_to_string(dump)
        .unwrap()
        .lines()
        .filter(is_kept)
        .flat_map(|line| [line, "\n"])
        .collect();
    fs::write(
        repository(concat!(
            "tests/fixtures/stored/",
            env!("CARGO_PKG_VERSION"),
            ".sql"
        )),
        lines,
    )
    .unwrap();
}

/// `UPDATE_FIXTURE=1 cargo test stored_by` writes this version's fixture. That of a released
/// version never changes.
#[tokio::test]
async fn data_stored_by_every_version_opens_and_ranks_the_same() {
    if env::var_os("UPDATE_FIXTURE").is_some() {
        write_fixture().await;
    }
    let fixtures: Vec<_> = fs::read_dir(repository("tests/fixtures/stored"))
        .unwrap()
        .flatten()
        .collect();
    assert!(!fixtures.is_empty());
    for fixture in fixtures {
        let place = Place::external().await;
        let dump = fs::read_to_string(fixture.path()).unwrap();
        sqlx::raw_sql(AssertSqlSafe(dump))
            .execute(&pool(&place.database_url()))
            .await
            .unwrap();
        let server = place.serve(&[]).await;
        let job = &server.get("/jobs?status=succeeded").await.json()["jobs"][0];
        let [id, log_id] = ["id", "log_id"].map(|field| job[field].as_str().unwrap());
        assert_eq!(server.results(id, "terms").await.len(), 10);
        assert_eq!(
            server.get(&format!("/jobs/{id}/convergence")).await.json()["stages"][1]["stage"],
            "terms"
        );
        let term = &server.get("/glossaries/pests/terms").await.json()["terms"][0];
        assert_eq!(
            json!([term["term"], term["variants"], term["note"]]),
            json!(["褐飞虱", ["褐稻虱"], "a planthopper"])
        );

        let again = server.submit_on(log_id).await.id();
        server.succeeded(&again).await;
        let then = server.results(id, "queries").await;
        let now = server.results(&again, "queries").await;
        assert_eq!(column(&then, "query"), column(&now, "query"));
        let score = |query: &Value| query["score"].as_f64().unwrap();
        assert!(
            then.iter()
                .zip(&now)
                .all(|(then, now)| (score(then) / score(now) - 1.0).abs() < 1e-4)
        );
    }
}

/// The job in this fixture used a method without profiles, so its terms are given some, in that
/// version's table and encoding: one for the odd ranks and another for the even ones. The orders
/// are those that its code gives.
#[tokio::test]
async fn profiles_stored_without_a_version_rerank_and_those_of_an_unknown_version_are_ignored() {
    let place = Place::external().await;
    let dump = fs::read_to_string(repository("tests/fixtures/stored/0.1.0.sql")).unwrap();
    let profiles = "update public.terms set profile = decode(repeat(case rank % 2 when 0 then '3f' else 'c1' end, 113), 'hex')";
    sqlx::raw_sql(AssertSqlSafe(dump + profiles))
        .execute(&pool(&place.database_url()))
        .await
        .unwrap();
    let server = place.serve(&[]).await;
    let jobs = server.get("/jobs?status=succeeded").await.json();
    let id = jobs["jobs"][0]["id"].as_str().unwrap();

    let decisions =
        json!([{"term": "防治", "status": "rejected"}, {"term": "稻飞虱", "status": "accepted"}]);
    server
        .post_json("/glossaries/pests/terms", json!({"terms": decisions}))
        .await
        .json();
    let mined_ranks = async || {
        let page = server
            .get(&format!(
                "/jobs/{id}/terms?glossary=pests&status=unreviewed"
            ))
            .await
            .json();
        page["terms"]
            .as_array()
            .unwrap()
            .iter()
            .map(|term| term["mined_rank"].as_u64().unwrap())
            .collect::<Vec<_>>()
    };
    assert_eq!(mined_ranks().await, [4, 6, 8, 10, 5, 3, 7, 9]);

    // By spelling alone, 稻瘟病 and 水稻 follow 稻飞虱.
    let by_spelling = [5, 3, 4, 6, 7, 8, 9, 10];
    server
        .execute("update terms set profile_version = 99")
        .await;
    assert_eq!(mined_ranks().await, by_spelling);
    server
        .execute("update terms set profile_version = 1, profile = ''")
        .await;
    assert_eq!(mined_ranks().await, by_spelling);

    server.mine(pests(json!({"method": "auto"}))).await;
    server
        .until_sql("select bool_and(profile_version = 1) from terms where profile <> ''")
        .await;
}

#[tokio::test]
async fn a_newer_graph_or_schema_is_refused() {
    let server = Server::start().await;
    let log_id = server.store_log().await;
    server.get(&format!("/logs/{log_id}?wait=120")).await.json();
    server
        .execute("update chunks set format_version = format_version + 1")
        .await;
    assert_eq!(
        server.ended(&server.submit_on(&log_id).await.id()).await["error"]["code"],
        "incompatible_data"
    );
    server
        .execute("insert into _sqlx_migrations values (9999, 'later', now(), true, '', 0)")
        .await;
    server
        .end(SIGTERM)
        .await
        .run(&["serve"])
        .fails(1, "a newer termsift");
}

#[test]
fn a_cluster_of_another_major_version_says_what_to_do() {
    let place = Place::embedded();
    fs::create_dir_all(place.data.path().join("postgres/data")).unwrap();
    fs::write(place.data.path().join("postgres/data/PG_VERSION"), "99\n").unwrap();
    place
        .run(&["serve"])
        .fails(1, "Install PostgreSQL 99 beside it");
}

#[tokio::test]
async fn a_backup_of_a_running_server_restores_jobs_logs_and_keys() {
    let server = Place::embedded().serve(&[]).await;
    let backup = tempfile::NamedTempFile::new().unwrap();
    let mut ann = server.client_of("ann");
    let file = backup.path().to_str().unwrap();
    let id = ann.mine(pests(json!({}))).await;
    let job = ann.succeeded(&id).await;
    let terms = ann.results(&id, "terms").await;
    server.place.run(&["backup", file]).ok();
    server
        .end(SIGTERM)
        .await
        .run(&["restore", file])
        .fails(1, "a new --data-dir");

    let place = Place::embedded();
    place
        .run(&["backup", file])
        .fails(1, "no embedded database");
    place.run(&["restore", "Cargo.toml"]).fails(1, "pg_restore");
    place.run(&["restore", file]).ok();
    let restored = place.serve(&[]).await;
    ann.url.clone_from(&restored.url);
    assert_eq!(
        (&ann.succeeded(&id).await, ann.results(&id, "terms").await),
        (&job, terms)
    );
    ann.succeeded(&ann.submit_on(job["log_id"].as_str().unwrap()).await.id())
        .await;
}
