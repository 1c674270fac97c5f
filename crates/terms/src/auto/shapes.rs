//! The candidates of `auto`: every recurring run of words whose shape a term could have. The rules
//! here are only the ones that have no exceptions worth keeping; the model judges the rest.

use rayon::prelude::*;
use termsift_input::{error::Result, progress::Progress};
use termsift_language::{
    fold::{fold_term, is_han},
    segment::{Class, Segmenter},
    stop_words::{INNER, NEVER},
    tag::Tag,
    word_list::WordList,
};

use super::{corpus::Corpus, names::is_label};
use crate::{
    candidates::Candidates,
    spellings::Listed,
    tokens::{Span, Token, Tokens},
    windows::{Window, WindowRules, Windows},
};

const MAX_TOKENS: u32 = 9;
const MAX_SPACED_WORDS: usize = 6;
const MAX_HAN: usize = 18;

static MAY_START: WordList = WordList::new(|words| words.may_start_terms);
static ALSO_LETTERS: WordList = WordList::new(|words| words.also_letters);
static UNITS: WordList = WordList::new(|words| words.units);
static COUNTED: WordList = WordList::new(|words| words.counted);
static LABELS_AFTER: WordList = WordList::new(|words| words.labels_after_numbers);
static POSSESSIVES: WordList = WordList::new(|words| words.possessive_endings);
static COLOURS: WordList = WordList::new(|words| words.colours);
static COLOUR_SUFFIXES: WordList = WordList::new(|words| words.colour_suffixes);

struct Words {
    may_hold: Vec<bool>,
    may_start: Vec<bool>,
    may_end: Vec<bool>,
    is_possessive: Vec<bool>,
}

impl Words {
    fn new(tokens: &Tokens) -> Self {
        let is_address = |word: &str| {
            word.starts_with("www.")
                || [".com", ".cn", ".org", ".net.", ".htm"]
                    .iter()
                    .any(|part| word.contains(part))
        };
        let may_hold = tokens.words.strings().iter().zip(&tokens.classes);
        let mut may_hold: Vec<bool> = may_hold
            .map(|(word, &class)| class != Class::Break && word.len() <= 80 && !is_address(word))
            .collect();
        let set = |flags: &mut [bool], list: &WordList, value| {
            list.iter()
                .filter_map(|word| tokens.words.find(word))
                .for_each(|word| flags[word as usize] = value);
        };
        set(&mut may_hold, &NEVER, false);
        let mut may_end: Vec<bool> = tokens.classes.iter().map(|class| class.is_word()).collect();
        set(&mut may_end, &INNER, false);
        let mut may_start = may_end.clone();
        set(&mut may_start, &MAY_START, true);
        let is_possessive = |word: &str| POSSESSIVES.iter().any(|ending| word.ends_with(ending));
        let is_possessive = tokens.words.strings().iter().map(is_possessive).collect();
        Self {
            may_hold,
            may_start,
            may_end,
            is_possessive,
        }
    }
}

/// What is asked of a candidate.
pub struct Wanted<'a> {
    pub min_count: u32,
    /// Whether a query counts as often as it was typed.
    pub counts_people: bool,
    /// Terms that are candidates whatever their shape, as they are written and as they are found.
    pub known: (&'a [String], &'a Listed),
}

pub fn candidates(
    tokens: &Tokens,
    corpus: &Corpus,
    wanted: &Wanted,
    progress: &Progress,
) -> Result<Candidates> {
    let Wanted {
        min_count,
        counts_people,
        known: (known_terms, known),
    } = *wanted;
    let words = Words::new(tokens);
    let mut may_hold = words.may_hold.clone();
    let mut may_start = words.may_start.clone();
    for term in known_terms.iter().map(|term| fold_term(term)) {
        let mut is_first = true;
        Segmenter::stock(false).cut(&term, |span| {
            if let Some(word) = tokens
                .words
                .find(&term[span])
                .filter(|&word| !matches!(tokens.word(word), " " | "\n"))
            {
                may_hold[word as usize] = true;
                may_start[word as usize] |= is_first;
            }
            is_first = false;
        });
    }
    let is_enough: Vec<bool> = corpus
        .people
        .iter()
        .filter(|_| counts_people)
        .map(|&people| people >= min_count)
        .collect();
    let rules = WindowRules {
        max_length: MAX_TOKENS,
        min_count,
        may_hold: &may_hold,
        may_start: &may_start,
        is_enough: &is_enough,
    };
    let windows = Windows::find(tokens, &rules, progress)?;

    let is_kept = |key: &mut String, &window: &Window| {
        let span = windows.sample(window);
        let is_known = !known.is_empty() && known.has(tokens.spell(span, key));
        let is_typed = !corpus.people.is_empty()
            && windows
                .spans(window)
                .any(|span| corpus.is_query(tokens.document(span)));
        let may_be_term = || {
            has_shape(tokens, &words, span, is_typed)
                && !is_fragment(tokens, &words, windows.spans(window))
        };
        (is_known || may_be_term()).then_some(window)
    };
    let kept: Vec<Window> = windows
        .all
        .par_iter()
        .map_init(String::new, is_kept)
        .flatten_iter()
        .collect();
    Ok(Candidates::from_windows(tokens, &windows, &kept))
}

fn has_shape(tokens: &Tokens, words: &Words, span: Span, is_typed: bool) -> bool {
    let all = tokens.of(span);
    let last = all.len() - 1;
    let text = |at: usize| tokens.word(all[at].word);
    let class = |at: usize| tokens.class(&all[at]);
    let is_measure = |at: usize| is_measure(text(at), &all[at]);
    // 维生素A and vitamin A end in a letter, where "with a" ends in an article.
    let is_letter = |at: usize| all[at].is(Token::CAPITALISED) && ALSO_LETTERS.has(text(at));
    if !(words.may_end[all[last].word as usize] || is_letter(last))
        || !all.iter().all(|token| words.may_hold[token.word as usize])
    {
        return false;
    }
    if !words.may_start[all[0].word as usize] || is_colour(tokens, all) {
        return false;
    }
    if last == 0 {
        return class(0) != Class::Number
            && text(0).chars().nth(1).is_some()
            && !is_measure(0)
            && !is_label(text(0))
            && !text(0).ends_with('\'');
    }
    // A number belongs to a name, as in 2,4-滴丁酯, 2型糖尿病, 白介素-6 and 糖类抗原19-9; otherwise
    // it counts something.
    let is_name_part = |at: usize| {
        let is_linked = (at > 0 && class(at - 1) == Class::Connector)
            || (at < last && class(at + 1) == Class::Connector);
        let ends_name = at == last
            && (text(at).contains('-')
                || (class(at - 1) == Class::Alphabetic && text(at).len() <= 2));
        // A query has few words to spare, so its numbers name a model or a part: xbox 360, left 4
        // dead.
        let numbers_name = at > 0 && class(at - 1) == Class::Alphabetic && {
            let name = &all[at - 1];
            words.may_end[name.word as usize]
                && (is_typed || is_numbered(text(at - 1), name, text(at)))
        };
        let is_whole = !text(at).contains('.')
            && (is_linked || ends_name || (at < last && LABELS_AFTER.has(text(at + 1))));
        !text(at).contains('%') && text(at).len() <= 7 && (is_whole || numbers_name)
    };
    let han: usize = (0..=last)
        .filter(|&at| class(at) == Class::Han)
        .map(|at| text(at).len() / 3)
        .sum();
    let spaced = all[1..]
        .iter()
        .filter(|token| token.is(Token::SPACED))
        .count();
    let stutters = |width: usize| {
        let same = |pair: &[Token]| {
            pair[..width]
                .iter()
                .zip(&pair[width..])
                .all(|(a, b)| a.word == b.word)
        };
        all.windows(2 * width).any(|pair| {
            same(pair) && (width > 1 || tokens.word(pair[0].word).chars().nth(1).is_some())
        })
    };
    (0..=last).all(|at| class(at) != Class::Number || is_name_part(at))
        && (0..=last).any(|at| matches!(class(at), Class::Han | Class::Alphabetic))
        && (!ALSO_LETTERS.has(text(0)) || (is_letter(0) && class(1) != Class::Alphabetic))
        && !(0..=last).any(is_measure)
        // Parkinson's disease is a term, and the patient's disease is not.
        && !(0..=last).any(|at| words.is_possessive[all[at].word as usize] && !all[at].is(Token::CAPITALISED) && !is_typed)
        && !text(last).ends_with('\'')
        && han <= MAX_HAN
        && spaced < MAX_SPACED_WORDS
        && !(1..=all.len() / 2).any(stutters)
}

/// 灰褐色 and its like describe things in many fields, and name none.
fn is_colour(tokens: &Tokens, all: &[Token]) -> bool {
    let mut characters = all
        .iter()
        .rev()
        .flat_map(|token| tokens.word(token.word).chars().rev());
    let mut next_is_in = |list: &WordList| {
        characters
            .next()
            .is_some_and(|c| list.has(c.encode_utf8(&mut [0; 4])))
    };
    next_is_in(&COLOUR_SUFFIXES) && next_is_in(&COLOURS)
}

/// Whether a number is part of the name before it, as in IEEE 802.11 and Xbox 360. Years and sums
/// of money are not.
fn is_numbered(name: &str, token: &Token, number: &str) -> bool {
    let is_year = number.len() == 4 && (number.starts_with("19") || number.starts_with("20"));
    let is_name =
        token.is(Token::INNER_CAPITAL) || (token.is(Token::CAPITALISED) && token.tag == Tag::Name);
    is_name && !is_year && !number.contains(',') && !COUNTED.has(name)
}

/// A number with a unit, such as 50ml, 0.5g or 2nd. One digit and one letter is more often a name,
/// as 3D and 5G are, and so is a number with letters that are no unit, as 802.11ac and 16S are.
fn is_measure(word: &str, token: &Token) -> bool {
    let unit =
        word.trim_start_matches(|c: char| c.is_ascii_digit() || matches!(c, '.' | ',' | '-'));
    let number = &word[..word.len() - unit.len()];
    number.ends_with(|c: char| c.is_ascii_digit())
        && word.len() > 2
        && UNITS.has(unit)
        && !(unit == "s" && token.is(Token::FINAL_CAPITAL))
}

/// Whether a run is only ever part of something longer: always beside one scrap of a word, or
/// always inside one phrase.
fn is_fragment(tokens: &Tokens, words: &Words, mut spans: impl Iterator<Item = Span>) -> bool {
    let neighbours = |span: Span| {
        [
            &tokens.all[span.start as usize - 1],
            &tokens.all[span.range().end],
        ]
    };
    let Some(first) = spans.next().map(neighbours) else {
        return true;
    };
    let mut is_constant = first.map(|token| words.may_hold[token.word as usize]);
    let mut count = 1;
    for span in spans {
        let other = neighbours(span);
        is_constant = [0, 1].map(|side| is_constant[side] && other[side].word == first[side].word);
        count += 1;
        if is_constant == [false; 2] {
            return false;
        }
    }
    let is_content = |side: usize| is_constant[side] && words.may_end[first[side].word as usize];
    let is_scrap = |side: usize| {
        let word = tokens.word(first[side].word);
        let is_loose_character = word.starts_with(is_han)
            && word.chars().nth(1).is_none()
            && first[side].tag.is_nominal();
        (is_constant[side] && word == "-") || (count > 1 && is_content(side) && is_loose_character)
    };
    is_scrap(0)
        || is_scrap(1)
        || (count > 1
            && is_content(0)
            && is_content(1)
            && first.iter().all(|token| token.tag.is_nominal()))
}
