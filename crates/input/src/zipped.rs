//! Zip archives: which entries are the user's files, what they are called, and how much they hold.

use std::io::{self, Read, Seek};

use zip::{ZipArchive, result::ZipError};

use crate::{
    decode::{decode, detect},
    error::{Code, Error, Result},
    stream::Capped,
};

/// The path and index of each file, in the order of the paths, without hidden files and what macOS
/// and Office leave behind.
pub fn visible_files(zip: &ZipArchive<impl Read + Seek>) -> Vec<(String, usize)> {
    // Windows writes names in the local code page and does not say which. All of them together are
    // better evidence than one.
    let legacy: Vec<&[u8]> = zip
        .file_names_raw()
        .filter(|name| str::from_utf8(name).is_err())
        .collect();
    let encoding = detect(&legacy.join(&b'\n'));
    let path = |name| {
        str::from_utf8(name)
            .map_or_else(|_| decode(name, Some(encoding)), Into::into)
            .replace('\\', "/")
    };
    let hidden = |part: &str| {
        part == "__MACOSX"
            || part.starts_with("~$")
            || (part.starts_with('.') && !matches!(part, "." | ".."))
    };
    let mut files: Vec<_> = zip.file_names_raw().map(path).zip(0..).collect();
    files.retain(|(path, _)| !path.ends_with('/') && !path.split('/').any(hidden));
    files.sort();
    files
}

/// Fails with `refusal` if the entries hold more than `most` bytes. They are unpacked to find out,
/// since the sizes that an archive declares cannot be trusted.
pub fn check_size(
    zip: &mut ZipArchive<impl Read + Seek>,
    mut most: u64,
    refusal: &Error,
) -> Result<()> {
    for index in 0..zip.len() {
        let reader = zip.by_index(index).map_err(unreadable)?;
        io::copy(
            &mut Capped {
                reader,
                left: &mut most,
                refusal: refusal.clone(),
            },
            &mut io::sink(),
        )?;
    }
    Ok(())
}

pub fn unreadable(error: ZipError) -> Error {
    Code::UnreadableInput.because(format!("the archive cannot be read: {error}"))
}
