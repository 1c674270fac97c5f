//! How surely each passage of a corpus belongs to the field. What is known of some passages, from clicks or from the
//! seeds that they hold, spreads to others that use the same terms.

use crate::{
    error::Result,
    progress::Progress,
    rank::{Convergence, Links, Operator, Settings, Side, Weighting},
    terms::{candidates::Candidates, tokens::Tokens},
};

/// A long document is cut into passages of this many tokens, since it may cover several fields.
const PASSAGE: usize = 1000;
/// The least weight, so that a term off the field is ranked last and not lost.
const FAINT: f32 = 1e-3;

pub struct Passages {
    /// Each token's passage.
    pub of_token: Vec<u32>,
    /// Each passage's document.
    pub documents: Vec<u32>,
}

impl Passages {
    pub fn new(tokens: &Tokens) -> Self {
        let mut passages = Self { of_token: Vec::with_capacity(tokens.all.len()), documents: Vec::new() };
        for document in tokens.all.chunk_by(|a, b| a.document == b.document) {
            for passage in document.chunks(document.len().div_ceil(document.len().div_ceil(PASSAGE))) {
                passages.of_token.extend(std::iter::repeat_n(passages.documents.len() as u32, passage.len()));
                passages.documents.push(passage[0].document);
            }
        }
        passages
    }

    /// A row for each of `terms`, with its count in each passage.
    pub fn links(&self, candidates: &Candidates, terms: impl Iterator<Item = usize>) -> Links {
        candidates.counts(terms, self.documents.len(), |span| self.of_token[span.start as usize])
    }

    /// A prior on the passages that hold the terms, which favours rare terms and repeated ones.
    pub fn holding(&self, candidates: &Candidates, terms: &[usize]) -> Vec<f64> {
        let mut prior = vec![0.0; self.documents.len()];
        for term in self.links(candidates, terms.iter().copied()).outer_iterator() {
            let rarity = (self.documents.len() as f64 / term.nnz() as f64).ln_1p().powi(2);
            term.iter().for_each(|(passage, &count)| prior[passage] += rarity * f64::from(count).ln_1p());
        }
        prior
    }
}

/// The weight of each passage, from 0 to 1.
pub fn spread(
    links: &Links,
    prior: &[f64],
    settings: Settings,
    progress: &Progress,
) -> Result<(Vec<f32>, Convergence)> {
    let operator = Operator::new(prior.len(), &[Side { links, weight: 1.0, weighting: Weighting::LogIdf }]);
    let (scores, convergence) = operator.solve_relative(prior, settings, progress)?;
    // The typical score of the passages that the prior points to is that of a sure one.
    let mass: f64 = prior.iter().map(|prior| prior.max(0.0)).sum();
    let sure = scores.iter().zip(prior).map(|(score, prior)| score * prior.max(0.0)).sum::<f64>() / mass;
    let weight = |score: f64| if sure > 0.0 { ((score / sure) as f32).clamp(FAINT, 1.0) } else { 1.0 };
    Ok((scores.into_iter().map(weight).collect(), convergence))
}
