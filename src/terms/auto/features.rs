//! What the model sees of one candidate. No feature names a field: each is a count, a rate or a contrast with the
//! language at large, so what is learned in one field carries over to others.

use hashbrown::HashMap;
use rayon::prelude::*;

use super::{model::Linear, spelling};
use crate::{
    terms::{
        candidates::Candidates,
        tokens::{Span, Token, Tokens, fingerprint},
    },
    text::{
        fold::is_han,
        general,
        segment::Class,
        tag::{TAGS, Tag},
    },
};

pub const WIDTH: usize = 98;
/// Where the two judges of spelling stand in a row.
pub const SPELLING: usize = WIDTH - 2;
/// Where the number of words, the share of Chinese characters and the rate of a capital in mid-sentence stand. The
/// rate of a capital on every word follows the last.
pub const WORDS: usize = 18;
pub const HAN_SHARE: usize = 20;
pub const CAPITALISED: usize = 61;
/// Where the number of longer candidates that end in it stands, the logarithms of its first word's rate in general
/// text and of how much commoner it is here, and the rate at which its last word is a noun.
pub const HEADED: usize = 17;
pub const GENERAL: usize = 28;
pub const CONTRAST: usize = 33;
pub const NOUN: usize = 53;
/// A frequent candidate is judged on this many of its occurrences, evenly spread.
const SAMPLE: usize = 128;
/// An occurrence within this many tokens of the last is part of a burst.
const BURST: u32 = 150;

/// What it means for a word to stand beside a candidate.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Plain,
    LineEnd,
    Stop,
    /// 、 and the words for "and" and "or".
    List,
    Opening,
    Closing,
    Quote,
    /// 的 and "of".
    Genitive,
    Article,
    Connector,
    /// A lone Chinese character, which is often a scrap of a longer word.
    Character,
}

const ROLES: usize = Role::Character as usize + 1;

impl Role {
    fn of(word: &str, class: Class) -> Self {
        match word {
            "\n" => Self::LineEnd,
            "、" | "和" | "与" | "及" | "或" | "等" | "以及" | "and" | "or" => Self::List,
            "(" | "[" | "【" => Self::Opening,
            ")" | "]" | "】" => Self::Closing,
            "\"" | "'" | "《" | "》" | "「" | "」" => Self::Quote,
            "的" | "of" => Self::Genitive,
            "the" | "a" | "an" => Self::Article,
            _ if class == Class::Break => Self::Stop,
            _ if class == Class::Connector => Self::Connector,
            _ if class == Class::Han && word.chars().nth(1).is_none() => Self::Character,
            _ => Self::Plain,
        }
    }
}

pub struct Word {
    pub count: f32,
    pub role: Role,
    /// Logarithms of occurrences in a million words of general text, and of how many more this corpus has.
    general: f32,
    contrast: f32,
    /// For a word of letters, how much commoner it is with a capital in general text.
    name: f32,
    /// How many candidates of several words it starts and ends.
    starts: f32,
    ends: f32,
}

/// Counts over the whole corpus, from which each candidate's features follow.
pub struct Survey<'a> {
    pub tokens: &'a Tokens,
    pub candidates: &'a Candidates,
    pub words: Vec<Word>,
    /// Each candidate's longest beginning and longest ending that are candidates too.
    pub parts: Vec<[Option<u32>; 2]>,
    /// How many candidates start and end with each one.
    nested: Vec<[u32; 2]>,
    characters: HashMap<char, Character>,
    log_millions: f32,
}

#[derive(Clone, Copy, Default)]
struct Character {
    general: f32,
    contrast: f32,
    /// How many of the corpus's words end in it.
    ends: f32,
}

impl<'a> Survey<'a> {
    pub fn new(tokens: &'a Tokens, candidates: &'a Candidates) -> Self {
        let counts = tokens.word_counts();
        let total: f32 = counts
            .iter()
            .zip(&tokens.classes)
            .filter(|(_, class)| class.is_word())
            .map(|(&count, _)| count as f32)
            .sum();
        let log_millions = (total.max(1.0) / 1e6).ln();
        let describe = |(word, &count): (usize, &u32)| {
            let (text, class) = (tokens.word(word as u32), tokens.classes[word]);
            // A compound with hyphens is as rare as its rarest part.
            let parts = text.split(['-', ' ']).filter(|part| !part.is_empty()).map(general::log_frequency);
            let general = if class.is_word() { parts.fold(f32::MAX, f32::min) } else { 8.0 };
            let name =
                if class == Class::Alphabetic { general::as_name(text) - general::as_written(text) } else { 0.0 };
            let contrast = (count.max(1) as f32).ln() - log_millions - general;
            Word { count: count as f32, role: Role::of(text, class), general, contrast, name, starts: 0.0, ends: 0.0 }
        };
        let mut words: Vec<Word> = counts.par_iter().enumerate().map(describe).collect();

        let mut characters: HashMap<char, Character> = HashMap::new();
        for (text, word) in tokens.words.strings().iter().zip(&words).filter(|(text, _)| text.starts_with(is_han)) {
            // The general text of a character is that of the corpus's words which hold it.
            for c in text.chars() {
                let character = characters.entry(c).or_default();
                character.contrast += word.count;
                character.general += word.general.exp();
            }
            if let Some(last) = text.chars().next_back() {
                characters.entry(last).or_default().ends += 1.0;
            }
        }
        for (c, character) in &mut characters {
            character.contrast = character.contrast.max(1.0).ln() - log_millions - character.general.ln();
            character.general = general::log_frequency(c.encode_utf8(&mut [0; 4]));
        }

        let spelled = |candidate: usize| tokens.of(candidates.spans(candidate)[0]);
        let prints: Vec<u64> =
            (0..candidates.len()).into_par_iter().map(|candidate| fingerprint(spelled(candidate))).collect();
        let by_words: HashMap<u64, u32> = prints.into_iter().zip(0..).collect();
        let parts = (0..candidates.len()).into_par_iter().map(|candidate| {
            let all = spelled(candidate);
            let find = |part: &[Token]| by_words.get(&fingerprint(part)).copied();
            [
                (1..all.len()).rev().find_map(|end| find(&all[..end])),
                (1..all.len()).find_map(|start| find(&all[start..])),
            ]
        });
        let parts: Vec<[Option<u32>; 2]> = parts.collect();
        let mut nested = vec![[0; 2]; candidates.len()];
        for (candidate, parts) in parts.iter().enumerate() {
            for (side, &part) in parts.iter().enumerate() {
                if let Some(part) = part {
                    nested[part as usize][side] += 1;
                }
            }
            if let [first, .., last] = spelled(candidate) {
                words[first.word as usize].starts += 1.0;
                words[last.word as usize].ends += 1.0;
            }
        }
        Self { tokens, candidates, words, parts, nested, characters, log_millions }
    }

    /// Some of a candidate's occurrences, evenly spread.
    pub fn sample(&self, candidate: usize) -> impl ExactSizeIterator<Item = Span> + Clone + 'a {
        let spans = self.candidates.spans(candidate);
        spans.iter().step_by(spans.len().div_ceil(SAMPLE)).copied()
    }

    /// The hashed features of a candidate's spelling, and how many of them are of its characters.
    pub fn spelling(&self, candidate: usize, features: &mut Vec<u32>) -> usize {
        let words = self
            .tokens
            .of(self.candidates.spans(candidate)[0])
            .iter()
            .map(|token| (self.tokens.word(token.word), token.tag));
        spelling::of_candidate(self.candidates.keys.get(candidate), words, features)
    }

    /// Appends a row of `WIDTH` features. `scratch` only saves allocations.
    pub fn describe(&self, candidate: usize, judges: &[Linear; 2], scratch: &mut Vec<u32>, row: &mut Vec<f32>) {
        let start = row.len();
        self.counts(candidate, row);
        self.form(candidate, row);
        self.rarity(candidate, row);
        self.usage(candidate, row);
        (0..2).for_each(|side| self.neighbours(candidate, side, scratch, row));
        let of_characters = self.spelling(candidate, scratch);
        row.extend([judges[0].logit(scratch), judges[1].logit(&scratch[..of_characters])]);
        assert_eq!(row.len() - start, WIDTH);
    }

    /// Frequency, spread, cohesion, productivity and nesting.
    fn counts(&self, candidate: usize, row: &mut Vec<f32>) {
        let spans = self.candidates.spans(candidate);
        let (all, count) = (self.tokens.of(spans[0]), spans.len() as f32);
        let (first, last) = (&self.words[all[0].word as usize], &self.words[all[all.len() - 1].word as usize]);
        let bursts = spans.windows(2).filter(|pair| pair[1].start - pair[0].start < BURST).count() as f32;
        let part = |side: usize| {
            self.parts[candidate][side].map_or(1.0, |part| count / self.candidates.spans(part as usize).len() as f32)
        };
        let rarest = all.iter().map(|token| self.words[token.word as usize].count).fold(f32::MAX, f32::min);
        let [starts, ends] = self.nested[candidate].map(|longer| longer as f32);
        row.extend([count, count.ln() - self.log_millions, (bursts + 0.2) / count]);
        row.extend([count / first.count, count / last.count, count / rarest, part(0), part(1)]);
        row.push((count * 1e6 / (first.count * last.count)).ln() + self.log_millions);
        row.extend(
            [first.starts, first.ends, last.starts, last.ends].map(|longer| longer.ln_1p() - 0.5 * self.log_millions),
        );
        row.extend([first, last].map(|word| (word.ends + 1.0) / (word.starts + word.ends + 2.0)));
        row.extend([starts / count, ends / count, ends]);
    }

    fn form(&self, candidate: usize, row: &mut Vec<f32>) {
        let (key, all) = (self.candidates.keys.get(candidate), self.tokens.of(self.candidates.spans(candidate)[0]));
        let length = |token: &Token| self.tokens.word(token.word).chars().count() as f32;
        let (characters, han) = (key.chars().count() as f32, key.chars().filter(|&c| is_han(c)).count() as f32);
        let lone = all.iter().filter(|token| self.words[token.word as usize].role == Role::Character).count() as f32;
        row.extend([
            all.len() as f32,
            characters,
            han / characters,
            lone / all.len() as f32,
            length(&all[0]),
            length(&all[all.len() - 1]),
        ]);
        row.extend(
            [key.contains(|c: char| c.is_ascii_digit()), key.starts_with(|c: char| c.is_ascii_digit())].map(f32::from),
        );
        row.extend([key.contains('-'), key.contains(['/', '.', '_', '\''])].map(f32::from));
    }

    /// How rare its words and characters are in general text, and how much commoner here.
    fn rarity(&self, candidate: usize, row: &mut Vec<f32>) {
        let (key, all) = (self.candidates.keys.get(candidate), self.tokens.of(self.candidates.spans(candidate)[0]));
        let words = all.iter().map(|token| &self.words[token.word as usize]);
        row.extend(summary(words.clone().map(|word| word.general)));
        row.extend(summary(words.clone().map(|word| word.contrast)));
        row.push(words.map(|word| word.name).fold(f32::MIN, f32::max));
        let mut characters = [Character::default(); 24];
        let found = characters
            .iter_mut()
            .zip(key.chars().filter_map(|c| self.characters.get(&c)))
            .map(|(slot, found)| *slot = *found)
            .count();
        let characters = &characters[..found.max(1)];
        let [_, last, lowest, _, mean] = summary(characters.iter().map(|character| character.general));
        row.extend([last, lowest, mean]);
        row.extend(summary(characters.iter().map(|character| character.contrast)));
        row.push(characters[characters.len() - 1].ends.ln_1p() - 0.3 * self.log_millions);
    }

    /// Its parts of speech, capitals and plurals, and how often it stands clear on both sides.
    fn usage(&self, candidate: usize, row: &mut Vec<f32>) {
        let (mut first, mut last, mut rates) = ([0.0f32; TAGS], [0.0f32; TAGS], [0.0f32; 8]);
        let sample = self.sample(candidate);
        let share = 1.0 / sample.len() as f32;
        for span in sample {
            let all = self.tokens.of(span);
            let (head, before, after) =
                (&all[all.len() - 1], &self.tokens.all[span.start as usize - 1], &self.tokens.all[span.range().end]);
            first[all[0].tag as usize] += share;
            last[head.tag as usize] += share;
            let is_clear = |token: &Token| token.tag == Tag::Other || token.tag.is_function_word();
            let is_listed =
                |token: &Token| token.tag == Tag::Other || self.words[token.word as usize].role == Role::List;
            let facts = [
                is_clear(before) && is_clear(after),
                is_listed(before) && is_listed(after),
                !before.tag.is_nominal() && before.tag != Tag::Adjective && !after.tag.is_nominal(),
                all[0].is(Token::CAPITALISED) && before.tag != Tag::Other,
                all.iter().all(|token| token.is(Token::CAPITALISED)),
                all.iter().any(|token| token.is(Token::INNER_CAPITAL)),
                head.is(Token::PLURAL),
                all.iter().any(|token| token.tag.is_function_word() || token.tag == Tag::Adverb),
            ];
            rates.iter_mut().zip(facts).for_each(|(rate, fact)| *rate += share * f32::from(fact));
        }
        for edge in [first, last] {
            row.extend(
                [Tag::Noun, Tag::Name, Tag::Verb, Tag::VerbalNoun, Tag::Adjective].map(|tag| edge[tag as usize]),
            );
        }
        row.extend(rates);
    }

    /// The variety and the kinds of the words before it (side 0) or after it.
    fn neighbours(&self, candidate: usize, side: usize, seen: &mut Vec<u32>, row: &mut Vec<f32>) {
        let (mut roles, mut tags) = ([0.0f32; ROLES], [0.0f32; TAGS]);
        let sample = self.sample(candidate);
        let (count, share) = (sample.len(), 1.0 / sample.len() as f32);
        seen.clear();
        for span in sample {
            let token = &self.tokens.all[if side == 0 { span.start as usize - 1 } else { span.range().end }];
            let role = self.words[token.word as usize].role;
            roles[if role == Role::Character && token.tag.is_function_word() { 0 } else { role as usize }] += share;
            tags[token.tag as usize] += share;
            // A mark or a function word does not tie the candidate to anything, so each counts as a new neighbour.
            seen.extend((token.tag != Tag::Other && !token.tag.is_function_word()).then_some(token.word));
        }
        seen.sort_unstable();
        let repeats = seen.chunk_by(|a, b| a == b).map(<[u32]>::len);
        let (most, distinct) =
            repeats.fold((0, count - seen.len()), |(most, distinct), length| (most.max(length), distinct + 1));
        let role = |role: Role| roles[role as usize];
        row.extend([
            distinct as f32 * share,
            most as f32 * share,
            role(Role::LineEnd) + role(Role::Stop),
            role(Role::List),
        ]);
        row.extend([
            role(Role::Opening) - role(Role::Closing),
            role(Role::Genitive),
            role(Role::Article) - role(Role::Connector),
        ]);
        row.push(role(Role::Character));
        row.push(tags[Tag::Noun as usize] + tags[Tag::Name as usize] + tags[Tag::Foreign as usize]);
        row.extend(
            [Tag::Verb, Tag::Adjective, Tag::Number, Tag::Preposition, Tag::Adverb].map(|tag| tags[tag as usize]),
        );
        row.push(tags[Tag::Particle as usize] - role(Role::Genitive));
    }
}

/// The first, last, lowest, highest and mean of some values.
fn summary(values: impl ExactSizeIterator<Item = f32>) -> [f32; 5] {
    let count = values.len() as f32;
    values.enumerate().fold([0.0, 0.0, f32::MAX, f32::MIN, 0.0], |[first, _, low, high, mean], (at, value)| {
        [if at == 0 { value } else { first }, value, low.min(value), high.max(value), mean + value / count]
    })
}
