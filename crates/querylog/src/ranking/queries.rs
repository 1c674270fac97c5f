//! Stage one: ranks a log's queries from the seeds, and lists the pages that the best of them led
//! to. Its result holds all that later steps need, so the graph can be dropped.

use serde::{Deserialize, Serialize};
use termsift_input::{error::Result, progress::Progress};
use termsift_rank::{self as rank, Convergence};

use super::{
    boundary::INSIDE,
    field::FieldReport,
    pages::{WantedPage, wanted_pages},
    places::Places,
    rest::{self, OtherText},
    scores::{self, QueryScores},
    seeds::{self, SeedReport},
    settings::{Scoring, Settings},
};
use crate::graph::ClickGraph;

/// How many queries stand for the field under the published methods. A job lists at least as many
/// under `auto`.
const DEFAULT_DOMAIN_QUERIES: usize = 1000;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct DomainQuery {
    pub query: String,
    pub score: f32,
    /// Whether it is inside the field's boundary. Only such queries are mined.
    pub in_field: bool,
    /// How surely it belongs to the field, from 0 to 1.
    pub relevance: f32,
    pub searches: u32,
    /// How many users typed it, or its searches in a log without users.
    pub people: u32,
    /// Up to `min_users` of its users, numbered within this ranking alone: enough to tell whether
    /// several queries together have that many. `None` if the log has no users.
    pub users: Option<Vec<u32>>,
}

impl DomainQuery {
    /// Whether enough people typed it for it to travel with a dictionary.
    pub fn may_show(&self, min_users: u32) -> bool {
        self.people >= min_users
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct QueryRanking {
    /// Best first, and so those inside the field first.
    pub queries: Vec<DomainQuery>,
    /// Best first. Unless the graph has kept the text of its URLs, there are only those with a
    /// title.
    pub pages: Vec<WantedPage>,
    /// For `auto`: the text of the log, besides the field's queries.
    pub rest: Vec<OtherText>,
    /// If the boundary was found from the log.
    pub field: Option<FieldReport>,
    pub seeds: Vec<SeedReport>,
    pub convergence: Option<Convergence>,
    pub warnings: Vec<String>,
}

impl QueryRanking {
    /// The queries inside the field.
    pub fn field_queries(&self) -> &[DomainQuery] {
        &self.queries[..self.queries.partition_point(|query| query.in_field)]
    }
}

/// What a ranking of queries is for.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    Mining,
    /// Only to list this many.
    Listing(usize),
}

/// Under `auto`, takes the bots out of a graph before it is ranked. Returns a warning if there were
/// any.
pub fn remove_bots(graph: &mut ClickGraph, settings: &Settings) -> Option<String> {
    (settings.scoring == Scoring::Auto)
        .then(|| graph.remove_bots())?
        .warning()
}

pub fn rank_queries(
    graph: &ClickGraph,
    settings: &Settings,
    purpose: Purpose,
    progress: &Progress,
) -> Result<QueryRanking> {
    let mut scored = match settings.scoring {
        _ if settings.all_queries => scores::popularity(graph),
        Scoring::Auto => scores::auto(graph, settings, progress)?,
        _ => scores::published(graph, settings, progress)?,
    };
    let people = std::sync::LazyLock::new(|| graph.people_per_query());
    let may_show = |query: usize| people[query] >= settings.min_users;
    let mut warnings = seeds::diagnose(&mut scored.seeds, graph, may_show)?;
    if scored
        .convergence
        .as_ref()
        .is_some_and(|trace| !trace.converged)
    {
        warnings.push(
            "the ranking of queries stopped at the most iterations allowed, without converging"
                .into(),
        );
    }

    let has_outside = settings.scoring == Scoring::Auto && !settings.all_queries;
    let finds_boundary = has_outside && settings.domain_queries.is_none();
    let field = finds_boundary
        .then(|| FieldReport::new(graph, &scored.relevance, settings))
        .transpose()?;
    warnings.extend(field.as_ref().and_then(FieldReport::warning));
    let size = match (&field, settings.domain_queries) {
        (Some(field), _) => field.queries as usize,
        (None, Some(chosen)) => chosen as usize,
        (None, None) if settings.all_queries => usize::MAX,
        (None, None) => DEFAULT_DOMAIN_QUERIES,
    };
    let listed = match purpose {
        Purpose::Listing(top) => settings
            .domain_queries
            .map_or(top, |most| top.min(most as usize)),
        Purpose::Mining if finds_boundary => size.max(DEFAULT_DOMAIN_QUERIES),
        Purpose::Mining => size,
    };
    let best = rank::best(&scored.scores, 0.0, listed, |query| {
        graph.queries.get(query)
    });
    let inside = &best[..size.min(best.len())];
    if has_outside {
        // The user may have drawn the boundary further out.
        inside
            .iter()
            .for_each(|&(query, _)| scored.relevance[query] = scored.relevance[query].max(INSIDE));
    }

    let QueryScores {
        scores,
        relevance,
        seeds,
        convergence,
    } = scored;
    let mut ranking = QueryRanking {
        queries: describe(graph, &best, size, &relevance, settings),
        pages: Vec::new(),
        rest: Vec::new(),
        field,
        seeds,
        convergence,
        warnings,
    };
    if purpose == Purpose::Mining {
        let pages = wanted_pages(
            graph,
            &Places::new(inside, scores.len()),
            &relevance,
            settings,
        );
        if has_outside {
            ranking.rest = rest::other_queries(graph, inside, &scores, &relevance);
        }
        if settings.scoring == Scoring::Auto {
            ranking.rest.extend(rest::titles(graph, &pages, &relevance));
        }
        ranking.pages = pages.into_iter().map(|(_, page)| page).collect();
    }
    Ok(ranking)
}

/// The first `size` of the `best` queries are inside the field.
fn describe(
    graph: &ClickGraph,
    best: &[(usize, f32)],
    size: usize,
    relevance: &[f32],
    settings: &Settings,
) -> Vec<DomainQuery> {
    let typists = typists(graph, &Places::new(best, graph.queries.len()), settings);
    let describe = |(place, (&(query, score), Typists { count, some }))| DomainQuery {
        query: graph.queries.get(query).into(),
        score,
        in_field: place < size,
        relevance: relevance[query],
        searches: graph.searches[query],
        people: if graph.has_users() {
            count
        } else {
            graph.searches[query]
        },
        users: graph.has_users().then_some(some),
    };
    best.iter().zip(typists).enumerate().map(describe).collect()
}

/// The users who typed one query.
#[derive(Clone, Default)]
struct Typists {
    count: u32,
    some: Vec<u32>,
}

fn typists(graph: &ClickGraph, places: &Places, settings: &Settings) -> Vec<Typists> {
    let mut all = vec![Typists::default(); places.count()];
    let mut number = 0;
    let mut last = None;
    for (user, place) in places.edges(&graph.users) {
        let typists = &mut all[place as usize];
        typists.count += 1;
        if typists.count <= settings.min_users {
            number += u32::from(last.replace(user) != Some(user));
            typists.some.push(number);
        }
    }
    all
}
