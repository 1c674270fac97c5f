//! Stage one: ranks a log's queries from the seeds, and lists the pages that the best of them led to. Its result holds
//! all that later steps need, so the graph can be dropped.

use hashbrown::HashMap;
use serde::{Deserialize, Serialize};

use super::{
    boundary::INSIDE,
    field::FieldReport,
    options::{Method, Options},
    query_scores::{self, QueryScores},
    rest,
    seeds::{self, SeedReport},
};
use crate::{
    error::Result,
    progress::Progress,
    querylog::{ClickGraph, page_name},
    rank::{self, Chance, Convergence, Links},
    terms::auto::{FieldQuery, Log, OtherText},
    text::url,
};

/// How many queries stand for the field under the published methods. A job lists at least as many under `auto`.
const DEFAULT_DOMAIN_QUERIES: usize = 1000;
/// A page is not worth fetching if less than this share of its clicks came from the field.
const LEAST_PAGE_WEIGHT: f64 = 0.15;
/// Nor is it if the relevance of the field's queries that clicked it adds up to less than this, as that of one query
/// at the very boundary does.
const LEAST_PAGE_EVIDENCE: f32 = 2.0 / 3.0;
/// How many of the queries that led to a page are remembered.
const QUERIES_PER_PAGE: usize = 8;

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
    /// Up to `min_users` of its users, numbered within this ranking alone: enough to tell whether several queries
    /// together have that many. `None` if the log has no users.
    pub users: Option<Vec<u32>>,
}

impl DomainQuery {
    /// Whether enough people typed it for it to travel with a dictionary.
    pub fn may_show(&self, options: &Options) -> bool {
        self.people >= options.min_users
    }
}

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

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct QueryRanking {
    /// Best first, and so those inside the field first.
    pub queries: Vec<DomainQuery>,
    /// Best first. Unless the graph has kept the text of its URLs, there are only those with a title.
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
    /// What `auto` judges terms against.
    pub(super) fn log(&self) -> Log<'_> {
        let inside = self.queries.iter().filter(|query| query.in_field);
        let field = inside.map(|&DomainQuery { ref query, relevance, people, searches, .. }| FieldQuery {
            text: query,
            relevance,
            people,
            searches,
        });
        Log { field: field.collect(), rest: &self.rest }
    }
}

/// What a ranking of queries is for.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    Mining,
    /// Only to list this many.
    Listing(u32),
}

/// Under `auto`, the graph loses its bots.
pub fn rank_queries(
    graph: &mut ClickGraph,
    seeds: &[String],
    options: &Options,
    purpose: Purpose,
    progress: &Progress,
) -> Result<QueryRanking> {
    let warning = remove_bots(graph, options);
    let mut ranking = rank_as_it_is(graph, seeds, options, purpose, progress)?;
    ranking.warnings.splice(..0, warning);
    Ok(ranking)
}

/// Returns a warning if there were any.
pub(super) fn remove_bots(graph: &mut ClickGraph, options: &Options) -> Option<String> {
    (options.method == Method::Auto).then(|| graph.remove_bots())?.warning()
}

pub(super) fn rank_as_it_is(
    graph: &ClickGraph,
    seeds: &[String],
    options: &Options,
    purpose: Purpose,
    progress: &Progress,
) -> Result<QueryRanking> {
    let mut scored = match options.method {
        _ if options.all_queries => query_scores::popularity(graph),
        Method::Auto => query_scores::auto(graph, seeds, options, progress)?,
        _ => query_scores::published(graph, seeds, options, progress)?,
    };
    let people = std::sync::LazyLock::new(|| graph.people_per_query());
    let may_show = |query: usize| people[query] >= options.min_users;
    let mut warnings = seeds::diagnose(&mut scored.seeds, graph, may_show)?;
    if scored.convergence.as_ref().is_some_and(|trace| !trace.converged) {
        warnings.push("the ranking of queries stopped at the most iterations allowed, without converging".into());
    }

    let has_outside = options.method == Method::Auto && !options.all_queries;
    let finds_boundary = has_outside && options.domain_queries.is_none();
    let field = finds_boundary.then(|| FieldReport::new(graph, &scored.relevance, seeds, options)).transpose()?;
    warnings.extend(field.as_ref().and_then(FieldReport::warning));
    let size = match (&field, options.domain_queries) {
        (Some(field), _) => field.queries as usize,
        (None, Some(chosen)) => chosen as usize,
        (None, None) if options.all_queries => usize::MAX,
        (None, None) => DEFAULT_DOMAIN_QUERIES,
    };
    let listed = match purpose {
        Purpose::Listing(top) => top.min(options.domain_queries.unwrap_or(u32::MAX)) as usize,
        Purpose::Mining if finds_boundary => size.max(DEFAULT_DOMAIN_QUERIES),
        Purpose::Mining => size,
    };
    let best = rank::best(&scored.scores, 0.0, listed, |query| graph.queries.get(query));
    let inside = &best[..size.min(best.len())];
    if has_outside {
        // The user may have drawn the boundary further out.
        inside.iter().for_each(|&(query, _)| scored.relevance[query] = scored.relevance[query].max(INSIDE));
    }

    let QueryScores { scores, relevance, seeds, convergence } = scored;
    let mut ranking = QueryRanking {
        queries: describe(graph, &best, size, &relevance, options),
        pages: Vec::new(),
        rest: Vec::new(),
        field,
        seeds,
        convergence,
        warnings,
    };
    if purpose == Purpose::Mining {
        let pages = wanted_pages(graph, &Places::new(inside, scores.len()), &relevance, options);
        if has_outside {
            ranking.rest = rest::other_queries(graph, inside, &scores, &relevance);
        }
        if options.method == Method::Auto {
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
    options: &Options,
) -> Vec<DomainQuery> {
    let typists = typists(graph, &Places::new(best, graph.queries.len()), options);
    let describe = |(place, (&(query, score), Typists { count, some }))| DomainQuery {
        query: graph.queries.get(query).into(),
        score,
        in_field: place < size,
        relevance: relevance[query],
        searches: graph.searches[query],
        people: if graph.has_users() { count } else { graph.searches[query] },
        users: graph.has_users().then_some(some),
    };
    best.iter().zip(typists).enumerate().map(describe).collect()
}

/// The place of each domain query in the ranking.
struct Places {
    /// A bit for each query, which stays in the cache while every edge is looked at.
    bits: Vec<u64>,
    places: HashMap<u32, u32>,
}

impl Places {
    fn new(best: &[(usize, f32)], queries: usize) -> Self {
        let mut bits = vec![0; queries.div_ceil(64)];
        best.iter().for_each(|&(query, _)| bits[query / 64] |= 1 << (query % 64));
        Self { bits, places: best.iter().zip(0..).map(|(&(query, _), place)| (query as u32, place)).collect() }
    }

    /// The edges of domain queries: the row, and the query's place.
    fn edges<'a>(&'a self, links: &'a Links) -> impl Iterator<Item = (usize, u32)> + 'a {
        let starts = links.indptr().into_raw_storage();
        let chosen = links
            .indices()
            .iter()
            .zip(0..)
            .filter(|&(&query, _)| self.bits[query as usize / 64] >> (query % 64) & 1 == 1);
        let mut row = 0;
        chosen.map(move |(query, at): (_, u32)| {
            while starts[row + 1] <= at {
                row += 1;
            }
            (row, self.places[query])
        })
    }
}

/// The users who typed one query.
#[derive(Clone, Default)]
struct Typists {
    count: u32,
    some: Vec<u32>,
}

fn typists(graph: &ClickGraph, places: &Places, options: &Options) -> Vec<Typists> {
    let mut all = vec![Typists::default(); places.places.len()];
    let (mut number, mut last) = (0, None);
    for (user, place) in places.edges(&graph.users) {
        let typists = &mut all[place as usize];
        typists.count += 1;
        if typists.count <= options.min_users {
            number += u32::from(last.replace(user) != Some(user));
            typists.some.push(number);
        }
    }
    all
}

/// The relevance that a page's clicks add up to, and their number.
pub(super) fn click_shares(graph: &ClickGraph, row: usize, relevance: &[f32]) -> (f64, f64) {
    let Some(clicks) = graph.urls.outer_view(row) else { return (0.0, 0.0) };
    let mass = clicks.iter().map(|(query, &count)| f64::from(count) * f64::from(relevance[query])).sum();
    let absent = graph.whole.as_ref().map(|whole| &whole.other_clicks[row]);
    (mass, clicks.data().iter().chain(absent).map(|&count| f64::from(count)).sum())
}

/// Best first, each with its row among the graph's URLs.
fn wanted_pages(graph: &ClickGraph, places: &Places, relevance: &[f32], options: &Options) -> Vec<(usize, WantedPage)> {
    if graph.url_texts.is_none() && graph.titles.rows.is_empty() {
        return Vec::new();
    }
    let edges: Vec<(usize, u32)> = places.edges(&graph.urls).collect();
    let chance = Chance::new(relevance, graph.whole.as_ref().map(|whole| &whole.surroundings));
    let mut pages = Vec::new();
    for same in edges.chunk_by(|a, b| a.0 == b.0) {
        let row = same[0].0;
        let (mass, clicks) = click_shares(graph, row, relevance);
        // One click more is assumed, off the field, so that a single stray click does not make a page sure. The
        // published methods take every clicked page alike.
        let Some(clicked) = graph.urls.outer_view(row) else { continue };
        let of_field = clicked.iter().map(|(query, _)| relevance[query]).filter(|&relevance| relevance >= INSIDE);
        let weight = match options.method {
            Method::Auto if options.domain_queries.is_none() && of_field.sum::<f32>() < LEAST_PAGE_EVIDENCE => 0.0,
            Method::Auto => f64::from(chance.discount((mass / (clicks + 1.0)) as f32, clicked.nnz() as f32)),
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
        pages.push((mass * weight, row, WantedPage { key, url: url.into(), title, weight: weight as f32, queries }));
    }
    pages.sort_by(|a, b| b.0.total_cmp(&a.0));
    pages.into_iter().map(|(_, row, page)| (row, page)).collect()
}
