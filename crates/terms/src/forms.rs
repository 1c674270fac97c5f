//! How a term is written: which of its occurrences are surely of one word, and which spelling heads
//! its entry.

use std::cmp::Reverse;

use hashbrown::{HashMap, HashSet};
use termsift_corpus::Document;
use termsift_language::{fold::one_line, general, segment::Class, word_list::WordList};

use super::tokens::{Span, Token, Tokens};

/// How many capitalised uses inside a sentence one use in lower case outweighs.
const PLAIN: u64 = 4;
/// A form that is this many times rarer than another may be a slip.
const FAR_RARER: u64 = 10;

static COMPLEMENT_MARKERS: WordList = WordList::new(|words| words.complement_markers);

fn written<'a>(span: Span, tokens: &Tokens, documents: &'a [Document]) -> &'a str {
    &documents[tokens.document(span)].text[tokens.bytes(span)]
}

/// The occurrences of a candidate. If what was counted as its plural may be another word, as `cos`
/// is beside `Co` and `dynamics` beside `dynamic`, only those of the one that is more often a noun.
pub fn of_one_word(spans: &[Span], tokens: &Tokens, documents: &[Document]) -> Vec<Span> {
    let (plurals, singulars): (Vec<Span>, Vec<Span>) = spans
        .iter()
        .partition(|&&span| tokens.of(span)[0].is(Token::PLURAL));
    if plurals.is_empty() || singulars.is_empty() || spans[0].length > 1 {
        return spans.into();
    }
    let first = |span: &Span| tokens.of(*span)[0];
    let nouns = |spans: &[Span]| {
        spans
            .iter()
            .filter(|span| first(span).tag.is_nominal())
            .count()
    };
    let is_abbreviation = |span: &Span| first(span).is(Token::INNER_CAPITAL);
    let word = tokens.word(first(&spans[0]).word);
    let is_one_word = if plurals.iter().any(is_abbreviation) || word.len() > 3 {
        !word.ends_with("ic") || 2 * nouns(&singulars) > singulars.len()
    } else {
        // Many short strings differ by an s. PCs shows by its capitals that it is a plural, and
        // rats by the word rat.
        word.len() == 3
            && singulars
                .iter()
                .any(|&span| written(span, tokens, documents) == word)
    };
    if is_one_word {
        spans.into()
    } else {
        std::cmp::max_by_key(plurals, singulars, |spans| (nouns(spans), spans.len()))
    }
}

/// How much an occurrence says for its spelling. Capitals at the start of a sentence or in a
/// heading say nothing.
fn weight(span: Span, tokens: &Tokens) -> u64 {
    let own = tokens.of(span);
    let before = &tokens.all[span.start as usize - 1];
    let after = &tokens.all[span.range().end];
    let has_capital = |token: &Token| token.is(Token::CAPITALISED | Token::INNER_CAPITAL);
    let is_prose = |token: &Token| tokens.class(token).is_word() && !has_capital(token);
    let is_in_prose = own.iter().chain([before, after]).any(is_prose);
    // As in T cell, B12 and SVM.
    let is_symbol = |token: &Token| {
        let word = tokens.word(token.word);
        let is_abbreviation =
            token.is(Token::INNER_CAPITAL) && (word.len() <= 7 || !token.is(Token::FINAL_CAPITAL));
        word.chars().filter(|c| c.is_alphabetic()).count() == 1
            || word.contains(|c: char| c.is_ascii_digit())
            || (is_abbreviation && (is_in_prose || (own.len() == 1 && word.len() <= 4)))
    };
    let is_chinese = own
        .iter()
        .chain([before, after])
        .any(|token| tokens.class(token) == Class::Han);
    if is_chinese || own.iter().filter(|token| has_capital(token)).all(is_symbol) {
        PLAIN
    } else {
        is_prose(before).into()
    }
}

/// Phones put a capital on the first letter of a query, so that one says nothing.
fn typed_weight(span: Span, tokens: &Tokens) -> u64 {
    let capitals = |token: &Token| token.flags & (Token::CAPITALISED | Token::INNER_CAPITAL);
    let own = tokens.of(span);
    (capitals(&own[0]) != Token::CAPITALISED || own[1..].iter().any(|token| capitals(token) != 0))
        .into()
}

#[derive(Default)]
struct Uses {
    /// A query counts as often as it was typed.
    count: u64,
    weight: u64,
    /// A bit for each token in the plural, the last token's lowest.
    plurals: u32,
    /// Whether it ever ends a phrase, as `three blade` in `three blade rotor` does not.
    is_free: bool,
    /// Whether any text but a query has it.
    is_edited: bool,
    is_misspelt: bool,
}

impl Uses {
    fn ends_in_plural(&self) -> bool {
        self.plurals & 1 == 1
    }

    /// Whether the two agree in the number of every word but the last.
    fn agrees_before_last(&self, other: &Self) -> bool {
        self.plurals >> 1 == other.plurals >> 1
    }
}

/// The written forms of a term.
#[derive(Default)]
pub struct Forms {
    /// First the one that a dictionary would list, and then the others, commonest first.
    pub right: Vec<String>,
    pub wrong: Vec<String>,
}

impl Forms {
    /// `people` has how many typed each document, and 0 for one that is no query. It may be empty.
    pub fn of(spans: &[Span], tokens: &Tokens, documents: &[Document], people: &[u32]) -> Self {
        let mut forms: HashMap<&str, Uses> = HashMap::new();
        for &span in spans {
            let uses = forms.entry(written(span, tokens, documents)).or_default();
            let after = &tokens.all[span.range().end];
            let people = u64::from(people.get(tokens.document(span)).copied().unwrap_or(0));
            uses.count += people.max(1);
            uses.weight += if people > 0 {
                people * typed_weight(span, tokens)
            } else {
                weight(span, tokens)
            };
            uses.plurals = tokens.of(span).iter().fold(0, |bits, token| {
                bits << 1 | u32::from(token.is(Token::PLURAL))
            });
            uses.is_free |= !(tokens.class(after).is_word() && after.tag.is_nominal());
            uses.is_edited |= people == 0;
            uses.is_misspelt |= tokens.is_misspelt(span);
        }
        let mut forms: Vec<Form> = forms.into_iter().collect();
        // A capital is more often the start of a sentence than part of the term, so the later
        // spelling wins a tie.
        forms.sort_unstable_by_key(|&(form, ref uses)| {
            (Reverse(uses.count), form.len(), Reverse(form))
        });
        let (wrong, right): (Vec<&Form>, Vec<&Form>) =
            forms.iter().partition(|(_, uses)| uses.is_misspelt);
        let head = head(&right);
        let most = right.first().map_or(0, |(_, uses)| uses.count);
        let (slips, right): (Vec<&Form>, Vec<&Form>) = right
            .iter()
            .partition(|form| head.is_some_and(|head| has_wrong_number(form, head, most)));
        Self {
            right: distinct(head.into_iter().chain(right)),
            wrong: distinct(wrong.into_iter().chain(slips)),
        }
    }
}

type Form<'a> = (&'a str, Uses);

fn distinct<'f>(forms: impl Iterator<Item = &'f Form<'f>>) -> Vec<String> {
    let mut seen = HashSet::new();
    forms
        .map(|(form, _)| one_line(form))
        .filter(|form| seen.insert(form.clone()))
        .collect()
}

/// Whether a rare query differs from the head in a plural, and is not just its plural or its
/// singular: "gear of war", "borderland".
fn has_wrong_number((form, uses): &Form, (head, of_head): &Form, commonest: u64) -> bool {
    let is_inflected = uses.agrees_before_last(of_head)
        && !has_complement(head)
        && (uses.ends_in_plural() || ends_in_general_word(form));
    !uses.is_edited
        && uses.plurals != of_head.plurals
        && !is_inflected
        && FAR_RARER * uses.count <= commonest
}

/// Whether a form is like "number of blades".
fn has_complement(form: &str) -> bool {
    let mut after_first = form.split(' ').skip(1).peekable();
    while let Some(word) = after_first.next() {
        if after_first.peek().is_some() && COMPLEMENT_MARKERS.has(word) {
            return true;
        }
    }
    false
}

fn ends_in_general_word(form: &str) -> bool {
    general::is_listed(
        &form
            .rsplit([' ', '-'])
            .next()
            .unwrap_or(form)
            .to_lowercase(),
    )
}

/// Among the forms that differ from the commonest only in case and in the last word's number, the
/// weightiest, or its singular. In `number of blades` the plural is part of the term, and so is one
/// that people mostly type.
fn head<'f>(forms: &[&'f Form<'f>]) -> Option<&'f Form<'f>> {
    let (commonest, of_commonest) = forms.first()?;
    if forms.iter().all(|(_, uses)| !uses.is_edited) {
        let in_any_case = forms
            .iter()
            .copied()
            .filter(|(form, _)| form.eq_ignore_ascii_case(commonest));
        return in_any_case.min_by_key(|(_, uses)| Reverse(uses.weight));
    }
    let mut alike = forms
        .iter()
        .copied()
        .filter(|(_, uses)| uses.agrees_before_last(of_commonest));
    let best = alike.clone().min_by_key(|(_, uses)| Reverse(uses.weight))?;
    if !best.1.ends_in_plural() || has_complement(best.0) {
        return Some(best);
    }
    let capitals = |form: &str| form.chars().filter(|c| c.is_uppercase()).count();
    // A singular that hardly occurs may be a typing error, as diabete is.
    let is_sure =
        |(form, uses): &Form| FAR_RARER * uses.count > best.1.count || ends_in_general_word(form);
    let is_singular = |(form, uses): &Form| {
        !uses.ends_in_plural() && uses.is_free && capitals(form) == capitals(best.0)
    };
    alike
        .find(|form| is_singular(form) && is_sure(form))
        .or(Some(best))
}
