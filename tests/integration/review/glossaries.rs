//! Deciding, importing and undoing, alone and beside other reviewers.

use futures_util::future::join_all;
use reqwest::Method;
use serde_json::json;

use super::{GLOSSARY, decide, having, propose, put, terms, undo, with_glossary};
use crate::support::{Server, column, pests, send};

#[tokio::test]
async fn a_glossary_belongs_to_its_owner_and_outlives_jobs() {
    let server = Server::start().await;
    let ann = server.client_of("ann");
    let bob = server.client_of("bob");
    put(&ann, GLOSSARY).await.json();
    let change = decide(&ann, "accepted", &["稻飞虱"]).await;
    bob.get(&format!("{GLOSSARY}/terms"))
        .await
        .problem(404, "not_found");
    bob.post_form("/jobs", pests(json!({"glossary": "pests"})))
        .await
        .problem(404, "not_found");
    assert_eq!(bob.get("/glossaries").await.json()["glossaries"], json!([]));
    assert_eq!(put(&bob, GLOSSARY).await.json()["accepted"], 0);
    undo(&bob, &change).await.problem(404, "not_found");
    assert_eq!(bob.delete(GLOSSARY).await.status, 204);

    let job = ann.mine(pests(json!({"glossary": "pests"}))).await;
    assert_eq!(ann.delete(&format!("/jobs/{job}")).await.status, 204);
    let again = put(&ann, GLOSSARY).await;
    assert_eq!((again.status, &again.json()["accepted"]), (200, &json!(1)));
}

#[tokio::test]
async fn reviewers_at_work_together_lose_no_decision() {
    let server = with_glossary(&[]).await;
    let names: Vec<String> = (10..30).map(|number| format!("term {number}")).collect();
    join_all(
        names
            .iter()
            .map(async |name| decide(&server, "accepted", &[name, "shared"]).await),
    )
    .await;
    assert_eq!(having(&server, "accepted").await[1..], names);
    assert_eq!(server.get(GLOSSARY).await.json()["accepted"], 21);
}

#[tokio::test]
async fn undo_reverts_one_change_and_refuses_once_a_term_has_been_decided_again() {
    let server = with_glossary(&[]).await;
    let first = decide(&server, "accepted", &["a", "b"]).await;
    decide(&server, "accepted", &["c"]).await;
    let second = decide(&server, "rejected", &["Ｂ"]).await;
    let withdrawal = decide(&server, "unreviewed", &["a"]).await;
    let history = server
        .get(&format!("{GLOSSARY}/history?term=b"))
        .await
        .json();
    assert_eq!(
        column(history["decisions"].as_array().unwrap(), "status"),
        ["rejected", "accepted"]
    );

    undo(&server, &first).await.problem(409, "conflict");
    assert_eq!(undo(&server, &second).await.status, 204);
    assert_eq!(having(&server, "accepted").await, ["b", "c"]);
    assert!(
        undo(&server, &first)
            .await
            .problem(409, "conflict")
            .contains("\"a\"")
    );
    assert_eq!(
        [
            undo(&server, &withdrawal).await.status,
            undo(&server, &first).await.status
        ],
        [204, 204]
    );
    assert_eq!(having(&server, "all").await, ["c"]);
    undo(&server, &first).await.problem(404, "not_found");
    assert_eq!(
        server.get(&format!("{GLOSSARY}/changes")).await.json()["changes"]
            .as_array()
            .unwrap()
            .len(),
        1
    );
}

#[tokio::test]
async fn a_list_is_imported_in_any_encoding_without_losing_notes() {
    let server = with_glossary(&[]).await;
    propose(
        &server,
        json!([{"term": "稻飞虱", "status": "rejected", "note": "问专家", "variants": ["稻飛蝨"]}]),
    )
    .await
    .json();
    let list = encoding_rs::GBK
        .encode("稻飞虱\r\n\r\n玉米螟\t0.5\r\n双条杉天牛")
        .0
        .into_owned();
    let change = send(
        server
            .request(Method::POST, &format!("{GLOSSARY}/import"))
            .body(list),
    )
    .await
    .json();
    assert_eq!(change["terms"], 3);
    let found = &server
        .get(&format!("{GLOSSARY}/terms?search=飛"))
        .await
        .json()["terms"][0];
    assert_eq!(
        [&found["status"], &found["note"], &found["variants"][0]],
        ["accepted", "问专家", "稻飛蝨"]
    );
    server
        .post(&format!("{GLOSSARY}/import"))
        .await
        .problem(422, "missing_input");
}

#[tokio::test]
async fn odd_names_and_terms_are_answered_plainly() {
    let server = with_glossary(&[]).await;
    for name in ["%00", "a%00b", "a%2Fb", "a%22", "%20", &"n".repeat(101)] {
        put(&server, &format!("/glossaries/{name}"))
            .await
            .problem(422, "invalid_options");
        server
            .get(&format!("/glossaries/{name}/export"))
            .await
            .problem(404, "not_found");
        server
            .get(&format!("/dictionaries/{name}"))
            .await
            .problem(404, "not_found");
    }
    server
        .get("/glossaries/%FF")
        .await
        .problem(404, "not_found");
    server
        .post_form("/jobs", pests(json!({"glossary": "a\0"})))
        .await
        .problem(404, "not_found");
    assert_eq!(
        put(&server, "/glossaries/病虫害 2.0").await.json()["name"],
        "病虫害 2.0"
    );

    propose(
        &server,
        json!([{"term": "a\0b", "status": "accepted", "note": "\0", "variants": ["c\nd"]}]),
    )
    .await
    .json();
    assert_eq!(
        terms(&server, &format!("{GLOSSARY}/terms?search=a%00b")).await,
        ["a b"]
    );
    for (term, status) in [
        ("\0", "accepted"),
        (&"长".repeat(201), "accepted"),
        ("c", "maybe"),
    ] {
        let proposals =
            json!([{"term": "fine", "status": "accepted"}, {"term": term, "status": status}]);
        propose(&server, proposals)
            .await
            .problem(422, "invalid_options");
    }
    assert_eq!(having(&server, "all").await, ["a b"]);
}

#[tokio::test]
async fn a_glossary_and_its_history_are_bounded() {
    let server = with_glossary(&["--max-seeds", "2", "--max-list", "1KiB"]).await;
    let oldest = decide(&server, "accepted", &["a", "b"]).await;
    let refusal = propose(&server, json!([{"term": "c", "status": "accepted"}])).await;
    assert!(
        refusal
            .problem(413, "limit_exceeded")
            .contains("--max-seeds")
    );
    let refusal = propose(
        &server,
        json!([{"term": "a", "status": "accepted", "note": "n".repeat(900)}]),
    )
    .await;
    assert!(
        refusal
            .problem(413, "limit_exceeded")
            .contains("--max-list")
    );

    for _ in 0..20 {
        decide(&server, "rejected", &["a"]).await;
    }
    undo(&server, &oldest).await.problem(404, "not_found");
    let history = server
        .get(&format!("{GLOSSARY}/history?term=a"))
        .await
        .json();
    assert!(history["decisions"].as_array().unwrap().len() < 15);
    assert_eq!(
        [
            having(&server, "accepted").await,
            having(&server, "rejected").await
        ],
        [["b"], ["a"]]
    );
}
