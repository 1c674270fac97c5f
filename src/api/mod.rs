//! The HTTP API. Handlers parse, call and render, and carry their own OpenAPI notes.

mod access;
mod events;
mod intake;
mod jobs;
mod logs;
mod operations;
mod problem;
mod results;
mod router;
mod spec;

pub use access::LOCAL_OWNER;
pub use router::{App, document, router};
