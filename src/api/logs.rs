//! Stored logs, which jobs reuse by `log_id`.

use axum::{
    Json,
    extract::{Path, Query, Request, State},
    http::StatusCode,
    response::Response,
};
use serde::Serialize;
use utoipa::ToSchema;

use super::{
    App,
    access::Owner,
    events::{Wait, wait_for},
    intake::LogRequest,
    jobs::{Listing, accept},
    spec::LogForm,
};
use crate::{
    error::Result,
    store::{
        ids::JobId,
        jobs,
        record::{Kind, Log},
        uploads,
    },
};

/// Store a log
///
/// A job can name it at once, and waits until it has been read.
#[utoipa::path(post, path = "/logs", tag = "logs",
    params(Wait, ("Idempotency-Key" = Option<String>, Header, nullable = false, description = "Repeating a request with its key returns the first log")),
    request_body(content((LogForm = "multipart/form-data"), (LogRequest = "application/json"))),
    responses((status = 202, description = "The log is stored and queued for reading", body = Log, headers(("Location" = String)))))]
pub async fn create_log(
    State(app): State<App>,
    Owner(owner): Owner,
    Query(wait): Query<Wait>,
    request: Request,
) -> Result<Response> {
    accept(&app, &owner, Kind::Read, wait, request, Log::from).await
}

#[derive(Serialize, ToSchema)]
pub struct LogList {
    logs: Vec<Log>,
    /// How many match, on all pages.
    total: u64,
}

/// List stored logs, newest first
#[utoipa::path(get, path = "/logs", tag = "logs", params(Listing), responses((status = 200, description = "A page of logs", body = LogList)))]
pub async fn list_logs(
    State(app): State<App>,
    Owner(owner): Owner,
    Query(listing): Query<Listing>,
) -> Result<Json<LogList>> {
    let (logs, total) = listing.fetch(&app, &owner, Kind::Read).await?;
    Ok(Json(LogList {
        logs: logs.into_iter().map(Log::from).collect(),
        total,
    }))
}

/// Get a stored log
#[utoipa::path(get, path = "/logs/{id}", tag = "logs", params(("id" = Uuid, Path), Wait),
    responses((status = 200, description = "The log, with its reading report", body = Log)))]
pub async fn get_log(
    State(app): State<App>,
    Owner(owner): Owner,
    Path(id): Path<JobId>,
    Query(wait): Query<Wait>,
) -> Result<Json<Log>> {
    Ok(Json(
        wait_for(&app, &owner, Kind::Read, id, wait.wait, |_| false)
            .await?
            .into(),
    ))
}

/// Delete a stored log
///
/// Finished jobs that used it keep their results.
#[utoipa::path(delete, path = "/logs/{id}", tag = "logs", params(("id" = Uuid, Path)), responses((status = 204, description = "Deleted")))]
pub async fn delete_log(
    State(app): State<App>,
    Owner(owner): Owner,
    Path(id): Path<JobId>,
) -> Result<StatusCode> {
    jobs::delete_log(&app.service.pool, &owner, id).await?;
    uploads::sweep(&app.service.pool, &app.service.storage).await?;
    Ok(StatusCode::NO_CONTENT)
}
