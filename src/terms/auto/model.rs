//! The learned part of `auto`, one model for each language. docs/model.md is its card, and `training/` makes it.

use std::sync::LazyLock;

use serde::{Deserialize, Serialize};

use crate::text::{language::Language, tagger::unpack};

#[derive(Default, Serialize, Deserialize)]
pub struct Model {
    /// Two judges of a candidate's spelling alone: one trained on labelled candidates, and one on lists of terms.
    pub spelling: [Linear; 2],
    /// Judges each candidate by itself.
    pub first: Trees,
    /// Judges the better candidates again, knowing what the first made of their relatives.
    pub second: Trees,
}

pub fn embedded(language: Language) -> &'static Model {
    static CHINESE: LazyLock<Model> = LazyLock::new(|| unpack(include_bytes!("zh.bin")));
    static ENGLISH: LazyLock<Model> = LazyLock::new(|| unpack(include_bytes!("en.bin")));
    match language {
        Language::Zh => &CHINESE,
        Language::En => &ENGLISH,
    }
}

/// Logistic regression over hashed features. It has weights for characters, word edges and endings, and no terms.
#[derive(Default, Serialize, Deserialize)]
pub struct Linear {
    /// In units of `STEP`. Empty for a judge that this language does not have.
    pub weights: Vec<i8>,
}

impl Linear {
    pub const SIZE: usize = 1 << 18;
    pub const STEP: f32 = 1.0 / 32.0;

    pub fn logit(&self, features: &[u32]) -> f32 {
        features.iter().filter_map(|&at| self.weights.get(at as usize)).map(|&weight| i32::from(weight)).sum::<i32>()
            as f32
            * Self::STEP
    }
}

pub const DEPTH: usize = 6;

/// Boosted trees that ask the same question across each level, so that many candidates are judged at once without a
/// branch.
#[derive(Default, Serialize, Deserialize)]
pub struct Trees(pub Vec<Tree>);

#[derive(Serialize, Deserialize)]
pub struct Tree {
    /// A feature and the value that it must exceed. The first question gives the highest bit of the leaf's number.
    pub questions: [(u8, f32); DEPTH],
    pub leaves: Vec<f32>,
}

impl Trees {
    /// The logit of each row of `width` features.
    pub fn logits(&self, rows: &[f32], width: usize) -> Vec<f32> {
        const BLOCK: usize = 64;
        let (mut logits, mut columns) = (Vec::with_capacity(rows.len() / width), vec![[0.0f32; BLOCK]; width]);
        for block in rows.chunks(BLOCK * width) {
            for (at, row) in block.chunks(width).enumerate() {
                columns.iter_mut().zip(row).for_each(|(column, &value)| column[at] = value);
            }
            let mut sums = [0.0f32; BLOCK];
            for Tree { questions, leaves } in &self.0 {
                let mut places = [0u32; BLOCK];
                for &(feature, threshold) in questions {
                    places
                        .iter_mut()
                        .zip(&columns[feature as usize])
                        .for_each(|(place, &value)| *place = *place << 1 | u32::from(value > threshold));
                }
                let leaves = &leaves[..1 << DEPTH];
                sums.iter_mut().zip(places).for_each(|(sum, place)| *sum += leaves[place as usize % (1 << DEPTH)]);
            }
            logits.extend(&sums[..block.len() / width]);
        }
        logits
    }
}

pub fn sigmoid(logit: f32) -> f32 {
    1.0 / (1.0 + (-logit).exp())
}
