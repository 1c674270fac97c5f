//! The pages that the field's queries led to, and how surely each belongs to the field.

use serde::{Deserialize, Serialize};
use termsift_input::url;
use termsift_rank::Chance;

use super::{
    boundary::INSIDE,
    places::Places,
    settings::{Scoring, Settings},
};
use crate::{graph::ClickGraph, titles::page_name};

/// A page is not worth fetching if less than this share of its clicks came from the field.
const LEAST_PAGE_WEIGHT: f64 = 0.15;
/// Nor is it if the relevance of the field's queries that clicked it adds up to less than this, as
/// that of one query at the very boundary does.
const LEAST_PAGE_EVIDENCE: f32 = 2.0 / 3.0;
/// How many of the queries that led to a page are remembered.
const QUERIES_PER_PAGE: usize = 8;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct WantedPage {
    pub key: u64,
    /// As the log has it. Empty for a page that the log knows by its title alone.
    pub url: String,
    /// The log's title for it. A page that has one is not fetched.
    pub title: Option<String>,
    /// How surely the page belongs to the field, above 0 and up to 1.
    pub weight: f32,
    /// The best domain queries that clicked it, by their place in the ranking.
    pub queries: Vec<u32>,
}

/// The relevance that a page's clicks add up to, and their number.
pub(super) fn click_shares(graph: &ClickGraph, row: usize, relevance: &[f32]) -> (f64, f64) {
    let Some(clicks) = graph.urls.outer_view(row) else {
        return (0.0, 0.0);
    };
    let mass = clicks
        .iter()
        .map(|(query, &count)| f64::from(count) * f64::from(relevance[query]))
        .sum();
    let absent = graph.whole.as_ref().map(|whole| &whole.other_clicks[row]);
    (
        mass,
        clicks
            .data()
            .iter()
            .chain(absent)
            .map(|&count| f64::from(count))
            .sum(),
    )
}

/// Best first, each with its row among the graph's URLs.
pub(super) fn wanted_pages(
    graph: &ClickGraph,
    places: &Places,
    relevance: &[f32],
    settings: &Settings,
) -> Vec<(usize, WantedPage)> {
    if graph.url_texts.is_none() && graph.titles.rows.is_empty() {
        return Vec::new();
    }
    let edges: Vec<(usize, u32)> = places.edges(&graph.urls).collect();
    let chance = Chance::new(
        relevance,
        graph.whole.as_ref().map(|whole| &whole.surroundings),
    );
    let mut pages = Vec::new();
    for same in edges.chunk_by(|a, b| a.0 == b.0) {
        let row = same[0].0;
        let (mass, clicks) = click_shares(graph, row, relevance);
        // One click more is assumed, off the field, so that a single stray click does not make a
        // page sure. The published methods take every clicked page alike.
        let Some(clicked) = graph.urls.outer_view(row) else {
            continue;
        };
        let of_field = clicked
            .iter()
            .map(|(query, _)| relevance[query])
            .filter(|&relevance| relevance >= INSIDE);
        let weight = match settings.scoring {
            Scoring::Auto
                if settings.domain_queries.is_none()
                    && of_field.sum::<f32>() < LEAST_PAGE_EVIDENCE =>
            {
                0.0
            }
            Scoring::Auto => {
                f64::from(chance.discount((mass / (clicks + 1.0)) as f32, clicked.nnz() as f32))
            }
            _ => 1.0,
        };
        let (url, title) = match (graph.titles.of(row), &graph.url_texts) {
            _ if weight < LEAST_PAGE_WEIGHT => continue,
            (Some((url, title)), _) => (url, Some(title.to_owned())),
            (None, Some(urls)) => (urls.get(row), None),
            (None, None) => continue,
        };
        let mut queries: Vec<u32> = same.iter().map(|&(_, place)| place).collect();
        queries.sort_unstable();
        queries.truncate(QUERIES_PER_PAGE);
        let key = url::key(&page_name(url, title.as_deref().unwrap_or_default()));
        pages.push((
            mass * weight,
            row,
            WantedPage {
                key,
                url: url.into(),
                title,
                weight: weight as f32,
                queries,
            },
        ));
    }
    pages.sort_by(|a, b| b.0.total_cmp(&a.0));
    pages
        .into_iter()
        .map(|(_, row, page)| (row, page))
        .collect()
}
