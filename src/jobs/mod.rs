//! Runs plans durably: takes jobs in, works them off the queue, and tidies up after them.

mod asking;
mod background;
mod checkpoint;
pub mod compute;
pub mod crawl_memory;
mod janitor;
mod memory;
mod planning;
pub mod review;
mod service;
mod steps;
pub mod submission;
mod webhooks;
mod worker;

pub use service::{Service, Settings};
