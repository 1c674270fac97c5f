//! Puts `auto` together. A score is the sum of named parts, in log-odds, squeezed to lie between 0 and 1.

use hashbrown::HashSet;

use super::{
    abbreviations,
    features::{self, Survey},
    model::sigmoid,
    relatives,
    relevance::{self, Passages},
    shapes,
    termhood::{self, Judged},
    text,
};
use crate::{
    error::Result,
    progress::Progress,
    rank::Settings,
    terms::{Scored, candidates::Candidates, manifold::occurring_in, review::Profiles, tokens::Tokens},
    text::{
        english::singular,
        fold::{fold_term, is_han},
        segment::{Language, Segmenter},
        tag::TAGGER,
    },
};

pub fn knob(name: &str, default: f32) -> f32 {
    std::env::var(name).ok().and_then(|value| value.parse().ok()).unwrap_or(default)
}

/// A text of fewer tokens than this repeats too little for repetition to be asked of its terms.
const TINY: usize = 600;

pub struct Corpus<'a> {
    pub texts: &'a [&'a str],
    /// How surely each text belongs to the field, if clicks have told.
    pub weights: Option<&'a [f32]>,
    pub language: Option<Language>,
    pub segmenter: Segmenter<'a>,
}

pub struct Steering<'a> {
    pub seeds: &'a [String],
    pub negative_seeds: &'a [String],
    /// Known terms.
    pub dictionary: &'a [String],
    pub min_frequency: Option<u32>,
    pub solving: Settings,
}

pub fn score(corpus: &Corpus, steering: &Steering, progress: &Progress) -> Result<Scored> {
    let languages: Vec<Language> =
        corpus.texts.iter().map(|&text| corpus.language.unwrap_or_else(|| Language::of([text]))).collect();
    let tokens = text::prepare(corpus.texts, &languages, corpus.segmenter, || &TAGGER, progress)?;
    let folded = steering.dictionary.iter().map(|term| fold_term(term));
    let known: HashSet<String> = folded.flat_map(|term| singular(&term).into_iter().chain([term])).collect();
    let min_frequency = steering.min_frequency.unwrap_or(if tokens.all.len() < TINY { 1 } else { 2 });
    let candidates = shapes::candidates(&tokens, min_frequency, &known, progress)?;
    let is_known: Vec<bool> = candidates.keys.iter().map(|key| known.contains(key)).collect();

    // Letters in Chinese text are judged as Chinese, since the words around them are.
    let language_of = |candidate: usize| {
        let spans = candidates.spans(candidate);
        let english = || spans.iter().filter(|&&span| languages[tokens.document(span)] == Language::En).count();
        if !candidates.keys.get(candidate).contains(is_han) && 2 * english() > spans.len() {
            Language::En
        } else {
            Language::Zh
        }
    };
    let candidate_languages: Vec<Language> = (0..candidates.len()).map(language_of).collect();
    let judged = termhood::judge(&Survey::new(&tokens, &candidates), &candidate_languages, &is_known, progress)?;
    let mut logits = vec![None; candidates.len()];
    judged
        .iter()
        .flat_map(|run| run.candidates.iter().zip(&run.logits))
        .for_each(|(&at, &logit)| logits[at] = Some(logit));

    let mut warnings = Vec::new();
    let field = Field::new(&tokens, &candidates, &logits, corpus, steering, &mut warnings, progress)?;
    let mut parts =
        ["termhood", "frequency", "form", "relevance", "dictionary"].map(|name| (name, vec![0.0; candidates.len()]));
    let (mut scores, mut profiles) = (vec![0.0; candidates.len()], Profiles::new(termhood::WIDTH));
    let weights = Weights::new();
    for Judged { language, candidates: run, rows, logits } in &judged {
        for ((&candidate, &logit), row) in run.iter().zip(logits).zip(rows.chunks(termhood::WIDTH)) {
            let count = candidates.spans(candidate).len() as f32;
            let values = [
                logit,
                weights.frequency[*language as usize] * count.ln(),
                weights.form(*language, row),
                field.as_ref().map_or(0.0, |field| weights.relevance * field.share(&candidates, candidate).ln()),
                if is_known[candidate] { 5.0 } else { 0.0 },
            ];
            parts.iter_mut().zip(values).for_each(|((_, part), value)| part[candidate] = value);
            scores[candidate] = f64::from(sigmoid(values.iter().sum::<f32>() / 2.0));
            profiles.push(candidate, row);
        }
    }
    drop(judged);

    // A long form and its abbreviations are one entry, which has the best of their scores.
    let merged = abbreviations::find(&tokens, &candidates, &logits);
    for &(long, short) in &merged {
        if scores[short] > scores[long] {
            scores[long] = scores[short];
            parts.iter_mut().for_each(|(_, part)| part[long] = part[short]);
        }
        scores[short] = 0.0;
    }
    let is_used = |name: &str| (name != "relevance" || field.is_some()) && (name != "dictionary" || !known.is_empty());
    let parts = parts.into_iter().filter(|(name, _)| is_used(name)).collect();
    let convergence = field.map(|field| field.convergence);
    Ok(Scored {
        parts,
        merged,
        convergence,
        profiles: Some(profiles),
        warnings,
        ..Scored::new(tokens, candidates, scores)
    })
}

struct Weights {
    frequency: [f32; 2],
    relevance: f32,
    company: [f32; 2],
    listed: f32,
    letters: f32,
    name: f32,
    phrase: f32,
    enclosed: f32,
}

impl Weights {
    fn new() -> Self {
        Self {
            frequency: [knob("FZ", 0.3), knob("FE", 0.4)],
            relevance: knob("REL", 2.0),
            company: [knob("CZ", 2.0), knob("CE", 1.0)],
            listed: knob("TH", 0.1),
            letters: knob("LAT", 1.5),
            name: knob("NAME", 1.5),
            enclosed: knob("ENC", 2.0),
            phrase: knob("PH", 0.3),
        }
    }

    fn form(&self, language: Language, row: &[f32]) -> f32 {
        let company = self.company[language as usize] * (row[features::WIDTH + relatives::COMPANY] - 0.3);
        company - self.enclosed * row[features::WIDTH + relatives::ENCLOSED].powi(16)
            + match language {
                Language::Zh => {
                    self.listed * row[features::SPELLING + 1]
                        - self.letters * f32::from(row[features::HAN_SHARE] == 0.0)
                }
                Language::En => {
                    -self.name * row[features::CAPITALISED].powi(2)
                        - self.phrase * f32::from(row[features::WORDS] > 1.0)
                }
            }
    }
}

/// Which parts of the text are in the field.
struct Field {
    passages: Passages,
    weights: Vec<f32>,
    convergence: crate::rank::Convergence,
}

impl Field {
    fn new(
        tokens: &Tokens,
        candidates: &Candidates,
        logits: &[Option<f32>],
        corpus: &Corpus,
        steering: &Steering,
        warnings: &mut Vec<String>,
        progress: &Progress,
    ) -> Result<Option<Self>> {
        if corpus.weights.is_none() && steering.seeds.is_empty() && steering.negative_seeds.is_empty() {
            return Ok(None);
        }
        let passages = Passages::new(tokens);
        let holding = |seeds: &[String]| {
            let mut terms = occurring_in(candidates, seeds);
            let is_whole_seed = |term: usize| {
                seeds.len() < 100 && seeds.iter().any(|seed| fold_term(seed) == candidates.keys.get(term))
            };
            terms.retain(|&term| logits[term].is_some_and(|logit| logit > -2.0) || is_whole_seed(term));
            passages.holding(candidates, &terms)
        };
        let clicked = corpus
            .weights
            .map(|weights| passages.documents.iter().map(|&document| f64::from(weights[document as usize])).collect());
        let mut prior: Vec<f64> = clicked.clone().unwrap_or_else(|| holding(steering.seeds));
        if prior.iter().all(|&prior| prior == 0.0) {
            if !steering.seeds.is_empty() {
                warnings.push("no seed holds a term of the documents, so the seeds do not affect the ranking".into());
            }
            prior.fill(1.0);
        }
        let against = holding(steering.negative_seeds);
        let balance = prior.iter().sum::<f64>() / against.iter().sum::<f64>().max(f64::MIN_POSITIVE);
        prior
            .iter_mut()
            .zip(against)
            .filter(|(_, against)| *against > 0.0)
            .for_each(|(prior, against)| *prior -= 0.5 * balance * against);

        let likely =
            (0..candidates.len()).filter(|&candidate| logits[candidate].is_some_and(|logit| logit > knob("LK", -1.5)));
        let (mut weights, convergence) =
            relevance::spread(&passages.links(candidates, likely), &prior, steering.solving, progress)?;
        if let Some(clicked) = clicked {
            let mix = knob("MIX", 0.5);
            weights
                .iter_mut()
                .zip(clicked)
                .for_each(|(weight, clicked)| *weight = weight.powf(knob("TP", 1.0)) * (clicked as f32).powf(mix));
        }
        Ok(Some(Self { passages, weights, convergence }))
    }

    /// The mean weight of a candidate's occurrences.
    fn share(&self, candidates: &Candidates, candidate: usize) -> f32 {
        let spans = candidates.spans(candidate);
        let weights = spans.iter().map(|span| self.weights[self.passages.of_token[span.start as usize] as usize]);
        (weights.sum::<f32>() / spans.len() as f32).max(1e-6)
    }
}
