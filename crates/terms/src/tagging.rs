//! Gives each token of a corpus its part of speech.

use rayon::prelude::*;
use termsift_language::{
    language::Language,
    pack::Tagging,
    segment::Class,
    tag::{TAGS, Tag},
};
use termsift_models::tagger::{TagScores, Tagger};

use super::tokens::{Token, Tokens};

/// How many tokens have a say in one token's tag.
const WIDTH: usize = 2 * Tagger::REACH + 1;
/// How many tokens are tagged as one task.
const CHUNK: usize = 1 << 14;
/// Tagging starts this many tokens before a chunk, which gives its first token the tags before it.
const LEAD_IN: usize = 8;

/// `languages` has an entry for each document. Words of letters are foreign unless its language
/// uses the tagger.
pub fn tag(tokens: &mut Tokens, languages: &[Language], tagger: impl FnOnce() -> &'static Tagger) {
    let by_word: Vec<Tag> = vocabulary(tokens)
        .map(|(word, class)| tag_without_context(word, class))
        .collect();
    let uses_tagger: Vec<bool> = languages
        .iter()
        .map(|language| matches!(language.pack().tagging, Tagging::Perceptron))
        .collect();
    let votes = uses_tagger
        .contains(&true)
        .then(|| Votes::new(tagger(), tokens));

    let all = &tokens.all;
    let tag_chunk = |chunk: usize| {
        let start = chunk * CHUNK;
        let end = all.len().min(start + CHUNK);
        let mut before = [Tag::Other; 2];
        let tags = (start.saturating_sub(LEAD_IN)..end).map(|at| {
            let mut tag = by_word[all[at].word as usize];
            if let (Tag::Foreign, Some(votes)) = (tag, &votes)
                && uses_tagger[all[at].document as usize]
            {
                tag = votes.best(all, at, before);
            }
            before = [before[1], tag];
            tag
        });
        tags.collect::<Vec<Tag>>().split_off(start.min(LEAD_IN))
    };
    let tags: Vec<Vec<Tag>> = (0..all.len().div_ceil(CHUNK))
        .into_par_iter()
        .map(tag_chunk)
        .collect();
    tokens
        .all
        .par_chunks_mut(CHUNK)
        .zip(tags)
        .for_each(|(chunk, tags)| {
            for (token, tag) in chunk.iter_mut().zip(tags) {
                token.tag = tag;
            }
        });
}

fn vocabulary(tokens: &Tokens) -> impl IndexedParallelIterator<Item = (&str, Class)> {
    (0..tokens.classes.len())
        .into_par_iter()
        .map(|word| (tokens.word(word as u32), tokens.classes[word]))
}

fn tag_without_context(word: &str, class: Class) -> Tag {
    let language = word.chars().next().and_then(Language::of_letter);
    if let Some(Tagging::Dictionary(look_up)) = language.map(|language| &language.pack().tagging) {
        return look_up(word);
    }
    match class {
        Class::Han | Class::Alphabetic => Tag::Foreign,
        Class::Number => Tag::Number,
        Class::Connector | Class::Break => Tag::Other,
    }
}

/// What each word of a corpus says for the tags of the tokens around it.
struct Votes {
    tagger: &'static Tagger,
    by_word: Vec<[TagScores; WIDTH]>,
}

impl Votes {
    fn new(tagger: &'static Tagger, tokens: &Tokens) -> Self {
        let of_word = |(word, class): (&str, Class)| match class {
            Class::Han => [[0; TAGS]; WIDTH],
            _ => std::array::from_fn(|place| tagger.sum(Tagger::word_rows(word, place))),
        };
        Self {
            tagger,
            by_word: vocabulary(tokens).map(of_word).collect(),
        }
    }

    /// The tag of the token at `at`, given the two tags before it.
    fn best(&self, all: &[Token], at: usize, before: [Tag; 2]) -> Tag {
        let near = |place: usize| {
            all.get((at + place).wrapping_sub(Tagger::REACH))
                .unwrap_or(&all[0])
        };
        let capitals = [1, 2, 3]
            .map(|place| (near(place).flags & (Token::CAPITALISED | Token::INNER_CAPITAL)) >> 1);
        let mut scores = self.tagger.sum(Tagger::context_rows(before, capitals));
        for place in 0..WIDTH {
            let votes = &self.by_word[near(place).word as usize][place];
            for (score, vote) in scores.iter_mut().zip(votes) {
                *score += vote;
            }
        }
        Tagger::best(&scores)
    }
}
