//! Gradient boosting of the trees that `Trees` evaluates, on the logistic loss.

use rayon::prelude::*;
use termsift::terms::auto::model::{DEPTH, Tree, Trees, sigmoid};

const BINS: usize = 32;

pub struct Settings {
    pub trees: usize,
    pub rate: f32,
    /// Added to each leaf's weight, which holds back leaves that few examples reach.
    pub damping: f32,
    /// The share of the features that each tree may ask about.
    pub features: f32,
}

pub struct Example<'a> {
    pub row: &'a [f32],
    /// From 0 to 1.
    pub target: f32,
    pub weight: f32,
}

/// A number from 0 to 1 that depends only on its arguments.
pub fn chance(one: usize, other: usize) -> f32 {
    (termsift::text::strings::hash([one as u64, other as u64].map(u64::to_le_bytes).as_flattened()) >> 40) as f32
        / (1 << 24) as f32
}

struct Column {
    thresholds: Vec<f32>,
    /// For each example, how many thresholds its value exceeds.
    bins: Vec<u8>,
}

pub fn train(examples: &[Example], settings: &Settings) -> Trees {
    let columns = (0..examples[0].row.len()).into_par_iter().map(|feature| {
        let mut values: Vec<f32> = examples.iter().map(|example| example.row[feature]).collect();
        values.sort_unstable_by(f32::total_cmp);
        // Quantiles, with some more in the upper tail, where the few frequent terms are.
        let shares = (1..BINS - 4).map(|bin| bin as f32 / (BINS - 4) as f32).chain([0.98, 0.99, 0.997]);
        let mut thresholds: Vec<f32> = shares.map(|share| values[(share * values.len() as f32) as usize]).collect();
        thresholds.dedup();
        let bins =
            examples.iter().map(|example| thresholds.partition_point(|&t| t < example.row[feature]) as u8).collect();
        Column { thresholds, bins }
    });
    let columns: Vec<Column> = columns.collect();

    let (mut logits, mut trees) = (vec![0.0f32; examples.len()], Vec::new());
    for round in 0..settings.trees {
        let slope = |(example, &logit): (&Example, &f32)| {
            let probability = sigmoid(logit);
            [example.weight * (example.target - probability), example.weight * probability * (1.0 - probability)]
        };
        let slopes: Vec<[f32; 2]> = examples.iter().zip(&logits).map(slope).collect();
        let mut leaves = vec![0u8; examples.len()];
        let questions = std::array::from_fn(|level| {
            let allowed = columns
                .par_iter()
                .enumerate()
                .filter(|(feature, _)| chance(round * DEPTH + level, *feature) < settings.features);
            let splits = allowed
                .map(|(feature, column)| (best_split(column, &leaves, &slopes, level, settings.damping), feature));
            let ((_, bin), feature) =
                splits.max_by(|a, b| a.0.0.total_cmp(&b.0.0).then(a.1.cmp(&b.1))).expect("a feature is allowed");
            leaves
                .iter_mut()
                .zip(&columns[feature].bins)
                .for_each(|(leaf, &own)| *leaf = *leaf << 1 | u8::from(own as usize > bin));
            (feature as u8, columns[feature].thresholds[bin])
        });
        let mut sums = [[0.0; 2]; 1 << DEPTH];
        leaves.iter().zip(&slopes).for_each(|(&leaf, slope)| add(&mut sums[leaf as usize], slope));
        let values: Vec<f32> =
            sums.iter().map(|[slope, weight]| settings.rate * slope / (weight + settings.damping)).collect();
        logits.iter_mut().zip(&leaves).for_each(|(logit, &leaf)| *logit += values[leaf as usize]);
        trees.push(Tree { questions, leaves: values });
    }
    Trees(trees)
}

fn add(sum: &mut [f32; 2], slope: &[f32; 2]) {
    *sum = [sum[0] + slope[0], sum[1] + slope[1]];
}

/// The gain of the best threshold of one feature across all the leaves so far, and that threshold's number.
fn best_split(column: &Column, leaves: &[u8], slopes: &[[f32; 2]], level: usize, damping: f32) -> (f32, usize) {
    let mut histogram = [[[0.0; 2]; BINS]; 1 << (DEPTH - 1)];
    for ((&leaf, &bin), slope) in leaves.iter().zip(&column.bins).zip(slopes) {
        add(&mut histogram[leaf as usize % (1 << (DEPTH - 1))][bin as usize % BINS], slope);
    }
    let mut gains = vec![0.0f32; column.thresholds.len()];
    for bins in &histogram[..1 << level] {
        let (mut total, mut low) = ([0.0; 2], [0.0; 2]);
        bins.iter().for_each(|bin| add(&mut total, bin));
        for (gain, bin) in gains.iter_mut().zip(bins) {
            add(&mut low, bin);
            *gain += low[0].powi(2) / (low[1] + damping) + (total[0] - low[0]).powi(2) / (total[1] - low[1] + damping);
        }
    }
    gains.into_iter().zip(0..).fold((f32::MIN, 0), |best, split| if split.0 > best.0 { split } else { best })
}
