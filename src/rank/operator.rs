//! The normalised similarity S = D^-1/2 W D^-1/2, kept in factors. With B the row-normalised, weighted incidence of
//! items and features, W is BBᵀ less its diagonal. W itself is never built: at five million clicks it has a billion
//! entries.

use rayon::prelude::*;
use sprs::CsMatI;

/// A row for each feature (a user, a URL, a word or a page), holding the items that it links and their counts.
pub type Links = CsMatI<f32, u32>;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Weighting {
    /// The counts as they are.
    Counts,
    /// log(1 + count) · log(1 + items / items with the feature), which holds back portals and heavy users.
    LogIdf,
}

/// One kind of feature. Two items' similarity is the sum over sides of `weight` times their cosine.
#[derive(Clone, Copy)]
pub struct Side<'a> {
    pub links: &'a Links,
    pub weight: f64,
    pub weighting: Weighting,
}

impl Side<'_> {
    fn rows(&self) -> impl Iterator<Item = &[u32]> {
        self.links
            .indptr()
            .into_raw_storage()
            .windows(2)
            .map(|at| &self.links.indices()[at[0] as usize..at[1] as usize])
    }

    /// The items of one feature, with their weights.
    fn entries(&self, feature: usize) -> impl Iterator<Item = (usize, f64)> {
        let starts = self.links.indptr().into_raw_storage();
        let range = starts[feature] as usize..starts[feature + 1] as usize;
        let weighting = self.weighting;
        let idf = match weighting {
            Weighting::Counts => 1.0,
            Weighting::LogIdf => (self.links.cols() as f32 / range.len() as f32).ln_1p(),
        };
        let entries = self.links.indices()[range.clone()].iter().zip(&self.links.data()[range]);
        entries.map(move |(&item, &count)| {
            let weight = match weighting {
                Weighting::Counts => count,
                Weighting::LogIdf if count == 1.0 => std::f32::consts::LN_2 * idf,
                Weighting::LogIdf => count.ln_1p() * idf,
            };
            (item as usize, f64::from(weight))
        })
    }

    /// For each item, the factor that gives its row the length sqrt(weight), and how many features it shares.
    fn survey(&self) -> Vec<Surveyed> {
        let mut items = vec![Surveyed::default(); self.links.cols()];
        for (feature, row) in self.rows().enumerate() {
            for (item, weight) in self.entries(feature) {
                items[item].factor += weight * weight;
                items[item].shared += u32::from(row.len() > 1);
            }
        }
        for item in &mut items {
            item.factor = if item.factor > 0.0 { (self.weight / item.factor).sqrt() } else { 0.0 };
        }
        items
    }
}

#[derive(Clone, Copy, Default)]
struct Surveyed {
    factor: f64,
    shared: u32,
}

/// Rows are handled in runs of this many. The runs are fixed, so sums do not depend on the number of threads.
pub(super) const RUN: usize = 4096;

/// S, over the items that have a neighbour; these are its nodes.
pub struct Operator {
    /// Each item's node, or `ISOLATED`.
    node_of: Vec<u32>,
    /// D^-1/2 B, a row for each node. A feature with one item adds only to the diagonal, and is left out.
    by_node: Links,
    /// The same matrix, a row for each feature.
    by_feature: Links,
}

const ISOLATED: u32 = u32::MAX;

impl Operator {
    pub fn new(items: usize, sides: &[Side]) -> Self {
        let sides: Vec<Side> = sides.iter().copied().filter(|side| side.weight > 0.0 && side.links.nnz() > 0).collect();
        let surveys: Vec<Vec<Surveyed>> = sides.par_iter().map(Side::survey).collect();

        // Rows of equal length stand together, which makes the inner loops predictable and keeps hubs in the cache.
        let shared = (0..items).map(|item| (item as u32, surveys.iter().map(|survey| survey[item].shared).sum()));
        let nodes = longest_first(shared.filter(|&(_, length)| length > 0));
        let mut node_of = vec![ISOLATED; items];
        nodes.iter().zip(0..).for_each(|(&item, node)| node_of[item as usize] = node);

        let blocks = sides.par_iter().zip(surveys).map(|(side, survey)| Block::new(side, &survey, &node_of)).collect();
        let mut by_node = Block::stack(blocks, nodes.len());
        normalise(&mut by_node);
        let by_feature = by_node.to_other_storage().transpose_into();
        Self { node_of, by_node, by_feature }
    }

    pub fn is_isolated(&self, item: usize) -> bool {
        self.node_of[item] == ISOLATED
    }

    pub(super) fn to_nodes(&self, by_item: &[f64]) -> Vec<f64> {
        let mut by_node = vec![0.0; self.by_node.rows()];
        let linked = self.node_of.iter().zip(by_item).filter(|&(&node, &value)| node != ISOLATED && value != 0.0);
        linked.for_each(|(&node, &value)| by_node[node as usize] = value);
        by_node
    }

    pub(super) fn to_items(&self, by_node: &[f64], isolated: impl Fn(usize) -> f64 + Sync) -> Vec<f64> {
        let value =
            |(item, &node): (usize, &u32)| by_node.get(node as usize).copied().unwrap_or_else(|| isolated(item));
        self.node_of.par_iter().enumerate().map(value).collect()
    }

    /// For each node, passes its x and its (Sx) to `finish`, which sets the output and returns a term of a sum.
    /// `scratch` is kept by the caller between calls.
    pub(super) fn apply(
        &self,
        x: &[f64],
        scratch: &mut Vec<f64>,
        out: &mut [f64],
        finish: impl Fn(usize, f64, &mut f64) -> f64 + Sync,
    ) -> f64 {
        scratch.resize(self.by_feature.rows(), 0.0);
        each_row(&self.by_feature, scratch, |_, nodes, weights, out| {
            *out = nodes.iter().zip(weights).map(|(&node, &weight)| f64::from(weight) * x[node as usize]).sum();
            0.0
        });
        let totals = &*scratch;
        each_row(&self.by_node, out, |node, features, weights, out| {
            let own = x[node];
            let from_others = |(&feature, &weight): (&u32, &f32)| {
                f64::from(weight) * (totals[feature as usize] - f64::from(weight) * own)
            };
            finish(node, features.iter().zip(weights).map(from_others).sum(), out)
        })
    }
}

/// Calls `visit` on each row with its place in `out`, in parallel, and adds up what it returns in a fixed order.
fn each_row(matrix: &Links, out: &mut [f64], visit: impl Fn(usize, &[u32], &[f32], &mut f64) -> f64 + Sync) -> f64 {
    let (starts, indices, data) = (matrix.indptr().into_raw_storage(), matrix.indices(), matrix.data());
    let run_sum = |(run, out): (usize, &mut [f64])| {
        let rows = starts[run * RUN..].windows(2).zip(out).enumerate();
        rows.map(|(row, (at, out))| {
            let range = at[0] as usize..at[1] as usize;
            visit(run * RUN + row, &indices[range.clone()], &data[range], out)
        })
        .sum::<f64>()
    };
    out.par_chunks_mut(RUN).enumerate().with_max_len(1).map(run_sum).collect::<Vec<f64>>().iter().sum()
}

/// One side's columns of B, a feature after another.
struct Block {
    lengths: Vec<u32>,
    nodes: Vec<u32>,
    weights: Vec<f32>,
}

impl Block {
    fn new(side: &Side, survey: &[Surveyed], node_of: &[u32]) -> Self {
        let lengths = side.rows().zip(0..).map(|(row, feature)| (feature, row.len() as u32));
        let features = longest_first(lengths.filter(|&(_, length)| length > 1));
        let mut block = Self { lengths: Vec::with_capacity(features.len()), nodes: Vec::new(), weights: Vec::new() };
        for feature in features {
            let before = block.nodes.len();
            for (item, weight) in side.entries(feature as usize) {
                block.nodes.push(node_of[item]);
                block.weights.push((weight * survey[item].factor) as f32);
            }
            block.lengths.push((block.nodes.len() - before) as u32);
        }
        block
    }

    /// B with a row for each node.
    fn stack(blocks: Vec<Self>, nodes: usize) -> Links {
        let mut starts = vec![0u32; nodes + 1];
        blocks.iter().flat_map(|block| &block.nodes).for_each(|&node| starts[node as usize + 1] += 1);
        (0..nodes).for_each(|node| starts[node + 1] += starts[node]);
        let (mut indices, mut data) = (vec![0; starts[nodes] as usize], vec![0.0; starts[nodes] as usize]);
        let (mut next, mut feature) = (starts.clone(), 0);
        for block in blocks {
            let mut entries = block.nodes.iter().zip(&block.weights);
            for length in block.lengths {
                for (&node, &weight) in entries.by_ref().take(length as usize) {
                    let at = &mut next[node as usize];
                    (indices[*at as usize], data[*at as usize]) = (feature, weight);
                    *at += 1;
                }
                feature += 1;
            }
        }
        Links::new((nodes, feature as usize), starts, indices, data)
    }
}

/// Divides each row of B by the square root of its degree in W.
fn normalise(by_node: &mut Links) {
    let mut totals = vec![0.0; by_node.cols()];
    let entries = by_node.indices().iter().zip(by_node.data());
    entries.for_each(|(&feature, &weight)| totals[feature as usize] += f64::from(weight));
    let mut scales = vec![0.0; by_node.rows()];
    each_row(by_node, &mut scales, |_, features, weights, scale| {
        let with_others = |(&feature, &w): (&u32, &f32)| f64::from(w) * (totals[feature as usize] - f64::from(w));
        let degree: f64 = features.iter().zip(weights).map(with_others).sum();
        *scale = if degree > 0.0 { degree.sqrt().recip() } else { 0.0 };
        0.0
    });
    for (mut row, scale) in by_node.outer_iterator_mut().zip(scales) {
        row.map_inplace(|&weight| (f64::from(weight) * scale) as f32);
    }
}

/// The ids of (id, length) pairs by falling length, otherwise in order. Very long rows count as equally long.
fn longest_first(rows: impl Iterator<Item = (u32, u32)>) -> Vec<u32> {
    const LONG: u32 = 255;
    let mut classes = vec![Vec::new(); LONG as usize + 1];
    rows.for_each(|(id, length)| classes[(LONG - length.min(LONG)) as usize].push(id));
    classes.concat()
}
