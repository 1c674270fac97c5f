//! Millions of short strings without an allocation each.

use hashbrown::HashTable;

/// The fixed hash that identifies queries, users and URLs, and gives ids their canonical order.
pub fn hash(text: impl AsRef<[u8]>) -> u64 {
    xxhash_rust::xxh3::xxh3_64(text.as_ref())
}

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Strings {
    text: String,
    ends: Vec<usize>,
}

impl Strings {
    /// The strings that `text` holds end to end, or `None` if the lengths do not fit it.
    pub fn from_parts(text: String, lengths: &[u32]) -> Option<Self> {
        let mut end = 0;
        let ends: Vec<usize> = lengths.iter().map(|&length| (end += length as usize, end).1).collect();
        (end == text.len() && ends.iter().all(|&end| text.is_char_boundary(end))).then_some(Self { text, ends })
    }

    pub fn joined(&self) -> &str {
        &self.text
    }

    pub fn len(&self) -> usize {
        self.ends.len()
    }

    pub fn is_empty(&self) -> bool {
        self.ends.is_empty()
    }

    pub fn get(&self, index: usize) -> &str {
        &self.text[index.checked_sub(1).map_or(0, |previous| self.ends[previous])..self.ends[index]]
    }

    pub fn push(&mut self, text: &str) {
        self.text.push_str(text);
        self.ends.push(self.text.len());
    }

    pub fn clear(&mut self) {
        self.text.clear();
        self.ends.clear();
    }

    pub fn iter(&self) -> impl ExactSizeIterator<Item = &str> + Clone {
        (0..self.len()).map(|index| self.get(index))
    }

    /// Joins lists, freeing each as it goes.
    pub fn concat(parts: Vec<Self>) -> Self {
        let mut all = Self {
            text: String::with_capacity(parts.iter().map(|part| part.text.len()).sum()),
            ends: Vec::with_capacity(parts.iter().map(Self::len).sum()),
        };
        for part in parts {
            all.ends.extend(part.ends.iter().map(|end| end + all.text.len()));
            all.text.push_str(&part.text);
        }
        all
    }
}

impl<S: AsRef<str>> FromIterator<S> for Strings {
    fn from_iter<I: IntoIterator<Item = S>>(texts: I) -> Self {
        let mut all = Self::default();
        texts.into_iter().for_each(|text| all.push(text.as_ref()));
        all
    }
}

/// Numbers distinct strings in the order of their first appearance. Two strings with one 64-bit hash count as one.
#[derive(Debug, Clone, Default)]
pub struct Interner {
    ids: HashTable<Slot>,
    strings: Strings,
}

#[derive(Debug, Clone, Copy)]
#[repr(C, packed(4))]
struct Slot {
    hash: u64,
    id: u32,
}

impl Interner {
    pub fn intern(&mut self, text: &str) -> u32 {
        self.intern_hashed(hash(text), text)
    }

    pub fn intern_hashed(&mut self, hash: u64, text: &str) -> u32 {
        let entry = self.ids.entry(spread(hash), |slot| { slot.hash } == hash, |slot| spread(slot.hash));
        let slot = entry.or_insert_with(|| {
            self.strings.push(text);
            Slot { hash, id: self.strings.len() as u32 - 1 }
        });
        slot.get().id
    }

    pub fn find(&self, text: &str) -> Option<u32> {
        let hash = hash(text);
        self.ids.find(spread(hash), |slot| { slot.hash } == hash).map(|slot| slot.id)
    }

    pub fn strings(&self) -> &Strings {
        &self.strings
    }

    pub fn into_strings(self) -> Strings {
        self.strings
    }
}

/// Callers shard by the top bits of the hash, which the table would otherwise use to tell its entries apart.
fn spread(hash: u64) -> u64 {
    hash.rotate_left(16)
}
