//! From bytes to words: decoding, folding, segmenting, tagging and parsing.

pub mod decode;
pub mod dependency;
pub mod english;
pub mod fold;
pub mod input;
pub mod list;
pub mod segment;
pub mod strings;
pub mod url;
