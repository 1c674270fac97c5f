//! One fetched page, reduced to its text, or the reason why it has none worth mining.

use encoding_rs::Encoding;
use serde::{Deserialize, Serialize};

use super::{
    Document, SkipReason,
    format::{self, Format},
    html,
    isolation::pdf_text,
    markdown, placeholder, wrap,
};
use crate::text::decode::decode;

pub(super) const MAX_MARKUP_MIB: usize = 32;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
#[serde(rename_all = "snake_case")]
#[error("{}", SkipReason::from(*self))]
pub enum Unusable {
    UnsupportedType,
    Unreadable,
    TooLarge,
    NoText,
    ScannedPdf,
    Encrypted,
    /// An error page that was served as a success.
    #[serde(rename = "soft_404")]
    Soft404,
    ParkedDomain,
}

/// The title and main text of an HTML, plain-text or PDF page. The bytes count for more than `content_type`.
pub fn page(source: &str, bytes: &[u8], content_type: Option<&str>) -> Result<Document, Unusable> {
    decoded_page(source, bytes, content_type, None)
}

pub(super) fn decoded_page(
    source: &str,
    bytes: &[u8],
    content_type: Option<&str>,
    encoding: Option<&'static Encoding>,
) -> Result<Document, Unusable> {
    let label = content_type.unwrap_or_default().split(';').next().unwrap_or_default().trim().to_ascii_lowercase();
    let extension = match &*label {
        "text/html" | "application/xhtml+xml" => Some("html"),
        "text/plain" => Some("txt"),
        "text/markdown" => Some("md"),
        "" | "application/octet-stream" | "application/pdf" => Some(""),
        _ => None,
    };
    let text = || Some(decode(bytes, encoding)).filter(|text| !is_garbled(text)).ok_or(Unusable::Unreadable);
    let text = match (format::recognise(bytes, extension.unwrap_or_default(), encoding), extension) {
        (Format::Pdf, _) => pdf_text(bytes)?,
        (Format::Html, _) | (Format::Text | Format::Markdown, Some("html")) => return html_page(source, &text()?),
        (Format::Markdown, Some(_)) => markdown::text(markup(&text()?)?),
        (Format::Text, Some(_)) => wrap::rejoin_if_wrapped(&text()?),
        _ => return Err(Unusable::UnsupportedType),
    };
    placeholder::check("", &text)?;
    Ok(Document::new(source, "", text))
}

pub(super) fn html_page(source: &str, html: &str) -> Result<Document, Unusable> {
    let page = html::extract(source, markup(html)?);
    placeholder::check(&page.title, &page.text)?;
    Ok(Document { anchors: page.anchors, ..Document::new(source, &page.title, page.text) })
}

/// HTML or Markdown that is small enough to parse. Dense markup takes some thirty times its size in memory.
pub(super) fn markup(text: &str) -> Result<&str, Unusable> {
    if text.len() > MAX_MARKUP_MIB << 20 { Err(Unusable::TooLarge) } else { Ok(text) }
}

/// Whether more than a tenth of the text is what decoding leaves of broken bytes.
pub(super) fn is_garbled(text: &str) -> bool {
    memchr::memmem::find_iter(text.as_bytes(), "\u{fffd}").count() * '\u{fffd}'.len_utf8() * 10 > text.len()
}
