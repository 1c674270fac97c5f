//! A graph through its stored form.

use super::*;
use crate::chunks::{FORMAT_VERSION, decode};

const LOG: &str = "user,query,url,clicks\nann,稻飞虱,http://a.example/,2\nbo,rice,/b,1\nbo,oats,,";

#[test]
fn a_stored_graph_comes_back_the_same() {
    let of_several_chunks: String = (0..9)
        .map(|row| format!("\nann,rice,/{row}{},1", "x".repeat(500_000)))
        .collect();
    for text in [LOG, "query\nrice", &format!("{LOG}{of_several_chunks}")] {
        let (graph, _) = log(text);
        assert!(decode(FORMAT_VERSION, &encode(&graph), true).unwrap() == graph);
    }
}

#[test]
fn a_newer_version_is_refused() {
    assert_eq!(
        decode(FORMAT_VERSION + 1, &encode(&log(LOG).0), true)
            .unwrap_err()
            .code,
        Code::IncompatibleData
    );
}

#[test]
fn a_missing_or_damaged_chunk_is_noticed() {
    let chunks = encode(&log(LOG).0);
    for at in 0..chunks.len() {
        let mut missing = chunks.clone();
        let mut damaged = chunks.clone();
        missing.remove(at);
        *damaged[at].bytes.iter_mut().nth_back(5).unwrap() ^= 1;
        for chunks in [missing, damaged] {
            assert!(
                decode(FORMAT_VERSION, &chunks, true)
                    .unwrap_err()
                    .detail
                    .contains("damaged")
            );
        }
    }
}

#[test]
fn titles_and_what_bots_added_come_back_too() {
    let people: String = (0..20)
        .map(|user| format!("u{user},rice,/rice,Rice blast,1\n"))
        .collect();
    let (graph, _) = log(format!(
        "user,query,url,title,clicks\n{people}bot,rice,/rice,,900\nbot,oats,,Oat rust,1"
    ));
    assert_eq!(
        (
            graph.titles.rows.len(),
            graph.bots.users.len(),
            graph.bots.clicks.len()
        ),
        (2, 1, 2)
    );
    assert!(decode(FORMAT_VERSION, &encode(&graph), true).unwrap() == graph);
}
