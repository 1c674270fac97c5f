//! How much input termsift takes. The operator sets these; a request cannot.

use bytesize::ByteSize;

use crate::error::{Code, Error};

#[derive(Debug, Clone, Copy)]
pub struct Limits {
    /// Largest log after decompression
    pub max_log: ByteSize,
    /// Largest set of documents or pages after decompression, and largest XLSX or Parquet log
    pub max_corpus: ByteSize,
    /// Longest line of a log or a list
    pub max_line: ByteSize,
    /// Largest list of seeds, words or terms
    pub max_list: ByteSize,
    /// Most files in a zip archive
    pub max_entries: usize,
    /// Most seeds in a job
    pub max_seeds: usize,
}

impl Default for Limits {
    fn default() -> Self {
        Self::DEFAULT
    }
}

impl Limits {
    pub const DEFAULT: Self = Self {
        max_log: ByteSize::gib(32),
        max_corpus: ByteSize::gib(2),
        max_line: ByteSize::mib(1),
        max_list: ByteSize::mib(64),
        max_entries: 200_000,
        max_seeds: 100_000,
    };
}

/// The refusal for input past a limit. It names the limit and the setting, such as `--max-line`,
/// that raises it.
pub fn exceeded(what: &str, limit: impl std::fmt::Display, setting: &str) -> Error {
    Code::LimitExceeded.because(format!(
        "{what} is past the limit of {limit}; the operator can raise {setting}"
    ))
}
