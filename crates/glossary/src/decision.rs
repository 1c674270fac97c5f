//! A reviewer's decision on one term, and the checks that it passes before it is kept.

use std::collections::BTreeMap;

use hashbrown::{HashMap, HashSet};
use serde::{Deserialize, Serialize};
use termsift_input::error::{Code, Result};
use termsift_language::fold::{fold_term, one_line};

/// In characters, as written or as folded.
const LONGEST_TERM: usize = 200;
const LONGEST_NOTE: usize = 1000;
const MOST_VARIANTS: usize = 100;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
#[serde(rename_all = "lowercase")]
pub enum Verdict {
    Accepted,
    /// Not decided. As a decision, it takes the term out of the glossary.
    Unreviewed,
    Rejected,
}

impl Verdict {
    pub const ALL: [Self; 3] = [Self::Accepted, Self::Unreviewed, Self::Rejected];

    pub fn name(self) -> &'static str {
        match self {
            Self::Accepted => "accepted",
            Self::Unreviewed => "unreviewed",
            Self::Rejected => "rejected",
        }
    }

    pub fn named(name: &str) -> Option<Self> {
        Self::ALL
            .into_iter()
            .find(|verdict| verdict.name().eq_ignore_ascii_case(name))
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct Decision {
    pub term: String,
    pub status: Verdict,
    /// Other written forms of the term.
    pub variants: Vec<String>,
    pub note: String,
}

impl Decision {
    pub fn forms(&self) -> impl Iterator<Item = &String> {
        [&self.term].into_iter().chain(&self.variants)
    }
}

/// A decision as it is asked for.
#[derive(Debug, Clone, PartialEq, Eq, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
#[serde(deny_unknown_fields)]
pub struct Proposal {
    /// Up to 200 characters. Case, width and script do not tell terms apart.
    pub term: String,
    pub status: Verdict,
    /// Up to 100 other written forms. Left out, the term keeps those that it has.
    pub variants: Option<Vec<String>>,
    /// One line of up to 1,000 characters. Left out, the term keeps the note that it has.
    pub note: Option<String>,
}

impl Proposal {
    /// The decision that results, given the one in force.
    pub fn over(self, earlier: Option<&Decision>) -> Decision {
        let earlier = earlier.filter(|earlier| earlier.status != Verdict::Unreviewed);
        let mut variants = self
            .variants
            .or(earlier.map(|earlier| earlier.forms().cloned().collect()))
            .unwrap_or_default();
        variants.retain(|variant| *variant != self.term);
        variants.truncate(MOST_VARIANTS);
        let note = self
            .note
            .or(earlier.map(|earlier| earlier.note.clone()))
            .unwrap_or_default();
        Decision {
            term: self.term,
            status: self.status,
            variants,
            note,
        }
    }

    fn tidy(self) -> Result<Self> {
        let term = tidy_form(&self.term)?;
        let refuse =
            |fault: String| Err(Code::InvalidOptions.because(format!("{term:?} has {fault}")));
        let note = self.note.as_deref().map(one_line);
        if note
            .as_ref()
            .is_some_and(|note| note.chars().count() > LONGEST_NOTE)
        {
            return refuse(format!(
                "a note of over {LONGEST_NOTE} characters; shorten it"
            ));
        }
        if self
            .variants
            .as_ref()
            .is_some_and(|variants| variants.len() > MOST_VARIANTS)
        {
            return refuse(format!("over {MOST_VARIANTS} variants; keep the commonest"));
        }
        let tidy_all = |variants: Vec<String>| {
            let forms = variants
                .iter()
                .map(|variant| tidy_form(variant))
                .collect::<Result<Vec<_>>>();
            forms.map(|forms| distinct(&forms).cloned().collect())
        };
        Ok(Self {
            variants: self.variants.map(tidy_all).transpose()?,
            term,
            note,
            ..self
        })
    }
}

fn tidy_form(text: &str) -> Result<String> {
    let form = one_line(text);
    match fold_term(&form).chars().count() {
        0 => Err(Code::InvalidOptions.because("a term or a variant is blank; leave it out")),
        folded if folded.max(form.chars().count()) > LONGEST_TERM => {
            let start: String = form.chars().take(30).collect();
            Err(Code::InvalidOptions.because(format!(
                "{start:?}… has over {LONGEST_TERM} characters; give terms, not text"
            )))
        }
        _ => Ok(form),
    }
}

/// The first of each text, in order.
pub fn distinct<'a>(
    texts: impl IntoIterator<Item = &'a String>,
) -> impl Iterator<Item = &'a String> {
    let mut seen = HashSet::new();
    texts.into_iter().filter(move |text| seen.insert(*text))
}

/// Tidied proposals by their folded terms. Of two on one term, the later stands.
pub fn check(proposals: Vec<Proposal>) -> Result<BTreeMap<String, Proposal>> {
    proposals
        .into_iter()
        .map(|proposal| proposal.tidy().map(|tidy| (fold_term(&tidy.term), tidy)))
        .collect()
}

/// Finds the decision on a term, whichever of its forms was decided.
pub struct Index<'a>(HashMap<String, &'a Decision>);

impl<'a> Index<'a> {
    pub fn new(decisions: &'a [Decision]) -> Self {
        let variants = decisions
            .iter()
            .flat_map(|decision| decision.variants.iter().map(move |form| (form, decision)));
        // Terms come last, so that a decision on a form itself beats one that lists it as a
        // variant.
        let terms = decisions.iter().map(|decision| (&decision.term, decision));
        Self(
            variants
                .chain(terms)
                .map(|(form, decision)| (fold_term(form), decision))
                .collect(),
        )
    }

    /// The decision on the first of the folded forms that has one.
    pub fn find<'f>(&self, forms: impl IntoIterator<Item = &'f str>) -> Option<&'a Decision> {
        forms.into_iter().find_map(|form| self.0.get(form).copied())
    }

    /// Every folded form that stands rejected.
    pub fn rejected(&self) -> impl Iterator<Item = &String> {
        self.0
            .iter()
            .filter(|(_, decision)| decision.status == Verdict::Rejected)
            .map(|(form, _)| form)
    }
}

pub fn accepted_terms(decisions: &[Decision]) -> Vec<String> {
    let accepted = decisions
        .iter()
        .filter(|decision| decision.status == Verdict::Accepted);
    accepted.map(|decision| decision.term.clone()).collect()
}
