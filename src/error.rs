//! The program's catalogue of errors: those of mining, and those of a service.
//! An error has a stable code for programs, and a detail that tells a person the cause
//! and the remedy.

use std::io;

use serde::{Deserialize, Serialize};
use termsift_input::error as mining;
use utoipa::ToSchema;

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, thiserror::Error, ToSchema)]
#[error("{detail}")]
pub struct Error {
    pub code: Code,
    /// The cause and the remedy. It may quote seeds and queries, so it is shown to the user and
    /// never logged.
    pub detail: String,
}

macro_rules! catalogue {
    ($($name:ident $status:literal $title:literal;)*) => {
        #[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
        #[serde(rename_all = "snake_case")]
        pub enum Code { $($name),* }

        impl Code {
            /// The HTTP status of a request that ends in this error.
            pub fn status(self) -> u16 {
                match self { $(Code::$name => $status),* }
            }

            pub fn title(self) -> &'static str {
                match self { $(Code::$name => $title),* }
            }
        }
    };
}

catalogue! {
    BadRequest 400 "The request is malformed";
    Unauthorized 401 "An API key is needed";
    Forbidden 403 "The request came from another site";
    NotFound 404 "There is no such thing";
    MethodNotAllowed 405 "The path does not take this method";
    NotReady 409 "The result is not ready";
    Conflict 409 "The request does not fit the current state";
    Cancelled 409 "The job was cancelled";
    LimitExceeded 413 "The input is past a limit";
    UnsupportedMediaType 415 "The content type is not supported";
    InvalidOptions 422 "An option is invalid";
    MissingInput 422 "An input is missing";
    UnreadableInput 422 "An input cannot be read";
    NoUsableSeeds 422 "No seed is usable";
    NoPages 422 "No page could be had";
    NoParser 422 "No dependency parser is installed";
    QueueFull 429 "The queue is full";
    Internal 500 "Something went wrong in termsift";
    WorkerLost 500 "The job kept stopping its workers";
    IncompatibleData 500 "The stored data is from a newer termsift";
    SparkFailed 502 "Spark could not do its part";
    Unavailable 503 "The database or the storage cannot be reached";
    StorageFull 507 "The storage is full";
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
        mining::Error::from(self).into_io()
    }
}

impl From<io::Error> for Error {
    fn from(error: io::Error) -> Self {
        mining::Error::from(error).into()
    }
}

/// Converts between the catalogue and the codes of mining, which it includes.
macro_rules! shared_with_mining {
    ($($name:ident),*) => {
        impl From<mining::Error> for Error {
            fn from(error: mining::Error) -> Self {
                let code = match error.code { $(mining::Code::$name => Code::$name),* };
                code.because(error.detail)
            }
        }

        /// For an error in fetching an input, which passes through the code that reads it.
        impl From<Error> for mining::Error {
            fn from(error: Error) -> Self {
                let code = match error.code {
                    $(Code::$name => mining::Code::$name,)*
                    _ => mining::Code::UnreadableInput,
                };
                code.because(error.detail)
            }
        }
    };
}

shared_with_mining!(
    Cancelled,
    LimitExceeded,
    InvalidOptions,
    MissingInput,
    UnreadableInput,
    NoUsableSeeds,
    NoPages,
    NoParser,
    Internal,
    IncompatibleData,
    Unavailable,
    StorageFull
);
