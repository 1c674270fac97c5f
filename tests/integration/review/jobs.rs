//! What decisions do to a job, and to the same work on the command line.

use std::fs;

use serde_json::{Value, json};
use tempfile::TempDir;

use super::{GLOSSARY, decide, terms, with_glossary};
use crate::support::{cli, column, example, form, pests};

#[tokio::test]
async fn decisions_rerank_a_finished_job_and_filter_it() {
    let server = with_glossary(&[]).await;
    let id = server.mine(pests(json!({"method": "auto"}))).await;
    let listed = async |query: &str| {
        terms(&server, &format!("/jobs/{id}/terms?glossary=pests&{query}")).await
    };
    let mined = terms(&server, &format!("/jobs/{id}/terms")).await;
    assert_eq!(listed("").await, mined);

    let good = &*mined[mined.len() - 1];
    let bad = &*mined[0];
    decide(&server, "accepted", &[good]).await;
    decide(&server, "rejected", &[bad]).await;
    let kept = listed("").await;
    let unreviewed = listed("status=unreviewed").await;
    assert_eq!(
        (&*kept[0], &kept[1..], kept.len()),
        (good, &unreviewed[..], mined.len() - 1)
    );
    assert_eq!(listed("status=rejected").await, [bad]);
    assert_eq!(listed("status=all&rerank=false").await, mined);
    assert_eq!(listed("top=3&offset=2").await, kept[2..5]);
    assert!(
        listed(&format!("search={good}"))
            .await
            .iter()
            .all(|term| term.contains(good))
    );
    assert_eq!(terms(&server, &format!("/jobs/{id}/terms")).await, mined);

    let page = server
        .get(&format!(
            "/jobs/{id}/terms?glossary=pests&top=1&evidence=false"
        ))
        .await
        .json();
    assert_eq!(
        page["review"],
        json!({"accepted": 1, "rejected": 1, "unreviewed": mined.len() - 2})
    );
    let first = &page["terms"][0];
    assert_eq!(
        [&first["rank"], &first["mined_rank"], &first["contexts"]],
        [&json!(1), &json!(mined.len()), &json!([])]
    );
    let whole = server
        .get(&format!("/jobs/{id}/terms/{}", mined.len()))
        .await
        .json();
    assert_eq!((&whole["term"], whole.get("profile")), (&json!(good), None));
    server
        .get(&format!("/jobs/{id}/terms/0"))
        .await
        .problem(404, "not_found");
    server
        .get(&format!("/jobs/{id}/terms?glossary=other"))
        .await
        .problem(404, "not_found");
}

#[tokio::test]
async fn a_job_run_with_a_glossary_drops_rejected_terms_and_tells_what_is_new() {
    let server = with_glossary(&[]).await;
    let [log, pages] = ["log.tsv", "pages.jsonl"].map(example);
    let unseeded = form(
        &[("log", &log), ("pages", &pages)],
        json!({"glossary": "pests"}),
    );
    server
        .post_form("/jobs", unseeded)
        .await
        .problem(422, "missing_input");

    decide(&server, "accepted", &["稻飞虱"]).await;
    decide(&server, "rejected", &["稻瘟病"]).await;
    let id = server.mine(pests(json!({"glossary": "pests"}))).await;
    let listed = async |query: &str| terms(&server, &format!("/jobs/{id}/terms?{query}")).await;
    let kept = listed("").await;
    let new = listed("status=unreviewed").await;
    assert_eq!((&*kept[0], &kept[1..]), ("稻飞虱", &new[..]));
    assert!(!kept.contains(&"稻瘟病".into()));

    decide(&server, "rejected", &[&new[0]]).await;
    assert!(!listed("").await.contains(&new[0]));
    server.delete(GLOSSARY).await;
    assert!(listed("").await.contains(&new[0]));
}

#[tokio::test]
async fn a_job_and_the_command_line_learn_the_same_from_the_same_decisions() {
    let inputs = [
        "mine",
        "--corpus",
        "examples/pests/pages.jsonl",
        "--top",
        "60",
    ];
    let first_cells = |lines: String| {
        Vec::from_iter(
            lines
                .lines()
                .map(|line| line.split('\t').next().unwrap().to_owned()),
        )
    };
    let undecided = first_cells(cli(&inputs).ok());
    let (accepted, rejected): (Vec<&str>, Vec<&str>) = undecided[..20]
        .iter()
        .map(String::as_str)
        .partition(|term| term.contains(['病', '菌']));

    let server = with_glossary(&[]).await;
    decide(&server, "accepted", &accepted).await;
    decide(&server, "rejected", &rejected).await;
    let id = server
        .mine(form(
            &[("corpus", &example("pages.jsonl"))],
            json!({"glossary": "pests", "top": 60}),
        ))
        .await;

    let folder = TempDir::new().unwrap();
    let [accepted, rejected] =
        [("accepted", accepted), ("rejected", rejected)].map(|(name, terms)| {
            let path = folder.path().join(name);
            fs::write(&path, terms.join("\n"))
                .map(|()| path.display().to_string())
                .unwrap()
        });
    let reviewed = first_cells(
        cli(&[
            &inputs[..],
            &["--accepted", &accepted, "--rejected", &rejected],
        ]
        .concat())
        .ok(),
    );
    assert_eq!(terms(&server, &format!("/jobs/{id}/terms")).await, reviewed);
    assert!(reviewed.len() == 60 && reviewed[20..40] != undecided[20..40]);
}

#[tokio::test]
async fn seeds_are_suggested_only_from_queries_that_enough_users_typed() {
    let server = with_glossary(&[]).await;
    let suggested = async |min_users: u32| {
        let id = server.mine(pests(json!({"min_users": min_users}))).await;
        let answer = server
            .get(&format!("/jobs/{id}/suggested-seeds"))
            .await
            .json();
        column(answer["suggestions"].as_array().unwrap(), "query")
    };
    let queries = suggested(1).await;
    let seeds = example("seeds.txt");
    assert!(
        queries.len() > 3
            && queries
                .iter()
                .all(|query| seeds.lines().all(|seed| !query.contains(seed)))
    );
    assert_eq!(suggested(1000).await, [""; 0]);
}

#[test]
fn the_command_line_takes_decisions_as_lists_or_as_an_exported_sheet() {
    let folder = TempDir::new().unwrap();
    let file = |name: &str, text: &str| {
        fs::write(folder.path().join(name), text).unwrap();
        folder.path().join(name).display().to_string()
    };
    let mine = |more: &[&str]| {
        cli(&[&["mine", "--corpus", "examples/pests/pages.jsonl"], more].concat()).ok()
    };
    let listed = |more: &[&str]| {
        let json: Value = mine(&[&["--format", "json"], more].concat())
            .parse()
            .unwrap();
        column(json["terms"].as_array().unwrap(), "term")
    };
    let mined = listed(&[]);
    let good = &mined[10];
    let bad = &mined[0];
    let accepted = file("accepted", good);
    let rejected = file("rejected", bad);
    let reviewed = listed(&[
        "--top",
        "5",
        "--accepted",
        &accepted,
        "--rejected",
        &rejected,
    ]);
    assert!(
        reviewed.len() == 5 && reviewed[0] == *good && !reviewed.contains(bad),
        "{reviewed:?}"
    );

    let sheet = mine(&["--format", "csv"]);
    let sheet = sheet.replacen(&format!(",{good},,"), &format!(",{good},accepted,"), 1);
    let sheet = sheet.replacen(&format!(",{bad},,"), &format!(",{bad},rejected,"), 1);
    assert_eq!(
        listed(&["--top", "5", "--accepted", &file("sheet.csv", &sheet)]),
        reviewed
    );
}

#[tokio::test]
async fn a_finished_job_keeps_its_terms_whatever_is_decided_later() {
    let server = with_glossary(&[]).await;
    let all = server.mine(pests(json!({}))).await;
    let all = terms(&server, &format!("/jobs/{all}/terms")).await;
    decide(&server, "accepted", &[&all[1]]).await;
    decide(&server, "rejected", &[&all[0]]).await;
    let id = server
        .mine(pests(json!({"glossary": "pests", "top": 5})))
        .await;
    let listed = async |query: &str| {
        let mut found = terms(&server, &format!("/jobs/{id}/terms?{query}")).await;
        found.sort();
        found
    };
    let own = listed("").await;
    assert_eq!(own.len(), 5);
    assert_eq!(
        server.get(&format!("/jobs/{id}/terms/100")).await.status,
        404
    );

    let others: Vec<&str> = all[50..60].iter().map(String::as_str).collect();
    decide(&server, "accepted", &others).await;
    assert_eq!(listed("").await, own);
    let shown: Vec<&str> = own.iter().map(String::as_str).collect();
    decide(&server, "accepted", &shown).await;
    assert_eq!(listed("status=accepted&rerank=false").await, own);
    decide(&server, "rejected", &shown).await;
    assert_eq!(listed("").await, [""; 0]);
}

#[tokio::test]
async fn a_rejected_term_does_not_come_back_in_another_spelling() {
    let server = with_glossary(&[]).await;
    let text =
        fs::read_to_string(crate::support::repository("tests/fixtures/welding.txt")).unwrap();
    let mined = async || {
        let id = server
            .mine(form(&[("corpus", &text)], json!({"glossary": "pests"})))
            .await;
        let found = terms(&server, &format!("/jobs/{id}/terms")).await;
        let job = server.get(&format!("/jobs/{id}")).await.json();
        assert_eq!(job["counts"]["terms"], found.len());
        ["filler metal", "joint", "flux", "electrode"].map(|term| found.contains(&term.into()))
    };
    assert_eq!(mined().await, [true; 4]);
    decide(
        &server,
        "rejected",
        &["filler-metal", "joints", "fluxes", "electrode"],
    )
    .await;
    assert_eq!(mined().await, [false; 4]);
}
