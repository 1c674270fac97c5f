//! From bytes to words: decoding, folding, segmenting, tagging and parsing.

pub mod american;
pub mod decode;
pub mod dependency;
pub mod english;
pub mod fold;
pub mod general;
pub mod input;
pub mod list;
pub mod parser;
pub mod segment;
pub mod stop_words;
pub mod strings;
pub mod tag;
pub mod url;
pub mod zipped;
