//! Prepares a corpus for `auto`: tokens with their tags, repeated text counted once, and spellings
//! merged.

use hashbrown::HashSet;
use rayon::prelude::*;
use termsift_input::{error::Result, progress::Progress};
use termsift_language::{
    fold::fold, inflection::standard_spelling, segment::Class, tag::Tag, word_list::WordList,
};
use termsift_models::tagger::Tagger;

use super::{codes, compounds, corpus::Corpus, misspellings, names, plurals};
use crate::{
    spellings::Spellings,
    tagging,
    tokens::{Token, Tokens, fingerprint},
};

/// A sentence of this many tokens that is seen twice was copied.
const COPIED_SENTENCE: usize = 10;

static SENTENCE_ENDS: WordList = WordList::new(|words| words.sentence_ends);

/// No word of the `known` terms is taken for a misspelling.
pub fn prepare(
    corpus: &Corpus,
    known: &[String],
    tagger: impl FnOnce() -> &'static Tagger,
    progress: &Progress,
) -> Result<(Tokens, Spellings)> {
    let is_query = |document| corpus.is_query(document);
    let mut tokens = Tokens::new(corpus.texts, corpus.segmenter, true, progress)?;
    tagging::tag(&mut tokens, corpus.languages, tagger);
    blank_repeats(&mut tokens, is_query);
    let mut merged = merge_british(&mut tokens);
    if !corpus.people.is_empty() {
        codes::blank(&mut tokens, corpus.kinds);
        let known: Vec<String> = known.iter().map(|term| fold(term)).collect();
        let known = known
            .iter()
            .flat_map(|term| term.split([' ', '-']))
            .collect();
        merged.extend(misspellings::correct_words(
            &mut tokens,
            corpus.people,
            &known,
        ));
    }
    progress.check()?;
    names::join(&mut tokens);
    names::free_from_stop_words(&mut tokens, is_query);
    merged.extend(plurals::merge(&mut tokens, is_query));
    compounds::merge(&mut tokens, corpus.texts, is_query);

    let mut spellings = Spellings::default();
    merged
        .into_iter()
        .for_each(|(word, usual)| spellings.add(tokens.word(word), tokens.word(usual)));
    Ok((tokens, spellings))
}

/// Blanks every line, and every long sentence, that an earlier document has: boilerplate and
/// duplicate pages.
fn blank_repeats(tokens: &mut Tokens, is_query: impl Fn(usize) -> bool) {
    let line_break = tokens.all[0].word;
    let ends_sentence = tokens.among(SENTENCE_ENDS.as_str());
    let mut earlier = HashSet::new();
    let mut own = Vec::new();
    for document in tokens.all[1..].chunk_by_mut(|a, b| a.document == b.document) {
        // A query that repeats a page's heading is no copy of it.
        if is_query(document[0].document as usize) {
            continue;
        }
        for line in document.split_mut(|token| token.word == line_break) {
            let length = line.len();
            for sentence in line.split_inclusive_mut(|token| ends_sentence[token.word as usize]) {
                if sentence.len() >= COPIED_SENTENCE.min(length) {
                    own.push(fingerprint(sentence));
                    if own
                        .last()
                        .is_some_and(|fingerprint| earlier.contains(fingerprint))
                    {
                        sentence
                            .iter_mut()
                            .for_each(|token| (token.word, token.tag) = (line_break, Tag::Other));
                    }
                }
            }
        }
        earlier.extend(own.drain(..));
    }
}

/// Gives a British spelling the word of its American twin, where the text has that or its plural.
/// Returns the pairs.
fn merge_british(tokens: &mut Tokens) -> Vec<(u32, u32)> {
    let mut is_in_lower_case = vec![false; tokens.classes.len()];
    for token in tokens
        .all
        .iter()
        .filter(|token| !token.is(Token::CAPITALISED))
    {
        is_in_lower_case[token.word as usize] = true;
    }
    let twin = |word: usize| {
        let twin = (tokens.classes[word] == Class::Alphabetic)
            .then(|| standard_spelling(tokens.word(word as u32)))??;
        let other_number = twin
            .strip_suffix('s')
            .map_or_else(|| format!("{twin}s"), String::from);
        let found = tokens
            .words
            .find(&twin)
            .or_else(|| tokens.words.find(&other_number))?;
        // Tyre is a name, where tyre is a spelling.
        (is_in_lower_case[word] || !is_in_lower_case[found as usize]).then_some((word as u32, twin))
    };
    let twins: Vec<(u32, String)> = (0..tokens.classes.len())
        .into_par_iter()
        .filter_map(twin)
        .collect();
    let mut renamed: Vec<u32> = (0..tokens.classes.len() as u32).collect();
    for (word, twin) in &twins {
        renamed[*word as usize] = tokens.add_word(twin, Class::Alphabetic);
    }
    tokens
        .all
        .iter_mut()
        .for_each(|token| token.word = renamed[token.word as usize]);
    twins
        .into_iter()
        .map(|(word, _)| (word, renamed[word as usize]))
        .collect()
}
