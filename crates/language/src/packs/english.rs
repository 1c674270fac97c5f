//! English. Its pack also serves text in a language that has none.

use std::sync::LazyLock;

use hashbrown::HashMap;

use crate::{
    american::american,
    english::{singular, singulars},
    pack::{Inflection, Pack, Script, Tagging, UNLISTED, Words},
};

pub const PACK: Pack = Pack {
    code: "en",
    name: "English",
    script: Script {
        is_letter: |c| c.is_ascii_alphabetic(),
        weight: 1,
        is_own: false,
        is_rival_letter: |_| false,
    },
    is_spaced: true,
    words: WORDS,
    inflection: Some(Inflection {
        singular,
        singulars,
        standard_spelling: american,
    }),
    log_frequency,
    tagging: Tagging::Perceptron,
    termhood_model: "en",
    spacy_pipeline: Some("en_core_web_sm"),
    convergence_axes: None,
};

const WORDS: Words = Words {
    never_in_terms: "is are was were be been being has have had having does did will would shall \
        should may might must could this that these those which who whom whose what when where \
        why how it its they them their we our you your he his she her i my me him but if then \
        than because while however also such very there here each other some any both either \
        neither not so too only e.g i.e etc et al an or as into about don't doesn't can't it's \
        cannot",
    only_inside_terms: "of the and to in on for by with from at per a no can do all up out over \
        under between through after before more most",
    may_start_terms: "a",
    also_letters: "a",
    commonest: "the of and to is are with that this for by from it or",
    sentence_ends: ". ! ? ;",
    non_term_prefixes: "other such same different various many much more most few several new \
        good important main following above first second last next own certain particular \
        possible general large small number example case way result part use",
    non_term_suffixes: "example examples case cases way ways thing things result results part \
        parts number time times year years use fact order kind type types section figure table \
        problem problems point purpose reason basis",
    labels_before_numbers: "type class group phase stage grade level category tier",
    counted: "fig figure table chapter section page article annex appendix eq equation no vol \
        usd eur gbp cny rmb january february march april may june july august september october \
        november december",
    units: "a am b bit bn bp c cc cm cm2 cm3 d db dpi f fps ft g gb gbps ghz gw gwh h ha hp hr \
        hrs hz in iu j k kb kbps kcal kd kda kg khz kj km km2 kn kpa kv kw kwh l lb lbs m m2 m3 \
        ma mah mb mbps mg mhz min ml mm mm2 mmhg mmol mol mpa mph ms mt mv mw mwh n nd ng nm ns \
        o oz pa pm ppb ppm pt px rd rpm s sec st t tb th tw twh u ug ul um v w x y yr °c μg μl \
        μm μs ω",
    latin_first_words: "in a per",
    latin_second_words: "vitro vivo situ silico utero ovo vacuo planta rem personam priori \
        posteriori fortiori capita diem",
    verb_particles: "out up off down over in through",
    prepositional_particles: "in over through",
    after_verbal_nouns: "of effect effects",
    never_names: "the a an this that these those it we you they there if when what how in for to \
        of on no",
    stressed_in_capitals: "and or not if all no any only",
    logical_operators: "and or not",
    operations: "and or not if for while where",
    before_modifiers: "a an the",
    list_joiners: "and or",
    genitive_markers: "of",
    articles: "the a an",
    stem_endings: "ing ed er ly e",
    contrasting_parts: "ate/ite/ide ane/ene/yne/ine/one ase/ose hyper/hypo micro/macro",
    possessive_endings: "'s",
    complement_markers: "of",
    need_hyphen: "co-op un-ionized un-ionised re-cover re-creation re-form re-formation re-lay \
        re-lease re-mark re-pair re-place re-present re-press re-serve re-sign re-solve \
        re-solution re-sort re-store re-treat re-treatment",
    compound_prefixes: "anti bio co hyper hypo inter intra macro micro multi nano non post pre \
        semi sub super ultra",
    ..Words::NONE
};

/// The English words of GPT-2's vocabulary, which the build takes from the tiktoken-rs crate. They
/// stand in the order in which they became tokens, which is that of their frequency on the web; a
/// capital marks a word mostly seen so.
static RANKS: LazyLock<HashMap<&str, u32>> = LazyLock::new(|| {
    let words = include_str!(concat!(env!("OUT_DIR"), "/english.txt"));
    words.lines().zip(0..).collect()
});

/// By Zipf's law, steepened as it is for rare words.
fn log_frequency(word: &str) -> f32 {
    match RANKS.get(word) {
        Some(&rank) => 15.0 - 1.45 * (rank as f32 + 20.0).ln(),
        None => UNLISTED,
    }
}
