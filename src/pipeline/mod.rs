//! The steps of a job, which the command line and the workers both run: graph → queries → material → terms.

mod material;
mod methods;
mod options;
mod outcome;
mod queries;
mod query_scores;
mod seeds;
mod terms;

pub use material::{Matcher, Material, Obtained, addresses};
pub use options::{Given, Method, Options};
pub use outcome::{PageOutcome, PageStatus};
pub use queries::{DEFAULT_DOMAIN_QUERIES, DomainQuery, QueryRanking, WantedPage, rank_queries};
pub use seeds::{SeedReport, SeedStatus};
pub use terms::{TermRanking, rank_terms};
