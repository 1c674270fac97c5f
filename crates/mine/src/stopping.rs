//! Leaves out the terms that a user does not want, however they are spelled.

use hashbrown::HashSet;
use rayon::prelude::*;
use termsift_glossary::{decision::Index, listing::Outline};
use termsift_language::{fold::fold_term, inflection::singular_key};
use termsift_terms::{Scored, spellings::Listed, term::Term};

use super::plan::Plan;

/// An entry also stops its other spellings and its long form, unless a reviewer has accepted that.
pub fn apply_stop_list(scored: &mut Scored, plan: &Plan) {
    if plan.terms.stop_list.is_empty() {
        return;
    }
    let accepted = accepted(scored, plan);
    let stopped = named_by(&plan.terms.stop_list, scored, &accepted);
    let long_forms = scored
        .merged
        .extract_if(.., |(_, short)| stopped.contains(short))
        .map(|(long, _)| long);
    for candidate in long_forms
        .filter(|long| !accepted.contains(long))
        .chain(stopped.iter().copied())
    {
        scored.scores[candidate] = f64::NEG_INFINITY;
    }
}

/// A rejected term stays in the ranking, which learns from it. But if the text only spells it
/// otherwise, as "joint" for "joints", it would pass for undecided, so it goes. `best` has the
/// candidate of each term.
pub fn drop_respelled_rejects(
    terms: &mut Vec<Term>,
    best: &[(usize, f32)],
    scored: &Scored,
    plan: &Plan,
) {
    let decisions = Index::new(&plan.steering().decisions);
    let rejected: Vec<String> = decisions.rejected().cloned().collect();
    if rejected.is_empty() {
        return;
    }
    let rejected = named_by(&rejected, scored, &accepted(scored, plan));
    terms.retain(|term| {
        let (candidate, _) = best[term.rank as usize - 1];
        !rejected.contains(&candidate) || decisions.find(Outline::of(term).forms.lines()).is_some()
    });
    for (term, rank) in terms.iter_mut().zip(1..) {
        term.rank = rank;
    }
}

fn accepted(scored: &Scored, plan: &Plan) -> HashSet<usize> {
    let as_written = plan
        .accepted()
        .iter()
        .filter_map(|term| scored.candidates.find(&fold_term(term)));
    as_written
        .chain(in_any_spelling(plan.accepted(), scored))
        .collect()
}

/// The candidates that entries name as they are written, or in another form that is not accepted.
fn named_by(entries: &[String], scored: &Scored, accepted: &HashSet<usize>) -> HashSet<usize> {
    let is_open = |candidate: &usize| !accepted.contains(candidate);
    let find = |entry: &String| {
        let singular = || scored.candidates.find(&singular_key(entry)).filter(is_open);
        scored.candidates.find(&fold_term(entry)).or_else(singular)
    };
    let respelled = in_any_spelling(entries, scored).into_iter().filter(is_open);
    entries.iter().filter_map(find).chain(respelled).collect()
}

fn in_any_spelling(terms: &[String], scored: &Scored) -> Vec<usize> {
    let Some(spellings) = &scored.spellings else {
        return Vec::new();
    };
    let listed = Listed::new(terms, spellings);
    let keys = &scored.candidates.keys;
    (0..scored.candidates.len())
        .into_par_iter()
        .filter(|&candidate| listed.has(keys.get(candidate)))
        .collect()
}
