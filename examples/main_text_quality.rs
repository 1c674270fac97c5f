//! Measures the main text of saved pages against what people marked, by F1 over shingles of four
//! tokens. The folder holds the pages and `expected.jsonl`, whose lines are
//! `{"file", "set", "url", "text"}`.

use std::{
    collections::{BTreeMap, HashMap},
    error::Error,
    fs::{self, File},
    io::Read,
    path::PathBuf,
    time::Instant,
};

use clap::Parser;
use serde::Deserialize;
use termsift_corpus as corpus;
use termsift_input::stream::decompress;

const SHINGLE: usize = 4;

#[derive(Parser)]
struct Arguments {
    folder: PathBuf,
    /// Also print each page's precision and recall
    #[arg(long)]
    pages: bool,
}

#[derive(Deserialize)]
struct Expected {
    file: String,
    set: String,
    url: String,
    text: String,
}

struct Score {
    precision: f64,
    recall: f64,
    milliseconds: f64,
}

/// Runs of letters and digits, except that a Chinese character is a token by itself.
fn tokens(text: &str) -> Vec<String> {
    let spaced = text.chars().flat_map(|c| {
        if ('\u{3400}'..='\u{9fff}').contains(&c) {
            vec![' ', c, ' ']
        } else {
            vec![c]
        }
    });
    let spaced: String = spaced.collect();
    spaced
        .split(|c: char| !c.is_alphanumeric() && c != '_')
        .filter(|token| !token.is_empty())
        .map(str::to_owned)
        .collect()
}

fn shingles(text: &str) -> HashMap<Vec<String>, usize> {
    let tokens = tokens(text);
    let mut counts = HashMap::new();
    for shingle in tokens.windows(tokens.len().clamp(1, SHINGLE)) {
        *counts.entry(shingle.to_vec()).or_default() += 1;
    }
    counts
}

fn precision_and_recall(found: &str, expected: &str) -> (f64, f64) {
    let found = shingles(found);
    let expected = shingles(expected);
    let shared: usize = found
        .iter()
        .map(|(shingle, &count)| count.min(*expected.get(shingle).unwrap_or(&0)))
        .sum();
    let share = |all: &HashMap<_, usize>| shared as f64 / all.values().sum::<usize>().max(1) as f64;
    (share(&found), share(&expected))
}

fn f1(precision: f64, recall: f64) -> f64 {
    2.0 * precision * recall / (precision + recall).max(f64::MIN_POSITIVE)
}

fn main() -> Result<(), Box<dyn Error>> {
    let arguments = Arguments::parse();
    let mut sets = BTreeMap::<String, Vec<Score>>::new();
    for line in fs::read_to_string(arguments.folder.join("expected.jsonl"))?.lines() {
        let expected: Expected = serde_json::from_str(line)?;
        let mut html = Vec::new();
        decompress(Box::new(File::open(arguments.folder.join(&expected.file))?))?
            .read_to_end(&mut html)?;
        let start = Instant::now();
        let page = corpus::page(&expected.url, &html, Some("text/html"));
        let milliseconds = start.elapsed().as_secs_f64() * 1e3;
        let (precision, recall) =
            precision_and_recall(&page.unwrap_or_default().text, &expected.text);
        if arguments.pages {
            println!(
                "{}\t{}\t{precision:.3}\t{recall:.3}",
                expected.set, expected.file
            );
        }
        sets.entry(expected.set).or_default().push(Score {
            precision,
            recall,
            milliseconds,
        });
    }
    println!("set           pages  precision  recall     F1  mean page F1  ms a page");
    for (set, scores) in sets {
        let mean = |of: fn(&Score) -> f64| scores.iter().map(of).sum::<f64>() / scores.len() as f64;
        let precision = mean(|score| score.precision);
        let recall = mean(|score| score.recall);
        println!(
            "{set:12} {:6} {precision:10.3} {recall:7.3} {:6.3} {:13.3} {:10.2}",
            scores.len(),
            f1(precision, recall),
            mean(|score| f1(score.precision, score.recall)),
            mean(|score| score.milliseconds),
        );
    }
    Ok(())
}
