//! Downloads, and the link that IK polls. `tests/consumers` reads the files with the programs that
//! they are for.

use calamine::{Data, Reader, Xlsx};
use reqwest::Method;
use serde_json::json;

use super::{GLOSSARY, decide, propose, put, terms, undo, with_glossary};
use crate::support::{pests, send, until};

#[tokio::test]
async fn every_format_comes_from_a_job_and_from_a_glossary_without_rejected_terms() {
    let server = with_glossary(&[]).await;
    let id = server.mine(pests(json!({}))).await;
    propose(
        &server,
        json!([{"term": "稻飞虱", "status": "accepted", "variants": ["rice planthopper"]}]),
    )
    .await
    .json();
    decide(&server, "rejected", &["稻瘟病"]).await;
    for source in [
        format!("/jobs/{id}/export?glossary=pests&top=1&"),
        format!("{GLOSSARY}/export?"),
    ] {
        for format in [
            "tsv", "json", "csv", "jieba", "ik", "hanlp", "synonyms", "tbx", "skos",
        ] {
            let file = server.get(&format!("{source}format={format}")).await;
            assert!(
                file.status == 200 && file.text().contains("稻飞虱"),
                "{format}: {}",
                file.text()
            );
            assert_eq!(
                file.headers["termsift-left-out"],
                if matches!(format, "jieba" | "hanlp" | "ik") {
                    "1"
                } else {
                    "0"
                }
            );
        }
        server
            .get(&format!("{source}format=pdf"))
            .await
            .problem(400, "bad_request");
    }
    let exported =
        async |query: &str| terms(&server, &format!("/jobs/{id}/export?format=json&{query}")).await;
    assert!(!exported("glossary=pests").await.contains(&"稻瘟病".into()));
    assert!(
        exported("glossary=pests&status=all")
            .await
            .contains(&"稻瘟病".into())
    );
    assert_eq!(
        exported("").await,
        terms(&server, &format!("/jobs/{id}/terms")).await
    );
    assert_eq!(
        server.get(&format!("{GLOSSARY}/export")).await.text(),
        "稻飞虱\n"
    );
    assert!(
        server
            .get(&format!("/jobs/{id}/convergence/queries"))
            .await
            .text()
            .starts_with("<svg")
    );
}

#[tokio::test]
async fn a_workbook_holds_formulas_as_text() {
    let server = with_glossary(&[]).await;
    decide(&server, "accepted", &["=1+1", "稻飞虱"]).await;
    let file = server.get(&format!("{GLOSSARY}/export?format=xlsx")).await;
    let sheet = Xlsx::new(std::io::Cursor::new(file.bytes))
        .unwrap()
        .worksheet_range("terms")
        .unwrap();
    let cells: Vec<Data> = sheet.rows().map(|row| row[0].clone()).collect();
    assert_eq!(
        cells,
        ["term", "=1+1", "稻飞虱"].map(|text| Data::String(text.into()))
    );
}

#[tokio::test]
async fn a_link_needs_no_key_tells_when_it_has_changed_and_can_be_revoked() {
    let server = with_glossary(&[]).await;
    let owner = server.client_of("local");
    propose(
        &owner,
        json!([{"term": "稻飞虱", "status": "accepted", "note": "private"}]),
    )
    .await
    .json();
    decide(&owner, "rejected", &["的"]).await;
    let share = async || {
        put(&owner, &format!("{GLOSSARY}/link")).await.json()["link"]
            .as_str()
            .unwrap()
            .to_owned()
    };
    let link = share().await;
    assert_eq!(share().await, link);
    let file = server.get(&link).await;
    assert_eq!(
        (
            &*file.text(),
            file.headers["content-type"].to_str().unwrap()
        ),
        ("稻飞虱\n", "text/plain; charset=utf-8")
    );
    assert!(
        !server
            .get(&format!("{link}?format=csv"))
            .await
            .text()
            .contains("private")
    );

    let poll = async |name: &str, value| {
        send(server.request(Method::HEAD, &link).header(name, value))
            .await
            .status
    };
    let date = until("the date to settle", async || {
        let date = server.get(&link).await.headers["last-modified"].clone();
        (poll("if-modified-since", date.clone()).await == 304).then_some(date)
    });
    let date = date.await;
    let tag = file.headers["etag"].clone();
    assert_eq!(poll("if-none-match", tag.clone()).await, 304);
    let change = decide(&owner, "accepted", &["玉米螟"]).await;
    assert_eq!(
        [
            poll("if-none-match", tag).await,
            poll("if-modified-since", date).await
        ],
        [200, 200]
    );
    let tag = server.get(&link).await.headers["etag"].clone();
    undo(&owner, &change).await;
    assert_eq!(poll("if-none-match", tag).await, 200);

    server.post(&link).await.problem(405, "method_not_allowed");
    owner.delete(&format!("{GLOSSARY}/link")).await;
    assert_ne!(share().await, link);
    server.get(&link).await.problem(404, "not_found");
}
