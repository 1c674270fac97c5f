//! A candidate's frequency, spread, cohesion, productivity and nesting.

use super::{
    named::{FeatureGroup, feature_group},
    statistics::{CorpusStatistics, WordStatistics},
};

/// An occurrence within this many tokens of the last is part of a burst.
const BURST: u32 = 150;
/// Added to the number of such occurrences, so that a rare candidate without any differs from a
/// frequent one.
const ASSUMED_BURSTS: f32 = 0.2;

feature_group! {
    pub struct Counts {
        pub occurrences: f32,
        /// The logarithm of its occurrences in a million words.
        pub log_rate: f32,
        /// The share of its occurrences that closely follow another.
        pub burstiness: f32,
        /// The share of its first word's occurrences that it accounts for. The next four are alike.
        pub share_of_first_word: f32,
        pub share_of_last_word: f32,
        pub share_of_rarest_word: f32,
        pub share_of_prefix: f32,
        pub share_of_suffix: f32,
        /// Pointwise, between its first and last words.
        pub mutual_information: f32,
        pub first_word: Productivity,
        pub last_word: Productivity,
        /// Of the candidates that its first word starts or ends, the share that it ends.
        pub first_word_as_head: f32,
        pub last_word_as_head: f32,
        /// The longer candidates that start with it, for each of its occurrences.
        pub started_per_occurrence: f32,
        pub headed_per_occurrence: f32,
        /// How many longer candidates end in it.
        pub headed: f32,
    }
}

feature_group! {
    /// The logarithms of how many candidates a word starts and ends, allowing for the corpus's
    /// size.
    pub struct Productivity {
        pub starts: f32,
        pub ends: f32,
    }
}

impl Counts {
    pub(super) fn of(candidate: usize, statistics: &CorpusStatistics) -> Self {
        let &CorpusStatistics {
            candidates,
            log_millions,
            ..
        } = statistics;
        let spans = candidates.spans(candidate);
        let count = spans.len() as f32;
        let bursts = spans
            .windows(2)
            .filter(|pair| pair[1].start - pair[0].start < BURST)
            .count() as f32;

        let tokens = statistics.tokens_of(candidate);
        let first = statistics.word(&tokens[0]);
        let last = statistics.word(&tokens[tokens.len() - 1]);
        let rarest = tokens
            .iter()
            .map(|token| statistics.word(token).count)
            .fold(f32::MAX, f32::min);
        let nested = statistics.nested[candidate];
        let extensions = statistics.extensions[candidate];

        let share_of = |part: Option<u32>| {
            part.map_or(1.0, |part| {
                count / candidates.spans(part as usize).len() as f32
            })
        };
        // A vocabulary grows about as the square root of the text.
        let scaled = |longer: f32| longer.ln_1p() - 0.5 * log_millions;
        let productivity = |word: &WordStatistics| Productivity {
            starts: scaled(word.starts),
            ends: scaled(word.ends),
        };
        let as_head = |word: &WordStatistics| (word.ends + 1.0) / (word.starts + word.ends + 2.0);
        Self {
            occurrences: count,
            log_rate: count.ln() - log_millions,
            burstiness: (bursts + ASSUMED_BURSTS) / count,
            share_of_first_word: count / first.count,
            share_of_last_word: count / last.count,
            share_of_rarest_word: count / rarest,
            share_of_prefix: share_of(nested.prefix),
            share_of_suffix: share_of(nested.suffix),
            mutual_information: (count * 1e6 / (first.count * last.count)).ln() + log_millions,
            first_word: productivity(first),
            last_word: productivity(last),
            first_word_as_head: as_head(first),
            last_word_as_head: as_head(last),
            started_per_occurrence: extensions.starts as f32 / count,
            headed_per_occurrence: extensions.ends as f32 / count,
            headed: extensions.ends as f32,
        }
    }
}
