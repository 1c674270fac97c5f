//! What the model sees of one candidate. No feature names a field: each is a count, a rate or a
//! contrast with the language at large, so what is learned in one field carries over to others.

mod counts;
mod form;
pub(super) mod named;
mod neighbours;
mod rarity;
mod role;
mod statistics;
mod usage;

use counts::Counts;
use form::Form;
pub use named::FeatureGroup;
use named::feature_group;
use neighbours::Neighbours;
use rarity::Rarity;
pub use role::Role;
pub use statistics::CorpusStatistics;
use termsift_models::SpellingClassifiers;
use usage::Usage;

use super::spelling::{HashedSpelling, SpellingLogits};

feature_group! {
    /// The features of a candidate by itself, which the first pass classifies.
    pub struct Features {
        pub counts: Counts,
        pub form: Form,
        pub rarity: Rarity,
        pub usage: Usage,
        pub before: Neighbours,
        pub after: Neighbours,
        pub spelling: SpellingLogits,
    }
}

/// Buffers that are kept from one candidate to the next, only to save allocations.
#[derive(Default)]
pub struct Scratch {
    neighbours: Vec<u32>,
    spelling: HashedSpelling,
}

impl Features {
    pub fn of(
        candidate: usize,
        statistics: &CorpusStatistics,
        classifiers: &SpellingClassifiers,
        scratch: &mut Scratch,
    ) -> Self {
        statistics.hash_spelling(candidate, &mut scratch.spelling);
        Self {
            counts: Counts::of(candidate, statistics),
            form: Form::of(candidate, statistics),
            rarity: Rarity::of(candidate, statistics),
            usage: Usage::of(candidate, statistics),
            before: Neighbours::before(candidate, statistics, &mut scratch.neighbours),
            after: Neighbours::after(candidate, statistics, &mut scratch.neighbours),
            spelling: scratch.spelling.logits(classifiers),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_stands_where_its_value_does() {
        let mut features = Features::default();
        features.usage.last_tag.noun = 1.0;
        let names = Features::names();
        assert_eq!(names.len(), features.as_row().len());
        let at = features
            .as_row()
            .iter()
            .position(|&value| value == 1.0)
            .unwrap();
        assert_eq!(names[at], "usage.last_tag.noun");
    }
}
