//! Dependency parses, as a parser makes them and as CoNLL-U brings them.

use std::ops::Range;

use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct ParsedWord {
    /// Where the word stands in its document's text, in bytes.
    pub span: Range<usize>,
    /// The universal part of speech, or empty if the source has none.
    pub upos: String,
    /// The part of speech in the parser's own tag set, or empty if the source has none.
    pub xpos: String,
    /// The index of the word's head in the sentence. The root has none.
    pub head: Option<usize>,
    /// The relation to the head, in the parser's own label set.
    pub relation: String,
}

pub type ParsedSentence = Vec<ParsedWord>;
