//! How common a word is in the language at large, to hold a field's text against.

use crate::{
    language::{Language, packs},
    pack::UNLISTED,
};

/// The logarithm of a folded word's occurrences in a million.
pub fn log_frequency(word: &str) -> f32 {
    match word.chars().next().and_then(Language::of_letter) {
        Some(language) => (language.pack().log_frequency)(word),
        None => as_written(word).max(as_name(word) - 1.0),
    }
}

/// The same for a word of letters in just this case, in the language that has it most.
pub fn as_written(word: &str) -> f32 {
    let sharing_a_script = packs().filter(|pack| !pack.script.is_own);
    sharing_a_script
        .map(|pack| (pack.log_frequency)(word))
        .reduce(f32::max)
        .unwrap_or(UNLISTED)
}

/// The same for a word of letters written with a capital.
pub fn as_name(word: &str) -> f32 {
    let mut capitalised = word.to_owned();
    if let Some(initial) = capitalised.get_mut(..1) {
        initial.make_ascii_uppercase();
    }
    as_written(&capitalised)
}

/// Whether general text has this folded word of letters, in either case.
pub fn is_listed(word: &str) -> bool {
    as_written(word).max(as_name(word)) > UNLISTED
}

/// Whether general text has it more often with a capital, as it has Windows.
pub fn is_mostly_a_name(word: &str) -> bool {
    as_name(word) > as_written(word)
}
