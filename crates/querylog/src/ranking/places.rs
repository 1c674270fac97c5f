//! Finds the edges of a few ranked queries among all those of a graph.

use hashbrown::HashMap;
use termsift_rank::Links;

/// The place of each domain query in the ranking.
pub struct Places {
    /// A bit for each query, which stays in the cache while every edge is looked at.
    bits: Vec<u64>,
    places: HashMap<u32, u32>,
}

impl Places {
    pub fn new(best: &[(usize, f32)], queries: usize) -> Self {
        let mut bits = vec![0; queries.div_ceil(64)];
        best.iter()
            .for_each(|&(query, _)| bits[query / 64] |= 1 << (query % 64));
        Self {
            bits,
            places: best
                .iter()
                .zip(0..)
                .map(|(&(query, _), place)| (query as u32, place))
                .collect(),
        }
    }

    pub fn count(&self) -> usize {
        self.places.len()
    }

    /// The edges of domain queries: the row, and the query's place.
    pub fn edges<'a>(&'a self, links: &'a Links) -> impl Iterator<Item = (usize, u32)> + 'a {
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
