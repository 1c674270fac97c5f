//! A named stream of bytes, opened the same way whatever it holds: decompressed, and cut off at a
//! size limit.

use std::io::{self, BufReader, Cursor, Read};

use crate::{
    error::{Code, Error, Result},
    progress::Progress,
};

/// Boxed, so that files, uploads and archive entries look alike.
pub type Reader<'a> = Box<dyn Read + Send + 'a>;

pub struct Input<'a> {
    /// The file's name as the user knows it, for messages and as a document's source.
    pub name: String,
    pub reader: Reader<'a>,
}

impl<'a> Input<'a> {
    pub fn new(name: impl Into<String>, reader: impl Read + Send + 'a) -> Self {
        Self {
            name: name.into(),
            reader: Box::new(reader),
        }
    }

    /// Advances `progress` by each byte that is read, and stops reading when it is told to stop.
    pub fn counted(self, progress: &Progress) -> Self {
        Self::new(self.name, Counted(self.reader, progress.clone()))
    }
}

struct Counted<R>(R, Progress);

impl<R: Read> Read for Counted<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.1.check().map_err(Error::into_io)?;
        self.0
            .read(buffer)
            .inspect(|&length| self.1.advance(length as u64))
    }
}

/// Up to `length` bytes from the start of `reader`, and a reader that still begins with them.
pub fn peek<'a>(mut reader: impl Read + Send + 'a, length: usize) -> Result<(Vec<u8>, Reader<'a>)> {
    let mut start = Vec::new();
    reader
        .by_ref()
        .take(length as u64)
        .read_to_end(&mut start)?;
    Ok((start.clone(), Box::new(Cursor::new(start).chain(reader))))
}

/// Undoes gzip or zstd, recognised from the content. Anything else passes through.
pub fn decompress<'a>(reader: Reader<'a>) -> Result<Reader<'a>> {
    let (magic, reader) = peek(reader, 4)?;
    Ok(match magic[..] {
        [0x1f, 0x8b, ..] => Box::new(Unpacking(flate2::bufread::MultiGzDecoder::new(
            BufReader::with_capacity(1 << 16, reader),
        ))),
        [0x28, 0xb5, 0x2f, 0xfd] | [0x50..=0x5f, 0x2a, 0x4d, 0x18] => {
            Box::new(Unpacking(zstd::Decoder::new(reader)?))
        }
        _ => reader,
    })
}

/// Says what a decompressor's errors mean.
struct Unpacking<R>(R);

impl<R: Read> Read for Unpacking<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.read(buffer).map_err(|error| match error.get_ref() {
            Some(inner) if inner.is::<Error>() => error,
            _ => io::Error::new(
                error.kind(),
                format!("the compressed file is damaged or cut short ({error}); get it again"),
            ),
        })
    }
}

/// Fails with `refusal` as soon as more than `*left` bytes have been read. Several files can draw
/// on one budget.
pub struct Capped<'a, R> {
    pub reader: R,
    pub left: &'a mut u64,
    pub refusal: Error,
}

impl<R: Read> Capped<'_, R> {
    /// All the bytes, in a buffer that never grows past the budget, as one that doubled would.
    pub fn into_bytes(mut self) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        loop {
            let step = bytes.len().max(8192) as u64;
            let room = if *self.left < 2 * step {
                *self.left + 1
            } else {
                step
            };
            bytes.try_reserve_exact(room as usize).map_err(|_| {
                Code::LimitExceeded
                    .because("a file that is read whole does not fit in memory; split it")
            })?;
            if (self.by_ref().take(room).read_to_end(&mut bytes)? as u64) < room {
                return Ok(bytes);
            }
        }
    }
}

impl<R: Read> Read for Capped<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = self.reader.read(buffer)?;
        *self.left = self
            .left
            .checked_sub(length as u64)
            .ok_or_else(|| self.refusal.clone().into_io())?;
        Ok(length)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_whole_file_takes_no_more_memory_than_its_budget() {
        let refusal = Code::LimitExceeded.because("too large");
        let read = |size| {
            Capped {
                reader: io::repeat(1).take(size),
                left: &mut 70_000,
                refusal: refusal.clone(),
            }
            .into_bytes()
        };
        assert!(
            read(70_000).is_ok_and(|bytes| bytes.len() == 70_000 && bytes.capacity() <= 70_001)
        );
        assert_eq!(read(70_001), Err(refusal.clone()));
    }
}
