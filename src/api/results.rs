//! A job's results: domain queries, page outcomes and convergence.

use axum::{
    Json,
    extract::{Path, Query, State},
    http::header,
    response::{IntoResponse, Response},
};
use serde::{Deserialize, Serialize};
use termsift_language::language::Language;
use termsift_mine::{PageStatus, eval::plot};
use utoipa::{IntoParams, ToSchema};

use super::{
    App,
    access::Owner,
    events::{Wait, wait_for},
    spec::{PageList, QueryList},
};
use crate::{
    error::{Code, Result},
    store::{
        ids::JobId,
        jobs,
        record::{Kind, Step, name_of},
        results::{self, Range, Slice, Stage, Trace},
    },
};

pub const DEFAULT_TOP: u32 = 500;
const LONGEST_PAGE: u32 = 100_000;

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct Paging {
    /// How many to return: 500 by default. More than 100,000 counts as 100,000.
    top: Option<u32>,
    /// How many to pass over first.
    offset: Option<u32>,
}

impl Paging {
    pub fn range(&self) -> Range {
        Range {
            offset: self.offset.unwrap_or(0),
            top: self.top.unwrap_or(DEFAULT_TOP).min(LONGEST_PAGE),
        }
    }
}

/// Fails with 409 unless the job has finished `step`, now or within the wait.
pub async fn require_step(
    app: &App,
    owner: &str,
    id: JobId,
    step: Step,
    wait: Option<u32>,
) -> Result<()> {
    if jobs::state(&app.service.pool, owner, id).await?.1 > step {
        return Ok(());
    }
    let job = wait_for(app, owner, Kind::Mine, id, wait, |job| {
        job.progress.step > step
    })
    .await?;
    match job.error {
        _ if job.progress.step > step => Ok(()),
        Some(error) => Err(Code::NotReady.because(format!("the job failed: {error}"))),
        None => Err(Code::NotReady.because(format!(
            "the job is {}; add ?wait=60 to wait for it",
            name_of(job.status)
        ))),
    }
}

pub fn json_text(body: String) -> Response {
    ([(header::CONTENT_TYPE, "application/json")], body).into_response()
}

pub fn listed(name: &str, Slice { array, total }: Slice) -> Response {
    json_text(format!(r#"{{"{name}":{array},"total":{total}}}"#))
}

/// Get a job's domain queries, best first
///
/// Answers 409 until the queries have been ranked.
#[utoipa::path(get, path = "/jobs/{id}/queries", tag = "results", params(("id" = Uuid, Path), Paging, Wait),
    responses((status = 200, description = "A page of queries", body = QueryList)))]
pub async fn list_queries(
    State(app): State<App>,
    Owner(owner): Owner,
    Path(id): Path<JobId>,
    Query(paging): Query<Paging>,
    Query(wait): Query<Wait>,
) -> Result<Response> {
    require_step(&app, &owner, id, Step::Queries, wait.wait).await?;
    Ok(listed(
        "queries",
        results::queries(&app.service.pool, id, paging.range()).await?,
    ))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct PageFilter {
    status: Option<PageStatus>,
}

/// See what became of each page, best first
///
/// The list is empty until the pages have been gathered.
#[utoipa::path(get, path = "/jobs/{id}/pages", tag = "results", params(("id" = Uuid, Path), Paging, PageFilter),
    responses((status = 200, description = "A page of outcomes", body = PageList)))]
pub async fn list_pages(
    State(app): State<App>,
    Owner(owner): Owner,
    Path(id): Path<JobId>,
    Query(paging): Query<Paging>,
    Query(filter): Query<PageFilter>,
) -> Result<Response> {
    jobs::state(&app.service.pool, &owner, id).await?;
    Ok(listed(
        "pages",
        results::pages(&app.service.pool, id, paging.range(), filter.status).await?,
    ))
}

#[derive(Serialize, ToSchema)]
pub struct Stages {
    stages: Vec<Trace>,
}

/// See how each finished stage converged
#[utoipa::path(get, path = "/jobs/{id}/convergence", tag = "results", params(("id" = Uuid, Path)),
    responses((status = 200, description = "A trace for each stage that ran a solver", body = Stages)))]
pub async fn get_convergence(
    State(app): State<App>,
    Owner(owner): Owner,
    Path(id): Path<JobId>,
) -> Result<Json<Stages>> {
    jobs::state(&app.service.pool, &owner, id).await?;
    Ok(Json(Stages {
        stages: results::traces(&app.service.pool, id).await?,
    }))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct Labels {
    /// The language of the axes' names: `en` by default.
    language: Option<Language>,
}

/// Get a plot of one stage's convergence
#[utoipa::path(get, path = "/jobs/{id}/convergence/{stage}", tag = "results",
    params(("id" = Uuid, Path), ("stage" = Stage, Path), Labels),
    responses((status = 200, description = "The plot", body = String, content_type = "image/svg+xml")))]
pub async fn plot_convergence(
    State(app): State<App>,
    Owner(owner): Owner,
    Path((id, stage)): Path<(JobId, Stage)>,
    Query(Labels { language }): Query<Labels>,
) -> Result<impl IntoResponse> {
    jobs::state(&app.service.pool, &owner, id).await?;
    let trace = results::traces(&app.service.pool, id)
        .await?
        .into_iter()
        .find(|trace| trace.stage == stage);
    let trace = trace
        .ok_or_else(|| Code::NotFound.because("that stage has not finished, or ran no solver"))?;
    let svg = plot::convergence(
        &[("", &trace.convergence.ssd)],
        language.unwrap_or(Language::FALLBACK),
    )?;
    Ok(([(header::CONTENT_TYPE, "image/svg+xml")], svg))
}
