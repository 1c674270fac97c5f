//! How queries are to be ranked.

use termsift_rank::Spreading;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Scoring {
    /// Manifold ranking, made to work on real logs.
    Auto,
    /// Manifold ranking as published.
    Published,
}

#[derive(Debug, Clone, Copy)]
pub struct Settings<'a> {
    pub scoring: Scoring,
    /// Whether the whole log is the field, so that queries go by their searches.
    pub all_queries: bool,
    pub seeds: &'a [String],
    pub negative_seeds: &'a [String],
    /// Terms that a reviewer has accepted, which are further seeds.
    pub accepted: &'a [String],
    pub spreading: Spreading,
    /// The weight of shared users in the similarity of two queries. Shared URLs have the rest.
    pub user_weight: f64,
    /// How many of the best queries stand for the field, if the user has said.
    pub domain_queries: Option<u32>,
    /// How many people must have typed a query for it to be shown as evidence or as a suggestion.
    pub min_users: u32,
}
