//! Candidate terms, however they were found: each a folded text, with all the places where it
//! occurs.

use rayon::prelude::*;
use termsift_input::strings::Strings;
use termsift_rank::Links;

use super::{
    tokens::{Span, Tokens},
    windows::{Window, Windows},
};

/// Sorted by their text.
#[derive(Default)]
pub struct Candidates {
    pub keys: Strings,
    /// Where each candidate's occurrences end in `spans`.
    ends: Vec<u32>,
    spans: Vec<Span>,
}

impl Candidates {
    /// Windows that spell one text, as two segmentations of it do, become one candidate.
    pub fn from_windows(tokens: &Tokens, windows: &Windows, kept: &[Window]) -> Self {
        let spans = |&window: &Window| windows.spans(window).filter(|&span| tokens.is_whole(span));
        Self::gather(tokens, kept, |&window| windows.sample(window), spans, 1)
    }

    pub fn from_spans(tokens: &Tokens, spans: &[Span], min_count: u32) -> Self {
        Self::gather(
            tokens,
            spans,
            |&span| span,
            |&span| std::iter::once(span),
            min_count,
        )
    }

    /// Makes one candidate of all the `groups` of occurrences that spell one text. `sample` gives
    /// one of a group's occurrences, and `spans` all of them.
    fn gather<G: Sync, S: Iterator<Item = Span>>(
        tokens: &Tokens,
        groups: &[G],
        sample: impl Fn(&G) -> Span + Sync,
        spans: impl Fn(&G) -> S + Sync,
        min_count: u32,
    ) -> Self {
        let spelled = groups.par_chunks(4096).map(|groups| {
            let mut keys = Strings::default();
            let mut key = String::new();
            for group in groups {
                keys.push(tokens.spell(sample(group), &mut key));
            }
            keys
        });
        let keys = Strings::concat(spelled.collect());
        // The first bytes, as a number, settle most comparisons without a look at the text.
        let prefix = |key: &str| {
            key.bytes()
                .chain([0; 8])
                .take(8)
                .fold(0u64, |prefix, byte| prefix << 8 | u64::from(byte))
        };
        let mut order: Vec<(u64, &str, &G)> = keys
            .iter()
            .zip(groups)
            .map(|(key, group)| (prefix(key), key, group))
            .collect();
        order.par_sort_unstable_by_key(|&(prefix, key, _)| (prefix, key));

        let same_text: Vec<_> = order.chunk_by(|a, b| (a.0, a.1) == (b.0, b.1)).collect();
        let parts = same_text.par_chunks(4096).map(|same_text| {
            let mut part = Self::default();
            for same in same_text {
                let before = part.spans.len();
                part.spans
                    .extend(same.iter().flat_map(|&(_, _, group)| spans(group)));
                if part.spans.len() - before < min_count as usize {
                    part.spans.truncate(before);
                    continue;
                }
                part.spans[before..].sort_unstable();
                part.keys.push(same[0].1);
                part.ends.push(part.spans.len() as u32);
            }
            part
        });
        Self::concat(parts.collect())
    }

    fn concat(parts: Vec<Self>) -> Self {
        let mut all = Self::default();
        let mut keys = Vec::new();
        for part in parts {
            all.ends
                .extend(part.ends.iter().map(|end| end + all.spans.len() as u32));
            all.spans.extend(part.spans);
            keys.push(part.keys);
        }
        Self {
            keys: Strings::concat(keys),
            ..all
        }
    }

    pub fn len(&self) -> usize {
        self.ends.len()
    }

    pub fn is_empty(&self) -> bool {
        self.ends.is_empty()
    }

    pub fn find(&self, key: &str) -> Option<usize> {
        let mut low = 0;
        let mut high = self.len();
        while low < high {
            let middle = low.midpoint(high);
            match self.keys.get(middle).cmp(key) {
                std::cmp::Ordering::Less => low = middle + 1,
                std::cmp::Ordering::Equal => return Some(middle),
                std::cmp::Ordering::Greater => high = middle,
            }
        }
        None
    }

    /// A candidate's occurrences, in the order of the text. There is at least one.
    pub fn spans(&self, candidate: usize) -> &[Span] {
        let start = candidate
            .checked_sub(1)
            .map_or(0, |previous| self.ends[previous]);
        &self.spans[start as usize..self.ends[candidate] as usize]
    }

    /// The documents that a candidate occurs in, each with its occurrences.
    pub fn by_document<'a>(
        &'a self,
        candidate: usize,
        tokens: &'a Tokens,
    ) -> impl Iterator<Item = (usize, &'a [Span])> {
        let same = self
            .spans(candidate)
            .chunk_by(|&a, &b| tokens.document(a) == tokens.document(b));
        same.map(|spans| (tokens.document(spans[0]), spans))
    }

    /// A row for each of `candidates`, with its count in each of `parts` consecutive parts of the
    /// text.
    pub fn counts(
        &self,
        candidates: impl Iterator<Item = usize>,
        parts: usize,
        part_of: impl Fn(Span) -> u32,
    ) -> Links {
        let mut starts = vec![0];
        let mut places = Vec::new();
        let mut counts = Vec::new();
        for candidate in candidates {
            for same in self
                .spans(candidate)
                .chunk_by(|&a, &b| part_of(a) == part_of(b))
            {
                places.push(part_of(same[0]));
                counts.push(same.len() as f32);
            }
            starts.push(places.len() as u32);
        }
        Links::new((starts.len() - 1, parts), starts, places, counts)
    }
}
