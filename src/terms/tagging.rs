//! Gives each token of a corpus its part of speech.

use rayon::prelude::*;

use super::tokens::{Token, Tokens};
use crate::text::{
    segment::{Class, Language},
    tag::{TAGS, Tag, TagScores, Tagger},
};

const WIDTH: usize = 2 * Tagger::REACH + 1;
const RUN: usize = 1 << 14;

/// `languages` has an entry for each document. Words of letters are English only in an English one.
pub fn tag(tokens: &mut Tokens, languages: &[Language], tagger: impl FnOnce() -> &'static Tagger) {
    let words = (0..tokens.classes.len()).into_par_iter().map(|word| (tokens.word(word as u32), tokens.classes[word]));
    let by_word = words.clone().map(|(word, class)| match class {
        Class::Han => Tag::of_chinese(word),
        Class::Alphabetic => Tag::Foreign,
        Class::Number => Tag::Number,
        Class::Connector | Class::Break => Tag::Other,
    });
    let by_word: Vec<Tag> = by_word.collect();
    let english = languages.contains(&Language::En).then(|| {
        let tagger = tagger();
        let votes = words.map(|(word, class)| {
            std::array::from_fn(|place| {
                if class == Class::Han { [0; TAGS] } else { tagger.sum(Tagger::word_rows(word, place)) }
            })
        });
        (tagger, votes.collect::<Vec<[TagScores; WIDTH]>>())
    });

    let all = &tokens.all;
    let tag_run = |run: usize| {
        // Starting a little early gives the first token of the run its context.
        let (start, mut before) = (run * RUN, [Tag::Other; 2]);
        let tags = (start.saturating_sub(8)..all.len().min(start + RUN)).map(|at| {
            let mut tag = by_word[all[at].word as usize];
            if let (Tag::Foreign, Some((tagger, votes))) = (tag, &english)
                && languages[all[at].document as usize] == Language::En
            {
                let near = |place: usize| all.get((at + place).wrapping_sub(Tagger::REACH)).unwrap_or(&all[0]);
                let capitals =
                    [1, 2, 3].map(|place| (near(place).flags & (Token::CAPITALISED | Token::INNER_CAPITAL)) >> 1);
                let mut scores = tagger.sum(Tagger::context_rows(before, capitals));
                for place in 0..WIDTH {
                    scores
                        .iter_mut()
                        .zip(&votes[near(place).word as usize][place])
                        .for_each(|(score, vote)| *score += vote);
                }
                tag = Tagger::best(&scores);
            }
            before = [before[1], tag];
            tag
        });
        tags.collect::<Vec<Tag>>().split_off(start.min(8))
    };
    let tags: Vec<Vec<Tag>> = (0..all.len().div_ceil(RUN)).into_par_iter().map(tag_run).collect();
    tokens
        .all
        .par_chunks_mut(RUN)
        .zip(tags)
        .for_each(|(run, tags)| run.iter_mut().zip(tags).for_each(|(token, tag)| token.tag = tag));
}
