//! The text that terms are mined from: a corpus, a log's pages or their titles, or the domain
//! queries themselves.

use serde::{Deserialize, Serialize};
use termsift_corpus::Document;
use termsift_querylog::ranking::DomainQuery;
use termsift_terms::auto::TextKind;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Material {
    pub documents: Vec<Document>,
    /// One for each document.
    pub origins: Vec<Origin>,
}

impl Material {
    /// The documents that are no queries. They come first.
    pub fn pages(&self) -> &[Document] {
        &self.documents[..self.origins.partition_point(|origin| !origin.is_query())]
    }

    /// How many people typed each document, and 0 for one that is no query. Empty if none is.
    pub(super) fn people(&self, queries: &[DomainQuery]) -> Vec<u32> {
        if !self.origins.iter().any(Origin::is_query) {
            return Vec::new();
        }
        let people = |origin: &Origin| queries[origin.queries[0] as usize].people.max(1);
        self.origins
            .iter()
            .map(|origin| if origin.is_query() { people(origin) } else { 0 })
            .collect()
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Origin {
    /// How surely the document belongs to the field, above 0 and up to 1.
    pub weight: f32,
    /// The domain queries that led to it, by their place in the ranking.
    pub queries: Vec<u32>,
    pub kind: TextKind,
}

impl Origin {
    /// Whether the document is the text of its one query.
    pub fn is_query(&self) -> bool {
        self.kind == TextKind::Query
    }
}
