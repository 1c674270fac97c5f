//! How common a word is in the language at large, to hold a field's text against.

use std::sync::LazyLock;

use hashbrown::HashMap;

use super::{fold::is_han, segment::JIEBA};

/// The sum of the counts in jieba's dictionary, in millions.
const CHINESE_MILLIONS: f32 = 60.1;
/// The logarithm given to a word that is not listed: once in a hundred million.
const UNLISTED: f32 = -4.6;

/// The English words of GPT-2's vocabulary, which the build takes from the tiktoken-rs crate. They stand in the order
/// in which they became tokens, which is that of their frequency on the web; a capital marks a word mostly seen so.
static ENGLISH: LazyLock<HashMap<&str, u32>> =
    LazyLock::new(|| include_str!(concat!(env!("OUT_DIR"), "/english.txt")).lines().zip(0..).collect());

/// The logarithm of a folded word's occurrences in a million.
pub fn log_frequency(word: &str) -> f32 {
    if word.starts_with(is_han) {
        return if JIEBA.has_word(word) { (JIEBA.suggest_freq(word) as f32 / CHINESE_MILLIONS).ln() } else { UNLISTED };
    }
    english(word).max(as_name(word) - 1.0)
}

/// The same for an English word written with a capital.
pub fn as_name(word: &str) -> f32 {
    let mut capitalised = word.to_owned();
    if let Some(initial) = capitalised.get_mut(..1) {
        initial.make_ascii_uppercase();
    }
    english(&capitalised)
}

/// Whether general English has this folded word, in either case.
pub fn is_english(word: &str) -> bool {
    english(word).max(as_name(word)) > UNLISTED
}

/// Whether general English has it more often with a capital, as it has Windows.
pub fn is_mostly_a_name(word: &str) -> bool {
    as_name(word) > english(word)
}

/// The logarithm for an English word in lower case, by Zipf's law, steepened as it is for rare words.
pub fn english(word: &str) -> f32 {
    ENGLISH.get(word).map_or(UNLISTED, |&rank| 15.0 - 1.45 * (rank as f32 + 20.0).ln())
}
