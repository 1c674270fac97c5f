//! How surely each passage of a corpus belongs to the field. What is known of some passages, from
//! clicks or from the seeds that they hold, spreads to others that use the same terms.

use termsift_input::{error::Result, progress::Progress};
use termsift_language::fold::fold_term;
use termsift_rank::{Convergence, Links, Operator, Settings, Side, Weighting};

use super::steering::Steering;
use crate::{candidates::Candidates, manifold::occurring_in, tokens::Tokens};

/// A long document is cut into passages of this many tokens, since it may cover several fields.
const PASSAGE: usize = 1000;
/// The least weight, so that a term off the field is ranked last and not lost.
const FAINT: f32 = 1e-3;

struct Passages {
    /// Each token's passage.
    of_token: Vec<u32>,
    /// Each passage's document.
    documents: Vec<u32>,
}

impl Passages {
    fn new(tokens: &Tokens) -> Self {
        let mut passages = Self {
            of_token: Vec::with_capacity(tokens.all.len()),
            documents: Vec::new(),
        };
        for document in tokens.all.chunk_by(|a, b| a.document == b.document) {
            for passage in
                document.chunks(document.len().div_ceil(document.len().div_ceil(PASSAGE)))
            {
                passages.of_token.extend(std::iter::repeat_n(
                    passages.documents.len() as u32,
                    passage.len(),
                ));
                passages.documents.push(passage[0].document);
            }
        }
        passages
    }

    /// A row for each of `terms`, with its count in each passage.
    fn links(&self, candidates: &Candidates, terms: impl Iterator<Item = usize>) -> Links {
        candidates.counts(terms, self.documents.len(), |span| {
            self.of_token[span.start as usize]
        })
    }

    /// A prior on the passages that hold the terms, which favours rare terms and repeated ones.
    fn holding(&self, candidates: &Candidates, terms: &[usize]) -> Vec<f64> {
        let mut prior = vec![0.0; self.documents.len()];
        for term in self
            .links(candidates, terms.iter().copied())
            .outer_iterator()
        {
            let rarity = (self.documents.len() as f64 / term.nnz() as f64)
                .ln_1p()
                .powi(2);
            term.iter()
                .for_each(|(passage, &count)| prior[passage] += rarity * f64::from(count).ln_1p());
        }
        prior
    }
}

/// The weight of each passage, from 0 to 1.
fn spread(
    links: &Links,
    prior: &[f64],
    settings: Settings,
    progress: &Progress,
) -> Result<(Vec<f32>, Convergence)> {
    let operator = Operator::new(
        prior.len(),
        &[Side {
            links,
            weight: 1.0,
            weighting: Weighting::LogIdf,
        }],
    );
    let (scores, convergence) = operator.solve_relative(prior, settings, progress)?;
    // The typical score of the passages that the prior points to is that of a sure one.
    let mass: f64 = prior.iter().map(|prior| prior.max(0.0)).sum();
    let sure = scores
        .iter()
        .zip(prior)
        .map(|(score, prior)| score * prior.max(0.0))
        .sum::<f64>()
        / mass;
    let weight = |score: f64| {
        if sure > 0.0 {
            ((score / sure) as f32).clamp(FAINT, 1.0)
        } else {
            1.0
        }
    };
    Ok((scores.into_iter().map(weight).collect(), convergence))
}

/// Which parts of the text are in the field.
pub struct Field {
    passages: Passages,
    weights: Vec<f32>,
    pub convergence: Convergence,
}

impl Field {
    /// `None` if there is neither a log nor a seed. `logits` has the termhood of the candidates
    /// that might be terms.
    pub fn new(
        tokens: &Tokens,
        candidates: &Candidates,
        logits: &[Option<f32>],
        steering: &Steering,
        warnings: &mut Vec<String>,
        progress: &Progress,
    ) -> Result<Option<Self>> {
        if steering.weights.is_none()
            && steering.seeds.is_empty()
            && steering.negative_seeds.is_empty()
        {
            return Ok(None);
        }
        let passages = Passages::new(tokens);
        let holding = |seeds: &[String]| {
            let mut terms = occurring_in(candidates, seeds);
            let is_whole_seed = |term: usize| {
                seeds.len() < 100
                    && seeds
                        .iter()
                        .any(|seed| fold_term(seed) == candidates.keys.get(term))
            };
            terms.retain(|&term| {
                logits[term].is_some_and(|logit| logit > -2.0) || is_whole_seed(term)
            });
            passages.holding(candidates, &terms)
        };
        let clicked = steering.weights.map(|weights| {
            passages
                .documents
                .iter()
                .map(|&document| f64::from(weights[document as usize]))
                .collect()
        });
        let mut prior: Vec<f64> = clicked.clone().unwrap_or_else(|| holding(steering.seeds));
        if prior.iter().all(|&prior| prior == 0.0) {
            if !steering.seeds.is_empty() {
                warnings.push(
                    "no seed holds a term of the documents, so the seeds do not affect the ranking"
                        .into(),
                );
            }
            prior.fill(1.0);
        }
        let against = holding(steering.negative_seeds);
        if !steering.negative_seeds.is_empty()
            && steering.weights.is_none()
            && against.iter().all(|&against| against == 0.0)
        {
            warnings.push(
                "no negative seed holds a term of the documents, so they do not affect the ranking"
                    .into(),
            );
        }
        let balance =
            prior.iter().sum::<f64>() / against.iter().sum::<f64>().max(f64::MIN_POSITIVE);
        prior
            .iter_mut()
            .zip(against)
            .filter(|(_, against)| *against > 0.0)
            .for_each(|(prior, against)| *prior -= 0.5 * balance * against);

        let likely = (0..candidates.len())
            .filter(|&candidate| logits[candidate].is_some_and(|logit| logit > -1.5));
        let (mut weights, convergence) = spread(
            &passages.links(candidates, likely),
            &prior,
            steering.solving,
            progress,
        )?;
        if let Some(clicked) = clicked {
            weights
                .iter_mut()
                .zip(clicked)
                .for_each(|(weight, clicked)| *weight *= (clicked as f32).sqrt());
        }
        Ok(Some(Self {
            passages,
            weights,
            convergence,
        }))
    }

    /// The mean weight of a candidate's occurrences.
    pub fn share(&self, candidates: &Candidates, candidate: usize) -> f32 {
        let spans = candidates.spans(candidate);
        let weights = spans
            .iter()
            .map(|span| self.weights[self.passages.of_token[span.start as usize] as usize]);
        (weights.sum::<f32>() / spans.len() as f32).max(1e-6)
    }
}
