//! What a corpus says of its own terms. Once each candidate has a first score, one is likelier to
//! be a term if it ends as good candidates do, stands in lists with them, and is not the lesser
//! part of a better one.

use hashbrown::HashMap;
use termsift_language::{fold::is_han, word_list::WordList};
use termsift_models::sigmoid;

use super::features::{
    CorpusStatistics, Role,
    named::{FeatureGroup, feature_group},
};
use crate::tokens::{Span, Token};

static STEM_ENDINGS: WordList = WordList::new(|words| words.stem_endings);

/// The first logit above which a candidate is classified again.
pub const SECOND_PASS_THRESHOLD: f32 = -3.5;
/// The probability that is assumed for one more candidate in every list.
pub const LIST_PRIOR: f32 = 0.3;
/// The first logit of a candidate that does not exist.
const ABSENT: f32 = -9.0;
/// How many candidates of average probability are added to every mean.
const PRIOR_WEIGHT: f32 = 2.0;
/// So many of a candidate's occurrences count towards the means of the words beside them.
const CONTEXTS: usize = 4;
/// A longer candidate encloses a shorter one if its logit is no more than this much lower.
const ENCLOSING_MARGIN: f32 = 0.5;
/// Whatever the shorter one's logit, a longer candidate never encloses it below the first of these,
/// and always does above the second.
const LEAST_ENCLOSING: f32 = -1.0;
const SURELY_ENCLOSING: f32 = 0.0;

feature_group! {
    /// What the first pass made of a candidate and of those related to it.
    pub struct RelativeFeatures {
        pub first_logit: f32,
        /// The mean probability of the other candidates that start with its first word.
        pub same_first_word: f32,
        pub same_last_word: f32,
        /// The lowest, over its words, of the mean probability of the other candidates that hold
        /// the word.
        pub weakest_word: f32,
        /// The mean probability of the other candidates with its last character or stem.
        pub same_family: f32,
        pub prefix_logit: f32,
        pub suffix_logit: f32,
        /// The summed probability of the longer candidates that start with it.
        pub started: f32,
        pub headed: f32,
        /// The share of its occurrences that overlap a better candidate.
        pub outscored: f32,
        /// The mean lead of the best candidate that overlaps it, as a `Level`.
        pub outscored_by: f32,
        /// The mean probability of the other candidates that follow the words which it follows.
        pub same_word_before: f32,
        pub same_word_after: f32,
        /// The mean probability of the candidates that it is listed with.
        pub listed_with: f32,
        /// The share of its occurrences that are part of a longer likely term.
        pub enclosed: f32,
    }
}

/// A running mean of probabilities, from which one candidate's own can be taken out again.
#[derive(Clone, Copy, Default)]
struct Mean {
    sum: f32,
    count: f32,
}

impl Mean {
    fn add(&mut self, value: f32) {
        self.sum += value;
        self.count += 1.0;
    }

    fn without(self, own: f32, prior: f32) -> f32 {
        (self.sum - own + PRIOR_WEIGHT * prior)
            / (self.count - 1.0 + PRIOR_WEIGHT).max(PRIOR_WEIGHT)
    }
}

/// The mean probability of the candidates that a word starts, ends, is in, and stands before and
/// after.
#[derive(Clone, Copy, Default)]
struct WordMeans {
    starts: Mean,
    ends: Mean,
    is_in: Mean,
    precedes: Mean,
    follows: Mean,
}

/// The summed probability of the longer candidates that start and end with a candidate.
#[derive(Clone, Copy, Default)]
struct Longer {
    started: f32,
    headed: f32,
}

/// A logit in one byte, since every token has four.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Level(i8);

impl Level {
    const PER_LOGIT: f32 = 8.0;

    fn of(logit: f32) -> Self {
        Self((logit * Self::PER_LOGIT) as i8)
    }

    fn probability(self) -> f32 {
        sigmoid(f32::from(self.0) / Self::PER_LOGIT)
    }

    fn raise_to(&mut self, other: Self) {
        self.0 = self.0.max(other.0);
    }
}

/// The best candidates at one token.
#[derive(Clone, Copy)]
struct Best {
    covering: Level,
    starting: Level,
    ending: Level,
    /// Of those that cover both this token and the one before.
    joining: Level,
}

pub struct Relatives<'a> {
    statistics: &'a CorpusStatistics<'a>,
    logits: &'a [f32],
    /// The mean probability of all the candidates.
    prior: f32,
    words: Vec<WordMeans>,
    families: HashMap<&'a str, Mean>,
    /// For each candidate.
    longer: Vec<Longer>,
    /// For each token.
    best: Vec<Best>,
}

impl<'a> Relatives<'a> {
    /// `logits` are those of the first pass, for every candidate.
    pub fn new(statistics: &'a CorpusStatistics<'a>, logits: &'a [f32]) -> Self {
        let total: f64 = logits.iter().map(|&logit| f64::from(sigmoid(logit))).sum();
        let absent = Level::of(ABSENT);
        let nothing = Best {
            covering: absent,
            starting: absent,
            ending: absent,
            joining: absent,
        };
        let mut relatives = Self {
            statistics,
            logits,
            prior: (total / logits.len().max(1) as f64) as f32,
            words: vec![WordMeans::default(); statistics.words.len()],
            families: HashMap::new(),
            longer: vec![Longer::default(); logits.len()],
            best: vec![nothing; statistics.tokens.all.len()],
        };
        for (candidate, &logit) in logits.iter().enumerate() {
            relatives.add_probability(candidate, sigmoid(logit));
            if logit > SECOND_PASS_THRESHOLD {
                relatives.mark_occurrences(candidate, Level::of(logit));
            }
        }
        relatives
    }

    fn add_probability(&mut self, candidate: usize, probability: f32) {
        let statistics = self.statistics;
        let tokens = statistics.tokens_of(candidate);
        self.means_mut(&tokens[0]).starts.add(probability);
        self.means_mut(&tokens[tokens.len() - 1])
            .ends
            .add(probability);
        for token in tokens {
            self.means_mut(token).is_in.add(probability);
        }
        for &span in statistics.candidates.spans(candidate).iter().take(CONTEXTS) {
            self.means_mut(statistics.token_before(span))
                .precedes
                .add(probability);
            self.means_mut(statistics.token_after(span))
                .follows
                .add(probability);
        }
        self.families
            .entry(family(statistics.candidates.keys.get(candidate)))
            .or_default()
            .add(probability);
        let nested = statistics.nested[candidate];
        if let Some(prefix) = nested.prefix {
            self.longer[prefix as usize].started += probability;
        }
        if let Some(suffix) = nested.suffix {
            self.longer[suffix as usize].headed += probability;
        }
    }

    fn mark_occurrences(&mut self, candidate: usize, level: Level) {
        for span in self.statistics.candidates.spans(candidate) {
            let covered = &mut self.best[span.range()];
            for best in covered.iter_mut() {
                best.covering.raise_to(level);
            }
            for best in &mut covered[1..] {
                best.joining.raise_to(level);
            }
            covered[0].starting.raise_to(level);
            covered[covered.len() - 1].ending.raise_to(level);
        }
    }

    fn means(&self, token: &Token) -> &WordMeans {
        &self.words[token.word as usize]
    }

    fn means_mut(&mut self, token: &Token) -> &mut WordMeans {
        &mut self.words[token.word as usize]
    }

    pub fn features(&self, candidate: usize) -> RelativeFeatures {
        let statistics = self.statistics;
        let logit = self.logits[candidate];
        let probability = sigmoid(logit);
        let tokens = statistics.tokens_of(candidate);
        let nested = statistics.nested[candidate];
        let of_others = |mean: Mean| mean.without(probability, self.prior);
        let logit_of = |part: Option<u32>| part.map_or(ABSENT, |part| self.logits[part as usize]);
        let mut features = RelativeFeatures {
            first_logit: logit,
            same_first_word: of_others(self.means(&tokens[0]).starts),
            same_last_word: of_others(self.means(&tokens[tokens.len() - 1]).ends),
            weakest_word: tokens
                .iter()
                .map(|token| of_others(self.means(token).is_in))
                .fold(1.0, f32::min),
            same_family: of_others(
                self.families[family(statistics.candidates.keys.get(candidate))],
            ),
            prefix_logit: logit_of(nested.prefix),
            suffix_logit: logit_of(nested.suffix),
            started: self.longer[candidate].started,
            headed: self.longer[candidate].headed,
            ..RelativeFeatures::default()
        };

        let sample = statistics.sample(candidate);
        let share = 1.0 / sample.len() as f32;
        let enclosing_threshold =
            Level::of((logit - ENCLOSING_MARGIN).clamp(LEAST_ENCLOSING, SURELY_ENCLOSING));
        let mut listed = Mean::default();
        for span in sample {
            let lead = self.lead_over(span, Level::of(logit));
            features.outscored += share * f32::from(lead > 0);
            features.outscored_by += share * lead as f32;
            features.same_word_before +=
                share * of_others(self.means(statistics.token_before(span)).precedes);
            features.same_word_after +=
                share * of_others(self.means(statistics.token_after(span)).follows);
            features.enclosed +=
                share * f32::from(self.best_across_edges(span) > enclosing_threshold);
            self.add_listed_beside(span, &mut listed);
        }
        features.listed_with = (listed.sum + LIST_PRIOR) / (listed.count + 1.0);
        features
    }

    /// How far the best candidate that overlaps a span is above a level, or 0.
    fn lead_over(&self, span: Span, own: Level) -> i32 {
        let best = self.best[span.range()]
            .iter()
            .map(|best| best.covering)
            .fold(own, Level::max);
        i32::from(best.0) - i32::from(own.0)
    }

    /// The best candidate that runs on past either end of a span.
    fn best_across_edges(&self, span: Span) -> Level {
        let across_start = self.best[span.range().start].joining;
        let across_end = self.best[span.range().end].joining;
        across_start.max(across_end)
    }

    /// Adds the best candidates that only a word such as "and" parts from a span.
    fn add_listed_beside(&self, span: Span, listed: &mut Mean) {
        let is_list_word = |token: &Token| self.statistics.word(token).role == Role::List;
        if is_list_word(self.statistics.token_before(span))
            && let Some(previous) = span.range().start.checked_sub(2)
        {
            listed.add(self.best[previous].ending.probability());
        }
        if is_list_word(self.statistics.token_after(span))
            && let Some(next) = self.best.get(span.range().end + 1)
        {
            listed.add(next.starting.probability());
        }
    }
}

/// What related terms have in common: the last Chinese character, or else the stem of the last
/// word, roughly cut.
fn family(key: &str) -> &str {
    match key.char_indices().next_back() {
        Some((at, c)) if is_han(c) => &key[at..],
        _ => {
            let word = key.rsplit([' ', '-']).next().unwrap_or(key);
            let stem = STEM_ENDINGS
                .iter()
                .find_map(|ending| word.strip_suffix(ending))
                .filter(|stem| stem.len() > 2);
            let stem = stem.unwrap_or(word);
            &stem[..stem.floor_char_boundary(6)]
        }
    }
}
