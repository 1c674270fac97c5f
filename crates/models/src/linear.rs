//! Logistic regression over hashed features.

use serde::{Deserialize, Serialize};

/// It has weights for characters, word edges and endings, and holds no terms.
#[derive(Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Linear {
    /// In units of `STEP`. Empty if there was nothing to train it on, and then every logit is 0.
    pub weights: Vec<i8>,
}

impl Linear {
    /// How many slots the features are hashed into.
    pub const SIZE: usize = 1 << 18;
    pub const STEP: f32 = 1.0 / 32.0;

    pub fn logit(&self, slots: &[u32]) -> f32 {
        let weights = slots
            .iter()
            .filter_map(|&slot| self.weights.get(slot as usize));
        let steps: i32 = weights.map(|&weight| i32::from(weight)).sum();
        steps as f32 * Self::STEP
    }
}

pub fn sigmoid(logit: f32) -> f32 {
    1.0 / (1.0 + (-logit).exp())
}
