//! A job's queries, page outcomes, terms and traces. Each row holds the JSON that the API returns,
//! so that serving a page of results parses nothing.

use serde::{Deserialize, Serialize, de::DeserializeOwned};
use sqlx::{PgConnection, PgPool, query, query_as, query_scalar, types::Json};
use termsift_glossary::listing::{Outline, Placed};
use termsift_language::fold::fold_term;
use termsift_mine::{PageOutcome, PageStatus};
use termsift_querylog::ranking::DomainQuery;
use termsift_rank::Convergence;
use termsift_terms::{profiles, term::Term};
use utoipa::ToSchema;

use super::{database::json, ids::JobId, record::name_of};
use crate::{
    error::{Code, Result},
    options::Options,
};

const BATCH: usize = 2000;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct RankedQuery {
    pub rank: u32,
    pub query: String,
    pub score: f32,
    /// How often it was logged.
    pub searches: u32,
    /// Whether it is inside the field's boundary. Those that are come first, and only they are
    /// mined.
    pub in_field: bool,
}

impl RankedQuery {
    pub fn all(queries: &[DomainQuery]) -> Vec<Self> {
        let ranked = |(query, rank): (&DomainQuery, u32)| {
            let &DomainQuery {
                score,
                searches,
                in_field,
                ..
            } = query;
            Self {
                rank,
                query: query.query.clone(),
                score,
                searches,
                in_field,
            }
        };
        queries.iter().zip(1..).map(ranked).collect()
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "lowercase")]
pub enum Stage {
    Queries,
    Terms,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Trace {
    pub stage: Stage,
    #[serde(flatten)]
    pub convergence: Convergence,
}

#[derive(Clone, Copy)]
enum Table {
    Queries,
    Pages,
    Terms,
}

/// Rows made ready off the async runtime: for each, a value to filter by and the body.
pub struct Rows {
    table: Table,
    labels: Vec<String>,
    bodies: Vec<String>,
    /// Only terms have this and the next.
    profiles: Vec<Vec<u8>>,
    in_reserve: Vec<bool>,
}

impl Rows {
    pub fn queries(queries: &[DomainQuery], min_users: u32) -> Self {
        Self {
            table: Table::Queries,
            labels: queries
                .iter()
                .map(|query| query.may_show(min_users).to_string())
                .collect(),
            profiles: Vec::new(),
            in_reserve: Vec::new(),
            bodies: RankedQuery::all(queries).iter().map(json).collect(),
        }
    }

    pub fn pages(pages: &[PageOutcome]) -> Self {
        Self {
            table: Table::Pages,
            labels: pages.iter().map(|page| name_of(page.status)).collect(),
            profiles: Vec::new(),
            in_reserve: Vec::new(),
            bodies: pages.iter().map(json).collect(),
        }
    }

    /// The terms of `reserve` will take part in re-ranking, and never be listed.
    pub fn terms(terms: &[Term], reserve: &[Placed]) -> Self {
        let mut in_reserve = vec![false; terms.len()];
        for placed in reserve {
            in_reserve[placed.place] = true;
        }
        let (labels, profiles) = terms
            .iter()
            .map(Outline::of)
            .map(|outline| (outline.forms, outline.profile))
            .unzip();
        Self {
            table: Table::Terms,
            labels,
            profiles,
            in_reserve,
            bodies: terms.iter().map(json).collect(),
        }
    }

    /// Stores the rows in place of any that the job had.
    pub async fn save(&self, connection: &mut PgConnection, job: JobId) -> Result<()> {
        self.clear(connection, job).await?;
        for start in (0..self.bodies.len()).step_by(BATCH) {
            self.insert_batch(connection, job, start).await?;
        }
        Ok(())
    }

    async fn clear(&self, connection: &mut PgConnection, job: JobId) -> Result<()> {
        let delete = match self.table {
            Table::Queries => query!("delete from queries where job_id = $1", job.uuid()),
            Table::Pages => query!("delete from pages where job_id = $1", job.uuid()),
            Table::Terms => query!("delete from terms where job_id = $1", job.uuid()),
        };
        delete.execute(connection).await?;
        Ok(())
    }

    async fn insert_batch(
        &self,
        connection: &mut PgConnection,
        job: JobId,
        start: usize,
    ) -> Result<()> {
        let end = self.bodies.len().min(start + BATCH);
        let labels = &self.labels[start..end];
        let bodies = &self.bodies[start..end];
        let rows_before = start as i64;
        let insert = match self.table {
            Table::Queries => query!(
                "insert into queries select $1, $2 + n, body::json, may_show::boolean
                from unnest($3::text[], $4::text[]) with ordinality as t (may_show, body, n)",
                job.uuid(),
                rows_before,
                labels,
                bodies,
            ),
            Table::Pages => query!(
                "insert into pages select $1, $2 + n, status, body::json
                from unnest($3::text[], $4::text[]) with ordinality as t (status, body, n)",
                job.uuid(),
                rows_before,
                labels,
                bodies,
            ),
            Table::Terms => query!(
                "insert into terms select $1, $2 + n, forms, body::json, profile, $6, in_reserve
                from unnest($3::text[], $4::text[], $5::bytea[], $7::boolean[])
                    with ordinality as t (forms, body, profile, in_reserve, n)",
                job.uuid(),
                rows_before,
                labels,
                bodies,
                &self.profiles[start..end],
                profiles::VERSION,
                &self.in_reserve[start..end],
            ),
        };
        insert.execute(connection).await?;
        Ok(())
    }
}

pub async fn save_trace(
    connection: &mut PgConnection,
    job: JobId,
    stage: Stage,
    trace: Option<Convergence>,
) -> Result<()> {
    let Some(convergence) = trace else {
        return Ok(());
    };
    query!(
        "insert into traces values ($1, $2, $3::text::json)
        on conflict (job_id, stage) do update set body = excluded.body",
        job.uuid(),
        name_of(stage),
        json(&Trace { stage, convergence }),
    )
    .execute(connection)
    .await?;
    Ok(())
}

/// Part of a list, as a JSON array, and the length of the whole list.
#[derive(sqlx::FromRow)]
pub struct Slice {
    pub array: String,
    pub total: i64,
}

impl Slice {
    pub fn parse<T: DeserializeOwned>(&self) -> Result<Vec<T>> {
        serde_json::from_str(&self.array)
            .map_err(|_| Code::IncompatibleData.because("the stored results cannot be read"))
    }
}

#[derive(Debug, Clone, Copy)]
pub struct Range {
    pub offset: u32,
    pub top: u32,
}

/// Ranks have no gaps, so a slice of a whole list is a range of ranks, and the last rank is the
/// list's length.
pub async fn queries(pool: &PgPool, job: JobId, range: Range) -> Result<Slice> {
    let slice = query_as!(
        Slice,
        r#"select '[' || coalesce(string_agg(body::text, ','), '') || ']' as "array!",
            (select coalesce(max(rank), 0)::bigint from queries where job_id = $1) as "total!"
        from (select body from queries
            where job_id = $1 and rank > $2::bigint and rank <= $2 + $3::bigint
            order by rank) as t"#,
        job.uuid(),
        i64::from(range.offset),
        i64::from(range.top),
    );
    Ok(slice.fetch_one(pool).await?)
}

pub async fn pages(
    pool: &PgPool,
    job: JobId,
    range: Range,
    status: Option<PageStatus>,
) -> Result<Slice> {
    match status {
        Some(status) => pages_with_status(pool, job, range, status).await,
        None => all_pages(pool, job, range).await,
    }
}

async fn all_pages(pool: &PgPool, job: JobId, range: Range) -> Result<Slice> {
    let slice = query_as!(
        Slice,
        r#"select '[' || coalesce(string_agg(body::text, ','), '') || ']' as "array!",
            (select coalesce(max(rank), 0)::bigint from pages where job_id = $1) as "total!"
        from (select body from pages
            where job_id = $1 and rank > $2::bigint and rank <= $2 + $3::bigint
            order by rank) as t"#,
        job.uuid(),
        i64::from(range.offset),
        i64::from(range.top),
    );
    Ok(slice.fetch_one(pool).await?)
}

async fn pages_with_status(
    pool: &PgPool,
    job: JobId,
    range: Range,
    status: PageStatus,
) -> Result<Slice> {
    let slice = query_as!(
        Slice,
        r#"select '[' || coalesce(string_agg(body::text, ','), '') || ']' as "array!",
            (select count(*) from pages where job_id = $1 and status = $4) as "total!"
        from (select body from pages
            where job_id = $1 and status = $4
            order by rank offset $2 limit $3) as t"#,
        job.uuid(),
        i64::from(range.offset),
        i64::from(range.top),
        name_of(status),
    );
    Ok(slice.fetch_one(pool).await?)
}

/// With `search`, only the terms that hold that text, under the fold.
pub async fn terms(pool: &PgPool, job: JobId, range: Range, search: Option<&str>) -> Result<Slice> {
    match search {
        Some(search) => terms_holding(pool, job, range, search).await,
        None => all_terms(pool, job, range).await,
    }
}

async fn all_terms(pool: &PgPool, job: JobId, range: Range) -> Result<Slice> {
    let slice = query_as!(
        Slice,
        r#"select '[' || coalesce(string_agg(body::text, ','), '') || ']' as "array!",
            (select coalesce(max(rank), 0)::bigint from terms where job_id = $1) as "total!"
        from (select body from terms
            where job_id = $1 and rank > $2::bigint and rank <= $2 + $3::bigint
            order by rank) as t"#,
        job.uuid(),
        i64::from(range.offset),
        i64::from(range.top),
    );
    Ok(slice.fetch_one(pool).await?)
}

async fn terms_holding(pool: &PgPool, job: JobId, range: Range, search: &str) -> Result<Slice> {
    let slice = query_as!(
        Slice,
        r#"select '[' || coalesce(string_agg(body::text, ','), '') || ']' as "array!",
            (select count(*) from terms where job_id = $1 and strpos(forms, $4) > 0) as "total!"
        from (select body from terms
            where job_id = $1 and strpos(forms, $4) > 0
            order by rank offset $2 limit $3) as t"#,
        job.uuid(),
        i64::from(range.offset),
        i64::from(range.top),
        fold_term(search),
    );
    Ok(slice.fetch_one(pool).await?)
}

/// The terms of these ranks, in the order given.
pub async fn terms_at(pool: &PgPool, job: JobId, ranks: Vec<i64>) -> Result<Slice> {
    let sql =
        "select '[' || coalesce(string_agg(body::text, ','), '') || ']' as array, count(*) as total
        from (select (select body from terms where job_id = $1 and rank = wanted) as body
            from unnest($2::bigint[]) as wanted) as t";
    // A plan kept from when the table was small would scan it once for each rank, and the macros
    // always keep the plan.
    Ok(query_as(sql)
        .persistent(false)
        .bind(job)
        .bind(ranks)
        .fetch_one(pool)
        .await?)
}

/// One term, as JSON.
pub async fn term(pool: &PgPool, job: JobId, rank: u32) -> Result<Option<String>> {
    let body = query_scalar!(
        r#"select body::text as "body!" from terms
        where job_id = $1 and rank = $2::bigint and not in_reserve"#,
        job.uuid(),
        i64::from(rank)
    );
    Ok(body.fetch_optional(pool).await?)
}

/// Every term, best first, without its evidence; and whether each is in reserve.
pub async fn outlines(pool: &PgPool, job: JobId) -> Result<(Vec<Outline>, Vec<bool>)> {
    let rows = query!(
        "select forms, profile_version, profile, in_reserve from terms
        where job_id = $1 order by rank",
        job.uuid()
    )
    .fetch_all(pool)
    .await?;
    let in_reserve = rows.iter().map(|row| row.in_reserve).collect();
    let outlines = rows.into_iter().map(|row| Outline {
        forms: row.forms,
        profile: profiles::from_stored(row.profile_version, row.profile),
    });
    Ok((outlines.collect(), in_reserve))
}

/// The best of the field's queries that `min_users` users typed.
pub async fn showable_queries(pool: &PgPool, job: JobId, top: i64) -> Result<Vec<RankedQuery>> {
    let queries = query_scalar!(
        r#"select body as "body: Json<RankedQuery>" from queries
        where job_id = $1 and may_show order by rank limit $2"#,
        job.uuid(),
        top,
    )
    .fetch_all(pool)
    .await?;
    Ok(queries
        .into_iter()
        .map(|Json(query)| query)
        .filter(|query| query.in_field)
        .collect())
}

/// The options that a job was run with, without their long lists.
pub async fn options_of(pool: &PgPool, job: JobId) -> Result<Options> {
    let options = query_scalar!(
        r#"select options as "options: Json<Options>" from jobs where id = $1"#,
        job.uuid()
    )
    .fetch_optional(pool)
    .await?;
    Ok(options.map(|Json(options)| options).unwrap_or_default())
}

pub async fn traces(pool: &PgPool, job: JobId) -> Result<Vec<Trace>> {
    let traces = query_scalar!(
        r#"select body as "body: Json<Trace>" from traces where job_id = $1 order by stage"#,
        job.uuid()
    )
    .fetch_all(pool)
    .await?;
    Ok(traces.into_iter().map(|Json(trace)| trace).collect())
}
