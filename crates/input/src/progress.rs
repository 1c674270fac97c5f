//! How long-running work reports where it is, and learns that it should stop.

use std::sync::{
    Arc,
    atomic::{AtomicBool, AtomicU64, Ordering::Relaxed},
};

use crate::error::{Code, Result};

/// A cheap, clonable handle. The work calls `check` and `advance`; whoever watches calls `stop` and
/// `position`.
#[derive(Debug, Clone, Default)]
pub struct Progress(Arc<State>);

#[derive(Debug, Default)]
struct State {
    stopped: AtomicBool,
    done: AtomicU64,
    total: AtomicU64,
    /// One more than the estimate, and zero for none.
    seconds_left: AtomicU64,
}

impl Progress {
    pub fn stop(&self) {
        self.0.stopped.store(true, Relaxed);
    }

    /// Fails with `Code::Cancelled` once `stop` has been called.
    pub fn check(&self) -> Result<()> {
        if self.0.stopped.load(Relaxed) {
            Err(Code::Cancelled.because("the job was cancelled"))
        } else {
            Ok(())
        }
    }

    /// Starts counting towards `total`, or without a known end if it is zero.
    pub fn restart(&self, total: u64) {
        self.0.done.store(0, Relaxed);
        self.0.total.store(total, Relaxed);
        self.set_seconds_left(None);
    }

    pub fn advance(&self, by: u64) {
        self.0.done.fetch_add(by, Relaxed);
    }

    pub fn set_seconds_left(&self, seconds: Option<u64>) {
        self.0.seconds_left.store(
            seconds.map_or(0, |seconds| seconds.saturating_add(1)),
            Relaxed,
        );
    }

    /// The work's own estimate, if it makes one.
    pub fn seconds_left(&self) -> Option<u64> {
        self.0.seconds_left.load(Relaxed).checked_sub(1)
    }

    /// Units done, and their total if it is known.
    pub fn position(&self) -> (u64, Option<u64>) {
        (
            self.0.done.load(Relaxed),
            Some(self.0.total.load(Relaxed)).filter(|&total| total > 0),
        )
    }
}
