//! Terms as files: from a job, from a glossary, and from a glossary's read-only link.

use std::time::{Duration, SystemTime};

use axum::{
    extract::{Path, Query, State},
    http::{HeaderMap, HeaderName, StatusCode, header},
    response::{IntoResponse, Response},
};
use httpdate::HttpDate;
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use serde::Deserialize;
use termsift_glossary::{Exported, Format, Terms, listing::Selection};
use utoipa::IntoParams;

use super::{
    App,
    access::Owner,
    events::Wait,
    glossaries::{Name, Named},
    results::{DEFAULT_TOP, require_step},
    spec::Download,
    terms::Review,
};
use crate::{
    error::Result,
    jobs::review::blocking,
    store::{decisions, glossaries, ids::JobId, record::Step},
};

const LEFT_OUT: HeaderName = HeaderName::from_static("termsift-left-out");

async fn file(terms: Terms, format: Format, title: String) -> Result<Response> {
    let (media_type, ending) = format.file_type();
    // The plain name is for clients such as curl, which do not read the encoded one.
    let plain = title.replace(|c: char| !c.is_ascii(), "_");
    let encoded = utf8_percent_encode(&title, NON_ALPHANUMERIC);
    let disposition =
        format!("attachment; filename=\"{plain}.{ending}\"; filename*=UTF-8''{encoded}.{ending}");
    let Exported { bytes, left_out } = blocking(move || Ok(terms.export(format, &title)?)).await?;
    let headers = [
        (header::CONTENT_TYPE, media_type.into()),
        (header::CONTENT_DISPOSITION, disposition),
        (LEFT_OUT, left_out.to_string()),
    ];
    Ok((headers, bytes).into_response())
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct JobExport {
    /// `tsv` by default.
    format: Option<Format>,
    /// How many terms: by default the decided ones that `status` selects, and the best 500 of the
    /// others.
    top: Option<u32>,
}

/// Download a job's terms
///
/// Answers 409 until the job has succeeded.
#[utoipa::path(get, path = "/jobs/{id}/export", tag = "results", params(("id" = Uuid, Path), JobExport, Review, Wait),
    responses(Download))]
pub async fn export_job(
    State(app): State<App>,
    Owner(owner): Owner,
    Path(id): Path<JobId>,
    Query(JobExport { format, top }): Query<JobExport>,
    Query(review): Query<Review>,
    Query(wait): Query<Wait>,
) -> Result<Response> {
    require_step(&app, &owner, id, Step::Terms, wait.wait).await?;
    let mut arranged = review.arrange(&app, &owner, id).await?;
    arranged.keep(review.selection(), "");
    if top.is_none() {
        let mut undecided = 0..DEFAULT_TOP;
        arranged
            .placed
            .retain(|placed| placed.decision.is_some() || undecided.next().is_some());
    }
    let terms = arranged
        .describe(&app.service.pool, 0, top.unwrap_or(u32::MAX) as usize)
        .await?;
    file(
        Terms::Ranked(terms),
        format.unwrap_or(Format::Tsv),
        format!("terms-{}", &id.to_string()[..8]),
    )
    .await
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct GlossaryExport {
    /// `tsv` by default.
    format: Option<Format>,
    /// Which terms: `accepted` by default.
    status: Option<Selection>,
}

/// Download a glossary
#[utoipa::path(
    get,
    path = "/glossaries/{name}/export",
    tag = "glossaries",
    params(Name, GlossaryExport),
    responses(Download)
)]
pub async fn export_glossary(
    State(app): State<App>,
    Named(glossary): Named,
    Query(GlossaryExport { format, status }): Query<GlossaryExport>,
) -> Result<Response> {
    let decisions = decisions::all(
        &app.service.pool,
        glossary.id,
        status.unwrap_or(Selection::Accepted),
    )
    .await?;
    file(
        Terms::Decided(decisions),
        format.unwrap_or(Format::Tsv),
        glossary.name,
    )
    .await
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct LinkExport {
    /// `ik` by default.
    format: Option<Format>,
}

/// Read a glossary's accepted terms by its link
///
/// Needs no key, and leaves out the notes. It answers HEAD too, and heeds `If-None-Match` and
/// `If-Modified-Since`.
#[utoipa::path(get, path = "/dictionaries/{token}", tag = "glossaries", security(()), params(("token" = String, Path), LinkExport),
    responses(Download, (status = 304, description = "The glossary has not changed")))]
pub async fn read_link(
    State(app): State<App>,
    Path(token): Path<String>,
    Query(LinkExport { format }): Query<LinkExport>,
    request: HeaderMap,
) -> Result<Response> {
    let glossary = glossaries::by_token(&app.service.pool, &token).await?;
    let format = format.unwrap_or(Format::Ik);
    // Weak, since a workbook holds the time at which it was written.
    let tag = format!(
        "\"{}-{format:?}-{}\"",
        glossary.version,
        env!("CARGO_PKG_VERSION")
    );
    let modified = SystemTime::from(glossary.updated_at);
    // Dates count whole seconds. One is not given out until it is over, or a later change within it
    // would be missed.
    let settled = HttpDate::from(modified.min(SystemTime::now() - Duration::from_secs(1)));
    let validators = [
        (header::ETAG, format!("W/{tag}")),
        (header::LAST_MODIFIED, settled.to_string()),
        (header::CACHE_CONTROL, "private, no-cache".into()),
    ];
    let sent = |name| {
        request
            .get(name)
            .map(|value| value.to_str().unwrap_or_default())
    };
    let is_unchanged = match (sent(header::IF_NONE_MATCH), sent(header::IF_MODIFIED_SINCE)) {
        (Some(tags), _) => tags == "*" || tags.contains(&tag),
        (None, since) => {
            since.and_then(|since| since.parse().ok()) >= Some(HttpDate::from(modified))
        }
    };
    if is_unchanged {
        return Ok((StatusCode::NOT_MODIFIED, validators).into_response());
    }
    let mut decisions = decisions::all(&app.service.pool, glossary.id, Selection::Accepted).await?;
    decisions
        .iter_mut()
        .for_each(|decision| decision.note.clear());
    Ok((
        validators,
        file(Terms::Decided(decisions), format, glossary.name).await?,
    )
        .into_response())
}
