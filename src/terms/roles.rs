//! Turns dependency parses into tokens for the patterns. A word's role in the parse decides what it counts as: a
//! subject, an object or a part of a compound is a noun, and a modifier an adjective, whatever its tag. The labels of
//! Universal Dependencies, Stanford, spaCy and LTP are known.

use super::tokens::Piece;
use crate::text::{
    dependency::{ParsedSentence, ParsedWord},
    fold::{fold, is_han},
    segment::word_length,
    tag::Tag,
};

/// Adds one document's sentences to a piece.
pub fn push_document(piece: &mut Piece, document: usize, text: &str, sentences: &[ParsedSentence]) {
    for sentence in sentences {
        let (mut end, mut at) = (None, 0);
        while at < sentence.len() {
            // Parsers cut C++, B12 and 19-9 apart, so the pieces of one written word are put together again.
            let start = sentence[at].span.start;
            let letters = start + text[sentence[at].span.clone()].trim_end_matches(|c| !is_han(c)).len();
            let ahead = &text[letters..text.ceil_char_boundary(letters + 80)];
            let whole = letters + if letters < sentence[at].span.end { word_length(ahead) } else { 0 };
            let last = at
                + sentence[at + 1..]
                    .iter()
                    .take_while(|word| word.span.start < whole && !text[word.span.clone()].starts_with(['\'', '’']))
                    .count();
            let span = start..sentence[last].span.end.max(start);
            let (written, gap) = (&text[span.clone()], end.and_then(|end| text.get(end..start)).unwrap_or_default());
            let is_apart = |before: &str| {
                (before.ends_with(is_han) && written.starts_with(is_han)) || before.ends_with('-') || written == "-"
            };
            if gap.contains('\n') || (!gap.is_empty() && end.is_some_and(|end| is_apart(&text[..end]))) {
                piece.end_line(document);
            }
            piece.push(&fold(written), document, text, span.clone(), !gap.is_empty());
            piece.set_last_tag(match counts_as(sentence, last) {
                Tag::Other | Tag::Number if last > at => Tag::Noun,
                tag => tag,
            });
            (end, at) = (Some(span.end), last + 1);
        }
        piece.end_line(document);
    }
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
    let mut joined = std::iter::successors(Some(&sentence[at]), |word| sentence.get(word.head?)).take(20);
    let relation =
        joined.find(|word| !matches!(word.relation.as_str(), "conj" | "COO")).map_or("", |word| &word.relation);
    match relation.split(':').next().unwrap_or_default() {
        "nsubj" | "nsubjpass" | "top" | "xsubj" | "obj" | "dobj" | "iobj" | "pobj" | "lobj" | "attr" | "obl"
        | "appos" | "nmod" | "nn" | "assmod" | "flat" | "SBV" | "VOB" | "IOB" | "FOB" | "POB" | "DBL" => Tag::Noun,
        // These kinds of compound are those of verbs.
        "compound" if !matches!(relation, "compound:vc" | "compound:prt" | "compound:ext") => Tag::Noun,
        "amod" | "ATT" if tag.is_nominal() && tag != Tag::VerbalNoun => Tag::Noun,
        "amod" | "ATT" => Tag::Adjective,
        // Parsers give these labels to the pieces of a long name that they have not seen.
        "dep" | "acl" | "advmod" if !tag.is_nominal() && modifies_a_noun(sentence, at) => Tag::Adjective,
        // The head of a heading or a fragment has no telling role.
        _ if matches!(tag, Tag::Noun | Tag::Name | Tag::Foreign) => Tag::Noun,
        _ => Tag::Verb,
    }
}

fn modifies_a_noun(sentence: &[ParsedWord], at: usize) -> bool {
    let head = sentence[at].head.filter(|&head| head > at && head - at <= 3).and_then(|head| sentence.get(head));
    head.is_some_and(|head| own_tag(head).is_nominal())
}
