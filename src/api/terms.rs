//! A job's terms, as they were mined or as a glossary's decisions leave them, and the seeds that
//! they suggest.

use axum::{
    Json,
    extract::{Path, Query, State},
    response::{IntoResponse, Response},
};
use serde::{Deserialize, Serialize};
use termsift_glossary::listing::{ListedTerm, Selection};
use termsift_terms::term::Term;
use utoipa::{IntoParams, ToSchema};

use super::{
    App,
    access::Owner,
    events::Wait,
    results::{Paging, json_text, listed, require_step},
};
use crate::{
    error::{Code, Result},
    jobs::review::{self, Arranged, Suggestion, Tally, blocking},
    store::{
        ids::JobId,
        jobs,
        record::{Kind, Step},
        results,
    },
};

const DEFAULT_SUGGESTIONS: u32 = 10;

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct Review {
    /// The glossary whose decisions apply: by default the one that the job was run with, if any.
    glossary: Option<String>,
    /// Which terms to return: by default `kept`, which is all but the rejected ones.
    status: Option<Selection>,
    /// `false` keeps the mined order. By default accepted terms come first, and the rest are
    /// re-ranked.
    rerank: Option<bool>,
}

impl Review {
    pub fn selection(&self) -> Selection {
        self.status.unwrap_or(Selection::Kept)
    }

    pub async fn arrange(&self, app: &App, owner: &str, id: JobId) -> Result<Arranged> {
        Arranged::load(
            &app.service.pool,
            owner,
            id,
            self.glossary.as_deref(),
            self.rerank != Some(false),
        )
        .await
    }
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct TermFilter {
    /// Only terms that hold this text in some written form, whatever its case, width or script.
    search: Option<String>,
    /// `false` leaves `parts`, `contexts` and `queries` empty, which makes a long list much
    /// smaller.
    evidence: Option<bool>,
}

#[derive(Serialize, ToSchema)]
pub struct TermList {
    terms: Vec<ListedTerm>,
    /// How many there are, on all pages.
    total: usize,
    /// With a glossary: how far the review of the whole job has come.
    review: Option<Tally>,
}

/// Get a job's terms, best first
///
/// Answers 409 until the job has succeeded.
#[utoipa::path(get, path = "/jobs/{id}/terms", tag = "results",
    params(("id" = Uuid, Path), Paging, TermFilter, Review, Wait),
    responses((status = 200, description = "A page of terms", body = TermList)))]
pub async fn list_terms(
    State(app): State<App>,
    Owner(owner): Owner,
    Path(id): Path<JobId>,
    Query(paging): Query<Paging>,
    Query(filter): Query<TermFilter>,
    Query(review): Query<Review>,
    Query(wait): Query<Wait>,
) -> Result<Response> {
    require_step(&app, &owner, id, Step::Terms, wait.wait).await?;
    let pool = &app.service.pool;
    let range = paging.range();
    let is_brief = filter.evidence == Some(false);
    let is_plain = !is_brief && review.glossary.is_none() && review.status.is_none();
    if is_plain && results::options_of(pool, id).await?.glossary.is_none() {
        return Ok(listed(
            "terms",
            results::terms(pool, id, range, filter.search.as_deref()).await?,
        ));
    }
    let mut arranged = review.arrange(&app, &owner, id).await?;
    let tally = arranged.tally();
    arranged.keep(
        review.selection(),
        filter.search.as_deref().unwrap_or_default(),
    );
    let total = arranged.placed.len();
    let mut terms = arranged
        .describe(pool, range.offset as usize, range.top as usize)
        .await?;
    blocking(move || {
        for ListedTerm { term, .. } in terms.iter_mut().filter(|_| is_brief) {
            (term.parts, term.contexts, term.queries) = Default::default();
        }
        Ok(Json(TermList {
            terms,
            total,
            review: Some(tally),
        })
        .into_response())
    })
    .await
}

/// Get one term with its evidence
#[utoipa::path(get, path = "/jobs/{id}/terms/{mined_rank}", tag = "results",
    params(("id" = Uuid, Path), ("mined_rank" = u32, Path, description = "Its rank before any decision")),
    responses((status = 200, description = "The term", body = Term)))]
pub async fn get_term(
    State(app): State<App>,
    Owner(owner): Owner,
    Path((id, rank)): Path<(JobId, u32)>,
) -> Result<Response> {
    require_step(&app, &owner, id, Step::Terms, None).await?;
    let term = results::term(&app.service.pool, id, rank).await?;
    term.map(json_text)
        .ok_or_else(|| Code::NotFound.because(format!("the job has no term of rank {rank}")))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct Suggesting {
    /// The glossary whose accepted terms come first: by default the one that the job was run with,
    /// if any.
    glossary: Option<String>,
    /// How many to return: 10 by default.
    top: Option<u32>,
}

#[derive(Serialize, ToSchema)]
pub struct Suggestions {
    suggestions: Vec<Suggestion>,
}

/// Get further seeds from a job's queries
///
/// Each is the best query for a good term that no seed holds yet. At least `min_users` users typed
/// it.
#[utoipa::path(get, path = "/jobs/{id}/suggested-seeds", tag = "results", params(("id" = Uuid, Path), Suggesting),
    responses((status = 200, description = "The suggestions, best first", body = Suggestions)))]
pub async fn suggest_seeds(
    State(app): State<App>,
    Owner(owner): Owner,
    Path(id): Path<JobId>,
    Query(Suggesting { glossary, top }): Query<Suggesting>,
) -> Result<Json<Suggestions>> {
    require_step(&app, &owner, id, Step::Terms, None).await?;
    let pool = &app.service.pool;
    let top = top.unwrap_or(DEFAULT_SUGGESTIONS) as usize;
    let seeds = jobs::get(pool, &owner, Kind::Mine, id)
        .await?
        .seeds
        .into_iter()
        .map(|report| report.seed)
        .collect();
    let terms = Arranged::load(pool, &owner, id, glossary.as_deref(), true).await?;
    Ok(Json(Suggestions {
        suggestions: review::suggest_seeds(pool, terms, seeds, top).await?,
    }))
}
