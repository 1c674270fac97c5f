//! What scores start from. `auto` makes its prior from these groups of seeds, and a cluster, which
//! can only match strings, gets them as clues to the queries that are worth selecting.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;
use termsift_language::{
    fold::fold,
    stop_words::{content_words, linking_words},
};

use super::settings::{Scoring, Settings};

/// Each clue costs the cluster a look at every query, so a group gives no more than this many.
pub const MOST_CLUES: usize = 1000;
const MOST_WORDS: usize = 300;
/// What the queries that hold a seed get together, relative to the query that is the seed.
pub(super) const HOLDERS_MASS: f64 = 2.0;

/// Seeds, each with the same prior.
pub(super) struct Group {
    pub seeds: Vec<String>,
    pub mass: f64,
    /// A seed that more than this share of the queries hold is passed over.
    pub commonest: f64,
}

/// The seeds, the words that they share, the accepted terms and the negative seeds.
pub(super) fn groups(settings: &Settings) -> [Group; 4] {
    let Settings {
        seeds,
        accepted,
        negative_seeds,
        ..
    } = settings;
    let given = |seeds: &[String], mass| Group {
        seeds: seeds.into(),
        mass,
        commonest: 1.0,
    };
    let count = seeds.len().max(1) as f64;
    [
        given(seeds, 1.0),
        // A word that most of the log has marks no field, and the ripples of its prior would drown
        // the seeds' own.
        Group {
            seeds: shared_words(seeds),
            mass: 2.0,
            commonest: 0.5,
        },
        // However many terms have been accepted, together they weigh no more than the seeds do
        // twice over.
        given(accepted, (2.0 * count / accepted.len() as f64).min(1.0)),
        given(
            negative_seeds,
            -(count / negative_seeds.len() as f64).min(2.0),
        ),
    ]
}

/// The words that at least half of the seeds have, if there are several: what they are all about.
fn shared_words(seeds: &[String]) -> Vec<String> {
    let mut counts: BTreeMap<String, usize> = BTreeMap::new();
    for seed in seeds.iter().map(|seed| fold(seed)) {
        BTreeSet::from_iter(content_words(&seed))
            .into_iter()
            .for_each(|word| *counts.entry(word.into()).or_default() += 1);
    }
    counts
        .into_iter()
        .filter(|&(_, count)| count > 1 && 2 * count >= seeds.len())
        .map(|(word, _)| word)
        .collect()
}

/// A query that is `text` in lower case starts with `equal`, and each of the n that hold it with
/// `held` / n^`decay`.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Clue {
    text: String,
    equal: f64,
    held: f64,
    decay: f64,
}

impl Clue {
    /// Each seed as it was typed and as it folds, since the log may have either.
    pub fn from_seeds(settings: &Settings) -> Vec<Self> {
        let [seeds, shared, accepted, negative] = groups(settings);
        let (groups, held) = match settings.scoring {
            Scoring::Auto => (vec![seeds, shared, accepted, negative], HOLDERS_MASS),
            // Holders are wanted only to stand in for a seed's other spellings, and as suggestions.
            _ => (
                vec![
                    seeds,
                    Group {
                        mass: 1.0,
                        ..accepted
                    },
                ],
                1e-6,
            ),
        };
        let mut clues = Vec::new();
        for Group { seeds, mass, .. } in groups {
            let spellings = seeds
                .iter()
                .take(MOST_CLUES)
                .flat_map(|seed| [seed.to_lowercase(), fold(seed)]);
            let clue = |text| Self {
                text,
                equal: mass.abs(),
                held: held * mass.abs(),
                decay: 0.5,
            };
            clues.extend(BTreeSet::from_iter(spellings).into_iter().map(clue));
        }
        clues
    }

    /// The words of the leading queries, each of which passes on half of its score through them.
    pub fn from_words(leaders: &[(String, f64)]) -> Vec<Self> {
        let mut masses: BTreeMap<String, f64> = BTreeMap::new();
        for (query, score) in leaders {
            let query = fold(query);
            let words = linking_words(&query);
            words.iter().for_each(|&word| {
                *masses.entry(word.into()).or_default() += 0.5 * score / words.len() as f64
            });
        }
        let mut clues: Vec<_> = masses
            .into_iter()
            .map(|(text, held)| Self {
                text,
                equal: 0.0,
                held,
                decay: 1.0,
            })
            .collect();
        clues.sort_by(|a, b| b.held.total_cmp(&a.held));
        clues.truncate(MOST_WORDS);
        clues
    }
}
