//! Misspellings in queries: rare spellings that are a slip away from a far commoner one. They count
//! for the right spelling, and are flagged so that they head no entry and reach no dictionary. What
//! a page has is taken to be right.

use hashbrown::{HashMap, HashSet};
use pinyin::ToPinyin;
use rayon::prelude::*;
use termsift_input::strings::hash;
use termsift_language::{
    fold::is_han,
    general,
    inflection::singulars,
    segment::{Class, JIEBA},
    stop_words::STOP_WORDS,
    word_list::WordList,
};

use crate::{
    candidates::Candidates,
    tokens::{Token, Tokens},
};

/// Only this many of the commonest words can be what was meant.
const COMMONEST: usize = 20_000;
const LENGTHS: std::ops::RangeInclusive<usize> = 3..=24;
/// A word of this many letters is known by itself. A shorter one is a slip away from too many
/// others, so it must also stand beside a word that the right one stands beside.
const LONG: usize = 6;
/// A word of this many letters may have two slips.
const VERY_LONG: usize = 9;
static CONTRASTING: WordList = WordList::new(|words| words.contrasting_parts);
/// The characters with the radicals for gas, stone and metal. They name the elements, many of which
/// sound alike.
const NAME_SUBSTANCES: [std::ops::RangeInclusive<char>; 3] =
    ['气'..='氳', '石'..='礹', '钅'..='镶'];
/// How many times commoner a Chinese term must be than one that sounds the same.
const HOMOPHONE_RATIO: u64 = 5;

/// How a spelling differs from the right one.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Slip {
    /// A letter for another of the same sound, as in fransisco.
    Sound,
    /// Two letters swapped, one doubled or not, or the wrong vowel inside a very long word.
    Fingers,
    /// A letter too many or too few.
    Length,
    /// One letter for another, which is how most pairs of real words differ.
    Letter,
    Two,
    /// Any of those at the first letter.
    Start,
    /// A plural that is a word of its own, as in "gears of wars".
    Plural,
}

impl Slip {
    fn between(wrong: &str, right: &str) -> Option<Self> {
        let distance = strsim::osa_distance(wrong, right);
        let swaps_part = |set: &str| {
            let mut held = set.split('/').filter(|part| wrong.contains(part));
            held.any(|held| {
                set.split('/')
                    .any(|other| wrong.replace(held, other) == right)
            })
        };
        let is_inflection =
            |one: &str, other: &str| singulars(one).iter().any(|singular| singular == other);
        // Other plurals are merged with their singulars.
        if is_inflection(wrong, right) && general::is_mostly_a_name(wrong) {
            return Some(Self::Plural);
        }
        if distance > 2
            || CONTRASTING.iter().any(swaps_part)
            || is_inflection(wrong, right)
            || is_inflection(right, wrong)
        {
            return None;
        }
        let undoubled = |word: &str| {
            word.as_bytes()
                .chunk_by(|a, b| a == b)
                .map(|same| same[0])
                .collect::<Vec<u8>>()
        };
        let mut changed = wrong
            .bytes()
            .zip(right.bytes())
            .filter(|(a, b)| a != b)
            .map(|(a, b)| [a.min(b), a.max(b)]);
        let is_inner_vowel = |pair: [u8; 2]| {
            right.len() >= VERY_LONG && pair.iter().all(|letter| b"aeiou".contains(letter))
        };
        Some(match (distance, changed.next(), changed.next()) {
            (1, Some([b'c', b'k' | b's'] | [b's', b'z']), None) if wrong.len() == right.len() => {
                Self::Sound
            }
            // A prefix makes another term more often than a slip: ethanol and methanol, afferent
            // and efferent.
            (1, ..) if wrong[..1] != right[..1] => Self::Start,
            (2, ..) => return (right.len() >= VERY_LONG).then_some(Self::Two),
            _ if wrong.len() != right.len() && undoubled(wrong) == undoubled(right) => {
                Self::Fingers
            }
            _ if wrong.len() != right.len() => Self::Length,
            (_, _, Some(_)) => Self::Fingers,
            (_, Some(pair), _) if is_inner_vowel(pair) => Self::Fingers,
            _ => Self::Letter,
        })
    }

    /// How many times commoner the right spelling must be.
    fn ratio(self) -> u64 {
        match self {
            Self::Sound => 3,
            Self::Fingers => 5,
            Self::Length => 15,
            Self::Plural => 20,
            Self::Letter => 50,
            Self::Two | Self::Start => 200,
        }
    }
}

#[derive(Clone, Copy)]
struct Correction {
    right: u32,
    slip: Slip,
    needs_neighbour: bool,
}

/// Gives each misspelt word of letters the right one. `people` has how many typed each document,
/// and 0 for one that is no query. Returns the words that are wrong wherever they stand, each with
/// the right one.
pub fn correct_words(
    tokens: &mut Tokens,
    people: &[u32],
    known: &HashSet<&str>,
) -> Vec<(u32, u32)> {
    let typed = |token: &Token| u64::from(people[token.document as usize]);
    let mut counts = vec![0; tokens.classes.len()];
    let mut is_right = tokens.among(&STOP_WORDS);
    let is_stopped = is_right.clone();
    for token in &tokens.all[1..] {
        counts[token.word as usize] += typed(token);
        is_right[token.word as usize] |= typed(token) == 0;
    }
    known
        .iter()
        .filter_map(|word| tokens.words.find(word))
        .for_each(|word| is_right[word as usize] = true);
    let corrections = find_corrections(tokens, &counts, &is_right, &is_stopped);

    let mut is_watched = vec![false; counts.len()];
    for (&wrong, correction) in corrections
        .iter()
        .filter(|(_, correction)| correction.needs_neighbour)
    {
        is_watched[wrong as usize] = true;
        is_watched[correction.right as usize] = true;
    }
    // The nearest content word on either side, with one stop word between at most, as in "gears of
    // war".
    let pairs_at = |tokens: &Tokens, at: usize, word: u32| {
        let before = tokens.all[..at]
            .iter()
            .rev()
            .take(2)
            .find(|token| !is_stopped[token.word as usize]);
        let after = tokens.all[at + 1..]
            .iter()
            .take(2)
            .find(|token| !is_stopped[token.word as usize]);
        let [before, after] = [before, after]
            .map(|token| Some(token.filter(|token| tokens.class(token).is_word())?.word));
        [
            before.map(|before| [before, word]),
            after.map(|after| [word, after]),
        ]
        .into_iter()
        .flatten()
    };
    let mut pairs: HashMap<[u32; 2], u64> = HashMap::new();
    for (at, token) in tokens
        .all
        .iter()
        .enumerate()
        .filter(|(_, token)| is_watched[token.word as usize])
    {
        pairs_at(tokens, at, token.word)
            .for_each(|pair| *pairs.entry(pair).or_default() += typed(token));
    }
    for at in 1..tokens.all.len() {
        let wrong = tokens.all[at].word;
        let Some(&Correction {
            right,
            slip,
            needs_neighbour,
        }) = corrections.get(&wrong)
        else {
            continue;
        };
        let count = |pair| pairs.get(&pair).copied().unwrap_or(0);
        let is_commoner = |(right, wrong)| count(right) >= slip.ratio() * count(wrong).max(1);
        if !needs_neighbour
            || pairs_at(tokens, at, right)
                .zip(pairs_at(tokens, at, wrong))
                .any(is_commoner)
        {
            tokens.all[at].word = right;
            tokens.all[at].flags |= Token::MISSPELT;
        }
    }
    let always = corrections
        .into_iter()
        .filter(|(_, correction)| !correction.needs_neighbour);
    always
        .map(|(wrong, correction)| (wrong, correction.right))
        .collect()
}

fn find_corrections(
    tokens: &Tokens,
    counts: &[u64],
    is_right: &[bool],
    is_stopped: &[bool],
) -> HashMap<u32, Correction> {
    let is_plain = |word: &str| {
        LENGTHS.contains(&word.len()) && word.bytes().all(|byte| byte.is_ascii_lowercase())
    };
    let mut words: Vec<u32> = (0..counts.len() as u32).collect();
    words.retain(|&word| {
        counts[word as usize] > 0 && !is_stopped[word as usize] && is_plain(tokens.word(word))
    });
    words.par_sort_unstable_by_key(|&word| {
        (std::cmp::Reverse(counts[word as usize]), tokens.word(word))
    });

    // Two words that are a slip apart become the same when each loses a letter or none.
    let mut by_remainder: HashMap<u64, Vec<usize>> = HashMap::new();
    let common = words
        .iter()
        .take(COMMONEST)
        .take_while(|&&word| counts[word as usize] >= Slip::Sound.ratio());
    for (place, &word) in common.enumerate() {
        remainders(tokens.word(word))
            .into_iter()
            .for_each(|key| by_remainder.entry(key).or_default().push(place));
    }
    let correction = |&wrong: &u32| {
        let text = tokens.word(wrong);
        let is_word = general::is_listed(text);
        let mut near: Vec<usize> = remainders(text)
            .iter()
            .filter_map(|key| by_remainder.get(key))
            .flatten()
            .copied()
            .collect();
        near.sort_unstable();
        near.dedup();
        let found = near
            .into_iter()
            .map(|place| words[place])
            .find_map(|right| {
                let times = counts[right as usize] / counts[wrong as usize];
                let slip = (times >= 1 && right != wrong)
                    .then(|| Slip::between(text, tokens.word(right)))??;
                let needs_neighbour = is_word || text.len() < LONG;
                // A real word has other uses, so only the counts beside the neighbour decide.
                let is_likely = if is_word {
                    matches!(slip, Slip::Sound | Slip::Fingers | Slip::Plural)
                } else {
                    times >= slip.ratio()
                };
                is_likely.then_some(Correction {
                    right,
                    slip,
                    needs_neighbour,
                })
            });
        Some((wrong, found?))
    };
    let suspects = words
        .par_iter()
        .filter(|&&word| !is_right[word as usize] && tokens.word(word).len() > 3);
    let found: Vec<(u32, Correction)> = suspects.filter_map(correction).collect();

    // The commoner words come first, so a misspelling of a misspelling is led on to the right word.
    let mut corrections: HashMap<u32, Correction> = HashMap::new();
    for (wrong, mut correction) in found {
        if let Some(further) = corrections
            .get(&correction.right)
            .filter(|further| !further.needs_neighbour)
        {
            correction.right = further.right;
        }
        corrections.insert(wrong, correction);
    }
    corrections
}

/// The hashes of a word and of what is left of it without any one letter, or, if it is very long,
/// any two.
fn remainders(word: &str) -> Vec<u64> {
    let without = |letters: &[u8], at: usize| [&letters[..at], &letters[at + 1..]].concat();
    let mut keys = vec![hash(word)];
    for first in 0..word.len() {
        let shorter = without(word.as_bytes(), first);
        if word.len() >= VERY_LONG {
            keys.extend((first..shorter.len()).map(|second| hash(without(&shorter, second))));
        }
        keys.push(hash(shorter));
    }
    keys
}

/// Flags the wrong character of each Chinese candidate that sounds like a far commoner one, as
/// 寻麻疹 does like 荨麻疹. Returns pairs of the right candidate and the wrong one.
pub fn flag_homophones(
    tokens: &mut Tokens,
    candidates: &Candidates,
    people: &[u32],
    is_known: &[bool],
) -> Vec<(usize, usize)> {
    let typed = |candidate: usize| {
        candidates
            .spans(candidate)
            .iter()
            .map(|&span| u64::from(people[tokens.document(span)]))
    };
    let sound = |candidate: usize| {
        let key = candidates.keys.get(candidate);
        let syllables = key.chars().map(|c| {
            Some(c)
                .filter(|&c| is_han(c))?
                .to_pinyin()
                .map(|sound| sound.plain())
        });
        let syllables: Vec<&str> = syllables.collect::<Option<_>>()?;
        (syllables.len() > 2).then(|| {
            (
                hash(syllables.join(" ")),
                typed(candidate).sum::<u64>(),
                candidate,
            )
        })
    };
    let mut sounds: Vec<(u64, u64, usize)> = (0..candidates.len())
        .into_par_iter()
        .filter_map(sound)
        .collect();
    sounds.par_sort_unstable();

    let mut pairs = Vec::new();
    let mut wrong_tokens = Vec::new();
    for alike in sounds.chunk_by(|a, b| a.0 == b.0) {
        let [others @ .., (_, most, right)] = alike else {
            continue;
        };
        for &(_, count, wrong) in others {
            let [key, right_key] = [wrong, *right].map(|candidate| candidates.keys.get(candidate));
            let is_only_typed = typed(wrong).all(|people| people > 0);
            if HOMOPHONE_RATIO * count > *most
                || !is_only_typed
                || is_known[wrong]
                || JIEBA.has_word(key)
            {
                continue;
            }
            let mut changed = key.chars().zip(right_key.chars()).filter(|(a, b)| a != b);
            let (Some((character, _)), None) = (changed.next(), changed.next()) else {
                continue;
            };
            if NAME_SUBSTANCES
                .iter()
                .any(|characters| characters.contains(&character))
            {
                continue;
            }
            // A character that makes a word with its neighbour may well have been meant.
            let is_wrong = |&at: &usize| {
                tokens.class(&tokens.all[at]) == Class::Han
                    && tokens.word(tokens.all[at].word).chars().eq([character])
            };
            let found = candidates
                .spans(wrong)
                .iter()
                .map(|span| span.range().find(is_wrong));
            if let Some(found) = found.collect::<Option<Vec<usize>>>() {
                wrong_tokens.extend(found);
                pairs.push((*right, wrong));
            }
        }
    }
    wrong_tokens
        .into_iter()
        .for_each(|at| tokens.all[at].flags |= Token::MISSPELT);
    pairs
}
