//! Zip archives: which entries are the user's files, and what they are called.

use std::io::Cursor;

use zip::{ZipArchive, result::ZipError};

use crate::{
    error::{Code, Error, Result},
    text::{
        decode::{decode, detect},
        input::Reader,
    },
};

pub type Archive = ZipArchive<Cursor<Vec<u8>>>;

pub fn open(bytes: Vec<u8>) -> Result<Archive> {
    ZipArchive::new(Cursor::new(bytes)).map_err(unreadable)
}

pub fn entry(zip: &mut Archive, index: usize) -> Result<Reader<'_>> {
    Ok(Box::new(zip.by_index(index).map_err(unreadable)?))
}

fn unreadable(error: ZipError) -> Error {
    Code::UnreadableInput.because(error.to_string())
}

/// Whether this is one Office or OpenDocument file, whose entries are not documents of their own.
pub fn is_office_file(zip: &Archive) -> bool {
    ["[Content_Types].xml", "word/document.xml", "META-INF/manifest.xml"]
        .iter()
        .any(|name| zip.index_for_name(name).is_some())
}

/// The path and index of each file, in the order of the paths, without hidden files and what macOS and Word leave behind.
pub fn visible_files(zip: &Archive) -> Vec<(String, usize)> {
    // Windows writes names in the local code page and does not say which. All of them together are better evidence than one.
    let legacy: Vec<&[u8]> = zip.file_names_raw().filter(|name| str::from_utf8(name).is_err()).collect();
    let encoding = detect(&legacy.join(&b'\n'));
    let path = |name| str::from_utf8(name).map_or_else(|_| decode(name, Some(encoding)), Into::into).replace('\\', "/");
    let hidden = |part: &str| {
        part == "__MACOSX" || part.starts_with("~$") || (part.starts_with('.') && !matches!(part, "." | ".."))
    };
    let mut files: Vec<_> = zip.file_names_raw().map(path).zip(0..).collect();
    files.retain(|(path, _)| !path.ends_with('/') && !path.split('/').any(hidden));
    files.sort();
    files
}
