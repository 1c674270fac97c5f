//! Dictionaries for segmenters and search engines. They list every written form of a term.

use std::io::{self, Write};

use hashbrown::HashSet;
use termsift_language::segment::JIEBA;

use super::{decision::distinct, entry::Entry};

/// Added to the least frequency that wins for a word alone. That is often 1, which loses in a
/// sentence to any word that overlaps it. A word must also outweigh the cuts that use the export's
/// shorter words, but what they gain counts there only times the probability of the rest of the
/// cut, which is below 0.02.
const JIEBA_MARGIN: usize = 100;

fn words<'a>(entries: &[Entry<'a>]) -> impl Iterator<Item = &'a String> {
    distinct(entries.iter().flat_map(Entry::forms))
}

/// Python's jieba breaks text at any other character before it looks at the dictionary. jieba-rs
/// takes a few more.
fn jieba_can_match(word: &str) -> bool {
    word.chars().all(|c| {
        matches!(c, '\u{4E00}'..='\u{9FD5}') || c.is_ascii_alphanumeric() || "+#&._%-".contains(c)
    })
}

/// Returns how many words were left out.
pub fn jieba(out: &mut impl Write, entries: &[Entry]) -> io::Result<usize> {
    let (words, left_out): (Vec<_>, Vec<_>) =
        words(entries).partition(|word| jieba_can_match(word));
    words.iter().try_for_each(|word| {
        writeln!(out, "{word} {} n", JIEBA.suggest_freq(word) + JIEBA_MARGIN)
    })?;
    Ok(left_out.len())
}

/// Returns how many words were left out: those with a space, which parts HanLP's columns.
pub fn hanlp(out: &mut impl Write, entries: &[Entry]) -> io::Result<usize> {
    let mut seen = HashSet::new();
    let mut left_out = 0;
    for entry in entries {
        for word in entry.forms().filter(|word| seen.insert(*word)) {
            if word.contains(' ') {
                left_out += 1;
            } else {
                writeln!(
                    out,
                    "{word} nz {}",
                    entry.mined.map_or(1, |mined| mined.frequency.max(1))
                )?;
            }
        }
    }
    Ok(left_out)
}

/// IK narrows and lowers the text before it looks at the dictionary, but takes a local dictionary
/// as it is.
fn as_ik_reads(word: &str) -> String {
    let narrow = |c| {
        if matches!(c, '\u{FF01}'..='\u{FF5E}') {
            char::from((c as u32 - 0xFEE0) as u8)
        } else {
            c
        }
    };
    word.chars()
        .map(|c| narrow(c).to_ascii_lowercase())
        .collect()
}

/// IK gives up a match at any character but ASCII letters and digits, Han, kana, Hangul and those
/// beyond 16 bits.
fn ik_can_match(word: &str) -> bool {
    word.chars().all(|c| {
        c.is_ascii_alphanumeric()
            || matches!(c, '\u{3400}'..='\u{4DBF}' | '\u{4E00}'..='\u{9FFF}' | '\u{F900}'..='\u{FAFF}')
            || matches!(c, '\u{3040}'..='\u{30FF}' | '\u{31F0}'..='\u{31FF}' | '\u{FF00}'..='\u{FFEF}')
            || matches!(c, '\u{1100}'..='\u{11FF}' | '\u{3130}'..='\u{318F}' | '\u{AC00}'..='\u{D7AF}' | '\u{10000}'..)
    })
}

/// Returns how many words were left out.
pub fn ik(out: &mut impl Write, entries: &[Entry]) -> io::Result<usize> {
    let read: Vec<String> = words(entries).map(|word| as_ik_reads(word)).collect();
    let (words, left_out): (Vec<_>, Vec<_>) = distinct(&read).partition(|word| ik_can_match(word));
    words.iter().try_for_each(|word| writeln!(out, "{word}"))?;
    Ok(left_out.len())
}

pub fn synonyms(out: &mut impl Write, entries: &[Entry]) -> io::Result<()> {
    let escape = |form: &String| {
        form.replace('\\', r"\\")
            .replace(',', r"\,")
            .replace("=>", r"\=\>")
    };
    for entry in entries
        .iter()
        .filter(|entry| entry.labels().nth(1).is_some())
    {
        let line = entry.labels().map(escape).collect::<Vec<_>>().join(", ");
        // A line that starts with # is a comment.
        writeln!(
            out,
            "{}{line}",
            if line.starts_with('#') { r"\" } else { "" }
        )?;
    }
    Ok(())
}
