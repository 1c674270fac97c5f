//! The embedded tagger, which gives English words their parts of speech.

use std::sync::LazyLock;

use serde::{Deserialize, Serialize};
use termsift_input::strings::hash;
use termsift_language::tag::{TAGS, Tag};

pub type TagScores = [i16; TAGS];

/// An averaged perceptron over hashed features. Each feature depends on one word, or on the tags
/// and capitals at hand, so a corpus's vocabulary is scored once and tagging a token is a handful
/// of additions.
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
        let head = word
            .rsplit('-')
            .find(|part| !part.is_empty())
            .unwrap_or(word);
        let head = if head.starts_with(|c: char| c.is_ascii_digit()) {
            "0"
        } else {
            head
        };
        let endings = [0, 3, 5, 3, 0][place];
        let ending = move |length: usize| {
            &head[head
                .char_indices()
                .rev()
                .nth(length - 1)
                .map_or(0, |(at, _)| at)..]
        };
        let own =
            (place == Self::REACH).then(|| Self::row(90, &head[..head.ceil_char_boundary(2)]));
        (1..=endings)
            .map(move |length| Self::row(10 * place + length, ending(length)))
            .chain([Self::row(10 * place, head)])
            .chain(own)
    }

    /// The rows for the two tags before a token, and for its capitals and its neighbours' (two bits
    /// each).
    pub fn context_rows(before: [Tag; 2], capitals: [u8; 3]) -> [usize; 3] {
        let [far, near] = before.map(|tag| tag as usize);
        let capitals = capitals
            .iter()
            .fold(usize::from(near == 0), |bits, &capital| {
                bits << 2 | usize::from(capital & 3)
            });
        [
            near,
            TAGS + far * TAGS + near,
            TAGS + TAGS * TAGS + capitals,
        ]
    }

    pub fn sum(&self, rows: impl IntoIterator<Item = usize>) -> TagScores {
        rows.into_iter().fold([0; TAGS], |sum, row| {
            std::array::from_fn(|tag| sum[tag] + i16::from(self.weights[row][tag]))
        })
    }

    pub fn best<T: PartialOrd + Copy>(scores: &[T; TAGS]) -> Tag {
        Tag::ALL[(1..TAGS).fold(0, |best, tag| {
            if scores[tag] > scores[best] {
                tag
            } else {
                best
            }
        })]
    }
}
