//! Reads one or more files as one log: opens each, recognises its container, and hands it to the
//! right reader.

use std::{
    io::{Cursor, Read},
    panic::{AssertUnwindSafe, catch_unwind},
};

use bytesize::ByteSize;
use encoding_rs::{Encoding, UTF_8};
use termsift_input::{
    decode::Decoder,
    error::{Code, Error, Result},
    limits::{Limits, exceeded},
    progress::Progress,
    stream::{Capped, Input, Reader, decompress, peek},
    zipped,
};
use zip::ZipArchive;

use super::{
    blocks::Blocks,
    context::{Context, Outcome, ReadOptions},
    delimited,
    graph::ClickGraph,
    json,
    layout::{LogFormat, unrecognised},
    parquet,
    records::Records,
    report::{FileReport, LogReport, Tally, nothing_usable},
    workbook,
};

const NOT_READ: [(&[u8], &str); 5] = [
    (
        b"\xD0\xCF\x11\xE0",
        "an old or encrypted Excel file; save it as XLSX or CSV",
    ),
    (
        b"BZh91AY",
        "compressed with bzip2; unpack it, or use gzip, zstd or zip",
    ),
    (
        b"\xFD7zXZ",
        "compressed with xz; unpack it, or use gzip, zstd or zip",
    ),
    (
        b"7z\xBC\xAF",
        "a 7z archive; unpack it, or use gzip, zstd or zip",
    ),
    (
        b"Rar!\x1A",
        "a RAR archive; unpack it, or use gzip, zstd or zip",
    ),
];

struct File {
    name: String,
    encoding: &'static Encoding,
    outcome: Outcome,
}

pub fn read<'a>(
    inputs: impl IntoIterator<Item = Result<Input<'a>>>,
    options: &ReadOptions,
    limits: &Limits,
    progress: &Progress,
) -> Result<(ClickGraph, LogReport)> {
    let context = Context::new(options, limits, progress);
    let mut files = Vec::new();
    let mut left = limits.max_log.as_u64();
    for input in inputs {
        let Input { name, reader } = input?;
        context
            .read_file(&name, reader, &mut left, &mut files, true)
            .map_err(|error| error.within(&name))?;
    }
    let mut tallies: Vec<&mut Tally> = files
        .iter_mut()
        .map(|file| &mut file.outcome.tally)
        .collect();
    context.ubi.resolve(&context.builder, &mut tallies);
    let graph = context.builder.finish(progress)?;
    let report = report(&graph, files, options);
    if graph.queries.is_empty() {
        Err(nothing_usable(&report.files))
    } else {
        Ok((graph, report))
    }
}

/// Refuses a file whose beginning shows that it is no log. What cannot be told from the beginning
/// is let through.
pub fn check_start(input: Input, options: &ReadOptions, limits: &Limits) -> Result<()> {
    const START: usize = 256 << 10;
    let check = || {
        let progress = Progress::default();
        let (mut start, _) = peek(decompress(input.reader)?, START)?;
        // A small archive can hold much, so what is past these tighter limits is left to the job.
        let most = ByteSize::mib(16);
        let tight = Limits {
            max_log: limits.max_log.min(most),
            max_corpus: limits.max_corpus.min(most),
            ..*limits
        };
        let context = Context::new(options, &tight, &progress);
        if start.len() < START {
            return match context.read_file(
                "",
                Box::new(&start[..]),
                &mut tight.max_log.as_u64(),
                &mut Vec::new(),
                true,
            ) {
                Err(error) if error.code == Code::LimitExceeded && is_read_whole(&start) => Ok(()),
                outcome => outcome,
            };
        }
        let Some(end) = memchr::memrchr(b'\n', &start).filter(|_| !is_read_whole(&start)) else {
            return Ok(());
        };
        // A line feed in UTF-16LE has a zero byte after it.
        start.truncate(end + 1 + usize::from(start.get(end + 1) == Some(&0) && end % 2 == 0));
        match context.read_text(&mut Decoder::new(&start[..], options.encoding), 0, false)? {
            Some(outcome) => outcome.tally.check(),
            None => Ok(()),
        }
    };
    check().map_err(|error| error.within(&input.name))
}

fn is_read_whole(start: &[u8]) -> bool {
    start.starts_with(b"PAR1") || start.starts_with(b"PK\x03\x04")
}

/// Whether a text begins an array of objects, or an object that spans lines. Neither can be read
/// line by line.
fn starts_json_document(start: &[u8]) -> bool {
    let start = start.trim_ascii_start();
    let is_array = start
        .strip_prefix(b"[")
        .is_some_and(|rest| rest.trim_ascii_start().starts_with(b"{"));
    let first_line = start
        .split(|&byte| byte == b'\n')
        .next()
        .unwrap_or_default();
    is_array || first_line.trim_ascii() == b"{"
}

impl Context<'_> {
    fn read_file(
        &self,
        name: &str,
        reader: Reader,
        left: &mut u64,
        files: &mut Vec<File>,
        may_unzip: bool,
    ) -> Result<()> {
        let refusal = exceeded("the log", self.limits.max_log, "--max-log");
        let (magic, reader) = peek(
            Capped {
                reader: decompress(reader)?,
                left,
                refusal,
            },
            8,
        )?;
        let (outcome, encoding) = if is_read_whole(&magic) {
            let bytes = self.in_memory(reader)?;
            if magic.starts_with(b"PAR1") {
                (guarded(|| parquet::read(bytes, self))?, UTF_8)
            } else if self.is_workbook(&bytes)? {
                (guarded(|| workbook::read(&bytes, self))?, UTF_8)
            } else if may_unzip {
                return self.read_archive(name, &bytes, left, files);
            } else {
                return Err(Code::UnreadableInput
                    .because("an archive inside an archive is not read; unpack it"));
            }
        } else if let Some((_, what)) = NOT_READ.iter().find(|(start, _)| magic.starts_with(start))
        {
            return Err(Code::UnreadableInput.because(format!("this is {what}")));
        } else {
            let mut decoder = Decoder::new(reader, self.options.encoding);
            let outcome = self.read_text(&mut decoder, files.len(), true)?;
            (
                outcome.ok_or_else(|| unrecognised(self.options.format))?,
                decoder.encoding(),
            )
        };
        outcome.tally.check()?;
        files.push(File {
            name: name.into(),
            encoding,
            outcome,
        });
        Ok(())
    }

    /// Returns nothing for JSON that must be read whole, if the text is only the start of a file.
    fn read_text(
        &self,
        text: &mut Decoder,
        file: usize,
        is_whole: bool,
    ) -> Result<Option<Outcome>> {
        let (start, mut text) = peek(text, 256)?;
        let format = self.options.format;
        if starts_json_document(&start) && format != Some(LogFormat::Queries) {
            return is_whole
                .then(|| json::read_whole(&self.in_memory(text)?, file, self))
                .transpose();
        }
        let mut blocks = Blocks::new(&mut text, self.limits);
        let sample = blocks.sample()?;
        if sample.trim().is_empty() {
            return Err(Code::UnreadableInput.because("the file is empty"));
        }
        if sample.matches('\0').count() > sample.len() / 100 {
            let detail = "the file is not text; if it is UTF-16 without a byte order mark, set the option encoding";
            return Err(Code::UnreadableInput.because(detail));
        }
        match json::sample_objects(&sample).filter(|_| format != Some(LogFormat::Queries)) {
            Some(objects) => json::read(Records::Lines(blocks), &objects, file, self),
            None => delimited::read(blocks, &sample, self),
        }
        .map(Some)
    }

    fn in_memory(&self, reader: impl Read) -> Result<Vec<u8>> {
        Capped {
            reader,
            left: &mut self.limits.max_corpus.as_u64(),
            refusal: self.too_large_whole(),
        }
        .into_bytes()
    }

    fn too_large_whole(&self) -> Error {
        exceeded(
            "a log that is read whole",
            self.limits.max_corpus,
            "--max-corpus",
        )
    }

    fn open_zip<'b>(&self, bytes: &'b [u8]) -> Result<ZipArchive<Cursor<&'b [u8]>>> {
        let archive = ZipArchive::new(Cursor::new(bytes)).map_err(zipped::unreadable)?;
        if archive.len() > self.limits.max_entries {
            return Err(exceeded(
                "the number of files in the archive",
                self.limits.max_entries,
                "--max-entries",
            ));
        }
        Ok(archive)
    }

    /// Also refuses a workbook that is too large.
    fn is_workbook(&self, bytes: &[u8]) -> Result<bool> {
        let mut archive = self.open_zip(bytes)?;
        if archive.index_for_name("xl/workbook.xml").is_none() {
            return Ok(false);
        }
        zipped::check_size(
            &mut archive,
            self.limits.max_corpus.as_u64(),
            &self.too_large_whole(),
        )
        .map(|()| true)
    }

    fn read_archive(
        &self,
        name: &str,
        bytes: &[u8],
        left: &mut u64,
        files: &mut Vec<File>,
    ) -> Result<()> {
        let mut archive = self.open_zip(bytes)?;
        // Search Console's web export is an archive whose first file says nothing of queries.
        let mut entries = zipped::visible_files(&archive);
        entries.sort_by_key(|(inner, _)| inner != "Queries.csv");
        for (inner, index) in entries {
            let entry = archive.by_index(index).map_err(zipped::unreadable)?;
            let path = format!("{name}/{inner}");
            self.read_file(&path, Box::new(entry), left, files, false)
                .map_err(|error| error.within(&inner))?;
        }
        Ok(())
    }
}

/// The libraries behind binary formats panic on some damaged files.
fn guarded(read: impl FnOnce() -> Result<Outcome>) -> Result<Outcome> {
    catch_unwind(AssertUnwindSafe(read))
        .unwrap_or_else(|_| Err(Code::UnreadableInput.because("the file is damaged")))
}

fn report(graph: &ClickGraph, files: Vec<File>, options: &ReadOptions) -> LogReport {
    let notes = files.iter().flat_map(|file| {
        file.outcome
            .warnings
            .iter()
            .map(|note| format!("{}: {note}", file.name))
    });
    let warnings: Vec<String> = notes.collect();
    let describe = |File {
                        name,
                        encoding,
                        outcome,
                    }| FileReport {
        name,
        layout: outcome.format,
        container: outcome.container.into(),
        encoding: encoding.name().into(),
        columns: outcome.columns,
        dated: outcome.dated,
        rows_read: outcome.tally.rows,
        skipped: outcome.tally.skipped,
    };
    LogReport {
        users: graph.users.rows() as u64,
        queries: graph.queries.len() as u64,
        urls: graph.urls.rows() as u64,
        unlinked_share: graph.unlinked_share(),
        ..LogReport::of(
            files.into_iter().map(describe).collect(),
            warnings,
            options.dates,
        )
    }
}
