//! TSV and CSV. Text without quotes is split by memchr; quoted text goes through the csv crate.

use termsift_input::error::Result;

use super::{
    blocks::Blocks,
    context::{Context, Outcome},
    layout::{self, Layout, LogFormat, SAMPLE_ROWS},
};

#[derive(Debug, Clone, Copy)]
struct Dialect {
    separator: u8,
    quoted: bool,
}

/// In order of preference. A quote in TSV is part of the query, unless the header shows that cells
/// are quoted.
const DIALECTS: [Dialect; 5] = [
    Dialect {
        separator: b'\t',
        quoted: false,
    },
    Dialect {
        separator: b'\t',
        quoted: true,
    },
    Dialect {
        separator: b',',
        quoted: true,
    },
    Dialect {
        separator: b';',
        quoted: true,
    },
    Dialect {
        separator: b'|',
        quoted: true,
    },
];

pub fn read(mut blocks: Blocks, sample: &str, context: &Context) -> Result<Outcome> {
    let (dialect, layout, header_line) = recognise(sample, context)?;
    blocks.quoted = dialect.quoted;
    let tally = blocks.read_all(context, |text, first_line, rows| {
        dialect.split(text, first_line, &mut |line, cells| {
            if line > header_line {
                rows.read(&layout, line, cells);
            }
        });
    })?;
    Ok(Outcome::new(
        &layout,
        if dialect.separator == b'\t' {
            "tsv"
        } else {
            "csv"
        },
        tally,
    ))
}

/// The dialect, the layout, and the line of the header or 0.
fn recognise(sample: &str, context: &Context) -> Result<(Dialect, Layout, u64)> {
    let options = context.options;
    let dialects = if options.format == Some(LogFormat::Queries) {
        &DIALECTS[..1]
    } else {
        &DIALECTS[..]
    };
    let sample = &sample[..sample
        .match_indices('\n')
        .nth(2 * SAMPLE_ROWS)
        .map_or(sample.len(), |(at, _)| at)];
    let attempts = dialects.iter().filter_map(|&dialect| {
        let mut lines = Vec::new();
        let mut rows = Vec::new();
        dialect.split(sample, 1, &mut |line, cells| {
            if rows.len() < SAMPLE_ROWS && cells.iter().any(|cell| !cell.trim().is_empty()) {
                lines.push(line);
                rows.push(
                    cells
                        .iter()
                        .map(|cell| cell.trim().to_owned())
                        .collect::<Vec<_>>(),
                );
            }
        });
        let found = layout::recognise(&rows, options.format, &options.columns)?;
        let header = found
            .layout
            .as_ref()
            .ok()
            .and_then(|layout| layout.header.as_ref());
        if !dialect.quoted
            && header.is_some_and(|(_, cells)| cells.iter().any(|cell| cell.starts_with('"')))
        {
            return None;
        }
        let (header_line, width) = header.map_or((0, 0), |(at, cells)| (lines[*at], cells.len()));
        Some((
            (found.strength, width.min(2)),
            dialect,
            found.layout,
            header_line,
        ))
    });
    let best = attempts.rev().max_by_key(|attempt| attempt.0);
    let (_, dialect, layout, header_line) =
        best.ok_or_else(|| layout::unrecognised(options.format))?;
    Ok((dialect, layout?, header_line))
}

impl Dialect {
    /// Calls `row` with the line number and the cells of each record.
    fn split(self, text: &str, first_line: u64, row: &mut impl FnMut(u64, &[&str])) {
        if !self.quoted || memchr::memchr(b'"', text.as_bytes()).is_none() {
            return self.split_plain(text, first_line, row);
        }
        let mut builder = csv::ReaderBuilder::new();
        builder
            .delimiter(self.separator)
            .has_headers(false)
            .flexible(true)
            .terminator(csv::Terminator::Any(b'\n'));
        let mut reader = builder.from_reader(text.as_bytes());
        let mut record = csv::StringRecord::new();
        let mut start = 0;
        let mut line = first_line;
        while reader.read_record(&mut record).unwrap_or(false) {
            let whole = &text[start..reader.position().byte() as usize];
            let raw = whole.trim_start_matches('\n');
            let record_line = line + (whole.len() - raw.len()) as u64;
            // A stray quote swallows the rows below it, which are then read one by one.
            if record.as_slice().contains('\n') && !self.is_well_quoted(raw) {
                for (text, line) in raw.lines().zip(record_line..) {
                    if self.is_well_quoted(text) {
                        self.split(text, line, row)
                    } else {
                        self.split_plain(text, line, row)
                    }
                }
            } else {
                row(record_line, &record.iter().collect::<Vec<_>>());
            }
            (start, line) = (
                start + whole.len(),
                first_line + reader.position().line() - 1,
            );
        }
    }

    /// Whether each quote that opens a cell has another that closes it at its end.
    fn is_well_quoted(self, record: &str) -> bool {
        let mut outside = record.trim_end().split('"').step_by(2).skip(1);
        record.matches('"').count().is_multiple_of(2)
            && outside.all(|text| {
                text.bytes()
                    .next()
                    .is_none_or(|next| next == self.separator)
            })
    }

    fn split_plain(self, text: &str, mut line: u64, row: &mut impl FnMut(u64, &[&str])) {
        let mut cells = Vec::new();
        let mut start = 0;
        for end in memchr::memchr2_iter(self.separator, b'\n', text.as_bytes()) {
            cells.push(&text[start..end]);
            start = end + 1;
            if text.as_bytes()[end] == b'\n' {
                row(line, &cells);
                cells.clear();
                line += 1;
            }
        }
        cells.push(&text[start..]);
        row(line, &cells);
    }
}
