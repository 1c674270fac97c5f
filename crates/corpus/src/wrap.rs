//! Rejoins lines that were broken at a margin, since no term is looked for across a line break.
//! Lines that the author ended, as in a list or a file of one sentence a line, stay apart.

use std::{cell::LazyCell, collections::HashMap};

/// Text is not wrapped narrower or wider than these, in columns.
pub const MIN_MARGIN: usize = 30;
const MAX_MARGIN: usize = 200;
/// Lines of plain text that are judged together, so that a file of very many takes little memory.
const STRETCH: usize = 100_000;

/// Whether `c` is of a script that is written without spaces, punctuation included.
pub fn is_unspaced(c: char) -> bool {
    matches!(c, '\u{2e80}'..='\u{9fff}' | '\u{f900}'..='\u{faff}' | '\u{fe30}'..='\u{fe4f}' | '\u{ff00}'..='\u{ffef}')
        || matches!(c, '\u{20000}'..='\u{3ffff}')
}

/// Whether words that follow one another have a space between them.
pub fn needs_space(before: &str, after: &str) -> bool {
    !before.ends_with(is_unspaced) && !after.starts_with(is_unspaced)
}

/// Columns on a terminal.
pub fn width(line: &str) -> usize {
    line.chars().map(|c| 1 + usize::from(is_unspaced(c))).sum()
}

pub fn ends_sentence(line: &str) -> bool {
    line.trim_end()
        .trim_end_matches(['"', '\'', '”', '’', '」', ')', '）'])
        .ends_with(['.', '!', '?', '。', '！', '？', '…'])
}

/// Plain text, rejoined if it is wrapped prose and otherwise as it is.
pub fn rejoin_if_wrapped(mut text: &str) -> String {
    let mut rejoined = String::with_capacity(text.len());
    while !text.is_empty() {
        let line_end = text.match_indices('\n').nth(STRETCH).map(|(at, _)| at + 1);
        let (stretch, rest) = text.split_at(line_end.unwrap_or(text.len()));
        rejoined.extend([
            rejoin_stretch(stretch).as_str(),
            if rest.is_empty() { "" } else { "\n" },
        ]);
        text = rest;
    }
    rejoined
}

fn rejoin_stretch(text: &str) -> String {
    let lines: Vec<&str> = text.lines().map(str::trim_end).collect();
    let margin = margin(&lines);
    if !(MIN_MARGIN..=MAX_MARGIN).contains(&margin) {
        return lines.join("\n");
    }
    let marked = mark(&lines, |_| margin * 9 / 10);
    let written = lines.iter().filter(|line| !line.is_empty()).count();
    let full = marked.iter().filter(|(_, runs_on)| *runs_on).count();
    let mid_sentence = marked
        .iter()
        .filter(|(line, runs_on)| *runs_on && !ends_sentence(line))
        .count();
    let sentences = text.matches(['。', '！', '？']).count()
        + text
            .split_whitespace()
            .filter(|word| ends_sentence(word))
            .count();
    // In wrapped prose many lines reach the margin, and mostly in the middle of a sentence. A list
    // has no sentences.
    let is_wrapped = full * 4 >= written && mid_sentence * 2 > full && sentences * 12 >= written;
    if is_wrapped {
        join(&marked)
    } else {
        lines.join("\n")
    }
}

/// Typeset lines, which are always wrapped, but to margins that change with the column and the
/// font.
pub fn rejoin_typeset(lines: &[&str]) -> String {
    let widest = margin(lines);
    let widths: Vec<usize> = lines.iter().map(|line| width(line)).collect();
    join(&mark(lines, |index| {
        let nearby = widths[index.saturating_sub(3)..widths.len().min(index + 4)]
            .iter()
            .max()
            .unwrap_or(&0);
        (widest.min(*nearby) * 4 / 5).max(MIN_MARGIN * 4 / 5)
    }))
}

/// The width that nine lines in ten keep within.
fn margin(lines: &[&str]) -> usize {
    let mut widths: Vec<usize> = lines
        .iter()
        .map(|line| width(line))
        .filter(|&width| width > 0)
        .collect();
    let rank = widths.len() * 9 / 10;
    if widths.is_empty() {
        0
    } else {
        *widths.select_nth_unstable(rank).1
    }
}

/// Marks the lines that run on: those that the next line's first word would have taken to
/// `full(index)` columns.
fn mark<'a>(lines: &[&'a str], full: impl Fn(usize) -> usize) -> Vec<(&'a str, bool)> {
    let indent = |line: &str| line.len() - line.trim_start().len();
    let runs_on = |index: usize, line: &str, next: &str| {
        let word = next
            .trim_start()
            .chars()
            .take_while(|&c| !c.is_whitespace() && !is_unspaced(c))
            .count();
        let new_paragraph = indent(next) > indent(line) + 1 && !starts_item(line);
        let is_table = line.trim_start().contains('\t') || next.trim_start().contains('\t');
        let is_text = |line: &str| line.contains(|c: char| c.is_alphanumeric() || is_unspaced(c));
        // Chinese is often wrapped at a count of characters, in which a Latin letter is one like
        // any other.
        let reach = if line.contains(is_unspaced) {
            2 * line.chars().count()
        } else {
            width(line)
        };
        is_text(line)
            && is_text(next)
            && reach + 1 + word.min(20) >= full(index)
            && !(new_paragraph || is_table || starts_item(next))
    };
    let next = |index: usize| lines.get(index + 1).copied().unwrap_or_default();
    lines
        .iter()
        .enumerate()
        .map(|(index, line)| (*line, runs_on(index, line, next(index))))
        .collect()
}

/// Whether a line starts with a bullet or a number such as `2.`, `1.4.`, `(3)` or `四、`.
fn starts_item(line: &str) -> bool {
    let line = line.trim_start();
    let bare = line.trim_start_matches(['(', '（', '[']);
    let rest = bare
        .trim_start_matches(|c: char| c.is_ascii_digit() || ".一二三四五六七八九十".contains(c));
    let number = &bare[..bare.len() - rest.len()];
    let is_small = !number.is_empty() && number.split('.').all(|part| part.chars().count() <= 2);
    let is_closed = (number.ends_with('.') && rest.starts_with(' '))
        || rest.starts_with([')', ']', '、', '）']);
    (is_small && is_closed)
        || line.starts_with(['•', '●', '▪', '■', '◆', '◦'])
        || line.starts_with("- ")
        || line.starts_with("* ")
}

/// Puts lines together, each with whether it runs on into the next, and mends words that were
/// hyphenated.
pub fn join(lines: &[(&str, bool)]) -> String {
    let vocabulary = LazyCell::new(|| {
        let mut counts = HashMap::<String, usize>::new();
        for word in lines
            .iter()
            .flat_map(|(line, _)| line.split(|c| !is_letter(c) && c != '-'))
        {
            *counts
                .entry(word.trim_matches('-').to_lowercase())
                .or_default() += 1;
        }
        counts
    });
    let mut text = String::new();
    for (index, &(line, runs_on)) in lines.iter().enumerate() {
        let line = line.trim();
        let Some(next) = lines.get(index + 1).map(|(next, _)| next.trim_start()) else {
            return text + line;
        };
        let (kept, glue) = match line.strip_suffix(['-', '\u{2010}', '\u{ad}']) {
            _ if !runs_on => (line, "\n"),
            Some(stem) if line.ends_with('\u{ad}') || is_one_word(stem, next, &vocabulary) => {
                (stem, "")
            }
            Some(stem) if !stem.ends_with(' ') => (line, ""),
            _ => (line, if needs_space(line, next) { " " } else { "" }),
        };
        text.extend([kept, glue]);
    }
    text
}

fn is_letter(c: char) -> bool {
    c.is_alphabetic() && !is_unspaced(c)
}

/// Whether the hyphen between two lines is the typesetter's (`photo-synthesis`) and not the
/// author's (`long-term`), going by how the rest of the text writes the word and its halves.
fn is_one_word(before: &str, after: &str, vocabulary: &HashMap<String, usize>) -> bool {
    let head = before.rsplit(|c| !is_letter(c)).next().unwrap_or_default();
    let tail = after.split(|c| !is_letter(c)).next().unwrap_or_default();
    if head.chars().count() < 2
        || !head.ends_with(char::is_lowercase)
        || !tail.starts_with(char::is_lowercase)
    {
        return false;
    }
    let count = |word: &str| vocabulary.get(&word.to_lowercase()).copied().unwrap_or(0);
    let solid = count(&format!("{head}{tail}"));
    let hyphenated = count(&format!("{head}-{tail}"));
    // Each half has been counted once for this very place.
    if solid + hyphenated > 0 {
        solid > hyphenated
    } else {
        count(head) < 2 || count(tail) < 2
    }
}
