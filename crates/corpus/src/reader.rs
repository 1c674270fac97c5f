//! Unpacks inputs one after another, on one budget of bytes and archive entries, and hands their
//! pieces to `batch`, which turns them into documents.

use std::io::{BufRead, BufReader, Cursor, Read};

use encoding_rs::Encoding;
use termsift_input::{
    decode::{Decoder, decode},
    error::{Code, Error, Result},
    limits::{Limits, exceeded},
    progress::Progress,
    stream::{Capped, Input, Reader, decompress, peek},
    zipped::visible_files,
};

use super::{
    CorpusReport, Document, Kind, SkipReason,
    archive::{self, Archive},
    batch::{Batch, Piece},
    document::Keep,
    docx,
    format::{self, Format},
    json, warc,
};

/// Archives and compressed files may hold one another to this depth, which stops one that holds
/// itself.
const MAX_NESTING: usize = 4;
/// Bytes of JSON Lines in one piece.
const CHUNK: u64 = 128 << 10;
/// What a line of JSON takes in memory, however short it is.
const LINE_COST: u64 = 128;
/// How much of an upload `check_start` reads.
const CHECKED: usize = 64 << 10;

/// Reads every document in `inputs` whose source passes `keep`, in the order of the inputs. An
/// input that fails with `Code::UnreadableInput` is skipped; any other error ends the reading.
pub fn read<'a>(
    inputs: impl Iterator<Item = Result<Input<'a>>>,
    kind: Kind,
    encoding: Option<&'static Encoding>,
    limits: &Limits,
    progress: &Progress,
    keep: Keep<'_>,
) -> Result<(Vec<Document>, CorpusReport)> {
    let mut left = limits.max_corpus.as_u64();
    let mut unpacker = Unpacker {
        batch: Batch::new(kind, encoding, keep, progress),
        limits,
        entries: 0,
        lines: 0,
    };
    for input in inputs {
        match input {
            Ok(input) => unpacker.file(&input.name, decompress(input.reader), &mut left, 0)?,
            Err(error) if error.code == Code::UnreadableInput => {
                unpacker.batch.begin_file();
                unpacker.batch.skip(&error.detail, SkipReason::Unreadable)?;
            }
            Err(error) => return Err(error),
        }
    }
    unpacker.batch.finish()
}

/// Refuses an upload whose beginning shows that it cannot be read as `kind`. `input` may be just
/// that beginning.
pub fn check_start(
    input: Input<'_>,
    kind: Kind,
    encoding: Option<&'static Encoding>,
    limits: &Limits,
) -> Result<()> {
    let refuse = |cause: &dyn std::fmt::Display| {
        Err(Code::UnreadableInput.because(format!(
            "{} is {cause}; {}",
            input.name,
            kind.expected()
        )))
    };
    let mut start = Vec::new();
    let reader = decompress(input.reader).map_err(|error| error.within(&input.name))?;
    let ended = reader.take(CHECKED as u64).read_to_end(&mut start);
    if start.len() as u64 > limits.max_corpus.as_u64() {
        return Err(too_large(limits).within(&input.name));
    }
    match (format::recognise(&start, &input.name, encoding), ended) {
        // A compressed stream that was cut off may not have yielded anything yet.
        (_, Err(error))
            if error.kind() == std::io::ErrorKind::UnexpectedEof && start.is_empty() =>
        {
            Ok(())
        }
        (_, Err(_)) if start.is_empty() => refuse(&SkipReason::Unreadable),
        _ if start.len() < CHECKED && start.trim_ascii().is_empty() => refuse(&"empty"),
        (format, _) if !format.suits(kind) => refuse(&unsuited(format)),
        (Format::JsonLines, _) => match json::common_fault(&decode(&start, encoding), kind) {
            Some(fault) => refuse(&format!("made of lines that are {fault}")),
            None => Ok(()),
        },
        _ => Ok(()),
    }
}

/// Whether an input is CoNLL-U, or an archive that may hold some.
pub fn may_hold_parses(input: Input<'_>, encoding: Option<&'static Encoding>) -> bool {
    let start = decompress(input.reader).and_then(|reader| peek(reader, format::START));
    start.is_ok_and(|(start, _)| {
        matches!(
            format::recognise(&start, &input.name, encoding),
            Format::Conllu | Format::Zip | Format::Compressed
        )
    })
}

fn unsuited(format: Format) -> SkipReason {
    if format == Format::OldWord {
        SkipReason::OldWord
    } else {
        SkipReason::UnsupportedType
    }
}

fn too_large(limits: &Limits) -> Error {
    exceeded(
        "the size of the documents after decompression",
        limits.max_corpus,
        "--max-corpus",
    )
}

struct Unpacker<'a> {
    batch: Batch<'a>,
    limits: &'a Limits,
    /// Archive entries so far.
    entries: usize,
    /// Lines of JSON so far.
    lines: u64,
}

impl Unpacker<'_> {
    /// A file that breaks off keeps the documents that came before the break.
    fn file(
        &mut self,
        name: &str,
        reader: Result<Reader<'_>>,
        left: &mut u64,
        depth: usize,
    ) -> Result<()> {
        self.batch.begin_file();
        match reader.and_then(|reader| self.unpack(name, reader, left, depth)) {
            Err(error) if error.code == Code::UnreadableInput => {
                self.batch.skip(name, SkipReason::Unreadable)
            }
            outcome => outcome,
        }
    }

    fn unpack(
        &mut self,
        name: &str,
        reader: Reader<'_>,
        left: &mut u64,
        depth: usize,
    ) -> Result<()> {
        let (start, reader) = peek(reader, format::START)?;
        let encoding = self.batch.encoding;
        let format = format::recognise(&start, name, encoding);
        if !format.suits(self.batch.kind) {
            *left = left
                .checked_sub(start.len() as u64)
                .ok_or_else(|| too_large(self.limits))?;
            return self.batch.skip(name, unsuited(format));
        }
        match format {
            Format::Compressed | Format::Zip if depth == MAX_NESTING => {
                self.batch.skip(name, SkipReason::NestedTooDeep)
            }
            Format::Compressed => {
                let reader = decompress(Box::new(Cursor::new(self.whole(reader, left)?)))?;
                self.unpack(name, reader, left, depth + 1)
            }
            Format::Zip => self.zip(name, archive::open(self.whole(reader, left)?)?, left, depth),
            Format::Warc => self.warc(reader, left),
            Format::JsonLines => {
                self.json_lines(name, Decoder::new(self.capped(reader, left), encoding))
            }
            Format::Json => {
                let lines = json::to_lines(&decode(&self.whole(reader, left)?, encoding));
                self.json_lines(name, lines.as_bytes())
            }
            _ => self
                .batch
                .push(name, Piece::File(format), self.whole(reader, left)?),
        }
    }

    fn capped<'l, R>(&self, reader: R, left: &'l mut u64) -> Capped<'l, R> {
        Capped {
            reader,
            left,
            refusal: too_large(self.limits),
        }
    }

    fn whole(&self, reader: impl Read, left: &mut u64) -> Result<Vec<u8>> {
        self.capped(reader, left).into_bytes()
    }

    fn json_lines(&mut self, name: &str, reader: impl Read) -> Result<()> {
        let mut reader = BufReader::with_capacity(1 << 16, reader);
        let mut first_line = 1;
        loop {
            let mut chunk = Vec::with_capacity(CHUNK as usize);
            let outcome = reader.by_ref().take(CHUNK).read_to_end(&mut chunk);
            let outcome = outcome
                .and_then(|_| reader.read_until(b'\n', &mut chunk))
                .map_err(Error::from);
            if outcome.is_err() {
                chunk.truncate(memchr::memrchr(b'\n', &chunk).unwrap_or(0));
            }
            let lines = memchr::memchr_iter(b'\n', &chunk).count();
            self.lines += lines as u64;
            if self.lines * LINE_COST > self.limits.max_corpus.as_u64() {
                let what = format!(
                    "the size of the documents, at {LINE_COST} bytes for each line of JSON,"
                );
                return Err(exceeded(&what, self.limits.max_corpus, "--max-corpus"));
            }
            self.batch
                .push(name, Piece::JsonLines { first_line }, chunk)?;
            first_line += lines;
            if outcome? == 0 {
                return Ok(());
            }
        }
    }

    fn warc(&mut self, reader: Reader<'_>, left: &mut u64) -> Result<()> {
        let mut reader = BufReader::with_capacity(1 << 16, self.capped(reader, left));
        while let Some(record) = warc::next_record(&mut reader)? {
            if !self.batch.wants(&record.url)? {
                continue;
            }
            match record
                .body()
                .map(|(content_type, body)| (content_type, self.whole(body, reader.get_mut().left)))
            {
                Ok((content_type, Ok(bytes))) => {
                    self.batch
                        .push(&record.url, Piece::Page { content_type }, bytes)?
                }
                Ok((_, Err(error))) if error.code != Code::UnreadableInput => return Err(error),
                Ok(_) => self.batch.skip(&record.url, SkipReason::Unreadable)?,
                Err(reason) => self.batch.skip(&record.url, reason)?,
            }
        }
        Ok(())
    }

    fn zip(&mut self, name: &str, mut zip: Archive, left: &mut u64, depth: usize) -> Result<()> {
        if archive::is_office_file(&zip) {
            let parts = docx::parts(&zip);
            if parts.is_empty() || self.batch.kind == Kind::Pages {
                return self.batch.skip(name, SkipReason::UnsupportedType);
            }
            let mut xml = Vec::new();
            for part in parts {
                xml.append(&mut self.whole(archive::entry(&mut zip, part)?, left)?);
            }
            return self.batch.push(name, Piece::Docx, xml);
        }
        self.entries += zip.len();
        if self.entries > self.limits.max_entries {
            return Err(exceeded(
                "the number of files in archives",
                self.limits.max_entries,
                "--max-entries",
            )
            .within(name));
        }
        if zip
            .decompressed_size()
            .is_some_and(|size| size > u128::from(*left))
        {
            return Err(too_large(self.limits).within(name));
        }
        for (path, index) in visible_files(&zip) {
            let name = format!("{name}/{path}");
            if zip
                .by_index_data(index)
                .is_ok_and(|entry| entry.encrypted())
            {
                self.batch.begin_file();
                self.batch.skip(&name, SkipReason::Encrypted)?;
            } else {
                self.file(&name, archive::entry(&mut zip, index), left, depth + 1)?;
            }
        }
        Ok(())
    }
}
