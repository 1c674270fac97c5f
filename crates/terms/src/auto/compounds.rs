//! Compounds that a text writes in several ways: with a hyphen, with a space, or solid. Every use
//! is given the tokens of the commonest way, so that they count as one, inside longer terms too.

use std::{collections::BTreeMap, ops::Range};

use hashbrown::HashMap;
use termsift_language::{segment::Class, stop_words::STOP_WORDS, tag::Tag, word_list::WordList};

use crate::tokens::{Token, Tokens};

static NEED_HYPHEN: WordList = WordList::new(|words| words.need_hyphen);
static PREFIXES: WordList = WordList::new(|words| words.compound_prefixes);
const SHORTEST_WORD: usize = 3;
const LONGEST_WORD: usize = 40;

/// The ways of writing one compound.
#[derive(Default)]
struct Compound {
    /// Those that are one token: solid, or with hyphens.
    words: Vec<u32>,
    /// The uses of those that are several, by their words.
    spaced: BTreeMap<Vec<u32>, Vec<usize>>,
}

/// A way in which a word might also be written with spaces.
struct Opening {
    parts: Vec<u32>,
    compound: usize,
    /// A hyphen shows that the parts are words. Without one, they might only happen to spell this
    /// one.
    has_hyphen: bool,
}

pub fn merge(tokens: &mut Tokens, texts: &[&str], is_query: impl Fn(usize) -> bool) {
    let counts = tokens.word_counts();
    let mut compounds = group_words(tokens, &counts);
    find_spaced(tokens, &counts, &mut compounds, is_query);

    let mut renamed: Vec<u32> = (0..counts.len() as u32).collect();
    let mut opened: HashMap<u32, Vec<Token>> = HashMap::new();
    let mut joins: Vec<(Range<usize>, u32, Tag)> = Vec::new();
    for Compound { words, spaced } in &compounds {
        // Ties go by the text, since the numbers of words depend on the order of the documents.
        let word = words
            .iter()
            .copied()
            .max_by_key(|&word| (counts[word as usize], tokens.word(word)));
        let Some(word) = word else { continue };
        let spaced_uses = spaced
            .iter()
            .max_by_key(|(parts, uses)| (uses.len(), tokens.word(parts[0])));
        match spaced_uses.filter(|(_, uses)| uses.len() >= counts[word as usize] as usize) {
            Some((parts, uses)) => {
                let example = &tokens.all[uses[0]..uses[0] + parts.len()];
                opened.extend(words.iter().map(|&word| (word, example.to_vec())));
            }
            None => {
                words
                    .iter()
                    .for_each(|&other| renamed[other as usize] = word);
                for (parts, uses) in spaced {
                    joins.extend(uses.iter().map(|&at| {
                        (
                            at..at + parts.len(),
                            word,
                            tokens.all[at + parts.len() - 1].tag,
                        )
                    }));
                }
            }
        }
    }
    tokens
        .all
        .iter_mut()
        .for_each(|token| token.word = renamed[token.word as usize]);
    joins.sort_unstable_by_key(|(run, ..)| (run.start, run.end));
    joins.dedup_by(|later, earlier| later.0.start < earlier.0.end);
    tokens.join_runs(joins);
    tokens.split_words(texts, &opened);
}

/// The words of letters, by what they spell without their hyphens.
fn group_words(tokens: &Tokens, counts: &[u32]) -> Vec<Compound> {
    let mut compounds: Vec<Compound> = Vec::new();
    let mut by_letters: HashMap<String, usize> = HashMap::new();
    for (text, word) in tokens.words.strings().iter().zip(0u32..) {
        let is_word =
            counts[word as usize] > 0 && tokens.classes[word as usize] == Class::Alphabetic;
        if !is_word || !(SHORTEST_WORD..=LONGEST_WORD).contains(&text.len()) || !text.is_ascii() {
            continue;
        }
        let letters = if may_be_solid(text) {
            text.replace(['-', ' '], "")
        } else {
            text.into()
        };
        let place = *by_letters.entry(letters).or_insert(compounds.len());
        compounds.resize_with(compounds.len().max(place + 1), Compound::default);
        compounds[place].words.push(word);
    }
    compounds
}

fn may_be_solid(word: &str) -> bool {
    let parts_numbers = |around: &[u8]| {
        around[1] == b'-' && around[0].is_ascii_digit() && around[2].is_ascii_digit()
    };
    word.contains(['-', ' '])
        // Co-Al is no coal.
        && (word.split(['-', ' ']).any(|part| part.len() > 2) || word.ends_with(|c: char| c.is_ascii_digit()))
        && !word.as_bytes().windows(3).any(parts_numbers)
        && !NEED_HYPHEN.has(word)
}

/// Adds the uses with spaces.
fn find_spaced(
    tokens: &Tokens,
    counts: &[u32],
    compounds: &mut [Compound],
    is_query: impl Fn(usize) -> bool,
) {
    let is_stopped = tokens.among(&STOP_WORDS);
    let is_prefix = tokens.among(PREFIXES.as_str());
    let mut openings: HashMap<[u32; 2], Vec<Opening>> = HashMap::new();
    let mut may_start = vec![false; counts.len()];
    for (compound, word) in compounds
        .iter()
        .zip(0..)
        .flat_map(|(one, at)| one.words.iter().map(move |&word| (at, word)))
    {
        let text = tokens.word(word);
        for parts in ways_to_open(text) {
            let parts = parts.iter().map(|part| {
                tokens
                    .words
                    .find(part)
                    .filter(|&part| counts[part as usize] > 0)
            });
            let Some(parts) = parts.collect::<Option<Vec<u32>>>() else {
                continue;
            };
            if !is_stopped[parts[0] as usize] && !is_stopped[parts[parts.len() - 1] as usize] {
                may_start[parts[0] as usize] = true;
                let opening = Opening {
                    compound,
                    has_hyphen: text.contains('-'),
                    parts,
                };
                openings
                    .entry([opening.parts[0], opening.parts[1]])
                    .or_default()
                    .push(opening);
            }
        }
    }

    for (at, [first, second]) in tokens.all.array_windows().enumerate() {
        if !may_start[first.word as usize] || !second.is(Token::SPACED) || first.is(Token::PLURAL) {
            continue;
        }
        let is_used = |opening: &&Opening| {
            let Some(run) = tokens.all.get(at..at + opening.parts.len()) else {
                return false;
            };
            // A black bird need be no blackbird, but a data set is a dataset.
            let is_compound = (first.tag.is_nominal()
                && (second.tag.is_nominal() || second.tag == Tag::Number))
                || is_prefix[first.word as usize]
                || is_query(first.document as usize);
            run.iter()
                .map(|token| token.word)
                .eq(opening.parts.iter().copied())
                && run[1..].iter().all(|token| token.is(Token::SPACED))
                && (opening.has_hyphen || is_compound)
        };
        if let Some(opening) = openings
            .get(&[first.word, second.word])
            .into_iter()
            .flatten()
            .find(is_used)
        {
            compounds[opening.compound]
                .spaced
                .entry(opening.parts.clone())
                .or_default()
                .push(at);
        }
    }
}

/// A word's parts: at all of its hyphens or at one, or, if it has none, at any place that leaves
/// two likely words.
fn ways_to_open(word: &str) -> Vec<Vec<&str>> {
    let starts_with_digit = |text: &str| text.starts_with(|c: char| c.is_ascii_digit());
    if starts_with_digit(word) {
        return Vec::new();
    }
    if word.contains('-') {
        let at_one = word
            .match_indices('-')
            .map(|(at, _)| vec![&word[..at], &word[at + 1..]]);
        return [word.split('-').collect()]
            .into_iter()
            .chain(at_one)
            .collect();
    }
    let is_likely = |(first, second): &(&str, &str)| {
        let is_number = second.bytes().all(|byte| byte.is_ascii_digit());
        let fits = if is_number {
            first.len() > 1
        } else {
            second.len() > 2 && !starts_with_digit(second)
        };
        fits && first.bytes().all(|byte| byte.is_ascii_alphabetic())
    };
    (1..word.len())
        .map(|at| word.split_at(at))
        .filter(is_likely)
        .map(|(first, second)| vec![first, second])
        .collect()
}
