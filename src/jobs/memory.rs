//! Keeps the process inside its memory budget. What a job needs cannot be told from the size of a
//! compressed upload, so the process's real size is watched: past the budget, the newest job waits
//! to run alone, or fails if it was alone.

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
            let allowed = system
                .cgroup_limits()
                .map_or(u64::MAX, |limits| limits.total_memory);
            ByteSize(system.total_memory().min(allowed) / 10 * 7)
        });
        Self {
            budget,
            places: Semaphore::new(EVERY_PLACE as usize),
            state: Mutex::default(),
        }
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub async fn admit(&self, alone: bool) -> Place<'_> {
        let permit = self
            .places
            .acquire_many(if alone { EVERY_PLACE } else { 1 })
            .await
            .ok();
        // What a stopped job has freed must not be held against this one.
        let settled = self.state().last_overrun.map(|at| at + SETTLING);
        tokio::time::sleep_until(settled.unwrap_or_else(Instant::now).into()).await;
        let (sender, overrun) = oneshot::channel();
        let mut state = self.state();
        state.admitted += 1;
        let number = state.admitted;
        state.running.insert(number, Some(sender));
        Place {
            memory: self,
            number,
            _permit: permit,
            overrun,
        }
    }

    /// Never ends.
    pub async fn watch(&self) {
        let mut system = System::new();
        let mut released_after = None;
        loop {
            tokio::time::sleep(Duration::from_millis(50)).await;
            let mut state = self.state();
            let has_settled = |at: Option<Instant>| at.is_none_or(|at| at.elapsed() >= SETTLING);
            if state.running.is_empty()
                && has_settled(state.last_exit)
                && released_after != state.last_exit
            {
                released_after = state.last_exit;
                release_freed();
            }
            if state.running.is_empty()
                || !has_settled(state.last_overrun)
                || state.running.values().any(Option::is_none)
            {
                continue;
            }
            let mut is_over = || resident(&mut system) > Some(self.budget.as_u64());
            if !is_over() {
                continue;
            }
            release_freed();
            if is_over() {
                // Memory that another job has only just freed counts as company.
                let is_alone = state.running.len() == 1 && has_settled(state.last_exit);
                let overrun = if is_alone {
                    Overrun::Alone
                } else {
                    Overrun::WithOthers
                };
                _ = state
                    .running
                    .values_mut()
                    .next_back()
                    .and_then(Option::take)
                    .map(|newest| newest.send(overrun));
            }
        }
    }
}

fn resident(system: &mut System) -> Option<u64> {
    let process = sysinfo::get_current_pid().ok()?;
    let only_memory = ProcessRefreshKind::nothing().without_tasks().with_memory();
    system.refresh_processes_specifics(ProcessesToUpdate::Some(&[process]), false, only_memory);
    Some(system.process(process)?.memory())
}

/// Makes the allocator return what it has in reserve, which it does by itself only while it is
/// busy.
fn release_freed() {
    // The crate links the library, but has no binding for this.
    use mimalloc as _;
    unsafe extern "C" {
        safe fn mi_collect(force: bool);
    }
    mi_collect(true);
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
        let mut older = memory.admit(false).await;
        let mut newer = memory.admit(false).await;
        tokio::select! {
            () = memory.watch() => unreachable!(),
            overrun = &mut newer.overrun => assert_eq!(overrun, Ok(Overrun::WithOthers)),
        }
        assert!(older.overrun.try_recv().is_err());
        drop(newer);
        assert!(
            memory
                .places
                .acquire_many(EVERY_PLACE)
                .now_or_never()
                .is_none()
        );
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
