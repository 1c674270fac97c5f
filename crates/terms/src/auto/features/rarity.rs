//! How rare a candidate's words and Chinese characters are in general text, and how much commoner
//! they are here.

use super::{
    named::{FeatureGroup, feature_group},
    statistics::{CharacterStatistics, CorpusStatistics},
};

/// Characters past this many are not looked at.
const MOST_CHARACTERS: usize = 24;

feature_group! {
    pub struct Rarity {
        /// The logarithms of its words' occurrences in a million of general text.
        pub word_general: Summary,
        /// The logarithms of how much commoner its words are here.
        pub word_contrast: Summary,
        /// The most that any of its words is commoner with a capital in general text.
        pub name_likeness: f32,
        pub last_character_general: f32,
        pub lowest_character_general: f32,
        pub mean_character_general: f32,
        pub character_contrast: Summary,
        /// The logarithm of how many words end in its last character, allowing for the corpus's
        /// size.
        pub last_character_productivity: f32,
    }
}

feature_group! {
    pub struct Summary {
        pub first: f32,
        pub last: f32,
        pub lowest: f32,
        pub highest: f32,
        pub mean: f32,
    }
}

impl Rarity {
    pub(super) fn of(candidate: usize, statistics: &CorpusStatistics) -> Self {
        let words = statistics
            .tokens_of(candidate)
            .iter()
            .map(|token| statistics.word(token));
        let key = statistics.candidates.keys.get(candidate);

        let mut characters = [CharacterStatistics::default(); MOST_CHARACTERS];
        let mut found = 0;
        for character in key
            .chars()
            .filter_map(|c| statistics.characters.get(&c))
            .take(MOST_CHARACTERS)
        {
            characters[found] = *character;
            found += 1;
        }
        // A candidate without Chinese characters is described by one of zeros.
        let characters = &characters[..found.max(1)];
        let character_general = Summary::of(characters.iter().map(|character| character.general));
        let last_character = characters[characters.len() - 1];
        Self {
            word_general: Summary::of(words.clone().map(|word| word.general)),
            word_contrast: Summary::of(words.clone().map(|word| word.contrast)),
            name_likeness: words
                .map(|word| word.name_likeness)
                .fold(f32::MIN, f32::max),
            last_character_general: character_general.last,
            lowest_character_general: character_general.lowest,
            mean_character_general: character_general.mean,
            character_contrast: Summary::of(characters.iter().map(|character| character.contrast)),
            last_character_productivity: last_character.ends.ln_1p()
                - 0.3 * statistics.log_millions,
        }
    }
}

impl Summary {
    fn of(values: impl ExactSizeIterator<Item = f32>) -> Self {
        let count = values.len() as f32;
        let mut summary = Self {
            lowest: f32::MAX,
            highest: f32::MIN,
            ..Self::default()
        };
        for (at, value) in values.enumerate() {
            if at == 0 {
                summary.first = value;
            }
            summary.last = value;
            summary.lowest = summary.lowest.min(value);
            summary.highest = summary.highest.max(value);
            summary.mean += value / count;
        }
        summary
    }
}
