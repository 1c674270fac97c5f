//! Which strings of a corpus might be terms, and how good each is.

pub mod auto;
pub mod baselines;
pub mod candidates;
pub mod cohesion;
mod edits;
pub mod evaluator;
pub mod forms;
pub mod manifold;
pub mod patterns;
pub mod profiles;
pub mod roles;
pub mod spellings;
pub mod tagging;
pub mod term;
pub mod tokens;
pub mod windows;

use candidates::Candidates;
use spellings::Spellings;
use termsift_rank::Convergence;
use tokens::Tokens;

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
    /// The spellings that were counted as others.
    pub spellings: Option<Spellings>,
    /// How often the field's queries that hold each candidate were searched, if the method has
    /// counted.
    pub searches: Option<Vec<u32>>,
    pub convergence: Option<Convergence>,
    pub profiles: Option<profiles::Profiles>,
    pub warnings: Vec<String>,
}

impl Scored {
    pub fn new(tokens: Tokens, candidates: Candidates, scores: Vec<f64>) -> Self {
        let parts = Vec::new();
        let merged = Vec::new();
        let warnings = Vec::new();
        Self {
            tokens,
            candidates,
            scores,
            floor: 0.0,
            parts,
            merged,
            spellings: None,
            searches: None,
            convergence: None,
            profiles: None,
            warnings,
        }
    }
}
