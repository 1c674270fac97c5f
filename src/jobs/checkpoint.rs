//! What a finished step leaves for the next, as compressed JSON. It is only a short cut: a
//! checkpoint that a later termsift cannot read makes the step run again.

use std::io::{BufReader, BufWriter};

use serde::{Serialize, de::DeserializeOwned};
use termsift_querylog::chunks::Chunk;

use crate::error::Result;

pub const FORMAT_VERSION: i16 = 2;
const CHUNK_BYTES: usize = 4 << 20;

pub fn encode(section: &str, value: &impl Serialize) -> Result<Vec<Chunk>> {
    let mut bytes = Vec::new();
    let writer =
        BufWriter::with_capacity(1 << 16, zstd::Encoder::new(&mut bytes, -1)?.auto_finish());
    serde_json::to_writer(writer, value).map_err(std::io::Error::from)?;
    let chunk = |(bytes, position): (&[u8], _)| Chunk {
        section: section.into(),
        position,
        bytes: bytes.into(),
    };
    Ok(bytes.chunks(CHUNK_BYTES).zip(0..).map(chunk).collect())
}

pub fn decode<T: DeserializeOwned>(version: i16, chunks: Vec<Chunk>) -> Option<T> {
    let bytes: Vec<u8> = chunks.into_iter().flat_map(|chunk| chunk.bytes).collect();
    let reader = BufReader::new(
        zstd::Decoder::new(&bytes[..])
            .ok()
            .filter(|_| version == FORMAT_VERSION)?,
    );
    serde_json::from_reader(reader).ok()
}
