//! Runs CPU work on rayon, away from the async runtime. Each job has threads of its own, so that
//! one job's long step cannot hold up another's, and they run at a low priority, so that requests
//! are answered at once under load.

use std::panic::{AssertUnwindSafe, catch_unwind};

use tokio::sync::oneshot;
use tokio_util::task::TaskTracker;

use crate::error::{Code, Result};

pub struct Compute {
    threads: rayon::ThreadPool,
    running: TaskTracker,
}

impl Compute {
    pub fn new() -> Result<Self> {
        let builder = rayon::ThreadPoolBuilder::new()
            .stack_size(8 << 20)
            .start_handler(|_| lower_priority());
        let threads = builder
            .build()
            .map_err(|error| Code::Unavailable.because(format!("cannot start threads: {error}")))?;
        Ok(Self {
            threads,
            running: TaskTracker::new(),
        })
    }

    pub async fn run<T: Send + 'static>(
        &self,
        work: impl FnOnce() -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let (sender, receiver) = oneshot::channel();
        let token = self.running.token();
        self.threads.spawn(move || {
            _ = catch_unwind(AssertUnwindSafe(work)).map(|result| sender.send(result));
            drop(token);
        });
        receiver.await.unwrap_or_else(|_| {
            Err(Code::Internal.because("a step crashed; the server's log says where"))
        })
    }

    /// Waits for work that was abandoned to notice and end, and so to give its memory back.
    pub async fn settle(self) {
        self.running.close();
        self.running.wait().await;
    }
}

/// On Linux a priority belongs to a thread. Elsewhere it belongs to the process, which must keep
/// its own.
pub fn lower_priority() {
    #[cfg(target_os = "linux")]
    // SAFETY: nice has no preconditions.
    unsafe {
        libc::nice(10);
    }
}
