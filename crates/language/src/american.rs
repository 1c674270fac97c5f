//! British spellings and their American twins. A rule may give no real word, so callers merge two
//! spellings only where both occur.

/// Parts of words, wherever they stand.
const PARTS: &[(&str, &str)] = &[
    ("aemi", "emi"),
    ("aeon", "eon"),
    ("aerofoil", "airfoil"),
    ("aeroplane", "airplane"),
    ("aesth", "esth"),
    ("aetiol", "etiol"),
    ("ageing", "aging"),
    ("aluminium", "aluminum"),
    ("amoeb", "ameb"),
    ("archaeo", "archeo"),
    ("artefact", "artifact"),
    ("caec", "cec"),
    ("caes", "ces"),
    ("coeli", "celi"),
    ("defence", "defense"),
    ("draught", "draft"),
    ("faec", "fec"),
    ("foet", "fet"),
    ("gynaec", "gynec"),
    ("haem", "hem"),
    ("homoeo", "homeo"),
    ("jewellery", "jewelry"),
    ("judgement", "judgment"),
    ("licence", "license"),
    ("manoeuvre", "maneuver"),
    ("mould", "mold"),
    ("oedem", "edem"),
    ("oesoph", "esoph"),
    ("oestr", "estr"),
    ("offence", "offense"),
    ("paed", "ped"),
    ("palaeo", "paleo"),
    ("plough", "plow"),
    ("pnoea", "pnea"),
    ("rrhoea", "rrhea"),
    ("sceptic", "skeptic"),
    ("sulph", "sulf"),
    ("isation", "ization"),
];

/// Endings, which a plural's s may follow.
const ENDINGS: &[(&str, &str)] = &[
    ("calibre", "caliber"),
    ("centre", "center"),
    ("fibre", "fiber"),
    ("litre", "liter"),
    ("lustre", "luster"),
    ("metre", "meter"),
    ("theatre", "theater"),
    ("titre", "titer"),
    ("grey", "gray"),
    ("tyre", "tire"),
    ("gramme", "gram"),
    ("logue", "log"),
    ("elled", "eled"),
    ("elling", "eling"),
    ("eller", "eler"),
    ("alled", "aled"),
    ("alling", "aling"),
];

/// The words in -our that have a twin in -or. Others, such as four and contour, have none.
const IN_OUR: &str = "arbour armour behaviour candour clamour colour demeanour endeavour favour fervour flavour harbour \
    honour humour labour neighbour odour parlour rigour rumour savour splendour tumour valour vapour vigour";

/// The American spelling of a folded word, if it looks British.
pub fn american(word: &str) -> Option<String> {
    // More often the plural of analysis than a form of analyse.
    if word.ends_with("yses") {
        return None;
    }
    let mut spelled = word.to_owned();
    for (british, american) in PARTS.iter().filter(|(british, _)| word.contains(british)) {
        spelled = spelled.replace(british, american);
    }
    if word.contains("our") {
        for british in IN_OUR.split(' ').filter(|british| word.contains(british)) {
            spelled = spelled.replace(british, &british.replace("our", "or"));
        }
    }
    let plural = if spelled.ends_with('s') { "s" } else { "" };
    let singular = &spelled[..spelled.len() - plural.len()];
    let respelled = with_z(singular).or_else(|| {
        let (british, american) = ENDINGS
            .iter()
            .find(|(british, _)| singular.ends_with(british))?;
        let stem = &singular[..singular.len() - british.len()];
        // Only a word of several syllables may have either: modelling is modeling, but palled is
        // not paled.
        let is_doubling = british.contains("ll");
        (!is_doubling || stem.contains(['a', 'e', 'i', 'o', 'u']))
            .then(|| format!("{stem}{american}"))
    });
    Some(
        respelled
            .map(|respelled| respelled + plural)
            .unwrap_or(spelled),
    )
    .filter(|spelled| spelled != word)
}

/// organise and analysed. The stem must be long enough to leave out prise and its like.
fn with_z(word: &str) -> Option<String> {
    let (stem, ending) = word.rsplit_once("is").or_else(|| word.rsplit_once("ys"))?;
    let vowel = &word[stem.len()..=stem.len()];
    (stem.len() > 2 && matches!(ending, "e" | "ed" | "er" | "ing" | "able"))
        .then(|| format!("{stem}{vowel}z{ending}"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn british_spellings_have_twins_and_other_words_do_not() {
        let british = "fertilisation analysed tumours haemoglobin centres modelling colourised sulphate programme";
        let twins: Vec<String> = british
            .split(' ')
            .map(|word| american(word).unwrap())
            .collect();
        assert_eq!(
            twins.join(" "),
            "fertilization analyzed tumors hemoglobin centers modeling colorized sulfate program"
        );
        assert_eq!(
            ["four", "prise", "timbre", "palled", "contour", "稻"].map(american),
            [const { None }; 6]
        );
    }
}
