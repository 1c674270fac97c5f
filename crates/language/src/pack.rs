//! What a language pack holds. Each file in `packs/` fills in one `Pack`, and `language` lists
//! them.

use crate::tag::Tag;

/// The logarithm of the frequency given to a word that is not listed: once in a hundred million.
pub const UNLISTED: f32 = -4.6;

/// All that depends on one language.
pub struct Pack {
    /// As in ISO 639-1.
    pub code: &'static str,
    /// In English, for messages.
    pub name: &'static str,
    pub script: Script,
    /// Whether spaces stand between words, so that a term runs over them.
    pub is_spaced: bool,
    pub words: Words,
    pub inflection: Option<Inflection>,
    /// The logarithm of a word's occurrences in a million words of general text, or `UNLISTED`.
    /// Case matters.
    pub log_frequency: fn(&str) -> f32,
    pub tagging: Tagging,
    /// The name of the embedded model that judges its candidates.
    pub termhood_model: &'static str,
    /// The spaCy pipeline that parses it, as its folder is named.
    pub spacy_pipeline: Option<&'static str>,
    /// "Iteration" and "Sum of squared differences", for plots. Without them the axes are named in
    /// English.
    pub convergence_axes: Option<[&'static str; 2]>,
}

/// How a language is recognised.
pub struct Script {
    pub is_letter: fn(char) -> bool,
    /// How much a letter counts in detection, where one of an alphabet counts 1.
    pub weight: usize,
    /// Whether no other pack uses these letters, so that one of them tells a term's language.
    pub is_own: bool,
    /// Whether a letter belongs to another language that also uses this script.
    pub is_rival_letter: fn(char) -> bool,
}

/// Rules that may give no real word, so that callers merge two forms only where both occur. They
/// take folded text.
pub struct Inflection {
    /// The likeliest singular of a word or a term, if it looks plural.
    pub singular: fn(&str) -> Option<String>,
    /// All the singulars that a word may have, the likeliest first.
    pub singulars: fn(&str) -> Vec<String>,
    /// The spelling under which a regional one is counted.
    pub standard_spelling: fn(&str) -> Option<String>,
}

/// Where words get their parts of speech.
pub enum Tagging {
    /// From the word alone, in a document of any language. The script must be the language's own.
    Dictionary(fn(&str) -> Tag),
    /// From the embedded tagger, in this language's documents.
    Perceptron,
}

/// Lists of folded words with spaces between. A language leaves empty those that it has no use for.
pub struct Words {
    /// Stop words that no term holds.
    pub never_in_terms: &'static str,
    /// Stop words that may stand inside a term, but not at its start or its end.
    pub only_inside_terms: &'static str,
    /// Those of `only_inside_terms` that do start some terms, as in 对乙酰氨基酚 and 有丝分裂.
    pub may_start_terms: &'static str,
    /// Stop words that are a letter when written as a capital, as in "vitamin A".
    pub also_letters: &'static str,
    /// About a fifth of the words of prose, and hardly any of other languages'. A script of its own
    /// needs none.
    pub commonest: &'static str,
    /// The marks that end a sentence.
    pub sentence_ends: &'static str,
    /// Words that start phrases in any field's prose, and seldom its terms.
    pub non_term_prefixes: &'static str,
    /// The same for the ends of phrases.
    pub non_term_suffixes: &'static str,
    /// Words that number the kinds of a thing, as in "type 2".
    pub labels_before_numbers: &'static str,
    /// The same where the number comes first, as in 2型糖尿病.
    pub labels_after_numbers: &'static str,
    /// Capitalised words whose numbers count or point, and name nothing.
    pub counted: &'static str,
    /// What follows a number to make a measure, an ordinal or a time.
    pub units: &'static str,
    /// Stop words that also start Latin phrases, as in "in vitro".
    pub latin_first_words: &'static str,
    /// The second words of those phrases.
    pub latin_second_words: &'static str,
    /// Particles that make a noun with a gerund, as in "crowding out".
    pub verb_particles: &'static str,
    /// Those of `verb_particles` that are more often prepositions.
    pub prepositional_particles: &'static str,
    /// Words that show the gerund and particle before them to be a noun.
    pub after_verbal_nouns: &'static str,
    /// Stop words that a capital does not make a name: they start too many sentences whose full
    /// stop was lost.
    pub never_names: &'static str,
    /// Stop words that are put in capitals for stress, and are names only before a noun.
    pub stressed_in_capitals: &'static str,
    /// Stop words that are names when a query starts with them, as in "or gate".
    pub logical_operators: &'static str,
    /// Stop words that also name operations of logic and of programs, as in "for loop".
    pub operations: &'static str,
    /// Words after which one of `operations` can only be a name, such as articles.
    pub before_modifiers: &'static str,
    /// Words that join the members of a list.
    pub list_joiners: &'static str,
    /// Words that tie an owner or a kind to a noun.
    pub genitive_markers: &'static str,
    /// Words that only say whether a noun is known.
    pub articles: &'static str,
    /// Endings without which related words have one stem. The first that fits is taken off.
    pub stem_endings: &'static str,
    /// Parts by which real terms differ, as nitrate and nitrite do. Slashes join those of a set.
    pub contrasting_parts: &'static str,
    /// Endings that make a possessive, which only a name has in a term.
    pub possessive_endings: &'static str,
    /// Words after which a plural is part of the term, as in "number of blades".
    pub complement_markers: &'static str,
    /// Words whose hyphen tells them from another word.
    pub need_hyphen: &'static str,
    /// Prefixes that are written solid, with a hyphen or with a space.
    pub compound_prefixes: &'static str,
    /// Verbs that introduce a name and are no part of it. Others, such as 吸入 in 吸入糖皮质激素,
    /// may well be.
    pub name_leads: &'static str,
    /// Particles that tie a modifier to its noun, so that a name need not start after them.
    pub attributive_particles: &'static str,
    /// Words that announce an abbreviation in brackets.
    pub abbreviation_markers: &'static str,
    /// Words that may stand between the bracket and such a word.
    pub abbreviation_fillers: &'static str,
    /// Characters that name a colour when one of `colour_suffixes` follows.
    pub colours: &'static str,
    /// The last characters of the names of colours.
    pub colour_suffixes: &'static str,
}

impl Words {
    pub const NONE: Self = Self {
        never_in_terms: "",
        only_inside_terms: "",
        may_start_terms: "",
        also_letters: "",
        commonest: "",
        sentence_ends: "",
        non_term_prefixes: "",
        non_term_suffixes: "",
        labels_before_numbers: "",
        labels_after_numbers: "",
        counted: "",
        units: "",
        latin_first_words: "",
        latin_second_words: "",
        verb_particles: "",
        prepositional_particles: "",
        after_verbal_nouns: "",
        never_names: "",
        stressed_in_capitals: "",
        logical_operators: "",
        operations: "",
        before_modifiers: "",
        list_joiners: "",
        genitive_markers: "",
        articles: "",
        stem_endings: "",
        contrasting_parts: "",
        possessive_endings: "",
        complement_markers: "",
        need_hyphen: "",
        compound_prefixes: "",
        name_leads: "",
        attributive_particles: "",
        abbreviation_markers: "",
        abbreviation_fillers: "",
        colours: "",
        colour_suffixes: "",
    };
}
