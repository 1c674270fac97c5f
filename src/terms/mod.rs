//! Which strings of a corpus might be terms, and how good each is.

pub mod candidates;
pub mod cohesion;
pub mod manifold;
pub mod review;
pub mod term;
pub mod tokens;
pub mod windows;

use candidates::Candidates;
use tokens::Tokens;

use crate::rank::Convergence;

/// What a method makes of a corpus.
pub struct Scored {
    pub tokens: Tokens,
    pub candidates: Candidates,
    pub scores: Vec<f64>,
    /// Only candidates that score above this are returned.
    pub floor: f32,
    /// The named parts of each score.
    pub parts: Vec<(&'static str, Vec<f32>)>,
    /// Pairs of a candidate and another that is shown as its variant, sorted.
    pub merged: Vec<(usize, usize)>,
    pub convergence: Option<Convergence>,
}

impl Scored {
    pub fn new(tokens: Tokens, candidates: Candidates, scores: Vec<f64>) -> Self {
        Self { tokens, candidates, scores, floor: 0.0, parts: Vec::new(), merged: Vec::new(), convergence: None }
    }
}
