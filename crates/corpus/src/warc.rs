//! The records of a WARC file that hold pages, and the HTTP responses inside them.

use std::io::{BufRead, Cursor, Read};

use httparse::{EMPTY_HEADER, Header, ParserConfig, Response, Status};
use termsift_input::{
    error::{Code, Result},
    stream::{Reader, decompress},
};

use super::SkipReason;

const MAX_HEADERS: usize = 256;
const MAX_HEAD_BYTES: u64 = 1 << 20;

pub struct Record {
    pub url: String,
    /// A response holds an HTTP message; a resource or a conversion holds the bare content.
    is_response: bool,
    content_type: Option<String>,
    block: Vec<u8>,
}

fn field(headers: &[Header<'_>], name: &str) -> Option<String> {
    let header = headers
        .iter()
        .find(|header| header.name.eq_ignore_ascii_case(name))?;
    Some(String::from_utf8_lossy(header.value).trim().to_owned())
}

/// The next record with a page in it. Requests, metadata and the like are passed over.
pub fn next_record(reader: &mut impl BufRead) -> Result<Option<Record>> {
    let broken = || Code::UnreadableInput.because("a WARC record is damaged");
    loop {
        let mut head = Vec::new();
        while !head.starts_with(b"WARC/") {
            head.clear();
            if reader.take(MAX_HEAD_BYTES).read_until(b'\n', &mut head)? == 0 {
                return Ok(None);
            }
        }
        head.clear();
        let mut limited = reader.take(MAX_HEAD_BYTES);
        while limited.read_until(b'\n', &mut head)? > "\r\n".len() {}
        let mut headers = [EMPTY_HEADER; MAX_HEADERS];
        let Ok(Status::Complete((_, headers))) = httparse::parse_headers(&head, &mut headers)
        else {
            return Err(broken());
        };
        let length = field(headers, "Content-Length")
            .and_then(|length| length.parse().ok())
            .ok_or_else(broken)?;
        let mut block = Vec::new();
        if (reader.take(length).read_to_end(&mut block)? as u64) < length {
            return Err(broken());
        }
        let url = field(headers, "WARC-Target-URI")
            .unwrap_or_default()
            .trim_matches(['<', '>'])
            .to_owned();
        let record_type = field(headers, "WARC-Type").unwrap_or_default();
        // Crawlers keep DNS answers and their own logs under other schemes.
        let is_web = url
            .get(..4)
            .is_some_and(|scheme| scheme.eq_ignore_ascii_case("http"));
        if is_web && matches!(&*record_type, "response" | "resource" | "conversion") {
            let content_type = field(headers, "Content-Type");
            return Ok(Some(Record {
                url,
                is_response: record_type == "response",
                content_type,
                block,
            }));
        }
    }
}

impl Record {
    /// The content's type, and the content with its chunking and compression undone.
    pub fn body(&self) -> Result<(Option<String>, Reader<'_>), SkipReason> {
        if !self.is_response {
            return Ok((self.content_type.clone(), Box::new(&self.block[..])));
        }
        let mut headers = [EMPTY_HEADER; MAX_HEADERS];
        let mut response = Response::new(&mut headers);
        let mut config = ParserConfig::default();
        config
            .ignore_invalid_headers_in_responses(true)
            .allow_spaces_after_header_name_in_responses(true);
        // Browser-based crawlers write the versions that httparse does not know in the same layout.
        let mut message = self.block.clone();
        if message.starts_with(b"HTTP/2") || message.starts_with(b"HTTP/3") {
            message.splice(
                ..message.iter().position(|&byte| byte == b' ').unwrap_or(0),
                *b"HTTP/1.1",
            );
        }
        let Ok(Status::Complete(head)) = config.parse_response(&mut response, &message) else {
            return Err(SkipReason::Unreadable);
        };
        if response.code != Some(200) {
            return Err(SkipReason::HttpStatus);
        }
        // Some crawlers store the decoded body under the original headers, so the bytes have the
        // last word.
        let says = |name, value| {
            field(response.headers, name).is_some_and(|said| said.eq_ignore_ascii_case(value))
        };
        let body = &message[head..];
        let body = says("Transfer-Encoding", "chunked")
            .then(|| unchunk(body))
            .flatten()
            .unwrap_or_else(|| body.to_vec());
        let reader: Reader<'_> = if says("Content-Encoding", "deflate") && body.starts_with(&[0x78])
        {
            Box::new(flate2::bufread::ZlibDecoder::new(Cursor::new(body)))
        } else {
            decompress(Box::new(Cursor::new(body))).map_err(|_| SkipReason::Unreadable)?
        };
        Ok((field(response.headers, "Content-Type"), reader))
    }
}

/// `None` if the body is not in chunks after all.
fn unchunk(mut rest: &[u8]) -> Option<Vec<u8>> {
    let mut body = Vec::new();
    while let Ok(Status::Complete((start, size @ 1..))) = httparse::parse_chunk_size(rest) {
        let size = usize::try_from(size).ok()?.min(rest.len() - start);
        body.extend_from_slice(&rest[start..start + size]);
        rest = rest[start + size..].trim_ascii_start();
    }
    (!body.is_empty()).then_some(body)
}
