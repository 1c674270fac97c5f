//! Finds the seeds in a log, and says which of them are of no use and what might be typed instead.

use std::collections::BTreeMap;

use aho_corasick::AhoCorasick;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use termsift_input::{
    error::{Code, Result},
    strings::Strings,
};
use termsift_language::{
    fold::{fold, fold_into},
    segment::is_whole,
};
use termsift_rank as rank;

use crate::graph::ClickGraph;

/// Suggestions cost a pass over the queries for each seed, so only the first few seeds get them.
const SEEDS_WITH_SUGGESTIONS: usize = 5;
const SUGGESTIONS: usize = 5;
const NAMED_IN_A_MESSAGE: usize = 10;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
pub enum SeedStatus {
    /// A logged query, linked to others.
    Found,
    /// Not a usable query itself, but part of some, which stand in for it.
    Contained,
    /// A logged query that shares no user or URL with another.
    Isolated,
    Missing,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct SeedReport {
    pub seed: String,
    pub status: SeedStatus,
    /// How many logged queries it seeds.
    pub queries: u64,
    /// Logged queries that resemble a seed that is missing or isolated.
    pub suggestions: Vec<String>,
}

impl SeedReport {
    pub(super) fn is_usable(&self) -> bool {
        matches!(self.status, SeedStatus::Found | SeedStatus::Contained)
    }
}

/// For each seed, the queries that contain it.
pub fn containing<'a>(
    graph: &ClickGraph,
    seeds: impl Iterator<Item = &'a String>,
) -> Result<Vec<Vec<u32>>> {
    holders(&graph.queries, seeds)
}

/// For each seed, the queries that sent most of their clicks to pages whose titles contain it.
pub fn titled_with<'a>(
    graph: &ClickGraph,
    seeds: impl Iterator<Item = &'a String>,
) -> Result<Vec<Vec<u32>>> {
    if graph.titles.rows.is_empty() {
        return Ok(Vec::new());
    }
    let mut clicks = vec![0.0; graph.queries.len()];
    graph
        .urls
        .indices()
        .iter()
        .zip(graph.urls.data())
        .for_each(|(&query, count)| clicks[query as usize] += count);
    let queries_of = |titles: Vec<u32>| {
        let mut there: BTreeMap<usize, f32> = BTreeMap::new();
        for page in titles.iter().filter_map(|&at| {
            graph
                .urls
                .outer_view(graph.titles.rows[at as usize] as usize)
        }) {
            page.iter()
                .for_each(|(query, count)| *there.entry(query).or_default() += count);
        }
        there
            .into_iter()
            .filter(|&(query, there)| 2.0 * there > clicks[query])
            .map(|(query, _)| query as u32)
            .collect()
    };
    Ok(holders(&graph.titles.texts, seeds)?
        .into_iter()
        .map(queries_of)
        .collect())
}

/// For each seed, the places of the texts that contain it.
fn holders<'a>(texts: &Strings, seeds: impl Iterator<Item = &'a String>) -> Result<Vec<Vec<u32>>> {
    let seeds: Vec<String> = seeds.map(|seed| fold(seed)).collect();
    // The prefilter takes the bytes of Chinese characters for rare, and so stops at nearly all of
    // them.
    let automaton = AhoCorasick::builder().prefilter(false).build(&seeds);
    let automaton = automaton
        .map_err(|error| Code::LimitExceeded.because(format!("the seeds are too long: {error}")))?;
    let places = (0..if seeds.is_empty() { 0 } else { texts.len() }).into_par_iter();
    let matches = places.fold(
        <(String, Vec<_>)>::default,
        |(mut folded, mut found), place| {
            fold_into(texts.get(place), &mut folded);
            if !automaton.is_match(&folded) {
                return (folded, found);
            }
            let whole = automaton
                .find_overlapping_iter(&folded)
                .filter(|at| is_whole(&folded, at.start(), at.end()));
            found.extend(whole.map(|at| (at.pattern().as_usize(), place as u32)));
            (folded, found)
        },
    );
    let mut by_seed = vec![Vec::new(); seeds.len()];
    for (seed, place) in matches
        .map(|(_, found)| found)
        .collect::<Vec<_>>()
        .into_iter()
        .flatten()
    {
        if by_seed[seed].last() != Some(&place) {
            by_seed[seed].push(place);
        }
    }
    Ok(by_seed)
}

/// Adds suggestions, from the queries that `may_show` allows, and returns warnings; or fails if no
/// seed is usable.
pub fn diagnose(
    reports: &mut [SeedReport],
    graph: &ClickGraph,
    may_show: impl Fn(usize) -> bool + Sync,
) -> Result<Vec<String>> {
    for report in reports
        .iter_mut()
        .filter(|report| !report.is_usable())
        .take(SEEDS_WITH_SUGGESTIONS)
    {
        report.suggestions = resembling(&report.seed, graph, &may_show);
    }
    let describe = |status, problem: &str| {
        let named: Vec<String> = reports
            .iter()
            .filter(|report| report.status == status)
            .map(name_with_suggestions)
            .collect();
        let more = named
            .len()
            .checked_sub(NAMED_IN_A_MESSAGE + 1)
            .map_or(String::new(), |more| format!(" and {} more", more + 1));
        (!named.is_empty()).then(|| {
            format!(
                "{problem}: {}{more}",
                named[..named.len().min(NAMED_IN_A_MESSAGE)].join("; ")
            )
        })
    };
    let missing = describe(SeedStatus::Missing, "seeds missing from the log");
    let isolated = describe(
        SeedStatus::Isolated,
        "seeds isolated in the log, sharing no user or URL with another query",
    );
    let warnings: Vec<String> = missing.into_iter().chain(isolated).collect();
    if reports.is_empty() || reports.iter().any(SeedReport::is_usable) {
        return Ok(warnings);
    }
    Err(Code::NoUsableSeeds.because(format!(
        "no seed is usable, so choose some that the log holds. {}",
        warnings.join(". ")
    )))
}

fn name_with_suggestions(report: &SeedReport) -> String {
    match &report.suggestions[..] {
        [] => report.seed.clone(),
        suggestions => format!("{} (the log has {})", report.seed, suggestions.join(", ")),
    }
}

/// The queries closest to a seed by the Dice coefficient of their characters and pairs of
/// characters.
fn resembling(
    seed: &str,
    graph: &ClickGraph,
    may_show: &(impl Fn(usize) -> bool + Sync),
) -> Vec<String> {
    // A single letter says nothing of a word, where a single Chinese character does.
    fn grams(text: &str) -> impl Iterator<Item = (char, char)> {
        text.chars()
            .zip(text.chars().skip(1))
            .chain(text.chars().filter(|c| !c.is_ascii()).map(|c| (c, '\0')))
    }
    let seed = fold(seed);
    let mut wanted: Vec<_> = grams(&seed).collect();
    wanted.sort_unstable();
    let closeness = |folded: &mut String, query: usize| {
        if !may_show(query) {
            return 0.0;
        }
        fold_into(graph.queries.get(query), folded);
        let shared = grams(folded)
            .filter(|gram| wanted.binary_search(gram).is_ok())
            .count()
            .min(wanted.len());
        let dice = 2.0 * shared as f64 / (wanted.len() + grams(folded).count()).max(1) as f64;
        if *folded == seed { 0.0 } else { dice }
    };
    let scores: Vec<f64> = (0..graph.queries.len())
        .into_par_iter()
        .map_init(String::new, closeness)
        .collect();
    let best = rank::best(&scores, 0.3, SUGGESTIONS, |query| graph.queries.get(query));
    best.into_iter()
        .map(|(query, _)| graph.queries.get(query).to_owned())
        .collect()
}
