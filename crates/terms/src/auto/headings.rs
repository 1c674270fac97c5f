//! Plurals in capitals, such as WIND TURBINES in a heading. They are counted apart from their
//! singulars, since AIDS and DNS are no plurals, and the text around them tells the two kinds
//! apart.

use hashbrown::HashMap;
use termsift_language::{fold::append_word, inflection::singular};

use crate::{
    candidates::Candidates,
    tokens::{Span, Token, Tokens},
};

/// A plural this long is hardly an abbreviation.
const LONG: usize = 6;
/// How far a line is read on either side, in bytes.
const REACH: usize = 30;

/// The singular of each such plural, among the candidates that have `logits`.
pub fn singulars(
    texts: &[&str],
    tokens: &Tokens,
    candidates: &Candidates,
    logits: &[Option<f32>],
) -> HashMap<usize, usize> {
    let singular_of = |plural: usize| {
        let spans = candidates.spans(plural);
        let own = tokens.of(spans[0]);
        if !own.iter().any(|token| token.is(Token::FINAL_CAPITAL)) {
            return None;
        }
        let mut key = String::new();
        let mut is_long = true;
        for token in own {
            let word = tokens.word(token.word);
            let one = singular(word)
                .filter(|one| token.is(Token::FINAL_CAPITAL) && tokens.words.find(one).is_some());
            is_long &= one.is_none() || word.len() >= LONG;
            append_word(
                &mut key,
                one.as_deref().unwrap_or(word),
                token.is(Token::SPACED),
            );
        }
        let found = candidates
            .find(&key)
            .filter(|&found| found != plural && logits[found].is_some())?;
        (is_long || spans.iter().all(|&span| is_in_heading(texts, tokens, span)))
            .then_some((plural, found))
    };
    (0..candidates.len())
        .filter(|&candidate| logits[candidate].is_some())
        .filter_map(singular_of)
        .collect()
}

/// Whether the words around an occurrence are in capitals too. A short word on a line of its own
/// may be anything.
fn is_in_heading(texts: &[&str], tokens: &Tokens, span: Span) -> bool {
    let text = texts[tokens.document(span)];
    let at = tokens.bytes(span);
    let before = text[text.ceil_char_boundary(at.start.saturating_sub(REACH))..at.start]
        .rsplit('\n')
        .next();
    let after = text[at.end..text.floor_char_boundary(at.end + REACH)]
        .split('\n')
        .next();
    let around = [before, after]
        .into_iter()
        .flatten()
        .filter(|_| span.length == 1);
    let mut letters = around
        .chain([&text[at.clone()]])
        .flat_map(str::chars)
        .filter(|c| c.is_alphabetic());
    letters.clone().count() >= LONG - 1 && letters.all(char::is_uppercase)
}
