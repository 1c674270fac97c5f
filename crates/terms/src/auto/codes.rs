//! What a log holds as queries although nobody means a thing by it: campaign codes, ids, lists of
//! ids, and the operators of search engines.

use hashbrown::HashSet;
use termsift_language::{segment::Class, tag::Tag};

use super::corpus::TextKind;
use crate::tokens::{Token, Tokens};

/// A word with this many digits in a row holds a date or a serial number.
const SERIAL: usize = 6;
/// A word of this many hexadecimal digits is a hash or a UUID.
const HASH: usize = 16;
/// This many words in a row, each with at least three digits, are a list of ids.
const LIST: usize = 3;
const OPERATORS: &str = "site inurl intitle intext filetype";

/// Blanks them in queries and titles, and also the dashes that part a title from its site.
pub fn blank(tokens: &mut Tokens, kinds: &[TextKind]) {
    let words = tokens.words.strings();
    let longest_number = |word: &str| {
        word.split(|c: char| !c.is_ascii_digit())
            .map(str::len)
            .max()
            .unwrap_or(0)
    };
    // summer_sale_20240601 shows what summer_sale_toys is, where max_connections may well be a
    // term.
    let dated = words.iter().filter(|word| longest_number(word) >= SERIAL);
    let campaigns: HashSet<&str> = dated
        .filter_map(|word| Some(word.split_once('_')?.0))
        .collect();
    // A serial number after letters can be a name that people look up, as rs1801133 and KB5034441
    // are.
    let is_code = |word: &str| {
        let is_number = word.bytes().all(|byte| byte.is_ascii_digit());
        let is_hash = word.len() >= HASH
            && word
                .bytes()
                .all(|byte| byte.is_ascii_hexdigit() || byte == b'-');
        let has_date = word
            .split(|c: char| !c.is_ascii_digit())
            .any(|number| number.len() == 8 && number.starts_with("20"));
        let is_campaign = word
            .split_once('_')
            .is_some_and(|(start, _)| campaigns.contains(start));
        (is_number && word.len() >= SERIAL) || is_hash || has_date || is_campaign
    };
    let is_code: Vec<bool> = words.iter().map(is_code).collect();
    let is_id: Vec<bool> = words.iter().map(|word| longest_number(word) >= 3).collect();
    let is_separator = tokens.among(", ; 、 |");
    let is_operator = tokens.among(OPERATORS);
    let colon = tokens.words.find(":");
    let dash = tokens.words.find("-");
    // In a term, a dash follows a number, a letter or a character, as in γ-氨基丁酸, and no word.
    let is_long = |(word, class): (&str, &Class)| {
        matches!(class, Class::Han | Class::Alphabetic)
            && word.len() > 2
            && word.chars().nth(1).is_some()
    };
    let is_long_word: Vec<bool> = words.iter().zip(&tokens.classes).map(is_long).collect();
    let line_break = tokens.all[0].word;
    let blank = |token: &mut Token| (token.word, token.tag) = (line_break, Tag::Other);

    for text in tokens.all[1..].chunk_by_mut(|a, b| a.document == b.document) {
        let document = text[0].document as usize;
        if kinds[document] == TextKind::Prose {
            continue;
        }
        for run in text
            .split_mut(|token| !is_id[token.word as usize] && !is_separator[token.word as usize])
        {
            if run
                .iter()
                .filter(|token| is_id[token.word as usize])
                .count()
                >= LIST
            {
                run.iter_mut().for_each(blank);
            }
        }
        for word in text.chunk_by_mut(|_, next| !next.is(Token::SPACED)) {
            if word.len() > 2 && is_operator[word[0].word as usize] && Some(word[1].word) == colon {
                word.iter_mut().for_each(blank);
            }
        }
        for at in (1..text.len()).filter(|_| kinds[document] == TextKind::Title) {
            if Some(text[at].word) == dash && is_long_word[text[at - 1].word as usize] {
                blank(&mut text[at]);
            }
        }
        text.iter_mut()
            .filter(|token| is_code[token.word as usize])
            .for_each(blank);
    }
}
