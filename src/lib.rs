//! termsift finds a field's terms in a search click log or in documents. ARCHITECTURE.md shows how data moves through
//! these modules.

pub mod api;
pub mod cli;
pub mod corpus;
pub mod crawl;
pub mod error;
pub mod eval;
pub mod export;
pub mod jobs;
pub mod limits;
pub mod models;
pub mod pipeline;
pub mod progress;
pub mod querylog;
pub mod rank;
pub mod spark;
pub mod store;
pub mod terms;
pub mod text;
pub mod ui;
