//! How a log uses each candidate: how often the field's people search for it, and how much of its
//! use in the whole log lies inside the field.

use hashbrown::HashMap;
use rayon::prelude::*;
use termsift_input::{error::Result, progress::Progress, strings::hash};
use termsift_language::fold::fold_into;
use termsift_querylog::ranking::{DomainQuery, OtherText, QueryRanking};

use crate::{
    candidates::Candidates,
    spellings::{Letters, Spellings},
};

/// Texts are matched in runs, and this many runs at once, which bounds the memory of what is found.
const RUN: usize = 2048;
const RUNS_AT_ONCE: usize = 32;

#[derive(Debug, Clone, Copy, Default)]
pub struct Use {
    /// Summed over the field's queries that hold it.
    pub people: u32,
    pub searches: u32,
    /// How many queries and titles of the whole log hold it, and the sum of their relevance.
    pub texts: f32,
    pub relevance: f32,
    /// How many of those are titles, and how many are queries outside the field.
    pub titles: f32,
    pub other_queries: f32,
}

/// The candidates by their letters. Several may have the same.
struct Index {
    /// The hash of each beginning of a candidate, with its place among `uses` if it is a whole one.
    beginnings: HashMap<u64, Option<u32>>,
    places: Vec<Option<u32>>,
    count: u32,
}

impl Index {
    fn new(
        candidates: &Candidates,
        is_wanted: impl Fn(usize) -> bool,
        spellings: &Spellings,
    ) -> Self {
        let mut index = Self {
            beginnings: HashMap::new(),
            places: vec![None; candidates.len()],
            count: 0,
        };
        let mut letters = Letters::default();
        for candidate in (0..candidates.len()).filter(|&candidate| is_wanted(candidate)) {
            spellings.reduce(candidates.keys.get(candidate), &mut letters);
            // Another text may cut the same letters into other words.
            for (end, _) in letters.text.char_indices().skip(1) {
                index
                    .beginnings
                    .entry(hash(&letters.text[..end]))
                    .or_default();
            }
            let place = index
                .beginnings
                .entry(hash(&letters.text))
                .or_default()
                .get_or_insert(index.count);
            index.count = index.count.max(*place + 1);
            index.places[candidate] = Some(*place);
        }
        index
    }

    /// Adds the place of each candidate that the letters hold, once.
    fn find(&self, letters: &Letters, found: &mut Vec<u32>) {
        for (word, &start) in [0].iter().chain(&letters.ends).enumerate() {
            let ends = letters.ends[word.min(letters.ends.len())..].iter();
            found.extend(
                ends.map_while(|&end| self.beginnings.get(&hash(&letters.text[start..end])))
                    .flatten(),
            );
        }
        found.sort_unstable();
        found.dedup();
    }
}

/// The use of each candidate that `is_wanted`, and none for the others.
pub fn uses(
    log: &QueryRanking,
    candidates: &Candidates,
    is_wanted: impl Fn(usize) -> bool,
    spellings: &Spellings,
    progress: &Progress,
) -> Result<Vec<Use>> {
    let index = Index::new(candidates, is_wanted, spellings);
    let field = log.field_queries();
    let text = |at: usize| match field.get(at) {
        Some(&DomainQuery {
            query: ref text,
            relevance,
            people,
            searches,
            ..
        }) => (
            text.as_str(),
            Use {
                people,
                searches,
                texts: 1.0,
                relevance,
                ..Use::default()
            },
        ),
        None => {
            let OtherText {
                ref text,
                is_title,
                relevance,
                weight,
            } = log.rest[at - field.len()];
            let (titles, other_queries) = if is_title {
                (weight, 0.0)
            } else {
                (0.0, weight)
            };
            (
                text.as_str(),
                Use {
                    texts: weight,
                    relevance: weight * relevance,
                    titles,
                    other_queries,
                    ..Use::default()
                },
            )
        }
    };
    let count = field.len() + log.rest.len();
    let match_run = |&first: &usize| {
        let (mut folded, mut letters, mut held) = <(String, Letters, Vec<u32>)>::default();
        let mut found = Vec::new();
        for at in first..count.min(first + RUN) {
            fold_into(text(at).0, &mut folded);
            spellings.reduce(&folded, &mut letters);
            index.find(&letters, &mut held);
            found.extend(held.drain(..).map(|place| (place, at as u32)));
        }
        found
    };
    let mut uses = vec![Use::default(); index.count as usize];
    for runs in Vec::from_iter((0..count).step_by(RUN)).chunks(RUNS_AT_ONCE) {
        for (place, at) in runs
            .par_iter()
            .map(match_run)
            .collect::<Vec<_>>()
            .into_iter()
            .flatten()
        {
            let sum = &mut uses[place as usize];
            let (_, one) = text(at as usize);
            sum.people = sum.people.saturating_add(one.people);
            sum.searches = sum.searches.saturating_add(one.searches);
            sum.texts += one.texts;
            sum.titles += one.titles;
            sum.other_queries += one.other_queries;
            sum.relevance += one.relevance;
        }
        progress.check()?;
    }
    Ok(index
        .places
        .iter()
        .map(|place| place.map_or_else(Use::default, |place| uses[place as usize]))
        .collect())
}
