//! Moves files to and from an object store a few megabytes at a time, so that no request is long
//! and memory is flat.
//!
//! An upload is kept as one object for each piece: `PATH`, `PATH.1`, `PATH.2` and so on. A
//! multipart upload whose server was killed would leave users' data in parts that no listing shows
//! and nothing removes.

use std::{
    io::{self, Cursor, Read, Seek, SeekFrom},
    sync::Arc,
};

use bytes::Bytes;
use futures_util::{Stream, TryStreamExt};
use object_store::{
    GetOptions, GetResult, GetResultPayload, ObjectStore, ObjectStoreExt, PutPayload,
    PutPayloadMut, PutResult, path::Path,
};
use termsift_input::stream as input;
use tokio::{runtime::Handle, task::JoinSet};
use tokio_util::task::AbortOnDropHandle;

use super::object_errors::of_named;
use crate::error::{Code, Error, Result};

const PIECE_BYTES: usize = 8 << 20;
const WRITES_AT_ONCE: usize = 3;

type Writes = JoinSet<object_store::Result<PutResult>>;

fn piece(path: &Path, index: usize) -> Path {
    if index == 0 {
        path.clone()
    } else {
        Path::parse(format!("{path}.{index}")).unwrap_or_else(|_| path.clone())
    }
}

fn crashed(_: tokio::task::JoinError) -> Error {
    Code::Unavailable.because("a transfer was stopped")
}

pub async fn write(
    objects: &Arc<dyn ObjectStore>,
    path: &Path,
    body: impl Stream<Item = Result<Bytes>> + Unpin,
) -> Result<()> {
    let mut writes = JoinSet::new();
    let outcome = write_pieces(objects, path, body, &mut writes).await;
    // After a failure the folder is removed, and no piece may arrive later than that.
    while writes.join_next().await.is_some() {}
    outcome
}

/// Returns at the first failure, with other writes still under way.
async fn write_pieces(
    objects: &Arc<dyn ObjectStore>,
    path: &Path,
    mut body: impl Stream<Item = Result<Bytes>> + Unpin,
    writes: &mut Writes,
) -> Result<()> {
    for index in 0.. {
        let payload = read_piece(&mut body).await?;
        let is_last = payload.content_length() < PIECE_BYTES;
        let objects = Arc::clone(objects);
        let path = piece(path, index);
        writes.spawn(async move { objects.put(&path, payload).await });
        if is_last {
            break;
        }
        wait_until_fewer(writes, WRITES_AT_ONCE).await?;
    }
    wait_until_fewer(writes, 1).await
}

/// At least `PIECE_BYTES`, unless the body ends first.
async fn read_piece(body: &mut (impl Stream<Item = Result<Bytes>> + Unpin)) -> Result<PutPayload> {
    let mut payload = PutPayloadMut::new();
    while payload.content_length() < PIECE_BYTES
        && let Some(bytes) = body.try_next().await?
    {
        payload.push(bytes);
    }
    Ok(payload.freeze())
}

async fn wait_until_fewer(writes: &mut Writes, than: usize) -> Result<()> {
    while writes.len() >= than
        && let Some(written) = writes.join_next().await
    {
        written.map_err(crashed)??;
    }
    Ok(())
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

impl Fetched {
    async fn of(got: GetResult) -> object_store::Result<Self> {
        let start = got.range.start;
        let length = got.range.end - start;
        let version = got.meta.e_tag.clone();
        let bytes: input::Reader = match got.payload {
            GetResultPayload::File(mut file, _) => {
                let sought = file.seek(SeekFrom::Start(start));
                sought.map_err(|error| object_store::Error::Generic {
                    store: "disk",
                    source: error.into(),
                })?;
                Box::new(file.take(length))
            }
            GetResultPayload::Stream(_) => Box::new(Cursor::new(got.bytes().await?)),
        };
        Ok(Self {
            bytes,
            length,
            version,
        })
    }
}

/// Reads one piece while the next is fetched.
pub struct Reader {
    objects: Arc<dyn ObjectStore>,
    path: Path,
    layout: Layout,
    size: u64,
    runtime: Handle,
    fetched_pieces: usize,
    fetched_bytes: u64,
    current: input::Reader<'static>,
    next: Option<AbortOnDropHandle<Result<Fetched>>>,
}

impl Reader {
    pub fn open(
        objects: Arc<dyn ObjectStore>,
        path: Path,
        layout: Layout,
        size: u64,
        runtime: Handle,
    ) -> Result<Self> {
        let mut reader = Self {
            objects,
            path,
            layout,
            size,
            runtime,
            fetched_pieces: 0,
            fetched_bytes: 0,
            current: Box::new(io::empty()),
            next: None,
        };
        reader.fetch(None);
        reader.advance()?;
        Ok(reader)
    }

    /// Starts to fetch the next piece, if there is one. All ranges of an object must be of one
    /// `version`.
    fn fetch(&mut self, version: Option<String>) {
        if self.fetched_bytes >= self.size {
            self.next = None;
            return;
        }
        let (path, options) = self.next_request(version);
        let objects = Arc::clone(&self.objects);
        let is_whole = self.layout == Layout::Whole;
        let size = self.size;
        let get = async move {
            let got = objects.get_opts(&path, options).await?;
            if is_whole && got.meta.size != size {
                return Err(object_store::Error::Precondition {
                    path: path.into(),
                    source: "another size".into(),
                });
            }
            Fetched::of(got).await
        };
        let explain = if is_whole { of_named } else { Error::from };
        let task = self
            .runtime
            .spawn(async move { get.await.map_err(explain) });
        self.next = Some(AbortOnDropHandle::new(task));
    }

    fn next_request(&self, version: Option<String>) -> (Path, GetOptions) {
        match self.layout {
            Layout::Pieces => (piece(&self.path, self.fetched_pieces), GetOptions::new()),
            Layout::Whole => {
                let start = self.fetched_bytes;
                let end = self.size.min(start + PIECE_BYTES as u64);
                (
                    self.path.clone(),
                    GetOptions::new()
                        .with_range(Some(start..end))
                        .with_if_match(version),
                )
            }
        }
    }

    /// Moves on to the next piece, and tells whether there was one.
    fn advance(&mut self) -> Result<bool> {
        let Some(next) = self.next.take() else {
            return Ok(false);
        };
        let Fetched {
            bytes,
            length,
            version,
        } = self.runtime.block_on(next).map_err(crashed)??;
        self.current = bytes;
        self.fetched_pieces += 1;
        self.fetched_bytes += length;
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
