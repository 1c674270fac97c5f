//! The part of a huge log that lies near the seeds, as a cluster has selected it. The cluster knows
//! only raw strings, so here queries are folded and URLs made canonical, and the statistics of
//! those that merge are added up.

use hashbrown::HashMap;
use serde::Deserialize;
use termsift_input::{
    error::{Error, Result},
    progress::Progress,
    strings::hash,
    url,
};
use termsift_rank::{Beyond, Surroundings};

pub use super::graph::Whole;
use super::{
    builder::{Builder, Keep, Row},
    graph::ClickGraph,
    rows::is_no_query,
    titles::page_name,
};

/// A query as it was written, and what its absent edges add to its squared lengths and its degree.
#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default)]
pub struct Query {
    pub id: i64,
    pub query: String,
    pub searches: f64,
    pub user_square: f32,
    pub url_square: f32,
    pub degree: f32,
}

/// A URL, or else a user, and what its absent edges add up to.
#[derive(Debug, Clone, Deserialize)]
pub struct Feature {
    /// Empty for a page that has only a title.
    pub url: Option<String>,
    #[serde(default)]
    pub title: String,
    pub edges: Vec<Edge>,
    pub other_queries: f32,
    pub other_clicks: f32,
}

#[derive(Debug, Clone, Deserialize)]
pub struct Edge {
    /// The `id` of a query.
    pub query: i64,
    pub count: f64,
}

pub struct Neighbourhood<'a> {
    pub near: &'a [Query],
    /// An even sample of all the queries, which come without edges.
    pub sample: &'a [Query],
    /// How many queries the whole log has.
    pub queries: u64,
    pub unlinked_share: f64,
}

/// The absent edges of one user or URL.
struct Absent {
    key: u64,
    queries: f32,
    clicks: f32,
}

impl Neighbourhood<'_> {
    /// `features` passes each feature to its argument, in an order that depends only on the log.
    pub fn graph<E: From<Error>>(
        &self,
        features: impl FnOnce(&mut dyn FnMut(Feature)) -> Result<(), E>,
        progress: &Progress,
    ) -> Result<ClickGraph, E> {
        let builder = Builder::new(Keep {
            urls: true,
            bots: false,
        });
        let mut batch = builder.batch();
        let is_query = |query: &&Query| !is_no_query(&query.query);
        for Query {
            query, searches, ..
        } in self.near.iter().chain(self.sample).filter(is_query)
        {
            batch.push(Row {
                query,
                count: *searches as u32,
                ..Row::default()
            });
        }
        let texts: HashMap<i64, &str> = self
            .near
            .iter()
            .filter(is_query)
            .map(|near| (near.id, &*near.query))
            .collect();
        let mut users = Vec::new();
        let mut urls = Vec::new();
        features(&mut |feature| {
            let user = feature
                .url
                .is_none()
                .then(|| hash(users.len().to_le_bytes()));
            let url = url::without_advert(feature.url.as_deref().unwrap_or_default().trim());
            let mut edges = feature
                .edges
                .iter()
                .filter_map(|edge| Some((*texts.get(&edge.query)?, edge.count)))
                .peekable();
            let title = feature.title.as_str();
            if edges.peek().is_some() && (user.is_some() || !url.is_empty() || !title.is_empty()) {
                for (query, count) in edges {
                    batch.link(
                        Row {
                            user,
                            query,
                            url: &url,
                            title,
                            count: count as u32,
                        },
                        0,
                    );
                }
                let page = || url::key(&page_name(&url, title));
                let (absent, key) =
                    user.map_or_else(|| (&mut urls, page()), |user| (&mut users, user));
                absent.push(Absent {
                    key,
                    queries: feature.other_queries,
                    clicks: feature.other_clicks,
                });
            }
        })?;
        drop(batch);
        let mut graph = builder.finish(progress)?;
        let (user_holders, _) = by_row(users);
        let (url_holders, other_clicks) = by_row(urls);
        let surroundings = self.surroundings(&mut graph, [user_holders, url_holders]);
        graph.whole = Some(Whole {
            surroundings,
            other_clicks,
            unlinked_share: self.unlinked_share,
        });
        Ok(graph)
    }

    /// Also counts the searches again, since a query can be both near and in the sample.
    fn surroundings(&self, graph: &mut ClickGraph, holders: [Vec<f32>; 2]) -> Surroundings {
        let count = graph.queries.len();
        let [mut users, mut urls] = holders.map(|holders| Beyond {
            holders,
            squares: vec![0.0; count],
        });
        let mut searches = vec![0.0; count];
        let mut degrees = vec![0.0; count];
        let mut is_sampled = vec![true; count];
        let written = self
            .near
            .iter()
            .map(|query| (query, true))
            .chain(self.sample.iter().map(|query| (query, false)));
        for (query, is_near) in written {
            let Some(at) = graph
                .find(&query.query)
                .filter(|&at| is_near || is_sampled[at])
            else {
                continue;
            };
            is_sampled[at] = !is_near;
            searches[at] += query.searches;
            degrees[at] += query.searches * f64::from(query.degree);
            users.squares[at] += query.user_square;
            urls.squares[at] += query.url_square;
        }
        graph.searches = searches.iter().map(|&searches| searches as u32).collect();
        let sampled = is_sampled.iter().filter(|&&is_sampled| is_sampled).count();
        Surroundings {
            items: self.queries as f32,
            sides: vec![users, urls],
            // Spellings of one query have much the same neighbours, so together they have their
            // mean degree.
            degrees: degrees
                .iter()
                .zip(searches)
                .map(|(degree, searches)| (degree / searches) as f32)
                .collect(),
            is_sampled,
            sample_mass: ((self.queries as f32 - self.near.len() as f32) / sampled.max(1) as f32)
                .max(1.0),
        }
    }
}

/// The absent queries and clicks of each row. Rows are in the order of their keys.
fn by_row(mut absent: Vec<Absent>) -> (Vec<f32>, Vec<f32>) {
    absent.sort_by_key(|absent| absent.key);
    let add = |same: &[Absent]| {
        same.iter().fold((0.0, 0.0), |sum, one| {
            (sum.0 + one.queries, sum.1 + one.clicks)
        })
    };
    absent.chunk_by(|a, b| a.key == b.key).map(add).unzip()
}
