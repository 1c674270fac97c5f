//! Moves files to and from an object store a few megabytes at a time, so that no request is long and memory is flat.
//!
//! An upload is kept as one object for each piece: `PATH`, `PATH.1`, `PATH.2` and so on. A multipart upload whose
//! server was killed would leave users' data in parts that no listing shows and nothing removes.

use std::{
    io::{self, Cursor, Read, Seek, SeekFrom},
    sync::Arc,
};

use bytes::Bytes;
use futures_util::{Stream, TryStreamExt};
use object_store::{GetOptions, GetResultPayload, ObjectStore, ObjectStoreExt, PutPayloadMut, path::Path};
use tokio::{runtime::Handle, task::JoinSet};
use tokio_util::task::AbortOnDropHandle;

use super::object_errors::of_named;
use crate::{
    error::{Code, Error, Result},
    text::input,
};

const PIECE_BYTES: usize = 8 << 20;
const WRITES_AT_ONCE: usize = 3;

fn piece(path: &Path, index: usize) -> Path {
    if index == 0 { path.clone() } else { Path::parse(format!("{path}.{index}")).unwrap_or_else(|_| path.clone()) }
}

fn crashed(_: tokio::task::JoinError) -> Error {
    Code::Unavailable.because("a transfer was stopped")
}

pub async fn write(
    objects: &Arc<dyn ObjectStore>,
    path: &Path,
    mut body: impl Stream<Item = Result<Bytes>> + Unpin,
) -> Result<()> {
    let (mut writes, mut is_ended) = (JoinSet::new(), false);
    let mut write_all = async || {
        for index in 0.. {
            let mut payload = PutPayloadMut::new();
            while !is_ended && payload.content_length() < PIECE_BYTES {
                body.try_next().await?.map_or_else(|| is_ended = true, |bytes| payload.push(bytes));
            }
            let (objects, path) = (Arc::clone(objects), piece(path, index));
            writes.spawn(async move { objects.put(&path, payload.freeze()).await });
            while writes.len() >= if is_ended { 1 } else { WRITES_AT_ONCE } {
                writes.join_next().await.transpose().map_err(crashed)?.transpose()?;
            }
            if is_ended {
                break;
            }
        }
        Ok(())
    };
    let outcome = write_all().await;
    // After a failure the folder is removed, and no piece may arrive later than that.
    while writes.join_next().await.is_some() {}
    outcome
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Layout {
    /// As `write` leaves it.
    Pieces,
    /// One object, read by ranges.
    Whole,
}

struct Fetched {
    bytes: input::Reader<'static>,
    length: u64,
    version: Option<String>,
}

/// Reads one piece while the next is fetched.
pub struct Reader {
    objects: Arc<dyn ObjectStore>,
    path: Path,
    layout: Layout,
    size: u64,
    runtime: Handle,
    /// How many pieces and bytes have been fetched.
    fetched: (usize, u64),
    current: input::Reader<'static>,
    next: Option<AbortOnDropHandle<Result<Fetched>>>,
}

impl Reader {
    pub fn open(objects: Arc<dyn ObjectStore>, path: Path, layout: Layout, size: u64, runtime: Handle) -> Result<Self> {
        let mut reader =
            Self { objects, path, layout, size, runtime, fetched: (0, 0), current: Box::new(io::empty()), next: None };
        reader.fetch(None);
        reader.advance().map(|_| reader)
    }

    /// Starts to fetch the next piece, if there is one. All ranges of an object must be of one `version`.
    fn fetch(&mut self, version: Option<String>) {
        let (objects, layout, size, (index, start)) = (Arc::clone(&self.objects), self.layout, self.size, self.fetched);
        let (path, options) = match layout {
            Layout::Pieces => (piece(&self.path, index), GetOptions::new()),
            Layout::Whole => {
                let range = start..size.min(start + PIECE_BYTES as u64);
                (self.path.clone(), GetOptions::new().with_range(Some(range)).with_if_match(version))
            }
        };
        let get = async move {
            let got = objects.get_opts(&path, options).await?;
            if layout == Layout::Whole && got.meta.size != size {
                return Err(object_store::Error::Precondition { path: path.into(), source: "another size".into() });
            }
            let (range, version) = (got.range.clone(), got.meta.e_tag.clone());
            let bytes: input::Reader = match got.payload {
                GetResultPayload::File(mut file, _) => {
                    let sought = file.seek(SeekFrom::Start(range.start));
                    sought.map_err(|error| object_store::Error::Generic { store: "disk", source: error.into() })?;
                    Box::new(file.take(range.end - range.start))
                }
                GetResultPayload::Stream(_) => Box::new(Cursor::new(got.bytes().await?)),
            };
            Ok(Fetched { bytes, length: range.end - range.start, version })
        };
        let explain = if layout == Layout::Whole { of_named } else { Error::from };
        self.next = (start < size)
            .then(|| AbortOnDropHandle::new(self.runtime.spawn(async move { get.await.map_err(explain) })));
    }

    /// Moves on to the next piece, and tells whether there was one.
    fn advance(&mut self) -> Result<bool> {
        let Some(next) = self.next.take() else { return Ok(false) };
        let Fetched { bytes, length, version } = self.runtime.block_on(next).map_err(crashed)??;
        (self.current, self.fetched) = (bytes, (self.fetched.0 + 1, self.fetched.1 + length));
        self.fetch(version);
        Ok(true)
    }
}

impl Read for Reader {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        loop {
            let length = self.current.read(buffer)?;
            if length > 0 || buffer.is_empty() || !self.advance().map_err(Error::into_io)? {
                return Ok(length);
            }
        }
    }
}
