//! Measuring a job: against a gold list, and over a sweep of α.

use axum::{
    Json,
    body::Bytes,
    extract::{DefaultBodyLimit, FromRequest, Multipart, Path, Query, Request, State},
    http::header,
    response::{IntoResponse, Response},
};
use serde::{Deserialize, Serialize};
use termsift_glossary::listing::Selection;
use termsift_input::{
    limits::{Limits, exceeded},
    stream::Input,
};
use termsift_language::list;
use termsift_mine::{
    SweepPoint,
    eval::{Evaluation, Gold},
};
use utoipa::{IntoParams, ToSchema};

use super::{App, access::Owner, events::Wait, intake::parse_json, results::require_step};
use crate::{
    error::{Code, Error, Result},
    jobs::review::{Arranged, blocking},
    store::{ids::JobId, record::Step, sweeps},
};

#[derive(Default, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct GoldList {
    /// The right terms.
    gold: Vec<String>,
    /// Terms that are neither right nor wrong.
    #[serde(default)]
    ignore: Vec<String>,
}

impl GoldList {
    async fn read(mut request: Request, limits: &Limits) -> Result<Self> {
        DefaultBodyLimit::max(limits.max_list.as_u64() as usize).apply(&mut request);
        let refused = |status: axum::http::StatusCode, text: String| -> Error {
            if status.as_u16() == 413 {
                exceeded("the gold list", limits.max_list, "--max-list").into()
            } else {
                Code::BadRequest.because(text)
            }
        };
        let limits = *limits;
        let entries = |name: &'static str, bytes: Bytes| {
            blocking(move || Ok(list::read(Input::new(name, &bytes[..]), None, &limits)?))
        };
        let media_type = request
            .headers()
            .get(header::CONTENT_TYPE)
            .map(|kind| kind.as_bytes().to_ascii_lowercase())
            .unwrap_or_default();
        if !media_type.starts_with(b"multipart/form-data") {
            let bytes = Bytes::from_request(request, &())
                .await
                .map_err(|error| refused(error.status(), error.body_text()))?;
            let is_json = media_type.starts_with(b"application/json");
            return if is_json {
                parse_json(&bytes)
            } else {
                Ok(Self {
                    gold: entries("gold", bytes).await?,
                    ignore: Vec::new(),
                })
            };
        }
        let mut parts = Multipart::from_request(request, &())
            .await
            .map_err(|error| refused(error.status(), error.body_text()))?;
        let mut lists = Self::default();
        while let Some(part) = parts
            .next_field()
            .await
            .map_err(|error| refused(error.status(), error.body_text()))?
        {
            let (name, list) = match part.name() {
                Some("gold") => ("gold", &mut lists.gold),
                Some("ignore") => ("ignore", &mut lists.ignore),
                _ => return Err(Code::BadRequest.because("the parts are gold and ignore")),
            };
            let bytes = part
                .bytes()
                .await
                .map_err(|error| refused(error.status(), error.body_text()))?;
            list.extend(entries(name, bytes).await?);
        }
        Ok(lists)
    }
}

/// Evaluate a job's terms against a gold list
///
/// Send JSON, plain text with a term on each line, or multipart with such files as `gold` and
/// `ignore`.
#[utoipa::path(post, path = "/jobs/{id}/evaluation", tag = "evaluation", params(("id" = Uuid, Path), Wait),
    request_body(content((GoldList = "application/json"), (String = "text/plain"))),
    responses((status = 200, description = "Precision and recall of all the terms that the job kept", body = Evaluation)))]
pub async fn evaluate_job(
    State(app): State<App>,
    Owner(owner): Owner,
    Path(id): Path<JobId>,
    Query(wait): Query<Wait>,
    request: Request,
) -> Result<Json<Evaluation>> {
    require_step(&app, &owner, id, Step::Terms, wait.wait).await?;
    let lists = GoldList::read(request, &app.service.limits).await?;
    let mut arranged = Arranged::load(&app.service.pool, &owner, id, None, true).await?;
    arranged.keep(Selection::Kept, "");
    let terms = arranged.describe(&app.service.pool, 0, usize::MAX).await?;
    let evaluate = move || {
        Ok(Gold::new(&lists.gold, &lists.ignore)?
            .evaluate(terms.iter().map(|listed| listed.term.term.as_str())))
    };
    blocking(evaluate).await.map(Json)
}

#[derive(Clone, Copy, Default, PartialEq, Eq, Deserialize, ToSchema)]
#[serde(rename_all = "lowercase")]
enum PlotFormat {
    #[default]
    Json,
    Svg,
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct Plot {
    #[serde(default)]
    #[param(inline)]
    format: PlotFormat,
}

#[derive(Serialize, ToSchema)]
pub struct SweepResult {
    points: Vec<SweepPoint>,
}

/// Get a job's sweep of α
///
/// A job runs one if its option `sweep` holds a gold list.
#[utoipa::path(get, path = "/jobs/{id}/sweep", tag = "evaluation", params(("id" = Uuid, Path), Plot, Wait),
    responses((status = 200, description = "An evaluation for each α from 0.5 to 1.0",
        content((SweepResult = "application/json"), (String = "image/svg+xml")))))]
pub async fn get_sweep(
    State(app): State<App>,
    Owner(owner): Owner,
    Path(id): Path<JobId>,
    Query(plot): Query<Plot>,
    Query(wait): Query<Wait>,
) -> Result<Response> {
    require_step(&app, &owner, id, Step::Terms, wait.wait).await?;
    let points = sweeps::load(&app.service.pool, id).await?;
    let points = points.ok_or_else(|| {
        Code::NotFound
            .because("the job ran no sweep; submit one whose option sweep holds a gold list")
    })?;
    Ok(match plot.format {
        PlotFormat::Json => Json(SweepResult { points }).into_response(),
        PlotFormat::Svg => (
            [(header::CONTENT_TYPE, "image/svg+xml")],
            SweepPoint::plot(&points)?,
        )
            .into_response(),
    })
}
