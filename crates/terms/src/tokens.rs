//! A whole corpus as one sequence of numbered words, each of which knows its place in the original
//! text.

use std::ops::Range;

use rayon::prelude::*;
use termsift_input::{error::Result, progress::Progress, strings::Interner};
use termsift_language::{
    fold::{Folded, append_word, is_han},
    segment::{Class, Segmenter},
    tag::Tag,
};

/// Text is cut into blocks of about this size, at line breaks, so that one long document still uses
/// every core.
const BLOCK_BYTES: usize = 128 << 10;

#[derive(Debug, Clone, Copy, Default)]
pub struct Token {
    pub word: u32,
    pub document: u32,
    pub(super) start: u32,
    pub(super) length: u16,
    pub flags: u8,
    /// The part of speech, once a tagger has set it.
    pub tag: Tag,
}

impl Token {
    /// A space, which has no token of its own, stands before this one.
    pub const SPACED: u8 = 1;
    pub const CAPITALISED: u8 = 2;
    /// Has a capital after its first letter, as abbreviations do.
    pub const INNER_CAPITAL: u8 = 4;
    /// Was written in the plural, and now has the word of its singular.
    pub const PLURAL: u8 = 8;
    pub const FINAL_CAPITAL: u8 = 16;
    /// Is written as part of the word before it, so that no term starts or ends between the two.
    pub const BOUND: u8 = 32;
    /// Was misspelt. It has the right word, if that is one of letters.
    pub const MISSPELT: u8 = 64;
    /// Is spelled like a stop word, and used as a name.
    pub const HOMOGRAPH: u8 = 128;

    /// The flags for the capitals of a word as it is written.
    pub(super) fn capitals(written: &str) -> u8 {
        let mut letters = written.chars();
        let first = if letters.next().is_some_and(char::is_uppercase) {
            Self::CAPITALISED
        } else {
            0
        };
        let inner = if letters.any(char::is_uppercase) {
            Self::INNER_CAPITAL
        } else {
            0
        };
        let last = if written.ends_with(char::is_uppercase) {
            Self::FINAL_CAPITAL
        } else {
            0
        };
        first | inner | last
    }

    pub fn is(&self, flag: u8) -> bool {
        self.flags & flag != 0
    }
}

/// A hash of the words of some tokens, in their order.
pub fn fingerprint(tokens: &[Token]) -> u64 {
    tokens.iter().fold(0, |sum: u64, token| {
        (sum.rotate_left(29) ^ (u64::from(token.word) + 1)).wrapping_mul(0x9E37_79B9_7F4A_7C15)
    })
}

/// Consecutive tokens.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Span {
    pub start: u32,
    pub length: u32,
}

impl Span {
    pub fn range(self) -> Range<usize> {
        self.start as usize..(self.start + self.length) as usize
    }
}

impl From<Range<usize>> for Span {
    fn from(range: Range<usize>) -> Self {
        Self {
            start: range.start as u32,
            length: range.len() as u32,
        }
    }
}

/// The sequence starts with a line break and has one after each document, so every word has two
/// neighbours.
pub struct Tokens {
    pub all: Vec<Token>,
    pub words: Interner,
    pub classes: Vec<Class>,
    pub documents: usize,
}

/// Tokens with word numbers of their own, to be joined to others.
#[derive(Default)]
pub struct TokenBuffer {
    tokens: Vec<Token>,
    words: Interner,
}

impl TokenBuffer {
    /// Adds a token: its folded form, and where it stands in its document's `text`.
    pub fn push(
        &mut self,
        word: &str,
        document: usize,
        text: &str,
        at: Range<usize>,
        spaced: bool,
    ) {
        let written = &text[at.clone()];
        let mut flags = if spaced { Token::SPACED } else { 0 };
        if written != word && !word.starts_with(is_han) {
            flags |= Token::capitals(written);
        }
        // No word is that long, and its length would not fit.
        let (word, length) = u16::try_from(at.len()).map_or(("\n", 0), |length| (word, length));
        let word = self.words.intern(word);
        self.tokens.push(Token {
            word,
            document: document as u32,
            start: at.start as u32,
            length,
            flags,
            tag: Tag::Other,
        });
    }

    pub fn end_line(&mut self, document: usize) {
        self.push("\n", document, "", 0..0, false);
    }

    pub fn set_last_tag(&mut self, tag: Tag) {
        if let Some(token) = self.tokens.last_mut() {
            token.tag = tag;
        }
    }

    fn segment(
        &mut self,
        document: usize,
        text: &str,
        part: Range<usize>,
        segmenter: Segmenter,
        span_spaces: bool,
    ) {
        let folded = Folded::new(&text[part.clone()]);
        let mut to_original = folded.to_original(&text[part.clone()]);
        let mut previous = "\n";
        let mut spaced = false;
        segmenter.cut(&folded.text, |span| {
            let word = &folded.text[span.clone()];
            if word == " " {
                spaced = true;
                return;
            }
            let at = to_original(span);
            if spaced {
                let sides = [Class::of(previous), Class::of(word)];
                let joins =
                    span_spaces && sides != [Class::Han; 2] && !sides.contains(&Class::Connector);
                if !joins && !sides.contains(&Class::Break) {
                    self.push(" ", document, "", 0..0, false);
                }
            }
            self.push(
                word,
                document,
                text,
                part.start + at.start..part.start + at.end,
                spaced,
            );
            (previous, spaced) = (word, false);
        });
        self.end_line(document);
    }
}

impl Tokens {
    /// With `span_spaces`, a term can run over a space, unless there are Chinese characters on both
    /// sides of it.
    pub fn new(
        texts: &[&str],
        segmenter: Segmenter,
        span_spaces: bool,
        progress: &Progress,
    ) -> Result<Self> {
        let buffers = group_blocks(texts).into_par_iter().map(|blocks| {
            let mut buffer = TokenBuffer::default();
            for (document, block) in blocks {
                buffer.segment(document, texts[document], block, segmenter, span_spaces);
            }
            buffer.tokens.shrink_to_fit();
            progress.check().map(|()| buffer)
        });
        Ok(Self::join(buffers.collect::<Result<_>>()?, texts.len()))
    }

    pub fn join(buffers: Vec<TokenBuffer>, documents: usize) -> Self {
        let mut words = Interner::default();
        let mut all = Vec::with_capacity(
            buffers
                .iter()
                .map(|buffer| buffer.tokens.len())
                .sum::<usize>()
                + 1,
        );
        all.push(Token {
            word: words.intern("\n"),
            ..Token::default()
        });
        for buffer in buffers {
            let renumbered: Vec<u32> = buffer
                .words
                .strings()
                .iter()
                .map(|word| words.intern(word))
                .collect();
            all.extend(buffer.tokens.into_iter().map(|token| Token {
                word: renumbered[token.word as usize],
                ..token
            }));
        }
        Self {
            all,
            classes: words.strings().iter().map(Class::of).collect(),
            words,
            documents,
        }
    }

    pub fn word(&self, word: u32) -> &str {
        self.words.strings().get(word as usize)
    }

    pub fn class(&self, token: &Token) -> Class {
        self.classes[token.word as usize]
    }

    pub fn of(&self, span: Span) -> &[Token] {
        &self.all[span.range()]
    }

    pub fn document(&self, span: Span) -> usize {
        self.all[span.start as usize].document as usize
    }

    /// Where a span stands in its document's text, in bytes.
    pub fn bytes(&self, span: Span) -> Range<usize> {
        let first = self.all[span.start as usize];
        let last = self.all[span.range().end - 1];
        first.start as usize..last.start as usize + last.length as usize
    }

    /// The folded term that a span spells, written over `term`.
    pub fn spell<'t>(&self, span: Span, term: &'t mut String) -> &'t str {
        term.clear();
        self.of(span)
            .iter()
            .for_each(|token| append_word(term, self.word(token.word), token.is(Token::SPACED)));
        term
    }

    /// Whether a span starts and ends where written words do.
    pub fn is_whole(&self, span: Span) -> bool {
        !self.all[span.start as usize].is(Token::BOUND)
            && !self.all[span.range().end].is(Token::BOUND)
    }

    pub fn is_misspelt(&self, span: Span) -> bool {
        self.of(span).iter().any(|token| token.is(Token::MISSPELT))
    }

    /// For each word, whether it is one of a list with spaces between.
    pub fn among(&self, list: &str) -> Vec<bool> {
        let mut is_listed = vec![false; self.classes.len()];
        list.split(' ')
            .filter_map(|word| self.words.find(word))
            .for_each(|word| is_listed[word as usize] = true);
        is_listed
    }

    /// How often each word occurs.
    pub fn word_counts(&self) -> Vec<u32> {
        let mut counts = vec![0; self.classes.len()];
        self.all
            .iter()
            .for_each(|token| counts[token.word as usize] += 1);
        counts
    }
}

/// Cuts the texts into blocks, each a document and a range of its bytes, and groups short ones into
/// one task.
fn group_blocks(texts: &[&str]) -> Vec<Vec<(usize, Range<usize>)>> {
    let mut groups = Vec::new();
    let mut group = Vec::new();
    let mut group_bytes = 0;
    for (document, text) in texts.iter().enumerate() {
        let mut start = 0;
        while start < text.len() {
            let end = block_end(text, start);
            if group_bytes > BLOCK_BYTES {
                groups.push(std::mem::take(&mut group));
                group_bytes = 0;
            }
            group.push((document, start..end));
            group_bytes += end - start;
            start = end;
        }
    }
    groups.push(group);
    groups
}

/// The end of the block that starts at `start`: a line break if there is one soon enough, or else a
/// sentence's end.
fn block_end(text: &str, start: usize) -> usize {
    let from = text.ceil_char_boundary(start + BLOCK_BYTES);
    let ahead = &text[from..text.ceil_char_boundary(from + BLOCK_BYTES)];
    let after = |mark: &str| ahead.find(mark).map(|at| at + mark.len());
    from + ["\n", "。", ". ", " "]
        .into_iter()
        .find_map(after)
        .unwrap_or(ahead.len())
}
