//! A token, and the attributes of its text that the network sees. They must be computed just as
//! spaCy computes them, since they are hashed into the rows of the trained tables.

use std::{collections::HashMap, ops::Range, sync::LazyLock};

use serde::Deserialize;
use unicode_properties::{GeneralCategory, GeneralCategoryGroup, UnicodeGeneralCategory};

#[derive(Debug, Clone, PartialEq)]
pub struct Token {
    /// Where it stands in its piece, in bytes.
    pub span: Range<usize>,
    /// The id of the normal form, if a tokenizer exception sets one.
    pub norm: Option<u64>,
}

impl From<Range<usize>> for Token {
    fn from(span: Range<usize>) -> Self {
        Token { span, norm: None }
    }
}

/// All that a token's embedding depends on.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Lexeme<'a> {
    pub text: &'a str,
    pub norm: Option<u64>,
    pub space_after: bool,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub enum Attribute {
    Norm,
    Prefix,
    Suffix,
    Shape,
    Spacy,
    IsSpace,
}

/// The pipeline's `lookups.bin`.
#[derive(Default, Deserialize)]
pub struct Lookups {
    #[serde(default)]
    lexeme_norm: HashMap<u64, String>,
}

impl Lexeme<'_> {
    pub fn id(&self, attribute: Attribute, lookups: &Lookups) -> u64 {
        let text = self.text;
        match attribute {
            Attribute::Norm => self.norm.unwrap_or_else(|| {
                let listed = lookups
                    .lexeme_norm
                    .get(&string_id(text))
                    .map(String::as_str)
                    .or_else(|| plain_sign(text));
                listed.map_or_else(|| string_id(&text.to_lowercase()), string_id)
            }),
            Attribute::Prefix => string_id(&text[..text.ceil_char_boundary(1)]),
            Attribute::Suffix => {
                string_id(&text[text.char_indices().nth_back(2).map_or(0, |(at, _)| at)..])
            }
            Attribute::Shape => string_id(&shape(text)),
            Attribute::Spacy => self.space_after.into(),
            Attribute::IsSpace => 0,
        }
    }
}

/// spaCy gives the names of its own symbols small ids, even where they occur as words. Each run
/// counts up from its first id. Names like FLAG19 are left out: as words they are too long for an
/// affix, and no vector is theirs.
const SYMBOLS: [(u64, &str); 3] = [
    (
        64,
        "ID ORTH LOWER NORM SHAPE PREFIX SUFFIX LENGTH CLUSTER LEMMA POS TAG DEP ENT_IOB ENT_TYPE HEAD SENT_START SPACY \
         PROB LANG ADJ ADP ADV AUX CONJ CCONJ DET INTJ NOUN NUM PART PRON PROPN PUNCT SCONJ SYM VERB X EOL SPACE",
    ),
    (
        380,
        "PERSON NORP FACILITY ORG GPE LOC PRODUCT EVENT WORK_OF_ART LANGUAGE LAW DATE TIME PERCENT MONEY QUANTITY \
         ORDINAL CARDINAL",
    ),
    (
        398,
        "acomp advcl advmod agent amod appos attr aux auxpass cc ccomp complm conj cop csubj csubjpass dep det dobj \
         expl hmod hyph infmod intj iobj mark meta neg nmod nn npadvmod nsubj nsubjpass num number oprd obj obl \
         parataxis partmod pcomp pobj poss possessive preconj prep prt punct quantmod relcl rcmod root xcomp acl \
         ENT_KB_ID MORPH ENT_ID IDX _",
    ),
];

pub fn string_id(text: &str) -> u64 {
    static IDS: LazyLock<hashbrown::HashMap<&str, u64>> = LazyLock::new(|| {
        SYMBOLS
            .iter()
            .flat_map(|&(first, names)| names.split(' ').zip(first..))
            .collect()
    });
    IDS.get(text)
        .copied()
        .unwrap_or_else(|| murmur2::murmur64a(text.as_bytes(), 1))
}

/// The normal forms that every language shares.
fn plain_sign(text: &str) -> Option<&'static str> {
    Some(match text {
        "’s" | "’S" => "'s",
        "‘" | "’" | "`" | "´" => "'",
        "“" | "”" | "„" | "«" | "»" | "''" | "``" | "´´" | "‘‘" | "’’" => "\"",
        "–" | "—" | "——" | "--" | "---" => "-",
        "。" | "।" => ".",
        "，" => ",",
        "：" => ":",
        "；" => ";",
        "！" => "!",
        "？" => "?",
        "…" => "...",
        "£" | "¥" | "€" | "฿" | "৳" | "₣" | "₩" | "₹" | "₺" | "A$" | "C$" | "E£" | "Mex$"
        | "US$" => "$",
        _ => return None,
    })
}

/// Letters become `X` or `x` and digits `d`, and runs are cut to four: "Windows10" is "Xxxxxdd".
fn shape(text: &str) -> String {
    if text.chars().nth(99).is_some() {
        return "LONG".into();
    }
    let classes: Vec<char> = text.chars().map(class).collect();
    classes
        .chunk_by(|a, b| a == b)
        .flat_map(|run| run.iter().take(4))
        .collect()
}

/// Follows Python's `isalpha` and `isdigit`, which are narrower than Rust's: 〇 and ½ are neither.
fn class(character: char) -> char {
    let is_letter = character.is_ascii_alphabetic()
        || character.general_category_group() == GeneralCategoryGroup::Letter;
    match character {
        _ if is_letter && character.is_uppercase() => 'X',
        _ if is_letter => 'x',
        '¹'
        | '²'
        | '³'
        | '⁰'
        | '⁴'..='⁹'
        | '₀'..='₉'
        | '①'..='⑨'
        | '⑴'..='⑼'
        | '⒈'..='⒐'
        | '❶'..='❾' => 'd',
        _ if character.general_category() == GeneralCategory::DecimalNumber => 'd',
        _ => character,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn strings_have_the_ids_that_spacy_gives_them() {
        assert_eq!(
            ["coffee", "X", "number", "_"].map(string_id),
            [3197928453018144401, 101, 432, 456]
        );
    }

    #[test]
    fn a_shape_keeps_four_of_a_run() {
        assert_eq!(
            ["Windows10", "二〇〇八年", "m²", "......"].map(shape),
            ["Xxxxxdd", "x〇〇xx", "xd", "...."]
        );
        assert_eq!(shape(&"a".repeat(100)), "LONG");
    }

    #[test]
    fn affixes_count_characters_and_norms_fold_case_and_signs() {
        let id = |text, attribute| {
            Lexeme {
                text,
                norm: None,
                space_after: false,
            }
            .id(attribute, &Lookups::default())
        };
        assert_eq!(id("边际收益", Attribute::Prefix), string_id("边"));
        assert_eq!(id("边际收益", Attribute::Suffix), string_id("际收益"));
        assert_eq!(id("Price", Attribute::Norm), string_id("price"));
        assert_eq!(id("。", Attribute::Norm), string_id("."));
    }
}
