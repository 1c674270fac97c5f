//! The main job through HTTP.

use serde_json::json;

use crate::support::{Server, pests};

#[tokio::test]
async fn the_example_gives_terms() {
    let server = Server::start().await;
    let id = server.mine(pests(json!({}))).await;
    assert!(server.results(&id, "terms").await.iter().any(|term| term["term"] == "稻瘟病"));
}
