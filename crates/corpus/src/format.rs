//! What a file holds, told from its first bytes. The name only settles what the content leaves
//! open, such as Markdown against plain text.

use std::{borrow::Cow, fmt};

use encoding_rs::{Encoding, UTF_8};
use serde::{Deserialize, Serialize};
use termsift_input::decode::decode;

use super::conllu;

/// How much of a file `recognise` looks at.
pub const START: usize = 8192;

/// What the inputs are for.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Documents,
    /// The pages behind a log's clicks. Each must name its URL, so only JSON and WARC will do.
    Pages,
}

impl Kind {
    pub(super) fn expected(self) -> &'static str {
        match self {
            Self::Documents => {
                "documents may be JSON Lines with \"text\", TXT, Markdown, HTML, PDF, DOCX, CoNLL-U, WARC or a zip of them"
            }
            Self::Pages => {
                "pages must be JSON Lines with \"url\" and either \"text\" or \"html\", or WARC"
            }
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
pub enum DocumentType {
    Json,
    Warc,
    Text,
    Markdown,
    Html,
    Pdf,
    Docx,
    Conllu,
}

impl fmt::Display for DocumentType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Json => "JSON",
            Self::Warc => "WARC",
            Self::Text => "TXT",
            Self::Markdown => "Markdown",
            Self::Html => "HTML",
            Self::Pdf => "PDF",
            Self::Docx => "DOCX",
            Self::Conllu => "CoNLL-U",
        })
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Format {
    Compressed,
    /// An archive or a DOCX, which only its entries tell apart.
    Zip,
    Warc,
    JsonLines,
    /// An array, or objects laid out over several lines.
    Json,
    Pdf,
    Html,
    Conllu,
    Markdown,
    Text,
    /// A DOC or an RTF, or an Office file with a password.
    OldWord,
    Other,
}

impl Format {
    pub fn suits(self, kind: Kind) -> bool {
        match self {
            Self::Compressed | Self::Zip | Self::Warc | Self::JsonLines | Self::Json => true,
            Self::Other | Self::OldWord => false,
            _ => kind == Kind::Documents,
        }
    }
}

pub fn recognise(bytes: &[u8], name: &str, encoding: Option<&'static Encoding>) -> Format {
    let start = &bytes[..bytes.len().min(START)];
    let extension = extension(name);
    match start {
        [0x1f, 0x8b, ..] | [0x28, 0xb5, 0x2f, 0xfd, ..] => Format::Compressed,
        [b'P', b'K', 3, 4, ..] | [b'P', b'K', 5, 6, ..] => Format::Zip,
        [0xd0, 0xcf, 0x11, 0xe0, ..] if extension.starts_with("doc") => Format::OldWord,
        _ if start.starts_with(b"{\\rtf") => Format::OldWord,
        _ if start.starts_with(b"WARC/1.") || start.starts_with(b"WARC/0.") => Format::Warc,
        _ if start
            .split(|&byte| byte == b'\n')
            .take(4)
            .any(|line| line.trim_ascii().starts_with(b"%PDF-")) =>
        {
            Format::Pdf
        }
        // What tells the text formats apart is ASCII, so only a BOM or the user's choice of
        // encoding matters here.
        _ => recognise_text(
            with_line_feeds(decode(start, encoding.or(Some(UTF_8)))).trim_start(),
            &extension,
        ),
    }
}

/// Whether more than a tenth of the text is what decoding leaves of broken bytes.
pub fn is_garbled(text: &str) -> bool {
    memchr::memmem::find_iter(text.as_bytes(), "\u{fffd}").count() * '\u{fffd}'.len_utf8() * 10
        > text.len()
}

/// Excel for Mac and older editors end a line with a carriage return alone.
pub fn with_line_feeds(text: Cow<'_, str>) -> Cow<'_, str> {
    if text.contains('\n') {
        text
    } else {
        text.replace('\r', "\n").into()
    }
}

/// The extension in lower case, less that of any compression.
fn extension(name: &str) -> String {
    let name = name.to_ascii_lowercase();
    name.rsplit('.')
        .find(|part| !matches!(*part, "gz" | "zst" | "zstd"))
        .unwrap_or_default()
        .to_owned()
}

fn recognise_text(text: &str, extension: &str) -> Format {
    let controls = text
        .bytes()
        .filter(|byte| matches!(byte, 0..=8 | 14..=26 | 28..=31))
        .count();
    if controls * 50 > text.len() {
        return Format::Other;
    }
    let lines = || text.lines().map(str::trim).filter(|line| !line.is_empty());
    let opens = |text: &str, first, then| {
        text.strip_prefix(first)
            .is_some_and(|rest| rest.trim_start().starts_with(then))
    };
    let is_record = |line: &&str| opens(line, '{', '"');
    if opens(text, '[', '{') || text.trim_end() == "[]" {
        return Format::Json;
    }
    if lines().filter(is_record).count() * 2 >= lines().count().max(1) {
        return Format::JsonLines;
    }
    if is_record(&text) {
        return if lines().next().is_some_and(|line| line.ends_with('}')) {
            Format::JsonLines
        } else {
            Format::Json
        };
    }
    if conllu::is_conllu(text) {
        return Format::Conllu;
    }
    let lower = text.to_ascii_lowercase();
    let has_any = |tags: &[&str]| tags.iter().any(|tag| lower.contains(tag));
    let markup = text.starts_with('<');
    let whole_page = has_any(&["<!doctype html", "<html", "<body", "<head>"]);
    match extension {
        _ if markup && whole_page => Format::Html,
        "md" | "markdown" | "mdx" => Format::Markdown,
        "jsonl" | "ndjson" if lines().any(|line| is_record(&line)) => Format::JsonLines,
        "html" | "htm" | "xhtml" | "shtml" if has_any(&["</", "<p>", "<br", "<meta"]) => {
            Format::Html
        }
        // Saved pages come with folders of these.
        "css" | "js" | "svg" => Format::Other,
        _ if lower.starts_with("<?xml") || lower.starts_with("<svg") => Format::Other,
        _ if markup
            && has_any(&[
                "<p>", "<p ", "<div", "<title", "<h1", "<br", "<table", "<meta", "<script",
            ]) =>
        {
            Format::Html
        }
        "txt" => Format::Text,
        _ if lines().any(|line| {
            line.starts_with("```") || line.starts_with("## ") || line.contains("](http")
        }) =>
        {
            Format::Markdown
        }
        _ => Format::Text,
    }
}
