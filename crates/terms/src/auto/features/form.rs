//! A candidate's length, and the kinds of characters in it.

use termsift_language::fold::is_han;

use super::{
    named::{FeatureGroup, feature_group},
    role::Role,
    statistics::CorpusStatistics,
};
use crate::tokens::Token;

feature_group! {
    pub struct Form {
        pub words: f32,
        pub characters: f32,
        /// The share of its characters that are Chinese.
        pub han_share: f32,
        /// The share of its words that are one Chinese character.
        pub lone_character_share: f32,
        pub first_word_length: f32,
        pub last_word_length: f32,
        pub has_digit: f32,
        pub starts_with_digit: f32,
        pub has_hyphen: f32,
        pub has_other_mark: f32,
    }
}

impl Form {
    pub(super) fn of(candidate: usize, statistics: &CorpusStatistics) -> Self {
        let key = statistics.candidates.keys.get(candidate);
        let tokens = statistics.tokens_of(candidate);
        let words = tokens.len() as f32;
        let characters = key.chars().count() as f32;
        let han = key.chars().filter(|&c| is_han(c)).count() as f32;
        let lone = tokens
            .iter()
            .filter(|token| statistics.word(token).role == Role::Character)
            .count() as f32;
        let length = |token: &Token| statistics.tokens.word(token.word).chars().count() as f32;
        Self {
            words,
            characters,
            han_share: han / characters,
            lone_character_share: lone / words,
            first_word_length: length(&tokens[0]),
            last_word_length: length(&tokens[tokens.len() - 1]),
            has_digit: f32::from(key.contains(|c: char| c.is_ascii_digit())),
            starts_with_digit: f32::from(key.starts_with(|c: char| c.is_ascii_digit())),
            has_hyphen: f32::from(key.contains('-')),
            has_other_mark: f32::from(key.contains(['/', '.', '_', '\''])),
        }
    }
}
