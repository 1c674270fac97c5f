//! Tests of the whole product, against the real program, real Postgres and real sockets. They form
//! one binary, so that they link once.

mod access;
mod callers;
mod cells;
mod command_line;
mod crawl;
mod crawl_memory;
mod durability;
mod example_site;
mod import_circles;
mod jobs;
mod manual;
mod many_workers;
mod methods;
mod misbehaving_site;
mod privacy;
mod review;
mod servers;
#[cfg(feature = "spark")]
mod spark;
mod structure;
mod support;
mod upgrades;
