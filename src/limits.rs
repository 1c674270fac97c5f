//! How much input termsift takes. The operator sets these; a request cannot.

use bytesize::ByteSize;

use crate::error::{Code, Error};

#[derive(Debug, Clone, Copy, clap::Args)]
#[command(next_help_heading = "Limits")]
pub struct Limits {
    /// Largest log after decompression
    #[arg(long, env = "TERMSIFT_MAX_LOG", value_name = "SIZE", default_value_t = Self::DEFAULT.max_log)]
    pub max_log: ByteSize,
    /// Largest set of documents or pages after decompression, and largest XLSX or Parquet log
    #[arg(long, env = "TERMSIFT_MAX_CORPUS", value_name = "SIZE", default_value_t = Self::DEFAULT.max_corpus)]
    pub max_corpus: ByteSize,
    /// Longest line of a log or a list
    #[arg(long, env = "TERMSIFT_MAX_LINE", value_name = "SIZE", default_value_t = Self::DEFAULT.max_line)]
    pub max_line: ByteSize,
    /// Largest list of seeds, words or terms
    #[arg(long, env = "TERMSIFT_MAX_LIST", value_name = "SIZE", default_value_t = Self::DEFAULT.max_list)]
    pub max_list: ByteSize,
    /// Most files in a zip archive
    #[arg(long, env = "TERMSIFT_MAX_ENTRIES", value_name = "N", default_value_t = Self::DEFAULT.max_entries)]
    pub max_entries: usize,
    /// Most seeds in a job
    #[arg(long, env = "TERMSIFT_MAX_SEEDS", value_name = "N", default_value_t = Self::DEFAULT.max_seeds)]
    pub max_seeds: usize,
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

/// The refusal for input past a limit. It names the limit and the setting, such as `--max-line`, that raises it.
pub fn exceeded(what: &str, limit: impl std::fmt::Display, setting: &str) -> Error {
    Code::LimitExceeded.because(format!("{what} is past the limit of {limit}; the operator can raise {setting}"))
}
