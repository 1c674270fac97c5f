//! Turns pairs of a hashed feature and a query into a sparse matrix. Edges fall into buckets by
//! their hash, and each bucket is sorted by itself, within a core's cache.

use std::sync::{Mutex, MutexGuard, PoisonError};

use rayon::prelude::*;
use termsift_input::{error::Result, progress::Progress};
use termsift_rank::Links;

pub const BUCKET_BITS: u32 = 7;
pub const BUCKETS: usize = 1 << BUCKET_BITS;
/// How many edges make a segment of 16 KiB.
const SEGMENT: usize = (16 << 10) / size_of::<Single>();

pub fn bucket_of(hash: u64) -> usize {
    (hash >> (64 - BUCKET_BITS)) as usize
}

pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

pub fn take<T: Default>(mutex: &Mutex<T>) -> T {
    std::mem::take(&mut lock(mutex))
}

#[derive(Clone, Copy, Default)]
pub struct Edge {
    pub key: u64,
    /// The row within its batch; then the written form of the query; at last the query.
    pub query: u32,
    pub count: u32,
}

/// An edge whose count is 1, as most are.
#[derive(Clone, Copy)]
#[repr(C, packed(4))]
struct Single {
    key: u64,
    query: u32,
}

#[derive(Default)]
struct Bucket {
    /// Segments, which unlike one growing vector are never copied, and the one that is being
    /// filled.
    full: Vec<Vec<Single>>,
    open: Vec<Single>,
    counted: Vec<Edge>,
    length: usize,
    /// The length after repeats were last merged.
    merged: usize,
}

impl Bucket {
    /// Merges repeats whenever a large bucket has doubled, so that a small archive of endless
    /// repeats cannot fill memory.
    fn extend(&mut self, edges: impl ExactSizeIterator<Item = Edge>) {
        self.length += edges.len();
        for edge in edges {
            if edge.count != 1 {
                self.counted.push(edge);
                continue;
            }
            if self.open.len() == SEGMENT {
                self.full.push(std::mem::replace(
                    &mut self.open,
                    Vec::with_capacity(SEGMENT),
                ));
            }
            self.open.push(Single {
                key: edge.key,
                query: edge.query,
            });
        }
        if self.length > (2 * self.merged).max(1 << 19) {
            let mut sorted = Vec::new();
            std::mem::take(self).sort_into(&mut sorted, |query| query);
            sorted.shrink_to_fit();
            *self = Self {
                length: sorted.len(),
                merged: sorted.len(),
                counted: sorted,
                ..Self::default()
            };
        }
    }

    /// Leaves in `sorted` one edge for each key and query, in their order.
    fn sort_into(mut self, sorted: &mut Vec<Edge>, query_of: impl Fn(u32) -> u32) {
        // Hashes are uniform, so one counting pass on their next bits leaves only short runs to
        // sort.
        let bits = self.length.max(2).ilog2().min(17);
        let run_of = |key: u64| (key << BUCKET_BITS >> (64 - bits)) as usize;
        let mut ends = vec![0u32; 1 << bits];
        self.full.push(self.open);
        self.counted
            .iter_mut()
            .for_each(|edge| edge.query = query_of(edge.query));
        self.counted
            .iter()
            .for_each(|edge| ends[run_of(edge.key)] += 1);
        for segment in &mut self.full {
            segment
                .iter_mut()
                .for_each(|single| single.query = query_of(single.query));
            segment
                .iter()
                .for_each(|single| ends[run_of(single.key)] += 1);
        }
        let mut total = 0;
        ends.iter_mut()
            .for_each(|end| (*end, total) = (total, total + *end));
        sorted.resize(self.length, Edge::default());
        let singles = self
            .full
            .into_iter()
            .flatten()
            .map(|Single { key, query }| Edge {
                key,
                query,
                count: 1,
            });
        singles.chain(self.counted).for_each(|edge| {
            let end = &mut ends[run_of(edge.key)];
            sorted[*end as usize] = edge;
            *end += 1;
        });
        let mut start = 0;
        for end in ends.into_iter().map(|end| end as usize) {
            sorted[start..end]
                .sort_unstable_by_key(|edge| u128::from(edge.key) << 32 | u128::from(edge.query));
            start = end;
        }
        // Whether an edge repeats the one before cannot be predicted, so this merges without a
        // branch.
        let mut last = 0;
        let mut merged = sorted.first().copied().unwrap_or_default();
        for index in 1..sorted.len() {
            let edge = sorted[index];
            let is_same = (edge.key == merged.key) & (edge.query == merged.query);
            merged = Edge {
                count: edge.count.saturating_add(merged.count * u32::from(is_same)),
                ..edge
            };
            last += usize::from(!is_same);
            sorted[last] = merged;
        }
        sorted.truncate(last + 1);
    }
}

/// Is shown the number and the edges of each row in turn, since a matrix does not keep its rows'
/// keys.
pub type SeeRow<'a> = &'a mut (dyn FnMut(u32, &[Edge]) + Send);

/// Edges gathered from many threads.
pub struct Edges(Vec<Mutex<Bucket>>);

impl Default for Edges {
    fn default() -> Self {
        Self((0..BUCKETS).map(|_| Mutex::default()).collect())
    }
}

impl Edges {
    /// Adds edges whose keys all fall in `bucket`.
    pub fn extend(&self, bucket: usize, edges: impl ExactSizeIterator<Item = Edge>) {
        lock(&self.0[bucket]).extend(edges);
    }

    pub fn count(&self) -> usize {
        self.0.iter().map(|bucket| lock(bucket).length).sum()
    }

    /// Empties one bucket, and returns an edge for each of its keys and queries.
    pub fn take_bucket(&self, bucket: usize, query_of: impl Fn(u32) -> u32) -> Vec<Edge> {
        let mut sorted = Vec::new();
        take(&self.0[bucket]).sort_into(&mut sorted, query_of);
        sorted
    }

    /// A row for each key in their order.
    pub fn into_links(
        self,
        queries: usize,
        query_of: impl Fn(u32) -> u32 + Sync,
        mut see_row: Option<SeeRow>,
        progress: &Progress,
    ) -> Result<Links> {
        // Room that is reserved and never written costs no memory.
        let most = self.count();
        let mut indices = Vec::with_capacity(most);
        let mut counts = Vec::with_capacity(most);
        let mut starts = Vec::with_capacity(most + 1);
        let mut wave = vec![Vec::new(); 2 * rayon::current_num_threads()];
        for buckets in self.0.chunks(wave.len()) {
            let sort =
                |(bucket, sorted): (&Mutex<Bucket>, _)| take(bucket).sort_into(sorted, &query_of);
            buckets
                .par_iter()
                .zip(&mut wave)
                .with_max_len(1)
                .for_each(sort);
            let wave = &wave[..buckets.len()];
            let mut before = indices.len() as u32;
            let add_entries = || {
                for sorted in wave {
                    indices.extend(sorted.iter().map(|edge| edge.query));
                    counts.extend(sorted.iter().map(|edge| edge.count as f32));
                }
            };
            let add_rows = || {
                for sorted in wave {
                    if let Some(see_row) = &mut see_row {
                        let rows = sorted.chunk_by(|a, b| a.key == b.key);
                        rows.zip(starts.len() as u32..)
                            .for_each(|(edges, row)| see_row(row, edges));
                    }
                    starts.extend(row_starts(sorted).iter().map(|first| before + first));
                    before += sorted.len() as u32;
                }
            };
            rayon::join(add_entries, add_rows);
            progress.check()?;
        }
        starts.push(indices.len() as u32);
        Ok(Links::new(
            (starts.len() - 1, queries),
            starts,
            indices,
            counts,
        ))
    }
}

/// Where each key first occurs, found without a branch.
fn row_starts(sorted: &[Edge]) -> Vec<u32> {
    let mut starts = vec![0; sorted.len()];
    let mut rows = sorted.len().min(1);
    for (pair, place) in sorted.windows(2).zip(1..) {
        starts[rows] = place;
        rows += usize::from(pair[0].key != pair[1].key);
    }
    starts.truncate(rows);
    starts
}
