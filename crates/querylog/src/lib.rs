//! Who searched for what, and clicked where: reads logs in their many layouts into one click graph.

mod blocks;
pub mod bots;
mod builder;
pub mod chunks;
mod columns;
mod context;
mod dates;
mod delimited;
mod edges;
mod graph;
mod header;
mod json;
mod layout;
pub mod neighbourhood;
mod parquet;
pub mod ranking;
mod read;
mod records;
mod report;
mod rows;
mod titles;
mod ubi;
mod ubi_join;
mod url_texts;
mod workbook;

pub use builder::Keep;
pub use columns::Columns;
pub use context::ReadOptions;
pub use dates::{DateFilter, DateOrder, ambiguous_date};
pub use graph::ClickGraph;
pub use header::Header;
pub use layout::LogFormat;
pub use read::{check_start, read};
pub use report::{FileReport, LogReport, Selected, SkipReason, Skipped, Tally};
pub use rows::{MISSING, NO_QUERY};

#[cfg(test)]
mod tests;
