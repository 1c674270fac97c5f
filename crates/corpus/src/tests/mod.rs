//! Tests of the readers through the public functions, on files that are generated here.

mod files;
pub mod fixtures;
pub mod mutations;
mod pages;
mod prose;

use termsift_input::{error::Result, limits::Limits, progress::Progress, stream::Input};

use super::{CorpusReport, Document, Kind, SkipReason, read};

fn read_with(
    files: &[(&str, &[u8])],
    kind: Kind,
    limits: &Limits,
) -> Result<(Vec<Document>, CorpusReport)> {
    let inputs = files
        .iter()
        .map(|&(name, bytes)| Ok(Input::new(name, bytes)));
    read(inputs, kind, None, limits, &Progress::default(), &|_| true)
}

fn read_one(name: &str, bytes: impl AsRef<[u8]>) -> Result<(Vec<Document>, CorpusReport)> {
    read_with(&[(name, bytes.as_ref())], Kind::Documents, &Limits::DEFAULT)
}

#[track_caller]
fn text_of(name: &str, bytes: impl AsRef<[u8]>) -> String {
    let (mut documents, _) = read_one(name, bytes).unwrap();
    assert_eq!(documents.len(), 1);
    documents.remove(0).text
}

fn contents(documents: &[Document]) -> Vec<(&str, &str)> {
    documents
        .iter()
        .map(|document| (document.source.as_str(), document.text.as_str()))
        .collect()
}

fn skips(report: &CorpusReport) -> Vec<(SkipReason, &str)> {
    report
        .skipped
        .iter()
        .flat_map(|skipped| {
            skipped
                .first
                .iter()
                .map(|place| (skipped.reason, place.as_str()))
        })
        .collect()
}
