//! Documents and pages as JSON objects, read and written. A `text` field is taken exactly as it is.

use std::{
    collections::BTreeMap,
    io::{self, Write},
};

use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use super::{Document, Kind, SkipReason, document::Keep, page};

/// The names of each field, in order of preference. Case, `_`, `-` and spaces do not count.
const TEXT: &[&str] = &[
    "text",
    "content",
    "contents",
    "body",
    "fulltext",
    "pagecontent",
    "abstract",
    "正文",
    "内容",
    "文本",
    "摘要",
];
const HTML: &[&str] = &["html", "rawhtml", "contenthtml", "bodyhtml"];
const TITLE: &[&str] = &["title", "headline", "标题"];
const URL: &[&str] = &[
    "url", "uri", "link", "href", "pageurl", "page", "网址", "链接",
];
const ID: &[&str] = &["id", "docid", "documentid", "objectid", "编号"];

/// Lines that `common_fault` must see before it speaks for a file.
const SAMPLE_LINES: usize = 10;

/// An object whose values are parsed only when asked for.
struct Record<'a>(Vec<(String, &'a RawValue)>);

impl<'a> Record<'a> {
    fn parse(line: &'a [u8]) -> Result<Self, SkipReason> {
        let line = simdutf8::basic::from_utf8(line).map_err(|_| SkipReason::WrongEncoding)?;
        // Files that were joined end to end have a BOM on later lines too.
        let fields: BTreeMap<String, &RawValue> =
            serde_json::from_str(line.trim_start_matches('\u{feff}'))
                .map_err(|_| SkipReason::InvalidJson)?;
        let plain = |(mut name, value): (String, _)| {
            name.retain(|c| !matches!(c, '_' | '-' | ' '));
            name.make_ascii_lowercase();
            (name, value)
        };
        Ok(Self(fields.into_iter().map(plain).collect()))
    }

    fn values(&self, names: &[&str]) -> impl Iterator<Item = &'a str> {
        names
            .iter()
            .filter_map(|name| self.0.iter().find(|(key, _)| key == name))
            .map(|(_, value)| value.get())
    }

    /// The first of these fields that holds a string, or a list of paragraphs, and is not empty.
    fn text(&self, names: &[&str]) -> Option<String> {
        self.values(names).find_map(|value| {
            let list = |_| {
                serde_json::from_str::<Vec<String>>(value).map(|paragraphs| paragraphs.join("\n"))
            };
            serde_json::from_str::<String>(value)
                .or_else(list)
                .ok()
                .filter(|text| !text.trim_start().is_empty())
        })
    }

    fn source(&self, kind: Kind) -> Option<String> {
        let number = || {
            self.values(ID)
                .find(|value| value.parse::<f64>().is_ok())
                .map(str::to_owned)
        };
        let id = || self.text(ID).or_else(number);
        match kind {
            Kind::Documents => id().or_else(|| self.text(URL)),
            Kind::Pages => self.text(URL).or_else(id),
        }
    }

    fn check(&self, kind: Kind) -> Result<Option<String>, SkipReason> {
        self.values(TEXT)
            .chain(self.values(HTML))
            .next()
            .ok_or(SkipReason::NoTextField)?;
        match self.source(kind) {
            None if kind == Kind::Pages => Err(SkipReason::NoUrl),
            source => Ok(source),
        }
    }
}

/// The document on one line, unless `keep` turns it down. `place` names a document that has no id.
pub fn document(
    line: &[u8],
    kind: Kind,
    keep: Keep<'_>,
    place: impl Fn() -> String,
) -> Result<Option<Document>, SkipReason> {
    let record = Record::parse(line)?;
    let source = record.check(kind)?.unwrap_or_else(place);
    if !keep(&source) {
        return Ok(None);
    }
    let text = record.text(TEXT);
    if text.is_none()
        && let Some(html) = record.text(HTML)
    {
        return Ok(Some(page::html_page(&source, &html)?));
    }
    let mut document = Document::new(
        source,
        &record.text(TITLE).unwrap_or_default(),
        text.unwrap_or_default(),
    );
    document.anchors = record
        .values(&["anchors"])
        .find_map(|list| serde_json::from_str(list).ok())
        .unwrap_or_default();
    Ok(Some(document))
}

/// What is wrong with the lines that begin a file, if none of them is sound. The last may have been
/// cut off.
pub fn common_fault(start: &str, kind: Kind) -> Option<SkipReason> {
    let fault = |line: &str| {
        Record::parse(line.as_bytes().trim_ascii())
            .and_then(|record| record.check(kind))
            .err()
    };
    let (lines, last) = start.rsplit_once('\n')?;
    fault(last)?;
    let faults: Vec<_> = lines
        .lines()
        .filter(|line| !line.trim().is_empty())
        .map(fault)
        .collect::<Option<_>>()?;
    faults
        .first()
        .copied()
        .filter(|&fault| fault != SkipReason::InvalidJson || faults.len() >= SAMPLE_LINES)
}

/// Lays out an array, or objects that span lines, as JSON Lines. All that follows a syntax error
/// becomes one broken line.
pub fn to_lines(json: &str) -> String {
    let mut lines = String::with_capacity(json.len());
    let mut rest = json.trim_start().trim_start_matches('[');
    loop {
        rest = rest.trim_start_matches([',', ']', ' ', '\t', '\r', '\n']);
        let value = <&RawValue>::deserialize(&mut serde_json::Deserializer::from_str(rest));
        let Some((value, after)) = value
            .ok()
            .and_then(|value| rest.split_at_checked(value.get().len()))
        else {
            // A line break inside a string is always escaped, so any other is only layout.
            lines.extend(rest.lines());
            return lines;
        };
        lines.extend(value.lines());
        lines.push('\n');
        rest = after;
    }
}

/// Writes JSON Lines that `read` takes back as the same pages.
pub fn write_pages(pages: &[Document], writer: &mut impl Write) -> io::Result<()> {
    #[derive(Serialize)]
    struct Line<'a> {
        url: &'a str,
        text: &'a str,
        #[serde(skip_serializing_if = "<[_]>::is_empty")]
        anchors: &'a [String],
    }
    pages.iter().try_for_each(|page| {
        let mut line = serde_json::to_vec(&Line {
            url: &page.source,
            text: &page.text,
            anchors: &page.anchors,
        })?;
        line.push(b'\n');
        writer.write_all(&line)
    })
}
