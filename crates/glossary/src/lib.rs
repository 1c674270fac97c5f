//! From a ranking to a dictionary in use: a reviewer's decisions, what they make of a ranking, and
//! the files in which terms leave.

pub mod decision;
mod dictionaries;
mod entry;
mod format;
mod headings;
pub mod import;
pub mod listing;
mod rerank;
mod sheets;
mod termbases;
#[cfg(test)]
mod tests;
mod workbook;

pub use format::{Exported, Format, Terms};
