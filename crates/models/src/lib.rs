//! The learned models of termhood: what they are made of, their file format, and those that are
//! part of the program. docs/model.md is their card, and `training/` makes them.

mod embedded;
mod file;
mod linear;
pub mod spacy;
pub mod tagger;
mod termhood;
mod trees;

pub use embedded::{embedded, embedded_names};
pub use file::{FeatureNames, ModelFile};
pub use linear::{Linear, sigmoid};
pub use termhood::{Model, SpellingClassifiers};
pub use trees::{DEPTH, Split, Tree, Trees};
