//! The ways in which a log's queries are scored: as published, by `auto`, and by popularity alone.

use termsift_input::{error::Result, progress::Progress};
use termsift_rank::{Convergence, Links, Operator, Side, Surroundings, Weighting};

use super::{
    boundary,
    clues::{self, Group, HOLDERS_MASS},
    seeds::{SeedReport, SeedStatus, containing, titled_with},
    settings::Settings,
};
use crate::{graph::ClickGraph, neighbourhood::Whole};

/// The weight of shared words in a log where no two queries share a URL. It falls as the log grows
/// denser, where words would do harm.
const WORD_WEIGHT: f64 = 0.3;

pub struct QueryScores {
    pub scores: Vec<f64>,
    /// How surely each query belongs to the field, from 0 to 1.
    pub relevance: Vec<f32>,
    pub seeds: Vec<SeedReport>,
    pub convergence: Option<Convergence>,
}

fn click_sides<'a>(
    graph: &'a ClickGraph,
    settings: &Settings,
    weighting: Weighting,
) -> Vec<Side<'a>> {
    let user_weight = if graph.has_users() {
        settings.user_weight
    } else {
        0.0
    };
    vec![
        Side {
            links: &graph.users,
            weight: user_weight,
            weighting,
        },
        Side {
            links: &graph.urls,
            weight: 1.0 - user_weight,
            weighting,
        },
    ]
}

fn word_side<'a>(graph: &ClickGraph, words: &'a Links) -> Side<'a> {
    Side {
        links: words,
        weight: WORD_WEIGHT * graph.unlinked_share(),
        weighting: Weighting::LogIdf,
    }
}

fn operator(graph: &ClickGraph, sides: &[Side]) -> Operator {
    match &graph.whole {
        Some(whole) => whole.surroundings.operator(sides),
        None => Operator::new(graph.queries.len(), sides),
    }
}

/// The mean degree that shared words give a query under `auto`, from a graph that is only a sample
/// of the queries.
pub fn word_degree(sample: &ClickGraph, progress: &Progress) -> Result<f64> {
    let Some(Whole { surroundings, .. }) = &sample.whole else {
        return Ok(0.0);
    };
    let alone = Surroundings {
        sides: Vec::new(),
        degrees: vec![0.0; sample.queries.len()],
        ..surroundings.clone()
    };
    Ok(alone
        .operator(&[word_side(sample, &sample.word_links(progress)?)])
        .volume
        / f64::from(alone.items))
}

fn report(seed: &str, status: SeedStatus, queries: usize) -> SeedReport {
    SeedReport {
        seed: seed.into(),
        status,
        queries: queries as u64,
        suggestions: Vec::new(),
    }
}

/// Most accepted terms are in no query, which is no fault, so they are reported only where no seed
/// is of use.
fn stand_ins(mut accepted: Vec<SeedReport>, seeds: &[SeedReport]) -> Vec<SeedReport> {
    if accepted.iter().any(SeedReport::is_usable) {
        accepted.retain(SeedReport::is_usable);
    }
    accepted.truncate(if seeds.iter().any(SeedReport::is_usable) {
        0
    } else {
        20
    });
    accepted
}

pub fn published(
    graph: &ClickGraph,
    settings: &Settings,
    progress: &Progress,
) -> Result<QueryScores> {
    let operator = operator(graph, &click_sides(graph, settings, Weighting::Counts));
    let mut prior = vec![0.0; graph.queries.len()];
    let mut place = |seed: &String| match graph.find(seed) {
        None => report(seed, SeedStatus::Missing, 0),
        Some(query) => {
            prior[query] = 1.0;
            report(
                seed,
                if operator.is_isolated(query) {
                    SeedStatus::Isolated
                } else {
                    SeedStatus::Found
                },
                1,
            )
        }
    };
    let mut seeds: Vec<SeedReport> = settings.seeds.iter().map(&mut place).collect();
    seeds.extend(stand_ins(
        settings.accepted.iter().map(place).collect(),
        &seeds,
    ));
    let (scores, convergence) = operator.solve(&prior, settings.spreading.exactly(), progress)?;
    let highest = scores.iter().copied().fold(f64::MIN_POSITIVE, f64::max);
    let relevance = scores
        .iter()
        .map(|score| (score / highest).max(0.0) as f32)
        .collect();
    Ok(QueryScores {
        scores,
        relevance,
        seeds,
        convergence: Some(convergence),
    })
}

/// For a log that is all one field.
pub fn popularity(graph: &ClickGraph) -> QueryScores {
    let scores = graph
        .searches
        .iter()
        .map(|&searches| f64::from(searches))
        .collect();
    QueryScores {
        scores,
        relevance: vec![1.0; graph.searches.len()],
        seeds: Vec::new(),
        convergence: None,
    }
}

/// Manifold ranking, made to work on real logs: edges are damped and weighted by rarity, a sparse
/// log is also linked by the words of its queries, and each score is divided by what the query
/// would score whatever the seeds.
pub fn auto(graph: &ClickGraph, settings: &Settings, progress: &Progress) -> Result<QueryScores> {
    let words = graph.word_links(progress)?;
    let mut sides = click_sides(graph, settings, Weighting::LogIdf);
    sides.push(word_side(graph, &words));
    let operator = operator(graph, &sides);

    let surroundings = graph.whole.as_ref().map(|whole| &whole.surroundings);
    let stands_for =
        |&query: &u32| surroundings.map_or(1.0, |around| f64::from(around.mass(query as usize)));
    let everyone: f64 = (0..graph.queries.len() as u32)
        .map(|query| stands_for(&query))
        .sum();
    let mut prior = vec![0.0; graph.queries.len()];
    let groups = clues::groups(settings);
    let all_seeds = || groups.iter().flat_map(|group| &group.seeds);
    let mut holders = containing(graph, all_seeds())?;
    for (holders, more) in holders.iter_mut().zip(titled_with(graph, all_seeds())?) {
        holders.extend(more);
        holders.sort_unstable();
        holders.dedup();
    }
    let mut holders = holders.into_iter();
    let spread = |Group {
                      seeds,
                      mass,
                      commonest,
                  }| {
        let mut reports = Vec::new();
        for (seed, holders) in seeds.iter().zip(&mut holders) {
            let held: f64 = holders.iter().map(stands_for).sum();
            if held > commonest * everyone {
                continue;
            }
            let logged = graph.find(seed);
            let is_linked = logged.is_some_and(|query| !operator.is_isolated(query));
            logged.into_iter().for_each(|query| prior[query] += mass);
            // A seed that many queries hold says less of each.
            let share = HOLDERS_MASS / held.sqrt();
            holders
                .iter()
                .for_each(|&query| prior[query as usize] += mass * share);
            let status = match logged {
                _ if is_linked => SeedStatus::Found,
                _ if holders.len() > usize::from(logged.is_some()) => SeedStatus::Contained,
                Some(_) => SeedStatus::Isolated,
                None => SeedStatus::Missing,
            };
            reports.push(report(seed, status, holders.len()));
        }
        reports
    };
    let [mut reports, _, accepted, _] = groups.map(spread);
    reports.extend(stand_ins(accepted, &reports));

    let solving = settings.spreading.roughly();
    let (mut scores, convergence) = match surroundings {
        Some(surroundings) => surroundings.solve_relative(&operator, &prior, solving, progress)?,
        None => operator.solve_relative(&prior, solving, progress)?,
    };
    drop(operator);
    let relevance = boundary::relevance(graph, &words, &prior, &scores);
    boundary::put_field_first(&mut scores, &relevance);
    Ok(QueryScores {
        scores,
        relevance,
        seeds: reports,
        convergence: Some(convergence),
    })
}
