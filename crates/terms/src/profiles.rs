//! A term's profile: its features, at a byte each. It travels with the term, so that re-ranking
//! needs no text.

use hashbrown::HashMap;

/// Stored beside each profile. Re-ranking compares only the profiles of one ranking, byte by byte,
/// so it need not know which features they hold. Raise this when the bytes' encoding changes, and
/// convert the older ones in `from_stored`.
pub const VERSION: i16 = 1;

/// The value that takes half of a byte's range. The scale is fine below it and coarse above it.
const HALF_RANGE: f32 = 1.5;

/// The profiles of some of a corpus's candidates.
pub struct Profiles {
    width: usize,
    bytes: Vec<u8>,
    /// Where each candidate's bytes start.
    starts: HashMap<usize, usize>,
}

impl Profiles {
    pub fn new(width: usize) -> Self {
        Self {
            width,
            bytes: Vec::new(),
            starts: HashMap::new(),
        }
    }

    pub fn push(&mut self, candidate: usize, row: &[f32]) {
        self.starts.insert(candidate, self.bytes.len());
        self.bytes.extend(row.iter().map(|&value| encode(value)));
    }

    /// Empty for a candidate that has none.
    pub fn get(&self, candidate: usize) -> &[u8] {
        self.starts
            .get(&candidate)
            .map_or(&[], |&start| &self.bytes[start..start + self.width])
    }
}

fn encode(value: f32) -> u8 {
    (127.0 * value / (HALF_RANGE + value.abs())) as i8 as u8
}

/// One byte of a profile, from -127 to 127.
pub fn level(byte: u8) -> f32 {
    f32::from(byte as i8)
}

/// A stored profile in today's encoding. One of an unknown version is dropped, so its term is
/// re-ranked by spelling.
pub fn from_stored(version: i16, bytes: Vec<u8>) -> Vec<u8> {
    if version == VERSION {
        bytes
    } else {
        Vec::new()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_encoding_is_that_of_its_version() {
        let mut profiles = Profiles::new(4);
        profiles.push(7, &[0.0, 1.5, -1.5, 1000.0]);
        assert_eq!((VERSION, profiles.get(7)), (1, &[0, 63, 193, 126][..]));
        assert!(profiles.get(0).is_empty());
    }
}
