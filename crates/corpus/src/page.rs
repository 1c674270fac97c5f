//! One fetched page, reduced to its text, or the reason why it has none worth mining.

use std::borrow::Cow;

use encoding_rs::Encoding;
use termsift_input::decode::decode;

use super::{
    Document, SkipReason,
    format::{self, Format},
    html,
    isolation::pdf_text,
    markdown, placeholder,
    report::MAX_MARKUP_MIB,
    wrap,
};

/// The title and main text of an HTML, plain-text or PDF page. The bytes count for more than
/// `content_type`.
pub fn page(
    source: &str,
    bytes: &[u8],
    content_type: Option<&str>,
) -> Result<Document, SkipReason> {
    decoded_page(source, bytes, content_type, None)
}

pub(super) fn decoded_page(
    source: &str,
    bytes: &[u8],
    content_type: Option<&str>,
    encoding: Option<&'static Encoding>,
) -> Result<Document, SkipReason> {
    let label = content_type
        .unwrap_or_default()
        .split(';')
        .next()
        .unwrap_or_default()
        .trim()
        .to_ascii_lowercase();
    let extension = match &*label {
        "text/html" | "application/xhtml+xml" => Some("html"),
        "text/plain" => Some("txt"),
        "text/markdown" => Some("md"),
        "" | "application/octet-stream" | "application/pdf" => Some(""),
        _ => None,
    };
    let text = || decoded(bytes, encoding).or(Err(SkipReason::Unreadable));
    let text = match (
        format::recognise(bytes, extension.unwrap_or_default(), encoding),
        extension,
    ) {
        (Format::Pdf, _) => pdf_text(bytes)?,
        (Format::Html, _) | (Format::Text | Format::Markdown, Some("html")) => {
            return html_page(source, &text()?);
        }
        (Format::Markdown, Some(_)) => markdown::text(markup(&text()?)?),
        (Format::Text, Some(_)) => wrap::rejoin_if_wrapped(&text()?),
        _ => return Err(SkipReason::UnsupportedType),
    };
    placeholder::check("", &text)?;
    Ok(Document::new(source, "", text))
}

pub(super) fn html_page(source: &str, html: &str) -> Result<Document, SkipReason> {
    let page = html::extract(source, markup(html)?);
    placeholder::check(&page.title, &page.text)?;
    Ok(Document {
        anchors: page.anchors,
        ..Document::new(source, &page.title, page.text)
    })
}

pub(super) fn decoded<'a>(
    bytes: &'a [u8],
    encoding: Option<&'static Encoding>,
) -> Result<Cow<'a, str>, SkipReason> {
    let text = format::with_line_feeds(decode(bytes, encoding));
    if format::is_garbled(&text) {
        Err(SkipReason::WrongEncoding)
    } else {
        Ok(text)
    }
}

/// HTML or Markdown that is small enough to parse. Dense markup takes some thirty times its size in
/// memory.
pub(super) fn markup(text: &str) -> Result<&str, SkipReason> {
    if text.len() > MAX_MARKUP_MIB << 20 {
        Err(SkipReason::TooLarge)
    } else {
        Ok(text)
    }
}
