//! The steps of a job, which the command line and the workers both run: graph → queries → material → terms.

mod boundary;
mod clues;
mod evidence;
mod field;
mod gather;
mod material;
mod methods;
mod options;
pub mod outcome;
mod parsers;
mod queries;
mod query_scores;
mod rest;
mod seeds;
mod sweep;
mod terms;

pub use clues::Clue;
pub use field::FieldReport;
pub use gather::{
    Gathered, Obtained, addresses, crawled, from_corpus, from_crawled, from_log, from_supplied, supplied,
};
pub use material::Material;
pub use options::{Given, Method, Options, SparkFormat};
pub use outcome::{PageOutcome, PageStatus};
pub use parsers::Parsers;
pub use queries::{DomainQuery, Purpose, QueryRanking, WantedPage, rank_queries};
pub use query_scores::word_degree;
pub use seeds::{SeedReport, SeedStatus};
pub use sweep::{Sweep, SweepPoint};
pub use terms::{TermRanking, rank_terms};
