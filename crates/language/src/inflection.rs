//! Plurals and regional spellings, by the rules of every pack. A rule may give no real word, so
//! callers merge two forms only where both occur.

use crate::{fold::fold_term, language::packs, pack::Inflection};

fn rules() -> impl Iterator<Item = &'static Inflection> {
    packs().filter_map(|pack| pack.inflection.as_ref())
}

/// The singular of a folded word or term, if it looks plural.
pub fn singular(term: &str) -> Option<String> {
    rules().find_map(|rules| (rules.singular)(term))
}

/// The singulars that a folded word may have, the likeliest first.
pub fn singulars(word: &str) -> Vec<String> {
    rules().flat_map(|rules| (rules.singulars)(word)).collect()
}

/// The spelling under which a folded word is counted, if it looks regional: color for colour.
pub fn standard_spelling(word: &str) -> Option<String> {
    rules().find_map(|rules| (rules.standard_spelling)(word))
}

/// The fold of a term as written, in the singular. A last letter in capitals is no plural, as AIDS
/// and DNS show.
pub fn singular_key(written: &str) -> String {
    let key = fold_term(written);
    singular(&key)
        .filter(|_| !written.ends_with('S'))
        .unwrap_or(key)
}
