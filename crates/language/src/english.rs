//! English plurals.

/// Words that look plural and mean something else without their ending.
const NOT_PLURAL: &[&str] = &[
    "alias",
    "always",
    "as",
    "atlas",
    "bias",
    "canvas",
    "customs",
    "damages",
    "does",
    "earnings",
    "futures",
    "gas",
    "goods",
    "has",
    "its",
    "lens",
    "means",
    "news",
    "ours",
    "perhaps",
    "premises",
    "savings",
    "securities",
    "series",
    "species",
    "theirs",
    "was",
    "whereas",
    "yes",
    "yours",
];

const IRREGULAR: &[(&str, &str)] = &[
    ("analyses", "analysis"),
    ("axes", "axis"),
    ("buses", "bus"),
    ("calves", "calf"),
    ("children", "child"),
    ("feet", "foot"),
    ("gases", "gas"),
    ("halves", "half"),
    ("hooves", "hoof"),
    ("hypotheses", "hypothesis"),
    ("leaves", "leaf"),
    ("lenses", "lens"),
    ("mice", "mouse"),
    ("teeth", "tooth"),
    ("women", "woman"),
];

/// The endings of Latin and Greek plurals. Few endings in -a or -i are safe by themselves: silica
/// is no plural of silicon, nor ammonia of ammonium.
const CLASSICAL: &[(&str, &str, &str)] = &[
    (
        "ae",
        "a",
        "br rv ul ll in ist nn lg ci rt ov rs ur ne le pp he il up",
    ),
    (
        "a",
        "um",
        "bacteri theli cili atri sept strat maxim minim optim quant spectr equilibri flagell myceli conidi",
    ),
    (
        "a",
        "um",
        "sporangi curricul moment diverticul inocul extrem continu addend errat symposi consorti ostr",
    ),
    (
        "a",
        "on",
        "gangli mitochondri criteri phenomen automat hedr zo",
    ),
    ("ata", "a", "stom stigm schem lemm"),
    ("ina", "en", "foram"),
    ("ora", "us", "corp"),
    ("era", "us", "gen visc"),
    (
        "i",
        "us",
        "ul ol cocc bronch bacill vill thromb nucle radi fung loc cact uter sulc gyr menisc termin",
    ),
    ("ices", "ex", "ind vert vort cort ap simpl cod"),
    ("ices", "ix", "matr append hel cerv"),
    (
        "es",
        "",
        "virus sinus fetus foetus status census campus corpus plexus apparatus",
    ),
];

fn classical_singular(word: &str) -> Option<String> {
    CLASSICAL.iter().find_map(|(plural, singular, stems)| {
        let stem = word.strip_suffix(plural).filter(|stem| stem.len() > 1)?;
        stems
            .split(' ')
            .any(|ending| stem.ends_with(ending))
            .then(|| format!("{stem}{singular}"))
    })
}

/// The singulars that a folded word may have, the likeliest first: movies has movie, since movy is
/// no word.
pub fn singulars(word: &str) -> Vec<String> {
    let Some(usual) = singular(word) else {
        return Vec::new();
    };
    let others = [
        ("ies", "ie"),
        ("ches", "che"),
        ("oes", "o"),
        ("ses", "sis"),
        ("uses", "us"),
        ("lves", "lf"),
        ("arves", "arf"),
        ("nives", "nife"),
        ("wives", "wife"),
    ];
    let others = others
        .iter()
        .filter_map(|(plural, singular)| Some(format!("{}{singular}", word.strip_suffix(plural)?)));
    [usual]
        .into_iter()
        .chain(others.filter(|other| other.len() > 3))
        .collect()
}

/// The singular of a folded word or term, if it looks plural. It may be no real word, as for
/// "physics", so callers merge the two only where both occur.
pub fn singular(term: &str) -> Option<String> {
    let (start, word) = term.split_at(term.rfind([' ', '-']).map_or(0, |at| at + 1));
    if let Some((_, one)) = IRREGULAR.iter().find(|(many, _)| *many == word) {
        return Some(format!("{start}{one}"));
    }
    if let Some(one) = classical_singular(word) {
        return Some(format!("{start}{one}"));
    }
    let stem = word
        .strip_suffix('s')
        .filter(|stem| stem.len() > 1 && stem.ends_with(|c: char| c.is_ascii_lowercase()))?;
    if NOT_PLURAL.contains(&word) || stem.ends_with(['s', 'u', 'i']) {
        return None;
    }
    let takes_es = |stem: &&str| {
        ["ss", "ch", "sh", "x"]
            .iter()
            .any(|ending| stem.ends_with(ending))
    };
    Some(
        match (
            stem.strip_suffix("ie"),
            stem.strip_suffix('e').filter(takes_es),
        ) {
            (Some(root), _) if root.len() > 1 => format!("{start}{root}y"),
            (_, Some(root)) if !matches!(stem, "cache" | "niche" | "headache") => {
                format!("{start}{root}")
            }
            _ => format!("{start}{stem}"),
        },
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn plurals_lose_their_ending_and_other_words_do_not() {
        let singulars = [
            "gear boxes",
            "t-cells",
            "antibodies",
            "ties",
            "covariance matrices",
        ]
        .map(|term| singular(term).unwrap());
        assert_eq!(
            singulars,
            ["gear box", "t-cell", "antibody", "tie", "covariance matrix"]
        );
        assert_eq!(
            ["analysis", "stress", "virus", "news", "betz's", "稻"].map(singular),
            [const { None }; 6]
        );
    }

    #[test]
    fn classical_plurals_are_told_from_words_that_end_like_them() {
        let plurals = [
            "basal ganglia",
            "vertebrae",
            "alveoli",
            "mycobacteria",
            "cortices",
            "coronaviruses",
        ];
        let expected = [
            "basal ganglion",
            "vertebra",
            "alveolus",
            "mycobacterium",
            "cortex",
            "coronavirus",
        ];
        assert_eq!(plurals.map(|term| singular(term).unwrap()), expected);
        assert_eq!(
            ["silica", "ammonia", "alumina", "media", "opera", "taxi"].map(singular),
            [const { None }; 6]
        );
    }
}
