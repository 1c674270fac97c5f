//! Ranks a log's queries from the seeds, finds where the field ends, and lists the pages that it
//! led to.

mod boundary;
mod clues;
mod field;
mod pages;
mod places;
mod queries;
mod rest;
mod scores;
mod seeds;
mod settings;

pub use clues::{Clue, MOST_CLUES};
pub use field::FieldReport;
pub use pages::WantedPage;
pub use queries::{DomainQuery, Purpose, QueryRanking, rank_queries, remove_bots};
pub use rest::OtherText;
pub use scores::word_degree;
pub use seeds::{SeedReport, SeedStatus};
pub use settings::{Scoring, Settings};
