//! The termsift program: its command line, service, web app, storage and crawler. To mine from
//! Rust, use the crate `termsift-mine`. ARCHITECTURE.md shows how the parts fit.

pub mod api;
pub mod cli;
pub mod crawl;
pub mod error;
pub mod jobs;
pub mod options;
pub mod postgres;
pub mod spark;
pub mod store;
pub mod ui;
