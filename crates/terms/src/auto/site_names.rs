//! The names of sites and their sections, with which titles end: "Rice blast - Farm Weekly". Many
//! titles have them, and hardly anyone searches for them.

use super::{
    corpus::{Corpus, TextKind},
    searches::Use,
};
use crate::{
    candidates::Candidates,
    tokens::{Span, Tokens},
};

/// A site's name is in at least this many titles, and in this many for each person who types it.
const TITLES: f32 = 5.0;
/// It ends no more than this many tokens before its title does, in this share of its occurrences.
const TAIL: usize = 2;
const MOSTLY: f32 = 0.7;

/// For each token, whether it is in a title and at or after a site's name.
pub fn mark(tokens: &Tokens, candidates: &Candidates, uses: &[Use], corpus: &Corpus) -> Vec<bool> {
    let mut is_marked = vec![false; tokens.all.len()];
    let line_break = tokens.all[0].word;
    // Where its title ends, if that is soon and the title has more before it.
    let title_end = |span: Span| {
        let is_first = tokens.all[span.start as usize - 1].word == line_break;
        let mut ahead = (span.range().end..tokens.all.len()).take(TAIL + 1);
        ahead
            .find(|&at| tokens.all[at].word == line_break)
            .filter(|_| !is_first)
    };
    for (candidate, one) in uses.iter().enumerate() {
        if one.titles < TITLES * (1.0 + one.people as f32 + one.other_queries) {
            continue;
        }
        let spans = candidates.spans(candidate).iter().copied();
        let in_titles: Vec<Span> = spans
            .filter(|&span| corpus.kinds[tokens.document(span)] == TextKind::Title)
            .collect();
        let tails: Vec<_> = in_titles
            .iter()
            .filter_map(|&span| Some(span.start as usize..title_end(span)?))
            .collect();
        if tails.len() as f32 >= MOSTLY * in_titles.len() as f32 {
            tails
                .into_iter()
                .for_each(|tail| is_marked[tail].fill(true));
        }
    }
    is_marked
}
