//! Where the field ends. A query is inside if it holds a seed, or if enough of its words and
//! clicked pages are those of the queries that score as well as such ones. A shared user is too
//! little: one person searches for many things.

use termsift_rank::{self as rank, Beyond, Links};

use crate::graph::ClickGraph;

/// The least relevance of a query inside the field.
pub const INSIDE: f32 = 0.5;
/// The support, by words and pages together, that puts a query inside: half of what a query has
/// whose one word is shared with one query that holds a seed, and with no other.
const ENOUGH_SUPPORT: f32 = 0.25;

/// Each query's relevance to the field, from 0 to 1. Queries with a positive `prior` are those that
/// hold a seed.
pub fn relevance(graph: &ClickGraph, words: &Links, prior: &[f64], scores: &[f64]) -> Vec<f32> {
    let holds_seed = |query: usize| prior[query] > 0.0 && scores[query] > 0.0;
    let mut of_holders: Vec<f64> = (0..scores.len())
        .filter(|&query| holds_seed(query))
        .map(|at| scores[at])
        .collect();
    if of_holders.is_empty() {
        return vec![0.0; scores.len()];
    }
    let middle = (of_holders.len() - 1) / 2;
    let (_, &mut typical, _) = of_holders.select_nth_unstable_by(middle, f64::total_cmp);
    let nearness = |query: usize| {
        if holds_seed(query) {
            1.0
        } else {
            (scores[query] / typical).clamp(0.0, 1.0) as f32
        }
    };
    let nearness: Vec<f32> = (0..scores.len()).map(nearness).collect();

    let whole = graph.whole.as_ref().map(|whole| &whole.surroundings);
    let (by_words, by_pages) = rayon::join(
        || rank::support(words, &nearness, whole.zip(Some(&Beyond::default()))),
        || {
            rank::support(
                &graph.urls,
                &nearness,
                whole.map(|whole| (whole, &whole.sides[1])),
            )
        },
    );
    let relevance = |query: usize| match by_words[query] + by_pages[query] {
        _ if holds_seed(query) => 1.0,
        _ if scores[query] <= 0.0 => 0.0,
        support if support < ENOUGH_SUPPORT => INSIDE * support / ENOUGH_SUPPORT,
        support => (INSIDE + (support - ENOUGH_SUPPORT)).min(1.0),
    };
    (0..scores.len()).map(relevance).collect()
}

/// Scales down the scores outside the field, all alike, until none is above one inside. The field
/// is then the top of the ranking.
pub fn put_field_first(scores: &mut [f64], relevance: &[f32]) {
    let scores_where = |inside: bool| {
        let scored = scores.iter().zip(relevance);
        scored
            .filter(move |&(_, &relevance)| (relevance >= INSIDE) == inside)
            .map(|(&score, _)| score)
    };
    let lowest_inside = scores_where(true).fold(f64::INFINITY, f64::min);
    let highest_outside = scores_where(false).fold(f64::MIN_POSITIVE, f64::max);
    let scale = (0.99 * lowest_inside / highest_outside).min(1.0);
    for (score, _) in scores
        .iter_mut()
        .zip(relevance)
        .filter(|&(_, &relevance)| relevance < INSIDE)
    {
        *score *= scale;
    }
}
