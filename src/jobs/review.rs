//! Where jobs and glossaries meet: a glossary re-ranks a finished job's terms, and helps to
//! choose seeds for the next.

use serde::Serialize;
use sqlx::PgPool;
use termsift_glossary::{
    decision::{Decision, Verdict},
    listing::{ListedTerm, Outline, Placed, Selection, arrange},
};
use termsift_language::{
    fold::{fold, fold_term},
    segment::contains_whole,
};
use termsift_terms::term::Term;
use utoipa::ToSchema;

use crate::{
    error::{Code, Result},
    store::{
        decisions, glossaries,
        ids::JobId,
        results::{self, RankedQuery},
    },
};

/// Seeds are suggested from among this many of the best queries, for this many of the best terms.
const SUGGESTED_FROM: (i64, usize) = (2000, 500);

/// Runs a request's share of CPU work away from the async runtime.
pub async fn blocking<T: Send + 'static>(
    work: impl FnOnce() -> Result<T> + Send + 'static,
) -> Result<T> {
    let crashed =
        |_| Err(Code::Internal.because("the request crashed; the server's log says where"));
    tokio::task::spawn_blocking(work)
        .await
        .unwrap_or_else(crashed)
}

/// The decisions that bear on a job: those of the glossary named, or else of the job's own if that
/// still exists.
async fn decisions_for(
    pool: &PgPool,
    owner: &str,
    own: Option<String>,
    named: Option<&str>,
) -> Result<Vec<Decision>> {
    let glossary = match named {
        Some(name) => Some(glossaries::get(pool, owner, name).await?),
        None => match own {
            Some(name) => glossaries::find(pool, owner, &name).await?,
            None => None,
        },
    };
    let Some(glossary) = glossary else {
        return Ok(Vec::new());
    };
    decisions::all(pool, glossary.id, Selection::All).await
}

/// How many of a job's terms have each status.
#[derive(Debug, Clone, Copy, Serialize, ToSchema)]
pub struct Tally {
    accepted: usize,
    rejected: usize,
    unreviewed: usize,
}

/// A job's terms in the order that decisions give them.
pub struct Arranged {
    job: JobId,
    outlines: Vec<Outline>,
    pub placed: Vec<Placed>,
}

impl Arranged {
    pub async fn load(
        pool: &PgPool,
        owner: &str,
        job: JobId,
        glossary: Option<&str>,
        reranks: bool,
    ) -> Result<Self> {
        let options = results::options_of(pool, job).await?;
        let decisions = decisions_for(pool, owner, options.glossary, glossary).await?;
        let (outlines, in_reserve) = results::outlines(pool, job).await?;
        blocking(move || {
            let mut placed = arrange(&outlines, &decisions, reranks);
            placed.retain(|placed| !in_reserve[placed.place]);
            for (placed, rank) in placed.iter_mut().zip(1..) {
                placed.rank = rank;
            }
            Ok(Self {
                job,
                placed,
                outlines,
            })
        })
        .await
    }

    pub fn tally(&self) -> Tally {
        let [accepted, unreviewed, rejected] = Verdict::ALL.map(|verdict| {
            self.placed
                .iter()
                .filter(|placed| placed.verdict() == verdict)
                .count()
        });
        Tally {
            accepted,
            rejected,
            unreviewed,
        }
    }

    /// Keeps the selected terms that hold `search` in some form.
    pub fn keep(&mut self, selection: Selection, search: &str) {
        let search = fold_term(search);
        let outlines = &self.outlines;
        self.placed.retain(|placed| {
            selection.holds(placed.verdict()) && outlines[placed.place].forms.contains(&search)
        });
    }

    /// Reads the evidence for a run of the terms.
    pub async fn describe(
        self,
        pool: &PgPool,
        offset: usize,
        top: usize,
    ) -> Result<Vec<ListedTerm>> {
        let placed: Vec<Placed> = self.placed.into_iter().skip(offset).take(top).collect();
        let ranks = placed
            .iter()
            .map(|placed| placed.place as i64 + 1)
            .collect();
        let bodies = results::terms_at(pool, self.job, ranks).await?;
        blocking(move || {
            Ok(placed
                .into_iter()
                .zip(bodies.parse::<Term>()?)
                .map(|(placed, term)| placed.describe(term))
                .collect())
        })
        .await
    }
}

#[derive(Debug, Serialize, ToSchema)]
pub struct Suggestion {
    #[serde(flatten)]
    query: RankedQuery,
    /// The term for which it stands, folded.
    term: String,
}

/// For each of the best terms that no seed holds yet, the best query that does. Only queries that
/// `min_users` users typed are suggested.
pub async fn suggest_seeds(
    pool: &PgPool,
    mut terms: Arranged,
    seeds: Vec<String>,
    top: usize,
) -> Result<Vec<Suggestion>> {
    let queries = results::showable_queries(pool, terms.job, SUGGESTED_FROM.0).await?;
    terms.keep(Selection::Kept, "");
    blocking(move || {
        let mut queries: Vec<_> = queries
            .into_iter()
            .map(|query| (fold(&query.query), query))
            .collect();
        let mut taken: Vec<String> = seeds.iter().map(|seed| fold(seed)).collect();
        let mut suggestions = Vec::new();
        // A query that holds a seed would lead to the same part of the log.
        queries.retain(|(folded, _)| !taken.iter().any(|seed| contains_whole(folded, seed)));
        for key in terms
            .placed
            .iter()
            .take(SUGGESTED_FROM.1)
            .map(|placed| terms.outlines[placed.place].key())
        {
            if suggestions.len() < top
                && !taken.iter().any(|seed| contains_whole(seed, key))
                && let Some(at) = queries
                    .iter()
                    .position(|(folded, _)| contains_whole(folded, key))
            {
                let (folded, query) = queries.remove(at);
                taken.push(folded);
                suggestions.push(Suggestion {
                    query,
                    term: key.into(),
                });
            }
        }
        Ok(suggestions)
    })
    .await
}
