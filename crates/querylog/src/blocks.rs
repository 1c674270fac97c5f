//! Cuts a stream of text into blocks of whole lines, and reads the blocks on all cores.

use std::{borrow::Cow, io::Read, sync::Mutex};

use memchr::{memchr, memchr_iter, memmem, memrchr_iter};
use rayon::prelude::*;
use termsift_input::{
    error::Result,
    limits::{Limits, exceeded},
};

use super::{context::Context, edges::lock, report::Tally, rows::RowReader};

/// Small enough to stay in a core's cache between being read and being parsed.
const BLOCK_BYTES: usize = 256 << 10;

pub struct Blocks<'a> {
    reader: &'a mut (dyn Read + Send),
    limits: &'a Limits,
    /// Read, but not yet handed out.
    pending: Vec<u8>,
    next_line: u64,
    ended: bool,
    /// Whether a line break between quotes belongs to a cell.
    pub quoted: bool,
}

impl<'a> Blocks<'a> {
    pub fn new(reader: &'a mut (dyn Read + Send), limits: &'a Limits) -> Self {
        Self {
            reader,
            limits,
            pending: Vec::new(),
            next_line: 1,
            ended: false,
            quoted: false,
        }
    }

    /// The first lines, which will still be handed out.
    pub fn sample(&mut self) -> Result<String> {
        let mut block = Vec::new();
        self.next_into(&mut block)?;
        let sample = String::from_utf8_lossy(&block).into_owned();
        self.pending.splice(..0, block);
        self.next_line = 1;
        Ok(sample)
    }

    /// Fills `block` and returns the number of its first line, or `None` at the end.
    fn next_into(&mut self, block: &mut Vec<u8>) -> Result<Option<u64>> {
        let mut filled = self.pending.len();
        block.resize(block.len().max(filled), 0);
        block[..filled].copy_from_slice(&self.pending);
        let end = loop {
            let wanted = filled + BLOCK_BYTES.max(filled / 2);
            block.resize(wanted, 0);
            while !self.ended && filled < wanted {
                let length = self.reader.read(&mut block[filled..])?;
                (filled, self.ended) = (filled + length, length == 0);
            }
            block.truncate(filled);
            mend_line_ends(block, self.ended);
            self.check_lines(block)?;
            match self.last_break(block) {
                _ if self.ended => break filled,
                Some(at) => break at + 1,
                None => {}
            }
        };
        self.pending.clear();
        self.pending.extend(block.drain(end..));
        let first_line = self.next_line;
        self.next_line += memchr_iter(b'\n', block).count() as u64;
        Ok((end > 0).then_some(first_line))
    }

    fn check_lines(&self, block: &[u8]) -> Result<()> {
        let limit = self.limits.max_line;
        if block.len() as u64 > limit.as_u64()
            && let Some(at) = block
                .split(|&byte| byte == b'\n')
                .position(|line| line.len() as u64 > limit.as_u64())
        {
            return Err(exceeded(
                &format!("line {}", self.next_line + at as u64),
                limit,
                "--max-line",
            ));
        }
        Ok(())
    }

    /// The last line break outside quotes. A stray quote puts every later break inside, so only the
    /// last few are tried.
    fn last_break(&self, block: &[u8]) -> Option<usize> {
        let mut breaks = memrchr_iter(b'\n', block).peekable();
        let last = *breaks.peek()?;
        if !self.quoted {
            return Some(last);
        }
        // The quotes in `block[..counted]`.
        let mut quotes = memchr_iter(b'"', block).count();
        let mut counted = block.len();
        let is_outside = |&at: &usize| {
            quotes -= memchr_iter(b'"', &block[at..counted]).count();
            counted = at;
            quotes.is_multiple_of(2)
        };
        breaks.take(100).find(is_outside).or(Some(last))
    }

    /// Calls `read` with the text and the first line number of each block.
    pub fn read_all(
        self,
        context: &Context,
        read: impl Fn(&str, u64, &mut RowReader) + Sync,
    ) -> Result<Tally> {
        let blocks = Mutex::new(Some(self));
        // After a fault no other thread may read on, or it would find another, at a line that is no
        // longer known.
        let next_into = |block: &mut Vec<u8>| {
            let mut blocks = lock(&blocks);
            blocks
                .as_mut()
                .map_or(Ok(None), |blocks| blocks.next_into(block))
                .inspect_err(|_| *blocks = None)
        };
        let work = || -> Result<Tally> {
            let mut rows = context.row_reader();
            let mut block = Vec::new();
            loop {
                let Some(first_line) = next_into(&mut block)? else {
                    return rows.finish();
                };
                let text = simdutf8::basic::from_utf8(&block)
                    .map_or_else(|_| String::from_utf8_lossy(&block), Cow::Borrowed);
                rows.may_be_broken = memchr(0, &block).is_some()
                    || memmem::find(text.as_bytes(), "\u{FFFD}".as_bytes()).is_some();
                read(&text, first_line, &mut rows);
                rows.check()?;
                context.progress.check()?;
            }
        };
        let threads = (0..rayon::current_num_threads())
            .into_par_iter()
            .with_max_len(1);
        threads
            .map(|_| work().inspect_err(|_| *lock(&blocks) = None))
            .try_reduce(Tally::default, |one, other| Ok(one.merge(other)))
    }
}

/// Turns a carriage return that stands alone into a line feed.
fn mend_line_ends(block: &mut [u8], ended: bool) {
    let mut from = 0;
    while let Some(at) = memchr(b'\r', &block[from..]).map(|at| from + at) {
        if block
            .get(at + 1)
            .map_or(ended, |&next| next != b'\n' && next != b'\r')
        {
            block[at] = b'\n';
        }
        from = at + 1;
    }
}
