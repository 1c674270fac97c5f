//! Millions of short strings without an allocation each.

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
        let next_end = |&length: &u32| {
            end += length as usize;
            end
        };
        let ends: Vec<usize> = lengths.iter().map(next_end).collect();
        (end == text.len() && ends.iter().all(|&end| text.is_char_boundary(end)))
            .then_some(Self { text, ends })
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

    #[inline]
    pub fn get(&self, index: usize) -> &str {
        &self.text[index
            .checked_sub(1)
            .map_or(0, |previous| self.ends[previous])..self.ends[index]]
    }

    #[inline]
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
            all.ends
                .extend(part.ends.iter().map(|end| end + all.text.len()));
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

/// Numbers distinct strings in the order of their first appearance. Two strings with one 64-bit
/// hash count as one. The table is plain linear probing, since a look-up must cost one cache miss
/// and `warm` must know where it will be.
#[derive(Debug, Clone, Default)]
pub struct Interner {
    slots: Vec<Slot>,
    strings: Strings,
}

#[derive(Debug, Clone, Copy, Default)]
#[repr(C, packed(4))]
struct Slot {
    hash: u64,
    /// One more than the id, or 0 if the slot is free.
    number: u32,
}

impl Interner {
    pub fn intern(&mut self, text: &str) -> u32 {
        self.intern_hashed(hash(text), || text)
    }

    #[inline]
    pub fn intern_hashed<'a>(&mut self, hash: u64, text: impl FnOnce() -> &'a str) -> u32 {
        if 3 * self.strings.len() >= 2 * self.slots.len() {
            self.grow();
        }
        let at = self.place(hash);
        if self.slots[at].number == 0 {
            self.strings.push(text());
            self.slots[at] = Slot {
                hash,
                number: self.strings.len() as u32,
            };
        }
        self.slots[at].number - 1
    }

    /// Brings the slots of these hashes into the cache. Loads that nothing waits for overlap, where
    /// look-ups would not.
    pub fn warm(&self, hashes: impl Iterator<Item = u64>) {
        let mask = self.slots.len().wrapping_sub(1);
        std::hint::black_box(
            hashes
                .filter_map(|hash| self.slots.get(hash as usize & mask))
                .fold(0, |all, slot| all ^ slot.number),
        );
    }

    pub fn find(&self, text: &str) -> Option<u32> {
        (!self.slots.is_empty())
            .then(|| self.slots[self.place(hash(text))].number)?
            .checked_sub(1)
    }

    /// The slot that holds the hash, or else the free one where it belongs.
    #[inline]
    fn place(&self, hash: u64) -> usize {
        let mask = self.slots.len() - 1;
        let mut at = hash as usize & mask;
        while self.slots[at].number != 0 && { self.slots[at].hash } != hash {
            at = (at + 1) & mask;
        }
        at
    }

    #[cold]
    fn grow(&mut self) {
        let larger = vec![Slot::default(); (2 * self.slots.len()).max(16)];
        for slot in std::mem::replace(&mut self.slots, larger)
            .into_iter()
            .filter(|slot| slot.number != 0)
        {
            let at = self.place(slot.hash);
            self.slots[at] = slot;
        }
    }

    pub fn strings(&self) -> &Strings {
        &self.strings
    }

    pub fn into_strings(self) -> Strings {
        self.strings
    }
}
