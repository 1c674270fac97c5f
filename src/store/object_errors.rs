//! What an object store's errors mean to a user.

use std::{error::Error as _, io};

use crate::error::{Code, Error};

/// What an error means if the file is one that a job has named.
pub(super) fn of_named(error: object_store::Error) -> Error {
    use object_store::Error::{NotFound, PermissionDenied, Precondition};
    Code::UnreadableInput.because(match error {
        NotFound { .. } => "there is no such file; the URL of a folder ends in a slash",
        Precondition { .. } => "the file changed after the job was submitted; submit it again",
        PermissionDenied { .. } => "termsift may not read this file",
        other if io_kind(&other) == Some(io::ErrorKind::PermissionDenied) => {
            "termsift may not read this file"
        }
        other => return other.into(),
    })
}

fn io_kind(error: &object_store::Error) -> Option<io::ErrorKind> {
    let mut causes = std::iter::successors(error.source(), |&cause| cause.source());
    causes
        .find_map(|cause| cause.downcast_ref::<io::Error>())
        .map(io::Error::kind)
}

impl From<object_store::Error> for Error {
    fn from(error: object_store::Error) -> Self {
        match (io_kind(&error), &error) {
            (_, object_store::Error::NotFound { .. }) => Code::Internal
                .because("an upload is gone from the storage; check that every process has one --storage-url"),
            (Some(io::ErrorKind::StorageFull | io::ErrorKind::QuotaExceeded | io::ErrorKind::FileTooLarge), _) => {
                io::Error::from(io::ErrorKind::StorageFull).into()
            }
            _ => {
                tracing::error!(%error, "the storage failed");
                Code::Unavailable.because("the storage cannot be reached just now; try again shortly")
            }
        }
    }
}
