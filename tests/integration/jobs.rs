//! The main job through HTTP: its results, its refusals, stored logs and lists.

use std::io::Write;

use reqwest::{Method, multipart::Part};
use serde_json::{Value, json};

use crate::{
    example_site::ExampleSite,
    support::{Server, column, example, form, manifold, pests, send},
};

#[tokio::test]
async fn a_log_and_seeds_give_ranked_terms_from_crawled_pages() {
    let server = Server::start().await;
    let site = ExampleSite::opened().await;
    let log = site.log().replace("rice-blast", "gone");
    let accepted = server
        .post_form(
            "/jobs",
            form(
                &[("seeds", &example("seeds.txt")), ("log", &log)],
                manifold(json!({})),
            ),
        )
        .await;
    let id = accepted.id();
    assert_eq!(
        (accepted.status, &accepted.headers["location"]),
        (202, &format!("/jobs/{id}").parse().unwrap())
    );
    let job = server.succeeded(&id).await;
    assert_eq!(
        job["timings"]
            .as_object()
            .unwrap()
            .keys()
            .collect::<Vec<_>>(),
        ["graph", "queries", "pages", "terms"]
    );

    let terms = server.results(&id, "terms").await;
    assert!(terms.is_sorted_by(|a, b| a["score"].as_f64() >= b["score"].as_f64()));
    assert!(
        terms
            .iter()
            .zip(1..)
            .all(|(term, rank)| term["rank"] == rank)
    );
    let texts = column(&terms, "term");
    assert!(
        texts.contains(&"玉米螟".into()) && !texts.contains(&"首页".into()),
        "{texts:?}"
    );
    let page = server
        .get(&format!("/jobs/{id}/terms?top=2&offset=3"))
        .await
        .json();
    assert_eq!(page, json!({"terms": terms[3..5], "total": terms.len()}));

    let failed = server
        .get(&format!("/jobs/{id}/pages?status=failed"))
        .await
        .json();
    let is_gone = |page: &Value| {
        page["url"].as_str().unwrap().ends_with("/gone") && page["http_status"] == 404
    };
    assert!(
        failed["pages"].as_array().unwrap().iter().any(is_gone),
        "{failed}"
    );
    assert!(
        job["counts"]["pages"]["fetched"].as_u64() > Some(5),
        "{job}"
    );

    let stages = server.get(&format!("/jobs/{id}/convergence")).await.json()["stages"]
        .as_array()
        .unwrap()
        .clone();
    assert_eq!(column(&stages, "stage"), ["queries", "terms"]);
    assert!(stages.iter().all(|stage| stage["converged"] == true
        && stage["solver"] == "cg"
        && stage["ssd"][1].is_f64()));
}

#[tokio::test]
async fn queries_are_served_before_terms_are() {
    let server = Server::start().await;
    let site = ExampleSite::closed().await;
    let id = site.hold_a_job(&server).await;
    assert!(column(&server.results(&id, "queries").await, "query").contains(&"稻飞虱防治".into()));
    assert!(
        server
            .get(&format!("/jobs/{id}/terms"))
            .await
            .problem(409, "not_ready")
            .contains("running")
    );
}

#[tokio::test]
async fn pages_outside_the_crawl_networks_are_refused() {
    let server = Server::with(&["--crawl-networks", "127.0.0.2/32"]).await;
    let site = ExampleSite::closed().await;
    let id = server.submit(site.job()).await;
    assert_eq!(server.ended(&id).await["error"]["code"], "no_pages");
    let outcomes = column(&server.results(&id, "pages").await, "status");
    assert!(
        !outcomes.is_empty() && outcomes.iter().all(|status| status == "refused"),
        "{outcomes:?}"
    );
}

#[tokio::test]
async fn bad_requests_are_refused_at_once_and_leave_nothing() {
    let server = Server::with(&["--max-upload", "1MiB"]).await;
    let log = example("log.tsv");
    let seeds = example("seeds.txt");
    let huge = "x".repeat(2 << 20);
    let refusals = [
        (
            pests(json!({"alpah": 0.5})),
            422,
            "invalid_options",
            "alpah",
        ),
        (
            pests(json!({"alpha": 2})),
            422,
            "invalid_options",
            "alpha must be",
        ),
        (pests(json!({"top": "ten"})), 422, "invalid_options", "top"),
        (
            pests(json!({"crawl_networks": "127.0.0.0/8"})),
            422,
            "invalid_options",
            "crawl_networks",
        ),
        (
            form(&[("log", &log)], json!({})),
            422,
            "missing_input",
            "seeds",
        ),
        (
            form(&[("seeds", &seeds)], json!({})),
            422,
            "missing_input",
            "log",
        ),
        (
            form(&[("log", &log), ("seed", &seeds)], json!({})),
            400,
            "bad_request",
            "unknown part",
        ),
        (
            form(
                &[("log", "a\tb\tc\n1\t2\t3\n"), ("seeds", &seeds)],
                json!({}),
            ),
            422,
            "unreadable_input",
            "column",
        ),
        (
            form(&[("log", ""), ("seeds", &seeds)], json!({})),
            422,
            "unreadable_input",
            "empty",
        ),
        (
            form(&[("log", &huge), ("seeds", &seeds)], json!({})),
            413,
            "limit_exceeded",
            "--max-upload",
        ),
    ];
    for (form, status, code, words) in refusals {
        let detail = server.post_form("/jobs", form).await.problem(status, code);
        assert!(detail.contains(words), "{detail}");
    }
    send(server.request(Method::POST, "/jobs").body("text"))
        .await
        .problem(415, "unsupported_media_type");
    server
        .submit_on(&uuid::Uuid::nil().to_string())
        .await
        .problem(404, "not_found");
    server.get("/jobs/1").await.problem(404, "not_found");
    server.get("/nowhere").await.problem(404, "not_found");
    server
        .get("/jobs?limit=many")
        .await
        .problem(400, "bad_request");
    server
        .delete("/jobs")
        .await
        .problem(405, "method_not_allowed");
    for list in ["/jobs", "/logs"] {
        assert_eq!(server.get(list).await.json()["total"], 0);
    }
    server.until_no_uploads().await;
}

#[tokio::test]
async fn a_late_fault_fails_the_job_names_the_line_and_deletes_the_raw_log() {
    let server = Server::with(&["--max-line", "4KiB"]).await;
    let mut log = zstd::Encoder::new(Vec::new(), 1).unwrap();
    let row = format!("u\t{}\thttp://127.0.0.1/\n", "q".repeat(200));
    write!(
        log,
        "user\tquery\turl\n{}{}\n",
        row.repeat(20_000),
        "x".repeat(8 << 20)
    )
    .unwrap();
    let job = form(&[("seeds", "q")], json!({"crawl": false}))
        .part("log", Part::bytes(log.finish().unwrap()));
    let id = server.submit(job).await;
    let job = server.ended(&id).await;
    assert!(
        job["error"]["detail"]
            .as_str()
            .unwrap()
            .contains("line 20002"),
        "{job}"
    );
    server
        .post(&format!("/jobs/{id}/retry"))
        .await
        .problem(409, "conflict");
    server.until_no_uploads().await;
}

#[tokio::test]
async fn unusable_seeds_are_named_and_the_log_can_be_used_again() {
    let server = Server::start().await;
    let log = example("log.tsv") + "loner\t孤独的查询\thttp://127.0.0.1/alone\n";
    let with = |seeds| {
        form(
            &[
                ("log", &log),
                ("seeds", seeds),
                ("pages", &example("pages.jsonl")),
            ],
            manifold(json!({"min_users": 1})),
        )
    };
    let job = server
        .succeeded(
            &server
                .submit(with("稻飞虱防治\n孤独的查询\n量子力学"))
                .await,
        )
        .await;
    assert_eq!(
        column(job["seeds"].as_array().unwrap(), "status"),
        ["found", "isolated", "missing"]
    );
    assert!(
        ["孤独的查询", "量子力学"]
            .iter()
            .all(|seed| job["warnings"].to_string().contains(seed))
    );

    let job = server.ended(&server.submit(with("稻飞风防治")).await).await;
    assert_eq!(job["error"]["code"], "no_usable_seeds");
    assert!(
        job["error"]["detail"]
            .as_str()
            .unwrap()
            .contains("稻飞虱防治"),
        "{job}"
    );
    server
        .succeeded(&server.submit_on(job["log_id"].as_str().unwrap()).await.id())
        .await;
}

#[tokio::test]
async fn a_stored_log_ranks_as_an_uploaded_one_does() {
    let server = Server::start().await;
    let log_id = server.store_log().await;
    let reused = server.submit_on(&log_id).await.id();
    let uploaded = server.mine(pests(json!({}))).await;
    assert_eq!(server.succeeded(&reused).await["log_id"], log_id);
    assert_eq!(
        server.results(&reused, "queries").await,
        server.results(&uploaded, "queries").await
    );
    let log = server.get(&format!("/logs/{log_id}")).await.json();
    assert_eq!(
        log["report"]["rows_read"],
        example("log.tsv").lines().count() - 1
    );
}

#[tokio::test]
async fn lists_are_paged_and_filtered() {
    let server = Server::with(&["--workers", "0"]).await;
    let log_id = server.store_log().await;
    let other = server.submit(pests(json!({}))).await;
    let first = server.submit_on(&log_id).await;
    let second = server.submit_on(&log_id).await.id();
    let time = first.json()["created_at"].as_str().unwrap().to_owned();
    let first = first.id();
    server.post(&format!("/jobs/{first}/cancel")).await.json();
    for (query, total, ids) in [
        (String::new(), 3, vec![&second, &first, &other]),
        ("limit=1&offset=1".into(), 3, vec![&first]),
        ("offset=4000000000".into(), 3, vec![]),
        ("status=queued".into(), 2, vec![&second, &other]),
        (format!("log_id={log_id}"), 2, vec![&second, &first]),
        (format!("created_after={time}"), 1, vec![&second]),
        (format!("created_before={time}"), 1, vec![&other]),
    ] {
        let page = server.get(&format!("/jobs?{query}")).await.json();
        assert_eq!(
            column(page["jobs"].as_array().unwrap(), "id")
                .iter()
                .collect::<Vec<_>>(),
            ids,
            "{query}"
        );
        assert_eq!(page["total"], total, "{query}");
    }
    assert_eq!(server.get("/logs?limit=1").await.json()["total"], 2);
}

/// A PDF of one page with this content stream.
fn pdf(content: &str) -> String {
    let objects = [
        "<< /Type /Catalog /Pages 2 0 R >>",
        "<< /Type /Pages /Kids [3 0 R] /Count 1 >>",
        "<< /Type /Page /Parent 2 0 R /MediaBox [0 0 595 842] /Contents 4 0 R /Resources << /Font << /F1 5 0 R >> >> >>",
        &format!(
            "<< /Length {} >>\nstream\n{content}\nendstream",
            content.len()
        ),
        "<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica >>",
    ];
    let mut file = String::from("%PDF-1.4\n");
    let mut index = String::from("xref\n0 6\n0000000000 65535 f \n");
    for (object, number) in objects.iter().zip(1..) {
        index += &format!("{:010} 00000 n \n", file.len());
        file += &format!("{number} 0 obj\n{object}\nendobj\n");
    }
    format!(
        "{file}{index}trailer\n<< /Size 6 /Root 1 0 R >>\nstartxref\n{}\n%%EOF\n",
        file.len()
    )
}

#[tokio::test]
async fn a_pdf_that_overflows_its_readers_stack_is_skipped() {
    let sound = pdf(
        "BT /F1 12 Tf 72 720 Td (The heat exchanger cools the wort, and the heat exchanger is new.) Tj ET",
    );
    let nested = pdf(&format!(
        "BT /F1 12 Tf {} {} TJ ET",
        "[".repeat(500_000),
        "]".repeat(500_000)
    ));
    let server = Server::start().await;
    let id = server
        .mine(form(
            &[("corpus", &sound), ("corpus", &nested), ("corpus", &sound)],
            json!({}),
        ))
        .await;
    assert_eq!(
        server.ended(&id).await["corpus_report"]["skipped"][0]["count"],
        1
    );
    assert!(column(&server.results(&id, "terms").await, "term").contains(&"heat exchanger".into()));
}
