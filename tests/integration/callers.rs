//! What other services build on: idempotency, webhooks, waiting, events, request ids, log lines and
//! metrics.

use axum::{
    Router,
    http::{HeaderMap, StatusCode},
};
use base64::{Engine, prelude::BASE64_STANDARD};
use reqwest::Method;
use serde_json::{Value, json};
use sha2::{Digest, Sha256};
use tokio::sync::mpsc;

use crate::{
    example_site::{ExampleSite, listen},
    support::{Server, pests, send, until},
};

#[tokio::test]
async fn an_idempotency_key_makes_one_job_however_often_it_is_sent() {
    let server = Server::with(&["--workers", "0", "--max-queued", "1"]).await;
    let post = |options| {
        send(
            server
                .request(Method::POST, "/jobs")
                .header("idempotency-key", "k")
                .multipart(pests(options)),
        )
    };
    let replies = futures_util::future::join_all((0..4).map(|_| post(json!({})))).await;
    assert!(replies.iter().all(|reply| reply.id() == replies[0].id()));
    assert_eq!(
        replies
            .iter()
            .filter(|reply| reply.headers.contains_key("idempotent-replayed"))
            .count(),
        3
    );
    assert!(
        post(json!({"top": 5}))
            .await
            .problem(422, "invalid_options")
            .contains("Idempotency-Key")
    );
    until("the repeated uploads to go", async || {
        (server.place.uploads().len() == 2).then_some(())
    })
    .await;
}

/// RFC 2104, written out so as to share no code with the server.
fn hmac(key: &[u8], message: &str) -> Vec<u8> {
    let padded = |pad: u8| {
        (0..64)
            .map(|at| key.get(at).unwrap_or(&0) ^ pad)
            .collect::<Vec<_>>()
    };
    let inner = Sha256::digest([&padded(0x36), message.as_bytes()].concat());
    Sha256::digest([&padded(0x5c), &inner[..]].concat()).to_vec()
}

#[tokio::test]
async fn a_webhook_is_signed_and_repeated_until_it_is_taken() {
    let (sender, mut calls) = mpsc::unbounded_channel();
    let (url, _receiver) = listen(Router::new().fallback(
        move |headers: HeaderMap, body: String| async move {
            let (answer, answered) = tokio::sync::oneshot::channel::<StatusCode>();
            sender.send((headers, body, answer)).unwrap();
            answered.await.unwrap()
        },
    ))
    .await;
    let server = Server::with(&["--crawl-networks", "127.0.0.2/32"]).await;
    let secret = server.get("/webhook-secret").await.json()["secret"]
        .as_str()
        .unwrap()
        .to_owned();
    let key = BASE64_STANDARD
        .decode(secret.strip_prefix("whsec_").unwrap())
        .unwrap();
    let id = server.mine(pests(json!({"webhook_url": url}))).await;
    let mut message_ids = Vec::new();
    for status in [StatusCode::BAD_GATEWAY, StatusCode::NO_CONTENT] {
        let (headers, body, answer) = until("a webhook", async || calls.try_recv().ok()).await;
        let header = |name: &str| {
            headers[format!("webhook-{name}")]
                .to_str()
                .unwrap()
                .to_owned()
        };
        let signature = hmac(
            &key,
            &format!("{}.{}.{body}", header("id"), header("timestamp")),
        );
        assert_eq!(
            header("signature"),
            format!("v1,{}", BASE64_STANDARD.encode(signature))
        );
        let event: Value = body.parse().unwrap();
        assert_eq!(
            (&event["type"], &event["data"]["id"]),
            (&json!("job.succeeded"), &json!(id))
        );
        message_ids.push(header("id"));
        answer.send(status).unwrap();
    }
    server
        .until_sql("select delivered_at is not null and due_at is null from webhooks")
        .await;
    let delivery = &server.get(&format!("/jobs/{id}/webhooks")).await.json()["deliveries"][0];
    assert_eq!(delivery["attempts"], 2);
    assert_eq!(message_ids, [delivery["id"].as_str().unwrap(); 2]);
}

#[tokio::test]
async fn webhooks_have_a_guard_of_their_own() {
    let (url, _receiver) = listen(Router::new()).await;
    let server = Server::with(&["--workers", "0", "--webhook-networks", "127.0.0.2/32"]).await;
    let refused = server
        .post_form("/jobs", pests(json!({"webhook_url": url})))
        .await;
    assert!(
        refused
            .problem(422, "invalid_options")
            .contains("--webhook-networks")
    );
    // A name is judged by what it resolves to, when it is called.
    let id = server
        .submit(pests(
            json!({"webhook_url": url.replace("127.0.0.1", "localhost")}),
        ))
        .await;
    server.post(&format!("/jobs/{id}/cancel")).await.json();
    server
        .until_sql("select last_result is not null from webhooks")
        .await;
    let delivery = &server.get(&format!("/jobs/{id}/webhooks")).await.json()["deliveries"][0];
    assert!(
        delivery["job_status"] == "cancelled"
            && !delivery["last_result"].to_string().contains("HTTP"),
        "{delivery}"
    );
}

#[tokio::test]
async fn events_and_waits_follow_a_job_to_its_end() {
    let server = Server::start().await;
    let site = ExampleSite::closed().await;
    let id = site.hold_a_job(&server).await;
    assert_eq!(
        server.get(&format!("/jobs/{id}?wait=1")).await.json()["status"],
        "running"
    );
    let mut stream = server
        .request(Method::GET, &format!("/jobs/{id}/events"))
        .send()
        .await
        .unwrap();
    assert_eq!(stream.headers()["content-type"], "text/event-stream");
    let mut bytes = stream.chunk().await.unwrap().unwrap().to_vec();
    let path = format!("/jobs/{id}/terms?wait=120");
    let (terms, ()) = tokio::join!(server.get(&path), async { site.open() });
    assert!(terms.json()["total"].as_u64() > Some(0));
    bytes.extend(stream.bytes().await.unwrap());
    let text = String::from_utf8(bytes).unwrap();
    let events: Vec<_> = text
        .split("\n\n")
        .filter_map(|event| event.split_once("\ndata: "))
        .collect();
    let first = events[0];
    let last = events[events.len() - 1];
    assert_eq!(
        (
            first.0,
            &first.1.parse::<Value>().unwrap()["progress"]["step"]
        ),
        ("event: progress", &json!("pages"))
    );
    assert_eq!(
        (last.0, last.1.parse().unwrap()),
        ("event: done", server.succeeded(&id).await)
    );
    assert_eq!(
        server
            .post_form("/jobs?wait=120", pests(json!({})))
            .await
            .json()["status"],
        "succeeded"
    );
}

#[tokio::test]
async fn requests_have_ids_that_the_json_log_repeats() {
    let mut server = Server::start().await;
    let own = send(
        server
            .request(Method::GET, "/jobs")
            .header("x-request-id", "mine-1"),
    )
    .await;
    assert_eq!(own.headers["x-request-id"], "mine-1");
    let line = server.process.logged("answered").await;
    assert!(
        line["span"]["request_id"] == "mine-1"
            && line["span"]["route"] == "/jobs"
            && line["status"] == 200,
        "{line}"
    );
    let given = server.get("/nowhere").await;
    assert!(
        server
            .process
            .log()
            .contains(given.headers["x-request-id"].to_str().unwrap())
    );
    assert!(
        server
            .process
            .log()
            .lines()
            .all(|line| line.parse::<Value>().is_ok())
    );
}

#[tokio::test]
async fn metrics_show_the_queue_the_steps_and_the_crawl() {
    let server = Server::with(&["--workers", "1"]).await;
    let site = ExampleSite::closed().await;
    let held = site.hold_a_job(&server).await;
    let waiting = server.store_log().await;
    let text = server.get("/metrics").await.text();
    for status in ["queued", "running"] {
        assert!(
            text.contains(&format!("termsift_queue_depth{{status=\"{status}\"}} 1\n")),
            "{text}"
        );
    }
    site.open();
    let fetched = &server.succeeded(&held).await["counts"]["pages"]["fetched"];
    server
        .get(&format!("/logs/{waiting}?wait=120"))
        .await
        .json();
    let text = server.get("/metrics").await.text();
    assert!(
        text.contains(&format!(
            "termsift_crawl_pages_total{{status=\"fetched\"}} {fetched}\n"
        )),
        "{text}"
    );
    assert!(
        text.contains("termsift_step_seconds_count{step=\"terms\"} 1\n"),
        "{text}"
    );
}
