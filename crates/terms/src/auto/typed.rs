//! What the queries and titles themselves say of a candidate. People type whole terms, so one that
//! many type by itself is likely to be one, and one that hardly occurs without the same neighbour
//! is a fragment.

use termsift_language::{segment::Class, stop_words::is_stop_word, tag::Tag};

use super::corpus::{Corpus, TextKind};
use crate::tokens::{Span, Token, Tokens};

/// A candidate is a fragment if at least this many distinct texts have the same word on one side of
/// it, and they are most of the texts and nearly all of the people, and hardly anyone types it
/// alone.
const FRAGMENT_TEXTS: usize = 3;
const MOST_TEXTS: f32 = 0.7;
const NEARLY_ALL_PEOPLE: f32 = 0.85;
const HARDLY_ANYONE: f32 = 0.015;

#[derive(Debug, Clone, Copy, Default)]
pub struct Typed {
    /// How many people typed it with nothing else, or set off by spaces in Chinese.
    pub alone: u32,
    /// How many typed it without its commonest neighbour.
    pub free: u32,
    /// Its occurrences in queries or in titles, whichever are more: a title often only repeats the
    /// query.
    pub count: usize,
    /// Whether it has the same word on one side wherever it occurs.
    pub is_enclosed: bool,
    /// Whether a title has it.
    pub is_titled: bool,
    /// Whether it is surely a piece of something longer.
    pub is_fragment: bool,
}

/// How many people, and how many texts. A title counts as one person.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
struct Count {
    people: u32,
    texts: usize,
}

impl Count {
    fn of(people: impl Iterator<Item = u32>) -> Self {
        let add = |sum: Self, people: u32| Self {
            people: sum.people.saturating_add(people.max(1)),
            texts: sum.texts + 1,
        };
        people.fold(Self::default(), add)
    }
}

impl Typed {
    pub fn new(spans: &[Span], tokens: &Tokens, corpus: &Corpus) -> Self {
        let logged = spans
            .iter()
            .copied()
            .filter(|&span| corpus.kinds[tokens.document(span)] != TextKind::Prose);
        let logged: Vec<(Span, u32)> = logged
            .map(|span| (span, corpus.people[tokens.document(span)]))
            .collect();
        let Some(&(first, _)) = logged.first() else {
            return Self::default();
        };
        let all = Count::of(logged.iter().map(|&(_, people)| people));
        let queries = || logged.iter().filter(|&&(_, people)| people > 0);
        let titles = all.texts - queries().count();

        let is_edge = |token: &Token| matches!(tokens.word(token.word), "\n" | " ");
        let alone =
            queries().filter(|&&(span, _)| neighbours(span, tokens).into_iter().all(is_edge));
        let alone = Count::of(alone.map(|&(_, people)| people)).people;
        let bound = [0, 1].map(|side| beside_commonest(&logged, side, tokens));
        let most = bound[0].max(bound[1]);
        let is_inside_phrase = most.texts >= FRAGMENT_TEXTS
            && most.texts as f32 >= MOST_TEXTS * all.texts as f32
            && most.people as f32 >= NEARLY_ALL_PEOPLE * all.people as f32
            && (alone as f32) < HARDLY_ANYONE * all.people as f32;
        // A word of the Chinese dictionary is whole, whatever people put beside it.
        let is_word = matches!(tokens.of(first), [only] if tokens.class(only) == Class::Han && characters(only, tokens) > 1);
        let is_cut = alone < 2
            && (0..2).any(|side| {
                logged
                    .iter()
                    .all(|&(span, _)| is_cut_badly(span, side, tokens))
            });
        Self {
            alone,
            free: (all.people - most.people).min(all.people - titles as u32),
            count: titles.max(all.texts - titles),
            is_enclosed: bound.iter().any(|bound| bound.texts == all.texts),
            is_titled: titles > 0,
            is_fragment: (is_inside_phrase && !is_word) || is_cut,
        }
    }
}

/// The tokens before and after.
fn neighbours(span: Span, tokens: &Tokens) -> [&Token; 2] {
    [
        &tokens.all[span.start as usize - 1],
        &tokens.all[span.range().end],
    ]
}

fn characters(token: &Token, tokens: &Tokens) -> usize {
    tokens.word(token.word).chars().count()
}

/// The occurrences that have the commonest word on one side.
fn beside_commonest(occurrences: &[(Span, u32)], side: usize, tokens: &Tokens) -> Count {
    let beside = occurrences
        .iter()
        .map(|&(span, people)| (neighbours(span, tokens)[side], people));
    let mut words: Vec<(u32, u32)> = beside
        .filter(|(token, _)| tokens.class(token).is_word())
        .map(|(token, people)| (token.word, people))
        .collect();
    words.sort_unstable();
    let counts = words
        .chunk_by(|a, b| a.0 == b.0)
        .map(|same| Count::of(same.iter().map(|&(_, people)| people)));
    counts.max().unwrap_or_default()
}

/// Whether Chinese text is cut where no term starts or ends: beside a lone verb, as in 想咳嗽, or
/// inside a word that the dictionary lacks, which shows as lone characters, as in 剑|仙加点.
fn is_cut_badly(span: Span, side: usize, tokens: &Tokens) -> bool {
    let own = tokens.of(span);
    let (edge, inner) = if side == 0 {
        (own.first(), own.get(1))
    } else {
        (own.last(), own.iter().nth_back(1))
    };
    let is_lone =
        |token: &Token| tokens.class(token) == Class::Han && characters(token, tokens) == 1;
    let is_grammar = |token: &Token| {
        matches!(token.tag, Tag::Verb | Tag::Adverb)
            || token.tag.is_function_word()
            || is_stop_word(tokens.word(token.word))
    };
    let beyond = neighbours(span, tokens)[side];
    let stands_out = edge.is_some_and(is_lone) && !inner.is_some_and(is_lone);
    let ends_in_grammar = stands_out && edge.is_some_and(is_grammar);
    // Foreign names are spelled with characters that are also particles, as 圣安|地|列斯 is.
    let is_in_name = beyond.tag == Tag::Particle && edge.is_some_and(|edge| edge.tag == Tag::Name);
    let splits_word =
        is_lone(beyond) && (!is_grammar(beyond) || is_in_name || edge.is_some_and(is_lone));
    let takes_scrap = stands_out && side == 1 && tokens.class(beyond) == Class::Han;
    ends_in_grammar || (!is_stop_word(tokens.word(beyond.word)) && (splits_word || takes_scrap))
}
