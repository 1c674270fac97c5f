//! Runs the pipeline's steps durably: takes jobs in, works them off the queue, and tidies up after them.

mod checkpoint;
pub mod compute;
pub mod crawl_memory;
mod janitor;
mod memory;
pub mod review;
mod service;
mod steps;
pub mod submission;
mod webhooks;
mod worker;

pub use service::{Service, Settings};
