//! English plurals.

use super::fold::fold_term;

/// Words that look plural and mean something else without their ending.
const NOT_PLURAL: &[&str] = &[
    "alias", "always", "as", "atlas", "bias", "canvas", "does", "gas", "goods", "has", "its", "lens", "means", "news",
    "ours", "perhaps", "series", "species", "theirs", "was", "whereas", "yes", "yours",
];

const IRREGULAR: &[(&str, &str)] = &[
    ("analyses", "analysis"),
    ("axes", "axis"),
    ("bacteria", "bacterium"),
    ("buses", "bus"),
    ("calves", "calf"),
    ("children", "child"),
    ("criteria", "criterion"),
    ("feet", "foot"),
    ("fungi", "fungus"),
    ("gases", "gas"),
    ("halves", "half"),
    ("hooves", "hoof"),
    ("hypotheses", "hypothesis"),
    ("indices", "index"),
    ("larvae", "larva"),
    ("leaves", "leaf"),
    ("lenses", "lens"),
    ("loci", "locus"),
    ("matrices", "matrix"),
    ("mice", "mouse"),
    ("nuclei", "nucleus"),
    ("phenomena", "phenomenon"),
    ("spectra", "spectrum"),
    ("stimuli", "stimulus"),
    ("teeth", "tooth"),
    ("vertices", "vertex"),
    ("viruses", "virus"),
    ("vortices", "vortex"),
    ("women", "woman"),
];

/// The singular of a folded word or term, if it looks plural. It may be no real word, as for "physics", so callers
/// merge the two only where both occur.
pub fn singular(term: &str) -> Option<String> {
    let (start, word) = term.split_at(term.rfind([' ', '-']).map_or(0, |at| at + 1));
    if let Some((_, one)) = IRREGULAR.iter().find(|(many, _)| *many == word) {
        return Some(format!("{start}{one}"));
    }
    let stem =
        word.strip_suffix('s').filter(|stem| stem.len() > 1 && stem.ends_with(|c: char| c.is_ascii_lowercase()))?;
    if NOT_PLURAL.contains(&word) || stem.ends_with(['s', 'u', 'i']) {
        return None;
    }
    let takes_es = |stem: &&str| ["ss", "ch", "sh", "x"].iter().any(|ending| stem.ends_with(ending));
    Some(match (stem.strip_suffix("ie"), stem.strip_suffix('e').filter(takes_es)) {
        (Some(root), _) if root.len() > 1 => format!("{start}{root}y"),
        (_, Some(root)) if !matches!(stem, "cache" | "niche" | "headache") => format!("{start}{root}"),
        _ => format!("{start}{stem}"),
    })
}

/// The fold of a term as written, in the singular. A last letter in capitals is no plural, as AIDS and DNS show.
pub fn singular_key(written: &str) -> String {
    let key = fold_term(written);
    singular(&key).filter(|_| !written.ends_with('S')).unwrap_or(key)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn plurals_lose_their_ending_and_other_words_do_not() {
        let singulars =
            ["gear boxes", "t-cells", "antibodies", "ties", "covariance matrices"].map(|term| singular(term).unwrap());
        assert_eq!(singulars, ["gear box", "t-cell", "antibody", "tie", "covariance matrix"]);
        assert_eq!(["analysis", "stress", "virus", "news", "betz's", "稻"].map(singular), [const { None }; 6]);
    }
}
