//! Keeps the process inside its memory budget. What a job needs cannot be told from the size of a compressed upload,
//! so the process's real size is watched: past the budget, the newest job waits to run alone, or fails if it was alone.

use std::{
    collections::BTreeMap,
    sync::{Mutex, MutexGuard, PoisonError},
    time::{Duration, Instant},
};

use bytesize::ByteSize;
use sysinfo::{ProcessRefreshKind, ProcessesToUpdate, System};
use tokio::sync::{Semaphore, SemaphorePermit, oneshot};

const EVERY_PLACE: u32 = 1 << 16;
/// The allocator gives freed memory back to the system a moment later.
const SETTLING: Duration = Duration::from_millis(1500);

pub struct Memory {
    pub budget: ByteSize,
    places: Semaphore,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    /// By order of arrival. The sender is taken when the job is told to stop.
    running: BTreeMap<u64, Option<oneshot::Sender<Overrun>>>,
    admitted: u64,
    last_overrun: Option<Instant>,
    /// When a job last ended.
    last_exit: Option<Instant>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Overrun {
    WithOthers,
    Alone,
}

/// A job's place in memory, held until its work has really ended.
pub struct Place<'a> {
    memory: &'a Memory,
    number: u64,
    _permit: Option<SemaphorePermit<'a>>,
    pub overrun: oneshot::Receiver<Overrun>,
}

impl Memory {
    pub fn new(budget: Option<ByteSize>) -> Self {
        let budget = budget.unwrap_or_else(|| {
            let mut system = System::new();
            system.refresh_memory();
            let allowed = system.cgroup_limits().map_or(u64::MAX, |limits| limits.total_memory);
            ByteSize(system.total_memory().min(allowed) / 10 * 7)
        });
        Self { budget, places: Semaphore::new(EVERY_PLACE as usize), state: Mutex::default() }
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub async fn admit(&self, alone: bool) -> Place<'_> {
        let permit = self.places.acquire_many(if alone { EVERY_PLACE } else { 1 }).await.ok();
        // What a stopped job has freed must not be held against this one.
        let settled = self.state().last_overrun.map(|at| at + SETTLING);
        tokio::time::sleep_until(settled.unwrap_or_else(Instant::now).into()).await;
        let ((sender, overrun), mut state) = (oneshot::channel(), self.state());
        state.admitted += 1;
        let number = state.admitted;
        state.running.insert(number, Some(sender));
        Place { memory: self, number, _permit: permit, overrun }
    }

    /// Never ends.
    pub async fn watch(&self) {
        let mut system = System::new();
        loop {
            tokio::time::sleep(Duration::from_millis(50)).await;
            let Ok(process) = sysinfo::get_current_pid() else { continue };
            let mut state = self.state();
            let is_settling = state.last_overrun.is_some_and(|at| at.elapsed() < SETTLING);
            if state.running.is_empty() || is_settling || state.running.values().any(Option::is_none) {
                continue;
            }
            let only_memory = ProcessRefreshKind::nothing().without_tasks().with_memory();
            system.refresh_processes_specifics(ProcessesToUpdate::Some(&[process]), false, only_memory);
            if system.process(process).is_some_and(|process| process.memory() > self.budget.as_u64()) {
                // Memory that another job has only just freed counts as company.
                let had_company = state.running.len() > 1 || state.last_exit.is_some_and(|at| at.elapsed() < SETTLING);
                let overrun = if had_company { Overrun::WithOthers } else { Overrun::Alone };
                _ = state.running.values_mut().next_back().and_then(Option::take).map(|newest| newest.send(overrun));
            }
        }
    }
}

impl Drop for Place<'_> {
    fn drop(&mut self) {
        let mut state = self.memory.state();
        state.last_exit = Some(Instant::now());
        if matches!(state.running.remove(&self.number), Some(None)) {
            state.last_overrun = state.last_exit;
        }
    }
}

#[cfg(test)]
mod tests {
    use futures_util::FutureExt;

    use super::*;

    #[tokio::test]
    async fn past_the_budget_the_newest_job_gives_way_and_then_waits_to_run_alone() {
        let memory = Memory::new(Some(ByteSize(1)));
        let (mut older, mut newer) = (memory.admit(false).await, memory.admit(false).await);
        tokio::select! {
            () = memory.watch() => unreachable!(),
            overrun = &mut newer.overrun => assert_eq!(overrun, Ok(Overrun::WithOthers)),
        }
        assert!(older.overrun.try_recv().is_err());
        drop(newer);
        assert!(memory.places.acquire_many(EVERY_PLACE).now_or_never().is_none());
        drop(older);
        let mut alone = memory.admit(true).await;
        assert_eq!(memory.places.available_permits(), 0);
        tokio::time::sleep(SETTLING).await;
        tokio::select! {
            () = memory.watch() => unreachable!(),
            overrun = &mut alone.overrun => assert_eq!(overrun, Ok(Overrun::Alone)),
        }
    }
}
