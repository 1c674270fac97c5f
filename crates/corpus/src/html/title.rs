//! A page's own title, without the name of the site that `<title>` adds to it, and the line where
//! the page shows it.

use super::{outline::Outline, tags::Tag};
use crate::wrap::{is_unspaced, width};

/// A longer `<title>` is cut here, in bytes.
const MAX_TITLE: usize = 600;

pub struct Title {
    pub text: String,
    pub line: Option<usize>,
}

pub fn find(outline: &Outline) -> Title {
    let full = &outline.title[..outline.title.floor_char_boundary(MAX_TITLE)];
    let own = own_part(full);
    let letters = |text: &str| {
        text.chars()
            .filter(|c| c.is_alphanumeric())
            .flat_map(char::to_lowercase)
            .collect::<String>()
    };
    let full_letters = letters(full);
    let own_letters = letters(own);
    let level = |index: usize| match outline.elements[outline.lines[index].block].tag {
        Tag::Heading(level) => level,
        _ => u8::MAX,
    };
    let lines = || {
        outline
            .lines
            .iter()
            .enumerate()
            .filter(|(_, line)| line.text.len() <= MAX_TITLE)
    };
    let repeats_title = |text: &str| {
        (own.len() / 2..=full.len() + 8).contains(&text.len()) && {
            let text = letters(text);
            text.len() * 3 > own_letters.len() * 2 && full_letters.contains(&text)
        }
    };
    let shown = lines()
        .filter(|(_, line)| repeats_title(&line.text))
        .min_by_key(|(index, line)| (level(*index), line.link_width > 0));
    let headline = || {
        lines()
            .filter(|(index, line)| level(*index) == 1 && line.link_width == 0)
            .min_by_key(|(_, line)| line.width < 20)
    };
    match (shown, headline()) {
        (Some((index, line)), _) if level(index) <= 2 => Title {
            text: line.text.clone(),
            line: Some(index),
        },
        (_, Some((index, line))) if shown.is_none() || line.width >= 20 => {
            let text = if line.width * 2 >= width(own) {
                &line.text
            } else {
                own
            };
            Title {
                text: text.to_owned(),
                line: Some(index),
            }
        }
        _ => Title {
            text: own.to_owned(),
            line: shown.map(|(index, _)| index),
        },
    }
}

/// The first part of a title such as `Rice blast - Crops | Farm News`, unless the site's short name
/// comes first.
fn own_part(title: &str) -> &str {
    let mut parts = Vec::new();
    let mut start = 0;
    for (at, mark) in title.match_indices(['|', '｜', '_', '-', '–', '—', '·', '»']) {
        let before = &title[..at];
        let after = &title[at + mark.len()..];
        let spaced = before.ends_with(' ') && after.starts_with(' ');
        // The hyphens of 2,4-滴丁酯 and ω-3 have a digit or a letter beside them.
        let in_chinese = before.ends_with(is_unspaced)
            && (after.starts_with(is_unspaced) || after.starts_with(mark));
        if spaced
            || matches!(mark, "|" | "｜")
            || (in_chinese && mark != "·")
            || (mark == "_" && !title.is_ascii())
        {
            parts.push(title[start..at].trim());
            start = at + mark.len();
        }
    }
    parts.push(title[start..].trim());
    let widest = parts.iter().map(|part| width(part)).max().unwrap_or(0);
    parts
        .into_iter()
        .find(|part| width(part) * 4 > widest)
        .unwrap_or_default()
}
