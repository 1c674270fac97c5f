//! The parsing method's multi-factor evaluator: v = f − α + β. f is a candidate's frequency, α = f / a if it has a
//! non-term affix, and β = ⌊b · mean frequency of the candidates seen twice or more⌋ if it has a hot affix.

use hashbrown::{HashMap, HashSet};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{candidates::Candidates, tokens::Tokens};
use crate::text::{fold::fold_term, language::Language, segment::is_word_edge};

/// How many hot prefixes, and how many hot suffixes, are learned.
const HOT: usize = 20;
/// A hot affix starts or ends at least this many recurring candidates.
const PRODUCTIVE: usize = 3;

/// Each list that is given replaces the learned or built-in one.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, ToSchema, clap::Args)]
#[serde(default, deny_unknown_fields)]
#[command(next_help_heading = "Evaluator")]
pub struct Affixes {
    /// Words that mark a term by starting it [default: learned from the text]
    #[arg(long, value_name = "WORDS", value_delimiter = ',')]
    pub hot_prefixes: Option<Vec<String>>,
    /// Words that mark a term by ending it [default: learned from the text]
    #[arg(long, value_name = "WORDS", value_delimiter = ',')]
    pub hot_suffixes: Option<Vec<String>>,
    /// Words that no term starts with [default: built in]
    #[arg(long, value_name = "WORDS", value_delimiter = ',')]
    pub non_term_prefixes: Option<Vec<String>>,
    /// Words that no term ends with [default: built in]
    #[arg(long, value_name = "WORDS", value_delimiter = ',')]
    pub non_term_suffixes: Option<Vec<String>>,
}

/// Prefixes and suffixes.
struct Edges([HashSet<String>; 2]);

impl Edges {
    fn new(given: [&Option<Vec<String>>; 2], default: impl Fn(usize) -> Vec<String>) -> Self {
        let list = |side: usize| given[side].clone().unwrap_or_else(|| default(side));
        Self([0, 1].map(|side| list(side).iter().map(|word| fold_term(word)).filter(|word| !word.is_empty()).collect()))
    }

    /// Whether a part of `key`, or with `or_whole` all of it, is an affix.
    fn mark(&self, key: &str, or_whole: bool) -> bool {
        let mut cuts = (1..key.len()).filter(|&at| is_word_edge(key, at));
        (or_whole && self.0.iter().any(|side| side.contains(key)))
            || cuts.any(|at| self.0[0].contains(&key[..at]) || self.0[1].contains(&key[at..]))
    }
}

/// The columns f, α and β.
pub fn factors(
    tokens: &Tokens,
    candidates: &Candidates,
    affixes: &Affixes,
    a: f64,
    b: f64,
    language: Language,
) -> [Vec<f32>; 3] {
    let words = &language.pack().words;
    let built_in = [words.non_term_prefixes, words.non_term_suffixes];
    let non_term = Edges::new([&affixes.non_term_prefixes, &affixes.non_term_suffixes], |side| {
        built_in[side].split(' ').map(String::from).collect()
    });
    let recurring = || (0..candidates.len()).filter(|&candidate| candidates.spans(candidate).len() > 1);
    let hot = Edges::new([&affixes.hot_prefixes, &affixes.hot_suffixes], |side| {
        let mut counts: HashMap<&str, usize> = HashMap::new();
        for candidate in recurring().filter(|&candidate| !non_term.mark(candidates.keys.get(candidate), true)) {
            if let [first, .., last] = tokens.of(candidates.spans(candidate)[0]) {
                *counts.entry(tokens.word([first, last][side].word)).or_default() += 1;
            }
        }
        let mut words: Vec<(&str, usize)> =
            counts.into_iter().filter(|&(word, count)| count >= PRODUCTIVE && word.chars().nth(1).is_some()).collect();
        words.sort_unstable_by_key(|&(word, count)| (std::cmp::Reverse(count), word));
        words.into_iter().take(HOT).map(|(word, _)| word.to_owned()).collect()
    });
    let total: usize = recurring().map(|candidate| candidates.spans(candidate).len()).sum();
    let bonus = (b * total as f64 / recurring().count().max(1) as f64).floor() as f32;

    let f: Vec<f32> = (0..candidates.len()).map(|candidate| candidates.spans(candidate).len() as f32).collect();
    let alpha = candidates
        .keys
        .iter()
        .zip(&f)
        .map(|(key, &f)| if non_term.mark(key, true) { f / a as f32 } else { 0.0 })
        .collect();
    let beta = candidates.keys.iter().map(|key| if hot.mark(key, false) { bonus } else { 0.0 }).collect();
    [f, alpha, beta]
}
