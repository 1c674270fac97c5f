//! What an operator is made from: items linked by features, and the weights that make their rows of
//! B.

use rayon::prelude::*;
use sprs::CsMatI;

/// A row for each feature (a user, a URL, a word or a page), holding the items that it links and
/// their counts.
pub type Links = CsMatI<f32, u32>;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Weighting {
    /// The counts as they are.
    Counts,
    /// log(1 + count) · log(1 + items / items with the feature), which holds back portals and heavy
    /// users.
    LogIdf,
}

impl Weighting {
    /// What a feature weighs if `holders` of the `items` have it.
    pub(super) fn rarity(self, items: f32, holders: f32) -> f32 {
        if self == Self::LogIdf {
            (items / holders).ln_1p()
        } else {
            1.0
        }
    }

    pub(super) fn weigh(self, count: f32, rarity: f32) -> f32 {
        match self {
            Self::Counts => count,
            Self::LogIdf if count == 1.0 => std::f32::consts::LN_2 * rarity,
            Self::LogIdf => count.ln_1p() * rarity,
        }
    }
}

/// One kind of feature. Two items' similarity is the sum over sides of `weight` times their cosine.
#[derive(Clone, Copy)]
pub struct Side<'a> {
    pub links: &'a Links,
    pub weight: f64,
    pub weighting: Weighting,
}

/// Rows are handled in runs of this many. The runs are fixed, so sums do not depend on the number
/// of threads.
pub(super) const RUN: usize = 4096;
/// Rows longer than this count as equally long when they are ordered.
pub(super) const LONG: usize = 255;
/// A feature with no more items than this joins them pair by pair, which takes no more entries than
/// going through it.
pub(super) const FEW: usize = 3;

/// An index, and its weight.
pub(super) type Entry = (u32, f32);

#[derive(Clone, Copy, Default)]
#[repr(C, packed(4))]
pub(super) struct Surveyed {
    /// The square of the length of the item's row.
    square: f64,
    /// How many entries the item's row of the operator needs.
    pub entries: u32,
}

/// Up to `RUN` features, each with its nodes.
pub(super) struct Run {
    pub lengths: Vec<u32>,
    pub entries: Vec<Entry>,
}

impl Run {
    pub fn rows(&self) -> impl Iterator<Item = &[Entry]> {
        let mut rest = &self.entries[..];
        self.lengths
            .iter()
            .map_while(move |&length| rest.split_off(..length as usize))
    }
}

impl Side<'_> {
    fn length(&self, feature: usize) -> usize {
        let starts = self.links.indptr().into_raw_storage();
        (starts[feature + 1] - starts[feature]) as usize
    }

    fn rarity(&self, holders: usize) -> f32 {
        self.weighting
            .rarity(self.links.cols() as f32, holders as f32)
    }

    pub(super) fn survey(&self) -> Vec<Surveyed> {
        const BATCH: usize = 256;
        let mut items = vec![Surveyed::default(); self.links.cols()];
        let short: [f32; 16] = std::array::from_fn(|holders| self.rarity(holders));
        let starts = self.links.indptr().into_raw_storage();
        let indices = self.links.indices();
        let counts = self.links.data();
        // Rows are short and uneven. Their entries are visited in a loop of their own, where no
        // branch is mispredicted and so many cache misses can overlap.
        let mut of_entries: Vec<(f32, u32)> = Vec::new();
        for first in (0..self.links.rows()).step_by(BATCH) {
            let starts = &starts[first..starts.len().min(first + BATCH + 1)];
            for length in starts.windows(2).map(|at| (at[1] - at[0]) as usize) {
                let rarity = short
                    .get(length)
                    .copied()
                    .unwrap_or_else(|| self.rarity(length));
                let entries = if length <= FEW {
                    length.saturating_sub(1)
                } else {
                    1
                };
                of_entries.extend(std::iter::repeat_n((rarity, entries as u32), length));
            }
            let edges = indices[starts[0] as usize..]
                .iter()
                .zip(&counts[starts[0] as usize..]);
            for ((rarity, more), (&item, &count)) in of_entries.drain(..).zip(edges) {
                let Surveyed { square, entries } = items[item as usize];
                let weight = f64::from(self.weighting.weigh(count, rarity));
                items[item as usize] = Surveyed {
                    square: square + weight * weight,
                    entries: entries + more,
                };
            }
        }
        items
    }

    /// This side's columns of B: the features with two to `FEW` items, and those with more.
    /// Features of one length stand together, which makes the loops over them predictable.
    pub(super) fn columns(
        &self,
        survey: Vec<Surveyed>,
        node_of: &[u32],
        masses: &[f32],
    ) -> [Vec<Run>; 2] {
        let factor = |square: f64| {
            if square > 0.0 {
                (self.weight / square).sqrt() as f32
            } else {
                0.0
            }
        };
        let mut items: Vec<Entry> = survey
            .into_par_iter()
            .zip(node_of)
            .map(|(item, &node)| (node, factor(item.square)))
            .collect();
        items
            .iter_mut()
            .zip(masses)
            .for_each(|(item, mass)| item.1 *= mass);
        let (order, ends) = by_class(self.links.rows(), |feature| self.length(feature).min(LONG));
        let build = |features: &[u32]| {
            let lengths: Vec<u32> = features
                .iter()
                .map(|&feature| self.length(feature as usize) as u32)
                .collect();
            let mut entries = Vec::with_capacity(lengths.iter().sum::<u32>() as usize);
            for row in features
                .iter()
                .filter_map(|&feature| self.links.outer_view(feature as usize))
            {
                let rarity = self.rarity(row.nnz());
                let edges = row.indices().iter().zip(row.data());
                entries.extend(
                    edges.map(|(&item, &count)| (item, self.weighting.weigh(count, rarity))),
                );
            }
            for (item, weight) in &mut entries {
                let (node, factor) = items[*item as usize];
                (*item, *weight) = (node, *weight * factor);
            }
            Run { lengths, entries }
        };
        [ends[1]..ends[FEW], ends[FEW]..ends[LONG]].map(|part| {
            order[part]
                .par_chunks(RUN)
                .with_max_len(1)
                .map(build)
                .collect()
        })
    }
}

/// The numbers below `count` in the order of their classes, which go up to `LONG`, and where each
/// class ends.
pub(super) fn by_class(
    count: usize,
    class_of: impl Fn(usize) -> usize,
) -> (Vec<u32>, [usize; LONG + 1]) {
    let mut next = [0; LONG + 1];
    (0..count).for_each(|number| next[class_of(number)] += 1);
    let mut total = 0;
    next.iter_mut()
        .for_each(|next| (*next, total) = (total, total + *next));
    let mut order = vec![0; count];
    for number in 0..count {
        let next = &mut next[class_of(number)];
        order[*next] = number as u32;
        *next += 1;
    }
    (order, next)
}
