//! The named parts of a score, in log-odds, and the rules that leave a candidate out. All are set by hand.

use super::{features, relatives, searches::Use, typed::Typed};
use crate::text::language::Language;

pub const NAMES: [&str; 6] = ["termhood", "frequency", "form", "relevance", "searches", "dictionary"];

/// The weight of the logarithm of a term's frequency, by `Language`.
const FREQUENCY: [f32; 2] = [0.3, 0.4];
/// What each word costs a candidate that occurs only once, since any words may happen to meet once.
const ONCE: f32 = -0.8;
/// The least that termhood and form give a noun which the text has adopted.
const ADOPTED: f32 = 0.3;
/// What being in the user's dictionary adds.
const KNOWN: f32 = 5.0;
/// The weight of the logarithm of the share of its passages that is in the field.
const PASSAGES: f32 = 2.0;

/// The weights of the logarithms of the people who typed it alone, and without its commonest neighbour.
const ALONE: f32 = 0.7;
const FREE: f32 = 0.4;
/// Where only pages are mined, the weight of the logarithm of all who searched for it.
const SEARCHED: f32 = 0.1;
/// The least termhood of a phrase that only the log has, unless several people typed it alone. Titles string phrases
/// together with nothing between them, so a piece of one must look better.
const LEAST_PHRASE: f32 = -2.0;
const LEAST_PIECE_OF_TITLE: f32 = 0.0;

/// The logarithm of occurrences in a million of general text above which a word is an everyday one. Such a word is no
/// term if the log has it in only one phrase, as it has "effects" in "side effects".
const EVERYDAY: f32 = 3.0;

/// How the share of a term's use in the whole log that lies inside the field is judged.
struct ShareRule {
    /// The weight of its logarithm.
    weight: f32,
    /// A term with less is left out.
    least: f32,
    /// How many uses are assumed besides, and the relevance that they add up to.
    assumed: (f32, f32),
}

/// For a term that only the log has, the log is all the evidence.
const ONLY_LOGGED: ShareRule = ShareRule { weight: 4.0, least: 0.6, assumed: (0.0, 0.0) };
/// A term on the field's pages is doubted only if the log clearly puts it elsewhere.
const ON_PAGES: ShareRule = ShareRule { weight: 0.5, least: 0.1, assumed: (2.0, 1.4) };

/// All that is known of one candidate.
pub struct Facts<'a> {
    pub language: Language,
    /// The model's features, and its verdict on them.
    pub row: &'a [f32],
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
        [self.termhood(), self.frequency(), self.form(), self.relevance(), self.searches(), known]
    }

    /// Whether it is left out whatever its score, as a fragment or as a term of other fields.
    pub fn is_excluded(&self) -> bool {
        let is_elsewhere = self.log_share().is_some_and(|share| share < self.share_rule().least);
        !self.is_known && (is_elsewhere || self.is_fragment())
    }

    fn is_fragment(&self) -> bool {
        let Some(typed) = self.typed.filter(|_| self.is_only_logged) else { return false };
        let is_phrase = self.row[features::WORDS] > 1.0;
        let least = if typed.is_titled && typed.is_enclosed { LEAST_PIECE_OF_TITLE } else { LEAST_PHRASE };
        let is_poor =
            if is_phrase { self.logit < least } else { typed.is_enclosed && self.row[features::GENERAL] > EVERYDAY };
        typed.is_fragment || (is_poor && typed.alone < 2)
    }

    fn log_alone(&self) -> f32 {
        self.typed.map_or(0.0, |typed| (typed.alone.max(1) as f32).ln())
    }

    /// The model knows prose. The more people type a string by itself, the less its opinion counts.
    fn termhood(&self) -> f32 {
        self.logit / (1.0 + 0.5 * self.log_alone())
    }

    fn frequency(&self) -> f32 {
        let count = self.typed.filter(|_| self.is_only_logged).map_or(self.count, |typed| typed.count.min(self.count));
        if count > 1 || self.log_alone() > 0.0 {
            FREQUENCY[self.language as usize] * (count as f32).ln()
        } else {
            ONCE * self.row[features::WORDS].min(3.0)
        }
    }

    fn form(&self) -> f32 {
        let form = form(self.language, self.row);
        if self.is_adopted() { form.max(ADOPTED - self.termhood()) } else { form }
    }

    /// Whether it is an everyday noun that this text uses as a term, as a manual of Unix does 进程: frequent, ten times
    /// as common as in general text, and the head of several longer candidates. The model doubts everyday words.
    fn is_adopted(&self) -> bool {
        !self.is_only_logged
            && self.row[features::WORDS] == 1.0
            && self.count >= 30
            && self.row[features::NOUN] > 0.8
            && self.row[features::CONTRAST] > std::f32::consts::LN_10
            && self.row[features::HEADED] >= 4.0
    }

    fn share_rule(&self) -> ShareRule {
        if self.is_only_logged { ONLY_LOGGED } else { ON_PAGES }
    }

    /// The mean relevance of the queries and titles that hold it, in the whole log.
    fn log_share(&self) -> Option<f32> {
        let Use { texts, relevance, .. } = self.in_log?;
        let (more_texts, more_relevance) = self.share_rule().assumed;
        (texts + more_texts > 0.0).then(|| (relevance + more_relevance) / (texts + more_texts))
    }

    fn relevance(&self) -> f32 {
        let of_passages = self.passage_share.map_or(0.0, |share| PASSAGES * share.ln());
        of_passages + self.log_share().map_or(0.0, |share| self.share_rule().weight * share.max(1e-3).ln())
    }

    fn searches(&self) -> f32 {
        match (self.typed, self.in_log) {
            (Some(typed), _) => ALONE * self.log_alone() + FREE * (typed.free.max(1) as f32).ln(),
            (None, Some(in_log)) => SEARCHED * (in_log.people as f32).ln_1p(),
            (None, None) => 0.0,
        }
    }
}

/// What the training sets, whose fields are small and mixed, say too little about.
fn form(language: Language, row: &[f32]) -> f32 {
    let company = row[features::WIDTH + relatives::COMPANY] - 0.3;
    let never_free = row[features::WIDTH + relatives::ENCLOSED].powi(16);
    let own = match language {
        Language::Zh => {
            2.0 * company + 0.1 * row[features::SPELLING + 1] - 1.5 * f32::from(row[features::HAN_SHARE] == 0.0)
        }
        Language::En => {
            let name = 1.5 * row[features::CAPITALISED].powi(2) + row[features::CAPITALISED + 1];
            company - name - 0.5 * f32::from(row[features::WORDS] > 1.0)
        }
    };
    own - 2.0 * never_free
}
