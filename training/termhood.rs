//! Trains one model of termhood. Each stage learns from what the stage before says of examples that
//! it was not trained on, since that is all that it will get from a new corpus.

use termsift_input::{progress::Progress, strings::hash};
use termsift_language::segment::Segmenter;
use termsift_models::{Model, SpellingClassifiers, Trees, tagger::Tagger};
use termsift_terms::{
    auto::{
        Corpus, TextKind,
        features::{CorpusStatistics, FeatureGroup, Features, Scratch},
        relatives::{Relatives, SECOND_PASS_THRESHOLD},
        shapes,
        spelling::HashedSpelling,
        termhood::AllFeatures,
        text,
    },
    candidates::Candidates,
    spellings::Listed,
    tokens::Tokens,
};

use crate::{
    Result,
    boosting::{self, Settings},
    linear,
    sets::{Set, TrainingData},
};

const FOLDS: usize = 4;
const SPELLING_RATE: f32 = 0.2;
/// The weight of an entry of a list of terms.
const LISTED_WEIGHT: f32 = 0.3;

/// What depends on how many fields there are to learn from.
struct Schedule {
    /// Whether a fold is made of whole fields. Otherwise a term is held out, wherever it occurs.
    holds_out_fields: bool,
    /// The summed weight of each set's candidates.
    set_weight: f32,
    first_pass: Settings,
    second_pass: Settings,
}

const FEW_FIELDS: Schedule = Schedule {
    holds_out_fields: false,
    set_weight: 4e4,
    first_pass: Settings {
        trees: 80,
        rate: 0.15,
        damping: 10.0,
        feature_share: 0.25,
    },
    second_pass: Settings {
        trees: 200,
        rate: 0.05,
        damping: 10.0,
        feature_share: 0.25,
    },
};

/// More fields to learn from bear more and gentler trees.
const MANY_FIELDS: Schedule = Schedule {
    holds_out_fields: true,
    set_weight: 5e3,
    first_pass: Settings {
        trees: 80,
        rate: 0.15,
        damping: 30.0,
        feature_share: 0.25,
    },
    second_pass: Settings {
        trees: 400,
        rate: 0.04,
        damping: 30.0,
        feature_share: 0.25,
    },
};

/// One candidate of one set. Each stage fills in more of its features.
struct Sample {
    set: usize,
    fold: usize,
    features: AllFeatures,
    spelling: HashedSpelling,
    target: Option<f32>,
    weight: f32,
}

/// One entry of a list of terms.
struct ListedTerm {
    fold: usize,
    spelling: HashedSpelling,
}

pub fn train(data: &TrainingData, tagger: &'static Tagger) -> Result<Model> {
    let schedule = if data.sets.len() > FOLDS {
        MANY_FIELDS
    } else {
        FEW_FIELDS
    };
    let found = data
        .sets
        .iter()
        .map(|set| find_candidates(set, tagger))
        .collect::<Result<Vec<_>>>()?;
    let statistics: Vec<_> = found
        .iter()
        .map(|(tokens, candidates)| CorpusStatistics::new(tokens, candidates))
        .collect();
    let mut samples = Vec::new();
    for (number, (set, statistics)) in data.sets.iter().zip(&statistics).enumerate() {
        samples.extend(samples_of(number, set, statistics, &schedule));
    }
    let listed = |term: &String| ListedTerm {
        fold: fold_of(term),
        spelling: HashedSpelling::of_listed(term),
    };
    let listed: Vec<ListedTerm> = data.listed_terms.iter().map(listed).collect();

    add_spelling_logits(&mut samples, &listed);
    add_relatives(&mut samples, &statistics, &schedule.first_pass)?;
    Ok(Model {
        spelling: train_spelling(&samples, &listed, None),
        first_pass: train_first_pass(&samples, None, &schedule.first_pass)?,
        second_pass: train_second_pass(&samples, &schedule.second_pass)?,
    })
}

/// A set's candidates as the product would find them.
pub fn find_candidates(set: &Set, tagger: &'static Tagger) -> Result<(Tokens, Candidates)> {
    let texts: Vec<&str> = set.texts.iter().map(String::as_str).collect();
    let progress = Progress::default();
    let corpus = Corpus {
        texts: &texts,
        languages: &vec![set.language; texts.len()],
        kinds: &vec![TextKind::Prose; texts.len()],
        people: &[],
        segmenter: Segmenter::stock(false),
    };
    let (tokens, spellings) = text::prepare(&corpus, &[], || tagger, &progress)?;
    let wanted = shapes::Wanted {
        min_count: 2,
        counts_people: false,
        known: (&[], &Listed::new(&[], &spellings)),
    };
    let candidates = shapes::candidates(&tokens, &corpus, &wanted, &progress)?;
    Ok((tokens, candidates))
}

fn fold_of(term: &str) -> usize {
    hash(term) as usize % FOLDS
}

fn samples_of(
    number: usize,
    set: &Set,
    statistics: &CorpusStatistics,
    schedule: &Schedule,
) -> Vec<Sample> {
    let candidates = statistics.candidates;
    // Frequent candidates count for more, since they are the ones that compete for the top of a
    // ranking.
    let emphasis = |candidate: usize| (candidates.spans(candidate).len().min(50) as f32).powf(0.75);
    let scale = schedule.set_weight / (0..candidates.len()).map(emphasis).sum::<f32>();
    let untrained = SpellingClassifiers::default();
    let mut scratch = Scratch::default();
    let sample = |(candidate, key): (usize, &str)| {
        let own = Features::of(candidate, statistics, &untrained, &mut scratch);
        let mut spelling = HashedSpelling::default();
        statistics.hash_spelling(candidate, &mut spelling);
        Sample {
            set: number,
            fold: if schedule.holds_out_fields {
                number % FOLDS
            } else {
                fold_of(key)
            },
            features: AllFeatures {
                own,
                ..AllFeatures::default()
            },
            spelling,
            target: set.target(key),
            weight: scale * emphasis(candidate),
        }
    };
    candidates.keys.iter().enumerate().map(sample).collect()
}

/// The samples that have a target and are outside the fold that is held out, each with its target.
fn labelled(samples: &[Sample], held_out: Option<usize>) -> impl Iterator<Item = (&Sample, f32)> {
    let kept = samples
        .iter()
        .filter(move |sample| Some(sample.fold) != held_out);
    kept.filter_map(|sample| Some((sample, sample.target?)))
}

fn train_spelling(
    samples: &[Sample],
    listed: &[ListedTerm],
    held_out: Option<usize>,
) -> SpellingClassifiers {
    let examples = |slots: fn(&HashedSpelling) -> &[u32]| {
        labelled(samples, held_out).map(move |(sample, target)| linear::Example {
            features: slots(&sample.spelling),
            target,
            weight: sample.weight,
        })
    };
    let from_labels: Vec<_> = examples(HashedSpelling::slots).collect();
    let mut from_lists: Vec<_> = listed
        .iter()
        .filter(|term| Some(term.fold) != held_out)
        .map(|term| linear::Example {
            features: term.spelling.character_slots(),
            target: 1.0,
            weight: LISTED_WEIGHT,
        })
        .collect();
    // Lists hold only terms, so the labelled candidates supply the strings that are none.
    if !from_lists.is_empty() {
        from_lists.extend(examples(HashedSpelling::character_slots));
    }
    SpellingClassifiers {
        from_labels: linear::train(&from_labels, SPELLING_RATE),
        from_lists: linear::train(&from_lists, SPELLING_RATE),
    }
}

fn add_spelling_logits(samples: &mut [Sample], listed: &[ListedTerm]) {
    for fold in 0..FOLDS {
        let classifiers = train_spelling(samples, listed, Some(fold));
        for sample in samples.iter_mut().filter(|sample| sample.fold == fold) {
            sample.features.own.spelling = sample.spelling.logits(&classifiers);
        }
    }
}

fn train_first_pass(
    samples: &[Sample],
    held_out: Option<usize>,
    settings: &Settings,
) -> Result<Trees> {
    let examples: Vec<_> = labelled(samples, held_out)
        .map(|(sample, target)| boosting::Example {
            row: sample.features.own.as_row(),
            target,
            weight: sample.weight,
        })
        .collect();
    boosting::train(&examples, settings)
}

fn add_relatives(
    samples: &mut [Sample],
    statistics: &[CorpusStatistics],
    settings: &Settings,
) -> Result<()> {
    let without_fold = (0..FOLDS)
        .map(|fold| train_first_pass(samples, Some(fold), settings))
        .collect::<Result<Vec<_>>>()?;
    let logit = |sample: &Sample| {
        without_fold[sample.fold].logits(sample.features.own.as_row(), Features::WIDTH)[0]
    };
    for of_set in samples.chunk_by_mut(|one, next| one.set == next.set) {
        let logits: Vec<f32> = of_set.iter().map(logit).collect();
        let relatives = Relatives::new(&statistics[of_set[0].set], &logits);
        for (candidate, sample) in of_set.iter_mut().enumerate() {
            sample.features.relatives = relatives.features(candidate);
        }
    }
    Ok(())
}

fn train_second_pass(samples: &[Sample], settings: &Settings) -> Result<Trees> {
    let examples: Vec<_> = labelled(samples, None)
        .filter(|(sample, _)| sample.features.relatives.first_logit > SECOND_PASS_THRESHOLD)
        .map(|(sample, target)| boosting::Example {
            row: sample.features.as_row(),
            target,
            weight: sample.weight,
        })
        .collect();
    boosting::train(&examples, settings)
}
