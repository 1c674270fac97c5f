//! Candidates by the three patterns of Justeson and Katz that the parsing method uses: Noun Noun,
//! (Adj|Noun)+ Noun, and ((Adj|Noun)+ | (Adj|Noun)* (Noun Prep)? (Adj|Noun)*) Noun. The last
//! includes the other two, and a Noun alone.

use rayon::prelude::*;
use termsift_language::{fold::is_han, segment::Class, tag::Tag};

use super::{
    candidates::Candidates,
    tokens::{Span, Token, Tokens},
};

const MAX_WORDS: usize = 6;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Part {
    Noun,
    Adjective,
    Preposition,
    /// Joins the words beside it into one.
    Hyphen,
    None,
}

/// The part that a token can play, by its tag. What can be in no term plays none: this is the
/// part-of-speech filter.
fn part(tokens: &Tokens, token: &Token) -> Part {
    match (token.tag, tokens.class(token)) {
        (_, Class::Connector) if tokens.word(token.word) == "-" => Part::Hyphen,
        (_, Class::Break | Class::Connector | Class::Number) => Part::None,
        (Tag::VerbalNoun, Class::Alphabetic) => Part::Adjective,
        (tag, _) if tag.is_nominal() => Part::Noun,
        (Tag::Adjective, _) => Part::Adjective,
        // A Chinese preposition stands before its phrase, and never between two nouns of one term.
        (Tag::Preposition, Class::Alphabetic) => Part::Preposition,
        _ => Part::None,
    }
}

/// Every match of the patterns, nested ones included.
pub fn candidates(tokens: &Tokens, min_frequency: u32) -> Candidates {
    let parts: Vec<Part> = tokens
        .all
        .par_iter()
        .map(|token| part(tokens, token))
        .collect();
    let is_lone_character = |at: usize| {
        let word = tokens.word(tokens.all[at].word);
        word.chars().nth(1).is_none() && (word.starts_with(is_han) || word.is_ascii())
    };
    let parts = &parts;
    let starts = (1..parts.len()).into_par_iter().filter(|&at| {
        matches!(parts[at], Part::Noun | Part::Adjective) && parts[at - 1] != Part::Hyphen
    });
    let spans = starts.flat_map_iter(|start| {
        let is_match = move |&end: &usize| {
            parts[end] == Part::Noun
                && parts[end + 1] != Part::Hyphen
                && (end > start || !is_lone_character(end))
        };
        phrase_from(parts, start)
            .filter(is_match)
            .map(move |end| Span::from(start..end + 1))
    });
    Candidates::from_spans(tokens, &spans.collect::<Vec<_>>(), min_frequency)
}

/// The tokens from `start` on that one match can cover. It has one preposition at most, and that
/// after a noun.
fn phrase_from(parts: &[Part], start: usize) -> impl Iterator<Item = usize> {
    let mut prepositions = 0;
    (start..parts.len())
        .take(MAX_WORDS)
        .take_while(move |&at| match parts[at] {
            Part::None => false,
            Part::Preposition => {
                prepositions += 1;
                prepositions == 1 && parts[at - 1] == Part::Noun
            }
            Part::Noun | Part::Adjective | Part::Hyphen => true,
        })
}
