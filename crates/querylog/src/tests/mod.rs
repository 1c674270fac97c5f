//! Tests of the log readers through the public functions, on files that are generated here.

mod fixtures;
mod layouts;
mod limits;
mod mutations;
mod neighbourhood;
mod options;
mod reports;
mod sameness;
mod storage;

use termsift_input::{
    error::{Code, Error, Result},
    limits::Limits,
    progress::Progress,
    stream::Input,
    testing::{gzip, zip},
};

use super::{
    ClickGraph, Keep, LogFormat, LogReport, ReadOptions, SkipReason, check_start, chunks, read,
};

type Log = (ClickGraph, LogReport);

fn read_files(files: &[&[u8]], options: &ReadOptions, limits: &Limits) -> Result<Log> {
    let inputs = files
        .iter()
        .zip(1..)
        .map(|(&bytes, number)| Ok(Input::new(format!("file{number}"), bytes)));
    read(
        inputs,
        &ReadOptions {
            keep: Keep::ALL,
            ..options.clone()
        },
        limits,
        &Progress::default(),
    )
}

fn read_with(bytes: impl AsRef<[u8]>, options: &ReadOptions) -> Result<Log> {
    read_files(&[bytes.as_ref()], options, &Limits::DEFAULT)
}

#[track_caller]
fn log(bytes: impl AsRef<[u8]>) -> Log {
    read_with(bytes, &ReadOptions::default()).unwrap()
}

fn encode(graph: &ClickGraph) -> Vec<chunks::Chunk> {
    let made = std::sync::Mutex::new(Vec::new());
    chunks::encode(graph, |chunk| {
        made.lock()
            .map(|mut made| made.push(chunk))
            .map_err(|_| unreachable!())
    })
    .unwrap();
    let mut made = made.into_inner().unwrap();
    made.sort_by_key(|chunk| chunk.position);
    made
}

fn columns(text: &str) -> ReadOptions {
    ReadOptions {
        columns: text.parse().unwrap(),
        ..ReadOptions::default()
    }
}

/// Each query with its clicks, as `query > url ×2`, in alphabetical order.
fn clicks((graph, _): &Log) -> Vec<String> {
    let mut lines: Vec<String> = graph.queries.iter().map(String::from).collect();
    let mut edges: Vec<_> = graph
        .urls
        .iter()
        .map(|(count, (url, query))| {
            (
                graph.url_texts.as_ref().unwrap().get(url as usize),
                query,
                count,
            )
        })
        .collect();
    edges.sort_by_key(|edge| edge.0);
    for (url, query, &count) in edges {
        lines[query as usize] += &if count == 1.0 {
            format!(" > {url}")
        } else {
            format!(" > {url} ×{count}")
        };
    }
    lines.sort();
    lines
}

fn skips((_, report): &Log) -> Vec<(SkipReason, &[u64])> {
    report
        .files
        .iter()
        .flat_map(|file| &file.skipped)
        .map(|skipped| (skipped.reason, &skipped.first_lines[..]))
        .collect()
}

#[track_caller]
fn assert_refused(outcome: Result<Log>, code: Code, words: &str) {
    let Error {
        code: found,
        detail,
    } = outcome.map(|(_, report)| report).unwrap_err();
    assert!(
        found == code && detail.contains(words),
        "{found:?}: {detail}"
    );
}
