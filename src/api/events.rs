//! Following a job without polling: `?wait=` and server-sent events.

use std::time::Duration;

use axum::{
    extract::{Path, State},
    response::sse::{Event, KeepAlive, Sse},
};
use futures_util::{Stream, stream};
use serde::Deserialize;
use tokio::time::Instant;
use utoipa::IntoParams;

use super::{App, access::Owner};
use crate::{
    error::{Code, Result},
    store::{
        changes::Subscription,
        ids::JobId,
        jobs,
        record::{Job, Kind},
    },
};

const LONGEST_WAIT: u32 = 300;
/// Progress within a step is not announced, so it is looked up this often.
const TICK: Duration = Duration::from_millis(500);

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct Wait {
    /// Hold the answer until the work has ended, for at most this many seconds. More than 300
    /// counts as 300.
    pub wait: Option<u32>,
}

async fn next_change(app: &App, changes: &mut Subscription, job: &Job, patience: Duration) {
    let change = changes.wait(patience, |id| id == job.id || Some(id) == job.log_id);
    app.service.stopping.run_until_cancelled(change).await;
}

/// The job as it stands once it `is_ready` or has ended, or once the time is up.
pub async fn wait_for(
    app: &App,
    owner: &str,
    kind: Kind,
    id: JobId,
    seconds: Option<u32>,
    is_ready: impl Fn(&Job) -> bool,
) -> Result<Job> {
    let deadline =
        Instant::now() + Duration::from_secs(seconds.unwrap_or(0).min(LONGEST_WAIT).into());
    let mut changes = app.service.changes.subscribe();
    let mut job = jobs::get(&app.service.pool, owner, kind, id).await?;
    loop {
        let left = deadline.saturating_duration_since(Instant::now());
        if job.status.is_final()
            || is_ready(&job)
            || left.is_zero()
            || app.service.stopping.is_cancelled()
        {
            return Ok(job);
        }
        next_change(app, &mut changes, &job, left.min(2 * TICK)).await;
        // A wait outlasts an outage, so that a caller whose job was accepted is not told 503.
        match jobs::get(&app.service.pool, owner, kind, id).await {
            Err(error) if error.code == Code::Unavailable => {}
            latest => job = latest?,
        }
    }
}

/// Follow a job
///
/// Each event's data is the job. Its name is `progress`, or `done` for the last.
#[utoipa::path(get, path = "/jobs/{id}/events", tag = "jobs", params(("id" = Uuid, Path)),
    responses((status = 200, description = "Server-sent events", content_type = "text/event-stream")))]
pub async fn follow_job(
    State(app): State<App>,
    Owner(owner): Owner,
    Path(id): Path<JobId>,
) -> Result<Sse<impl Stream<Item = Result<Event, axum::Error>>>> {
    let changes = app.service.changes.subscribe();
    jobs::state(&app.service.pool, &owner, id).await?;
    let events = stream::unfold(
        (app, owner, changes, None::<Job>),
        move |(app, owner, mut changes, last)| async move {
            let job = loop {
                if let Some(last) = &last {
                    if last.status.is_final() || app.service.stopping.is_cancelled() {
                        return None;
                    }
                    next_change(&app, &mut changes, last, TICK).await;
                }
                match jobs::get(&app.service.pool, &owner, Kind::Mine, id).await {
                    Ok(job) if last.as_ref() != Some(&job) => break job,
                    Err(error) if error.code != Code::Unavailable || last.is_none() => return None,
                    _ => {}
                }
            };
            let event = Event::default()
                .event(if job.status.is_final() {
                    "done"
                } else {
                    "progress"
                })
                .json_data(&job);
            Some((event, (app, owner, changes, Some(job))))
        },
    );
    Ok(Sse::new(events).keep_alive(KeepAlive::default()))
}
