//! A ranking as decisions leave it: accepted terms first, then the undecided ones re-ranked, then
//! the rejected ones.

use serde::{Deserialize, Serialize};
use termsift_language::fold::fold_term;
use termsift_terms::term::Term;

use super::{
    decision::{Decision, Index, Verdict, distinct},
    rerank::{Reviewed, rerank},
};

/// Which terms to list.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
#[serde(rename_all = "lowercase")]
pub enum Selection {
    /// All but the rejected ones.
    Kept,
    Unreviewed,
    Accepted,
    Rejected,
    All,
}

impl Selection {
    pub fn holds(self, verdict: Verdict) -> bool {
        match self {
            Self::Kept => verdict != Verdict::Rejected,
            Self::Unreviewed => verdict == Verdict::Unreviewed,
            Self::Accepted => verdict == Verdict::Accepted,
            Self::Rejected => verdict == Verdict::Rejected,
            Self::All => true,
        }
    }
}

/// As much of a term as it takes to place it.
pub struct Outline {
    /// The folded term and then its folded variants, one a line.
    pub forms: String,
    pub profile: Vec<u8>,
}

impl Outline {
    pub fn of(term: &Term) -> Self {
        let forms: Vec<String> = [&term.term]
            .into_iter()
            .chain(&term.variants)
            .map(|form| fold_term(form))
            .collect();
        let forms: Vec<&str> = distinct(&forms).map(String::as_str).collect();
        Self {
            forms: forms.join("\n"),
            profile: term.profile.clone(),
        }
    }

    pub fn key(&self) -> &str {
        self.forms.lines().next().unwrap_or_default()
    }
}

/// Where a term has come to stand.
#[derive(Debug, Clone)]
pub struct Placed {
    /// In the ranking as it was mined, counting from 0.
    pub place: usize,
    /// In the new order, counting from 1.
    pub rank: u32,
    pub decision: Option<Decision>,
}

impl Placed {
    pub fn verdict(&self) -> Verdict {
        self.decision
            .as_ref()
            .map_or(Verdict::Unreviewed, |decision| decision.status)
    }

    /// The term with its new rank, and with what the reviewer has added to it.
    pub fn describe(self, mut term: Term) -> ListedTerm {
        let status = self.verdict();
        let mined_rank = std::mem::replace(&mut term.rank, self.rank);
        if let Some(decision) = &self.decision {
            let forms = distinct(
                [&term.term]
                    .into_iter()
                    .chain(&term.variants)
                    .chain(decision.forms()),
            );
            term.variants = forms.skip(1).cloned().collect();
        }
        let note = self
            .decision
            .map(|decision| decision.note)
            .filter(|note| !note.is_empty());
        ListedTerm {
            term,
            mined_rank: Some(mined_rank),
            status: Some(status),
            note,
        }
    }
}

#[derive(Debug, Clone, PartialEq, Serialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct ListedTerm {
    #[serde(flatten)]
    pub term: Term,
    /// With a glossary: the rank before any decision.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub mined_rank: Option<u32>,
    /// With a glossary: what was decided.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub status: Option<Verdict>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub note: Option<String>,
}

impl From<Term> for ListedTerm {
    fn from(term: Term) -> Self {
        Self {
            term,
            mined_rank: None,
            status: None,
            note: None,
        }
    }
}

/// Every term of a ranking, in its new order; or in its old one unless `reranks`.
pub fn arrange(terms: &[Outline], decisions: &[Decision], reranks: bool) -> Vec<Placed> {
    let index = Index::new(decisions);
    let found: Vec<Option<&Decision>> = terms
        .iter()
        .map(|term| index.find(term.forms.lines()))
        .collect();
    let accepted = |place: usize| found[place].map(|decision| decision.status == Verdict::Accepted);
    let order: Vec<usize> = if reranks && found.iter().any(Option::is_some) {
        let reviewed = terms.iter().enumerate().map(|(place, term)| Reviewed {
            key: term.key(),
            profile: &term.profile,
            accepted: accepted(place),
        });
        let decided =
            |verdict| (0..terms.len()).filter(move |&place| accepted(place) == Some(verdict));
        decided(true)
            .chain(rerank(&reviewed.collect::<Vec<_>>()))
            .chain(decided(false))
            .collect()
    } else {
        (0..terms.len()).collect()
    };
    order
        .into_iter()
        .zip(1..)
        .map(|(place, rank)| Placed {
            place,
            rank,
            decision: found[place].cloned(),
        })
        .collect()
}

/// The terms that are not rejected, re-ranked.
pub fn kept(terms: &[Term], decisions: &[Decision]) -> Vec<Placed> {
    let outlines: Vec<Outline> = terms.iter().map(Outline::of).collect();
    let mut placed = arrange(&outlines, decisions, true);
    placed.retain(|placed| Selection::Kept.holds(placed.verdict()));
    placed
}

/// The first `top` of the terms that are kept.
pub fn review(mut terms: Vec<Term>, decisions: &[Decision], top: usize) -> Vec<ListedTerm> {
    let kept = kept(&terms, decisions).into_iter();
    let describe = |placed: Placed| {
        let term = std::mem::take(&mut terms[placed.place]);
        placed.describe(term)
    };
    kept.take(top).map(describe).collect()
}
