//! The variety and the kinds of the words on one side of a candidate.

use termsift_language::tag::{TAGS, Tag};

use super::{
    named::{FeatureGroup, feature_group},
    role::{ROLES, Role},
    statistics::CorpusStatistics,
};
use crate::tokens::Token;

feature_group! {
    /// Each is a share of the candidate's occurrences, or the difference of two shares.
    pub struct Neighbours {
        /// Those with a neighbour that no earlier one had.
        pub variety: f32,
        /// Those with the commonest neighbour.
        pub commonest: f32,
        /// A mark, or the end of a line.
        pub stop: f32,
        pub list_word: f32,
        pub opening_less_closing: f32,
        pub genitive: f32,
        pub article_less_connector: f32,
        pub lone_character: f32,
        pub noun: f32,
        pub verb: f32,
        pub adjective: f32,
        pub number: f32,
        pub preposition: f32,
        pub adverb: f32,
        pub particle_less_genitive: f32,
    }
}

impl Neighbours {
    pub(super) fn before(
        candidate: usize,
        statistics: &CorpusStatistics,
        scratch: &mut Vec<u32>,
    ) -> Self {
        Self::of(
            statistics
                .sample(candidate)
                .map(|span| statistics.token_before(span)),
            statistics,
            scratch,
        )
    }

    pub(super) fn after(
        candidate: usize,
        statistics: &CorpusStatistics,
        scratch: &mut Vec<u32>,
    ) -> Self {
        Self::of(
            statistics
                .sample(candidate)
                .map(|span| statistics.token_after(span)),
            statistics,
            scratch,
        )
    }

    fn of<'a>(
        neighbours: impl ExactSizeIterator<Item = &'a Token>,
        statistics: &CorpusStatistics,
        content_words: &mut Vec<u32>,
    ) -> Self {
        let count = neighbours.len();
        let share = 1.0 / count as f32;
        let mut roles = [0.0f32; ROLES];
        let mut tags = [0.0f32; TAGS];
        content_words.clear();
        for token in neighbours {
            let role = match statistics.word(token).role {
                Role::Character if token.tag.is_function_word() => Role::Plain,
                role => role,
            };
            roles[role as usize] += share;
            tags[token.tag as usize] += share;
            if token.tag != Tag::Other && !token.tag.is_function_word() {
                content_words.push(token.word);
            }
        }

        // A mark or a function word does not tie the candidate to anything, so each counts as a new
        // neighbour.
        let mut distinct = count - content_words.len();
        let mut commonest = 0;
        content_words.sort_unstable();
        for repeats in content_words.chunk_by(|a, b| a == b) {
            distinct += 1;
            commonest = commonest.max(repeats.len());
        }

        let role = |role: Role| roles[role as usize];
        let tag = |tag: Tag| tags[tag as usize];
        Self {
            variety: distinct as f32 * share,
            commonest: commonest as f32 * share,
            stop: role(Role::LineEnd) + role(Role::Stop),
            list_word: role(Role::List),
            opening_less_closing: role(Role::Opening) - role(Role::Closing),
            genitive: role(Role::Genitive),
            article_less_connector: role(Role::Article) - role(Role::Connector),
            lone_character: role(Role::Character),
            noun: tag(Tag::Noun) + tag(Tag::Name) + tag(Tag::Foreign),
            verb: tag(Tag::Verb),
            adjective: tag(Tag::Adjective),
            number: tag(Tag::Number),
            preposition: tag(Tag::Preposition),
            adverb: tag(Tag::Adverb),
            particle_less_genitive: tag(Tag::Particle) - role(Role::Genitive),
        }
    }
}
