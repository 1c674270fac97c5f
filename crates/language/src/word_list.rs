//! One of the packs' word lists, in all languages together, since text is mixed.

use std::sync::OnceLock;

use hashbrown::HashSet;

use crate::{language::packs, pack::Words};

/// Meant for a `static`. The words are gathered when they are first needed.
pub struct WordList {
    select: fn(&Words) -> &'static str,
    union: OnceLock<Union>,
}

struct Union {
    words: Vec<&'static str>,
    set: HashSet<&'static str>,
    joined: String,
}

impl WordList {
    pub const fn new(select: fn(&Words) -> &'static str) -> Self {
        Self {
            select,
            union: OnceLock::new(),
        }
    }

    fn union(&self) -> &Union {
        self.union.get_or_init(|| {
            let words: Vec<&str> = packs()
                .flat_map(|pack| (self.select)(&pack.words).split_whitespace())
                .collect();
            Union {
                set: words.iter().copied().collect(),
                joined: words.join(" "),
                words,
            }
        })
    }

    pub fn has(&self, word: &str) -> bool {
        self.union().set.contains(word)
    }

    pub fn iter(&self) -> impl Iterator<Item = &'static str> {
        self.union().words.iter().copied()
    }

    /// The words with spaces between.
    pub fn as_str(&self) -> &str {
        &self.union().joined
    }
}
