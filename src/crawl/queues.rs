//! How the crawls of one process wait for each other: for a key, such as a host or a URL, in order
//! of arrival, and for one of the process's request slots, best page first.

use std::{
    collections::{BTreeMap, HashMap},
    sync::{Arc, Mutex, MutexGuard, PoisonError, Weak},
};

use tokio::sync::{OwnedSemaphorePermit, Semaphore, oneshot};

/// A mutex for state that is valid after every statement, so that poisoning means nothing.
#[derive(Default)]
pub(super) struct Shared<T>(Mutex<T>);

impl<T> Shared<T> {
    pub fn lock(&self) -> MutexGuard<'_, T> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

pub(super) async fn permit(semaphore: Arc<Semaphore>) -> OwnedSemaphorePermit {
    semaphore
        .acquire_owned()
        .await
        .expect("the crawler closes no semaphore")
}

/// A semaphore for each key that is in use.
pub(super) struct Keyed {
    permits: usize,
    semaphores: Shared<HashMap<String, Weak<Semaphore>>>,
}

impl Keyed {
    pub fn new(permits: usize) -> Self {
        Self {
            permits,
            semaphores: Shared::default(),
        }
    }

    pub async fn enter(&self, key: &str) -> OwnedSemaphorePermit {
        permit(self.semaphore(key)).await
    }

    fn semaphore(&self, key: &str) -> Arc<Semaphore> {
        let mut semaphores = self.semaphores.lock();
        if let Some(semaphore) = semaphores.get(key).and_then(Weak::upgrade) {
            return semaphore;
        }
        // Sweeping only a full table, and leaving it half empty, takes constant time for each key.
        if semaphores.len() == semaphores.capacity() {
            semaphores.retain(|_, semaphore| semaphore.strong_count() > 0);
            let live = semaphores.len();
            semaphores.reserve(live);
        }
        let semaphore = Arc::new(Semaphore::new(self.permits));
        semaphores.insert(key.into(), Arc::downgrade(&semaphore));
        semaphore
    }
}

/// A semaphore that serves the lowest rank first.
#[derive(Clone, Default)]
pub(super) struct Slots(Arc<Shared<SlotQueue>>);

#[derive(Default)]
struct SlotQueue {
    free: usize,
    arrivals: u64,
    waiting: BTreeMap<(usize, u64), oneshot::Sender<Slot>>,
}

pub(super) struct Slot(Option<Slots>);

impl Slots {
    pub fn new(count: usize) -> Self {
        let slots = Self::default();
        slots.0.lock().free = count;
        slots
    }

    pub async fn take(&self, rank: usize) -> Slot {
        let (sender, receiver) = oneshot::channel();
        {
            let mut queue = self.0.lock();
            if queue.free > 0 {
                queue.free -= 1;
                return Slot(Some(self.clone()));
            }
            queue.arrivals += 1;
            let place = (rank, queue.arrivals);
            queue.waiting.insert(place, sender);
        }
        receiver
            .await
            .expect("a sender leaves the queue only to send")
    }

    fn give_back(&self) {
        loop {
            let mut queue = self.0.lock();
            let Some((_, waiter)) = queue.waiting.pop_first() else {
                queue.free += 1;
                return;
            };
            drop(queue);
            match waiter.send(Slot(Some(self.clone()))) {
                Ok(()) => return,
                // The waiter has gone. An emptied slot's drop cannot recurse through a cancelled
                // crawl's queue.
                Err(mut slot) => slot.0 = None,
            }
        }
    }
}

impl Drop for Slot {
    fn drop(&mut self) {
        if let Some(slots) = &self.0 {
            slots.give_back();
        }
    }
}

#[cfg(test)]
mod tests {
    use futures_util::FutureExt;

    use super::*;

    #[test]
    fn a_freed_slot_goes_to_the_best_rank_that_still_waits() {
        let slots = Slots::new(1);
        let held = slots.take(0).now_or_never().unwrap();
        let [mut worst, mut gone, mut best] = [9, 1, 5].map(|rank| slots.take(rank).boxed());
        assert!(
            [&mut worst, &mut gone, &mut best]
                .into_iter()
                .all(|waiter| waiter.now_or_never().is_none())
        );
        drop((gone, held));
        assert!((&mut worst).now_or_never().is_none());
        assert!(best.now_or_never().is_some());
        assert!(worst.now_or_never().is_some());
    }

    #[test]
    fn keys_that_nobody_holds_are_forgotten() {
        let keyed = Keyed::new(1);
        let _held = keyed.enter("held").now_or_never().unwrap();
        (0..1000).for_each(|key| drop(keyed.enter(&key.to_string()).now_or_never().unwrap()));
        assert!(keyed.semaphores.lock().len() < 10);
        assert!(keyed.enter("held").now_or_never().is_none());
    }
}
