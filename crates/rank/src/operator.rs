//! The normalised similarity S = D^-1/2 W D^-1/2, kept in factors. With B the row-normalised,
//! weighted incidence of items and features, W is BBᵀ less its diagonal. W itself is never built:
//! at five million clicks it has a billion entries.
//!
//! The product with S is bound by memory, so it reads one array of single precision, a `Vector`:
//! the nodes' values, followed by each feature's total of them. Sums are taken in double precision.

use std::ops::Range;

use rayon::prelude::*;

use super::side::{Entry, FEW, LONG, RUN, Run, Side, Surveyed, by_class};

/// S, over the items that have a neighbour; these are its nodes.
pub struct Operator {
    /// Each item's node, or `ISOLATED`.
    node_of: Vec<u32>,
    /// Where each node's entries start.
    starts: Vec<u32>,
    /// Places in a `Vector`, with their weights: a neighbour with its part of S, or a feature with
    /// that of D^-1/2 B.
    entries: Vec<Entry>,
    /// D^-1/2 B for the features that have many items. The others are in `entries` as pairs of
    /// neighbours.
    features: Vec<Run>,
    /// What each node adds to itself through those features, which is taken away again.
    own: Vec<f32>,
    /// For each node, the share of its degree that is owed to absent items. Empty if none is
    /// absent.
    pub(super) leaks: Vec<f32>,
    /// The sum of all degrees.
    pub volume: f64,
}

const ISOLATED: u32 = u32::MAX;

pub(super) struct Vector {
    values: Vec<f32>,
    nodes: usize,
}

impl Vector {
    pub fn nodes(&mut self) -> &mut [f32] {
        &mut self.values[..self.nodes]
    }
}

impl Operator {
    pub fn new(items: usize, sides: &[Side]) -> Self {
        Self::with_surroundings(items, sides, &[], &[])
    }

    /// Each item's row of B is multiplied by its mass, and its degree has `outside` added. Both may
    /// be empty.
    pub(super) fn with_surroundings(
        items: usize,
        sides: &[Side],
        masses: &[f32],
        outside: &[f32],
    ) -> Self {
        let sides: Vec<Side> = sides
            .iter()
            .copied()
            .filter(|side| side.weight > 0.0 && side.links.nnz() > 0)
            .collect();
        let surveys: Vec<Vec<Surveyed>> =
            sides.par_iter().with_max_len(1).map(Side::survey).collect();

        // Rows of equal length stand together, which makes the inner loops predictable and keeps
        // hubs in the cache.
        let length = |item: usize| {
            surveys
                .iter()
                .map(|survey| survey[item].entries)
                .sum::<u32>()
        };
        let lengths: Vec<u32> = (0..items).into_par_iter().map(length).collect();
        let (order, _) = by_class(items, |item| LONG - LONG.min(lengths[item] as usize));
        let mut node_of = vec![ISOLATED; items];
        let mut starts = Vec::with_capacity(items + 1);
        let mut leaks = Vec::new();
        starts.push(0);
        for item in order.into_iter().map(|item| item as usize) {
            if lengths[item] > 0 || outside.get(item).is_some_and(|&degree| degree > 0.0) {
                node_of[item] = starts.len() as u32 - 1;
                starts.push(starts[starts.len() - 1] + lengths[item]);
                leaks.extend(outside.get(item));
            }
        }

        let columns = sides
            .par_iter()
            .zip(surveys)
            .map(|(side, survey)| side.columns(survey, &node_of, masses));
        let (few, many): (Vec<Vec<Run>>, Vec<Vec<Run>>) = columns
            .with_max_len(1)
            .map(|[few, many]| (few, many))
            .unzip();
        let [few, features] =
            [few, many].map(|runs| runs.into_iter().flatten().collect::<Vec<Run>>());
        let entries = by_node(&starts, &few, &features);
        drop(few);
        let mut operator = Self {
            node_of,
            starts,
            entries,
            features,
            own: Vec::new(),
            leaks,
            volume: 0.0,
        };
        operator.normalise();
        operator
    }

    pub fn is_isolated(&self, item: usize) -> bool {
        self.node_of[item] == ISOLATED
    }

    fn nodes(&self) -> usize {
        self.starts.len() - 1
    }

    pub(super) fn to_nodes(&self, by_item: &[f64]) -> Vec<f64> {
        let mut by_node = vec![0.0; self.nodes()];
        let linked = self
            .node_of
            .iter()
            .zip(by_item)
            .filter(|&(&node, &value)| value != 0.0 && node != ISOLATED);
        linked.for_each(|(&node, &value)| by_node[node as usize] = value);
        by_node
    }

    pub(super) fn to_items(
        &self,
        by_node: &[f64],
        isolated: impl Fn(usize) -> f64 + Sync,
    ) -> Vec<f64> {
        let value = |(item, &node): (usize, &u32)| {
            by_node
                .get(node as usize)
                .copied()
                .unwrap_or_else(|| isolated(item))
        };
        self.node_of.par_iter().enumerate().map(value).collect()
    }

    pub(super) fn vector(&self, by_node: &[f64]) -> Vector {
        let mut vector = Vector {
            values: vec![0.0; self.nodes() + self.features.len() * RUN],
            nodes: self.nodes(),
        };
        vector
            .nodes()
            .iter_mut()
            .zip(by_node)
            .for_each(|(single, &double)| *single = double as f32);
        vector
    }

    /// For each node, passes its x and its (Sx) to `finish`, which sets the output and returns a
    /// term of a sum. `diagonal` is added to S unless it is empty.
    pub(super) fn apply(
        &self,
        diagonal: &[f32],
        x: &mut Vector,
        out: &mut [f32],
        finish: impl Fn(f64, f64, &mut f32) -> f64 + Sync,
    ) -> f64 {
        let (nodes, totals) = x.values.split_at_mut(x.nodes);
        let runs = totals
            .par_chunks_mut(RUN)
            .zip(&self.features)
            .with_max_len(1);
        runs.for_each(|(totals, run)| {
            let mut rest = &run.entries[..];
            for (total, &length) in totals.iter_mut().zip(&run.lengths) {
                *total = product(rest, length as usize, nodes) as f32;
                rest = &rest[length as usize..];
            }
        });
        self.each_node(out, |node, row, out| {
            let own = f64::from(x.values[node]);
            let kept = diagonal.get(node).copied().unwrap_or(0.0);
            let spread = product(&self.entries[row.start..], row.len(), &x.values);
            finish(
                own,
                spread + (f64::from(kept) - f64::from(self.own[node])) * own,
                out,
            )
        })
    }

    /// Calls `visit` in parallel with each node, where its entries lie, and its place in `out`.
    /// Adds up what it returns, in a fixed order.
    fn each_node(
        &self,
        out: &mut [f32],
        visit: impl Fn(usize, Range<usize>, &mut f32) -> f64 + Sync,
    ) -> f64 {
        let run_sum = |(run, out): (usize, &mut [f32])| {
            let rows = self.starts[run * RUN..]
                .windows(2)
                .zip(out)
                .zip(run * RUN..);
            rows.map(|((at, out), node)| visit(node, at[0] as usize..at[1] as usize, out))
                .sum()
        };
        out.par_chunks_mut(RUN)
            .enumerate()
            .with_max_len(1)
            .map(run_sum)
            .collect::<Vec<f64>>()
            .iter()
            .sum()
    }

    /// Divides each node's weights by the square root of its degree in W, and its leak by that
    /// degree.
    fn normalise(&mut self) {
        let nodes = self.nodes();
        let mut scales = vec![1.0; nodes + self.features.len() * RUN];
        self.volume = self.set_scales(&mut scales[..nodes]);
        self.leaks
            .iter_mut()
            .zip(&scales)
            .for_each(|(leak, scale)| *leak *= scale * scale);
        let of_features = self.features.par_iter_mut().with_max_len(1);
        of_features.for_each(|run| {
            run.entries
                .iter_mut()
                .for_each(|(node, weight)| *weight *= scales[*node as usize])
        });

        self.own = vec![0.0; nodes];
        let mut rest = &mut self.entries[..];
        let lengths = (0..nodes)
            .step_by(RUN)
            .map(|first| self.starts[nodes.min(first + RUN)] - self.starts[first]);
        let runs: Vec<&mut [Entry]> = lengths
            .map_while(|length| rest.split_off_mut(..length as usize))
            .collect();
        let scale_run = |(run, (mut rest, own)): (usize, (&mut [Entry], &mut [f32]))| {
            for (own, node) in own.iter_mut().zip(run * RUN..) {
                let row = rest
                    .split_off_mut(..(self.starts[node + 1] - self.starts[node]) as usize)
                    .unwrap_or_default();
                row.iter_mut()
                    .for_each(|(at, weight)| *weight *= scales[node] * scales[*at as usize]);
                let of_features = row.iter().filter(|&&(at, _)| at as usize >= nodes);
                *own = of_features
                    .map(|&(_, weight)| f64::from(weight).powi(2))
                    .sum::<f64>() as f32;
            }
        };
        runs.into_par_iter()
            .zip(self.own.par_chunks_mut(RUN))
            .enumerate()
            .with_max_len(1)
            .for_each(scale_run);
    }

    /// Sets D^-1/2, and returns the sum of the degrees.
    fn set_scales(&self, scales: &mut [f32]) -> f64 {
        let total = |row: &[Entry]| row.iter().map(|&(_, weight)| f64::from(weight)).sum();
        let totals: Vec<Vec<f64>> = self
            .features
            .par_iter()
            .map(|run| run.rows().map(total).collect())
            .collect();
        let similarity = |&(at, weight): &Entry| match (at as usize).checked_sub(self.nodes()) {
            Some(feature) => {
                f64::from(weight) * (totals[feature / RUN][feature % RUN] - f64::from(weight))
            }
            None => f64::from(weight),
        };
        self.each_node(scales, |node, row, scale| {
            let inside: f64 = self.entries[row].iter().map(similarity).sum();
            let degree = inside + self.leaks.get(node).copied().map_or(0.0, f64::from);
            *scale = if degree > 0.0 {
                degree.sqrt().recip() as f32
            } else {
                0.0
            };
            degree
        })
    }
}

/// The weighted sum of `values` over the first `length` entries. The values of later rows are asked
/// for meanwhile.
#[inline(always)]
fn product(entries: &[Entry], length: usize, values: &[f32]) -> f64 {
    const AHEAD: usize = 64;
    let mut sum = 0.0;
    for (index, &(at, weight)) in entries[..length].iter().enumerate() {
        if let Some(&(later, _)) = entries.get(index + AHEAD) {
            prefetch(values.as_ptr().wrapping_add(later as usize));
        }
        sum += f64::from(weight) * f64::from(values[at as usize]);
    }
    sum
}

#[inline(always)]
fn prefetch(_address: *const f32) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: a prefetch reads nothing and cannot fault, and every x86-64 processor has it.
    unsafe {
        std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T0 }>(_address.cast());
    }
}

/// The nodes' entries, which begin at `starts`. Each thread looks at every feature, and places
/// those of its own nodes.
fn by_node(starts: &[u32], few: &[Run], many: &[Run]) -> Vec<Entry> {
    let nodes = starts.len() - 1;
    let count = starts[starts.len() - 1] as usize;
    let mut entries = vec![(0, 0.0); count];
    let mut rest = &mut entries[..];
    let threads = rayon::current_num_threads().min(8);
    let bound =
        |part: usize| starts.partition_point(|&start| (start as usize) < count * part / threads);
    let parts = (0..threads)
        .map(|part| bound(part)..bound(part + 1))
        .filter_map(|own| {
            let entries = rest.split_off_mut(..(starts[own.end] - starts[own.start]) as usize)?;
            Some((own, entries))
        });
    parts
        .collect::<Vec<_>>()
        .into_par_iter()
        .for_each(|(own, entries)| {
            let mut next: Vec<u32> = starts[own.clone()]
                .iter()
                .map(|start| start - starts[own.start])
                .collect();
            // A run's entries are picked out without a branch and then placed, so that the cache
            // misses overlap.
            let mut picked: Vec<(u32, Entry)> = Vec::new();
            let runs = few
                .iter()
                .map(|run| (run, None))
                .chain(many.iter().zip((nodes as u32..).step_by(RUN).map(Some)));
            for (run, first_feature) in runs {
                picked.resize(
                    picked.len().max((FEW - 1) * run.entries.len() + 1),
                    (0, (0, 0.0)),
                );
                let mut count = 0;
                let mut offer = |node: u32, entry: Entry| {
                    picked[count] = (node.wrapping_sub(own.start as u32), entry);
                    count += usize::from((picked[count].0 as usize) < own.len());
                };
                for (row, place) in run.rows().zip(0..) {
                    for (index, &(node, weight)) in row.iter().enumerate() {
                        let Some(first) = first_feature else {
                            for &(other, others_weight) in &row[..index] {
                                offer(node, (other, weight * others_weight));
                                offer(other, (node, weight * others_weight));
                            }
                            continue;
                        };
                        offer(node, (first + place, weight));
                    }
                }
                for &(node, entry) in &picked[..count] {
                    entries[next[node as usize] as usize] = entry;
                    next[node as usize] += 1;
                }
            }
        });
    entries
}
