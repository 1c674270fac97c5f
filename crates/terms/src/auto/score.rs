//! Puts `auto` together. A score is the sum of named parts, in log-odds, squeezed to lie between 0
//! and 1.

use hashbrown::HashMap;
use rayon::prelude::*;
use termsift_input::{error::Result, progress::Progress};
use termsift_language::language::Language;
use termsift_models::{sigmoid, tagger::TAGGER};

use super::{
    abbreviations,
    corpus::{Corpus, TextKind},
    features::{CorpusStatistics, FeatureGroup},
    headings, misspellings,
    parts::{self, Facts},
    relevance::Field,
    searches,
    shapes::{self, Wanted},
    site_names,
    steering::Steering,
    termhood::{self, AllFeatures, Classified},
    text,
    typed::Typed,
};
use crate::{
    Scored,
    candidates::Candidates,
    profiles::Profiles,
    spellings::Listed,
    tokens::{Span, Token, Tokens},
};

/// A text of fewer tokens than this repeats too little for repetition to be asked of its terms.
const TINY: usize = 600;

pub fn score(corpus: &Corpus, steering: &Steering, progress: &Progress) -> Result<Scored> {
    let (mut tokens, spellings) = text::prepare(corpus, steering.dictionary, || &TAGGER, progress)?;
    let known = Listed::new(steering.dictionary, &spellings);
    // A query stands for all the times that it was typed, so once is enough.
    let only_queries = corpus.kinds.iter().all(|&kind| kind == TextKind::Query);
    let wanted = Wanted {
        min_count: steering
            .min_frequency
            .unwrap_or(if only_queries || tokens.all.len() < TINY {
                1
            } else {
                2
            }),
        counts_people: steering.min_frequency.is_none() && !only_queries,
        known: (steering.dictionary, &known),
    };
    let candidates = shapes::candidates(&tokens, corpus, &wanted, progress)?;
    let each = || (0..candidates.len()).into_par_iter();
    let is_known: Vec<bool> = each()
        .map(|candidate| known.has(candidates.keys.get(candidate)))
        .collect();
    let mut homophones = Vec::new();
    let mut typed: Vec<Typed> = Vec::new();
    if !corpus.people.is_empty() {
        homophones =
            misspellings::flag_homophones(&mut tokens, &candidates, corpus.people, &is_known);
        typed = each()
            .map(|candidate| Typed::new(candidates.spans(candidate), &tokens, corpus))
            .collect();
    }

    let is_wanted = |candidate: usize| {
        let spans = candidates.spans(candidate);
        // The model takes the CAN of "CAN bus" for the common word.
        let is_name = spans.len() > 1
            && matches!(tokens.of(spans[0]), [first, _] if first.is(Token::HOMOGRAPH));
        is_known[candidate] || is_name || typed.get(candidate).is_some_and(|typed| typed.alone > 1)
    };
    let languages: Vec<Language> = each()
        .map(|candidate| language_of(candidate, &candidates, &tokens, corpus))
        .collect();
    let statistics = CorpusStatistics::new(&tokens, &candidates);
    let classified = termhood::classify(
        &statistics,
        &languages,
        termhood::embedded_model,
        is_wanted,
        progress,
    )?;
    drop(statistics);
    let mut logits = vec![None; candidates.len()];
    for (&candidate, &logit) in classified
        .iter()
        .flat_map(|run| run.candidates.iter().zip(&run.logits))
    {
        logits[candidate] = Some(logit);
    }

    let mut warnings = Vec::new();
    // Queries and titles are too short to share terms with each other, and the log itself says
    // where they belong.
    let has_prose = corpus.kinds.contains(&TextKind::Prose);
    let field = has_prose.then(|| {
        Field::new(
            &tokens,
            &candidates,
            &logits,
            steering,
            &mut warnings,
            progress,
        )
    });
    let field = field.transpose()?.flatten();
    // A site's name need be no likely term.
    let has_titles = corpus.kinds.contains(&TextKind::Title);
    let is_classified = |candidate: usize| logits[candidate].is_some() || has_titles;
    let uses = steering
        .log
        .map(|log| searches::uses(log, &candidates, is_classified, &spellings, progress));
    let uses = uses.transpose()?;
    let site_names = uses
        .as_ref()
        .filter(|_| has_titles)
        .map(|uses| site_names::mark(&tokens, &candidates, uses, corpus));
    let is_in_site_name = |span: Span| {
        site_names
            .as_ref()
            .is_some_and(|is_marked| is_marked[span.range()].contains(&true))
    };
    let is_spoilt = |&span: &Span| tokens.is_misspelt(span) || is_in_site_name(span);

    let mut parts = parts::NAMES.map(|name| (name, vec![0.0; candidates.len()]));
    let mut scores = vec![0.0; candidates.len()];
    let mut profiles = Profiles::new(AllFeatures::WIDTH);
    for Classified {
        language,
        candidates: run,
        features,
        logits,
    } in &classified
    {
        let weights = parts::Weights::of(termhood::model_name(*language))?;
        for ((&candidate, &logit), features) in run.iter().zip(logits).zip(features) {
            let spans = candidates.spans(candidate);
            let facts = Facts {
                weights,
                features,
                logit,
                count: spans.iter().filter(|&&span| !is_in_site_name(span)).count(),
                is_known: is_known[candidate],
                passage_share: field
                    .as_ref()
                    .map(|field| field.share(&candidates, candidate)),
                in_log: uses.as_ref().map(|uses| uses[candidate]),
                typed: typed.get(candidate).copied(),
                is_only_logged: spans
                    .iter()
                    .all(|&span| corpus.kinds[tokens.document(span)] != TextKind::Prose),
            };
            let values = facts.parts();
            parts
                .iter_mut()
                .zip(values)
                .for_each(|((_, part), value)| part[candidate] = value);
            if !facts.is_excluded() && !spans.iter().all(is_spoilt) {
                scores[candidate] = f64::from(sigmoid(values.iter().sum::<f32>() / 2.0));
            }
            profiles.push(candidate, features.as_row());
        }
    }
    drop(classified);

    let is_used = |name: &str| match name {
        "relevance" => field.is_some() || uses.is_some(),
        "searches" => uses.is_some(),
        "dictionary" => !known.is_empty(),
        _ => true,
    };
    let mut scored = Scored {
        parts: parts
            .into_iter()
            .filter(|(name, _)| is_used(name))
            .collect(),
        merged: homophones,
        spellings: Some(spellings),
        searches: uses.map(|uses| uses.iter().map(|one| one.searches).collect()),
        convergence: field.map(|field| field.convergence),
        profiles: Some(profiles),
        warnings,
        ..Scored::new(tokens, candidates, scores)
    };
    merge_entries(&mut scored, corpus.texts, &logits);
    Ok(scored)
}

/// Letters in Chinese text are judged as Chinese, since the words around them are.
fn language_of(
    candidate: usize,
    candidates: &Candidates,
    tokens: &Tokens,
    corpus: &Corpus,
) -> Language {
    Language::of_term(candidates.keys.get(candidate)).unwrap_or_else(|| {
        Language::commonest(
            candidates
                .spans(candidate)
                .iter()
                .map(|&span| corpus.languages[tokens.document(span)]),
        )
    })
}

/// A long form and its abbreviations are one entry, which has the best of their scores. Plurals in
/// headings join it.
fn merge_entries(scored: &mut Scored, texts: &[&str], logits: &[Option<f32>]) {
    let Scored {
        tokens,
        candidates,
        scores,
        parts,
        merged,
        ..
    } = scored;
    let mut defined = abbreviations::find(tokens, candidates, logits);
    let mut singulars = headings::singulars(texts, tokens, candidates, logits);
    defined
        .iter()
        .for_each(|(_, short)| _ = singulars.remove(short));
    defined
        .iter_mut()
        .for_each(|(long, _)| *long = *singulars.get(long).unwrap_or(long));
    for &(long, short) in &defined {
        if scores[short] > scores[long] {
            scores[long] = scores[short];
            parts
                .iter_mut()
                .for_each(|(_, part)| part[long] = part[short]);
        }
        scores[short] = 0.0;
    }
    let long_forms: HashMap<usize, usize> =
        defined.iter().map(|&(long, short)| (short, long)).collect();
    merged.extend(defined);
    for (plural, singular) in singulars {
        merged.push((*long_forms.get(&singular).unwrap_or(&singular), plural));
        scores[plural] = 0.0;
    }
    merged.sort_unstable();
}
