//! The operator's limits on input, as flags.

use bytesize::ByteSize;
use termsift_input::limits::Limits;

#[derive(Debug, Clone, Copy, clap::Args)]
#[command(next_help_heading = "Limits")]
pub struct LimitFlags {
    /// Largest log after decompression
    #[arg(long, env = "TERMSIFT_MAX_LOG", value_name = "SIZE", default_value_t = Limits::DEFAULT.max_log)]
    max_log: ByteSize,
    /// Largest set of documents or pages after decompression, and largest XLSX or Parquet log
    #[arg(long, env = "TERMSIFT_MAX_CORPUS", value_name = "SIZE", default_value_t = Limits::DEFAULT.max_corpus)]
    max_corpus: ByteSize,
    /// Longest line of a log or a list
    #[arg(long, env = "TERMSIFT_MAX_LINE", value_name = "SIZE", default_value_t = Limits::DEFAULT.max_line)]
    max_line: ByteSize,
    /// Largest list of seeds, words or terms
    #[arg(long, env = "TERMSIFT_MAX_LIST", value_name = "SIZE", default_value_t = Limits::DEFAULT.max_list)]
    max_list: ByteSize,
    /// Most files in a zip archive
    #[arg(long, env = "TERMSIFT_MAX_ENTRIES", value_name = "N", default_value_t = Limits::DEFAULT.max_entries)]
    max_entries: usize,
    /// Most seeds in a job
    #[arg(long, env = "TERMSIFT_MAX_SEEDS", value_name = "N", default_value_t = Limits::DEFAULT.max_seeds)]
    max_seeds: usize,
}

impl From<LimitFlags> for Limits {
    fn from(flags: LimitFlags) -> Self {
        let LimitFlags {
            max_log,
            max_corpus,
            max_line,
            max_list,
            max_entries,
            max_seeds,
        } = flags;
        Self {
            max_log,
            max_corpus,
            max_line,
            max_list,
            max_entries,
            max_seeds,
        }
    }
}
