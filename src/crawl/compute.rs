//! Hands CPU work on what a stranger sent to rayon, away from the async runtime.

use std::panic::{AssertUnwindSafe, catch_unwind};

use tokio::sync::oneshot;

/// Gives `None` if the work panics. Work that has not begun when the future is dropped is skipped.
pub(super) async fn compute<T: Send + 'static>(
    work: impl FnOnce() -> T + Send + 'static,
) -> Option<T> {
    let (sender, receiver) = oneshot::channel();
    rayon::spawn(move || {
        if !sender.is_closed() {
            let _ = sender.send(catch_unwind(AssertUnwindSafe(work)).ok());
        }
    });
    receiver.await.ok().flatten()
}
