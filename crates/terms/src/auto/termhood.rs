//! Runs the model: a first pass over every candidate, and a second, with more features, over those
//! that might be terms.

use rayon::prelude::*;
use termsift_input::{error::Result, progress::Progress};
use termsift_language::language::Language;
use termsift_models::{self as models, FeatureNames, Model};

use super::{
    features::{
        CorpusStatistics, Features, Scratch,
        named::{FeatureGroup, feature_group},
    },
    relatives::{RelativeFeatures, Relatives, SECOND_PASS_THRESHOLD},
};

/// A thread takes this many candidates at a time.
const BATCH: usize = 1024;

feature_group! {
    /// What the second pass classifies.
    pub struct AllFeatures {
        pub own: Features,
        pub relatives: RelativeFeatures,
    }
}

/// The features that this code computes, which a model must have been trained on.
pub fn feature_names() -> FeatureNames {
    FeatureNames {
        first_pass: Features::names(),
        second_pass: AllFeatures::names(),
    }
}

/// The name of the model, and of the hand-set weights, that a language uses.
pub fn model_name(language: Language) -> &'static str {
    language.pack().termhood_model
}

pub fn embedded_model(language: Language) -> Result<&'static Model> {
    models::embedded(model_name(language), &feature_names())
}

/// Some candidates of one language, each with its features and its logit.
pub struct Classified {
    pub language: Language,
    pub candidates: Vec<usize>,
    pub features: Vec<AllFeatures>,
    pub logits: Vec<f32>,
}

/// Some candidates of one language.
struct Batch<'m> {
    language: Language,
    model: &'m Model,
    candidates: Vec<usize>,
}

/// What the first pass makes of a batch.
struct FirstPass {
    /// For each of its candidates.
    logits: Vec<f32>,
    /// Those that go on to the second pass.
    kept: Vec<(usize, Features)>,
}

/// Classifies each candidate by the model of its language, and returns those that might be terms or
/// are `is_wanted`.
pub fn classify<'m>(
    statistics: &CorpusStatistics,
    languages: &[Language],
    model_of: impl Fn(Language) -> Result<&'m Model>,
    is_wanted: impl Fn(usize) -> bool + Sync,
    progress: &Progress,
) -> Result<Vec<Classified>> {
    let batches = batches(languages, model_of)?;
    let first_passes = batches.par_iter().map_init(
        <(Scratch, Vec<Features>)>::default,
        |(scratch, rows), batch| {
            progress.check()?;
            Ok(batch.first_pass(statistics, &is_wanted, scratch, rows))
        },
    );
    let first_passes: Vec<FirstPass> = first_passes.collect::<Result<_>>()?;

    let mut logits = vec![0.0; languages.len()];
    for (batch, first_pass) in batches.iter().zip(&first_passes) {
        for (&candidate, &logit) in batch.candidates.iter().zip(&first_pass.logits) {
            logits[candidate] = logit;
        }
    }
    let relatives = Relatives::new(statistics, &logits);
    let second_passes = batches
        .par_iter()
        .zip(first_passes)
        .map(|(batch, first_pass)| {
            progress.check()?;
            Ok(batch.second_pass(&first_pass.kept, &relatives))
        });
    second_passes.collect()
}

/// Only the models of languages that have candidates are loaded.
fn batches<'m>(
    languages: &[Language],
    model_of: impl Fn(Language) -> Result<&'m Model>,
) -> Result<Vec<Batch<'m>>> {
    let mut groups: Vec<(Language, Vec<usize>)> = Vec::new();
    for (candidate, &language) in languages.iter().enumerate() {
        match groups.iter_mut().find(|(known, _)| *known == language) {
            Some((_, candidates)) => candidates.push(candidate),
            None => groups.push((language, vec![candidate])),
        }
    }
    let mut batches = Vec::new();
    for (language, candidates) in groups {
        let model = model_of(language)?;
        batches.extend(candidates.chunks(BATCH).map(|chunk| Batch {
            language,
            model,
            candidates: chunk.to_vec(),
        }));
    }
    Ok(batches)
}

impl Batch<'_> {
    /// `scratch` and `rows` only save allocations.
    fn first_pass(
        &self,
        statistics: &CorpusStatistics,
        is_wanted: impl Fn(usize) -> bool,
        scratch: &mut Scratch,
        rows: &mut Vec<Features>,
    ) -> FirstPass {
        let describe =
            |&candidate: &usize| Features::of(candidate, statistics, &self.model.spelling, scratch);
        rows.clear();
        rows.extend(self.candidates.iter().map(describe));
        let logits = self
            .model
            .first_pass
            .logits(Features::as_rows(rows), Features::WIDTH);
        let mut kept = Vec::new();
        for ((&candidate, &logit), features) in self.candidates.iter().zip(&logits).zip(rows.iter())
        {
            if logit > SECOND_PASS_THRESHOLD || is_wanted(candidate) {
                kept.push((candidate, *features));
            }
        }
        FirstPass { logits, kept }
    }

    fn second_pass(&self, kept: &[(usize, Features)], relatives: &Relatives) -> Classified {
        let extend = |&(candidate, own): &(usize, Features)| AllFeatures {
            own,
            relatives: relatives.features(candidate),
        };
        let features: Vec<AllFeatures> = kept.iter().map(extend).collect();
        Classified {
            language: self.language,
            candidates: kept.iter().map(|&(candidate, _)| candidate).collect(),
            logits: self
                .model
                .second_pass
                .logits(AllFeatures::as_rows(&features), AllFeatures::WIDTH),
            features,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_embedded_model_was_trained_on_these_features() {
        for name in models::embedded_names() {
            models::embedded(name, &feature_names()).unwrap();
        }
        assert!(models::embedded("unknown", &feature_names()).is_err());
    }
}
