//! What outlasts a crawl: when each host was last asked, the pages, and robots.txt files. The
//! service keeps these in Postgres; the command line keeps them in `LocalMemory`.

use std::{
    collections::HashMap,
    time::{Duration, Instant},
};

use super::queues::Shared;
use crate::error::Result;

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Validators {
    pub etag: Option<String>,
    pub last_modified: Option<String>,
}

/// What a URL answered, in a form that only the crawler reads.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Remembered {
    pub answer: Vec<u8>,
    pub validators: Validators,
}

pub trait Memory: Sync {
    /// Takes the host's turn and gives `None`, if it is not paused and its last turn was at least
    /// `delay` ago. Otherwise gives the time to wait before asking again. Nothing is reserved, so a
    /// crawl that dies blocks nobody.
    fn take_turn(
        &self,
        host: &str,
        delay: Duration,
    ) -> impl Future<Output = Result<Option<Duration>>> + Send;

    /// Gives nobody a turn at the host for this long. It never shortens a pause.
    fn pause(&self, host: &str, time: Duration) -> impl Future<Output = Result<()>> + Send;

    /// The URL's last answer, and its age.
    fn page(
        &self,
        url: &str,
    ) -> impl Future<Output = Result<Option<(Remembered, Duration)>>> + Send;

    fn keep_page(
        &self,
        url: &str,
        page: Remembered,
        time: Duration,
    ) -> impl Future<Output = Result<()>> + Send;

    fn robots(&self, origin: &str) -> impl Future<Output = Result<Option<Vec<u8>>>> + Send;

    fn keep_robots(
        &self,
        origin: &str,
        file: &[u8],
        time: Duration,
    ) -> impl Future<Output = Result<()>> + Send;
}

/// A memory for one run of the command line. Nothing leaves it until it is dropped.
#[derive(Default)]
pub struct LocalMemory {
    hosts: Shared<HashMap<String, Host>>,
    pages: Shared<HashMap<String, Kept<Remembered>>>,
    robots: Shared<HashMap<String, Kept<Vec<u8>>>>,
}

#[derive(Default)]
struct Host {
    last_turn: Option<Instant>,
    paused_until: Option<Instant>,
}

struct Kept<T> {
    value: T,
    since: Instant,
    time: Duration,
}

impl<T: Clone> Kept<T> {
    fn new(value: T, time: Duration) -> Self {
        Self {
            value,
            since: Instant::now(),
            time,
        }
    }

    fn get(&self) -> Option<(T, Duration)> {
        let age = self.since.elapsed();
        (age < self.time).then(|| (self.value.clone(), age))
    }
}

impl Memory for LocalMemory {
    async fn take_turn(&self, host: &str, delay: Duration) -> Result<Option<Duration>> {
        let mut hosts = self.hosts.lock();
        let host = hosts.entry(host.into()).or_default();
        let now = Instant::now();
        let next_turn = host
            .last_turn
            .map(|last| last + delay)
            .max(host.paused_until)
            .filter(|&next| next > now);
        if next_turn.is_none() {
            host.last_turn = Some(now);
        }
        Ok(next_turn.map(|next| next - now))
    }

    async fn pause(&self, host: &str, time: Duration) -> Result<()> {
        let mut hosts = self.hosts.lock();
        let host = hosts.entry(host.into()).or_default();
        host.paused_until = host.paused_until.max(Some(Instant::now() + time));
        Ok(())
    }

    async fn page(&self, url: &str) -> Result<Option<(Remembered, Duration)>> {
        Ok(self.pages.lock().get(url).and_then(Kept::get))
    }

    async fn keep_page(&self, url: &str, page: Remembered, time: Duration) -> Result<()> {
        self.pages.lock().insert(url.into(), Kept::new(page, time));
        Ok(())
    }

    async fn robots(&self, origin: &str) -> Result<Option<Vec<u8>>> {
        Ok(self
            .robots
            .lock()
            .get(origin)
            .and_then(Kept::get)
            .map(|(file, _)| file))
    }

    async fn keep_robots(&self, origin: &str, file: &[u8], time: Duration) -> Result<()> {
        self.robots
            .lock()
            .insert(origin.into(), Kept::new(file.into(), time));
        Ok(())
    }
}
