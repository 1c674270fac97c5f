//! Coarse parts of speech, common to both languages, and the tagger that gives them to English words. Chinese words
//! take theirs from jieba's dictionary.

use std::sync::LazyLock;

use serde::{Deserialize, Serialize};

use super::{segment::JIEBA, strings::hash};

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Tag {
    /// Punctuation, symbols and whatever else has no class.
    #[default]
    Other,
    Noun,
    Name,
    Verb,
    /// A Chinese verb that is also a noun, or an English gerund.
    VerbalNoun,
    /// An English past participle, or a Chinese set phrase.
    Participle,
    Adjective,
    Adverb,
    Number,
    Preposition,
    Conjunction,
    Determiner,
    Pronoun,
    /// Particles and auxiliaries.
    Particle,
    /// Chinese words of place and time.
    Locative,
    /// A word of letters in Chinese text.
    Foreign,
}

pub const TAGS: usize = 16;

impl Tag {
    pub const ALL: [Self; TAGS] = {
        use Tag::*;
        [
            Other,
            Noun,
            Name,
            Verb,
            VerbalNoun,
            Participle,
            Adjective,
            Adverb,
            Number,
            Preposition,
            Conjunction,
            Determiner,
            Pronoun,
            Particle,
            Locative,
            Foreign,
        ]
    };

    pub fn of_chinese(word: &str) -> Self {
        match JIEBA.tag(word, true)[..] {
            [ref only] => Self::from_jieba(only.tag),
            // What jieba cannot keep whole came from the user's dictionary.
            _ => Self::Noun,
        }
    }

    fn from_jieba(tag: &str) -> Self {
        match tag.as_bytes() {
            b"nr" | b"nrt" | b"nrfg" | b"ns" | b"nt" => Self::Name,
            b"vn" | b"an" => Self::VerbalNoun,
            b"eng" => Self::Foreign,
            [b'n' | b'j' | b'g' | b'k' | b'x', ..] | b"zg" => Self::Noun,
            [b'v', ..] => Self::Verb,
            [b'l' | b'i'] => Self::Participle,
            [b'a' | b'b' | b'z' | b'h', ..] => Self::Adjective,
            [b'd', ..] => Self::Adverb,
            [b'm' | b'q', ..] => Self::Number,
            [b'p'] => Self::Preposition,
            [b'c'] => Self::Conjunction,
            [b'r', ..] => Self::Pronoun,
            [b'u' | b'y' | b'e' | b'o', ..] => Self::Particle,
            [b'f' | b's' | b't', ..] => Self::Locative,
            _ => Self::Other,
        }
    }

    /// From a tag of the Penn or the Chinese treebank, or, in lower case, of LTP, whose tags are much like jieba's.
    pub fn from_treebank(tag: &str) -> Self {
        match tag {
            "ws" | "FW" => Self::Foreign,
            "wp" => Self::Other,
            "nd" | "LC" => Self::Locative,
            _ if tag.starts_with(char::is_lowercase) => Self::from_jieba(tag),
            "NN" | "NNS" | "NT" => Self::Noun,
            "NR" | "NNP" | "NNPS" => Self::Name,
            "VBG" => Self::VerbalNoun,
            "VBN" => Self::Participle,
            "VV" | "VB" | "VBD" | "VBP" | "VBZ" => Self::Verb,
            "JJ" | "JJR" | "JJS" | "VA" => Self::Adjective,
            "AD" | "RB" | "RBR" | "RBS" => Self::Adverb,
            "P" | "IN" => Self::Preposition,
            _ => Self::Other,
        }
    }

    /// From a universal part of speech, with the Penn tag that tells an English verb's form.
    pub fn from_universal(upos: &str, xpos: &str) -> Self {
        match (upos, xpos) {
            ("NOUN", _) => Self::Noun,
            ("PROPN", _) => Self::Name,
            ("VERB", "VBG") => Self::VerbalNoun,
            ("VERB", "VBN") => Self::Participle,
            ("VERB", _) => Self::Verb,
            ("ADJ", _) => Self::Adjective,
            ("ADV", _) => Self::Adverb,
            ("NUM", _) => Self::Number,
            ("ADP", _) => Self::Preposition,
            ("CCONJ" | "SCONJ", _) => Self::Conjunction,
            ("DET", _) => Self::Determiner,
            ("PRON", _) => Self::Pronoun,
            ("AUX" | "PART", _) => Self::Particle,
            _ => Self::Other,
        }
    }

    pub fn is_nominal(self) -> bool {
        matches!(self, Self::Noun | Self::Name | Self::VerbalNoun | Self::Foreign)
    }

    pub fn is_function_word(self) -> bool {
        matches!(self, Self::Preposition | Self::Conjunction | Self::Determiner | Self::Pronoun | Self::Particle)
    }
}

pub type TagScores = [i16; TAGS];

/// An averaged perceptron over hashed features. Each feature depends on one word, or on the tags and capitals at hand,
/// so a corpus's vocabulary is scored once and tagging a token is a handful of additions.
#[derive(Serialize, Deserialize)]
pub struct Tagger {
    /// `ROWS` rows of a weight for each tag.
    pub weights: Vec<[i8; TAGS]>,
}

pub static TAGGER: LazyLock<Tagger> = LazyLock::new(|| unpack(include_bytes!("tagger.bin")));

/// Reads a model that is part of the program.
pub fn unpack<T: serde::de::DeserializeOwned>(bytes: &[u8]) -> T {
    let bytes = zstd::decode_all(bytes).expect("an embedded model is whole");
    postcard::from_bytes(&bytes).expect("an embedded model fits the code")
}

impl Tagger {
    pub const ROWS: usize = 1 << 16;
    /// How far to either side a word has a say.
    pub const REACH: usize = 2;

    fn row(kind: usize, text: &str) -> usize {
        (hash(text) ^ (kind as u64).wrapping_mul(0x9E37_79B9_7F4A_7C15)) as usize % Self::ROWS
    }

    /// The rows by which a folded word bears on the token `place - REACH` before it.
    pub fn word_rows(word: &str, place: usize) -> impl Iterator<Item = usize> {
        // The treebank cuts words at hyphens, so it knows only their parts.
        let head = word.rsplit('-').find(|part| !part.is_empty()).unwrap_or(word);
        let head = if head.starts_with(|c: char| c.is_ascii_digit()) { "0" } else { head };
        let endings = [0, 3, 5, 3, 0][place];
        let ending = move |length: usize| &head[head.char_indices().rev().nth(length - 1).map_or(0, |(at, _)| at)..];
        let own = (place == Self::REACH).then(|| Self::row(90, &head[..head.ceil_char_boundary(2)]));
        (1..=endings)
            .map(move |length| Self::row(10 * place + length, ending(length)))
            .chain([Self::row(10 * place, head)])
            .chain(own)
    }

    /// The rows for the two tags before a token, and for its capitals and its neighbours' (two bits each).
    pub fn context_rows(before: [Tag; 2], capitals: [u8; 3]) -> [usize; 3] {
        let [far, near] = before.map(|tag| tag as usize);
        let capitals =
            capitals.iter().fold(usize::from(near == 0), |bits, &capital| bits << 2 | usize::from(capital & 3));
        [near, TAGS + far * TAGS + near, TAGS + TAGS * TAGS + capitals]
    }

    pub fn sum(&self, rows: impl IntoIterator<Item = usize>) -> TagScores {
        rows.into_iter()
            .fold([0; TAGS], |sum, row| std::array::from_fn(|tag| sum[tag] + i16::from(self.weights[row][tag])))
    }

    pub fn best<T: PartialOrd + Copy>(scores: &[T; TAGS]) -> Tag {
        Tag::ALL[(1..TAGS).fold(0, |best, tag| if scores[tag] > scores[best] { tag } else { best })]
    }
}
