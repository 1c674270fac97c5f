//! Which part of a log too large for one machine is worth ranking? A Spark cluster builds the click
//! graph, spreads the seeds' scores, and returns the best queries with what the rest of the graph
//! adds to them. It never ranks.

#[cfg(feature = "spark")]
mod select;
#[cfg(feature = "spark")]
mod session;
mod settings;
#[cfg(feature = "spark")]
mod source;

#[cfg(feature = "spark")]
pub use select::neighbourhood;
pub use settings::SparkSettings;
#[cfg(not(feature = "spark"))]
pub use settings::neighbourhood;
