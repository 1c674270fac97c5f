//! A candidate's parts of speech, capitals and plurals, and how often it stands clear on both
//! sides.

use termsift_language::tag::{TAGS, Tag};

use super::{
    named::{FeatureGroup, feature_group},
    role::Role,
    statistics::CorpusStatistics,
};
use crate::tokens::Token;

feature_group! {
    /// Each is a share of the candidate's occurrences.
    pub struct Usage {
        pub first_tag: TagShares,
        pub last_tag: TagShares,
        /// It has a mark or a function word on both sides.
        pub stands_clear: f32,
        /// It has a mark or a word such as "and" on both sides.
        pub in_list: f32,
        /// No noun or adjective comes before it, and no noun after it.
        pub whole_noun_phrase: f32,
        pub capitalised_mid_sentence: f32,
        pub all_words_capitalised: f32,
        pub inner_capital: f32,
        pub plural: f32,
        pub has_function_word_or_adverb: f32,
    }
}

feature_group! {
    /// How often one of the candidate's words has each part of speech.
    pub struct TagShares {
        pub noun: f32,
        pub name: f32,
        pub verb: f32,
        pub verbal_noun: f32,
        pub adjective: f32,
    }
}

impl Usage {
    pub(super) fn of(candidate: usize, statistics: &CorpusStatistics) -> Self {
        let sample = statistics.sample(candidate);
        let share = 1.0 / sample.len() as f32;
        let share_if = |holds: bool| share * f32::from(holds);
        let is_clear = |token: &Token| token.tag == Tag::Other || token.tag.is_function_word();
        let is_separator =
            |token: &Token| token.tag == Tag::Other || statistics.word(token).role == Role::List;
        let is_function_word_or_adverb =
            |token: &Token| token.tag.is_function_word() || token.tag == Tag::Adverb;

        let mut usage = Self::default();
        let mut first_tags = [0.0f32; TAGS];
        let mut last_tags = [0.0f32; TAGS];
        for span in sample {
            let tokens = statistics.tokens.of(span);
            let first = &tokens[0];
            let last = &tokens[tokens.len() - 1];
            let before = statistics.token_before(span);
            let after = statistics.token_after(span);
            let is_modified = before.tag.is_nominal() || before.tag == Tag::Adjective;

            first_tags[first.tag as usize] += share;
            last_tags[last.tag as usize] += share;
            usage.stands_clear += share_if(is_clear(before) && is_clear(after));
            usage.in_list += share_if(is_separator(before) && is_separator(after));
            usage.whole_noun_phrase += share_if(!is_modified && !after.tag.is_nominal());
            usage.capitalised_mid_sentence +=
                share_if(first.is(Token::CAPITALISED) && before.tag != Tag::Other);
            usage.all_words_capitalised +=
                share_if(tokens.iter().all(|token| token.is(Token::CAPITALISED)));
            usage.inner_capital +=
                share_if(tokens.iter().any(|token| token.is(Token::INNER_CAPITAL)));
            usage.plural += share_if(last.is(Token::PLURAL));
            usage.has_function_word_or_adverb +=
                share_if(tokens.iter().any(is_function_word_or_adverb));
        }
        Self {
            first_tag: TagShares::of(&first_tags),
            last_tag: TagShares::of(&last_tags),
            ..usage
        }
    }
}

impl TagShares {
    fn of(shares: &[f32; TAGS]) -> Self {
        Self {
            noun: shares[Tag::Noun as usize],
            name: shares[Tag::Name as usize],
            verb: shares[Tag::Verb as usize],
            verbal_noun: shares[Tag::VerbalNoun as usize],
            adjective: shares[Tag::Adjective as usize],
        }
    }
}
