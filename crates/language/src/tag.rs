//! Coarse parts of speech, common to all languages, and how the tags of dictionaries and treebanks
//! map to them.

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Tag {
    /// Punctuation, symbols and whatever else has no class.
    #[default]
    Other,
    Noun,
    Name,
    Verb,
    /// A Chinese verb that is also a noun, or an English gerund.
    VerbalNoun,
    /// An English past participle, or a Chinese set phrase.
    Participle,
    Adjective,
    Adverb,
    Number,
    Preposition,
    Conjunction,
    Determiner,
    Pronoun,
    /// Particles and auxiliaries.
    Particle,
    /// Chinese words of place and time.
    Locative,
    /// A word of letters in Chinese text.
    Foreign,
}

pub const TAGS: usize = 16;

impl Tag {
    pub const ALL: [Self; TAGS] = {
        use Tag::*;
        [
            Other,
            Noun,
            Name,
            Verb,
            VerbalNoun,
            Participle,
            Adjective,
            Adverb,
            Number,
            Preposition,
            Conjunction,
            Determiner,
            Pronoun,
            Particle,
            Locative,
            Foreign,
        ]
    };

    pub fn from_jieba(tag: &str) -> Self {
        match tag.as_bytes() {
            b"nr" | b"nrt" | b"nrfg" | b"ns" | b"nt" => Self::Name,
            b"vn" | b"an" => Self::VerbalNoun,
            b"eng" => Self::Foreign,
            [b'n' | b'j' | b'g' | b'k' | b'x', ..] | b"zg" => Self::Noun,
            [b'v', ..] => Self::Verb,
            [b'l' | b'i'] => Self::Participle,
            [b'a' | b'b' | b'z' | b'h', ..] => Self::Adjective,
            [b'd', ..] => Self::Adverb,
            [b'm' | b'q', ..] => Self::Number,
            [b'p'] => Self::Preposition,
            [b'c'] => Self::Conjunction,
            [b'r', ..] => Self::Pronoun,
            [b'u' | b'y' | b'e' | b'o', ..] => Self::Particle,
            [b'f' | b's' | b't', ..] => Self::Locative,
            _ => Self::Other,
        }
    }

    /// From a tag of the Penn or the Chinese treebank, or, in lower case, of LTP, whose tags are
    /// much like jieba's.
    pub fn from_treebank(tag: &str) -> Self {
        match tag {
            "ws" | "FW" => Self::Foreign,
            "wp" => Self::Other,
            "nd" | "LC" => Self::Locative,
            _ if tag.starts_with(char::is_lowercase) => Self::from_jieba(tag),
            "NN" | "NNS" | "NT" => Self::Noun,
            "NR" | "NNP" | "NNPS" => Self::Name,
            "VBG" => Self::VerbalNoun,
            "VBN" => Self::Participle,
            "VV" | "VB" | "VBD" | "VBP" | "VBZ" => Self::Verb,
            "JJ" | "JJR" | "JJS" | "VA" => Self::Adjective,
            "AD" | "RB" | "RBR" | "RBS" => Self::Adverb,
            "P" | "IN" => Self::Preposition,
            _ => Self::Other,
        }
    }

    /// From a universal part of speech, with the Penn tag that tells an English verb's form.
    pub fn from_universal(upos: &str, xpos: &str) -> Self {
        match (upos, xpos) {
            ("NOUN", _) => Self::Noun,
            ("PROPN", _) => Self::Name,
            ("VERB", "VBG") => Self::VerbalNoun,
            ("VERB", "VBN") => Self::Participle,
            ("VERB", _) => Self::Verb,
            ("ADJ", _) => Self::Adjective,
            ("ADV", _) => Self::Adverb,
            ("NUM", _) => Self::Number,
            ("ADP", _) => Self::Preposition,
            ("CCONJ" | "SCONJ", _) => Self::Conjunction,
            ("DET", _) => Self::Determiner,
            ("PRON", _) => Self::Pronoun,
            ("AUX" | "PART", _) => Self::Particle,
            _ => Self::Other,
        }
    }

    pub fn is_nominal(self) -> bool {
        matches!(
            self,
            Self::Noun | Self::Name | Self::VerbalNoun | Self::Foreign
        )
    }

    pub fn is_function_word(self) -> bool {
        matches!(
            self,
            Self::Preposition
                | Self::Conjunction
                | Self::Determiner
                | Self::Pronoun
                | Self::Particle
        )
    }
}
