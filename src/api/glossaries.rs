//! Glossaries: making and deleting them, deciding and importing terms, undoing a change, and the
//! read-only link.

use std::io::Cursor;

use axum::{
    Json,
    extract::{FromRequestParts, Path, Query, Request, State},
    http::{StatusCode, header, request::Parts},
};
use serde::{Deserialize, Serialize};
use termsift_glossary::{
    decision::{self, Proposal, Verdict},
    import,
    listing::Selection,
};
use termsift_input::stream::Input;
use utoipa::{IntoParams, ToSchema};

use super::{App, access::Owner, intake, results::Paging, spec::File};
use crate::{
    error::{Code, Error, Result},
    jobs::review::blocking,
    options::Options,
    store::{
        decisions::{self, Change, GlossaryTerm},
        glossaries::{self, Glossary},
        ids::ChangeId,
    },
};

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Path)]
pub struct Name {
    /// Up to 100 letters, digits, spaces, hyphens, underscores and dots.
    name: String,
}

/// The caller's glossary that the path names.
pub struct Named(pub Glossary);

impl FromRequestParts<App> for Named {
    type Rejection = Error;

    async fn from_request_parts(parts: &mut Parts, app: &App) -> Result<Self> {
        let Owner(owner) = Owner::from_request_parts(parts, app).await?;
        let path = Path::<Name>::from_request_parts(parts, app).await;
        let Path(Name { name }) =
            path.map_err(|refusal| Code::NotFound.because(refusal.body_text()))?;
        glossaries::get(&app.service.pool, &owner, &name)
            .await
            .map(Self)
    }
}

#[derive(Serialize, ToSchema)]
pub struct GlossaryList {
    glossaries: Vec<Glossary>,
}

/// List your glossaries
#[utoipa::path(get, path = "/glossaries", tag = "glossaries",
    responses((status = 200, description = "All of them, by name", body = GlossaryList)))]
pub async fn list_glossaries(
    State(app): State<App>,
    Owner(owner): Owner,
) -> Result<Json<GlossaryList>> {
    Ok(Json(GlossaryList {
        glossaries: glossaries::list(&app.service.pool, &owner).await?,
    }))
}

/// Make a glossary, unless it exists
#[utoipa::path(put, path = "/glossaries/{name}", tag = "glossaries", params(Name),
    responses((status = 201, description = "A new glossary", body = Glossary),
        (status = 200, description = "The glossary, unchanged", body = Glossary)))]
pub async fn create_glossary(
    State(app): State<App>,
    Owner(owner): Owner,
    Path(Name { name }): Path<Name>,
) -> Result<(StatusCode, Json<Glossary>)> {
    let is_new = glossaries::create(&app.service.pool, &owner, &name).await?;
    let glossary = glossaries::get(&app.service.pool, &owner, &name).await?;
    Ok((
        if is_new {
            StatusCode::CREATED
        } else {
            StatusCode::OK
        },
        Json(glossary),
    ))
}

/// Get a glossary
#[utoipa::path(get, path = "/glossaries/{name}", tag = "glossaries", params(Name),
    responses((status = 200, description = "The glossary", body = Glossary)))]
pub async fn get_glossary(Named(glossary): Named) -> Json<Glossary> {
    Json(glossary)
}

/// Delete a glossary, with its decisions and its link
#[utoipa::path(delete, path = "/glossaries/{name}", tag = "glossaries", params(Name),
    responses((status = 204, description = "Deleted")))]
pub async fn delete_glossary(State(app): State<App>, Named(glossary): Named) -> Result<StatusCode> {
    glossaries::delete(&app.service.pool, glossary.id)
        .await
        .map(|()| StatusCode::NO_CONTENT)
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct DecisionFilter {
    /// Which terms to return: `all` by default.
    status: Option<Selection>,
    /// Only terms that hold this text, whatever its case, width or script.
    search: Option<String>,
}

#[derive(Serialize, ToSchema)]
pub struct GlossaryTerms {
    terms: Vec<GlossaryTerm>,
    /// How many there are, on all pages.
    total: i64,
}

/// List a glossary's terms, the last decided first
#[utoipa::path(get, path = "/glossaries/{name}/terms", tag = "glossaries", params(Name, Paging, DecisionFilter),
    responses((status = 200, description = "A page of terms", body = GlossaryTerms)))]
pub async fn list_glossary_terms(
    State(app): State<App>,
    Named(glossary): Named,
    Query(paging): Query<Paging>,
    Query(DecisionFilter { status, search }): Query<DecisionFilter>,
) -> Result<Json<GlossaryTerms>> {
    let selection = status.unwrap_or(Selection::All);
    let search = search.unwrap_or_default();
    let (terms, total) = decisions::page(
        &app.service.pool,
        glossary.id,
        selection,
        &search,
        paging.range(),
    )
    .await?;
    Ok(Json(GlossaryTerms { terms, total }))
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Proposals {
    terms: Vec<Proposal>,
}

/// Reads a body into proposals, and makes them one change.
async fn change(
    app: &App,
    glossary: Glossary,
    request: Request,
    read: impl FnOnce(Vec<u8>) -> Result<Vec<Proposal>> + Send + 'static,
) -> Result<Json<Change>> {
    let limits = &app.service.limits;
    let bytes = intake::whole_body(request, limits).await?;
    let proposals = blocking(move || Ok(decision::check(read(bytes)?)?)).await?;
    if proposals.is_empty() {
        return Err(Code::MissingInput.because("the request names no term; give at least one"));
    }
    decisions::decide(&app.service.pool, glossary.id, proposals, limits)
        .await
        .map(Json)
}

/// Accept, reject or withdraw terms
///
/// All are decided or none is. The glossary's other terms are left as they are.
#[utoipa::path(post, path = "/glossaries/{name}/terms", tag = "glossaries", params(Name), request_body = Proposals,
    responses((status = 200, description = "The change, which can be undone", body = Change)))]
pub async fn decide_terms(
    State(app): State<App>,
    Named(glossary): Named,
    request: Request,
) -> Result<Json<Change>> {
    change(&app, glossary, request, |bytes| {
        Ok(intake::parse_json::<Proposals>(&bytes)?.terms)
    })
    .await
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct Importing {
    /// What the terms become, unless a sheet has statuses of its own. By default a list is
    /// accepted, and a sheet whose column `status` is all blank is refused.
    status: Option<Verdict>,
    /// The file's encoding, if it is not UTF-8: detected by default.
    encoding: Option<String>,
}

/// Import a list or a sheet
///
/// The body is the file itself: a term on each line, or CSV, TSV or XLSX with the columns `term`,
/// `status`, `variants` and `note`.
#[utoipa::path(post, path = "/glossaries/{name}/import", tag = "glossaries", params(Name, Importing),
    request_body(content = inline(File), content_type = "application/octet-stream"),
    responses((status = 200, description = "The change, which can be undone", body = Change)))]
pub async fn import_terms(
    State(app): State<App>,
    Named(glossary): Named,
    Query(Importing { status, encoding }): Query<Importing>,
    request: Request,
) -> Result<Json<Change>> {
    if request
        .headers()
        .get(header::CONTENT_TYPE)
        .is_some_and(|kind| kind.as_bytes().starts_with(b"multipart/"))
    {
        return Err(Code::UnsupportedMediaType
            .because("send the file itself as the body, as curl --data-binary does"));
    }
    let options = Options {
        encoding,
        ..Options::default()
    };
    options.check_values()?;
    let limits = app.service.limits;
    let read = move |bytes| {
        Ok(import::read(
            Input::new("the file", Cursor::new(bytes)),
            status,
            options.encoding(),
            &limits,
        )?)
    };
    change(&app, glossary, request, read).await
}

#[derive(Serialize, ToSchema)]
pub struct Changes {
    changes: Vec<Change>,
}

/// List the latest changes, newest first
#[utoipa::path(get, path = "/glossaries/{name}/changes", tag = "glossaries", params(Name),
    responses((status = 200, description = "Up to 1,000 changes", body = Changes)))]
pub async fn list_changes(State(app): State<App>, Named(glossary): Named) -> Result<Json<Changes>> {
    Ok(Json(Changes {
        changes: decisions::changes(&app.service.pool, glossary.id).await?,
    }))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Path)]
pub struct ChangePath {
    #[param(value_type = Uuid)]
    id: ChangeId,
}

/// Undo a change
///
/// Answers 409, and undoes nothing, if any of its terms has been decided since.
#[utoipa::path(post, path = "/glossaries/{name}/changes/{id}/undo", tag = "glossaries", params(Name, ChangePath),
    responses((status = 204, description = "Its terms are as they were before it")))]
pub async fn undo_change(
    State(app): State<App>,
    Named(glossary): Named,
    Path(ChangePath { id }): Path<ChangePath>,
) -> Result<StatusCode> {
    decisions::undo(&app.service.pool, glossary.id, id)
        .await
        .map(|()| StatusCode::NO_CONTENT)
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct OneTerm {
    term: String,
}

#[derive(Serialize, ToSchema)]
pub struct History {
    decisions: Vec<GlossaryTerm>,
}

/// See how a term has been decided, newest first
#[utoipa::path(get, path = "/glossaries/{name}/history", tag = "glossaries", params(Name, OneTerm),
    responses((status = 200, description = "The decisions that are still remembered", body = History)))]
pub async fn get_history(
    State(app): State<App>,
    Named(glossary): Named,
    Query(OneTerm { term }): Query<OneTerm>,
) -> Result<Json<History>> {
    Ok(Json(History {
        decisions: decisions::history(&app.service.pool, glossary.id, &term).await?,
    }))
}

/// Give a glossary a read-only link, unless it has one
#[utoipa::path(put, path = "/glossaries/{name}/link", tag = "glossaries", params(Name),
    responses((status = 200, description = "The glossary, with its link", body = Glossary)))]
pub async fn create_link(
    State(app): State<App>,
    Owner(owner): Owner,
    Named(glossary): Named,
) -> Result<Json<Glossary>> {
    glossaries::share(&app.service.pool, glossary.id).await?;
    glossaries::get(&app.service.pool, &owner, &glossary.name)
        .await
        .map(Json)
}

/// Revoke a glossary's link
#[utoipa::path(delete, path = "/glossaries/{name}/link", tag = "glossaries", params(Name),
    responses((status = 204, description = "Revoked; a later link will be another")))]
pub async fn revoke_link(State(app): State<App>, Named(glossary): Named) -> Result<StatusCode> {
    glossaries::revoke_link(&app.service.pool, glossary.id)
        .await
        .map(|()| StatusCode::NO_CONTENT)
}
