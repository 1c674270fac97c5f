//! Runs one crawl. What is remembered is settled first. The rest is split into a lane for each
//! host, best page first, and the lanes run side by side until they end, the deadline passes or the
//! job is cancelled.

use std::{
    collections::HashMap,
    sync::{
        Arc,
        atomic::{AtomicUsize, Ordering::Relaxed},
    },
    time::{Duration, Instant},
};

use futures_util::{StreamExt, stream::FuturesUnordered};
use termsift_input::progress::Progress;
use termsift_mine::Crawled;
use url::Url;

use super::{
    Memory,
    queues::Shared,
    report::{Miss, Page, Stop, report},
    request::host,
    state::State,
    visit::{Reach, Visitor},
};
use crate::error::Result;

const TICK: Duration = Duration::from_millis(100);
const PARALLEL_RECALLS: usize = 8;

struct Crawl<'a, M> {
    visitor: Visitor<'a, M>,
    urls: &'a [Url],
    progress: &'a Progress,
    /// By rank. A page is `Miss::Deadline` until something else becomes of it.
    results: Shared<Vec<Result<Page, Miss>>>,
}

#[derive(Default)]
struct Lane {
    ranks: Vec<usize>,
    begun: AtomicUsize,
    done: AtomicUsize,
}

pub(super) async fn crawl(
    state: &Arc<State>,
    urls: Vec<Url>,
    memory: &impl Memory,
    progress: &Progress,
) -> Result<Crawled> {
    let settings = &state.settings;
    let wanted = urls.len().min(settings.crawl_max_pages);
    progress.check()?;
    progress.restart(wanted as u64);
    let mut crawl = Crawl {
        visitor: Visitor::new(state, memory),
        urls: &urls,
        progress,
        results: Shared::default(),
    };
    crawl.results.lock().extend((0..urls.len()).map(|rank| {
        Err(if rank < wanted {
            Miss::Deadline
        } else {
            Miss::PageCap
        })
    }));

    let all = Lane {
        ranks: (0..wanted).collect(),
        ..Lane::default()
    };
    crawl
        .run(
            (0..PARALLEL_RECALLS)
                .map(|_| crawl.work(&all, false))
                .collect(),
            || true,
        )
        .await?;

    // The deadline starts here, so that a resumed job loses no time to what it already has.
    crawl.visitor = Visitor::new(state, memory);
    let lanes = crawl.lanes();
    let started = Instant::now();
    let width = |lane: &Lane| {
        lane.ranks
            .len()
            .min(settings.crawl_host_concurrency.get().into())
    };
    let workers = lanes
        .iter()
        .flat_map(|lane| std::iter::repeat_n(lane, width(lane)));
    let workers = workers.map(|lane| crawl.work(lane, true)).collect();
    let has_time = || {
        let left = crawl.visitor.time_left();
        progress.set_seconds_left(Some(
            crawl
                .estimate(&lanes, started.elapsed())
                .min(left.as_secs_f64())
                .ceil() as u64,
        ));
        !left.is_zero()
    };
    let ended = crawl.run(workers, has_time).await;
    progress.set_seconds_left(None);
    ended?;
    let results = std::mem::take(&mut *crawl.results.lock());
    Ok(report(&urls, results, settings))
}

impl<M: Memory> Crawl<'_, M> {
    async fn run(
        &self,
        mut workers: FuturesUnordered<impl Future<Output = Result<()>>>,
        go_on: impl Fn() -> bool,
    ) -> Result<()> {
        let mut ticks = tokio::time::interval(TICK);
        loop {
            tokio::select! {
                biased;
                _ = ticks.tick() => {
                    self.progress.check()?;
                    if !go_on() {
                        return Ok(());
                    }
                }
                worker = workers.next() => match worker {
                    Some(ended) => ended?,
                    None => return Ok(()),
                },
            }
        }
    }

    async fn work(&self, lane: &Lane, may_fetch: bool) -> Result<()> {
        while let Some(&rank) = lane.ranks.get(lane.begun.fetch_add(1, Relaxed)) {
            // A page can be settled without ever waiting, and a long run of those must not starve
            // the runtime.
            tokio::task::consume_budget().await;
            let reach = if may_fetch {
                Reach::Network { rank }
            } else {
                Reach::MemoryOnly
            };
            let result = match self.visitor.visit(&self.urls[rank], reach).await {
                Ok(page) => Ok(page),
                Err(Stop::Miss(miss)) => Err(miss),
                Err(Stop::Error(error)) => return Err(error),
            };
            self.progress.advance(is_settled(&result).into());
            self.results.lock()[rank] = result;
            lane.done.fetch_add(1, Relaxed);
        }
        Ok(())
    }

    /// The unsettled pages by host, in the order of each host's best page.
    fn lanes(&self) -> Vec<Lane> {
        let mut lanes: HashMap<String, Lane> = HashMap::new();
        for (rank, _) in self
            .results
            .lock()
            .iter()
            .enumerate()
            .filter(|(_, result)| !is_settled(result))
        {
            lanes
                .entry(host(&self.urls[rank]))
                .or_default()
                .ranks
                .push(rank);
        }
        let mut lanes: Vec<Lane> = lanes.into_values().collect();
        lanes.sort_by_key(|lane| lane.ranks[0]);
        lanes
    }

    /// Seconds until the slowest lane ends. A lane's pace is its delay, or the pace so far if that
    /// is slower.
    fn estimate(&self, lanes: &[Lane], elapsed: Duration) -> f64 {
        let pace = |done: usize| elapsed.as_secs_f64() / (done + 1) as f64;
        let mut slowest = 0.0_f64;
        let mut all_done = 0;
        let mut all_left = 0;
        for lane in lanes {
            let done = lane.done.load(Relaxed);
            let left = lane.ranks.len() - done;
            (all_done, all_left) = (all_done + done, all_left + left);
            // A lane that has not begun is waiting for a slot, which the overall pace accounts for.
            let delay = if done == 0 {
                self.visitor.settings().delay()
            } else {
                self.visitor.delay(&self.urls[lane.ranks[0]])
            };
            slowest = slowest.max(
                left as f64
                    * delay
                        .as_secs_f64()
                        .max(if done == 0 { 0.0 } else { pace(done) }),
            );
        }
        if all_done == 0 {
            slowest
        } else {
            slowest.max(all_left as f64 * pace(all_done))
        }
    }
}

fn is_settled(result: &Result<Page, Miss>) -> bool {
    !matches!(result, Err(Miss::Deadline))
}
