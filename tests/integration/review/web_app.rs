//! What the web app needs of the server. `tests/browser` uses the app itself.

use reqwest::multipart::Part;
use serde_json::json;

use crate::support::{Server, pests, repository};

#[tokio::test]
async fn every_file_of_the_web_app_is_served_without_a_key_under_a_strict_policy() {
    let server = Server::start().await;
    server.client_of("ann");
    let names = walkdir::WalkDir::new(repository("src/ui"))
        .into_iter()
        .flatten()
        .filter_map(|entry| {
            let path = entry
                .path()
                .to_str()?
                .strip_prefix(&repository("src"))?
                .replace("/ui/index.html", "/");
            (entry.file_type().is_file() && !path.ends_with(".rs") && !path.ends_with(".d.ts"))
                .then_some(path)
        });
    for path in names.chain(["/ui/example/log.tsv".into()]) {
        let file = server.get(&path).await;
        assert_eq!(file.status, 200, "{path}");
        let policy = file.headers["content-security-policy"].to_str().unwrap();
        assert!(policy.starts_with("default-src 'none'") && !policy.contains("unsafe"));
    }
    for path in ["/ui/mod.rs", "/ui/types.d.ts", "/ui/example/README.md"] {
        assert_ne!(server.get(path).await.status, 200, "{path}");
    }
}

#[tokio::test]
async fn a_file_input_that_was_left_blank_is_passed_over() {
    let server = Server::start().await;
    server
        .mine(pests(json!({})).part("corpus", Part::text("").file_name("")))
        .await;
}
