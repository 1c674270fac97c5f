//! Prepares a corpus for `auto`: tokens with their tags, repeated text counted once, and plurals merged.

use hashbrown::HashSet;

use crate::{
    error::Result,
    progress::Progress,
    terms::{
        tagging,
        tokens::{Token, Tokens, fingerprint},
    },
    text::{
        english::singular,
        segment::{Language, Segmenter},
        tag::{Tag, Tagger},
    },
};

/// A sentence of this many tokens that is seen twice was copied.
const COPIED_SENTENCE: usize = 10;

pub fn prepare(
    texts: &[&str],
    languages: &[Language],
    segmenter: Segmenter,
    tagger: impl FnOnce() -> &'static Tagger,
    progress: &Progress,
) -> Result<Tokens> {
    let mut tokens = Tokens::new(texts, segmenter, true, progress)?;
    tagging::tag(&mut tokens, languages, tagger);
    blank_repeats(&mut tokens);
    merge_plurals(&mut tokens);
    Ok(tokens)
}

/// Blanks every line, and every long sentence, that an earlier document has: boilerplate and duplicate pages.
fn blank_repeats(tokens: &mut Tokens) {
    let line_break = tokens.all[0].word;
    let mut ends_sentence = vec![false; tokens.classes.len()];
    ["。", "!", "?", ".", ";"]
        .iter()
        .filter_map(|mark| tokens.words.find(mark))
        .for_each(|word| ends_sentence[word as usize] = true);
    let (mut earlier, mut own) = (HashSet::new(), Vec::new());
    for document in tokens.all[1..].chunk_by_mut(|a, b| a.document == b.document) {
        for line in document.split_mut(|token| token.word == line_break) {
            let length = line.len();
            for sentence in line.split_inclusive_mut(|token| ends_sentence[token.word as usize]) {
                if sentence.len() >= COPIED_SENTENCE.min(length) {
                    own.push(fingerprint(sentence));
                    if own.last().is_some_and(|fingerprint| earlier.contains(fingerprint)) {
                        sentence.iter_mut().for_each(|token| (token.word, token.tag) = (line_break, Tag::Other));
                    }
                }
            }
        }
        earlier.extend(own.drain(..));
    }
}

/// Gives a plural noun the word of its singular, where the text has both. AIDS and DNS are no plurals.
fn merge_plurals(tokens: &mut Tokens) {
    let singulars: Vec<Option<u32>> =
        tokens.words.strings().iter().map(|word| tokens.words.find(&singular(word)?)).collect();
    for token in &mut tokens.all {
        if let Some(word) = singulars[token.word as usize].filter(|_| !token.is(Token::FINAL_CAPITAL)) {
            token.word = word;
            token.flags |= Token::PLURAL;
        }
    }
}
