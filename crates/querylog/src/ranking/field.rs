//! What a job says of its field: how large it is and, if it is small, which further seeds would
//! widen it.

use std::collections::BTreeSet;

use hashbrown::HashSet;
use serde::{Deserialize, Serialize};
use termsift_input::error::Result;
use termsift_language::{
    fold::fold,
    segment::{Class, contains_whole},
    stop_words::content_words,
};

use super::{boundary::INSIDE, seeds::containing, settings::Settings};
use crate::graph::ClickGraph;

/// A field is small if it has fewer queries than this, and less than a tenth of the log's.
const SMALL: usize = 100;
const SUGGESTIONS: usize = 8;
/// A word is suggested only if the queries that hold it have this mean relevance.
const LEAST_RELEVANCE: f32 = 0.25;

/// The part of a log that the seeds mark out.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct FieldReport {
    /// How many queries are inside it. They come first in the ranking of queries.
    pub queries: u64,
    /// Whether it has too few queries to give many terms.
    pub is_small: bool,
    /// For a small field: words of its queries that would lead to more. At least `min_users` users
    /// typed each.
    pub suggested_seeds: Vec<String>,
}

impl FieldReport {
    pub(super) fn new(graph: &ClickGraph, relevance: &[f32], settings: &Settings) -> Result<Self> {
        let inside: Vec<usize> = (0..relevance.len())
            .filter(|&query| relevance[query] >= INSIDE)
            .collect();
        let is_small = inside.len() < SMALL && 10 * inside.len() < relevance.len();
        let mut report = Self {
            queries: inside.len() as u64,
            is_small,
            suggested_seeds: Vec::new(),
        };
        if is_small {
            report.suggested_seeds = further_seeds(graph, &inside, relevance, settings)?;
        }
        Ok(report)
    }

    pub(super) fn warning(&self) -> Option<String> {
        let advice = match &self.suggested_seeds[..] {
            [] => "add seeds for its other topics, or give a longer log".into(),
            words => format!(
                "to widen it, add as seeds those of these that belong to it: {}",
                words.join(", ")
            ),
        };
        self.is_small.then(|| {
            format!(
                "the field is small, with only {} of the log's queries; {advice}",
                self.queries
            )
        })
    }
}

/// The words that lean to the field, and that queries outside it hold too.
fn further_seeds(
    graph: &ClickGraph,
    inside: &[usize],
    relevance: &[f32],
    settings: &Settings,
) -> Result<Vec<String>> {
    let given: Vec<String> = settings
        .seeds
        .iter()
        .chain(settings.negative_seeds)
        .map(|seed| fold(seed))
        .collect();
    let mut words = BTreeSet::new();
    for query in inside.iter().map(|&query| fold(graph.queries.get(query))) {
        words.extend(content_words(&query).into_iter().map(String::from));
    }
    words.retain(|word| {
        Class::of(word) != Class::Number && !given.iter().any(|seed| contains_whole(seed, word))
    });

    let mut leaning = Vec::new();
    for (word, holders) in words.iter().zip(containing(graph, words.iter())?) {
        let of_holders = || holders.iter().map(|&query| relevance[query as usize]);
        let total: f32 = of_holders().sum();
        let mean = total / holders.len() as f32;
        if mean >= LEAST_RELEVANCE && of_holders().any(|relevance| relevance < INSIDE) {
            leaning.push((total * mean, word, holders));
        }
    }
    leaning.sort_by(|a, b| b.0.total_cmp(&a.0));
    let public = leaning
        .into_iter()
        .filter(|(_, _, holders)| is_public(graph, holders, settings.min_users as usize));
    Ok(public
        .take(SUGGESTIONS)
        .map(|(_, word, _)| word.clone())
        .collect())
}

/// Whether that many people typed one or other of these queries.
fn is_public(graph: &ClickGraph, queries: &[u32], min_users: usize) -> bool {
    if !graph.has_users() {
        return queries
            .iter()
            .map(|&query| graph.searches[query as usize] as usize)
            .sum::<usize>()
            >= min_users;
    }
    let queries: HashSet<u32> = queries.iter().copied().collect();
    let users = graph
        .users
        .outer_iterator()
        .filter(|user| user.indices().iter().any(|query| queries.contains(query)));
    users.take(min_users).count() == min_users
}
