//! Submitting, listing, watching, cancelling, retrying and deleting jobs.

use std::{mem, time::Duration};

use axum::{
    Json,
    body::{Body, BodyDataStream},
    extract::{Path, Query, Request, State},
    http::{StatusCode, header},
    response::{IntoResponse, Response},
};
use chrono::{DateTime, Utc};
use futures_util::{StreamExt, TryStreamExt, future, stream};
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use super::{
    App,
    access::Owner,
    events::{Wait, wait_for},
    intake::{self, JobRequest},
    spec::JobForm,
};
use crate::{
    error::{Code, Result},
    store::{
        ids::JobId,
        jobs::{self, Created, Filter},
        record::{Job, Kind, Status},
        uploads,
        webhooks::{self, Delivery},
    },
};

const LONGEST_LIST: u32 = 500;

/// A body whose rest is read and thrown away after a refusal. Many clients read no answer until
/// they have sent everything, and would otherwise see a broken connection in place of the problem
/// document.
struct Lingering(BodyDataStream);

impl Lingering {
    const AT_MOST: Duration = Duration::from_secs(30);

    fn around(body: Body) -> Body {
        let mut body = Self(body.into_data_stream());
        Body::from_stream(stream::poll_fn(move |context| {
            body.0.poll_next_unpin(context)
        }))
    }
}

impl Drop for Lingering {
    fn drop(&mut self) {
        let rest = mem::replace(&mut self.0, Body::empty().into_data_stream());
        tokio::spawn(tokio::time::timeout(
            Self::AT_MOST,
            rest.try_for_each(|_| future::ok(())),
        ));
    }
}

/// Queues what the request holds, and answers 202 with `render` of it.
pub async fn accept<T: Serialize>(
    app: &App,
    owner: &str,
    kind: Kind,
    wait: Wait,
    request: Request,
    render: fn(Job) -> T,
) -> Result<Response> {
    let location = request.uri().path().to_owned();
    let created = intake::receive(app, owner, kind, request.map(Lingering::around)).await?;
    let (Created::New(id) | Created::Replayed(id)) = created;
    let job = wait_for(app, owner, kind, id, wait.wait, |_| false).await?;
    let replayed =
        matches!(created, Created::Replayed(_)).then_some([("idempotent-replayed", "true")]);
    Ok((
        StatusCode::ACCEPTED,
        [(header::LOCATION, format!("{location}/{id}"))],
        replayed,
        Json(render(job)),
    )
        .into_response())
}

/// Submit a job
///
/// Send a log with seeds, or a corpus, as multipart parts in any order; or JSON for input that is
/// stored, in object storage or on Spark.
#[utoipa::path(post, path = "/jobs", tag = "jobs",
    params(Wait, ("Idempotency-Key" = Option<String>, Header, nullable = false, description = "Repeating a request with its key returns the first job")),
    request_body(content((JobForm = "multipart/form-data"), (JobRequest = "application/json"))),
    responses((status = 202, description = "The job is stored and queued", body = Job, headers(("Location" = String)))))]
pub async fn create_job(
    State(app): State<App>,
    Owner(owner): Owner,
    Query(wait): Query<Wait>,
    request: Request,
) -> Result<Response> {
    accept(&app, &owner, Kind::Mine, wait, request, |job| job).await
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct Listing {
    status: Option<Status>,
    /// Only jobs on this log.
    #[param(value_type = Option<Uuid>)]
    log_id: Option<JobId>,
    created_after: Option<DateTime<Utc>>,
    created_before: Option<DateTime<Utc>>,
    /// How many to return: 50 by default. More than 500 counts as 500.
    limit: Option<u32>,
    offset: Option<u32>,
}

impl Listing {
    pub async fn fetch(self, app: &App, owner: &str, kind: Kind) -> Result<(Vec<Job>, u64)> {
        let Self {
            status,
            log_id,
            created_after,
            created_before,
            limit,
            offset,
        } = self;
        // Postgres has a narrower range of years than the parser.
        let bounded = |time: Option<DateTime<Utc>>| time.map(|time| time.max(DateTime::UNIX_EPOCH));
        let filter = Filter {
            status,
            log_id,
            created_after: bounded(created_after),
            created_before: bounded(created_before),
        };
        jobs::list(
            &app.service.pool,
            owner,
            kind,
            &filter,
            offset.unwrap_or(0),
            limit.unwrap_or(50).min(LONGEST_LIST),
        )
        .await
    }
}

#[derive(Serialize, ToSchema)]
pub struct JobList {
    jobs: Vec<Job>,
    /// How many match, on all pages.
    total: u64,
}

/// List jobs, newest first
#[utoipa::path(get, path = "/jobs", tag = "jobs", params(Listing), responses((status = 200, description = "A page of jobs", body = JobList)))]
pub async fn list_jobs(
    State(app): State<App>,
    Owner(owner): Owner,
    Query(listing): Query<Listing>,
) -> Result<Json<JobList>> {
    let (jobs, total) = listing.fetch(&app, &owner, Kind::Mine).await?;
    Ok(Json(JobList { jobs, total }))
}

/// Get a job
#[utoipa::path(get, path = "/jobs/{id}", tag = "jobs", params(("id" = Uuid, Path), Wait),
    responses((status = 200, description = "The job", body = Job)))]
pub async fn get_job(
    State(app): State<App>,
    Owner(owner): Owner,
    Path(id): Path<JobId>,
    Query(wait): Query<Wait>,
) -> Result<Json<Job>> {
    wait_for(&app, &owner, Kind::Mine, id, wait.wait, |_| false)
        .await
        .map(Json)
}

/// Delete a job
///
/// Removes its results and uploads, and the log that came with it unless another job uses that.
#[utoipa::path(delete, path = "/jobs/{id}", tag = "jobs", params(("id" = Uuid, Path)), responses((status = 204, description = "Deleted")))]
pub async fn delete_job(
    State(app): State<App>,
    Owner(owner): Owner,
    Path(id): Path<JobId>,
) -> Result<StatusCode> {
    jobs::delete_job(&app.service.pool, &owner, id).await?;
    uploads::sweep(&app.service.pool, &app.service.storage).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// Cancel a job
#[utoipa::path(post, path = "/jobs/{id}/cancel", tag = "jobs", params(("id" = Uuid, Path)),
    responses((status = 200, description = "The cancelled job", body = Job)))]
pub async fn cancel_job(
    State(app): State<App>,
    Owner(owner): Owner,
    Path(id): Path<JobId>,
) -> Result<Json<Job>> {
    let was_unfinished = jobs::cancel(&app.service.pool, &owner, Kind::Mine, id).await?;
    let job = jobs::get(&app.service.pool, &owner, Kind::Mine, id).await?;
    if was_unfinished || job.status == Status::Cancelled {
        Ok(Json(job))
    } else {
        Err(Code::Conflict.because("the job has already ended"))
    }
}

/// Retry a failed or cancelled job
#[utoipa::path(post, path = "/jobs/{id}/retry", tag = "jobs", params(("id" = Uuid, Path)),
    responses((status = 202, description = "Queued again, from the step at which it stopped", body = Job)))]
pub async fn retry_job(
    State(app): State<App>,
    Owner(owner): Owner,
    Path(id): Path<JobId>,
) -> Result<(StatusCode, Json<Job>)> {
    jobs::retry(&app.service.pool, &owner, id).await?;
    Ok((
        StatusCode::ACCEPTED,
        Json(jobs::get(&app.service.pool, &owner, Kind::Mine, id).await?),
    ))
}

#[derive(Serialize, ToSchema)]
pub struct Deliveries {
    deliveries: Vec<Delivery>,
}

/// See how a job's webhook fared
#[utoipa::path(get, path = "/jobs/{id}/webhooks", tag = "jobs", params(("id" = Uuid, Path)),
    responses((status = 200, description = "A delivery for each time that the job ended", body = Deliveries)))]
pub async fn list_deliveries(
    State(app): State<App>,
    Owner(owner): Owner,
    Path(id): Path<JobId>,
) -> Result<Json<Deliveries>> {
    jobs::state(&app.service.pool, &owner, id).await?;
    Ok(Json(Deliveries {
        deliveries: webhooks::of_job(&app.service.pool, id).await?,
    }))
}
