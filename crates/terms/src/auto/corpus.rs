//! The texts that `auto` mines, and what is known of each.

use serde::{Deserialize, Serialize};
use termsift_language::{language::Language, segment::Segmenter};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum TextKind {
    /// A document or a page.
    Prose,
    /// A page's title in a log.
    Title,
    Query,
}

pub struct Corpus<'a> {
    pub texts: &'a [&'a str],
    pub languages: &'a [Language],
    pub kinds: &'a [TextKind],
    /// How many people typed each text, and 0 for one that is no query. Empty if none is.
    pub people: &'a [u32],
    pub segmenter: Segmenter<'a>,
}

impl Corpus<'_> {
    pub fn is_query(&self, document: usize) -> bool {
        self.people.get(document).is_some_and(|&people| people > 0)
    }
}
