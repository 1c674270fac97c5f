//! The second stage of manifold ranking: candidates that share pages, with a prior on those that
//! occur in a seed.

use termsift_language::{fold::fold_term, segment::is_word_edge};
use termsift_rank::{Links, Operator, Side, Weighting};

use super::{candidates::Candidates, tokens::Tokens};

/// The longest candidate, in characters, that is looked for in a seed.
const LONGEST: usize = 64;

/// Links candidates by the cosine of w(page, term) = count / candidates in the page · log(pages /
/// pages with the term).
pub fn operator(candidates: &Candidates, tokens: &Tokens) -> Operator {
    // A cosine does not change when a term's row is scaled, so the logarithm matters only where it
    // is zero.
    let mut counts = candidates.counts(0..candidates.len(), tokens.documents, |span| {
        tokens.document(span) as u32
    });
    let mut sizes = vec![0.0f64; tokens.documents];
    counts
        .iter()
        .for_each(|(&count, (_, page))| sizes[page as usize] += f64::from(count));
    for mut term in counts.outer_iterator_mut() {
        let is_everywhere = term.nnz() == tokens.documents;
        for (page, count) in term.iter_mut() {
            *count = if is_everywhere {
                0.0
            } else {
                (f64::from(*count) / sizes[page]) as f32
            };
        }
    }
    let by_page: Links = counts.to_other_storage().transpose_into();
    Operator::new(
        candidates.len(),
        &[Side {
            links: &by_page,
            weight: 1.0,
            weighting: Weighting::Counts,
        }],
    )
}

/// The candidates that occur in any of `texts`.
pub fn occurring_in(candidates: &Candidates, texts: &[String]) -> Vec<usize> {
    let mut found = Vec::new();
    for text in texts.iter().map(|text| fold_term(text)) {
        let edges: Vec<usize> = (0..=text.len())
            .filter(|&at| is_word_edge(&text, at))
            .collect();
        for (index, &start) in edges.iter().enumerate() {
            found.extend(
                edges[index + 1..]
                    .iter()
                    .take(LONGEST)
                    .filter_map(|&end| candidates.find(&text[start..end])),
            );
        }
    }
    found.sort_unstable();
    found.dedup();
    found
}
