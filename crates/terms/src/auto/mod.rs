//! The `auto` method's terms: a learned termhood, weighed by how much of each candidate is in the
//! field.
//!
//! `text` prepares the tokens, with `names`, `plurals` and `compounds`, and for queries `codes` and
//! `misspellings`. `shapes` finds the candidates. `termhood` runs the model on their `features`,
//! their `spelling` and their `relatives`. `relevance` weighs the text, `searches`, `typed` and
//! `site_names` add what a log says, and `abbreviations` and `headings` merge entries.

mod abbreviations;
mod codes;
mod compounds;
mod corpus;
pub mod features;
mod headings;
mod misspellings;
mod names;
mod parts;
mod plurals;
pub mod relatives;
mod relevance;
mod score;
mod searches;
pub mod shapes;
mod site_names;
pub mod spelling;
mod steering;
pub mod termhood;
pub mod text;
mod typed;

pub use corpus::{Corpus, TextKind};
pub use score::score;
pub use steering::Steering;
