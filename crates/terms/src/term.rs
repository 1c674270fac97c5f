//! A ranked term with the evidence for it, gathered from the original text.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use termsift_corpus::Document;

use super::tokens::{Span, Tokens};

const CONTEXTS: usize = 3;
/// How far a context reaches on either side of the term, in bytes: 30 Chinese characters or 15
/// English words.
const REACH: usize = 90;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct Term {
    /// Counting from 1.
    pub rank: u32,
    /// The usual written form: in the singular and without the capitals of headings, if the text
    /// has it so.
    pub term: String,
    pub score: f32,
    /// Occurrences, variants included.
    pub frequency: u32,
    /// How many pages or documents it occurs in.
    pub pages: u32,
    /// With a log and `auto`: how often the field's queries that hold it were searched.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub searches: Option<u32>,
    /// What the score is made of. The names depend on the method.
    pub parts: BTreeMap<String, f32>,
    /// Other written forms, plurals, and abbreviations that the text defines, commonest first.
    pub variants: Vec<String>,
    /// How people mistype it in queries. No dictionary has these.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub misspellings: Vec<String>,
    pub contexts: Vec<Context>,
    /// The domain queries that led to it, best first.
    pub queries: Vec<String>,
    /// The term's features, packed, from which re-ranking learns. Empty for methods that have none.
    #[serde(skip)]
    pub profile: Vec<u8>,
}

/// One occurrence. `before`, `text` and `after` are consecutive parts of the source's text, as
/// written.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct Context {
    /// A page's URL, a document's id or file name, `query`, or `title` for a title without a URL.
    pub source: String,
    pub before: String,
    pub text: String,
    pub after: String,
    /// Where `text` starts in the source's text, in UTF-8 bytes.
    pub offset: u64,
    /// The best domain query whose searchers clicked this source.
    pub query: Option<String>,
}

/// A few occurrences that differ from each other, taken in the order given.
pub fn contexts(
    spans: impl Iterator<Item = Span>,
    tokens: &Tokens,
    documents: &[Document],
) -> Vec<(Span, Context)> {
    let mut found: Vec<(Span, Context)> = Vec::new();
    for span in spans.take(4 * CONTEXTS) {
        let document = &documents[tokens.document(span)];
        let at = tokens.bytes(span);
        let text = &document.text;
        let start = text.ceil_char_boundary(at.start.saturating_sub(REACH));
        let end = text.floor_char_boundary(at.end + REACH);
        let before = &text[start..at.start];
        let after = &text[at.end..end];
        let is_stop = |c: char| matches!(c, '\n' | '\r' | '。' | '！' | '？');
        let is_letter = |c: char| c.is_ascii_alphanumeric();
        let before = match before.rsplit_once(is_stop) {
            Some((_, sentence)) => sentence,
            None if text[..start].ends_with(is_letter) => before.trim_start_matches(is_letter),
            None => before,
        };
        let after = match after.split_inclusive(is_stop).next() {
            Some(sentence)
                if sentence.ends_with(is_stop) || !text[end..].starts_with(is_letter) =>
            {
                sentence
            }
            _ => after.trim_end_matches(is_letter),
        };
        let before = before.trim_start();
        let after = after.trim_end();
        if found.len() < CONTEXTS
            && !found
                .iter()
                .any(|(_, other)| other.before == before && other.after == after)
        {
            let context = Context {
                source: document.source.clone(),
                before: before.into(),
                offset: at.start as u64,
                text: text[at].into(),
                after: after.into(),
                query: None,
            };
            found.push((span, context));
        }
    }
    found
}
