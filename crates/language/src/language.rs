//! The languages that have a pack, and how a text's language is told. A new language is a file in
//! `packs/` and a line in `languages!`.

use serde::{Deserialize, Serialize};
use unicode_normalization::UnicodeNormalization;

pub use super::pack::Pack;
use crate::packs;

macro_rules! languages {
    ($($variant:ident => $file:ident,)+) => {
        #[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
        #[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
        #[derive(strum::Display, strum::EnumMessage, strum::VariantArray)]
        #[serde(rename_all = "lowercase")]
        #[strum(serialize_all = "lowercase")]
        pub enum Language {
            $($variant,)+
        }

        impl Language {
            pub const ALL: [Self; [$(Self::$variant),+].len()] = [$(Self::$variant),+];

            #[inline]
            pub fn pack(self) -> &'static Pack {
                match self {
                    $(Self::$variant => &packs::$file::PACK,)+
                }
            }
        }
    };
}

// A variant is its pack's code. The earlier language wins a tie, and stored rankings hold a
// language's position, so a new one goes last.
languages! {
    Zh => chinese,
    En => english,
}

/// How many characters of each text detection reads.
const SAMPLE: usize = 2000;
/// Fewer letters of an unknown script in a row are symbols, as in γδT细胞, or have accents.
const FOREIGN_WORD: usize = 3;
/// A text is a rival language's if it has more than one of the rival's letters for this many of the
/// shared script.
const LETTERS_PER_RIVAL: usize = 4;

/// A number for each language, in the order of `Language::ALL`.
type Counts = [usize; Language::ALL.len()];

impl Language {
    /// The language whose pack handles text in no known language, and that of the interface.
    pub const FALLBACK: Self = Self::En;

    pub fn code(self) -> &'static str {
        self.pack().code
    }

    pub fn from_code(code: &str) -> Option<Self> {
        Self::ALL
            .into_iter()
            .find(|language| language.code() == code)
    }

    /// The language that most of the words are in, by their script, or `None` if it has no pack.
    /// Text without letters is a tie.
    pub fn detect<'a>(texts: impl IntoIterator<Item = &'a str>) -> Option<Self> {
        let mut letters = Letters::default();
        for text in texts {
            letters.count(text);
        }
        let weighted = Self::ALL
            .map(|language| letters.known[language as usize] * language.pack().script.weight);
        let best = Self::with_most(&weighted);
        let rivals = letters.rivals[best as usize];
        // A lone の is an ornament in Chinese.
        let is_rival = rivals > 1 && LETTERS_PER_RIVAL * rivals > letters.known[best as usize];
        (!is_rival && letters.unknown <= weighted[best as usize]).then_some(best)
    }

    /// The language whose pack handles these texts.
    pub fn detect_or_fallback<'a>(texts: impl IntoIterator<Item = &'a str>) -> Self {
        Self::detect(texts).unwrap_or(Self::FALLBACK)
    }

    /// The language that alone is written with this letter.
    #[inline]
    pub fn of_letter(letter: char) -> Option<Self> {
        Self::ALL.into_iter().find(|language| {
            let script = &language.pack().script;
            script.is_own && (script.is_letter)(letter)
        })
    }

    /// The language of a term, if one of its letters tells.
    pub fn of_term(term: &str) -> Option<Self> {
        term.chars().find_map(Self::of_letter)
    }

    /// The language that occurs most often.
    pub fn commonest(languages: impl IntoIterator<Item = Self>) -> Self {
        let mut counts = Counts::default();
        for language in languages {
            counts[language as usize] += 1;
        }
        Self::with_most(&counts)
    }

    fn with_most(counts: &Counts) -> Self {
        let mut best = Self::ALL[0];
        for language in Self::ALL {
            if counts[language as usize] > counts[best as usize] {
                best = language;
            }
        }
        best
    }
}

pub fn packs() -> impl Iterator<Item = &'static Pack> {
    Language::ALL.into_iter().map(Language::pack)
}

/// The letters of some texts, by script.
#[derive(Default)]
struct Letters {
    known: Counts,
    rivals: Counts,
    /// Those of words in a script that no pack has.
    unknown: usize,
}

impl Letters {
    fn count(&mut self, text: &str) {
        let mut unknown_in_a_row = 0;
        for c in text.chars().take(SAMPLE) {
            let mut is_known = false;
            for language in Language::ALL {
                let script = &language.pack().script;
                let is_letter = (script.is_letter)(c);
                self.known[language as usize] += usize::from(is_letter);
                self.rivals[language as usize] += usize::from((script.is_rival_letter)(c));
                is_known |= is_letter;
            }
            if is_known || !is_foreign_letter(c) {
                unknown_in_a_row = 0;
                continue;
            }
            unknown_in_a_row += 1;
            if unknown_in_a_row == FOREIGN_WORD {
                self.unknown += FOREIGN_WORD;
            } else if unknown_in_a_row > FOREIGN_WORD {
                self.unknown += 1;
            }
        }
    }
}

/// Full-width letters and Roman numerals are only other forms of ASCII.
fn is_foreign_letter(c: char) -> bool {
    !c.is_ascii() && c.is_alphabetic() && !std::iter::once(c).nfkc().all(|plain| plain.is_ascii())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_text_is_in_the_language_of_most_of_its_words() {
        for chinese in [
            "水稻的病害",
            "GPU 加速",
            "γδT细胞",
            "ＤＮＡ复制",
            "奈雪の茶",
            "列宁（Ленин）的著作",
        ] {
            assert_eq!(Language::detect([chinese]), Some(Language::Zh), "{chinese}");
        }
        for english in ["rice blast", "the word 稻 means rice", "α-helix", "café"] {
            assert_eq!(Language::detect([english]), Some(Language::En), "{english}");
        }
        assert_eq!(Language::detect(["rice", "水稻的病害"]), Some(Language::Zh));
    }

    #[test]
    fn other_scripts_are_in_no_known_language() {
        let texts = [
            "Ветряная турбина работает под Linux",
            "東京は日本の首都です",
            "風力発電機の設計と制御に関する研究",
            "Η ανεμογεννήτρια παράγει ρεύμα",
            "توربينات الرياح",
            "풍력 발전기",
        ];
        for text in texts {
            assert_eq!(Language::detect([text]), None, "{text}");
            assert_eq!(Language::detect_or_fallback([text]), Language::En);
        }
    }

    #[test]
    fn text_without_words_is_in_the_first_language() {
        for text in ["", "12306", "3.14 + 2", "ω-3", "ＭＢＡ"] {
            assert_eq!(Language::detect([text]), Some(Language::Zh), "{text}");
        }
    }

    #[test]
    fn one_chinese_character_tells_the_language_of_a_term() {
        assert_eq!(Language::of_term("t细胞"), Some(Language::Zh));
        assert_eq!(Language::of_term("t cell"), None);
    }

    #[test]
    fn every_pack_is_complete_and_goes_by_one_code() {
        use crate::{
            fold::fold,
            pack::{Tagging, UNLISTED},
        };

        for language in Language::ALL {
            let pack = language.pack();
            assert_eq!(Language::from_code(pack.code), Some(language));
            assert_eq!(format!("{language:?}").to_lowercase(), pack.code);
            assert!(!pack.name.is_empty() && !pack.termhood_model.is_empty());
            assert!(
                pack.spacy_pipeline
                    .is_none_or(|name| name.starts_with(pack.code))
            );
            assert!(pack.script.is_own || !pack.words.commonest.is_empty());
            assert!(pack.script.is_own || matches!(pack.tagging, Tagging::Perceptron));

            let words = &pack.words;
            for list in [
                words.never_in_terms,
                words.only_inside_terms,
                words.non_term_prefixes,
                words.non_term_suffixes,
            ] {
                assert_eq!(fold(list), list);
                assert_eq!(Language::detect([list]), Some(language));
                assert!(
                    list.split(' ')
                        .any(|word| (pack.log_frequency)(word) > UNLISTED)
                );
            }
            for word in words.may_start_terms.split_whitespace() {
                assert!(
                    words
                        .only_inside_terms
                        .split(' ')
                        .any(|inner| inner == word),
                    "{word}"
                );
            }
        }
        assert_eq!(Language::from_code("xx"), None);
    }
}
