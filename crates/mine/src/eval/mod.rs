//! How good a ranking is, against a gold list; and plots of that and of convergence.

mod measures;
pub mod plot;

pub use measures::{AtRank, Evaluation, Gold};
