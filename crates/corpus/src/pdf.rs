//! The text of a PDF, by pdf_oxide, as paragraphs: without running headers, footers and page
//! numbers, and with the lines rejoined, across pages too.

use std::{
    collections::{HashMap, HashSet},
    panic,
};

use pdf_oxide::{PdfDocument, extractors::text::ArtifactType, layout::TextSpan};
use unicode_normalization::UnicodeNormalization;

use super::{SkipReason, format::is_garbled, wrap};

/// Lines at the top and at the bottom of a page that may be a header or a footer.
const EDGE: usize = 3;

pub fn text(bytes: Vec<u8>) -> Result<String, SkipReason> {
    let pages = panic::catch_unwind(|| pages(bytes)).unwrap_or(Err(SkipReason::Unreadable))?;
    let text = wrap::rejoin_typeset(&without_furniture(&pages));
    if is_garbled(&text) {
        Err(SkipReason::Unreadable)
    } else {
        Ok(text)
    }
}

fn pages(bytes: Vec<u8>) -> Result<Vec<Vec<String>>, SkipReason> {
    // A page takes more bytes than this, whatever the page tree claims.
    let most_pages = bytes.len() / 8;
    let has_images = memchr::memmem::find(&bytes, b"/Image").is_some();
    let pdf = PdfDocument::from_bytes(bytes).map_err(|_| SkipReason::Unreadable)?;
    if pdf.is_encrypted() && !pdf.is_authenticated() {
        return Err(SkipReason::Encrypted);
    }
    let count = pdf
        .page_count()
        .map_err(|_| SkipReason::Unreadable)?
        .min(most_pages);
    let pages: Vec<_> = (0..count)
        .filter_map(|index| pdf.extract_spans(index).ok())
        .map(lines)
        .collect();
    match pages
        .iter()
        .flatten()
        .any(|line| line.contains(char::is_alphabetic))
    {
        true => Ok(pages),
        false if pages.is_empty() => Err(SkipReason::Unreadable),
        false if has_images => Err(SkipReason::ScannedPdf),
        false => Err(SkipReason::NoText),
    }
}

/// A page's lines in the order in which they were drawn, which is the order in which they were
/// written. pdf_oxide's own ordering by position interleaves the paragraphs of plain Chinese pages,
/// and drops every hyphen that ends a line.
fn lines(mut spans: Vec<TextSpan>) -> Vec<String> {
    spans.retain(|span| {
        !span.text.is_empty() && !matches!(span.artifact_type, Some(ArtifactType::Pagination(_)))
    });
    spans.sort_by_key(|span| span.sequence);
    let mut text = spans
        .first()
        .map(|span| span.text.clone())
        .unwrap_or_default();
    for [before, span] in spans.array_windows() {
        let em = before.bbox.height.max(span.bbox.height);
        let gap = span.bbox.x - (before.bbox.x + before.bbox.width);
        if (span.bbox.y - before.bbox.y).abs() > em * 0.6 {
            text.push('\n');
        } else if gap > em * 2.0 || span.bbox.x < before.bbox.x - em {
            // The next cell of a table. A tab keeps the row from being joined to the next.
            text.push('\t');
        } else if gap > em * 0.12 && (gap > em * 0.5 || wrap::needs_space(&before.text, &span.text))
        {
            text.push(' ');
        }
        text.push_str(&span.text);
    }
    let row = |line: &str| {
        line.split('\t')
            .map(tidy)
            .filter(|cell| !cell.is_empty())
            .collect::<Vec<_>>()
            .join("\t")
    };
    text.lines()
        .map(row)
        .filter(|line| !line.is_empty())
        .collect()
}

/// Undoes what typesetting did to a line: ligatures, radicals that fonts give for the characters
/// that look the same, and the gaps of justified Chinese. Spaces in a row of words, such as
/// keywords, are the author's and stay.
fn tidy(line: &str) -> String {
    let words: Vec<&str> = line.split_whitespace().collect();
    let is_prose = line.contains(['，', '。', '、', '；'])
        || words
            .iter()
            .filter(|word| word.chars().count() == 1)
            .count()
            * 2
            > words.len();
    let mut tidied = String::with_capacity(line.len());
    for word in words {
        let is_gap =
            is_prose && tidied.ends_with(wrap::is_unspaced) && word.starts_with(wrap::is_unspaced);
        if !tidied.is_empty() && !is_gap {
            tidied.push(' ');
        }
        for c in word.chars() {
            match c {
                '\u{2e80}'..='\u{2fdf}' | '\u{fb00}'..='\u{fb06}' => tidied.extend(c.nfkc()),
                _ => tidied.push(c),
            }
        }
    }
    tidied
}

/// The lines of all pages, less page numbers and what stands at the edge of several pages with only
/// its digits changing.
fn without_furniture(pages: &[Vec<String>]) -> Vec<&str> {
    let letters = |line: &str| {
        line.chars()
            .filter(|c| c.is_alphabetic())
            .collect::<String>()
    };
    let at_edge = |page: &[String], index: usize| index < EDGE || index + EDGE >= page.len();
    let mut counts = HashMap::<String, usize>::new();
    for page in pages {
        let edges = page
            .iter()
            .enumerate()
            .filter(|(index, _)| at_edge(page, *index));
        for line in edges.map(|(_, line)| letters(line)).collect::<HashSet<_>>() {
            *counts.entry(line).or_default() += 1;
        }
    }
    // A line that ends a Chinese sentence is the author repeating something.
    let is_furniture = |line: &str| {
        let key = letters(line);
        key.is_empty() || (counts[&key] >= pages.len().clamp(2, 3) && !line.ends_with('。'))
    };
    let lines = pages.iter().flat_map(|page| {
        let top = page
            .iter()
            .take(EDGE)
            .take_while(|line| is_furniture(line))
            .count();
        let bottom = page[top..]
            .iter()
            .rev()
            .take(EDGE)
            .take_while(|line| is_furniture(line))
            .count();
        let body = &page[top..page.len() - bottom];
        // A page of nothing but repeated lines has no body for them to be the frame of.
        if body.is_empty() { page } else { body }
    });
    lines.map(String::as_str).collect()
}
