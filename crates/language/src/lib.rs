//! From text to words: folding, segmenting, and a pack for each language.

mod american;
pub mod dependency;
pub mod english;
pub mod fold;
pub mod foreign;
pub mod general;
pub mod inflection;
pub mod language;
pub mod list;
pub mod pack;
mod packs;
pub mod segment;
pub mod stop_words;
pub mod tag;
pub mod word_list;
