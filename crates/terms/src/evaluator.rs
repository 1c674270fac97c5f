//! The parsing method's multi-factor evaluator: v = f − α + β. f is a candidate's frequency, α = f
//! / a if it has a non-term affix, and β = ⌊b · mean frequency of the candidates seen twice or
//! more⌋ if it has a hot affix.

use hashbrown::{HashMap, HashSet};
use termsift_language::{fold::fold_term, language::Language, segment::is_word_edge};

use super::{candidates::Candidates, tokens::Tokens};

/// How many hot prefixes, and how many hot suffixes, are learned.
const HOT: usize = 20;
/// A hot affix starts or ends at least this many recurring candidates.
const PRODUCTIVE: usize = 3;

#[derive(Debug, Clone, PartialEq)]
pub struct Evaluator {
    pub a: f64,
    pub b: f64,
    pub affixes: Affixes,
}

impl Default for Evaluator {
    fn default() -> Self {
        Self {
            a: 0.5,
            b: 2.0,
            affixes: Affixes::default(),
        }
    }
}

/// Each list that is given replaces the learned or built-in one.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Affixes {
    /// Words that mark a term by starting it.
    pub hot_prefixes: Option<Vec<String>>,
    /// Words that mark a term by ending it.
    pub hot_suffixes: Option<Vec<String>>,
    /// Words that no term starts with.
    pub non_term_prefixes: Option<Vec<String>>,
    /// Words that no term ends with.
    pub non_term_suffixes: Option<Vec<String>>,
}

struct AffixSet {
    prefixes: HashSet<String>,
    suffixes: HashSet<String>,
}

impl AffixSet {
    /// Whether `key` is longer than an affix that it starts or ends with.
    fn marks(&self, key: &str) -> bool {
        let mut cuts = (1..key.len()).filter(|&at| is_word_edge(key, at));
        cuts.any(|at| self.prefixes.contains(&key[..at]) || self.suffixes.contains(&key[at..]))
    }

    fn marks_or_has(&self, key: &str) -> bool {
        self.prefixes.contains(key) || self.suffixes.contains(key) || self.marks(key)
    }
}

/// The user's list or else the default, folded.
fn given_or<'a>(
    given: &'a Option<Vec<String>>,
    default: impl FnOnce() -> Vec<&'a str>,
) -> HashSet<String> {
    let words = match given {
        Some(words) => words.iter().map(String::as_str).collect(),
        None => default(),
    };
    words
        .into_iter()
        .map(fold_term)
        .filter(|word| !word.is_empty())
        .collect()
}

/// The commonest of the words that start, or end, the recurring candidates.
fn most_productive<'a>(words: impl Iterator<Item = &'a str>) -> Vec<&'a str> {
    let mut counts: HashMap<&str, usize> = HashMap::new();
    for word in words {
        *counts.entry(word).or_default() += 1;
    }
    let mut productive: Vec<(&str, usize)> = counts
        .into_iter()
        .filter(|&(word, count)| count >= PRODUCTIVE && word.chars().nth(1).is_some())
        .collect();
    productive.sort_unstable_by_key(|&(word, count)| (std::cmp::Reverse(count), word));
    productive
        .into_iter()
        .take(HOT)
        .map(|(word, _)| word)
        .collect()
}

/// The columns f, α and β.
pub fn factors(
    tokens: &Tokens,
    candidates: &Candidates,
    &Evaluator { a, b, ref affixes }: &Evaluator,
    language: Language,
) -> [Vec<f32>; 3] {
    let words = &language.pack().words;
    let non_term = AffixSet {
        prefixes: given_or(&affixes.non_term_prefixes, || {
            words.non_term_prefixes.split(' ').collect()
        }),
        suffixes: given_or(&affixes.non_term_suffixes, || {
            words.non_term_suffixes.split(' ').collect()
        }),
    };
    let recurring =
        || (0..candidates.len()).filter(|&candidate| candidates.spans(candidate).len() > 1);
    let first_and_last_words = || {
        let likely =
            recurring().filter(|&candidate| !non_term.marks_or_has(candidates.keys.get(candidate)));
        likely.filter_map(
            |candidate| match tokens.of(candidates.spans(candidate)[0]) {
                [first, .., last] => Some((tokens.word(first.word), tokens.word(last.word))),
                _ => None,
            },
        )
    };
    let hot = AffixSet {
        prefixes: given_or(&affixes.hot_prefixes, || {
            most_productive(first_and_last_words().map(|(first, _)| first))
        }),
        suffixes: given_or(&affixes.hot_suffixes, || {
            most_productive(first_and_last_words().map(|(_, last)| last))
        }),
    };
    let total: usize = recurring()
        .map(|candidate| candidates.spans(candidate).len())
        .sum();
    let bonus = (b * total as f64 / recurring().count().max(1) as f64).floor() as f32;

    let f: Vec<f32> = (0..candidates.len())
        .map(|candidate| candidates.spans(candidate).len() as f32)
        .collect();
    let alpha = candidates
        .keys
        .iter()
        .zip(&f)
        .map(|(key, &f)| {
            if non_term.marks_or_has(key) {
                f / a as f32
            } else {
                0.0
            }
        })
        .collect();
    let beta = candidates
        .keys
        .iter()
        .map(|key| if hot.marks(key) { bonus } else { 0.0 })
        .collect();
    [f, alpha, beta]
}
