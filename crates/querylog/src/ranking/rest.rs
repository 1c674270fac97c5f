//! The rest of the log, against which terms are judged once the graph is gone: the queries outside
//! the field, and the titles of pages. A large log is sampled.

use serde::{Deserialize, Serialize};
use termsift_rank as rank;

use super::pages::{WantedPage, click_shares};
use crate::graph::ClickGraph;

/// This many of the best queries outside the field are all kept, since they are the likeliest to
/// hold its terms.
const NEAREST: usize = 30_000;
/// How many of the other queries, and how many of the titles, are kept.
const SAMPLED: usize = 70_000;

/// A query outside the field, or a page's title.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct OtherText {
    pub text: String,
    pub is_title: bool,
    /// To the field, from 0 to 1.
    pub relevance: f32,
    /// How many texts of the log it stands for.
    pub weight: f32,
}

/// An even sample of items that are in the order of their hashes, and how many items each stands
/// for.
fn sample(items: impl Iterator<Item = usize> + Clone) -> (impl Iterator<Item = usize>, f32) {
    let weight = (items.clone().count() as f32 / SAMPLED as f32).max(1.0);
    (items.take(SAMPLED), weight)
}

/// `field` has the queries inside the field.
pub fn other_queries(
    graph: &ClickGraph,
    field: &[(usize, f32)],
    scores: &[f64],
    relevance: &[f32],
) -> Vec<OtherText> {
    let mut is_taken = vec![false; scores.len()];
    field.iter().for_each(|&(query, _)| is_taken[query] = true);
    let mut nearest = rank::best(scores, 0.0, field.len() + NEAREST, |query| {
        graph.queries.get(query)
    });
    nearest.retain(|&(query, _)| !std::mem::replace(&mut is_taken[query], true));
    let other = |query: usize, weight: f32| OtherText {
        text: graph.queries.get(query).into(),
        is_title: false,
        relevance: relevance[query],
        weight: weight
            * graph
                .whole
                .as_ref()
                .map_or(1.0, |whole| whole.surroundings.mass(query)),
    };
    let (sampled, weight) = sample((0..scores.len()).filter(|&query| !is_taken[query]));
    nearest
        .into_iter()
        .map(|(query, _)| other(query, 1.0))
        .chain(sampled.map(|query| other(query, weight)))
        .collect()
}

/// The titles of the wanted pages and of the others, each as relevant as the queries that clicked
/// it.
pub fn titles(
    graph: &ClickGraph,
    wanted: &[(usize, WantedPage)],
    relevance: &[f32],
) -> Vec<OtherText> {
    let mut wanted: Vec<usize> = wanted.iter().map(|&(row, _)| row).collect();
    wanted.sort_unstable();
    let other = |row: usize, weight: f32| {
        let (_, title) = graph.titles.of(row)?;
        let (mass, clicks) = click_shares(graph, row, relevance);
        (clicks > 0.0).then(|| OtherText {
            text: title.into(),
            is_title: true,
            relevance: (mass / clicks) as f32,
            weight,
        })
    };
    let rows = graph.titles.rows.iter().map(|&row| row as usize);
    let (sampled, weight) = sample(rows.filter(|row| wanted.binary_search(row).is_err()));
    wanted
        .iter()
        .filter_map(|&row| other(row, 1.0))
        .chain(sampled.filter_map(|row| other(row, weight)))
        .collect()
}
