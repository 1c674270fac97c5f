//! Finds a term in other text, whichever of its merged spellings that text has. Both are reduced to
//! their letters: the usual form of each word, without spaces or hyphens.

use hashbrown::{HashMap, HashSet};
use termsift_language::{fold::fold, inflection::singular_key, segment::is_word_character};

/// The words that a corpus counts as others: plurals, British spellings and misspellings.
#[derive(Debug, Default)]
pub struct Spellings(HashMap<Box<str>, Box<str>>);

/// A text as its letters, and where its words end. Each Chinese character and each mark is a word.
#[derive(Default)]
pub struct Letters {
    pub text: String,
    pub ends: Vec<usize>,
}

impl Spellings {
    pub fn add(&mut self, word: &str, usual: &str) {
        self.0.insert(word.into(), usual.into());
    }

    /// A misspelling may lead to a plural, and that to a singular.
    fn usual<'a>(&'a self, word: &'a str) -> &'a str {
        (0..3).fold(word, |word, _| self.0.get(word).map_or(word, |usual| usual))
    }

    /// Reduces folded text, into `letters`.
    pub fn reduce(&self, folded: &str, letters: &mut Letters) {
        letters.text.clear();
        letters.ends.clear();
        let mut rest = folded;
        while let Some(first) = rest.chars().next() {
            let length = rest.find(|c| !is_word_character(c)).unwrap_or(rest.len());
            let (word, after) = rest.split_at(length.max(first.len_utf8()));
            if !matches!(first, ' ' | '-') {
                letters
                    .text
                    .push_str(if length > 0 { self.usual(word) } else { word });
                letters.ends.push(letters.text.len());
            }
            rest = after;
        }
    }

    pub fn letters(&self, folded: &str) -> String {
        let mut letters = Letters::default();
        self.reduce(folded, &mut letters);
        letters.text
    }
}

/// Terms that a user has listed.
pub struct Listed {
    letters: HashSet<String>,
}

impl Listed {
    pub fn new(terms: &[String], spellings: &Spellings) -> Self {
        let mut letters = HashSet::new();
        for term in terms {
            letters.insert(Spellings::default().letters(&fold(term)));
            // AIDS is not the plural of aid, even if the text has aids too.
            if !term.ends_with('S') {
                letters.extend([fold(term), singular_key(term)].map(|key| spellings.letters(&key)));
            }
        }
        Self { letters }
    }

    pub fn is_empty(&self) -> bool {
        self.letters.is_empty()
    }

    /// Whether the candidate with this key is one of them.
    pub fn has(&self, key: &str) -> bool {
        !self.is_empty() && self.letters.contains(&Spellings::default().letters(key))
    }
}
