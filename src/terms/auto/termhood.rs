//! Runs the model: a quick judgement of every candidate, and a closer one of those that might be terms.

use rayon::prelude::*;

use super::{
    features::{self, Survey},
    model,
    relatives::{self, Relatives, WORTH_A_SECOND_LOOK},
};
use crate::{error::Result, progress::Progress, text::language::Language};

pub const WIDTH: usize = features::WIDTH + relatives::WIDTH;
const RUN: usize = 1024;

/// Some candidates of one language, each with its row of features and its logit.
pub struct Judged {
    pub language: Language,
    pub candidates: Vec<usize>,
    pub rows: Vec<f32>,
    pub logits: Vec<f32>,
}

/// Judges each candidate by the model of its language, and returns those that might be terms or are `is_wanted`.
pub fn judge(
    survey: &Survey,
    languages: &[Language],
    is_wanted: impl Fn(usize) -> bool + Sync,
    progress: &Progress,
) -> Result<Vec<Judged>> {
    let of = |language| {
        (language, (0..languages.len()).filter(|&candidate| languages[candidate] == language).collect::<Vec<_>>())
    };
    let groups = [Language::Zh, Language::En].map(of);
    let runs: Vec<_> = groups.iter().flat_map(|(language, all)| all.chunks(RUN).map(|run| (*language, run))).collect();
    let first = runs.par_iter().map_init(<(Vec<u32>, Vec<f32>)>::default, |(scratch, rows), &(language, run)| {
        let model = model::embedded(language);
        rows.clear();
        run.iter().for_each(|&candidate| survey.describe(candidate, &model.spelling, scratch, rows));
        let logits = model.first.logits(rows, features::WIDTH);
        let mut kept = Judged { language, candidates: Vec::new(), rows: Vec::new(), logits: Vec::new() };
        for ((&candidate, &logit), row) in run.iter().zip(&logits).zip(rows.chunks(features::WIDTH)) {
            if logit > WORTH_A_SECOND_LOOK || is_wanted(candidate) {
                kept.candidates.push(candidate);
                kept.rows.extend(row);
            }
        }
        progress.check().map(|()| (logits, kept))
    });
    let (first, mut kept): (Vec<Vec<f32>>, Vec<Judged>) = first.collect::<Result<Vec<_>>>()?.into_iter().unzip();
    let mut logits = vec![0.0; languages.len()];
    let judged = runs.iter().flat_map(|(_, run)| *run).zip(first.into_iter().flatten());
    judged.for_each(|(&candidate, logit)| logits[candidate] = logit);

    let relatives = Relatives::new(survey, &logits);
    kept.par_iter_mut().try_for_each(|run| {
        let own = std::mem::replace(&mut run.rows, Vec::with_capacity(run.candidates.len() * WIDTH));
        for (&candidate, row) in run.candidates.iter().zip(own.chunks(features::WIDTH)) {
            run.rows.extend(row);
            relatives.describe(candidate, &mut run.rows);
        }
        run.logits = model::embedded(run.language).second.logits(&run.rows, WIDTH);
        progress.check()
    })?;
    Ok(kept)
}
