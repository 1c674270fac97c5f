//! Paths on the command line, as inputs: a file, every file below a folder, or `-` for standard
//! input.

use std::{
    fs::File,
    io,
    path::{Path, PathBuf},
};

use encoding_rs::Encoding;
use termsift_glossary::{
    decision::{self, Decision, Verdict},
    import,
};
use termsift_input::{error as mining, limits::Limits, progress::Progress, stream::Input};
use termsift_language::list;
use walkdir::WalkDir;

use crate::error::{Code, Error, Result};

pub fn about(path: &Path) -> impl Fn(io::Error) -> Error {
    move |error| Error::from(error).within(&path.display().to_string())
}

pub fn open(path: &Path) -> Result<Input<'static>> {
    if path == Path::new("-") {
        return Ok(Input::new("standard input", io::stdin()));
    }
    Ok(Input::new(
        path.display().to_string(),
        File::open(path).map_err(about(path))?,
    ))
}

pub fn read_list(
    path: Option<&Path>,
    encoding: Option<&'static Encoding>,
    limits: &Limits,
) -> Result<Vec<String>> {
    let Some(path) = path else {
        return Ok(Vec::new());
    };
    Ok(list::read(open(path)?, encoding, limits)?)
}

/// The decisions in files whose terms have a status by default. Of two decisions on a term, the
/// later stands.
pub fn read_decisions(
    files: [(Option<&Path>, Verdict); 2],
    encoding: Option<&'static Encoding>,
    limits: &Limits,
) -> Result<Vec<Decision>> {
    let mut proposals = Vec::new();
    for (path, status) in files
        .into_iter()
        .filter_map(|(path, status)| Some((path?, status)))
    {
        proposals.extend(import::read(open(path)?, status, encoding, limits)?);
    }
    Ok(decision::check(proposals)?
        .into_values()
        .map(|proposal| proposal.over(None))
        .collect())
}

/// Files that have been found, so that a wrong path is refused before any work is done.
pub struct Files {
    /// Each with whether it was found in a folder.
    paths: Vec<(PathBuf, bool)>,
    bytes: u64,
}

impl Files {
    /// Hidden files in folders are passed over.
    pub fn find(paths: &[PathBuf]) -> Result<Self> {
        let mut files = Self {
            paths: Vec::new(),
            bytes: 0,
        };
        for path in paths {
            if path == Path::new("-") {
                files.paths.push((path.clone(), false));
                continue;
            }
            let before = files.paths.len();
            path.metadata().map_err(about(path))?;
            let is_shown = |entry: &walkdir::DirEntry| {
                entry.depth() == 0 || !entry.file_name().to_string_lossy().starts_with('.')
            };
            for entry in WalkDir::new(path)
                .sort_by_file_name()
                .into_iter()
                .filter_entry(is_shown)
            {
                let entry =
                    entry.map_err(|error| Code::UnreadableInput.because(error.to_string()))?;
                let Ok(metadata) = entry.path().metadata() else {
                    continue;
                };
                if metadata.is_file() || (entry.depth() == 0 && !metadata.is_dir()) {
                    files.bytes += metadata.len();
                    files.paths.push((entry.path().into(), entry.depth() > 0));
                }
            }
            if files.paths.len() == before {
                return Err(Code::UnreadableInput
                    .because(format!("{}: the folder has no files", path.display())));
            }
        }
        Ok(files)
    }

    pub fn is_empty(&self) -> bool {
        self.paths.is_empty()
    }

    /// Opens each file when it is reached. Progress counts their bytes.
    pub fn inputs<'a>(
        &'a self,
        progress: &'a Progress,
    ) -> impl Iterator<Item = mining::Result<Input<'static>>> + 'a {
        progress.restart(self.bytes);
        self.paths
            .iter()
            .map(|(path, is_in_folder)| match open(path) {
                // Left to the reader, which skips and reports one unreadable document among many.
                Err(error) if *is_in_folder => {
                    Ok(Input::new(path.display().to_string(), Failing(error)))
                }
                input => Ok(input?.counted(progress)),
            })
    }
}

struct Failing(Error);

impl io::Read for Failing {
    fn read(&mut self, _: &mut [u8]) -> io::Result<usize> {
        Err(self.0.clone().into_io())
    }
}
