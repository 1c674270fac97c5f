//! Abbreviations that the text defines, as in "tip speed ratio (TSR)" and
//! 受限玻尔兹曼机（restricted Boltzmann machine, RBM）. They end up in synonym files, so a doubtful
//! pair is left apart.

use hashbrown::HashMap;
use termsift_language::{general, segment::Class, word_list::WordList};

use crate::{
    candidates::Candidates,
    tokens::{Span, Token, Tokens},
};

const MAX_LONG_TOKENS: u32 = 9;
/// How many tokens may stand between the bracket and the abbreviation, as an English name does in
/// Chinese text.
const MAX_GLOSS: usize = 10;
/// An everyday word, by the logarithm of its occurrences in a million, is not abbreviated by
/// something this many times rarer in the text.
const EVERYDAY: f32 = 2.0;
const FAR_COMMONER: usize = 5;

static LEADS: WordList = WordList::new(|words| words.name_leads);
static MARKERS: WordList = WordList::new(|words| words.abbreviation_markers);
static FILLERS: WordList = WordList::new(|words| words.abbreviation_fillers);
static ATTRIBUTIVES: WordList = WordList::new(|words| words.attributive_particles);

/// Pairs of a long form and its abbreviation, sorted. `logits` has the termhood of those that might
/// be terms.
pub fn find(
    tokens: &Tokens,
    candidates: &Candidates,
    logits: &[Option<f32>],
) -> Vec<(usize, usize)> {
    let mut pairs = Vec::new();
    for short in (0..candidates.len()).filter(|&candidate| logits[candidate].is_some()) {
        let spans = candidates.spans(short).iter();
        // A string that is often in lower case is also a word, as Na is beside NA.
        let in_lower_case = spans
            .clone()
            .filter(|&&span| !tokens.of(span)[0].is(Token::INNER_CAPITAL))
            .count();
        if spans.as_slice()[0].length > 1 || 5 * in_lower_case > spans.len() {
            continue;
        }
        // Brackets after a Chinese term also hold units and makers, which the text does not go on
        // to use as words.
        let follows_a_number =
            |span: Span| tokens.class(&tokens.all[span.start as usize - 1]) == Class::Number;
        let is_used = spans
            .clone()
            .any(|&span| bracket_before(tokens, span).is_none() && !follows_a_number(span));
        let definitions = spans.filter_map(|&span| {
            Some(long_form(
                tokens,
                candidates,
                logits,
                span,
                bracket_before(tokens, span)?,
            ))
        });
        let mut votes: HashMap<Option<usize>, usize> = HashMap::new();
        definitions.for_each(|long| *votes.entry(long).or_default() += 1);
        // One abbreviation with two meanings belongs to neither.
        let mut meanings = votes
            .iter()
            .filter_map(|(long, &count)| Some(((*long)?, count)));
        if let (Some((long, count)), None) = (meanings.next(), meanings.next())
            && (is_used || candidates.keys.get(long).is_ascii())
            && !is_qualifier(candidates, long, short)
            && 2 * count >= votes.values().sum()
        {
            pairs.push((long, short));
        }
    }
    pairs.sort_unstable();
    pairs
}

/// Whether what stands in the brackets only says which one is meant, as in 系统 (3D) and GUI 程序
/// (KDE). Only Chinese long forms are in doubt, since nothing ties their characters to the letters.
fn is_qualifier(candidates: &Candidates, long: usize, short: usize) -> bool {
    let [long_text, short_text] = [long, short].map(|candidate| candidates.keys.get(candidate));
    let mut initials = long_text
        .split(|c: char| !c.is_ascii_alphabetic())
        .filter_map(|word| word.chars().next());
    let is_far_commoner =
        candidates.spans(long).len() > FAR_COMMONER * candidates.spans(short).len();
    !long_text.is_ascii()
        && (short_text.matches(char::is_alphabetic).count() < 2
            || initials.any(|initial| !short_text.contains(initial))
            || (is_far_commoner && general::log_frequency(long_text) > EVERYDAY))
}

/// The place of the opening bracket, if `short` is written as an abbreviation and closes a bracket
/// or follows 简称.
fn bracket_before(tokens: &Tokens, short: Span) -> Option<usize> {
    let all = tokens.of(short);
    let word = |at: usize| tokens.word(tokens.all[at].word);
    let is_abbreviation =
        all.len() == 1 && all[0].is(Token::INNER_CAPITAL) && word(short.start as usize).len() <= 10;
    let before = short.start as usize - 1;
    if !is_abbreviation
        || word(before + 2) != ")"
        || !(matches!(word(before), "(" | "," | ";") || MARKERS.has(word(before)))
    {
        return None;
    }
    let is_gloss = |at: usize| {
        matches!(word(at), "," | ";")
            || MARKERS.has(word(at))
            || FILLERS.has(word(at))
            || tokens.class(&tokens.all[at]) == Class::Alphabetic
    };
    (before.saturating_sub(MAX_GLOSS)..=before)
        .rev()
        .find(|&at| !is_gloss(at))
        .filter(|&at| at > 1 && word(at) == "(")
}

fn long_form(
    tokens: &Tokens,
    candidates: &Candidates,
    logits: &[Option<f32>],
    short: Span,
    bracket: usize,
) -> Option<usize> {
    let letters: Vec<char> = tokens
        .word(tokens.of(short)[0].word)
        .chars()
        .filter(|c| c.is_alphabetic())
        .collect();
    // A list of abbreviations in brackets gives examples, where one after its English name gives a
    // definition.
    let gloss: String = tokens.all[bracket + 1..short.start as usize]
        .iter()
        .map(|token| tokens.word(token.word))
        .collect();
    if gloss.contains(|c: char| c.is_ascii_alphabetic()) && !spells(&letters, &gloss) {
        return None;
    }
    let mut key = String::new();
    let lengths = (1..=MAX_LONG_TOKENS.min(bracket as u32 - 1)).map(|length| Span {
        start: bracket as u32 - length,
        length,
    });
    let mut fitting = lengths
        .take_while(|&span| tokens.class(&tokens.of(span)[0]) != Class::Break)
        .filter_map(|span| {
            tokens.spell(span, &mut key);
            let long = candidates.find(&key)?;
            let before = &tokens.all[span.start as usize - 1];
            let fits = if key.is_ascii() {
                key.len() > letters.len() + 2 && spells(&letters, &key)
            } else {
                // Nothing ties Chinese characters to letters, so the long form must be a likely
                // term that starts cleanly.
                let word = tokens.word(before.word);
                let follows_a_gap = tokens.class(before) == Class::Break
                    || LEADS.has(word)
                    || (before.tag.is_function_word() && !ATTRIBUTIVES.has(word));
                let is_clear = follows_a_gap && !LEADS.has(tokens.word(tokens.of(span)[0].word));
                is_clear && logits[long]? > -1.0 && key.chars().count() >= letters.len().max(2)
            };
            logits[long]
                .filter(|_| fits)
                .map(|_| (long, key.is_ascii()))
        });
    // The shortest English form that spells the letters, or the longest Chinese one.
    let first = fitting.next()?;
    Some(if first.1 {
        first.0
    } else {
        fitting.last().unwrap_or(first).0
    })
}

/// Whether the text starts with the first letter and holds the others in order.
fn spells(letters: &[char], text: &str) -> bool {
    let mut rest = text.chars();
    letters.first().copied() == rest.next()
        && letters
            .iter()
            .skip(1)
            .all(|&letter| rest.any(|c| c == letter))
}
