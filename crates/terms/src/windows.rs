//! Finds every run of words that recurs. Positions are sorted by their first word, then within each
//! frequent word by the next, and so on, so each window's occurrences end up side by side and
//! nothing rare is ever looked at twice.

use rayon::prelude::*;
use termsift_input::{error::Result, progress::Progress};

use super::tokens::{Span, Tokens};

pub struct Windows {
    /// Indices of tokens, ordered so that each window's occurrences are consecutive.
    positions: Vec<u32>,
    pub all: Vec<Window>,
}

#[derive(Debug, Clone, Copy)]
pub struct Window {
    /// Where its occurrences start in `Windows::positions`.
    from: u32,
    pub count: u32,
    /// In tokens.
    pub length: u32,
}

/// Which runs of words are looked for.
pub struct WindowRules<'a> {
    pub max_length: u32,
    pub min_count: u32,
    /// For each word, whether a window may hold it, and whether one may start with it.
    pub may_hold: &'a [bool],
    pub may_start: &'a [bool],
    /// For each document, whether a run that it has once is as good as one that recurs. It may be
    /// empty.
    pub is_enough: &'a [bool],
}

impl WindowRules<'_> {
    fn is_frequent(&self, tokens: &Tokens, positions: &[u32]) -> bool {
        let is_enough = |&at: &u32| self.is_enough[tokens.all[at as usize].document as usize];
        positions.len() >= self.min_count as usize
            || (!self.is_enough.is_empty() && positions.iter().any(is_enough))
    }
}

impl Windows {
    pub fn find(tokens: &Tokens, rules: &WindowRules, progress: &Progress) -> Result<Self> {
        let mut counts = tokens.word_counts();
        for (word, count) in counts.iter_mut().enumerate() {
            let may_be_frequent = *count >= rules.min_count || !rules.is_enough.is_empty();
            if !(may_be_frequent && rules.may_hold[word] && rules.may_start[word]) {
                *count = 0;
            }
        }

        // A counting sort of the positions by their word.
        let mut starts = Vec::with_capacity(counts.len());
        let mut total = 0u32;
        for count in &counts {
            starts.push(total);
            total += count;
        }
        let mut positions = vec![0; total as usize];
        let mut next = starts.clone();
        for (token, position) in tokens
            .all
            .iter()
            .zip(0..)
            .filter(|(token, _)| counts[token.word as usize] > 0)
        {
            positions[next[token.word as usize] as usize] = position;
            next[token.word as usize] += 1;
        }

        let mut rest = &mut positions[..];
        let frequent = counts.iter().zip(starts).filter(|&(&count, _)| count > 0);
        let groups: Vec<_> = frequent
            .filter_map(|(&count, from)| Some((from, rest.split_off_mut(..count as usize)?)))
            .collect();
        let found = groups.into_par_iter().with_max_len(64).try_fold(
            WindowSearch::default,
            |mut search, (from, positions)| {
                if rules.is_frequent(tokens, positions) {
                    search.extend(tokens, rules, positions, from, 1);
                }
                progress.check().map(|()| search)
            },
        );
        let found: Vec<Vec<Window>> = found
            .map(|search| search.map(|search| search.found))
            .collect::<Result<_>>()?;
        Ok(Self {
            positions,
            all: found.concat(),
        })
    }

    pub fn spans(&self, window: Window) -> impl Iterator<Item = Span> + Send + '_ {
        let positions = &self.positions[window.from as usize..][..window.count as usize];
        positions.iter().map(move |&start| Span {
            start,
            length: window.length,
        })
    }

    /// One of a window's occurrences.
    pub fn sample(&self, window: Window) -> Span {
        Span {
            start: self.positions[window.from as usize],
            length: window.length,
        }
    }
}

#[derive(Default)]
struct WindowSearch {
    found: Vec<Window>,
    /// A stack of pairs, each with the next word in its high half and a position in its low half.
    keys: Vec<u64>,
}

impl WindowSearch {
    /// Records the window of `length` tokens that occurs at `positions`, and then each frequent one
    /// that continues it.
    fn extend(
        &mut self,
        tokens: &Tokens,
        rules: &WindowRules,
        positions: &mut [u32],
        from: u32,
        length: u32,
    ) {
        self.found.push(Window {
            from,
            count: positions.len() as u32,
            length,
        });
        if length == rules.max_length {
            return;
        }
        let base = self.keys.len();
        self.keys.extend(
            positions.iter().map(|&at| {
                u64::from(tokens.all[(at + length) as usize].word) << 32 | u64::from(at)
            }),
        );
        self.keys[base..].sort_unstable();
        positions
            .iter_mut()
            .zip(&self.keys[base..])
            .for_each(|(position, &key)| *position = key as u32);
        let mut start = 0;
        while start < positions.len() {
            let word = self.keys[base + start] >> 32;
            let count = self.keys[base + start..]
                .iter()
                .take_while(|&&key| key >> 32 == word)
                .count();
            if rules.may_hold[word as usize]
                && rules.is_frequent(tokens, &positions[start..start + count])
            {
                self.extend(
                    tokens,
                    rules,
                    &mut positions[start..start + count],
                    from + start as u32,
                    length + 1,
                );
            }
            start += count;
        }
        self.keys.truncate(base);
    }
}
