//! The text that terms are mined from: a corpus, a log's pages, or the domain queries themselves.

use serde::{Deserialize, Serialize};

use crate::corpus::Document;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Material {
    pub documents: Vec<Document>,
    /// One for each document.
    pub origins: Vec<Origin>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Origin {
    /// How surely the document belongs to the field, above 0 and up to 1.
    pub weight: f32,
    /// The domain queries that led to it, by their place in the ranking.
    pub queries: Vec<u32>,
    /// Whether the document is the text of that one query.
    pub is_query: bool,
}
