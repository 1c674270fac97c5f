//! Words that say nothing of a field, in all languages together.

use std::sync::LazyLock;

use hashbrown::HashSet;

use crate::{
    fold::is_han,
    segment::{JIEBA, Segmenter},
    word_list::WordList,
};

/// Words that no term holds.
pub static NEVER: WordList = WordList::new(|words| words.never_in_terms);
/// Words that may stand inside a term, but not at its start or its end.
pub static INNER: WordList = WordList::new(|words| words.only_inside_terms);
/// Both kinds, with spaces between.
pub static STOP_WORDS: LazyLock<String> =
    LazyLock::new(|| format!("{} {}", NEVER.as_str(), INNER.as_str()));

pub fn is_stop_word(word: &str) -> bool {
    static STOPPED: LazyLock<HashSet<&str>> =
        LazyLock::new(|| NEVER.iter().chain(INNER.iter()).collect());
    STOPPED.contains(word)
}

/// The words of a folded query that tell what it is about. A lone Chinese character tells too
/// little, and so does a small number or a year.
pub fn content_words(query: &str) -> Vec<&str> {
    let says_little = |word: &str| {
        let is_year = word.len() == 4 && (word.starts_with("19") || word.starts_with("20"));
        let is_count =
            (word.len() <= 2 || is_year) && word.bytes().all(|byte| byte.is_ascii_digit());
        is_count || (word.starts_with(is_han) && word.chars().nth(1).is_none())
    };
    let mut words = Segmenter::stock(true).words(query);
    words.retain(|word| !is_stop_word(word) && !says_little(word));
    words
}

/// The words by which a query is linked to others: its content words, and the words of two
/// characters inside the longer Chinese ones, so that 单机游戏 meets 游戏下载.
pub fn linking_words(query: &str) -> Vec<&str> {
    let mut words = content_words(query);
    for at in 0..words.len() {
        let word = words[at];
        if word.len() > 6 && word.starts_with(is_han) {
            let ends = word
                .char_indices()
                .map(|(start, c)| start + c.len_utf8())
                .skip(1);
            let pairs = word
                .char_indices()
                .zip(ends)
                .map(|((start, _), end)| &word[start..end]);
            words.extend(
                pairs.filter(|pair| *pair != word && JIEBA.has_word(pair) && !is_stop_word(pair)),
            );
        }
    }
    words
}
