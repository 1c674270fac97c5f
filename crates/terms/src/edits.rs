//! Changes to a corpus's tokens after they have been cut: new words, and tokens that are joined or
//! split.

use std::ops::Range;

use hashbrown::HashMap;
use termsift_input::strings::hash;
use termsift_language::{segment::Class, tag::Tag};

use super::tokens::{Token, Tokens};

impl Tokens {
    pub fn add_word(&mut self, text: &str, class: Class) -> u32 {
        let word = self.words.intern(text);
        self.classes.resize(self.words.strings().len(), class);
        word
    }

    /// A new word that is spelled as this one is. Looking up the spelling still finds the old one.
    pub fn add_homograph(&mut self, word: u32) -> u32 {
        let text = self.word(word).to_owned();
        let homograph = self.words.intern_hashed(!hash(&text), || &text);
        self.classes
            .resize(self.words.strings().len(), self.classes[word as usize]);
        homograph
    }

    /// Makes one token of each run, with the word and the tag given. The runs are in order, and do
    /// not overlap.
    pub fn join_runs(&mut self, joins: Vec<(Range<usize>, u32, Tag)>) {
        let mut read = 0;
        let mut written = 0;
        for (run, word, tag) in joins {
            let first = self.all[run.start];
            let last = self.all[run.end - 1];
            let Ok(length) = u16::try_from(self.bytes(run.clone().into()).len()) else {
                continue;
            };
            let misspelt = self.all[run.clone()]
                .iter()
                .fold(0, |flags, token| flags | token.flags & Token::MISSPELT);
            // A word that starts with a mark, as .NET does, has the capitals of its letters.
            let of_last = if self.class(&first).is_word() {
                Token::PLURAL
            } else {
                !Token::SPACED
            };
            let flags = first.flags | last.flags & of_last | misspelt;
            self.all.copy_within(read..run.start, written);
            written += run.start - read;
            self.all[written] = Token {
                word,
                length,
                flags,
                tag,
                ..first
            };
            (read, written) = (run.end, written + 1);
        }
        self.all.drain(written..read);
    }

    /// Splits each use of a word into tokens like those given for it. A use whose text does not
    /// spell them stays whole.
    pub fn split_words(&mut self, texts: &[&str], parts_of: &HashMap<u32, Vec<Token>>) {
        let mut is_split = vec![false; self.classes.len()];
        parts_of
            .keys()
            .for_each(|&word| is_split[word as usize] = true);
        let wanted = self
            .all
            .iter()
            .enumerate()
            .filter(|(_, token)| is_split[token.word as usize]);
        let splits: Vec<(usize, Vec<Token>)> = wanted
            .filter_map(|(at, token)| Some((at, self.split(token, texts, &parts_of[&token.word])?)))
            .collect();

        let mut end = self.all.len();
        let mut room: usize = splits.iter().map(|(_, parts)| parts.len() - 1).sum();
        self.all.reserve_exact(room);
        self.all.resize(end + room, Token::default());
        for (at, parts) in splits.into_iter().rev() {
            self.all.copy_within(at + 1..end, at + 1 + room);
            room -= parts.len() - 1;
            self.all[at + room..][..parts.len()].copy_from_slice(&parts);
            end = at;
        }
    }

    fn split(&self, token: &Token, texts: &[&str], like: &[Token]) -> Option<Vec<Token>> {
        let whole =
            &texts[token.document as usize][token.start as usize..][..token.length as usize];
        let mut rest = whole;
        let mut parts = Vec::new();
        for (index, part) in like.iter().enumerate() {
            rest = rest.trim_start_matches(|c: char| !c.is_alphanumeric());
            let is_last = index == like.len() - 1;
            // The last part may be a plural, and so of another length than its word.
            let written = rest.get(
                ..if is_last {
                    rest.len()
                } else {
                    self.word(part.word).len()
                },
            )?;
            if written.is_empty() {
                return None;
            }
            let joined = if index == 0 {
                token.flags & Token::SPACED
            } else {
                Token::SPACED | Token::BOUND
            };
            let kept = token.flags
                & if is_last {
                    Token::PLURAL | Token::MISSPELT
                } else {
                    Token::MISSPELT
                };
            let start = token.start + (whole.len() - rest.len()) as u32;
            let flags = Token::capitals(written) | joined | kept;
            parts.push(Token {
                start,
                length: written.len() as u16,
                flags,
                document: token.document,
                ..*part
            });
            rest = &rest[written.len()..];
        }
        Some(parts)
    }
}
