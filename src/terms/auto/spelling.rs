//! A candidate's spelling as hashed features: its edge words, its characters and its endings.

use super::model::Linear;
use crate::text::{fold::is_han, strings::hash, tag::Tag};

fn slot(kind: u64, value: u64) -> u32 {
    ((value ^ kind << 56).wrapping_mul(0x9E37_79B9_7F4A_7C15) >> 32) as u32 % Linear::SIZE as u32
}

/// The features of the characters of a folded term, which lists of terms can teach.
pub fn of_characters(key: &str, features: &mut Vec<u32>) {
    // Letters and digits in Chinese terms are too many to learn one by one.
    let class =
        |c: char| if is_han(c) { c as u64 } else { u64::from(c.is_alphabetic()) + 2 * u64::from(c.is_numeric()) + 1 };
    let (mut first, mut last) = (key.chars().map(class), key.chars().rev().map(class));
    let mut next = |from_end: bool| if from_end { last.next() } else { first.next() }.unwrap_or(0);
    let (a, b, z, y, x) = (next(false), next(false), next(true), next(true), next(true));
    let length = key.chars().count().min(8) as u64;
    features.extend([
        slot(0, 0),
        slot(1, a),
        slot(2, a << 21 | b),
        slot(3, z),
        slot(4, y << 21 | z),
        slot(5, y),
        slot(6, length),
    ]);
    features.extend([slot(7, z << 21 | length.min(3)), slot(8, x)]);
    features.extend(key.chars().filter(|&c| is_han(c)).map(|c| slot(9, c as u64)));
}

/// All the features of a candidate, given its words and their tags. Those of `of_characters` come first, and their
/// number is returned.
pub fn of_candidate<'a>(
    key: &str,
    words: impl ExactSizeIterator<Item = (&'a str, Tag)>,
    features: &mut Vec<u32>,
) -> usize {
    features.clear();
    of_characters(key, features);
    let (of_characters, last) = (features.len(), words.len() - 1);
    let mut tags = 1u64;
    for (at, (word, tag)) in words.enumerate() {
        // Alone, first, inside or last.
        let place = if last == 0 { 0 } else { 1 + u64::from(at > 0) + u64::from(at == last) };
        tags = tags << 4 | tag as u64;
        features.extend([slot(10 + place, hash(word)), slot(14, hash(word)), slot(15 + place, tag as u64)]);
        if !word.starts_with(is_han) {
            let endings = [2, 3, 4].map(|length| &word[word.floor_char_boundary(word.len().saturating_sub(length))..]);
            features.extend(endings.map(|ending| slot(20 + place, hash(ending))));
        }
    }
    features.push(slot(24, tags));
    of_characters
}
