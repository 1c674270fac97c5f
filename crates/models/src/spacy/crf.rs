//! pkuseg's conditional random field, which tags each character of a Chinese text as a word's first
//! or a later one. Its features are the characters nearby and the known words that start or end
//! there.

use std::io::Cursor;

use hashbrown::{HashMap, HashSet};
use serde::{Deserialize, Deserializer};
use termsift_input::error::Result;

use super::{
    arrays::{Array, Entries},
    folder::{Folder, ensure},
    layers::{add, best},
};

/// A string known by its hash alone, so that a million of them load without an allocation each.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Key(u64);

impl Key {
    pub fn of(text: impl AsRef<[u8]>) -> Key {
        Key(xxhash_rust::xxh3::xxh3_64(text.as_ref()))
    }
}

impl<'de> Deserialize<'de> for Key {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> std::result::Result<Self, D::Error> {
        <&[u8]>::deserialize(deserializer).map(Key::of)
    }
}

const TAGS: usize = 5;
/// The lengths, in characters, of the words that features name.
const WORD_LENGTHS: [usize; 5] = [2, 3, 4, 5, 6];

#[derive(Deserialize)]
struct Features {
    unigram: Vec<Key>,
    feature_to_idx: Entries<Key, u32>,
    tag_to_idx: Entries<String, usize>,
}

pub struct Crf {
    words: HashSet<Key>,
    features: HashMap<Key, u32>,
    /// A row of `TAGS` weights for each feature, then one for each tag, with the weight of each tag
    /// before it.
    weights: Vec<f32>,
    starts_word: [bool; TAGS],
}

impl Crf {
    pub fn load(folder: &Folder) -> Result<Self> {
        let (crf, weights) = rayon::join(
            || {
                folder.read("tokenizer/pkuseg_model/features.msgpack", |bytes| {
                    let Features {
                        unigram,
                        feature_to_idx: Entries(features),
                        tag_to_idx: Entries(tags),
                    } = rmp_serde::from_slice(bytes)?;
                    let numbered = features
                        .iter()
                        .all(|&(_, row)| (row as usize) < features.len());
                    ensure(
                        numbered && tags.len() == TAGS,
                        "the features or tags are not pkuseg's",
                    )?;
                    let starts_word = std::array::from_fn(|tag| {
                        tags.iter()
                            .any(|(name, at)| *at == tag && name.contains('B'))
                    });
                    let rows = features.len() + TAGS;
                    Ok((
                        rows,
                        HashSet::from_iter(unigram),
                        HashMap::from_iter(features),
                        starts_word,
                    ))
                })
            },
            || {
                folder.read("tokenizer/pkuseg_model/weights.npz", |bytes| {
                    Array::from_npy(zip::ZipArchive::new(Cursor::new(bytes))?.by_name("w.npy")?)
                })
            },
        );
        let (rows, words, features, starts_word) = crf?;
        let weights = weights?.values;
        if weights.len() != rows * TAGS {
            return Err(folder.fault(
                "tokenizer/pkuseg_model/weights.npz",
                "the weights do not fit the features",
            ));
        }
        Ok(Crf {
            words,
            features,
            weights,
            starts_word,
        })
    }

    /// Where the words of `text` start, and then where it ends.
    pub fn boundaries(&self, text: &str) -> Vec<usize> {
        let transitions = &self.weights[self.weights.len() - TAGS * TAGS..];
        let tags = viterbi(&self.scores(text), transitions);
        let starts = text
            .char_indices()
            .zip(tags)
            .filter(|&((at, _), tag)| at == 0 || self.starts_word[tag]);
        starts.map(|((at, _), _)| at).chain([text.len()]).collect()
    }

    /// Each character's score for each tag.
    fn scores(&self, text: &str) -> Vec<[f32; TAGS]> {
        let mut folded = String::new();
        let mut offsets = vec![0];
        for character in text.chars() {
            fold(character, &mut folded);
            offsets.push(folded.len());
        }
        let count = offsets.len() - 1;
        let slice = |start: usize, length: usize| {
            Some(&folded[offsets[start]..*offsets.get(start + length)?])
        };
        // The known words of each length that start at each offset, and that end there.
        let starting: Vec<[Option<&str>; 5]> = (0..=count)
            .map(|start| {
                WORD_LENGTHS.map(|length| {
                    slice(start, length).filter(|word| self.words.contains(&Key::of(word)))
                })
            })
            .collect();
        let ending = |end: usize| {
            std::array::from_fn(|nth| starting[end.checked_sub(WORD_LENGTHS[nth])?][nth])
        };

        let mut found = Found::default();
        let score = |at: usize| {
            let near = |by: isize| {
                at.checked_add_signed(by)
                    .filter(|&at| at < count)
                    .and_then(|at| slice(at, 1))
            };
            found.keys.clear();
            found.note(&["$$"], 1);
            for (name, by) in [
                ("c-2.", -2),
                ("c-1.", -1),
                ("c.", 0),
                ("c1.", 1),
                ("c2.", 2),
            ] {
                if let Some(character) = near(by) {
                    found.note(&[name, character], 1);
                }
            }
            for (name, by) in [("c-2c-1.", -2), ("c-1c.", -1), ("cc1.", 0)] {
                if let (Some(left), Some(right)) = (near(by), near(by + 1)) {
                    found.note(&[name, left, ".", right], 1);
                }
            }
            for (name, words) in [("w-1.", ending(at + 1)), ("w1.", starting[at])] {
                words
                    .into_iter()
                    .flatten()
                    .for_each(|word| found.note(&[name, word], 1));
            }
            for (name, boundary) in [("ww.l.", at), ("ww.r.", at + 1)] {
                for (left, lefts) in tally(ending(boundary)) {
                    tally(starting[boundary]).for_each(|(right, rights)| {
                        found.note(&[name, left, "*", right], lefts * rights)
                    });
                }
            }
            self.weigh(&found.keys)
        };
        (0..count).map(score).collect()
    }

    fn weigh(&self, keys: &[(Key, usize)]) -> [f32; TAGS] {
        let rows = self.weights.as_chunks::<TAGS>().0;
        let mut total = [0.0; TAGS];
        for (key, times) in keys {
            if let Some(&row) = self.features.get(key) {
                add(
                    &mut total,
                    &rows[row as usize].map(|weight| weight * *times as f32),
                );
            }
        }
        total
    }
}

/// One character's features, each with how often it counts. They are looked up together, so that
/// the cache misses overlap.
#[derive(Default)]
struct Found {
    keys: Vec<(Key, usize)>,
    name: String,
}

impl Found {
    fn note(&mut self, parts: &[&str], times: usize) {
        self.name.clear();
        parts.iter().for_each(|part| self.name.push_str(part));
        self.keys.push((Key::of(&self.name), times));
    }
}

/// Each known word once, and a placeholder for all the lengths that have none.
fn tally(words: [Option<&str>; 5]) -> impl Iterator<Item = (&str, usize)> {
    let missing = words.iter().filter(|word| word.is_none()).count();
    words
        .into_iter()
        .flatten()
        .map(|word| (word, 1))
        .chain([("**noWord", missing)])
}

/// Writes a character as the model saw it in training. That left out the full-width ｊ.
fn fold(character: char, folded: &mut String) {
    match character {
        '-' | '.' | '_' | ',' | '|' | '/' | '*' | ':' => folded.push('&'),
        '0'..='9' | '０'..='９' | '％' => folded.push_str("**Num"),
        '零' | '二' | '三' | '四' | '五' | '六' | '七' | '八' | '九' | '十' | '千' | '万'
        | '亿' | '兆' | '几' => folded.push_str("**Num"),
        'Ａ'..='Ｚ' | 'ａ'..='ｉ' | 'ｋ'..='ｚ' | '／' | '・' | '－' => {
            folded.push_str("**Letter")
        }
        _ => folded.push(character),
    }
}

/// The tags with the greatest sum of scores and of `transitions[next * TAGS + tag]`.
fn viterbi(scores: &[[f32; TAGS]], transitions: &[f32]) -> Vec<usize> {
    let mut successors = vec![[0; TAGS]; scores.len()];
    // The best sum from a character to the end, for each of its tags.
    let mut totals: Option<[f64; TAGS]> = None;
    for (score, successor) in scores.iter().zip(&mut successors).rev() {
        totals = Some(std::array::from_fn(|tag| {
            let onward = totals.map_or(0.0, |totals| {
                let through =
                    |next: usize| totals[next] + f64::from(transitions[next * TAGS + tag]);
                successor[tag] = best((0..TAGS).rev().map(|next| (next, through(next))));
                through(successor[tag])
            });
            f64::from(score[tag]) + onward
        }));
    }
    let mut tag = best(totals.into_iter().flatten().enumerate());
    successors
        .iter()
        .map(|successor| {
            let next = successor[tag];
            std::mem::replace(&mut tag, next)
        })
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_transition_can_outweigh_a_characters_own_score() {
        let scores = [[1.0, 0.0, 0.0, 0.0, 0.0], [0.0, 2.0, 1.0, 0.0, 0.0]];
        let mut transitions = [0.0; TAGS * TAGS];
        assert_eq!(viterbi(&scores, &transitions), [0, 1]);
        transitions[2 * TAGS] = 3.0;
        assert_eq!(viterbi(&scores, &transitions), [0, 2]);
    }

    #[test]
    fn words_start_where_character_and_word_features_say() {
        let features = [
            ("$$", [0.0, 1.0]),
            ("w1.价格", [2.0, 0.0]),
            ("c-1c.格.**Num", [2.0, 0.0]),
        ];
        let mut weights: Vec<f32> = features
            .iter()
            .flat_map(|&(_, [first, later])| [first, 0.0, later, 0.0, 0.0])
            .collect();
        weights.extend([0.0; TAGS * TAGS]);
        let features = features
            .iter()
            .map(|(name, _)| Key::of(name))
            .zip(0..)
            .collect();
        let crf = Crf {
            words: [Key::of("价格")].into(),
            features,
            weights,
            starts_word: [true, true, false, false, false],
        };
        assert_eq!(crf.boundaries("物品价格25"), [0, 6, 12, 14]);
    }
}
