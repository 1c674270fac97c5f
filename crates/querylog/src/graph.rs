//! The click graph. Queries, users and URLs are numbered in the order of their hashes, so the graph
//! does not depend on the order of the log's rows. Users are only numbers: neither their ids nor
//! hashes of them are kept.

use bytemuck::{Pod, Zeroable};
use rayon::prelude::*;
use termsift_input::{
    error::Result,
    progress::Progress,
    strings::{Strings, hash},
};
use termsift_language::{
    fold::{fold, fold_into},
    stop_words::linking_words,
};
use termsift_rank::{Links, Surroundings};

use super::{
    edges::{BUCKETS, Edge, Edges, bucket_of},
    titles::Titles,
    url_texts::UrlTexts,
};

#[derive(Debug, Clone, PartialEq)]
pub struct ClickGraph {
    /// Each query in its commonest written form.
    pub queries: Strings,
    /// The hash of each folded query, ascending.
    pub(super) query_keys: Vec<u64>,
    /// How often each query was logged.
    pub searches: Vec<u32>,
    /// A row for each user, with that user's clicks, or searches without one, for each query.
    pub users: Links,
    /// A row for each URL, with its clicks from each query.
    pub urls: Links,
    /// The text of those URLs. It is most of a graph's size, so it is there only if pages are to be
    /// mined.
    pub url_texts: Option<UrlTexts>,
    pub titles: Titles,
    /// What bots added to the searches and the clicks.
    pub bots: Bots,
    /// The rest of the log, if this graph is a neighbourhood in it.
    pub whole: Option<Whole>,
}

/// What bots added to a graph.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Bots {
    /// Their rows among the users, ascending.
    pub users: Vec<u32>,
    /// Ordered by URL and query.
    pub clicks: Vec<Clicks>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Pod, Zeroable)]
#[repr(C)]
pub struct Clicks {
    pub url: u32,
    pub query: u32,
    pub count: u32,
}

/// What a graph knows of the whole log, if it is only a part of it.
#[derive(Debug, Clone, PartialEq)]
pub struct Whole {
    pub surroundings: Surroundings,
    /// For each URL, its clicks that are not in the graph.
    pub other_clicks: Vec<f32>,
    pub unlinked_share: f64,
}

impl ClickGraph {
    pub fn find(&self, query: &str) -> Option<usize> {
        self.query_keys.binary_search(&hash(fold(query))).ok()
    }

    pub fn has_users(&self) -> bool {
        self.users.nnz() > 0
    }

    /// How many people typed each query: its distinct users, or its searches in a log without
    /// users.
    pub fn people_per_query(&self) -> Vec<u32> {
        if !self.has_users() {
            return self.searches.clone();
        }
        let mut users = vec![0; self.queries.len()];
        self.users
            .indices()
            .iter()
            .for_each(|&query| users[query as usize] += 1);
        users
    }

    /// A row for each word, with the queries that hold it.
    pub fn word_links(&self, progress: &Progress) -> Result<Links> {
        const RUN: usize = 1 << 14;
        let edges = Edges::default();
        let count = self.queries.len();
        (0..count.div_ceil(RUN))
            .into_par_iter()
            .try_for_each(|run| {
                let mut folded = String::new();
                let mut found = vec![Vec::new(); BUCKETS];
                for query in run * RUN..count.min((run + 1) * RUN) {
                    fold_into(self.queries.get(query), &mut folded);
                    for key in linking_words(&folded).into_iter().map(hash) {
                        found[bucket_of(key)].push(Edge {
                            key,
                            query: query as u32,
                            count: 1,
                        });
                    }
                }
                found
                    .into_iter()
                    .enumerate()
                    .for_each(|(bucket, found)| edges.extend(bucket, found.into_iter()));
                progress.check()
            })?;
        edges.into_links(count, |query| query, None, progress)
    }

    /// The share of queries that have no clicked URL in common with another: how sparse the log is.
    pub fn unlinked_share(&self) -> f64 {
        if let Some(whole) = &self.whole {
            return whole.unlinked_share;
        }
        let mut linked = vec![false; self.queries.len()];
        for at in self
            .urls
            .indptr()
            .raw_storage()
            .windows(2)
            .filter(|at| at[1] - at[0] > 1)
        {
            self.urls.indices()[at[0] as usize..at[1] as usize]
                .iter()
                .for_each(|&query| linked[query as usize] = true);
        }
        linked.iter().filter(|&&linked| !linked).count() as f64 / linked.len().max(1) as f64
    }
}
