//! What every other crate of termsift stands on: files as streams of text, archives, URLs, limits,
//! errors and progress.

pub mod decode;
pub mod error;
pub mod limits;
pub mod progress;
pub mod stream;
pub mod strings;
#[cfg(any(test, feature = "testing"))]
pub mod testing;
pub mod url;
pub mod zipped;
