//! From bytes to words: decoding, folding, segmenting, tagging and parsing.

mod american;
pub mod decode;
pub mod dependency;
pub mod english;
pub mod fold;
pub mod foreign;
pub mod general;
pub mod inflection;
pub mod input;
pub mod language;
pub mod list;
pub mod pack;
pub mod parser;
pub mod segment;
pub mod stop_words;
pub mod strings;
pub mod tag;
pub mod tagger;
pub mod url;
pub mod word_list;
pub mod zipped;
