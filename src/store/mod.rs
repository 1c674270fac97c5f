//! Everything that outlives a process: Postgres, and the storage for uploads. All SQL is in this
//! folder.

pub mod changes;
pub mod chunks;
pub mod crawl;
mod database;
pub mod decisions;
pub mod folders;
pub mod glossaries;
pub mod ids;
pub mod jobs;
pub mod keys;
mod object_errors;
pub mod objects;
mod pieces;
pub mod queue;
pub mod record;
pub mod results;
pub mod sweeps;
pub mod uploads;
pub mod webhooks;

pub use database::{connect, is_in_use, migrate, ping};
