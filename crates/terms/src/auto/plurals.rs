//! Gives a plural noun the word of its singular, where the text has both and nothing says that they
//! are two words, as Windows and window are, or camps and cAMP.

use termsift_language::{general, inflection::singulars, segment::Class};

use crate::tokens::{Token, Tokens};

/// How a word is written.
#[derive(Clone, Copy, Default)]
struct Cases {
    all: u32,
    lower: u32,
    /// With a capital after its first letter.
    symbol: u32,
    /// The same, and starting in lower case, as cAMP does.
    mixed: u32,
    /// Capitalised between words that are not.
    lone: u32,
    /// The same, and not at the start of a sentence.
    lone_in_sentence: u32,
}

impl Cases {
    fn of_each_word(tokens: &Tokens) -> Vec<Self> {
        let mut words = vec![Self::default(); tokens.classes.len()];
        let has_capital = |token: &Token| token.is(Token::CAPITALISED | Token::INNER_CAPITAL);
        for [before, token, after] in tokens.all.array_windows() {
            let cases = &mut words[token.word as usize];
            cases.all += 1;
            if token.is(Token::INNER_CAPITAL) {
                cases.symbol += 1;
                cases.mixed += u32::from(!token.is(Token::CAPITALISED));
            } else if !token.is(Token::CAPITALISED) {
                cases.lower += 1;
            } else if !has_capital(before) && !has_capital(after) {
                cases.lone += 1;
                cases.lone_in_sentence += u32::from(tokens.class(before).is_word());
            }
        }
        words
    }

    fn is_symbol(self) -> bool {
        2 * self.symbol > self.all || 4 * self.mixed > self.all
    }

    fn is_name(self) -> bool {
        2 * self.lone_in_sentence > self.lower
    }
}

/// Which uses of a plural are uses of its singular.
#[derive(Clone, Copy)]
struct Merge {
    singular: u32,
    symbols: bool,
    capitalised: bool,
    lower: bool,
    /// In queries capitals say nothing, so general English decides what is a name or an
    /// abbreviation.
    typed: bool,
}

impl Merge {
    fn new(tokens: &Tokens, cases: &[Cases], plural: u32, singular: u32) -> Self {
        let many = tokens.word(plural);
        let one = tokens.word(singular);
        let of_many = cases[plural as usize];
        let of_one = cases[singular as usize];
        // Many short strings differ by an s, as NHS and NH do.
        let is_long = one.len() > 3 || (one.len() == 3 && of_one.lower > 0);
        // So do http and https.
        let has_vowel = one.contains(['a', 'e', 'i', 'o', 'u', 'y']);
        let is_plain = is_long && has_vowel && !of_one.is_symbol();
        let is_known_name = general::is_mostly_a_name(many) && !general::is_mostly_a_name(one);
        let is_name = (of_many.is_name() && !of_one.is_name())
            || (is_known_name && of_many.lone > of_many.lower);
        let typed = !is_known_name
            && (one.len() > 3 || (general::is_listed(one) && general::is_listed(many)));
        Self {
            singular,
            symbols: of_one.symbol > 0,
            capitalised: is_plain && !is_name,
            lower: is_plain,
            typed,
        }
    }

    fn covers(&self, token: &Token, is_query: bool) -> bool {
        match token {
            // AIDS and DNS are no plurals.
            _ if token.is(Token::FINAL_CAPITAL) => false,
            _ if token.is(Token::INNER_CAPITAL) => self.symbols || self.capitalised,
            _ if is_query && !self.typed => false,
            _ if token.is(Token::CAPITALISED) => self.capitalised,
            _ => self.lower,
        }
    }
}

/// Returns each word that was merged somewhere, with its singular.
pub fn merge(tokens: &mut Tokens, is_query: impl Fn(usize) -> bool) -> Vec<(u32, u32)> {
    let mut cases = Cases::of_each_word(tokens);
    let mut merges = vec![None; cases.len()];
    for plural in 0..merges.len() as u32 {
        if tokens.classes[plural as usize] != Class::Alphabetic {
            continue;
        }
        let occurs = |word: &str| {
            tokens
                .words
                .find(word)
                .filter(|&word| cases[word as usize].all > 0)
        };
        let forms = singulars(tokens.word(plural));
        // wind-turbines is a plural if turbine occurs, and its singular may be written "wind
        // turbine".
        let of_last_part = forms.iter().find(|form| {
            form.rsplit_once('-')
                .and_then(|(_, last)| occurs(last))
                .is_some()
        });
        let singular = match (forms.iter().find_map(|form| occurs(form)), of_last_part) {
            (Some(singular), _) => singular,
            (None, Some(form)) => tokens.add_word(form, Class::Alphabetic),
            (None, None) => continue,
        };
        cases.resize(tokens.classes.len(), Cases::default());
        merges[plural as usize] = Some(Merge::new(tokens, &cases, plural, singular));
    }
    let mut merged = vec![false; merges.len()];
    for token in &mut tokens.all {
        let Some(merge) = &merges[token.word as usize] else {
            continue;
        };
        if merge.covers(token, is_query(token.document as usize)) {
            merged[token.word as usize] = true;
            token.word = merge.singular;
            token.flags |= Token::PLURAL;
        }
    }
    let pairs = merges
        .iter()
        .zip(0..)
        .filter(|&(_, plural)| merged[plural as usize]);
    pairs
        .filter_map(|(merge, plural)| Some((plural, merge.as_ref()?.singular)))
        .collect()
}
