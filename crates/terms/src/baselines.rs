//! The classic scorers that the other methods are measured against, and candidates by boundary
//! entropy.

use rayon::prelude::*;
use termsift_input::{error::Result, progress::Progress};

use super::{
    candidates::Candidates,
    tokens::{Span, Tokens},
    windows::{Window, WindowRules, Windows},
};

/// Frequency · log(1 + documents / documents with the term). The 1 keeps a corpus of one document
/// from scoring nothing.
pub fn tfidf(tokens: &Tokens, candidates: &Candidates) -> Vec<f64> {
    let score = |candidate: usize| {
        let documents = candidates.by_document(candidate, tokens).count() as f64;
        candidates.spans(candidate).len() as f64 * (tokens.documents as f64 / documents).ln_1p()
    };
    (0..candidates.len()).into_par_iter().map(score).collect()
}

/// Frantzi, Ananiadou and Mima's C-value: log₂(1 + words) · (frequency − mean frequency of the
/// longer candidates that hold it). The 1 lets single words score.
pub fn c_value(tokens: &Tokens, candidates: &Candidates) -> Vec<f64> {
    let nested = (0..candidates.len())
        .into_par_iter()
        .map_init(String::new, |key, candidate| {
            let Span { start, length } = candidates.spans(candidate)[0];
            let inside = (1..length).flat_map(|part| {
                (start..=start + length - part).map(move |start| Span {
                    start,
                    length: part,
                })
            });
            let mut held: Vec<usize> = inside
                .filter_map(|span| candidates.find(tokens.spell(span, key)))
                .collect();
            held.sort_unstable();
            held.dedup();
            held
        });
    // For each candidate, the total frequency and the number of those that hold it.
    let mut longer = vec![(0.0, 0.0); candidates.len()];
    for (candidate, held) in nested.collect::<Vec<_>>().into_iter().enumerate() {
        let frequency = candidates.spans(candidate).len() as f64;
        for part in held {
            let (sum, count) = &mut longer[part];
            *sum += frequency;
            *count += 1.0;
        }
    }
    let score = |(candidate, (sum, count)): (usize, (f64, f64))| {
        let spans = candidates.spans(candidate);
        f64::from(spans[0].length + 1).log2() * (spans.len() as f64 - sum / count.max(1.0))
    };
    longer.into_iter().enumerate().map(score).collect()
}

/// Runs of up to four words whose neighbours vary, by at least a bit of entropy, on both sides.
pub fn by_boundary_entropy(
    tokens: &Tokens,
    min_count: u32,
    progress: &Progress,
) -> Result<Candidates> {
    let words: Vec<bool> = tokens.classes.iter().map(|class| class.is_word()).collect();
    let windows = Windows::find(
        tokens,
        &WindowRules {
            max_length: 4,
            min_count,
            may_hold: &words,
            may_start: &words,
            is_enough: &[],
        },
        progress,
    )?;
    let is_free = |scratch: &mut Vec<u32>, window: Window| {
        let first = tokens.word(tokens.of(windows.sample(window))[0].word);
        let is_lone_character = window.length == 1 && first.chars().nth(1).is_none();
        let before = windows
            .spans(window)
            .map(|span| tokens.all[span.start as usize - 1].word);
        let after = windows
            .spans(window)
            .map(|span| tokens.all[span.range().end].word);
        !is_lone_character
            && entropy(before, window.count, &words, scratch) >= 1.0
            && entropy(after, window.count, &words, scratch) >= 1.0
    };
    let kept = windows
        .all
        .par_iter()
        .map_init(Vec::new, |scratch, &window| {
            is_free(scratch, window).then_some(window)
        });
    Ok(Candidates::from_windows(
        tokens,
        &windows,
        &kept.flatten_iter().collect::<Vec<_>>(),
    ))
}

/// The entropy of `count` neighbours, in bits. Each mark of punctuation counts as a new one.
fn entropy(
    neighbours: impl Iterator<Item = u32>,
    count: u32,
    is_word: &[bool],
    scratch: &mut Vec<u32>,
) -> f64 {
    scratch.clear();
    scratch.extend(neighbours.filter(|&word| is_word[word as usize]));
    scratch.sort_unstable();
    let repeats = scratch
        .chunk_by(|a, b| a == b)
        .map(|same| same.len() as f64);
    let sum: f64 = repeats.map(|times| times * times.log2()).sum();
    let total = f64::from(count);
    total.log2() - sum / total
}
