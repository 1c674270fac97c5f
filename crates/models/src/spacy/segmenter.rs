//! Splits Chinese into words as pkuseg does: the CRF proposes them, and neighbours that spell a
//! word of its dictionary are joined.

use hashbrown::HashSet;
use serde::de::IgnoredAny;
use termsift_input::error::Result;

use super::{
    crf::{Crf, Key},
    folder::{Folder, ensure},
    lexeme::Token,
    pieces::runs,
};

pub struct Segmenter {
    crf: Crf,
    dictionary: Dictionary,
}

impl Segmenter {
    pub fn load(folder: &Folder) -> Result<Self> {
        let (crf, dictionary) = rayon::join(|| Crf::load(folder), || Dictionary::load(folder));
        Ok(Segmenter {
            crf: crf?,
            dictionary: dictionary?,
        })
    }

    pub fn split(&self, text: &str) -> Vec<Token> {
        let mut tokens = Vec::new();
        for (offset, run) in runs(text) {
            let boundaries = self.dictionary.join(run, self.crf.boundaries(run));
            tokens.extend(
                boundaries
                    .array_windows()
                    .map(|[start, end]| Token::from(offset + start..offset + end)),
            );
        }
        tokens
    }
}

#[derive(Default)]
struct Dictionary {
    /// Words that are always joined.
    common: HashSet<Key>,
    /// Words that are joined unless all their parts are words too.
    other: HashSet<Key>,
}

impl Dictionary {
    fn load(folder: &Folder) -> Result<Self> {
        folder.read("tokenizer/pkuseg_processors", |bytes| {
            let (user_words, enabled, common, other): (
                Option<Vec<IgnoredAny>>,
                bool,
                Vec<Key>,
                Vec<Key>,
            ) = rmp_serde::from_slice(bytes)?;
            ensure(
                user_words.is_none_or(|words| words.is_empty()),
                "it has a user dictionary",
            )?;
            let dictionary = Dictionary {
                common: HashSet::from_iter(common),
                other: HashSet::from_iter(other),
            };
            Ok(if enabled {
                dictionary
            } else {
                Dictionary::default()
            })
        })
    }

    /// Joins runs of seven words, then of six, and so on, each time from left to right.
    fn join(&self, text: &str, mut boundaries: Vec<usize>) -> Vec<usize> {
        let key = |start: usize, end: usize| Key::of(&text[start..end]);
        let is_word = |&[start, end]: &[usize; 2]| {
            self.common.contains(&key(start, end)) || self.other.contains(&key(start, end))
        };
        for parts in (2..=7).rev() {
            let mut kept = 0;
            let mut at = 0;
            while at < boundaries.len() {
                let joins = boundaries.get(at..=at + parts).is_some_and(|run| {
                    let whole = key(run[0], run[parts]);
                    self.common.contains(&whole)
                        || self.other.contains(&whole) && !run.array_windows().all(is_word)
                });
                boundaries[kept] = boundaries[at];
                kept += 1;
                at += if joins { parts } else { 1 };
            }
            boundaries.truncate(kept);
        }
        boundaries
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn parts_are_joined_unless_each_is_a_word_of_its_own() {
        let other = ["abc", "de", "d", "e", "fg", "f", "g"].map(Key::of).into();
        let dictionary = Dictionary {
            common: [Key::of("fg")].into(),
            other,
        };
        assert_eq!(
            dictionary.join("abcdefg", (0..=7).collect()),
            [0, 3, 4, 5, 7]
        );
    }
}
