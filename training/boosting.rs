//! Gradient boosting of the trees that `Trees` evaluates, on the logistic loss.

use std::ops::AddAssign;

use rayon::prelude::*;
use termsift_input::strings::hash;
use termsift_models::{DEPTH, Split, Tree, Trees, sigmoid};

use crate::Result;

const BINS: usize = 32;
/// The most leaves that a tree has before its last split.
const PARENTS: usize = 1 << (DEPTH - 1);

pub struct Settings {
    pub trees: usize,
    pub rate: f32,
    /// Added to each leaf's weight, which holds back leaves that few examples reach.
    pub damping: f32,
    /// The share of the features that each split may choose from.
    pub feature_share: f32,
}

pub struct Example<'a> {
    pub row: &'a [f32],
    /// From 0 to 1.
    pub target: f32,
    pub weight: f32,
}

/// A number from 0 to 1 that depends only on its arguments.
pub fn chance(one: usize, other: usize) -> f32 {
    let bits = hash(
        [one as u64, other as u64]
            .map(u64::to_le_bytes)
            .as_flattened(),
    );
    (bits >> 40) as f32 / (1 << 24) as f32
}

/// The loss's negative gradient and its second derivative, for one example or summed over several.
#[derive(Clone, Copy, Default)]
struct Derivatives {
    gradient: f32,
    hessian: f32,
}

impl AddAssign for Derivatives {
    fn add_assign(&mut self, other: Self) {
        self.gradient += other.gradient;
        self.hessian += other.hessian;
    }
}

impl Derivatives {
    fn of(example: &Example, logit: f32) -> Self {
        let probability = sigmoid(logit);
        Self {
            gradient: example.weight * (example.target - probability),
            hessian: example.weight * probability * (1.0 - probability),
        }
    }

    fn without(self, part: Self) -> Self {
        Self {
            gradient: self.gradient - part.gradient,
            hessian: self.hessian - part.hessian,
        }
    }

    /// How much a leaf of these examples lowers the loss.
    fn gain(self, damping: f32) -> f32 {
        self.gradient.powi(2) / (self.hessian + damping)
    }
}

/// One feature of every example.
struct Column {
    feature: u16,
    thresholds: Vec<f32>,
    /// For each example, how many thresholds its value exceeds.
    bins: Vec<u8>,
}

impl Column {
    fn new(feature: u16, examples: &[Example]) -> Self {
        let values = || {
            examples
                .iter()
                .map(|example| example.row[usize::from(feature)])
        };
        let mut sorted: Vec<f32> = values().collect();
        sorted.sort_unstable_by(f32::total_cmp);
        // Quantiles, with some more in the upper tail, where the few frequent terms are.
        let shares = (1..BINS - 4)
            .map(|bin| bin as f32 / (BINS - 4) as f32)
            .chain([0.98, 0.99, 0.997]);
        let mut thresholds: Vec<f32> = shares
            .map(|share| sorted[(share * sorted.len() as f32) as usize])
            .collect();
        thresholds.dedup();
        let bins = values()
            .map(|value| thresholds.partition_point(|&threshold| threshold < value) as u8)
            .collect();
        Self {
            feature,
            thresholds,
            bins,
        }
    }

    /// The best threshold across all the leaves so far. `leaves` has the leaf of each example.
    fn best_cut(
        &self,
        leaves: &[u8],
        derivatives: &[Derivatives],
        level: usize,
        damping: f32,
    ) -> Cut<'_> {
        let mut histogram = [[Derivatives::default(); BINS]; PARENTS];
        for ((&leaf, &bin), &derivatives) in leaves.iter().zip(&self.bins).zip(derivatives) {
            histogram[leaf as usize % PARENTS][bin as usize % BINS] += derivatives;
        }
        let mut gains = vec![0.0f32; self.thresholds.len()];
        for bins in &histogram[..1 << level] {
            let mut total = Derivatives::default();
            for &bin in bins {
                total += bin;
            }
            let mut below = Derivatives::default();
            for (gain, &bin) in gains.iter_mut().zip(bins) {
                below += bin;
                *gain += below.gain(damping) + total.without(below).gain(damping);
            }
        }
        let mut best = Cut {
            column: self,
            bin: 0,
            gain: f32::MIN,
        };
        for (bin, gain) in gains.into_iter().enumerate() {
            if gain > best.gain {
                best = Cut {
                    column: self,
                    bin,
                    gain,
                };
            }
        }
        best
    }
}

/// A possible split: above one of a column's bins.
struct Cut<'a> {
    column: &'a Column,
    bin: usize,
    gain: f32,
}

pub fn train(examples: &[Example], settings: &Settings) -> Result<Trees> {
    let width = examples
        .first()
        .ok_or("there is no labelled candidate to train on")?
        .row
        .len();
    let width = u16::try_from(width)
        .map_err(|_| format!("{width} features are more than a tree can index"))?;
    let columns: Vec<Column> = (0..width)
        .into_par_iter()
        .map(|feature| Column::new(feature, examples))
        .collect();

    let mut logits = vec![0.0f32; examples.len()];
    let mut trees = Vec::new();
    for round in 0..settings.trees {
        let derivatives: Vec<Derivatives> = examples
            .iter()
            .zip(&logits)
            .map(|(example, &logit)| Derivatives::of(example, logit))
            .collect();
        let (tree, leaves) = grow(round, &columns, &derivatives, settings)?;
        for (logit, leaf) in logits.iter_mut().zip(leaves) {
            *logit += tree.leaves[leaf as usize];
        }
        trees.push(tree);
    }
    Ok(Trees(trees))
}

/// One tree, and the leaf of each example.
fn grow(
    round: usize,
    columns: &[Column],
    derivatives: &[Derivatives],
    settings: &Settings,
) -> Result<(Tree, Vec<u8>)> {
    let mut leaves = vec![0u8; derivatives.len()];
    let mut splits = [Split::default(); DEPTH];
    for (level, split) in splits.iter_mut().enumerate() {
        let Cut { column, bin, .. } = columns
            .par_iter()
            .filter(|column| {
                chance(round * DEPTH + level, column.feature.into()) < settings.feature_share
            })
            .map(|column| column.best_cut(&leaves, derivatives, level, settings.damping))
            .max_by(|a, b| {
                a.gain
                    .total_cmp(&b.gain)
                    .then(a.column.feature.cmp(&b.column.feature))
            })
            .ok_or("no feature was drawn for a split")?;
        for (leaf, &own) in leaves.iter_mut().zip(&column.bins) {
            *leaf = *leaf << 1 | u8::from(own as usize > bin);
        }
        *split = Split {
            feature: column.feature,
            threshold: column.thresholds[bin],
        };
    }
    let mut sums = [Derivatives::default(); 1 << DEPTH];
    for (&leaf, &derivatives) in leaves.iter().zip(derivatives) {
        sums[leaf as usize] += derivatives;
    }
    let values = sums
        .iter()
        .map(|sum| settings.rate * sum.gradient / (sum.hessian + settings.damping));
    Ok((
        Tree {
            splits,
            leaves: values.collect(),
        },
        leaves,
    ))
}
