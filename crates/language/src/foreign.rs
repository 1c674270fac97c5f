//! Notices prose in a language that has no pack, even where its script is one that a pack has.

use crate::{
    language::{Language, packs},
    word_list::WordList,
};

static COMMONEST: WordList = WordList::new(|words| words.commonest);

/// How many documents are read, and how many bytes of each.
const DOCUMENTS: usize = 200;
const BYTES: usize = 10_000;
/// Fewer words than this tell nothing.
const ENOUGH_WORDS: usize = 20;
/// Prose in a known language has one of its commonest words in far fewer words than this.
const WORDS_PER_COMMON_WORD: usize = 50;

/// Judges by the start of some documents.
pub fn seems_foreign<'a>(documents: impl IntoIterator<Item = &'a str>) -> bool {
    let tells_language = |c: char| Language::of_letter(c).is_some();
    let mut telling_letters = 0;
    let mut words = 0;
    let mut common_words = 0;
    for text in documents.into_iter().take(DOCUMENTS) {
        let start = &text[..text.floor_char_boundary(BYTES)];
        telling_letters += start.matches(tells_language).count();
        for word in start
            .split(|c: char| tells_language(c) || !c.is_alphabetic())
            .filter(|word| !word.is_empty())
        {
            words += 1;
            common_words += usize::from(
                COMMONEST
                    .iter()
                    .any(|common| word.eq_ignore_ascii_case(common)),
            );
        }
    }
    words >= ENOUGH_WORDS
        && 2 * words > telling_letters
        && WORDS_PER_COMMON_WORD * common_words < words
}

/// What the user is told of such text.
pub fn warning() -> String {
    let signs = packs().map(|pack| {
        if pack.script.is_own {
            pack.name.into()
        } else {
            format!("common {}", pack.name)
        }
    });
    let signs: Vec<String> = signs.collect();
    let count = match signs.len() {
        2 => "two".into(),
        count => count.to_string(),
    };
    format!(
        "the text has hardly any {} words; termsift knows only these {count} languages, so its terms may be poor",
        signs.join(" or ")
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn prose_without_the_words_of_any_pack_is_foreign() {
        let is_foreign = |sentence: &str| seems_foreign([sentence; 10]);
        assert!(is_foreign("Les pales captent le vent."));
        assert!(is_foreign("Лопасти турбины ловят ветер."));
        assert!(!is_foreign("The blades catch the wind."));
        assert!(!is_foreign("风力发电机的叶片由 carbon fibre 制成。"));
        assert!(
            warning().contains(
                "hardly any Chinese or common English words; termsift knows only these two"
            )
        );
    }
}
