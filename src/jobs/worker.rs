//! One worker: claims a job, keeps its lease alive while the steps run, and settles whatever came
//! of it.

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use termsift_input::{limits::exceeded, progress::Progress};
use termsift_querylog::ClickGraph;
use tracing::Instrument;

use super::{Service, compute::Compute, memory::Overrun, steps::Steps};
use crate::{
    error::{Code, Error, Result},
    store::{
        queue::{self, Claimed, Lease},
        record::{Kind, name_of},
    },
};

const MAX_ATTEMPTS: i32 = 5;
/// After this many deaths a job runs alone, so that it takes no other job with it, and is not
/// blamed for another.
const SUSPECT_ATTEMPTS: i32 = 2;
const HEARTBEAT: Duration = Duration::from_millis(400);
const PATIENCE: Duration = Duration::from_secs(1);

enum Ending {
    /// With the graph, if a log was read.
    Finished(Option<Box<ClickGraph>>),
    Failed(Error),
    /// Not the job's fault: it goes back to the queue, unless it is another worker's by now.
    Interrupted {
        runs_alone: bool,
    },
}

pub async fn run(service: Arc<Service>) {
    let mut changes = service.changes.subscribe();
    // A job that waited for a log follows its reading on the same worker, which saves loading the
    // graph.
    let mut just_read = None;
    while !service.stopping.is_cancelled() {
        let (log_id, graph) = just_read.take().unzip();
        match queue::claim(&service.worker_pool, log_id).await {
            Ok(Some(job)) => {
                let id = job.lease.job;
                let span = tracing::info_span!("job", %id);
                just_read = attend(&service, job, graph)
                    .instrument(span)
                    .await
                    .map(|graph| (id, graph));
            }
            Ok(None) if log_id.is_some() => {}
            _ => {
                _ = service
                    .stopping
                    .run_until_cancelled(changes.wait(PATIENCE, |_| true))
                    .await
            }
        }
    }
}

async fn attend(
    service: &Arc<Service>,
    mut job: Claimed,
    graph: Option<ClickGraph>,
) -> Option<ClickGraph> {
    let lease = job.lease;
    let pool = &service.worker_pool;
    let progress = Progress::default();
    let Ok(compute) = Compute::new() else {
        return None;
    };
    let mut place = None;
    let mut is_counted = false;
    let work = async {
        if job.attempts >= MAX_ATTEMPTS {
            return Err(Code::WorkerLost.because(format!(
                "a worker died {MAX_ATTEMPTS} times in the step {}, perhaps for lack of memory; retry the job once the cause is gone",
                name_of(job.step)
            )));
        }
        let place = place.insert(
            service
                .memory
                .admit(job.runs_alone || job.attempts >= SUSPECT_ATTEMPTS)
                .await,
        );
        lease.count_attempt(pool).await?;
        is_counted = true;
        let mut steps = Steps {
            service,
            job: &mut job,
            compute: &compute,
            progress: &progress,
            started: Instant::now(),
        };
        tokio::select! {
            graph = steps.run(graph) => graph.map(|graph| Ending::Finished(graph.map(Box::new))),
            Ok(overrun) = &mut place.overrun => match overrun {
                Overrun::WithOthers => Ok(Ending::Interrupted { runs_alone: true }),
                Overrun::Alone => Err(exceeded("the memory that this job needs", service.memory.budget, "--memory-budget").into()),
            },
        }
    };
    let ending = tokio::select! {
        biased;
        ending = work => match ending {
            Err(error) if matches!(error.code, Code::Cancelled | Code::Unavailable) => {
                tokio::time::sleep(if error.code == Code::Unavailable { PATIENCE } else { Duration::ZERO }).await;
                Ending::Interrupted { runs_alone: false }
            }
            ending => ending.unwrap_or_else(Ending::Failed),
        },
        () = keep(lease, service, &progress) => Ending::Interrupted { runs_alone: false },
        () = service.drained() => Ending::Interrupted { runs_alone: false },
    };
    progress.stop();

    let count = |outcome: &'static str| {
        let kind = if job.kind == Kind::Mine { "job" } else { "log" };
        metrics::counter!("termsift_jobs_total", "kind" => kind, "outcome" => outcome).increment(1);
    };
    let mut graph = None;
    match ending {
        Ending::Finished(read) => {
            count("succeeded");
            graph = read.map(|read| *read);
        }
        Ending::Failed(error) => {
            count("failed");
            tracing::warn!(code = name_of(error.code), "failed");
            persist(service, || lease.fail(pool, &error, &job.summary)).await;
        }
        Ending::Interrupted { runs_alone } => {
            count("interrupted");
            tracing::info!("stopped before its end");
            persist(service, || {
                lease.hand_back(pool, is_counted.then_some(job.step), runs_alone)
            })
            .await;
        }
    }
    service.stopping.run_until_cancelled(compute.settle()).await;
    drop(place);
    graph
}

/// Renews the lease until it is lost. An outage does not lose it: the work goes on, and may still
/// be ours afterwards.
async fn keep(lease: Lease, service: &Service, progress: &Progress) {
    loop {
        tokio::time::sleep(HEARTBEAT).await;
        if lease
            .renew(&service.worker_pool, progress)
            .await
            .is_err_and(|error| error.code == Code::Cancelled)
        {
            return;
        }
    }
}

/// Repeats a write for as long as the database is away, or until the process must stop.
async fn persist<F: Future<Output = Result<()>>>(service: &Service, write: impl Fn() -> F) {
    while write()
        .await
        .is_err_and(|error| error.code == Code::Unavailable)
        && !service.stopping.is_cancelled()
    {
        tokio::time::sleep(HEARTBEAT).await;
    }
}
