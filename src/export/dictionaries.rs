//! Dictionaries for segmenters and search engines. They list every written form of a term.

use std::io::{self, Write};

use hashbrown::{HashMap, HashSet};

use super::{decision::distinct, format::Entry};
use crate::text::segment::JIEBA;

/// The least frequency that wins for a word alone is often 1, which loses in a sentence to any word that overlaps it.
const LEAST_JIEBA_FREQUENCY: usize = 100;

fn words<'a>(entries: &[Entry<'a>]) -> impl Iterator<Item = &'a String> {
    distinct(entries.iter().flat_map(Entry::forms))
}

/// Python's jieba breaks text at any other character before it looks at the dictionary. jieba-rs takes a few more.
fn jieba_can_match(word: &str) -> bool {
    word.chars().all(|c| matches!(c, '\u{4E00}'..='\u{9FD5}') || c.is_ascii_alphanumeric() || "+#&._%-".contains(c))
}

/// Returns how many words were left out.
pub fn jieba(out: &mut impl Write, entries: &[Entry]) -> io::Result<usize> {
    let (words, left_out): (Vec<_>, Vec<_>) = words(entries).partition(|word| jieba_can_match(word));
    // A word must outweigh every way to cut it, and some of those use the export's own shorter words.
    let mut by_length = words.clone();
    by_length.sort_by_key(|word| word.len());
    let mut jieba = JIEBA.clone();
    let weigh = |word: &String| {
        let frequency = jieba.suggest_freq(word).max(LEAST_JIEBA_FREQUENCY);
        jieba.add_word(word, Some(frequency), None)
    };
    let frequencies: HashMap<&String, usize> =
        by_length.iter().copied().zip(by_length.iter().copied().map(weigh)).collect();
    words.iter().try_for_each(|word| writeln!(out, "{word} {} n", frequencies[word]))?;
    Ok(left_out.len())
}

/// Returns how many words were left out: those with a space, which parts HanLP's columns.
pub fn hanlp(out: &mut impl Write, entries: &[Entry]) -> io::Result<usize> {
    let (mut seen, mut left_out) = (HashSet::new(), 0);
    for entry in entries {
        for word in entry.forms().filter(|word| seen.insert(*word)) {
            if word.contains(' ') {
                left_out += 1;
            } else {
                writeln!(out, "{word} nz {}", entry.mined.map_or(1, |mined| mined.frequency.max(1)))?;
            }
        }
    }
    Ok(left_out)
}

pub fn ik(out: &mut impl Write, entries: &[Entry]) -> io::Result<()> {
    words(entries).try_for_each(|word| writeln!(out, "{word}"))
}

pub fn synonyms(out: &mut impl Write, entries: &[Entry]) -> io::Result<()> {
    let escape = |form: &String| form.replace('\\', r"\\").replace(',', r"\,").replace("=>", r"\=\>");
    for entry in entries.iter().filter(|entry| !entry.variants.is_empty()) {
        let line = entry.forms().map(escape).collect::<Vec<_>>().join(", ");
        // A line that starts with # is a comment.
        writeln!(out, "{}{line}", if line.starts_with('#') { r"\" } else { "" })?;
    }
    Ok(())
}
