//! What can go wrong in mining. An error has a code for programs, and a detail that tells a person
//! the cause and the remedy.

use std::io;

use serde::{Deserialize, Serialize};

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
#[error("{detail}")]
pub struct Error {
    pub code: Code,
    /// The cause and the remedy. It may quote seeds and queries, so it is shown to the user and
    /// never logged.
    pub detail: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Code {
    Cancelled,
    LimitExceeded,
    InvalidOptions,
    MissingInput,
    UnreadableInput,
    NoUsableSeeds,
    NoPages,
    NoParser,
    /// A fault in termsift.
    Internal,
    /// A file was written by a newer termsift.
    IncompatibleData,
    /// The storage that holds an input cannot be reached.
    Unavailable,
    StorageFull,
}

impl Code {
    pub fn because(self, detail: impl Into<String>) -> Error {
        Error {
            code: self,
            detail: detail.into(),
        }
    }
}

impl Error {
    /// Names the file or part that the error is about.
    pub fn within(self, name: &str) -> Self {
        self.code.because(format!("{name}: {}", self.detail))
    }

    /// Wraps the error so that it can travel through `Read`; `From<io::Error>` takes it out again.
    pub fn into_io(self) -> io::Error {
        io::Error::other(self)
    }
}

impl From<io::Error> for Error {
    fn from(error: io::Error) -> Self {
        match error.downcast::<Error>() {
            Ok(ours) => ours,
            Err(error)
                if matches!(
                    error.kind(),
                    io::ErrorKind::StorageFull | io::ErrorKind::QuotaExceeded
                ) =>
            {
                Code::StorageFull.because("the disk is full; free some space and try again")
            }
            Err(error) => Code::UnreadableInput.because(error.to_string()),
        }
    }
}
