//! Splits English into words by the pipeline's own rules, as spaCy does: prefixes and suffixes are
//! peeled off each run between spaces, what is left is split at infixes, and listed exceptions such
//! as "don't" and "e.g." overrule both.

use std::{cmp::Reverse, collections::BTreeMap, ops::Range};

use fancy_regex::{Regex, RegexInput};
use hashbrown::HashMap;
use serde::Deserialize;

use super::{
    arrays::Entries,
    folder::{Decoded, ensure},
    lexeme::{Token, string_id},
    pieces::runs,
};

/// A longer run is no word or address, and is cut first, since the rules take quadratic time in a
/// run's length.
const RUN_BYTES: usize = 1024;
/// spaCy's ids for a token's text and normal form.
const ORTH: u8 = 65;
const NORM: u8 = 67;

#[derive(Deserialize)]
struct File<'a> {
    prefix_search: &'a str,
    suffix_search: &'a str,
    infix_finditer: &'a str,
    token_match: Option<&'a str>,
    url_match: &'a str,
    exceptions: Entries<String, Vec<BTreeMap<u8, &'a str>>>,
}

/// A pattern that passes the engine's limit on backtracking counts as not matching, which leaves a
/// word whole.
pub struct Tokenizer {
    prefix: Regex,
    suffix: Regex,
    infix: Regex,
    url: Regex,
    exceptions: HashMap<String, Vec<Token>>,
    longest_exception: usize,
}

impl Tokenizer {
    pub fn decode(bytes: &[u8]) -> Decoded<Self> {
        Tokenizer::new(rmp_serde::from_slice(bytes)?)
    }

    fn new(file: File) -> Decoded<Self> {
        ensure(file.token_match.is_none(), "it has a token_match pattern")?;
        let mut exceptions = HashMap::new();
        for (text, parts) in file.exceptions.0 {
            let mut tokens = Vec::new();
            let mut end = 0;
            for part in parts {
                let form = part
                    .get(&ORTH)
                    .filter(|form| !form.is_empty() && text[end..].starts_with(*form));
                let span = end..end + form.ok_or("an exception does not spell its word")?.len();
                end = span.end;
                tokens.push(Token {
                    span,
                    norm: part.get(&NORM).copied().map(string_id),
                });
            }
            ensure(end == text.len(), "an exception does not spell its word")?;
            exceptions.insert(text, tokens);
        }
        Ok(Tokenizer {
            prefix: Regex::new(file.prefix_search)?,
            suffix: Regex::new(file.suffix_search)?,
            infix: Regex::new(file.infix_finditer)?,
            url: Regex::new(file.url_match)?,
            longest_exception: exceptions.keys().map(String::len).max().unwrap_or(0),
            exceptions,
        })
    }

    pub fn split(&self, text: &str) -> Vec<Token> {
        let mut tokens = Vec::new();
        for (mut start, run) in runs(text) {
            let run_end = start + run.len();
            while start < run_end {
                let first = tokens.len();
                let end = text.floor_char_boundary(run_end.min(start + RUN_BYTES));
                self.split_run(text, start..end, true, &mut tokens);
                if tokens.len() > first + 1 {
                    self.restore_exceptions(text, &mut tokens, first);
                }
                start = end;
            }
        }
        tokens
    }

    fn split_run(
        &self,
        text: &str,
        run: Range<usize>,
        with_exceptions: bool,
        tokens: &mut Vec<Token>,
    ) {
        let exception =
            |span: Range<usize>| self.exceptions.get(&text[span]).filter(|_| with_exceptions);
        let Range { mut start, mut end } = run;
        let mut suffixes = Vec::new();
        while start < end && exception(start..end).is_none() {
            let mut prefix = self.prefix_length(&text[start..end]);
            let freed = prefix > 0 && exception(start + prefix..end).is_some();
            let suffix = if freed {
                0
            } else {
                self.suffix_length(&text[start + prefix..end])
            };
            if suffix > 0 && exception(start..end - suffix).is_some() {
                prefix = 0;
            }
            if prefix + suffix == 0 {
                break;
            }
            tokens.extend((prefix > 0).then(|| Token::from(start..start + prefix)));
            suffixes.extend((suffix > 0).then(|| Token::from(end - suffix..end)));
            (start, end) = (start + prefix, end - suffix);
        }
        match exception(start..end) {
            Some(parts) => tokens.extend(moved(parts, start)),
            None => self.split_at_infixes(&text[start..end], start, tokens),
        }
        tokens.extend(suffixes.into_iter().rev());
    }

    fn prefix_length(&self, word: &str) -> usize {
        if leading_letters(word) > 0 && !word.contains('$') {
            return 0;
        }
        self.prefix
            .find_input(RegexInput::new(word).anchored(true))
            .ok()
            .flatten()
            .map_or(0, |found| found.end())
    }

    fn suffix_length(&self, word: &str) -> usize {
        if is_plain(word) {
            return 0;
        }
        // No suffix but a row of dots is longer than this, so the search need not start earlier.
        const REACH: usize = 12;
        let from = word.floor_char_boundary(word.trim_end_matches('.').len().saturating_sub(REACH));
        self.suffix
            .find_from_pos(word, from.max(leading_letters(word)))
            .ok()
            .flatten()
            .map_or(0, |found| word.len() - found.start())
    }

    fn split_at_infixes(&self, word: &str, offset: usize, tokens: &mut Vec<Token>) {
        let mut cuts = vec![0];
        if !is_plain(word) {
            cuts.extend(
                self.infixes(word)
                    .filter(|infix| infix.start > 0)
                    .flat_map(|infix| [infix.start, infix.end]),
            );
            if cuts.len() > 1 && self.url.is_match(word).unwrap_or(false) {
                cuts.truncate(1);
            }
        }
        cuts.push(word.len());
        cuts.dedup();
        tokens.extend(
            cuts.array_windows()
                .map(|[start, end]| Token::from(offset + start..offset + end)),
        );
    }

    fn infixes(&self, word: &str) -> impl Iterator<Item = Range<usize>> {
        let input = RegexInput::new(word).from_pos(leading_letters(word));
        self.infix
            .find_iter_input(input)
            .map_while(Result::ok)
            .map(|found| found.range())
    }

    /// Finds, from `tokens[first]` on, the exceptions that the rules took apart, as in "see:e.g.",
    /// longest first.
    fn restore_exceptions(&self, text: &str, tokens: &mut Vec<Token>, first: usize) {
        let mut found = Vec::new();
        for start in first..tokens.len() {
            let spans = (start..tokens.len())
                .map(|last| (last + 1, tokens[start].span.start..tokens[last].span.end));
            for (end, span) in spans.take_while(|(_, span)| span.len() <= self.longest_exception) {
                let Some(parts) = self.exceptions.get(&text[span.clone()]) else {
                    continue;
                };
                if self.is_split_by_rules(text, span, &tokens[start..end]) {
                    found.push((start..end, parts));
                }
            }
        }
        found.sort_by_key(|(run, _)| (Reverse(run.len()), run.start));
        let mut seen = vec![false; tokens.len() - first];
        found.retain(|(run, _)| {
            let seen = &mut seen[run.start - first..run.end - first];
            let free = !seen[0] && !seen[seen.len() - 1];
            seen.fill(true);
            free
        });
        found.sort_by_key(|(run, _)| Reverse(run.start));
        for (run, parts) in found {
            let offset = tokens[run.start].span.start;
            tokens.splice(run, moved(parts, offset));
        }
    }

    /// Whether some rule matches in `span`, and the rules alone would split it into just these
    /// tokens.
    fn is_split_by_rules(&self, text: &str, span: Range<usize>, tokens: &[Token]) -> bool {
        let word = &text[span.clone()];
        let mut by_rules = Vec::new();
        self.split_run(text, span, false, &mut by_rules);
        by_rules
            .iter()
            .map(|token| &token.span)
            .eq(tokens.iter().map(|token| &token.span))
            && (tokens.len() > 1
                || self.prefix_length(word) + self.suffix_length(word) > 0
                || self.infixes(word).next().is_some())
    }
}

/// The rules are slow, and no English one matches among a word's first ASCII letters, but for
/// prefixes such as "US$".
fn leading_letters(word: &str) -> usize {
    word.bytes().take_while(u8::is_ascii_alphabetic).count()
}

fn is_plain(word: &str) -> bool {
    leading_letters(word) == word.len()
}

fn moved(tokens: &[Token], by: usize) -> impl Iterator<Item = Token> {
    tokens.iter().map(move |token| Token {
        span: token.span.start + by..token.span.end + by,
        norm: token.norm,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn with_exceptions(exceptions: &[(&str, &[&'static str])]) -> Decoded<Tokenizer> {
        let parts = |parts: &[&'static str]| {
            parts
                .iter()
                .map(|&part| BTreeMap::from([(ORTH, part)]))
                .collect()
        };
        Tokenizer::new(File {
            prefix_search: r"^\(|^\$",
            suffix_search: r"\)$|,$|\.\.+$|(?<=[0-9])kg$|(?<=[a-z])\.$",
            infix_finditer: r"(?<=[a-z])[-:/](?=[a-z])",
            token_match: None,
            url_match: r"^[a-z]+\.example/\S*$",
            exceptions: Entries(
                exceptions
                    .iter()
                    .map(|&(text, split)| (text.into(), parts(split)))
                    .collect(),
            ),
        })
    }

    fn words(text: &str) -> Vec<&str> {
        let tokenizer = with_exceptions(&[("don't", &["do", "n't"]), ("e.g.", &["e.g."])]).unwrap();
        tokenizer
            .split(text)
            .into_iter()
            .map(|token| &text[token.span])
            .collect()
    }

    #[test]
    fn affixes_are_peeled_and_infixes_split_except_in_an_address() {
        assert_eq!(
            words(" ($5,\t 3kg) long-run."),
            ["(", "$", "5", ",", "3", "kg", ")", "long", "-", "run", "."]
        );
        assert_eq!(
            words("shop.example/long-run,"),
            ["shop.example/long-run", ","]
        );
    }

    #[test]
    fn exceptions_hold_inside_affixes_and_after_infixes() {
        assert_eq!(
            words("(don't) e.g., see:e.g."),
            ["(", "do", "n't", ")", "e.g.", ",", "see", ":", "e.g."]
        );
    }

    #[test]
    fn a_long_row_of_dots_is_one_suffix() {
        let dots = ".".repeat(40);
        assert_eq!(words(&format!("wait{dots}")), ["wait", &dots]);
    }

    #[test]
    fn an_endless_run_is_cut_and_loses_nothing() {
        let text = "价".repeat(2000);
        assert!(words(&text).iter().all(|word| word.len() <= RUN_BYTES));
        assert_eq!(words(&text).concat(), text);
    }

    #[test]
    fn an_exception_that_does_not_spell_its_word_is_refused() {
        assert!(with_exceptions(&[("don't", &["do", "not"])]).is_err());
    }
}
