//! One file for each language.

pub mod chinese;
pub mod english;
