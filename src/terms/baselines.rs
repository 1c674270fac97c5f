//! The classic scorers that the other methods are measured against, and candidates by boundary entropy.

use rayon::prelude::*;

use super::{
    candidates::Candidates,
    tokens::{Span, Tokens},
    windows::{Shape, Window, Windows},
};
use crate::{error::Result, progress::Progress};

/// Frequency · log(1 + documents / documents with the term). The 1 keeps a corpus of one document from scoring nothing.
pub fn tfidf(tokens: &Tokens, candidates: &Candidates) -> Vec<f64> {
    let score = |candidate: usize| {
        let documents = candidates.by_document(candidate, tokens).count() as f64;
        candidates.spans(candidate).len() as f64 * (tokens.documents as f64 / documents).ln_1p()
    };
    (0..candidates.len()).into_par_iter().map(score).collect()
}

/// Frantzi, Ananiadou and Mima's C-value: log₂(1 + words) · (frequency − mean frequency of the longer candidates that
/// hold it). The 1 lets single words score.
pub fn c_value(tokens: &Tokens, candidates: &Candidates) -> Vec<f64> {
    let nested = (0..candidates.len()).into_par_iter().map_init(String::new, |key, candidate| {
        let Span { start, length } = candidates.spans(candidate)[0];
        let inside =
            (1..length).flat_map(|part| (start..=start + length - part).map(move |start| Span { start, length: part }));
        let mut held: Vec<usize> = inside.filter_map(|span| candidates.find(tokens.spell(span, key))).collect();
        held.sort_unstable();
        held.dedup();
        held
    });
    let mut longer = vec![(0.0, 0.0); candidates.len()];
    for (candidate, held) in nested.collect::<Vec<_>>().into_iter().enumerate() {
        let frequency = candidates.spans(candidate).len() as f64;
        held.into_iter().for_each(|part| longer[part] = (longer[part].0 + frequency, longer[part].1 + 1.0));
    }
    let score = |(candidate, (sum, count)): (usize, (f64, f64))| {
        let spans = candidates.spans(candidate);
        f64::from(spans[0].length + 1).log2() * (spans.len() as f64 - sum / count.max(1.0))
    };
    longer.into_iter().enumerate().map(score).collect()
}

/// Runs of up to four words whose neighbours vary, by at least a bit of entropy, on both sides.
pub fn by_boundary_entropy(tokens: &Tokens, min_count: u32, progress: &Progress) -> Result<Candidates> {
    let words: Vec<bool> = tokens.classes.iter().map(|class| class.is_word()).collect();
    let windows = Windows::find(
        tokens,
        &Shape { max_length: 4, min_count, may_hold: &words, may_start: &words, is_enough: &[] },
        progress,
    )?;
    let is_free = |seen: &mut Vec<u32>, window: Window| {
        let mut entropy = |neighbour: fn(Span) -> usize| {
            seen.clear();
            seen.extend(
                windows.spans(window).map(|span| tokens.all[neighbour(span)].word).filter(|&word| words[word as usize]),
            );
            seen.sort_unstable();
            // Each mark of punctuation counts as a new neighbour.
            let total = f64::from(window.count);
            total.log2()
                - seen.chunk_by(|a, b| a == b).map(|same| same.len() as f64 * (same.len() as f64).log2()).sum::<f64>()
                    / total
        };
        let first = tokens.word(tokens.of(windows.sample(window))[0].word);
        (window.length > 1 || first.chars().nth(1).is_some())
            && entropy(|span| span.start as usize - 1) >= 1.0
            && entropy(|span| span.range().end) >= 1.0
    };
    let kept = windows.all.par_iter().map_init(Vec::new, |seen, &window| is_free(seen, window).then_some(window));
    Ok(Candidates::from_windows(tokens, &windows, &kept.flatten_iter().collect::<Vec<_>>()))
}
