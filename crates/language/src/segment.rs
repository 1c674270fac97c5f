//! Cuts folded text into tokens. Runs of Chinese characters go to jieba; everything else is cut
//! here, so that `c++`, `19-9` and `ω-3` stay whole.

use std::{ops::Range, sync::LazyLock};

use jieba_rs::Jieba;

use crate::fold::is_han;

/// jieba with its stock dictionary.
pub static JIEBA: LazyLock<Jieba> = LazyLock::new(Jieba::new);

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Class {
    Han,
    /// Has a letter of another script, and perhaps digits and symbols.
    Alphabetic,
    Number,
    /// A mark that can stand inside a term, as in γ-氨基丁酸.
    Connector,
    /// Punctuation, a line break, or a space that no term spans.
    Break,
}

impl Class {
    pub fn of(token: &str) -> Self {
        match token {
            "-" | "·" | "/" => Self::Connector,
            _ if token.starts_with(is_han) => Self::Han,
            _ if !token.starts_with(is_word_character) => Self::Break,
            _ if token.contains(char::is_alphabetic) => Self::Alphabetic,
            _ => Self::Number,
        }
    }

    pub fn is_word(self) -> bool {
        matches!(self, Self::Han | Self::Alphabetic | Self::Number)
    }
}

#[derive(Clone, Copy)]
pub struct Segmenter<'a> {
    pub jieba: &'a Jieba,
    /// Whether jieba's hidden Markov model joins characters into words that its dictionary lacks.
    pub guess_words: bool,
}

impl Segmenter<'_> {
    pub fn stock(guess_words: bool) -> Self {
        Self {
            jieba: &JIEBA,
            guess_words,
        }
    }

    /// Calls `token` with the span of each token of folded text. Every character is in one, spaces
    /// too.
    pub fn cut(&self, text: &str, mut token: impl FnMut(Range<usize>)) {
        let mut start = 0;
        while let Some(first) = text[start..].chars().next() {
            let rest = &text[start..];
            let length = if is_han(first) {
                let run = &rest[..rest.find(|c| !is_han(c)).unwrap_or(rest.len())];
                for word in self.jieba.cut(run, self.guess_words) {
                    token(start + word.byte_start..start + word.byte_end);
                }
                run.len()
            } else {
                let length = word_length(rest).max(first.len_utf8());
                token(start..start + length);
                length
            };
            start += length;
        }
    }

    pub fn words<'t>(&self, text: &'t str) -> Vec<&'t str> {
        let mut words = Vec::new();
        self.cut(text, |span| words.push(&text[span]));
        words.retain(|word| Class::of(word).is_word());
        words
    }
}

pub fn is_word_character(c: char) -> bool {
    c.is_ascii_alphanumeric()
        || (!c.is_ascii() && !is_han(c) && c.is_alphabetic() && !('Ⓐ'..='ⓩ').contains(&c))
}

/// The length of the word that `text` starts with, with the marks that belong inside it or at its
/// end; or 0.
pub fn word_length(text: &str) -> usize {
    if !text.starts_with(is_word_character) {
        return 0;
    }
    let mut end = 0;
    let mut has_letter = false;
    loop {
        let run = text[end..]
            .split(|c| !is_word_character(c))
            .next()
            .unwrap_or_default();
        end += run.len();
        has_letter = has_letter || run.contains(char::is_alphabetic);
        let after_digit = text.as_bytes()[end - 1].is_ascii_digit();
        let mut ahead = text[end..].chars();
        let mark = ahead.next();
        let next = ahead.next().filter(|&c| is_word_character(c));
        let joins = next.is_some_and(|next| match mark {
            Some('-' | '_') => true,
            Some('.') => after_digit == next.is_ascii_digit(),
            Some(',') => after_digit && next.is_ascii_digit(),
            Some('+') => after_digit && next.is_alphabetic() && has_letter,
            Some('\'' | '&') => !after_digit && !next.is_ascii_digit(),
            _ => false,
        });
        if !joins {
            return end
                + match mark {
                    Some('+') if text[end..].starts_with("++") && has_letter => 2,
                    Some('+' | '#') if next.is_none() && has_letter => 1,
                    Some('%') if after_digit => 1,
                    _ => 0,
                };
        }
        end += 1;
    }
}

/// Whether folded text can be cut at this offset without cutting a character or a word of letters
/// in two.
pub fn is_word_edge(text: &str, at: usize) -> bool {
    text.split_at_checked(at).is_some_and(|(before, after)| {
        !(before.ends_with(is_word_character) && after.starts_with(is_word_character))
    })
}

/// Whether the bytes from `start` to `end` of folded text are whole words. A plural still holds its
/// singular.
pub fn is_whole(text: &str, start: usize, end: usize) -> bool {
    is_word_edge(text, start)
        && (is_word_edge(text, end)
            || (text[end..].starts_with('s') && is_word_edge(text, end + 1)))
}

pub fn contains_whole(text: &str, part: &str) -> bool {
    text.match_indices(part)
        .any(|(at, _)| is_whole(text, at, at + part.len()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn words_with_digits_and_symbols_stay_whole() {
        let words = Segmenter::stock(false)
            .words("c++和c#, 2,4-d ω-3脂肪酸 19-9 50% node.js 1.dna betz's a+b café.");
        let expected = [
            "c++",
            "和",
            "c#",
            "2,4-d",
            "ω-3",
            "脂肪酸",
            "19-9",
            "50%",
            "node.js",
            "1",
            "dna",
            "betz's",
        ];
        assert_eq!(words, [&expected[..], &["a", "b", "café"]].concat());
    }

    #[test]
    fn containment_respects_the_edges_of_english_words() {
        assert!(contains_whole("carpenter ants diet", "ant"));
        assert!(contains_whole("汶川地震原因", "地震"));
        assert!(!contains_whole("giant plant antenna", "ant"));
    }

    #[test]
    fn a_long_word_with_plus_signs_takes_linear_time() {
        let word = "1".repeat(300_000) + &"a1+a".repeat(100_000);
        let started = std::time::Instant::now();
        assert_eq!(word_length(&word), word.len());
        assert!(started.elapsed().as_secs() < 10);
    }
}
