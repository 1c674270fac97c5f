//! Jobs on a real Spark with two executors. One test holds them all, since a cluster takes a while
//! to start.

mod cluster;

use std::{
    collections::HashSet,
    fmt::Write,
    time::{Duration, Instant},
};

use serde_json::{Value, json};

use crate::{
    cells,
    support::{Server, cli, column, example, form, manifold, until},
};

use cluster::Spark;

/// Simulated clicks on 20 topics. A topic's queries share its words, its pages and its users, with
/// some noise.
fn topical_log() -> String {
    let mut draws = (0u64..).map(|draw| termsift_input::strings::hash(draw.to_le_bytes()));
    let mut below = |bound: u64| draws.next().unwrap() % bound;
    let mut log = String::from("user\tquery\turl\tday\n");
    for user in 0..10_000 {
        for _ in 0..=below(3) {
            let topic = if below(20) == 0 { below(20) } else { user % 20 };
            let query = below(400) * below(400) / 400;
            let page = if below(2) == 0 {
                format!("own{query}")
            } else {
                below(150).to_string()
            };
            let words = format!(
                "topic{topic}word{} topic{topic}kind{}",
                query % 40,
                query / 40
            );
            writeln!(
                log,
                "person{user}\t{words}\t/{topic}/{page}\t2024-05-0{}",
                1 + below(3)
            )
            .unwrap();
        }
    }
    log
}

/// With room for every query, Spark changes nothing but where the rows are counted.
async fn a_whole_log_ranks_as_its_upload_does(spark: &Spark) {
    let log = example("log.tsv").replace("\nu", "\nsecret-person");
    let (header, rows) = log.split_once('\n').unwrap();
    let odd = "cut short\nann\t稻飞虱\t/a\tone too many\nbob\t-\t/b\nnull\tRice Blast\t-\n\nbob\trice  blast\t/c\r\n";
    spark.write("example.tsv/1", &log);
    spark.write("example.tsv/2", &format!("{header}\n{odd}"));
    let (url, heard) = spark.tapped().await;
    let [seeds, pages] = ["seeds.txt", "pages.jsonl"].map(example);
    let server = Server::with(&["--spark-url", &url, "--spark-allow", &spark.path("")]).await;
    let on_spark = form(
        &[("seeds", &seeds), ("pages", &pages)],
        manifold(json!({"spark_log": spark.path("example.tsv")})),
    );
    let uploaded = form(
        &[
            ("log", &format!("{header}\n{rows}{odd}")),
            ("seeds", &seeds),
            ("pages", &pages),
        ],
        manifold(json!({})),
    );
    let on_spark = server.submit(on_spark).await;
    let uploaded = server.mine(uploaded).await;
    let job = succeeded(&server, &on_spark).await;
    let expected = server.succeeded(&uploaded).await;

    let skips = json!([{"reason": "wrong_columns", "rows": 2, "first_lines": []}, {"reason": "no_query", "rows": 1, "first_lines": []}]);
    assert_eq!(job["report"]["files"][0]["skipped"], skips);
    ["rows_read", "users", "urls"]
        .iter()
        .for_each(|count| assert_eq!(job["report"][count], expected["report"][count]));
    assert!(
        job["warnings"]
            .to_string()
            .contains("ranked a neighbourhood")
            && job["log_id"].is_null()
    );
    for (list, field) in [("queries", "query"), ("terms", "term")] {
        let ours = server.results(&on_spark, list).await;
        let exact = server.results(&uploaded, list).await;
        assert_eq!(ours.len(), exact.len());
        for item in &exact {
            let same = ours
                .iter()
                .find(|other| other[field] == item[field])
                .unwrap();
            assert!(
                (same["score"].as_f64().unwrap() / item["score"].as_f64().unwrap() - 1.0).abs()
                    < 1e-4,
                "{item}"
            );
        }
    }
    let scans = spark
        .status("stages")
        .await
        .into_iter()
        .filter(|stage| stage["inputRecords"] == 123 + 7)
        .count();
    assert!((3..=4).contains(&scans), "the log was read {scans} times");
    let heard = String::from_utf8_lossy(&heard.lock().unwrap()).into_owned();
    assert!(
        log.contains("secret-person")
            && heard.contains("稻飞虱")
            && !heard.contains("secret-person")
    );
}

fn titles_are_mined_and_a_bot_is_left_out_as_in_an_upload(spark: &Spark) {
    let titled = |row: &str| {
        Some(format!(
            "{}\t{}的危害与防治\n",
            row.rsplit_once('\t')?.0,
            row.split('\t').nth(1)?
        ))
    };
    let rows: String = example("log.tsv")
        .lines()
        .skip(1)
        .filter_map(titled)
        .collect();
    let bot: String = (0..600)
        .map(|number| format!("bot\t稻飞虱防治广告{number}\t赌场\n"))
        .collect();
    let path = spark.write("titled.tsv", &format!("user\tquery\ttitle\n{rows}{bot}"));
    let url = spark.url();
    let mine = |source: &[&str]| {
        let ran = cli(&[&["mine", "--seeds", "examples/pests/seeds.txt"], source].concat());
        assert!(ran.stderr.contains("1, with 600 searches"), "{ran:?}");
        let mut terms: Vec<String> = ran
            .ok()
            .lines()
            .map(|line| line.split('\t').next().unwrap().into())
            .collect();
        terms.sort();
        terms
    };
    let terms = mine(&["--spark-url", &url, "--spark-log", &path]);
    assert!(
        terms.contains(&"稻飞虱".into()) && !terms.contains(&"赌场".into()),
        "{terms:?}"
    );
    assert_eq!(terms, mine(&["--log", &path]));
}

fn counts_and_dates_are_read_as_in_an_upload(spark: &Spark) {
    cells::assert_every_case_passes(|log| {
        vec![
            "--spark-url".into(),
            spark.url(),
            "--spark-log".into(),
            spark.write("cells.tsv", log),
        ]
    });
}

async fn a_neighbourhood_holds_the_best_queries_of_the_whole(spark: &Spark) {
    let tsv = spark.write("topics.tsv", &topical_log());
    let seeds = spark.write(
        "seeds.txt",
        "topic3word0 topic3kind0\ntopic3word1 topic3kind1\nTopic3word2 topic3kind2",
    );
    spark
        .execute(&format!(
            "create table raw using csv options (path '{tsv}', sep '\t', header true)"
        ))
        .await;
    let table = format!(
        "create table topics using parquet partitioned by (day) location '{}'",
        spark.path("topics")
    );
    spark
        .execute(&format!(
            "{table} as select user as `User ID`, query as `a``; b`, url, day::date from raw"
        ))
        .await;
    for (method, source) in [
        ("manifold", "topics".into()),
        ("auto", spark.path("topics")),
    ] {
        let common = [
            "queries",
            "--method",
            method,
            "--seeds",
            &seeds,
            "--top",
            "200",
            "--since",
            "2024-05-02",
        ];
        let exact = cli(&[&common[..], &["--log", &tsv]].concat()).ok();
        let on_spark = [
            "--spark-url",
            &spark.url(),
            "--spark-log",
            &source,
            "--neighbourhood",
            "1000",
            "--columns",
            "query=2",
        ];
        let arguments: Vec<String> = common
            .into_iter()
            .chain(on_spark)
            .map(String::from)
            .collect();
        let run = move || cli(&arguments.iter().map(String::as_str).collect::<Vec<_>>());
        let ran = tokio::task::spawn_blocking(run).await.unwrap();
        assert!(ran.stderr.contains("1000 of the log's"), "{ran:?}");
        let queries = |text: &str| {
            text.lines()
                .filter_map(|line| Some(line.split_once('\t')?.0.to_owned()))
                .collect::<HashSet<_>>()
        };
        let shared = queries(&ran.ok()).intersection(&queries(&exact)).count();
        assert!(shared >= 190, "{method} has {shared} of the best 200");
    }
}

/// Spark hangs up on some clients after two minutes. The view sleeps until a set time, so only its
/// first scan is slow.
async fn a_long_statement_gives_its_rows_and_another_can_be_cancelled(spark: &Spark) {
    let view = async |name: &str, seconds: i64| {
        let end = chrono::Utc::now().timestamp_millis() + 1000 * seconds;
        let sleep = format!(
            "java_method('java.lang.Thread', 'sleep', greatest(id, {end} - unix_millis(now())))"
        );
        let rows = format!(
            "select stack(2, 'rice', '/a', 'oats', '/a') as (query, url) from range(0, 1, 1, 1) where {sleep} is not null"
        );
        spark
            .execute(&format!("create view slow.{name} as {rows}"))
            .await;
    };
    let server = Server::with(&["--spark-url", &spark.url(), "--spark-allow", "slow.*"]).await;
    let submit = async |table: &str| {
        let options =
            json!({"spark_log": table, "crawl": false, "method": "pos-frequency", "min_users": 1});
        server
            .post_json("/jobs", json!({"seeds": ["rice"], "options": options}))
            .await
    };
    assert!(
        submit("topics")
            .await
            .problem(422, "invalid_options")
            .contains("--spark-allow")
    );
    spark.execute("create database slow").await;
    assert_eq!(
        server.ended(&submit("slow.absent").await.id()).await["error"]["code"],
        "unreadable_input"
    );

    view("endless", 3600).await;
    let id = submit("slow.endless").await.id();
    let is_running = async |wanted: bool| {
        until("Spark's jobs", async || {
            (spark.status("jobs?status=running").await.is_empty() != wanted).then_some(())
        })
        .await
    };
    is_running(true).await;
    server.post(&format!("/jobs/{id}/cancel")).await.json();
    is_running(false).await;

    view("late", 135).await;
    let started = Instant::now();
    let id = submit("slow.late").await.id();
    let look = async {
        let mut seen = HashSet::new();
        loop {
            let job = server.get(&format!("/jobs/{id}?wait=1")).await.json();
            if !job["finished_at"].is_null() || started.elapsed() > Duration::from_secs(600) {
                return seen;
            }
            seen.extend(
                job["progress"]["done"]
                    .as_u64()
                    .filter(|_| job["progress"]["total"] == 100),
            );
        }
    };
    let (seen, ()) = tokio::join!(look, async {
        is_running(true).await;
        a_whole_log_ranks_as_its_upload_does(spark).await;
    });
    server.succeeded(&id).await;
    assert!(
        started.elapsed() > Duration::from_secs(130) && seen.len() > 2,
        "{seen:?}"
    );
    assert_eq!(
        column(&server.results(&id, "queries").await, "query"),
        ["rice", "oats"]
    );
}

/// Waits for as long as a job that shares a small cluster may take.
async fn succeeded(server: &Server, id: &str) -> Value {
    for _ in 0..5 {
        server.get(&format!("/jobs/{id}?wait=100")).await;
    }
    server.succeeded(id).await
}

#[tokio::test]
#[ignore = "needs Spark"]
async fn jobs_run_on_a_cluster_and_leave_nothing_cached() {
    let spark = Spark::start().await;
    a_long_statement_gives_its_rows_and_another_can_be_cancelled(&spark).await;
    titles_are_mined_and_a_bot_is_left_out_as_in_an_upload(&spark);
    counts_and_dates_are_read_as_in_an_upload(&spark);
    a_neighbourhood_holds_the_best_queries_of_the_whole(&spark).await;
    let tables = column(&spark.status("storage/rdd").await, "name");
    assert!(
        !tables.iter().any(|name| name.contains("In-memory table")),
        "{tables:?}"
    );
}

#[tokio::test]
async fn a_cluster_that_is_down_fails_the_job_and_it_can_be_retried() {
    let socket = tokio::net::TcpSocket::new_v4().unwrap();
    socket.bind(([127, 0, 0, 1], 0).into()).unwrap();
    let server = Server::with(&[
        "--spark-url",
        &format!("sc://{}", socket.local_addr().unwrap()),
        "--spark-allow",
        "clicks",
    ])
    .await;
    let id = server
        .post_json(
            "/jobs",
            json!({"seeds": ["rice"], "options": {"spark_log": "clicks"}}),
        )
        .await
        .id();
    let error = server.ended(&id).await["error"].clone();
    assert!(
        error["code"] == "spark_failed"
            && error["detail"].to_string().contains("cannot be reached"),
        "{error}"
    );
    assert_eq!(server.post(&format!("/jobs/{id}/retry")).await.status, 202);
}
