//! The data folder and those in it, which only their owner may enter.

use std::{
    fs::{self, DirBuilder, Permissions},
    io,
    os::unix::fs::{DirBuilderExt, PermissionsExt},
    path::Path,
};

use crate::error::{Code, Error, Result};

/// Makes a folder that only its owner can enter.
pub fn private_folder(folder: &Path) -> Result<()> {
    let parents = folder.parent().map_or(Ok(()), fs::create_dir_all);
    let made = parents.and_then(|()| DirBuilder::new().recursive(true).mode(0o700).create(folder));
    made.and_then(|()| fs::set_permissions(folder, Permissions::from_mode(0o700)))
        .map_err(about(folder))
}

/// Makes the data folder private, unless it is open to others and holds what is not ours, as /tmp
/// or a home would.
pub fn private_data_dir(folder: &Path) -> Result<()> {
    const OURS: [&str; 5] = [
        "postgres",
        "uploads",
        "models",
        "termsift.lock",
        "lost+found",
    ];
    let is_open = fs::metadata(folder).is_ok_and(|folder| folder.permissions().mode() & 0o077 != 0);
    let mut entries = fs::read_dir(folder).into_iter().flatten().flatten();
    if is_open && entries.any(|entry| !OURS.iter().any(|ours| entry.file_name() == *ours)) {
        return Err(Code::InvalidOptions.because(format!(
            "{} holds other files and is open to other users; give --data-dir a folder of its own, or chmod 700 it",
            folder.display()
        )));
    }
    private_folder(folder)
}

/// Turns an I/O error into one that names the path.
pub fn about(path: &Path) -> impl Fn(io::Error) -> Error {
    move |error| Code::Unavailable.because(format!("{}: {error}", path.display()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_open_data_folder_with_fetched_models_is_made_private_again() {
        let folder = tempfile::tempdir().unwrap();
        fs::create_dir(folder.path().join("models")).unwrap();
        fs::set_permissions(&folder, Permissions::from_mode(0o770)).unwrap();
        assert_eq!(private_data_dir(folder.path()), Ok(()));
        assert_eq!(
            fs::metadata(&folder).unwrap().permissions().mode() & 0o777,
            0o700
        );
    }
}
