//! Joins the clicks of a User Behavior Insights log to their searches by `query_id`, once every
//! file has been read.

use std::sync::{Mutex, MutexGuard};

use hashbrown::{HashMap, HashSet};
use rayon::prelude::*;

use super::{
    builder::{Batch, Builder, Row},
    edges::{BUCKETS, bucket_of, lock, take},
    report::{SkipReason, Tally},
};

pub struct Search {
    pub query: Box<str>,
    pub user: Option<u64>,
    pub is_in_range: bool,
}

pub struct Click {
    pub query_id: u64,
    pub user: Option<u64>,
    pub target: Box<str>,
    pub file: usize,
    pub line: u64,
}

/// What cannot become a row until every file has been read, in buckets by `query_id`.
pub struct Pending(Vec<Mutex<Bucket>>);

impl Default for Pending {
    fn default() -> Self {
        Self((0..BUCKETS).map(|_| Mutex::default()).collect())
    }
}

#[derive(Default)]
struct Bucket {
    searches: HashMap<u64, Search>,
    clicked: HashSet<u64>,
    clicks: Vec<Click>,
}

impl Search {
    fn order(&self) -> (bool, &str, Option<u64>) {
        (!self.is_in_range, &self.query, self.user)
    }
}

impl Pending {
    /// Of two records with one id, the same one is kept in whichever order they come.
    pub fn add_search(&self, query_id: u64, search: Search) {
        let searches = &mut self.bucket(query_id).searches;
        if searches
            .get(&query_id)
            .is_none_or(|kept| search.order() < kept.order())
        {
            searches.insert(query_id, search);
        }
    }

    pub fn add_click(&self, click: Click) {
        self.bucket(click.query_id).clicks.push(click);
    }

    pub fn mark_clicked(&self, query_id: u64) {
        self.bucket(query_id).clicked.insert(query_id);
    }

    fn bucket(&self, query_id: u64) -> MutexGuard<'_, Bucket> {
        lock(&self.0[bucket_of(query_id)])
    }

    pub fn resolve(self, builder: &Builder, tallies: &mut [&mut Tally]) {
        let resolve = |batch: &mut Batch, bucket: Mutex<Bucket>| take(&bucket).resolve(batch);
        let unknown: Vec<Vec<Click>> = self
            .0
            .into_par_iter()
            .map_init(|| builder.batch(), resolve)
            .collect();
        for Click { file, line, .. } in unknown.into_iter().flatten() {
            tallies[file].skip(SkipReason::UnknownQueryId, 1, &[line]);
        }
    }
}

impl Bucket {
    /// Adds the clicks that named their query by id, and the searches that led to no click. Returns
    /// the other clicks.
    fn resolve(mut self, batch: &mut Batch) -> Vec<Click> {
        self.clicks.retain(
            |Click {
                 query_id,
                 user,
                 target,
                 ..
             }| {
                let Some(search) = self.searches.get(query_id) else {
                    return true;
                };
                batch.push(Row {
                    user: user.or(search.user),
                    query: &search.query,
                    url: target,
                    title: "",
                    count: 1,
                });
                false
            },
        );
        for (_, search) in self
            .searches
            .iter()
            .filter(|&(id, search)| search.is_in_range && !self.clicked.contains(id))
        {
            batch.push(Row {
                user: search.user,
                query: &search.query,
                url: "",
                title: "",
                count: 1,
            });
        }
        self.clicks
    }
}
