//! No accepted job is lost or spoilt, whatever happens to workers, the server, Postgres or the
//! disk.

use std::{fs, os::unix::process::CommandExt};

use nix::{
    sys::signal::{Signal, Signal::*, kill},
    unistd::Pid,
};
use serde_json::json;
use termsift::{
    error::Code,
    store::{
        queue,
        record::{Step, Summary},
    },
};
use tokio::{io::AsyncWriteExt, net::TcpStream};

use crate::{
    example_site::ExampleSite,
    support::{
        Place, Process, Server, column, example, form, manifold, open_cluster, pests, until,
    },
};

/// Saves waiting for a dead worker's lease to run out.
const EXPIRE_LEASES: &str = "update jobs set lease_expires_at = now() - interval '1 second'";

fn steps_finished(process: &Process) -> Vec<String> {
    column(&process.lines("step finished"), "step")
}

/// The jobs' counts of attempts at their current step.
async fn attempts(server: &Server) -> Vec<i32> {
    sqlx::query_scalar("select attempts from jobs where kind = 'mine'")
        .fetch_all(&server.pool())
        .await
        .unwrap()
}

#[tokio::test]
async fn a_dead_workers_job_resumes_after_its_last_finished_step() {
    let server = Server::with(&["--workers", "0"]).await;
    let site = ExampleSite::closed().await;
    let mut first = server.place.worker().await;
    let id = site.hold_a_job(&server).await;
    first.end(SIGKILL).await;
    let sql =
        "select lease_expires_at < now() + interval '10 seconds' from jobs where kind = 'mine'";
    assert!(
        sqlx::query_scalar::<_, bool>(sql)
            .fetch_one(&server.pool())
            .await
            .unwrap()
    );
    site.open();
    let mut second = server.place.worker().await;
    server.succeeded(&id).await;
    assert!(second.end(SIGTERM).await.success());
    assert_eq!(
        [steps_finished(&first), steps_finished(&second)],
        [["graph", "queries"], ["pages", "terms"]]
    );
}

#[tokio::test]
async fn a_frozen_worker_that_wakes_up_changes_nothing() {
    let server = Server::with(&["--workers", "0"]).await;
    let mut barrier = server.pool().begin().await.unwrap();
    sqlx::query("lock table terms in exclusive mode")
        .execute(&mut *barrier)
        .await
        .unwrap();
    let mut stale = server.place.worker().await;
    let id = server.submit(pests(json!({}))).await;
    server
        .until_sql(
            "select true from pg_locks where relation = 'terms'::regclass and not granted
        and database = (select oid from pg_database where datname = current_database())",
        )
        .await;
    stale.freeze();
    barrier.rollback().await.unwrap();
    server.execute(EXPIRE_LEASES).await;
    let _successor = server.place.worker().await;
    let result = (
        server.succeeded(&id).await,
        server.results(&id, "terms").await,
    );
    stale.signal(SIGCONT);
    assert!(stale.end(SIGTERM).await.success());
    assert!(!steps_finished(&stale).contains(&"terms".into()));
    assert_eq!(
        (
            server.succeeded(&id).await,
            server.results(&id, "terms").await
        ),
        result
    );
}

#[tokio::test]
async fn a_lost_lease_can_write_nothing() {
    let server = Server::with(&["--workers", "0"]).await;
    let pool = server.pool();
    let log_id = server.store_log().await;
    let stale = queue::claim(&pool, None).await.unwrap().unwrap().lease;
    server.execute(EXPIRE_LEASES).await;
    queue::claim(&pool, None).await.unwrap().unwrap();
    let mut results = queue::begin(&pool).await.unwrap();
    sqlx::query("insert into traces select id, 'stale', '{}' from jobs")
        .execute(&mut *results)
        .await
        .unwrap();
    assert_eq!(
        stale
            .finish_step(results, Step::Done, &Summary::default())
            .await
            .unwrap_err()
            .code,
        Code::Cancelled
    );
    stale
        .fail(&pool, &Code::Internal.because("stale"), &Summary::default())
        .await
        .unwrap();
    stale.hand_back(&pool, None, false).await.unwrap();
    assert_eq!(
        server.get(&format!("/logs/{log_id}")).await.json()["status"],
        "running"
    );
    assert!(
        sqlx::query("select from traces")
            .fetch_all(&pool)
            .await
            .unwrap()
            .is_empty()
    );
}

#[tokio::test]
async fn a_job_that_kills_five_workers_fails_and_can_be_retried() {
    let server = Server::with(&["--workers", "0"]).await;
    let site = ExampleSite::closed().await;
    let id = server.submit(site.job()).await;
    for death in 1..=5 {
        let mut worker = server.place.worker().await;
        site.until_holding(true).await;
        worker.end(SIGKILL).await;
        site.until_holding(false).await;
        assert_eq!(attempts(&server).await, [death]);
        server.execute(EXPIRE_LEASES).await;
    }
    let _worker = server.place.worker().await;
    let error = &server.ended(&id).await["error"];
    assert!(
        error["code"] == "worker_lost"
            && error["detail"]
                .as_str()
                .unwrap()
                .contains("5 times in the step pages")
    );
    site.open();
    assert_eq!(server.post(&format!("/jobs/{id}/retry")).await.status, 202);
    assert_eq!(server.succeeded(&id).await["error"], json!(null));
    server
        .post(&format!("/jobs/{id}/retry"))
        .await
        .problem(409, "conflict");
}

#[tokio::test]
async fn cancel_hangs_up_a_crawl_and_retry_goes_on_from_there() {
    let server = Server::start().await;
    let site = ExampleSite::closed().await;
    let id = site.hold_a_job(&server).await;
    assert_eq!(
        server.post(&format!("/jobs/{id}/cancel")).await.json()["status"],
        "cancelled"
    );
    site.until_holding(false).await;
    site.open();
    server.post(&format!("/jobs/{id}/retry")).await.json();
    server.succeeded(&id).await;
    server
        .post(&format!("/jobs/{id}/cancel"))
        .await
        .problem(409, "conflict");
    assert_eq!(
        steps_finished(&server.process)
            .iter()
            .filter(|step| *step == "queries")
            .count(),
        1
    );
}

#[tokio::test]
async fn cancel_frees_a_worker_that_is_inside_a_solver() {
    let mut server = Server::with(&["--workers", "1"]).await;
    // On a chain, the iteration at α = 1 runs to its cap.
    let rows = (0..200_000).map(|row| format!("q{}\t/{}\n", row / 2, (row + 1) / 2));
    let log = "query\turl\n".to_owned() + &rows.collect::<String>();
    let id = server
        .submit(form(
            &[("log", &log), ("seeds", "q1")],
            manifold(json!({"alpha": 1, "crawl": false})),
        ))
        .await;
    server
        .until_sql("select attempts = 1 from jobs where kind = 'mine'")
        .await;
    server.post(&format!("/jobs/{id}/cancel")).await.json();
    server.process.logged("stopped before its end").await;
    let log_id = server.store_log().await;
    assert_eq!(
        server.get(&format!("/logs/{log_id}?wait=120")).await.json()["status"],
        "succeeded"
    );
    assert_eq!(
        server.get(&format!("/jobs/{id}/convergence")).await.json()["stages"],
        json!([])
    );
}

#[tokio::test]
async fn sigterm_hands_a_job_back_or_lets_it_finish() {
    let server = Server::with(&["--drain-seconds", "0"]).await;
    let site = ExampleSite::closed().await;
    let id = site.hold_a_job(&server).await;
    let server = server.end(SIGTERM).await.serve(&["--workers", "0"]).await;
    assert_eq!(
        server.get(&format!("/jobs/{id}")).await.json()["status"],
        "queued"
    );
    assert_eq!(attempts(&server).await, [0]);
    site.until_holding(false).await;

    let mut draining =
        Process::spawn(&mut server.place.command(&["serve", "--drain-seconds", "600"]));
    site.until_holding(true).await;
    draining.signal(SIGTERM);
    draining.logged("stopping").await;
    site.open();
    assert!(draining.ended().await.success());
    assert_eq!(
        server.get(&format!("/jobs/{id}")).await.json()["status"],
        "succeeded"
    );
}

#[tokio::test]
async fn an_outage_answers_503_passes_by_itself_and_is_no_attempt() {
    let postgres = Place::embedded();
    let site = ExampleSite::closed().await;
    let cluster = open_cluster(postgres.data.path()).await;
    let server = Place::embedded()
        .serve(&["--database-url", &postgres.database_url()])
        .await;
    let id = site.hold_a_job(&server).await;
    drop(cluster);
    let (ready, list, submitted) = tokio::join!(
        server.get("/ready"),
        server.get("/jobs"),
        server.post_form("/jobs", pests(json!({})))
    );
    for reply in [ready, list, submitted] {
        reply.problem(503, "unavailable");
        assert!(reply.headers.contains_key("retry-after"));
    }
    assert_eq!(server.get("/health").await.status, 200);

    let _cluster = open_cluster(postgres.data.path()).await;
    let pool = crate::support::pool(&postgres.database_url());
    // As after a long outage: the idle worker takes the job from the one that could not renew its
    // lease.
    until("the job to change hands", async || {
        sqlx::query(EXPIRE_LEASES).execute(&pool).await.unwrap();
        server.process.lines("stopped before its end").pop()
    })
    .await;
    let sql = "select attempts from jobs where kind = 'mine'";
    until("the attempt to be taken back", async || {
        (sqlx::query_scalar::<_, i32>(sql)
            .fetch_one(&pool)
            .await
            .unwrap()
            == 1)
            .then_some(())
    })
    .await;
    site.open();
    server.succeeded(&id).await;
    assert_eq!(server.get("/jobs").await.json()["total"], 1);
}

fn signal_postgres(place: &Place, signal: Signal) {
    let pid_file =
        fs::read_to_string(place.data.path().join("postgres/data/postmaster.pid")).unwrap();
    kill(
        Pid::from_raw(pid_file.lines().next().unwrap().parse().unwrap()),
        signal,
    )
    .unwrap();
}

/// The short form of bench/soak/kills.py.
#[tokio::test]
async fn jobs_end_in_the_undisturbed_result_while_everything_is_killed() {
    let mut server = Place::embedded().serve(&["--workers", "1"]).await;
    let expected = server
        .results(&server.mine(pests(json!({}))).await, "terms")
        .await;
    let mut ids = Vec::new();
    for victim in ["worker", "postgres", "server"].repeat(2) {
        let worker = server.place.worker().await;
        for _ in 0..3 {
            ids.push(server.submit(pests(json!({}))).await);
        }
        match victim {
            "postgres" => {
                let pool = server.pool();
                let started = async || {
                    sqlx::query_scalar::<_, String>("select pg_postmaster_start_time()::text")
                        .fetch_one(&pool)
                        .await
                        .ok()
                };
                let before = started().await;
                signal_postgres(&server.place, SIGKILL);
                until("a new Postgres", async || {
                    started().await.filter(|now| Some(now) != before.as_ref())
                })
                .await;
            }
            "server" => server = server.end(SIGKILL).await.serve(&["--workers", "1"]).await,
            _ => {}
        }
        drop(worker);
    }
    for id in &ids {
        server.succeeded(id).await;
        assert_eq!(server.results(id, "terms").await, expected);
    }
    assert_eq!(server.get("/jobs").await.json()["total"], ids.len() + 1);
}

#[tokio::test]
async fn a_full_disk_leaves_no_half_job_and_no_stray_file() {
    const LIMIT: u64 = 1 << 15;
    let place = Place::external().await;
    let mut command = place.command(&["serve"]);
    // SAFETY: setrlimit is async-signal-safe. A limit on file size fails a write half way, and
    // needs no privileges.
    unsafe { command.pre_exec(|| rlimit::Resource::FSIZE.set(LIMIT, LIMIT)) };
    let server = place.serve_by(&mut command).await;
    // The server's own log is on that disk too.
    while (server.process.log().len() as u64) < LIMIT {
        server.get("/nowhere").await;
    }
    let log = example("log.tsv").repeat(3000);
    server
        .post_form("/jobs", form(&[("pages", "{}"), ("log", &log)], json!({})))
        .await
        .problem(507, "storage_full");
    server.until_no_uploads().await;
    assert_eq!(server.get("/logs").await.json()["total"], 0);
    server.mine(pests(json!({}))).await;
}

/// Sends the start of a long upload, and waits until some of it is in the storage.
async fn begin_upload(server: &Server) -> TcpStream {
    let host = server.url.trim_start_matches("http://");
    let head = format!(
        "POST /logs HTTP/1.1\r\nHost: {host}\r\nContent-Type: multipart/form-data; boundary=b\r\n\
        Content-Length: 99999999\r\n\r\n--b\r\nContent-Disposition: form-data; name=log\r\n\r\n"
    );
    let mut socket = TcpStream::connect(host).await.unwrap();
    socket
        .write_all((head + &example("log.tsv").repeat(2000)).as_bytes())
        .await
        .unwrap();
    until("the upload to be written", async || {
        server.place.uploads().pop()
    })
    .await;
    socket
}

#[tokio::test]
async fn an_upload_that_either_end_drops_leaves_nothing() {
    let server = Server::start().await;
    drop(begin_upload(&server).await);
    server.until_no_uploads().await;

    let _socket = begin_upload(&server).await;
    let server = server.end(SIGKILL).await.serve(&[]).await;
    server
        .execute("update loose_uploads set expires_at = now()")
        .await;
    server.until_no_uploads().await;
    assert_eq!(server.get("/logs").await.json()["total"], 0);
}

#[tokio::test]
async fn a_job_past_the_memory_budget_fails_and_the_server_lives() {
    let server = Server::with(&["--memory-budget", "1MiB"]).await;
    let site = ExampleSite::closed().await;
    let error = &server.ended(&server.submit(site.job()).await).await["error"];
    assert!(
        error["code"] == "limit_exceeded"
            && error["detail"]
                .as_str()
                .unwrap()
                .contains("--memory-budget"),
        "{error}"
    );
    assert_eq!(server.get("/ready").await.status, 200);
}

#[tokio::test]
async fn a_full_queue_answers_429_even_to_a_large_upload() {
    let server = Server::with(&["--workers", "0", "--max-queued", "1"]).await;
    let id = server.submit(pests(json!({}))).await;
    let refused = server
        .post_form(
            "/logs",
            form(&[("log", &example("log.tsv").repeat(5000))], json!({})),
        )
        .await;
    refused.problem(429, "queue_full");
    assert_eq!(refused.headers["retry-after"], "10");
    server.post(&format!("/jobs/{id}/cancel")).await.json();
    server.submit(pests(json!({}))).await;
}
