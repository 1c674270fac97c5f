//! The HTTP API. Handlers parse, call and render, and carry their own OpenAPI notes.

mod access;
mod app;
mod evaluation;
mod events;
mod exports;
mod glossaries;
mod intake;
mod jobs;
mod logs;
mod operations;
mod problem;
mod results;
mod router;
mod spec;
mod terms;

pub use app::App;
pub use router::{document, router};
