//! Precision and recall of a ranking. Terms match under the fold, and a term and its plural count
//! once.

use std::{collections::HashSet, fmt};

use serde::{Deserialize, Serialize};
use termsift_input::error::{Code, Result};
use termsift_language::inflection::singular_key as key;

const RANKS: [u32; 6] = [50, 100, 200, 300, 400, 500];

#[derive(Debug, Clone)]
pub struct Gold {
    terms: HashSet<String>,
    /// Neither right nor wrong: passed over as if they were not ranked.
    ignored: HashSet<String>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct Evaluation {
    /// Distinct terms in the ranking, in the gold list, and in both.
    pub ranked: u64,
    pub gold: u64,
    pub correct: u64,
    pub precision: f64,
    pub recall: f64,
    pub f1: f64,
    /// The precision at the rank of each gold term, averaged over the gold list; one that is not
    /// ranked counts as 0.
    pub average_precision: f64,
    pub at: Vec<AtRank>,
}

/// A ranking shorter than `n` is still divided by `n`.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct AtRank {
    pub n: u32,
    pub precision: f64,
    pub recall: f64,
}

impl Gold {
    pub fn new(terms: &[String], ignored: &[String]) -> Result<Self> {
        let terms: HashSet<String> = terms
            .iter()
            .map(|term| key(term))
            .filter(|term| !term.is_empty())
            .collect();
        if terms.is_empty() {
            return Err(Code::MissingInput
                .because("the gold list is empty; give the right terms, one a line"));
        }
        Ok(Self {
            ignored: ignored
                .iter()
                .map(|term| key(term))
                .filter(|term| !terms.contains(term))
                .collect(),
            terms,
        })
    }

    pub fn evaluate<'a>(&self, ranking: impl Iterator<Item = &'a str>) -> Evaluation {
        let mut seen = HashSet::new();
        let counted = ranking
            .map(key)
            .filter(|term| !self.ignored.contains(term) && seen.insert(term.clone()));
        let hits: Vec<bool> = counted.map(|term| self.terms.contains(&term)).collect();
        let within = |n: usize| hits.iter().take(n).filter(|&&hit| hit).count() as f64;
        let correct = within(hits.len());
        let gold = self.terms.len() as f64;
        let ranks = hits
            .iter()
            .zip(1..)
            .filter(|(hit, _)| **hit)
            .map(|(_, rank)| f64::from(rank));
        let at = |n: u32| AtRank {
            n,
            precision: within(n as usize) / f64::from(n),
            recall: within(n as usize) / gold,
        };
        Evaluation {
            ranked: hits.len() as u64,
            gold: gold as u64,
            correct: correct as u64,
            precision: correct / hits.len().max(1) as f64,
            recall: correct / gold,
            f1: 2.0 * correct / (hits.len() as f64 + gold),
            average_precision: ranks
                .zip(1..)
                .fold(0.0, |sum, (rank, found)| sum + f64::from(found) / rank)
                / gold,
            at: RANKS.map(at).into(),
        }
    }
}

/// A name and a value on each line.
impl fmt::Display for Evaluation {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        writeln!(
            f,
            "ranked\t{}\ngold\t{}\ncorrect\t{}",
            self.ranked, self.gold, self.correct
        )?;
        writeln!(
            f,
            "P\t{:.4}\nR\t{:.4}\nF1\t{:.4}\nAP\t{:.4}",
            self.precision, self.recall, self.f1, self.average_precision
        )?;
        self.at
            .iter()
            .try_for_each(|at| writeln!(f, "P@{}\t{:.4}", at.n, at.precision))?;
        self.at
            .iter()
            .try_for_each(|at| writeln!(f, "R@{}\t{:.4}", at.n, at.recall))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_measures_are_those_worked_out_by_hand() {
        let list = |terms: &str| terms.split('|').map(String::from).collect::<Vec<_>>();
        let gold = Gold::new(
            &list("wind turbine|稻飞虱|rotor| |hub"),
            &list("denmark|hub"),
        )
        .unwrap();
        let found = gold.evaluate(
            [
                "Wind Turbines",
                "Denmark",
                "year",
                "wind turbine",
                "稻飛虱",
                "price",
            ]
            .into_iter(),
        );
        assert_eq!((found.ranked, found.gold, found.correct), (4, 4, 2));
        assert_eq!((found.precision, found.recall, found.f1), (0.5, 0.5, 0.5));
        assert_eq!(found.average_precision, (1.0 + 2.0 / 3.0) / 4.0);
        assert_eq!(
            found.at[0],
            AtRank {
                n: 50,
                precision: 0.04,
                recall: 0.5
            }
        );
    }
}
