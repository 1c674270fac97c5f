//! Who may call: loopback without a key, and keys with their owners. The routes come from the spec,
//! so none is missed.

use reqwest::Method;
use serde_json::json;

use crate::support::{Client, Place, Server, pests, send};

/// The paths that need no key. A dictionary's address is itself the secret.
const OPEN: [&str; 3] = ["/health", "/ready", "/dictionaries/{token}"];

/// Every other operation.
async fn operations(client: &Client) -> Vec<(Method, String)> {
    let spec = client.get("/openapi.json").await.json();
    let mut operations = Vec::new();
    for (path, methods) in spec["paths"]
        .as_object()
        .unwrap()
        .iter()
        .filter(|(path, _)| !OPEN.contains(&path.as_str()))
    {
        let methods = methods.as_object().unwrap().keys();
        let path = path
            .replace("{stage}", "terms")
            .replace("{mined_rank}", "1");
        operations
            .extend(methods.map(|method| (method.to_uppercase().parse().unwrap(), path.clone())));
    }
    assert!(operations.len() > 15);
    operations
}

#[tokio::test]
async fn without_keys_no_web_page_or_proxy_can_drive_the_server() {
    let server = Server::start().await;
    let foreign = [
        ("host", "other.example"),
        ("origin", "http://other.example"),
        ("origin", "null"),
        ("sec-fetch-site", "cross-site"),
        ("forwarded", "for=192.0.2.1"),
        ("x-forwarded-for", "192.0.2.1"),
        ("x-real-ip", "192.0.2.1"),
    ];
    for (method, path) in operations(&server).await {
        for (name, value) in foreign {
            send(server.request(method.clone(), &path).header(name, value))
                .await
                .problem(403, "forbidden");
        }
    }
    for (name, value) in [
        ("host", "localhost:1"),
        ("host", "[::1]:1"),
        ("origin", &server.url),
    ] {
        send(server.request(Method::GET, "/jobs").header(name, value))
            .await
            .json();
    }
}

#[tokio::test]
async fn once_there_is_a_key_every_route_needs_a_live_one() {
    let server = Server::start().await;
    let kept = server.client_of("ann");
    let revoked = server.client_of("ann");
    revoked.get("/jobs").await.json();
    server
        .place
        .run(&["keys", "revoke", revoked.key.as_ref().unwrap()])
        .ok();
    for (method, path) in operations(&server).await {
        for client in [&server.client, &revoked] {
            send(client.request(method.clone(), &path))
                .await
                .problem(401, "unauthorized");
        }
    }
    for path in ["/health", "/ready"] {
        server.get(path).await.json();
    }
    kept.get("/jobs").await.json();

    let rows: Vec<String> =
        sqlx::query_scalar("select k::text || encode(sha256, 'escape') from api_keys k")
            .fetch_all(&server.pool())
            .await
            .unwrap();
    let listed = server.place.run(&["keys", "list"]).ok();
    assert!(
        listed.contains("ann") && !(rows.concat() + &listed).contains(kept.key.as_ref().unwrap())
    );
    // Revoking the last key does not open the server again.
    server
        .place
        .run(&["keys", "revoke", kept.key.as_ref().unwrap()])
        .ok();
    server.get("/jobs").await.problem(401, "unauthorized");
    server
        .place
        .run(&["keys", "revoke", "unknown"])
        .fails(1, "no such key");
}

#[tokio::test]
async fn an_owner_sees_only_their_own() {
    let server = Server::start().await;
    let ann = server.client_of("ann");
    let bob = server.client_of("bob");
    let post = |client: &Client| {
        send(
            client
                .request(Method::POST, "/jobs")
                .header("idempotency-key", "k")
                .multipart(pests(json!({}))),
        )
    };
    let id = post(&ann).await.id();
    let job = ann.succeeded(&id).await;
    let log_id = job["log_id"].as_str().unwrap();
    for (method, path) in operations(&server)
        .await
        .into_iter()
        .filter(|(_, path)| path.starts_with("/jobs/") || path.starts_with("/logs/"))
    {
        let path = path.replace(
            "{id}",
            if path.starts_with("/logs") {
                log_id
            } else {
                &id
            },
        );
        send(bob.request(method, &path))
            .await
            .problem(404, "not_found");
    }
    bob.submit_on(log_id).await.problem(404, "not_found");
    for list in ["/jobs", "/logs"] {
        assert_eq!(
            (
                &ann.get(list).await.json()["total"],
                &bob.get(list).await.json()["total"]
            ),
            (&json!(1), &json!(0))
        );
    }
    assert_ne!(post(&bob).await.id(), id);
    assert_ne!(
        ann.get("/webhook-secret").await.json(),
        bob.get("/webhook-secret").await.json()
    );
    assert_eq!(server.client_of("ann").succeeded(&id).await, job);
}

#[tokio::test]
async fn another_address_than_loopback_needs_a_key_to_start() {
    let place = Place::external().await;
    place
        .run(&["serve", "--listen", "0.0.0.0:0"])
        .fails(2, "termsift keys create");
    place.run(&["keys", "create", "ann"]).ok();
    let mut server = place.serve(&["--listen", "0.0.0.0:0"]).await;
    server.client.url = server.url.replace("0.0.0.0", "127.0.0.1");
    server.get("/jobs").await.problem(401, "unauthorized");
}

#[tokio::test]
async fn the_default_key_sees_what_was_made_without_one() {
    let server = Server::start().await;
    send(server.request(Method::PUT, "/glossaries/pests"))
        .await
        .json();
    assert!(
        server
            .place
            .run(&["keys", "create", "ann"])
            .stderr
            .contains("belong to local")
    );
    let made = server.place.run(&["keys", "create"]);
    assert!(!made.stderr.contains("warning"), "{made:?}");
    let request = server
        .request(Method::GET, "/glossaries/pests")
        .bearer_auth(made.ok().trim());
    send(request.header("x-forwarded-for", "192.0.2.1"))
        .await
        .json();
}

#[tokio::test]
async fn a_webhook_that_a_worker_refuses_names_the_setting() {
    let server = Server::with(&["--workers", "0", "--webhook-networks", "127.0.0.2/32"]).await;
    let id = server
        .submit(pests(
            json!({"webhook_url": server.url.replace("127.0.0.1", "localhost")}),
        ))
        .await;
    server.post(&format!("/jobs/{id}/cancel")).await.json();
    server
        .until_sql(
            "select exists (select from webhooks where last_result like '%--webhook-networks')",
        )
        .await;
}
