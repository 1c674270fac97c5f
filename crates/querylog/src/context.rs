//! What the reader of each container is given, and what it hands back.

use encoding_rs::Encoding;
use termsift_input::{
    error::Result,
    limits::{Limits, exceeded},
    progress::Progress,
};

use super::{
    builder::{Builder, Keep},
    columns::Columns,
    dates::DateFilter,
    layout::{Layout, LogFormat},
    report::Tally,
    rows::RowReader,
    ubi_join::Pending,
};

#[derive(Debug, Clone, Default)]
pub struct ReadOptions {
    pub format: Option<LogFormat>,
    pub columns: Columns,
    pub encoding: Option<&'static Encoding>,
    pub dates: DateFilter,
    pub keep: Keep,
}

/// What every container's reader needs.
pub(super) struct Context<'a> {
    pub options: &'a ReadOptions,
    pub limits: &'a Limits,
    pub progress: &'a Progress,
    pub builder: Builder,
    pub ubi: Pending,
}

/// What a container's reader found in one file.
pub(super) struct Outcome {
    pub format: LogFormat,
    pub container: &'static str,
    pub columns: Option<Columns>,
    pub dated: bool,
    pub tally: Tally,
    pub warnings: Vec<String>,
}

impl Outcome {
    pub fn new(layout: &Layout, container: &'static str, tally: Tally) -> Self {
        let columns = layout
            .header
            .as_ref()
            .map(|(_, names)| layout.positions.named(names));
        let dated = layout.positions.date.is_some();
        Self {
            format: layout.format,
            container,
            columns,
            dated,
            tally,
            warnings: Vec::new(),
        }
    }
}

impl<'a> Context<'a> {
    pub fn new(options: &'a ReadOptions, limits: &'a Limits, progress: &'a Progress) -> Self {
        Self {
            options,
            limits,
            progress,
            builder: Builder::new(options.keep),
            ubi: Pending::default(),
        }
    }

    pub fn row_reader(&self) -> RowReader<'_> {
        RowReader::new(&self.builder, self.options.dates)
    }

    /// A dictionary lets a few bytes stand for many long rows, so a row of `size` is measured once
    /// it is unpacked.
    pub fn check_line(&self, line: u64, size: usize) -> Result<()> {
        let limit = self.limits.max_line;
        if size as u64 > limit.as_u64() {
            Err(exceeded(&format!("row {line}"), limit, "--max-line"))
        } else {
            Ok(())
        }
    }
}
