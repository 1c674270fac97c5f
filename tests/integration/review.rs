//! Glossaries, review and exports.

mod clients;
mod exports;
mod glossaries;
mod jobs;
mod web_app;

use reqwest::Method;
use serde_json::{Value, json};

use crate::support::{Client, Reply, Server, column, send};

const GLOSSARY: &str = "/glossaries/pests";

async fn put(client: &Client, path: &str) -> Reply {
    send(client.request(Method::PUT, path)).await
}

/// A server with an empty glossary named `pests`.
async fn with_glossary(flags: &[&str]) -> Server {
    let server = Server::with(flags).await;
    assert_eq!(put(&server, GLOSSARY).await.status, 201);
    server
}

async fn propose(client: &Client, terms: Value) -> Reply {
    client
        .post_json(&format!("{GLOSSARY}/terms"), json!({"terms": terms}))
        .await
}

/// Gives terms one status, and returns the id of the change.
async fn decide(client: &Client, status: &str, terms: &[&str]) -> String {
    propose(
        client,
        terms
            .iter()
            .map(|term| json!({"term": term, "status": status}))
            .collect(),
    )
    .await
    .id()
}

async fn undo(client: &Client, change: &str) -> Reply {
    client
        .post(&format!("{GLOSSARY}/changes/{change}/undo"))
        .await
}

/// The terms that a path lists.
async fn terms(client: &Client, path: &str) -> Vec<String> {
    column(
        client.get(path).await.json()["terms"].as_array().unwrap(),
        "term",
    )
}

async fn having(client: &Client, status: &str) -> Vec<String> {
    let mut terms = terms(client, &format!("{GLOSSARY}/terms?status={status}")).await;
    terms.sort();
    terms
}
