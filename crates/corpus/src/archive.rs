//! Zip archives of documents, and the documents that are zip archives themselves.

use std::io::Cursor;

use termsift_input::{error::Result, stream::Reader, zipped::unreadable};
use zip::ZipArchive;

pub type Archive = ZipArchive<Cursor<Vec<u8>>>;

pub fn open(bytes: Vec<u8>) -> Result<Archive> {
    ZipArchive::new(Cursor::new(bytes)).map_err(unreadable)
}

pub fn entry(zip: &mut Archive, index: usize) -> Result<Reader<'_>> {
    Ok(Box::new(zip.by_index(index).map_err(unreadable)?))
}

/// Whether this is one Office or OpenDocument file, whose entries are not documents of their own.
pub fn is_office_file(zip: &Archive) -> bool {
    [
        "[Content_Types].xml",
        "word/document.xml",
        "META-INF/manifest.xml",
    ]
    .iter()
    .any(|name| zip.index_for_name(name).is_some())
}
