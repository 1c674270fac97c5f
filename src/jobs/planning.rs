//! From a stored request to the plan that it stands for.

use sqlx::PgPool;
use termsift_glossary::listing::Selection;
use termsift_mine::Plan;

use crate::{
    error::{Code, Result},
    options::Given,
    store::{
        decisions, glossaries,
        record::{Part, Request},
    },
};

/// How many terms a job keeps unless it is told.
const DEFAULT_TOP: usize = 10_000;

/// With the decisions of the request's glossary as they stand now. `has_log` says whether a log was
/// uploaded with it.
pub async fn plan(pool: &PgPool, owner: &str, request: &Request, has_log: bool) -> Result<Plan> {
    if request.version > Request::VERSION {
        return Err(Code::IncompatibleData
            .because("the job was stored by a newer termsift; upgrade termsift"));
    }
    let options = &request.options;
    let decisions = match &options.glossary {
        Some(name) => {
            decisions::all(
                pool,
                glossaries::get(pool, owner, name).await?.id,
                Selection::All,
            )
            .await?
        }
        None => Vec::new(),
    };
    let has = |part| request.uploads.iter().any(|upload| upload.part == part);
    let given = Given {
        log: has_log,
        corpus: has(Part::Corpus),
        pages: has(Part::Pages),
        seeds: request.seeds.clone(),
        decisions,
    };
    let mut plan = options.plan(given)?;
    plan.terms.top = options.top_or(DEFAULT_TOP);
    Ok(plan)
}
