//! A request with manners: it waits for its host's turn, honours Retry-After, and is retried a few
//! times with backoff.

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use backon::{BackoffBuilder, ExponentialBuilder};
use tokio::time::sleep;
use tokio_util::task::AbortOnDropHandle;
use url::Url;

use super::{
    CrawlSettings, Memory,
    exchange::{Reply, Request, exchange},
    queues::Slot,
    report::{Fault, Miss, Stop},
    state::State,
};

const BACKOFF: ExponentialBuilder = ExponentialBuilder::new()
    .with_min_delay(Duration::from_millis(300))
    .with_max_times(2)
    .with_jitter();
/// A host that asks for a longer pause is left for a later job.
const LONGEST_PAUSE: Duration = Duration::from_mins(1);

/// What takes turns: http and https share a host, and another port is another server.
pub(super) fn host(url: &Url) -> String {
    let name = url.host_str().unwrap_or_default().trim_end_matches('.');
    url.port()
        .map_or_else(|| name.into(), |port| format!("{name}:{port}"))
}

/// Without its fragment, and without credentials, which belong to whoever clicked.
pub(super) fn requestable(mut url: Url) -> Url {
    url.set_fragment(None);
    // These fail only for URLs without a host, which the guard refuses.
    let _ = (url.set_username(""), url.set_password(None));
    url
}

/// Makes one crawl's requests, until its deadline.
pub(super) struct Requester<'a, M> {
    pub state: &'a Arc<State>,
    pub memory: &'a M,
    started: Instant,
}

impl<'a, M: Memory> Requester<'a, M> {
    pub fn new(state: &'a Arc<State>, memory: &'a M) -> Self {
        Self {
            state,
            memory,
            started: Instant::now(),
        }
    }

    pub fn settings(&self) -> &CrawlSettings {
        &self.state.settings
    }

    pub fn time_left(&self) -> Duration {
        self.settings()
            .crawl_deadline
            .saturating_sub(self.started.elapsed())
    }

    /// A reply is a definite one: what may pass, such as a 503, ends as a `Fault`.
    pub async fn request(
        &self,
        request: Request,
        delay: Duration,
        rank: usize,
    ) -> Result<Reply, Stop> {
        let host = host(&request.url);
        let client = self.state.client().await?;
        let mut backoff = BACKOFF.build();
        let mut last_fault = None;
        loop {
            let connection = self.state.connections.enter(&host).await;
            let slot = match (self.turn(&host, delay, rank).await, last_fault) {
                (Err(Stop::Miss(_)), Some(fault)) => return Err(Miss::Fault(fault).into()),
                (turn, _) => turn?,
            };
            // A task of its own spreads TLS and decompression over the runtime's threads.
            let task = tokio::spawn(exchange(
                Arc::clone(self.state),
                client.clone(),
                request.clone(),
                slot,
            ));
            let (fault, retry_after) = match AbortOnDropHandle::new(task).await {
                Ok(Ok(reply)) if matches!(reply.status, 408 | 429 | 500..) => {
                    (Fault::Status(reply.status), reply.retry_after)
                }
                Ok(Err(Miss::Fault(fault))) => (fault, None),
                Ok(result) => return Ok(result?),
                Err(_) => (Fault::Broken, None),
            };
            let wait = backoff.next().filter(|_| fault.is_worth_retrying());
            let is_overloaded = matches!(fault, Fault::Status(429 | 503));
            if let Some(pause) = retry_after.max(wait.filter(|_| is_overloaded)) {
                self.memory.pause(&host, pause).await?;
            }
            drop(connection);
            sleep(wait.ok_or(Miss::Fault(fault))?).await;
            last_fault = Some(fault);
        }
    }

    /// The slot is taken before the turn, so that nothing delays a request whose turn has come, and
    /// it is given back while waiting, so that a slow host costs the others nothing.
    async fn turn(&self, host: &str, delay: Duration, rank: usize) -> Result<Slot, Stop> {
        let _first_in_line = self.state.lines.enter(host).await;
        loop {
            let slot = self.state.slots.take(rank).await;
            let Some(wait) = self.memory.take_turn(host, delay).await? else {
                return Ok(slot);
            };
            drop(slot);
            if wait > delay.max(LONGEST_PAUSE) {
                return Err(Miss::AskedToWait.into());
            } else if wait >= self.time_left() {
                return Err(Miss::Deadline.into());
            }
            sleep(wait).await;
        }
    }
}
