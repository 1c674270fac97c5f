//! What is kept of a log, where it can show, and how it goes away.

use std::{
    fs::{self, Permissions},
    os::unix::fs::PermissionsExt,
};

use serde_json::json;
use sqlx::{AssertSqlSafe, PgPool};

use crate::{
    example_site::ExampleSite,
    support::{Place, Server, column, example, form, manifold, pests},
};

/// Each table's name, and its rows as text.
async fn tables(pool: &PgPool) -> Vec<(String, Vec<String>)> {
    let names = sqlx::query_scalar::<_, String>(
        "select tablename::text from pg_tables where schemaname = 'public'",
    );
    let mut tables = Vec::new();
    for name in names.fetch_all(pool).await.unwrap() {
        let rows = sqlx::query_scalar(AssertSqlSafe(format!("select t::text from {name} t")))
            .fetch_all(pool)
            .await;
        tables.push((name, rows.unwrap()));
    }
    tables
}

#[tokio::test]
async fn user_ids_are_nowhere_and_queries_are_in_no_log_line() {
    const USER: &str = "secretuser";
    let place = Place::embedded();
    let site = ExampleSite::closed().await;
    let mut command = place.command(&["serve"]);
    let server = place
        .serve_by(command.env("TERMSIFT_LOG", "termsift=trace"))
        .await;
    let log = site.log().replace("\nu", &format!("\n{USER}"))
        + USER
        + "\n"
        + USER
        + "\t稻瘟病\ta\tb\tc\n";
    let job = |log: &str, seeds| form(&[("log", log), ("seeds", seeds)], manifold(json!({})));
    let id = server.submit(job(&log, "稻飞虱防治")).await;
    site.until_holding(true).await;
    // The graph, and the checkpoint that only an unfinished job has.
    let chunks = sqlx::query_scalar::<_, Vec<u8>>("select bytes from chunks")
        .fetch_all(&server.pool())
        .await
        .unwrap();
    let unpack = |chunk: &Vec<u8>| {
        String::from_utf8_lossy(&zstd::decode_all(&chunk[..]).unwrap()).into_owned()
    };
    let mut seen: String = chunks.iter().map(unpack).collect();
    assert!(seen.contains("稻飞虱防治"));
    site.open();
    server.succeeded(&id).await;

    let headless = log.split_once('\n').unwrap().1;
    let json = format!(r#"{{"user": "{USER}", "query": ["#);
    for log in [headless, &format!("{USER}\tx\ty\tz\n"), &json, &log] {
        seen += &server
            .post_form("/jobs?wait=120", job(log, "稻飞风"))
            .await
            .text();
    }
    for result in [
        "",
        "/terms?search=稻",
        "/queries",
        "/pages",
        "/convergence",
        "/events",
    ] {
        seen += &server.get(&format!("/jobs/{id}{result}")).await.text();
    }
    seen += &server.get("/logs").await.text();
    seen.extend(
        tables(&server.pool())
            .await
            .into_iter()
            .flat_map(|(_, rows)| rows),
    );
    assert!(
        !seen.contains(USER),
        "{}",
        seen.split(USER).next().unwrap().lines().last().unwrap()
    );

    let postgres_log =
        fs::read_to_string(server.place.data.path().join("postgres/server.log")).unwrap();
    let lines = server.process.log() + &postgres_log + &server.get("/metrics").await.text();
    // Every query is Chinese, so it would show as such or percent-encoded.
    assert!(
        !lines.contains(USER)
            && !lines.contains(|c| ('一'..='鿿').contains(&c))
            && !lines.contains("%E7"),
        "{lines}"
    );
    server.until_no_uploads().await;
}

#[tokio::test]
async fn deleting_the_last_job_on_a_log_leaves_nothing() {
    let server = Server::start().await;
    let site = ExampleSite::opened().await;
    let crawled = server.mine(site.job()).await;
    let supplied = server.mine(pests(json!({}))).await;
    let log_id = server.succeeded(&supplied).await["log_id"]
        .as_str()
        .unwrap()
        .to_owned();
    let reusing = server.submit_on(&log_id).await.id();
    let log_path = format!("/logs/{log_id}");
    assert_eq!(
        server.delete(&format!("/jobs/{supplied}")).await.status,
        204
    );
    server
        .get(&format!("/jobs/{supplied}/terms"))
        .await
        .problem(404, "not_found");
    server.succeeded(&reusing).await;
    server.get(&log_path).await.json();
    for id in [reusing, crawled] {
        assert_eq!(server.delete(&format!("/jobs/{id}")).await.status, 204);
    }
    assert!(server.place.uploads().is_empty());
    let kept = ["_sqlx_migrations", "crawl_hosts", "crawl_robots"];
    for (name, rows) in tables(&server.pool()).await {
        assert!(
            rows.is_empty() || kept.contains(&&*name),
            "{name}: {rows:?}"
        );
    }
}

#[tokio::test]
async fn deleting_a_running_job_stops_it_but_its_log_cannot_go_first() {
    let server = Server::start().await;
    let site = ExampleSite::closed().await;
    let path = format!("/jobs/{}", site.hold_a_job(&server).await);
    let log_path = format!(
        "/logs/{}",
        server.get(&path).await.json()["log_id"].as_str().unwrap()
    );
    server.delete(&log_path).await.problem(409, "conflict");
    assert_eq!(server.delete(&path).await.status, 204);
    site.until_holding(false).await;
    server.get(&log_path).await.problem(404, "not_found");
}

#[tokio::test]
async fn a_log_that_was_stored_on_purpose_outlives_its_jobs_and_they_outlive_it() {
    let server = Server::start().await;
    let log_id = server.store_log().await;
    assert_eq!(
        server
            .delete(&format!("/jobs/{}", server.submit_on(&log_id).await.id()))
            .await
            .status,
        204
    );
    let id = server.submit_on(&log_id).await.id();
    server.succeeded(&id).await;
    assert_eq!(server.delete(&format!("/logs/{log_id}")).await.status, 204);
    assert!(!server.results(&id, "queries").await.is_empty());
}

#[tokio::test]
async fn jobs_and_logs_expire_only_with_a_retention_period() {
    let server = Server::start().await;
    server.store_log().await;
    server.mine(pests(json!({}))).await;
    server
        .until_sql("select bool_and(finished_at is not null) from jobs")
        .await;
    server
        .execute("update jobs set finished_at = finished_at - interval '31 days'")
        .await;
    let recent = server.mine(pests(json!({}))).await;
    // The janitor has done a whole round by the time that it has removed a second loose upload.
    for _ in 0..2 {
        server
            .execute("insert into loose_uploads (id) values (gen_random_uuid())")
            .await;
        server
            .until_sql("select count(*) = 0 from loose_uploads")
            .await;
    }
    assert_eq!(server.get("/logs").await.json()["total"], 3);
    let server = server
        .end(nix::sys::signal::SIGTERM)
        .await
        .serve(&["--retention-days", "30"])
        .await;
    server.until_sql("select count(*) = 2 from jobs").await;
    assert_eq!(
        column(
            server.get("/jobs").await.json()["jobs"].as_array().unwrap(),
            "id"
        ),
        [recent]
    );
}

#[tokio::test]
async fn the_data_folder_is_private() {
    let place = Place::embedded();
    fs::set_permissions(&place.data, Permissions::from_mode(0o755)).unwrap();
    let server = place.serve(&["--workers", "0"]).await;
    server
        .post_form("/logs", form(&[("log", &example("log.tsv"))], json!({})))
        .await
        .json();
    let folders = ["", "postgres", "uploads"].map(|name| server.place.data.path().join(name));
    for path in folders.into_iter().chain(server.place.uploads()) {
        assert_eq!(
            fs::metadata(&path).unwrap().permissions().mode() & 0o077,
            0,
            "{path:?}"
        );
    }
    server
        .place
        .run(&["serve"])
        .fails(1, "another termsift is using");
}

#[test]
fn a_shared_folder_is_not_taken_over_as_the_data_folder() {
    let place = Place::embedded();
    fs::write(place.data.path().join("notes.txt"), "").unwrap();
    fs::set_permissions(&place.data, Permissions::from_mode(0o755)).unwrap();
    place.run(&["serve"]).fails(2, "a folder of its own");
    assert_eq!(
        fs::metadata(&place.data).unwrap().permissions().mode() & 0o777,
        0o755
    );
}

#[test]
fn without_users_a_query_that_was_typed_once_is_neither_evidence_nor_a_term() {
    let log = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(
        &log,
        "query,url,clicks\n稻飞虱,/a,9\n稻飞虱防治,/a,5\n张伟13800000000稻飞虱赔偿,/a,1\n",
    )
    .unwrap();
    let mine = |min_users: &str| {
        let flags = [
            "--all-queries",
            "--no-crawl",
            "--format",
            "json",
            "--min-users",
            min_users,
        ];
        crate::support::cli(
            &[&["mine", "--log", log.path().to_str().unwrap()][..], &flags].concat(),
        )
        .ok()
    };
    assert!(
        mine("1").contains("张伟")
            && mine("3").contains("稻飞虱防治")
            && !mine("3").contains("张伟")
    );
}
