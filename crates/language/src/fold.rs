//! The one fold under which queries, seeds and terms are compared: width, case, traditional
//! characters, white space.

use std::ops::Range;

use unicode_normalization::{UnicodeNormalization, char::is_combining_mark};

include!(concat!(env!("OUT_DIR"), "/simplified.rs"));

pub fn is_han(c: char) -> bool {
    matches!(c, '\u{4E00}'..='\u{9FFF}' | '\u{3400}'..='\u{4DBF}' | '\u{20000}'..='\u{323AF}' | '\u{F900}'..='\u{FAFF}' | '〇')
}

/// The form by which a query is identified.
pub fn fold(text: &str) -> String {
    let mut folded = String::with_capacity(text.len());
    fold_into(text, &mut folded);
    folded
}

/// As `fold`, into a buffer that is cleared first.
pub fn fold_into(text: &str, folded: &mut String) {
    folded.clear();
    walk(text.trim_start(), folded, ' ', |_, _| {});
    folded.truncate(folded.trim_end().len());
    folded.drain(..folded.len() - folded.trim_start().len());
}

/// The form by which a term is identified. A space beside a Chinese character is a matter of
/// typesetting, so `T 细胞` is `T细胞`.
pub fn fold_term(text: &str) -> String {
    let mut term = String::with_capacity(text.len());
    fold(text)
        .split(' ')
        .for_each(|word| append_word(&mut term, word, true));
    term
}

/// Adds a folded word to a folded term, as `fold_term` would have it.
pub fn append_word(term: &mut String, word: &str, spaced: bool) {
    if spaced && term.ends_with(|c| !is_han(c)) && !word.starts_with(is_han) {
        term.push(' ');
    }
    term.push_str(word);
}

/// Text for display on one line: each run of white space or control characters becomes one space.
pub fn one_line(text: &str) -> String {
    let words = text
        .split(|c: char| c.is_whitespace() || c.is_control())
        .filter(|word| !word.is_empty());
    words.collect::<Vec<_>>().join(" ")
}

/// Running text, folded, that remembers where each part came from. Line breaks are kept.
#[derive(Debug, Default)]
pub struct Folded {
    pub text: String,
    /// Pairs of a folded and an original offset, wherever the distance between the two changes.
    shifts: Vec<(usize, usize)>,
}

impl Folded {
    pub fn new(original: &str) -> Self {
        let mut folded = Self {
            text: String::with_capacity(original.len()),
            shifts: vec![(0, 0)],
        };
        walk(original, &mut folded.text, '\n', |at, from| {
            folded.shifts.push((at, from))
        });
        folded
    }

    /// A function from spans of the folded text, taken in order, to spans of the original. Part of
    /// a character's expansion, such as the `kg` of `㎏` cut in two, maps to the whole character.
    pub fn to_original<'a>(
        &'a self,
        original: &'a str,
    ) -> impl FnMut(Range<usize>) -> Range<usize> + 'a {
        let mut shift = 0;
        move |span| {
            let mut locate = |at: usize, is_end: bool| {
                // A dropped character leaves two shifts at one offset: an end takes the first, a
                // start the last.
                while self
                    .shifts
                    .get(shift + 1)
                    .is_some_and(|next| next.0 <= at && !(is_end && self.shifts[shift].0 == at))
                {
                    shift += 1;
                }
                let (folded, from) = self.shifts[shift];
                let limit = self
                    .shifts
                    .get(shift + 1)
                    .map_or(original.len(), |next| next.1 - usize::from(!is_end));
                (from + at - folded).min(limit)
            };
            let start = locate(span.start, false);
            original.floor_char_boundary(start)..original.ceil_char_boundary(locate(span.end, true))
        }
    }
}

/// Appends the fold of `text`, and calls `shifted` with both offsets before and after each change
/// of length.
fn walk(text: &str, folded: &mut String, line_break: char, mut shifted: impl FnMut(usize, usize)) {
    let mut rest = text.chars();
    while let Some(c) = rest.next() {
        let before = folded.len();
        let from = text.len() - rest.as_str().len() - c.len_utf8();
        let marks = |rest: &str| {
            rest.len()
                - rest
                    .trim_start_matches(|c: char| c > '\u{2FF}' && is_combining_mark(c))
                    .len()
        };
        match c {
            '\u{3400}'..='\u{9FFF}' => folded.push(COMMON_HAN[c as usize - 0x3400]),
            '!'..='~' if rest.as_str().as_bytes().first().is_none_or(u8::is_ascii) => {
                folded.push(c.to_ascii_lowercase());
                continue;
            }
            '\n' | '\r' | '\u{2028}' | '\u{2029}' => push_space(folded, line_break),
            '\u{AD}' | '\u{200B}'..='\u{200F}' | '\u{2060}' | '\u{FEFF}' => {}
            _ if c.is_whitespace() || c.is_control() => push_space(folded, ' '),
            '\u{FF01}'..='\u{FF5E}' => {
                folded.push(char::from((c as u32 - 0xFEE0) as u8).to_ascii_lowercase())
            }
            // Compatibility forms would turn these marks into digits and letters that join the next
            // word.
            '。' | '、' | '\u{2460}'..='\u{24FF}' | '™' | '…' => folded.push(c),
            _ => {
                let end = from + c.len_utf8() + marks(rest.as_str());
                for c in text[from..end].nfkc().flat_map(char::to_lowercase) {
                    if c == ' ' {
                        push_space(folded, ' ')
                    } else {
                        folded.push(plain(c))
                    }
                }
                rest = text[end..].chars();
            }
        }
        let to = text.len() - rest.as_str().len();
        if folded.len() - before != to - from {
            if folded.len() == before {
                shifted(before, from);
            }
            shifted(folded.len(), to);
        }
    }
}

/// A run of white space becomes one character: the line break if it holds one.
fn push_space(folded: &mut String, space: char) {
    if folded.ends_with(' ') {
        folded.pop();
    }
    if !folded.ends_with('\n') {
        folded.push(space);
    }
}

fn plain(c: char) -> char {
    match c {
        '‘' | '’' => '\'',
        '“' | '”' => '"',
        '\u{2010}' | '\u{2212}' => '-',
        '\u{3400}'..='\u{9FFF}' => COMMON_HAN[c as usize - 0x3400],
        '\u{20000}'.. => RARE_HAN
            .binary_search_by_key(&c, |pair| pair.0)
            .map_or(c, |at| RARE_HAN[at].1),
        _ => c,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn width_case_script_and_spacing_fold_together() {
        assert_eq!(fold(" 維生素Ｂ１２\u{3000} 缺乏\t"), "维生素b12 缺乏");
        assert_eq!(fold("Cafe\u{301}\u{A0}ﬁlter\u{200B}"), "café filter");
        assert_eq!(fold("盐酸地尔硫䓬 鮟鱇"), "盐酸地尔硫䓬 𩽾𩾌");
        assert_eq!(fold_term("CD4  T 細胞"), "cd4 t细胞");
    }

    #[test]
    fn spans_point_into_the_original() {
        let original = "Ｂ１２，  İ \r\n\u{200B}鮟鱇\u{200B} ㎏ end";
        let folded = Folded::new(original);
        let mut to_original = folded.to_original(original);
        let found = ["b12", "𩽾𩾌", "kg", "end"].map(|word| {
            let start = folded.text.find(word).unwrap();
            &original[to_original(start..start + word.len())]
        });
        assert_eq!(found, ["Ｂ１２", "鮟鱇", "㎏", "end"]);
    }
}
