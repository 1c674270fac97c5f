//! Turns pieces of input into documents, a batch at a time and in parallel, and keeps the count.
//! Results are taken in the order of the pieces, so the number of threads does not show.

use std::mem;

use encoding_rs::Encoding;
use rayon::prelude::*;
use termsift_input::{
    error::{Code, Result},
    progress::Progress,
};

use super::{
    CorpusReport, Document, DocumentType, Kind, SkipReason, conllu, document::Keep, docx,
    format::Format, isolation::pdf_text, json, markdown, page, wrap,
};

/// A batch is full at either of these.
const BATCH_BYTES: usize = 16 << 20;
const BATCH_PIECES: usize = 4096;

pub enum Piece {
    File(Format),
    /// The XML of a DOCX's text.
    Docx,
    JsonLines {
        first_line: usize,
    },
    /// A body from a WARC.
    Page {
        content_type: Option<String>,
    },
    Skipped(SkipReason),
}

struct Pending {
    file: usize,
    name: String,
    piece: Piece,
    bytes: Vec<u8>,
}

enum Outcome {
    Read(DocumentType, Document),
    NotNeeded,
    Skipped(SkipReason, String),
}

pub struct Batch<'a> {
    pub kind: Kind,
    pub encoding: Option<&'static Encoding>,
    keep: Keep<'a>,
    progress: &'a Progress,
    pending: Vec<Pending>,
    pending_bytes: usize,
    documents: Vec<Document>,
    report: CorpusReport,
    /// For each file, its sound documents less its lost ones.
    balances: Vec<i64>,
}

impl<'a> Batch<'a> {
    pub fn new(
        kind: Kind,
        encoding: Option<&'static Encoding>,
        keep: Keep<'a>,
        progress: &'a Progress,
    ) -> Self {
        Self {
            kind,
            encoding,
            keep,
            progress,
            pending: Vec::new(),
            pending_bytes: 0,
            documents: Vec::new(),
            report: CorpusReport::default(),
            balances: Vec::new(),
        }
    }

    pub fn begin_file(&mut self) {
        self.balances.push(0);
    }

    /// Whether `source` is wanted. One that is not is counted here.
    pub fn wants(&mut self, source: &str) -> Result<bool> {
        self.progress.check()?;
        let wanted = (self.keep)(source);
        if !wanted {
            self.count(self.balances.len() - 1, Outcome::NotNeeded);
        }
        Ok(wanted)
    }

    pub fn skip(&mut self, name: &str, reason: SkipReason) -> Result<()> {
        self.push(name, Piece::Skipped(reason), Vec::new())
    }

    pub fn push(&mut self, name: &str, piece: Piece, bytes: Vec<u8>) -> Result<()> {
        let lines = if matches!(piece, Piece::JsonLines { .. }) {
            memchr::memchr_iter(b'\n', &bytes).count()
        } else {
            0
        };
        self.pending_bytes += bytes.capacity() + lines * size_of::<Outcome>();
        self.pending.push(Pending {
            file: self.balances.len() - 1,
            name: name.to_owned(),
            piece,
            bytes,
        });
        if self.pending_bytes >= BATCH_BYTES || self.pending.len() >= BATCH_PIECES {
            self.flush()?;
        }
        self.progress.check()
    }

    /// A file with more lost documents than sound ones is unreadable, and so is a corpus of mostly
    /// such files. Counting by file keeps one stray file of many lines from outvoting a folder of
    /// good documents.
    pub fn finish(mut self) -> Result<(Vec<Document>, CorpusReport)> {
        self.flush()?;
        let has_nothing = self.documents.is_empty() && self.report.not_needed == 0;
        let sound_less_unreadable_files: i64 =
            self.balances.iter().map(|balance| balance.signum()).sum();
        let problem = if has_nothing && self.report.skipped.is_empty() {
            "the input is empty"
        } else if has_nothing {
            "no document could be read"
        } else if sound_less_unreadable_files < 0 {
            "most of the input could not be read"
        } else {
            return Ok((self.documents, self.report));
        };
        let causes: String = self
            .report
            .skipped
            .iter()
            .map(|skipped| format!("; {skipped}"))
            .collect();
        let causes = causes.replacen(';', ":", 1);
        Err(Code::UnreadableInput.because(format!("{problem}{causes}; {}", self.kind.expected())))
    }

    fn flush(&mut self) -> Result<()> {
        self.pending_bytes = 0;
        let pending = mem::take(&mut self.pending).into_par_iter().with_max_len(1);
        let done = pending.map(|pending| {
            self.progress
                .check()
                .map(|()| (pending.file, self.extract(pending)))
        });
        for (file, outcomes) in done.collect::<Result<Vec<_>>>()? {
            outcomes
                .into_iter()
                .for_each(|outcome| self.count(file, outcome));
        }
        Ok(())
    }

    fn count(&mut self, file: usize, outcome: Outcome) {
        match outcome {
            Outcome::Read(document_type, document) => {
                // CoNLL-U is lost a sentence at a time, so it is sound a sentence at a time.
                self.balances[file] += document.parse.as_ref().map_or(1, Vec::len) as i64;
                *self.report.read.entry(document_type).or_default() += 1;
                self.documents.push(document);
            }
            Outcome::NotNeeded => {
                self.balances[file] += 1;
                self.report.not_needed += 1;
            }
            Outcome::Skipped(reason, place) => {
                self.balances[file] -= i64::from(reason.is_loss());
                self.report.skip(reason, place);
            }
        }
    }

    fn extract(
        &self,
        Pending {
            name, piece, bytes, ..
        }: Pending,
    ) -> Vec<Outcome> {
        let plain = |text| Document::new(&name, "", text);
        let text = || page::decoded(&bytes, self.encoding);
        let (document_type, document) = match piece {
            Piece::Skipped(reason) => return vec![Outcome::Skipped(reason, name)],
            Piece::JsonLines { first_line } => return self.json_lines(&name, first_line, &bytes),
            Piece::File(Format::Conllu) => match text() {
                Ok(text) => {
                    return conllu::documents(&name, &text)
                        .into_iter()
                        .map(|read| self.parsed(read))
                        .collect();
                }
                Err(reason) => (DocumentType::Conllu, Err(reason)),
            },
            Piece::Page { content_type } => {
                let page =
                    page::decoded_page(&name, &bytes, content_type.as_deref(), self.encoding);
                (DocumentType::Warc, page)
            }
            _ if !(self.keep)(&name) => return vec![Outcome::NotNeeded],
            Piece::Docx => (
                DocumentType::Docx,
                docx::text(&bytes).map(plain).ok_or(SkipReason::Unreadable),
            ),
            Piece::File(Format::Pdf) => (DocumentType::Pdf, pdf_text(&bytes).map(plain)),
            Piece::File(Format::Html) => (
                DocumentType::Html,
                text().and_then(|html| page::html_page(&name, &html)),
            ),
            Piece::File(Format::Markdown) => (
                DocumentType::Markdown,
                text().and_then(|text| Ok(plain(markdown::text(page::markup(&text)?)))),
            ),
            Piece::File(_) => (
                DocumentType::Text,
                text().map(|text| plain(wrap::rejoin_if_wrapped(&text))),
            ),
        };
        vec![outcome(document_type, document, || name)]
    }

    fn parsed(&self, read: Result<Document, String>) -> Outcome {
        match read {
            Ok(document) if (self.keep)(&document.source) => {
                Outcome::Read(DocumentType::Conllu, document)
            }
            Ok(_) => Outcome::NotNeeded,
            Err(place) => Outcome::Skipped(SkipReason::Unreadable, place),
        }
    }

    fn json_lines(&self, name: &str, first_line: usize, bytes: &[u8]) -> Vec<Outcome> {
        let mut start = 0;
        let ends = memchr::memchr_iter(b'\n', bytes).chain([bytes.len()]);
        let lines = ends.map(|end| bytes[mem::replace(&mut start, end + 1)..end].trim_ascii());
        let read = |(line, number): (&[u8], usize)| {
            let place = || format!("{name}:{number}");
            let document = json::document(line, self.kind, self.keep, place).transpose();
            document.map_or(Outcome::NotNeeded, |document| {
                outcome(DocumentType::Json, document, place)
            })
        };
        lines
            .zip(first_line..)
            .filter(|(line, _)| !line.is_empty())
            .map(read)
            .collect()
    }
}

fn outcome(
    document_type: DocumentType,
    read: Result<Document, SkipReason>,
    place: impl FnOnce() -> String,
) -> Outcome {
    match read {
        Ok(document) if document.text.trim_start().is_empty() => {
            Outcome::Skipped(SkipReason::NoText, place())
        }
        Ok(document) => Outcome::Read(document_type, document),
        Err(reason) => Outcome::Skipped(reason, place()),
    }
}
