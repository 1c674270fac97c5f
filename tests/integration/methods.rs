//! What each method makes of text.

mod auto;
mod evaluation;
mod field;
mod forms;
mod pages;
mod parsing;
mod queries;
mod shapes;

use std::fs;

use serde_json::Value;
use tempfile::TempDir;

use crate::support::{Ran, column, termsift};

const EXAMPLE: [&str; 6] = [
    "--log",
    "examples/pests/log.tsv",
    "--seeds",
    "examples/pests/seeds.txt",
    "--pages",
    "examples/pests/pages.jsonl",
];

/// Runs the program with an empty data folder. A flag's value that starts with `=` is the content
/// of a file.
fn run(arguments: &[&str]) -> Ran {
    let folder = TempDir::new().unwrap();
    let as_file = |(at, argument): (usize, &&str)| {
        let Some(content) = argument.strip_prefix('=') else {
            return argument.to_string();
        };
        let path = folder.path().join(format!("{at}.txt"));
        fs::write(&path, content).unwrap();
        path.display().to_string()
    };
    let arguments: Vec<String> = arguments.iter().enumerate().map(as_file).collect();
    Ran::from(
        termsift(&[])
            .args(arguments)
            .env("TERMSIFT_DATA_DIR", folder.path().join("data")),
    )
}

fn mine(arguments: &[&str]) -> Vec<Value> {
    let json: Value =
        serde_json::from_str(&run(&[&["mine", "--format", "json"], arguments].concat()).ok())
            .unwrap();
    json["terms"].as_array().unwrap().clone()
}

fn mine_text(text: &str, flags: &[&str]) -> Vec<Value> {
    mine(&[&["--corpus", &format!("={text}")], flags].concat())
}

fn texts(terms: &[Value]) -> Vec<String> {
    column(terms, "term")
}

#[track_caller]
fn entry<'a>(terms: &'a [Value], term: &str) -> &'a Value {
    terms
        .iter()
        .find(|entry| entry["term"] == term)
        .unwrap_or_else(|| panic!("no {term} in {:?}", texts(terms)))
}

fn has(terms: &[Value], term: &str) -> bool {
    terms.iter().any(|entry| entry["term"] == term)
}
