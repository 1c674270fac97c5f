//! Counts over the whole corpus, from which each candidate's features follow. A general frequency
//! is the logarithm of occurrences in a million words of general text, and a contrast is the
//! logarithm of how much commoner it is here.

use hashbrown::HashMap;
use rayon::prelude::*;
use termsift_language::{fold::is_han, general, segment::Class};

use super::role::Role;
use crate::{
    auto::spelling::HashedSpelling,
    candidates::Candidates,
    tokens::{Span, Token, Tokens, fingerprint},
};

/// A frequent candidate is described by this many of its occurrences.
const SAMPLE: usize = 128;
/// The general frequency of a token that is no word, such as a mark.
const NON_WORD_FREQUENCY: f32 = 8.0;

pub struct CorpusStatistics<'a> {
    pub tokens: &'a Tokens,
    pub candidates: &'a Candidates,
    pub words: Vec<WordStatistics>,
    /// For each candidate.
    pub nested: Vec<Nested>,
    /// For each candidate: how many have it as their `Nested` prefix or suffix.
    pub(super) extensions: Vec<Extensions>,
    pub(super) characters: HashMap<char, CharacterStatistics>,
    /// The logarithm of the corpus's size in millions of words.
    pub(super) log_millions: f32,
}

pub struct WordStatistics {
    pub count: f32,
    pub role: Role,
    pub(super) general: f32,
    pub(super) contrast: f32,
    /// For a word of letters, how much commoner it is with a capital in general text.
    pub(super) name_likeness: f32,
    /// How many candidates of several words it starts.
    pub(super) starts: f32,
    /// How many it ends.
    pub(super) ends: f32,
}

#[derive(Clone, Copy, Default)]
pub(super) struct CharacterStatistics {
    pub general: f32,
    pub contrast: f32,
    /// How many of the corpus's words end in it.
    pub ends: f32,
}

/// A candidate's longest beginning and longest ending that are candidates too.
#[derive(Clone, Copy)]
pub struct Nested {
    pub prefix: Option<u32>,
    pub suffix: Option<u32>,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Extensions {
    pub starts: u32,
    pub ends: u32,
}

impl<'a> CorpusStatistics<'a> {
    pub fn new(tokens: &'a Tokens, candidates: &'a Candidates) -> Self {
        let counts = tokens.word_counts();
        let of_words = counts
            .iter()
            .zip(&tokens.classes)
            .filter(|(_, class)| class.is_word());
        let total: f32 = of_words.map(|(&count, _)| count as f32).sum();
        let log_millions = (total.max(1.0) / 1e6).ln();

        let describe = |(word, &count): (usize, &u32)| {
            WordStatistics::new(
                tokens.word(word as u32),
                tokens.classes[word],
                count,
                log_millions,
            )
        };
        let mut words: Vec<WordStatistics> = counts.par_iter().enumerate().map(describe).collect();
        for candidate in 0..candidates.len() {
            if let [first, .., last] = first_occurrence(candidate, tokens, candidates) {
                words[first.word as usize].starts += 1.0;
                words[last.word as usize].ends += 1.0;
            }
        }
        let characters = count_characters(tokens, &words, log_millions);
        let nested = find_nested(tokens, candidates);
        let extensions = count_extensions(&nested);
        Self {
            tokens,
            candidates,
            words,
            nested,
            extensions,
            characters,
            log_millions,
        }
    }

    /// The tokens of a candidate's first occurrence.
    pub fn tokens_of(&self, candidate: usize) -> &'a [Token] {
        first_occurrence(candidate, self.tokens, self.candidates)
    }

    pub fn word(&self, token: &Token) -> &WordStatistics {
        &self.words[token.word as usize]
    }

    /// The corpus starts and ends with a line's end, so every span has a token on either side.
    pub fn token_before(&self, span: Span) -> &'a Token {
        &self.tokens.all[span.start as usize - 1]
    }

    pub fn token_after(&self, span: Span) -> &'a Token {
        &self.tokens.all[span.range().end]
    }

    /// Some of a candidate's occurrences, evenly spread.
    pub fn sample(&self, candidate: usize) -> impl ExactSizeIterator<Item = Span> + Clone + 'a {
        let spans = self.candidates.spans(candidate);
        spans.iter().step_by(spans.len().div_ceil(SAMPLE)).copied()
    }

    /// Replaces `spelling` with that of a candidate.
    pub fn hash_spelling(&self, candidate: usize, spelling: &mut HashedSpelling) {
        let words = self
            .tokens_of(candidate)
            .iter()
            .map(|token| (self.tokens.word(token.word), token.tag));
        spelling.replace(self.candidates.keys.get(candidate), words);
    }
}

impl WordStatistics {
    fn new(text: &str, class: Class, count: u32, log_millions: f32) -> Self {
        // A compound with hyphens is as rare as its rarest part.
        let parts = text
            .split(['-', ' '])
            .filter(|part| !part.is_empty())
            .map(general::log_frequency);
        let general = if class.is_word() {
            parts.fold(f32::MAX, f32::min)
        } else {
            NON_WORD_FREQUENCY
        };
        let name_likeness = if class == Class::Alphabetic {
            general::as_name(text) - general::as_written(text)
        } else {
            0.0
        };
        Self {
            count: count as f32,
            role: Role::of(text, class),
            general,
            contrast: (count.max(1) as f32).ln() - log_millions - general,
            name_likeness,
            starts: 0.0,
            ends: 0.0,
        }
    }
}

fn first_occurrence<'a>(
    candidate: usize,
    tokens: &'a Tokens,
    candidates: &Candidates,
) -> &'a [Token] {
    tokens.of(candidates.spans(candidate)[0])
}

fn count_characters(
    tokens: &Tokens,
    words: &[WordStatistics],
    log_millions: f32,
) -> HashMap<char, CharacterStatistics> {
    /// Sums over the corpus's words that hold a character.
    #[derive(Default)]
    struct Sums {
        count: f32,
        general_rate: f32,
        ends: f32,
    }
    let mut sums: HashMap<char, Sums> = HashMap::new();
    for (text, word) in tokens
        .words
        .strings()
        .iter()
        .zip(words)
        .filter(|(text, _)| text.starts_with(is_han))
    {
        for character in text.chars() {
            let sums = sums.entry(character).or_default();
            sums.count += word.count;
            sums.general_rate += word.general.exp();
        }
        if let Some(last) = text.chars().next_back() {
            sums.entry(last).or_default().ends += 1.0;
        }
    }
    let describe = |(character, sums): (char, Sums)| {
        let general = general::log_frequency(character.encode_utf8(&mut [0; 4]));
        let contrast = sums.count.max(1.0).ln() - log_millions - sums.general_rate.ln();
        (
            character,
            CharacterStatistics {
                general,
                contrast,
                ends: sums.ends,
            },
        )
    };
    sums.into_iter().map(describe).collect()
}

fn find_nested(tokens: &Tokens, candidates: &Candidates) -> Vec<Nested> {
    let each = || {
        (0..candidates.len())
            .into_par_iter()
            .map(|candidate| first_occurrence(candidate, tokens, candidates))
    };
    let fingerprints: Vec<u64> = each().map(fingerprint).collect();
    let by_fingerprint: HashMap<u64, u32> = fingerprints.into_iter().zip(0..).collect();
    let find = |part: &[Token]| by_fingerprint.get(&fingerprint(part)).copied();
    let nested = |whole: &[Token]| Nested {
        prefix: (1..whole.len()).rev().find_map(|end| find(&whole[..end])),
        suffix: (1..whole.len()).find_map(|start| find(&whole[start..])),
    };
    each().map(nested).collect()
}

fn count_extensions(nested: &[Nested]) -> Vec<Extensions> {
    let mut extensions = vec![Extensions::default(); nested.len()];
    for &Nested { prefix, suffix } in nested {
        if let Some(prefix) = prefix {
            extensions[prefix as usize].starts += 1;
        }
        if let Some(suffix) = suffix {
            extensions[suffix as usize].ends += 1;
        }
    }
    extensions
}
