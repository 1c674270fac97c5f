//! The named parts of a score, in log-odds, and the rules that leave a candidate out. All are set
//! by hand.

use termsift_input::error::{Code, Result};

use super::{relatives::LIST_PRIOR, searches::Use, termhood::AllFeatures, typed::Typed};

pub const NAMES: [&str; 6] = [
    "termhood",
    "frequency",
    "form",
    "relevance",
    "searches",
    "dictionary",
];

/// The weights that differ between models. They make up for what the training sets, whose fields
/// are small and mixed, say too little about.
pub struct Weights {
    /// The name of the model that they go with.
    model: &'static str,
    log_frequency: f32,
    /// Of the mean probability of the candidates that it is listed with.
    listed_with_terms: f32,
    /// Of the logit of the spelling classifier that was trained on lists of terms.
    spelled_like_terms: f32,
    /// For having no Chinese character.
    no_han_penalty: f32,
    /// This and the next hold back names.
    mid_sentence_capital_penalty: f32,
    all_words_capitalised_penalty: f32,
    /// For having several words.
    phrase_penalty: f32,
}

const WEIGHTS: &[Weights] = &[
    Weights {
        model: "zh",
        log_frequency: 0.3,
        listed_with_terms: 2.0,
        spelled_like_terms: 0.1,
        no_han_penalty: 1.5,
        mid_sentence_capital_penalty: 0.0,
        all_words_capitalised_penalty: 0.0,
        phrase_penalty: 0.0,
    },
    Weights {
        model: "en",
        log_frequency: 0.4,
        listed_with_terms: 1.0,
        spelled_like_terms: 0.0,
        no_han_penalty: 0.0,
        mid_sentence_capital_penalty: 1.5,
        all_words_capitalised_penalty: 1.0,
        phrase_penalty: 0.5,
    },
];

impl Weights {
    pub fn of(model: &str) -> Result<&'static Self> {
        let found = WEIGHTS.iter().find(|weights| weights.model == model);
        found.ok_or_else(|| {
            Code::Internal.because(format!("the model {model} has no hand-set weights"))
        })
    }
}

/// What it costs a candidate to occur only inside longer likely terms.
const NEVER_FREE_PENALTY: f32 = 2.0;
/// What each word costs a candidate that occurs only once, since any words may happen to meet once.
const ONCE: f32 = -0.8;
/// The least that termhood and form give a noun which the text has adopted.
const ADOPTED: f32 = 0.3;
/// What being in the user's dictionary adds.
const KNOWN: f32 = 5.0;
/// The weight of the logarithm of the share of its passages that is in the field.
const PASSAGES: f32 = 2.0;

/// The weights of the logarithms of the people who typed it alone, and without its commonest
/// neighbour.
const ALONE: f32 = 0.7;
const FREE: f32 = 0.4;
/// Where only pages are mined, the weight of the logarithm of all who searched for it.
const SEARCHED: f32 = 0.1;
/// The least termhood of a phrase that only the log has, unless several people typed it alone.
/// Titles string phrases together with nothing between them, so a piece of one must look better.
const LEAST_PHRASE: f32 = -2.0;
const LEAST_PIECE_OF_TITLE: f32 = 0.0;

/// The logarithm of occurrences in a million of general text above which a word is an everyday one.
/// Such a word is no term if the log has it in only one phrase, as it has "effects" in "side
/// effects".
const EVERYDAY: f32 = 3.0;

/// How the share of a term's use in the whole log that lies inside the field is scored.
struct ShareRule {
    /// The weight of its logarithm.
    weight: f32,
    /// A term with less is left out.
    least: f32,
    /// How many uses are assumed besides, and the relevance that they add up to.
    assumed_uses: f32,
    assumed_relevance: f32,
}

/// For a term that only the log has, the log is all the evidence.
const ONLY_LOGGED: ShareRule = ShareRule {
    weight: 4.0,
    least: 0.6,
    assumed_uses: 0.0,
    assumed_relevance: 0.0,
};
/// A term on the field's pages is doubted only if the log clearly puts it elsewhere.
const ON_PAGES: ShareRule = ShareRule {
    weight: 0.5,
    least: 0.1,
    assumed_uses: 2.0,
    assumed_relevance: 1.4,
};

/// All that is known of one candidate.
pub struct Facts<'a> {
    pub weights: &'a Weights,
    /// The model's features, and its logit for them.
    pub features: &'a AllFeatures,
    pub logit: f32,
    /// Its occurrences, besides those in the name of a site.
    pub count: usize,
    pub is_known: bool,
    /// The mean weight of the passages that hold it, if they have been weighed.
    pub passage_share: Option<f32>,
    pub in_log: Option<Use>,
    /// If queries are mined.
    pub typed: Option<Typed>,
    /// Whether only the log itself has it, in queries or titles, and no page.
    pub is_only_logged: bool,
}

impl Facts<'_> {
    /// In the order of `NAMES`.
    pub fn parts(&self) -> [f32; NAMES.len()] {
        let known = if self.is_known { KNOWN } else { 0.0 };
        [
            self.termhood(),
            self.frequency(),
            self.form(),
            self.relevance(),
            self.searches(),
            known,
        ]
    }

    /// Whether it is left out whatever its score, as a fragment or as a term of other fields.
    pub fn is_excluded(&self) -> bool {
        let is_elsewhere = self
            .log_share()
            .is_some_and(|share| share < self.share_rule().least);
        !self.is_known && (is_elsewhere || self.is_fragment())
    }

    fn is_fragment(&self) -> bool {
        let Some(typed) = self.typed.filter(|_| self.is_only_logged) else {
            return false;
        };
        let is_phrase = self.features.own.form.words > 1.0;
        let least = if typed.is_titled && typed.is_enclosed {
            LEAST_PIECE_OF_TITLE
        } else {
            LEAST_PHRASE
        };
        let is_everyday = self.features.own.rarity.word_general.first > EVERYDAY;
        let is_poor = if is_phrase {
            self.logit < least
        } else {
            typed.is_enclosed && is_everyday
        };
        typed.is_fragment || (is_poor && typed.alone < 2)
    }

    fn log_alone(&self) -> f32 {
        self.typed
            .map_or(0.0, |typed| (typed.alone.max(1) as f32).ln())
    }

    /// The model knows prose. The more people type a string by itself, the less its opinion counts.
    fn termhood(&self) -> f32 {
        self.logit / (1.0 + 0.5 * self.log_alone())
    }

    fn frequency(&self) -> f32 {
        let count = self
            .typed
            .filter(|_| self.is_only_logged)
            .map_or(self.count, |typed| typed.count.min(self.count));
        if count > 1 || self.log_alone() > 0.0 {
            self.weights.log_frequency * (count as f32).ln()
        } else {
            ONCE * self.features.own.form.words.min(3.0)
        }
    }

    fn form(&self) -> f32 {
        let form = form(self.weights, self.features);
        if self.is_adopted() {
            form.max(ADOPTED - self.termhood())
        } else {
            form
        }
    }

    /// Whether it is an everyday noun that this text uses as a term, as a manual of Unix does 进程:
    /// frequent, ten times as common as in general text, and the head of several longer candidates.
    /// The model doubts everyday words.
    fn is_adopted(&self) -> bool {
        let features = &self.features.own;
        !self.is_only_logged
            && features.form.words == 1.0
            && self.count >= 30
            && features.usage.last_tag.noun > 0.8
            && features.rarity.word_contrast.first > std::f32::consts::LN_10
            && features.counts.headed >= 4.0
    }

    fn share_rule(&self) -> ShareRule {
        if self.is_only_logged {
            ONLY_LOGGED
        } else {
            ON_PAGES
        }
    }

    /// The mean relevance of the queries and titles that hold it, in the whole log.
    fn log_share(&self) -> Option<f32> {
        let Use {
            texts, relevance, ..
        } = self.in_log?;
        let rule = self.share_rule();
        let uses = texts + rule.assumed_uses;
        (uses > 0.0).then(|| (relevance + rule.assumed_relevance) / uses)
    }

    fn relevance(&self) -> f32 {
        let of_passages = self
            .passage_share
            .map_or(0.0, |share| PASSAGES * share.ln());
        of_passages
            + self
                .log_share()
                .map_or(0.0, |share| self.share_rule().weight * share.max(1e-3).ln())
    }

    fn searches(&self) -> f32 {
        match (self.typed, self.in_log) {
            (Some(typed), _) => ALONE * self.log_alone() + FREE * (typed.free.max(1) as f32).ln(),
            (None, Some(in_log)) => SEARCHED * (in_log.people as f32).ln_1p(),
            (None, None) => 0.0,
        }
    }
}

/// The part that `Weights` gives to a candidate's form and surroundings.
fn form(weights: &Weights, features: &AllFeatures) -> f32 {
    let AllFeatures { own, relatives } = features;
    let listed_with_terms = weights.listed_with_terms * (relatives.listed_with - LIST_PRIOR);
    let spelled_like_terms = weights.spelled_like_terms * own.spelling.from_lists;
    let no_han = weights.no_han_penalty * f32::from(own.form.han_share == 0.0);
    let name = weights.mid_sentence_capital_penalty * own.usage.capitalised_mid_sentence.powi(2)
        + weights.all_words_capitalised_penalty * own.usage.all_words_capitalised;
    let phrase = weights.phrase_penalty * f32::from(own.form.words > 1.0);
    // The high power spares a candidate that stands free even now and then.
    let never_free = NEVER_FREE_PENALTY * relatives.enclosed.powi(16);
    listed_with_terms + spelled_like_terms - no_han - name - phrase - never_free
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_embedded_model_has_weights() {
        for name in termsift_models::embedded_names() {
            assert!(Weights::of(name).is_ok(), "{name}");
        }
    }
}
