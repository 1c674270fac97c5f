//! The embedded database: finds the installed PostgreSQL, and runs it as a child process. What is
//! kept in it is the business of `store`.

mod cluster;
mod programs;

pub use cluster::Cluster;
