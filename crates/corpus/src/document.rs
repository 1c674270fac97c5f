//! A document or a page, reduced to text.

use serde::{Deserialize, Serialize};
use termsift_language::dependency::ParsedSentence;

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Document {
    /// A page's URL, or a document's id or file name.
    pub source: String,
    /// All the text that is mined, the title included. A line break ends a paragraph: no term spans
    /// one.
    pub text: String,
    /// The text of a page's links, which only the `domain-urls` baseline reads.
    pub anchors: Vec<String>,
    /// The parse that came with the document, if it was CoNLL-U.
    pub parse: Option<Vec<ParsedSentence>>,
}

impl Document {
    /// The title becomes the first line, unless the body already starts with it.
    pub fn new(source: impl Into<String>, title: &str, body: String) -> Self {
        let title = title.trim();
        let text = if body.trim_start().starts_with(title) {
            body
        } else {
            format!("{title}\n{body}")
        };
        Self {
            source: source.into(),
            text,
            ..Self::default()
        }
    }
}

/// Whether the document with this source is wanted.
pub type Keep<'a> = &'a (dyn Fn(&str) -> bool + Sync);
