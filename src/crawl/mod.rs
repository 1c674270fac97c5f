//! Fetches the pages that a log's users clicked. `schedule` runs a crawl, `visit` follows one URL,
//! `request` waits for a host's turn and retries, and `exchange` speaks HTTP, always through
//! `guard`. `Memory` is what outlasts a crawl.

mod answer;
mod compute;
mod crawler;
mod exchange;
mod guard;
mod memory;
mod networks;
mod queues;
mod report;
mod request;
mod robots;
mod schedule;
mod settings;
mod state;
mod visit;

pub use crawler::Crawler;
pub use guard::{Refusal, check_url, guarded_client, install_crypto};
pub use memory::{LocalMemory, Memory, Remembered, Validators};
pub use networks::Networks;
pub use settings::CrawlSettings;
