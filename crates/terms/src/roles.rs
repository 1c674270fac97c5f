//! Turns dependency parses into tokens for the patterns. A word's role in the parse decides what it
//! counts as: a subject, an object or a part of a compound is a noun, and a modifier an adjective,
//! whatever its tag. The labels of Universal Dependencies, Stanford, spaCy and LTP are known.

use termsift_language::{
    dependency::{ParsedSentence, ParsedWord},
    fold::{fold, is_han},
    segment::word_length,
    tag::Tag,
};

use super::tokens::TokenBuffer;

/// In bytes.
const LONGEST_WORD: usize = 80;

/// Adds one document's sentences to a buffer.
pub fn push_document(
    buffer: &mut TokenBuffer,
    document: usize,
    text: &str,
    sentences: &[ParsedSentence],
) {
    for sentence in sentences {
        let mut end = None;
        let mut at = 0;
        while at < sentence.len() {
            let start = sentence[at].span.start;
            let last = end_of_written_word(text, sentence, at);
            let span = start..sentence[last].span.end.max(start);
            let written = &text[span.clone()];
            let gap = end.and_then(|end| text.get(end..start)).unwrap_or_default();
            let is_apart = |before: &str| {
                (before.ends_with(is_han) && written.starts_with(is_han))
                    || before.ends_with('-')
                    || written == "-"
            };
            if gap.contains('\n')
                || (!gap.is_empty() && end.is_some_and(|end| is_apart(&text[..end])))
            {
                buffer.end_line(document);
            }
            buffer.push(
                &fold(written),
                document,
                text,
                span.clone(),
                !gap.is_empty(),
            );
            buffer.set_last_tag(match counts_as(sentence, last) {
                Tag::Other | Tag::Number if last > at => Tag::Noun,
                tag => tag,
            });
            (end, at) = (Some(span.end), last + 1);
        }
        buffer.end_line(document);
    }
}

/// The index of the last parsed word of the written word that starts at `first`. Parsers cut C++,
/// B12 and 19-9 apart.
fn end_of_written_word(text: &str, sentence: &[ParsedWord], first: usize) -> usize {
    let span = sentence[first].span.clone();
    let letters_start = span.start + text[span.clone()].trim_end_matches(|c| !is_han(c)).len();
    let ahead = &text[letters_start..text.ceil_char_boundary(letters_start + LONGEST_WORD)];
    let written_end = letters_start
        + if letters_start < span.end {
            word_length(ahead)
        } else {
            0
        };
    let continues = |word: &&ParsedWord| {
        word.span.start < written_end && !text[word.span.clone()].starts_with(['\'', '’'])
    };
    first + sentence[first + 1..].iter().take_while(continues).count()
}

fn own_tag(word: &ParsedWord) -> Tag {
    match word.upos.as_str() {
        "" | "_" | "X" => Tag::from_treebank(&word.xpos),
        // Chinese postpositions such as 中 and 后 are nouns to spaCy.
        _ if word.xpos == "LC" => Tag::Locative,
        upos if upos.starts_with(char::is_lowercase) => Tag::from_treebank(upos),
        upos => Tag::from_universal(upos, &word.xpos),
    }
}

fn counts_as(sentence: &[ParsedWord], at: usize) -> Tag {
    let tag = own_tag(&sentence[at]);
    if tag.is_function_word() || matches!(tag, Tag::Other | Tag::Number | Tag::Locative) {
        return tag;
    }
    // A conjunct has the role of the word that it is joined to.
    let mut joined =
        std::iter::successors(Some(&sentence[at]), |word| sentence.get(word.head?)).take(20);
    let relation = joined
        .find(|word| !matches!(word.relation.as_str(), "conj" | "COO"))
        .map_or("", |word| &word.relation);
    match relation.split(':').next().unwrap_or_default() {
        "nsubj" | "nsubjpass" | "top" | "xsubj" | "obj" | "dobj" | "iobj" | "pobj" | "lobj"
        | "attr" | "obl" | "appos" | "nmod" | "nn" | "assmod" | "flat" | "SBV" | "VOB" | "IOB"
        | "FOB" | "POB" | "DBL" => Tag::Noun,
        // These kinds of compound are those of verbs.
        "compound" if !matches!(relation, "compound:vc" | "compound:prt" | "compound:ext") => {
            Tag::Noun
        }
        "amod" | "ATT" if tag.is_nominal() && tag != Tag::VerbalNoun => Tag::Noun,
        "amod" | "ATT" => Tag::Adjective,
        // Parsers give these labels to the pieces of a long name that they have not seen.
        "dep" | "acl" | "advmod" if !tag.is_nominal() && modifies_a_noun(sentence, at) => {
            Tag::Adjective
        }
        // The head of a heading or a fragment has no telling role.
        _ if matches!(tag, Tag::Noun | Tag::Name | Tag::Foreign) => Tag::Noun,
        _ => Tag::Verb,
    }
}

fn modifies_a_noun(sentence: &[ParsedWord], at: usize) -> bool {
    let head = sentence[at]
        .head
        .filter(|&head| head > at && head - at <= 3)
        .and_then(|head| sentence.get(head));
    head.is_some_and(|head| own_tag(head).is_nominal())
}
