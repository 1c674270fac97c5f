//! A candidate's spelling as hashed features: its edge words, its characters and its endings.

use termsift_input::strings::hash;
use termsift_language::{fold::is_han, tag::Tag};
use termsift_models::{Linear, SpellingClassifiers};

use super::features::named::{FeatureGroup, feature_group};

feature_group! {
    /// What each of the `SpellingClassifiers` makes of a candidate.
    pub struct SpellingLogits {
        pub from_labels: f32,
        pub from_lists: f32,
    }
}

/// The kinds of hashed features. Their numbers go into the hash, so a change needs new models.
#[derive(Clone, Copy)]
enum Template {
    Bias = 0,
    FirstCharacter = 1,
    FirstTwoCharacters = 2,
    LastCharacter = 3,
    LastTwoCharacters = 4,
    SecondLastCharacter = 5,
    Length = 6,
    LastCharacterAndLength = 7,
    ThirdLastCharacter = 8,
    AnyCharacter = 9,
    /// This, `TagAt` and `EndingAt` take one number for each `Position`.
    WordAt = 10,
    AnyWord = 14,
    TagAt = 15,
    EndingAt = 20,
    TagSequence = 24,
}

/// Where a word stands in its candidate.
#[derive(Clone, Copy)]
enum Position {
    Alone,
    First,
    Inside,
    Last,
}

impl Template {
    fn slot(self, value: u64) -> u32 {
        slot(self as u64, value)
    }

    fn slot_at(self, position: Position, value: u64) -> u32 {
        slot(self as u64 + position as u64, value)
    }
}

fn slot(template: u64, value: u64) -> u32 {
    ((value ^ template << 56).wrapping_mul(0x9E37_79B9_7F4A_7C15) >> 32) as u32
        % Linear::SIZE as u32
}

/// The slots of a `Linear` that a spelling falls into.
#[derive(Default)]
pub struct HashedSpelling {
    /// Those of the characters come first.
    slots: Vec<u32>,
    character_slots: usize,
}

impl HashedSpelling {
    /// That of a folded term from a list, which has no words or tags.
    pub fn of_listed(key: &str) -> Self {
        let mut spelling = Self::default();
        spelling.push_characters(key);
        spelling
    }

    /// Becomes the spelling of a candidate, given its words and their tags.
    pub fn replace<'a>(&mut self, key: &str, words: impl ExactSizeIterator<Item = (&'a str, Tag)>) {
        self.slots.clear();
        self.push_characters(key);
        self.push_words(words);
    }

    pub fn slots(&self) -> &[u32] {
        &self.slots
    }

    /// The slots that lists of terms can teach.
    pub fn character_slots(&self) -> &[u32] {
        &self.slots[..self.character_slots]
    }

    pub fn logits(&self, classifiers: &SpellingClassifiers) -> SpellingLogits {
        SpellingLogits {
            from_labels: classifiers.from_labels.logit(self.slots()),
            from_lists: classifiers.from_lists.logit(self.character_slots()),
        }
    }

    fn push_characters(&mut self, key: &str) {
        let mut forwards = key.chars().map(character_class);
        let first = forwards.next().unwrap_or(0);
        let second = forwards.next().unwrap_or(0);
        let mut backwards = key.chars().rev().map(character_class);
        let last = backwards.next().unwrap_or(0);
        let second_last = backwards.next().unwrap_or(0);
        let third_last = backwards.next().unwrap_or(0);
        let length = key.chars().count().min(8) as u64;
        // A character takes 21 bits.
        let pair = |one: u64, other: u64| one << 21 | other;
        self.slots.extend([
            Template::Bias.slot(0),
            Template::FirstCharacter.slot(first),
            Template::FirstTwoCharacters.slot(pair(first, second)),
            Template::LastCharacter.slot(last),
            Template::LastTwoCharacters.slot(pair(second_last, last)),
            Template::SecondLastCharacter.slot(second_last),
            Template::Length.slot(length),
            Template::LastCharacterAndLength.slot(pair(last, length.min(3))),
            Template::ThirdLastCharacter.slot(third_last),
        ]);
        self.slots.extend(
            key.chars()
                .filter(|&c| is_han(c))
                .map(|c| Template::AnyCharacter.slot(c as u64)),
        );
        self.character_slots = self.slots.len();
    }

    fn push_words<'a>(&mut self, words: impl ExactSizeIterator<Item = (&'a str, Tag)>) {
        let last = words.len() - 1;
        let mut tag_sequence = 1u64;
        for (at, (word, tag)) in words.enumerate() {
            let position = match (at == 0, at == last) {
                (true, true) => Position::Alone,
                (true, false) => Position::First,
                (false, false) => Position::Inside,
                (false, true) => Position::Last,
            };
            tag_sequence = tag_sequence << 4 | tag as u64;
            self.slots.extend([
                Template::WordAt.slot_at(position, hash(word)),
                Template::AnyWord.slot(hash(word)),
                Template::TagAt.slot_at(position, tag as u64),
            ]);
            if !word.starts_with(is_han) {
                let ending = |length: usize| {
                    &word[word.floor_char_boundary(word.len().saturating_sub(length))..]
                };
                self.slots.extend(
                    [2, 3, 4]
                        .map(|length| Template::EndingAt.slot_at(position, hash(ending(length)))),
                );
            }
        }
        self.slots.push(Template::TagSequence.slot(tag_sequence));
    }
}

/// A Chinese character stands for itself. Letters and digits in Chinese terms are too many to learn
/// one by one.
fn character_class(c: char) -> u64 {
    if is_han(c) {
        c as u64
    } else {
        u64::from(c.is_alphabetic()) + 2 * u64::from(c.is_numeric()) + 1
    }
}
