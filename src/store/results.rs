//! A job's queries, page outcomes, terms and traces. Each row holds the JSON that the API returns, so that serving a
//! page of results parses nothing.

use serde::{Deserialize, Serialize, de::DeserializeOwned};
use sqlx::{PgConnection, PgPool, types::Json};
use utoipa::ToSchema;
use uuid::Uuid;

use super::{database::json, record::name_of};
use crate::{
    error::{Code, Result},
    export::listing::Outline,
    pipeline::{DomainQuery, Options, PageOutcome, PageStatus},
    rank::Convergence,
    terms::{profiles, term::Term},
    text::fold::fold_term,
};

const BATCH: usize = 2000;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct RankedQuery {
    pub rank: u32,
    pub query: String,
    pub score: f32,
    /// How often it was logged.
    pub searches: u32,
    /// Whether it is inside the field's boundary. Those that are come first, and only they are mined.
    pub in_field: bool,
}

impl RankedQuery {
    pub fn all(queries: &[DomainQuery]) -> Vec<Self> {
        let ranked = |(query, rank): (&DomainQuery, u32)| {
            let &DomainQuery { score, searches, in_field, .. } = query;
            Self { rank, query: query.query.clone(), score, searches, in_field }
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

/// Rows made ready off the async runtime: for each, a value to filter by and the body.
pub struct Rows {
    clear: &'static str,
    insert: &'static str,
    labels: Vec<String>,
    bodies: Vec<String>,
    /// Only terms have them.
    profiles: Vec<Vec<u8>>,
}

impl Rows {
    pub fn queries(queries: &[DomainQuery], options: &Options) -> Self {
        Self {
            clear: "delete from queries where job_id = $1",
            insert:
                "insert into queries select $1, $2 + n, body::json, label::boolean from unnest($3::text[], $4::text[])
                with ordinality as t (label, body, n)",
            labels: queries.iter().map(|query| query.may_show(options).to_string()).collect(),
            profiles: Vec::new(),
            bodies: RankedQuery::all(queries).iter().map(json).collect(),
        }
    }

    pub fn pages(pages: &[PageOutcome]) -> Self {
        Self {
            clear: "delete from pages where job_id = $1",
            insert: "insert into pages select $1, $2 + n, label, body::json from unnest($3::text[], $4::text[])
                with ordinality as t (label, body, n)",
            labels: pages.iter().map(|page| name_of(page.status)).collect(),
            profiles: Vec::new(),
            bodies: pages.iter().map(json).collect(),
        }
    }

    pub fn terms(terms: &[Term]) -> Self {
        let (labels, profiles) = terms.iter().map(Outline::of).map(|outline| (outline.forms, outline.profile)).unzip();
        Self {
            clear: "delete from terms where job_id = $1",
            insert: "insert into terms select $1, $2 + n, label, body::json, profile, $6
                from unnest($3::text[], $4::text[], $5::bytea[]) with ordinality as t (label, body, profile, n)",
            labels,
            profiles,
            bodies: terms.iter().map(json).collect(),
        }
    }

    pub async fn save(&self, connection: &mut PgConnection, job: Uuid) -> Result<()> {
        sqlx::query(self.clear).bind(job).execute(&mut *connection).await?;
        for (batch, (labels, bodies)) in self.labels.chunks(BATCH).zip(self.bodies.chunks(BATCH)).enumerate() {
            let query = sqlx::query(self.insert).bind(job).bind((batch * BATCH) as i64);
            let profiles = self.profiles.chunks(BATCH).nth(batch).unwrap_or_default();
            query.bind(labels).bind(bodies).bind(profiles).bind(profiles::VERSION).execute(&mut *connection).await?;
        }
        Ok(())
    }
}

pub async fn save_trace(
    connection: &mut PgConnection,
    job: Uuid,
    stage: Stage,
    trace: Option<Convergence>,
) -> Result<()> {
    let Some(convergence) = trace else { return Ok(()) };
    let sql =
        "insert into traces values ($1, $2, $3::json) on conflict (job_id, stage) do update set body = excluded.body";
    sqlx::query(sql)
        .bind(job)
        .bind(name_of(stage))
        .bind(json(&Trace { stage, convergence }))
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

/// The statements for a slice of a table: of all its rows, whose ranks have no gaps, and of those that meet a condition.
macro_rules! slices_of {
    ($table:literal, $condition:literal) => {
        [
            slices_of!(@ $table, "rank > $2 and rank <= $2 + $3 order by rank", "coalesce(max(rank), 0)::bigint", "$4::text is null"),
            slices_of!(@ $table, concat!($condition, " order by rank offset $2 limit $3"), "count(*)", $condition),
        ]
    };
    (@ $table:literal, $rows:expr, $total:literal, $counted:literal) => {
        concat!(
            "select (select '[' || coalesce(string_agg(body::text, ','), '') || ']'",
            " from (select body from ", $table, " where job_id = $1 and ", $rows, ") as t) as array,",
            " (select ", $total, " from ", $table, " where job_id = $1 and ", $counted, ") as total"
        )
    };
}

async fn slice(
    pool: &PgPool,
    [all, some]: [&'static str; 2],
    job: Uuid,
    range: Range,
    label: Option<String>,
) -> Result<Slice> {
    let query = sqlx::query_as(if label.is_some() { some } else { all }).bind(job).bind(i64::from(range.offset));
    Ok(query.bind(i64::from(range.top)).bind(label).fetch_one(pool).await?)
}

pub async fn queries(pool: &PgPool, job: Uuid, range: Range) -> Result<Slice> {
    slice(pool, slices_of!("queries", "false"), job, range, None).await
}

pub async fn pages(pool: &PgPool, job: Uuid, range: Range, status: Option<PageStatus>) -> Result<Slice> {
    slice(pool, slices_of!("pages", "status = $4"), job, range, status.map(name_of)).await
}

/// With `search`, only the terms that hold that text, under the fold.
pub async fn terms(pool: &PgPool, job: Uuid, range: Range, search: Option<&str>) -> Result<Slice> {
    slice(pool, slices_of!("terms", "strpos(forms, $4) > 0"), job, range, search.map(fold_term)).await
}

/// The terms of these ranks, in the order given.
pub async fn terms_at(pool: &PgPool, job: Uuid, ranks: Vec<i64>) -> Result<Slice> {
    let sql = "select '[' || coalesce(string_agg(body::text, ','), '') || ']' as array, count(*) as total
        from (select (select body from terms where job_id = $1 and rank = wanted) as body
            from unnest($2::bigint[]) as wanted) as t";
    // A plan kept from when the table was small would scan it once for each rank.
    Ok(sqlx::query_as(sql).persistent(false).bind(job).bind(ranks).fetch_one(pool).await?)
}

/// One term, as JSON.
pub async fn term(pool: &PgPool, job: Uuid, rank: u32) -> Result<Option<String>> {
    let query = sqlx::query_scalar("select body::text from terms where job_id = $1 and rank = $2");
    Ok(query.bind(job).bind(i64::from(rank)).fetch_optional(pool).await?)
}

/// Every term, best first, without its evidence.
pub async fn outlines(pool: &PgPool, job: Uuid) -> Result<Vec<Outline>> {
    let query = sqlx::query_as("select forms, profile_version, profile from terms where job_id = $1 order by rank");
    let outline = |(forms, version, bytes)| Outline { forms, profile: profiles::from_stored(version, bytes) };
    Ok(query.bind(job).fetch_all(pool).await?.into_iter().map(outline).collect())
}

/// The best of the field's queries that `min_users` users typed.
pub async fn showable_queries(pool: &PgPool, job: Uuid, top: i64) -> Result<Vec<RankedQuery>> {
    let sql = "select body from queries where job_id = $1 and may_show order by rank limit $2";
    let queries: Vec<Json<RankedQuery>> = sqlx::query_scalar(sql).bind(job).bind(top).fetch_all(pool).await?;
    Ok(queries.into_iter().map(|query| query.0).filter(|query| query.in_field).collect())
}

/// The name of the glossary that a job was run with.
pub async fn glossary_of(pool: &PgPool, job: Uuid) -> Result<Option<String>> {
    let query = sqlx::query_scalar::<_, Json<Options>>("select options from jobs where id = $1");
    Ok(query.bind(job).fetch_optional(pool).await?.and_then(|options| options.0.glossary))
}

pub async fn traces(pool: &PgPool, job: Uuid) -> Result<Vec<Trace>> {
    let query = sqlx::query_scalar::<_, Json<Trace>>("select body from traces where job_id = $1 order by stage");
    Ok(query.bind(job).fetch_all(pool).await?.into_iter().map(|trace| trace.0).collect())
}
