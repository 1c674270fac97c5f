//! Documents and pages as people have them, reduced to text. `reader` unpacks the inputs, `format`
//! recognises what each one holds, and there is a module for each format.

mod archive;
mod batch;
mod conllu;
mod document;
mod docx;
mod format;
mod html;
mod isolation;
mod json;
mod markdown;
mod page;
mod pdf;
mod placeholder;
mod reader;
mod report;
#[cfg(test)]
pub(crate) mod tests;
mod warc;
mod wrap;

pub use document::Document;
pub use format::{DocumentType, Kind};
pub use isolation::isolate_pdfs;
pub use json::write_pages;
pub use page::page;
pub use reader::{check_start, may_hold_parses, read};
pub use report::{CorpusReport, SkipReason, SkippedDocuments};
