//! Boosted oblivious trees. Each level of a tree has one split, so many rows are classified at once
//! without a branch.

use serde::{Deserialize, Serialize};

pub const DEPTH: usize = 6;
const LEAVES: usize = 1 << DEPTH;
/// Rows are turned into columns this many at a time, so that the compiler can use vector
/// instructions.
const BLOCK: usize = 64;

#[derive(Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Trees(pub Vec<Tree>);

#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct Tree {
    /// The first split gives the highest bit of the leaf's number.
    pub splits: [Split; DEPTH],
    pub leaves: Vec<f32>,
}

/// Whether a feature exceeds a threshold.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub struct Split {
    /// Its index in a row.
    pub feature: u16,
    pub threshold: f32,
}

impl Trees {
    /// The logit of each row of `width` features.
    pub fn logits(&self, rows: &[f32], width: usize) -> Vec<f32> {
        let mut logits = Vec::with_capacity(rows.len() / width);
        let mut columns = vec![[0.0f32; BLOCK]; width];
        for block in rows.chunks(BLOCK * width) {
            for (at, row) in block.chunks(width).enumerate() {
                for (column, &value) in columns.iter_mut().zip(row) {
                    column[at] = value;
                }
            }
            let mut sums = [0.0f32; BLOCK];
            for tree in &self.0 {
                tree.add_leaves(&columns, &mut sums);
            }
            logits.extend(&sums[..block.len() / width]);
        }
        logits
    }

    /// Whether every tree is whole, and splits only on features that a row of this width has.
    pub(super) fn fit(&self, width: usize) -> bool {
        self.0.iter().all(|tree| {
            tree.leaves.len() == LEAVES
                && tree
                    .splits
                    .iter()
                    .all(|split| usize::from(split.feature) < width)
        })
    }
}

impl Tree {
    /// Adds to each row's sum the value of the leaf that the row reaches.
    #[inline]
    fn add_leaves(&self, columns: &[[f32; BLOCK]], sums: &mut [f32; BLOCK]) {
        let mut reached = [0u32; BLOCK];
        for &Split { feature, threshold } in &self.splits {
            for (leaf, &value) in reached.iter_mut().zip(&columns[usize::from(feature)]) {
                *leaf = *leaf << 1 | u32::from(value > threshold);
            }
        }
        // The slice and the remainder spare a bounds check for each row.
        let leaves = &self.leaves[..LEAVES];
        for (sum, leaf) in sums.iter_mut().zip(reached) {
            *sum += leaves[leaf as usize % LEAVES];
        }
    }
}
