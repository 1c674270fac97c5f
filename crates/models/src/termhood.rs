//! The classifiers that make up one model of termhood.

use serde::{Deserialize, Serialize};

use super::{linear::Linear, trees::Trees};

#[derive(Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Model {
    pub spelling: SpellingClassifiers,
    /// Classifies each candidate by itself.
    pub first_pass: Trees,
    /// Classifies the better candidates again, knowing what the first pass made of their relatives.
    pub second_pass: Trees,
}

/// Classifiers of a candidate's spelling alone. Their logits are features of the trees.
#[derive(Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct SpellingClassifiers {
    /// Trained on labelled candidates.
    pub from_labels: Linear,
    /// Trained on lists of terms, which have characters but no words or tags.
    pub from_lists: Linear,
}
