//! A glossary's decisions. A change adds a row for each of its terms and marks the row that it replaces, so reviewers
//! meet only where they decide the same term, and an undo is the removal of a change's rows.

use std::collections::BTreeMap;

use chrono::{DateTime, Utc};
use hashbrown::HashMap;
use serde::Serialize;
use sqlx::{FromRow, PgConnection, PgPool, Row, postgres::PgRow};
use utoipa::ToSchema;
use uuid::Uuid;

use super::{glossaries::gone, results::Range};
use crate::{
    error::{Code, Result},
    export::{
        decision::{Decision, Proposal, Verdict},
        listing::Selection,
    },
    limits::{Limits, exceeded},
    text::fold::fold_term,
};

/// How many changes can be undone, unless together they are larger than a glossary may be.
const REMEMBERED_CHANGES: i64 = 1000;
/// What a row takes besides its text.
const ROW_BYTES: i32 = 100;

/// One request's decisions.
#[derive(Debug, Clone, Serialize, ToSchema, FromRow)]
pub struct Change {
    /// Undoes the change.
    pub id: Uuid,
    /// How many terms it decided.
    pub terms: i64,
    pub created_at: DateTime<Utc>,
}

#[derive(Debug, Clone, Serialize, ToSchema, FromRow)]
pub struct GlossaryTerm {
    #[serde(flatten)]
    #[sqlx(flatten)]
    pub decision: Decision,
    /// The change that made this decision.
    pub change_id: Uuid,
    pub decided_at: DateTime<Utc>,
}

impl FromRow<'_, PgRow> for Decision {
    fn from_row(row: &PgRow) -> sqlx::Result<Self> {
        let status = Verdict::named(row.try_get("status")?).ok_or(sqlx::Error::Decode("an unknown status".into()))?;
        Ok(Self { term: row.try_get("term")?, status, variants: row.try_get("variants")?, note: row.try_get("note")? })
    }
}

fn statuses(selection: Selection) -> Vec<&'static str> {
    [Verdict::Accepted, Verdict::Rejected]
        .into_iter()
        .filter(|&status| selection.holds(status))
        .map(Verdict::name)
        .collect()
}

macro_rules! in_force {
    ($columns:literal, $rest:literal) => {
        concat!("select ", $columns, " from decisions where glossary_id = $1 and replaced_by is null and ", $rest)
    };
}

/// The decisions in force, in the order of their folded terms.
pub async fn all(pool: &PgPool, glossary: Uuid, selection: Selection) -> Result<Vec<Decision>> {
    let query = sqlx::query_as(in_force!("term, status, variants, note", "status = any($2) order by key"));
    Ok(query.bind(glossary).bind(statuses(selection)).fetch_all(pool).await?)
}

/// Some of the decisions in force, newest first, and how many match.
pub async fn page(
    pool: &PgPool,
    glossary: Uuid,
    selection: Selection,
    search: &str,
    range: Range,
) -> Result<(Vec<GlossaryTerm>, i64)> {
    let (statuses, search) = (statuses(selection), fold_term(search));
    let sql = in_force!("*", "status = any($2) and strpos(key, $3) > 0 order by version desc, key offset $4 limit $5");
    let query = sqlx::query_as(sql).bind(glossary).bind(&statuses).bind(&search);
    let terms = query.bind(i64::from(range.offset)).bind(i64::from(range.top)).fetch_all(pool).await?;
    let count = sqlx::query_scalar(in_force!("count(*)", "status = any($2) and strpos(key, $3) > 0"));
    Ok((terms, count.bind(glossary).bind(&statuses).bind(&search).fetch_one(pool).await?))
}

/// The remembered decisions on one term, newest first.
pub async fn history(pool: &PgPool, glossary: Uuid, term: &str) -> Result<Vec<GlossaryTerm>> {
    let query = sqlx::query_as("select * from decisions where glossary_id = $1 and key = $2 order by version desc");
    Ok(query.bind(glossary).bind(fold_term(term)).fetch_all(pool).await?)
}

/// The changes that have not been undone or forgotten, newest first.
pub async fn changes(pool: &PgPool, glossary: Uuid) -> Result<Vec<Change>> {
    let query = sqlx::query_as("select * from glossary_changes where glossary_id = $1 order by version desc");
    Ok(query.bind(glossary).fetch_all(pool).await?)
}

/// Locks the glossary for the rest of the transaction, and returns its new version.
async fn advance(connection: &mut PgConnection, glossary: Uuid) -> Result<i64> {
    let sql =
        "update glossaries set version = version + 1, updated_at = clock_timestamp() where id = $1 returning version";
    sqlx::query_scalar(sql).bind(glossary).fetch_optional(connection).await?.ok_or_else(gone)
}

/// Brings the glossary's counts up to date, and returns its terms and their bytes.
async fn recount(connection: &mut PgConnection, glossary: Uuid) -> Result<(i64, i64)> {
    let sql = "update glossaries set accepted = now.accepted, rejected = now.terms - now.accepted
        from (select count(*) as terms, count(*) filter (where status = 'accepted') as accepted,
                coalesce(sum(bytes), 0) as bytes
            from decisions where glossary_id = $1 and replaced_by is null and status <> 'unreviewed') as now
        where id = $1 returning now.terms, now.bytes";
    Ok(sqlx::query_as(sql).bind(glossary).fetch_one(connection).await?)
}

/// Makes all of the decisions or none. `proposals` are by their folded terms.
pub async fn decide(
    pool: &PgPool,
    glossary: Uuid,
    proposals: BTreeMap<String, Proposal>,
    limits: &Limits,
) -> Result<Change> {
    let too_many = || exceeded("the number of terms in a glossary", limits.max_seeds, "--max-seeds");
    if proposals.len() > limits.max_seeds {
        return Err(too_many());
    }
    let (id, mut transaction) = (Uuid::new_v4(), pool.begin().await?);
    let version = advance(&mut transaction, glossary).await?;
    let (keys, proposals): (Vec<String>, Vec<Proposal>) = proposals.into_iter().unzip();
    let sql = "update decisions set replaced_by = $3 where glossary_id = $1 and replaced_by is null and key = any($2)
        returning key, term, status, variants, note";
    // A plan kept from single decisions would compare every row with every key.
    let replaced =
        sqlx::query(sql).persistent(false).bind(glossary).bind(&keys).bind(id).fetch_all(&mut *transaction).await?;
    let earlier = replaced.iter().map(|row| Ok((row.try_get("key")?, Decision::from_row(row)?)));
    let earlier: HashMap<&str, Decision> = earlier.collect::<sqlx::Result<_>>()?;
    let decisions: Vec<Decision> =
        proposals.into_iter().zip(&keys).map(|(proposal, key)| proposal.over(earlier.get(key.as_str()))).collect();

    let column = |cell: fn(&Decision) -> String| decisions.iter().map(cell).collect::<Vec<_>>();
    let sql = "with added as (
            insert into decisions
            select $1, key, $2, null, term, status, string_to_array(variants, E'\\n'), note,
                $4 + octet_length(key || term || variants || note), $3, now()
            from unnest($5::text[], $6::text[], $7::text[], $8::text[], $9::text[]) as t (key, term, status, variants, note)
            returning bytes)
        insert into glossary_changes select $2, $1, $3, count(*), coalesce(sum(bytes), 0) from added returning *";
    let change = sqlx::query_as(sql)
        .bind(glossary)
        .bind(id)
        .bind(version)
        .bind(ROW_BYTES)
        .bind(&keys)
        .bind(column(|decision| decision.term.clone()))
        .bind(column(|decision| decision.status.name().into()))
        .bind(column(|decision| decision.variants.join("\n")))
        .bind(column(|decision| decision.note.clone()))
        .fetch_one(&mut *transaction)
        .await?;
    let (terms, bytes) = recount(&mut transaction, glossary).await?;
    // A glossary that is past a limit which has since been lowered can still be made smaller.
    if decisions.iter().any(|decision| decision.status != Verdict::Unreviewed) {
        if terms as usize > limits.max_seeds {
            return Err(too_many());
        }
        if bytes as u64 > limits.max_list.as_u64() {
            return Err(exceeded("the size of the glossary", limits.max_list, "--max-list"));
        }
    }
    forget_old_changes(&mut transaction, glossary, limits).await?;
    transaction.commit().await?;
    Ok(change)
}

async fn forget_old_changes(connection: &mut PgConnection, glossary: Uuid, limits: &Limits) -> Result<()> {
    let sql = "delete from glossary_changes where id in (
            select id from (
                select id, row_number() over newest as place, sum(bytes) over newest - bytes as newer_bytes
                from glossary_changes where glossary_id = $1 window newest as (order by version desc)) as t
            where place > $2 or newer_bytes > $3)
        returning id";
    let most_bytes = i64::try_from(limits.max_list.as_u64()).unwrap_or(i64::MAX);
    let query = sqlx::query_scalar(sql).bind(glossary).bind(REMEMBERED_CHANGES).bind(most_bytes);
    let old: Vec<Uuid> = query.fetch_all(&mut *connection).await?;
    let sql = "delete from decisions where replaced_by = any($1) or (change_id = any($1) and status = 'unreviewed')";
    sqlx::query(sql).bind(old).execute(connection).await?;
    Ok(())
}

/// Puts the terms of one change back as they were, unless any of them has been decided since.
pub async fn undo(pool: &PgPool, glossary: Uuid, change: Uuid) -> Result<()> {
    let mut transaction = pool.begin().await?;
    advance(&mut transaction, glossary).await?;
    let forget = sqlx::query("delete from glossary_changes where glossary_id = $1 and id = $2");
    if forget.bind(glossary).bind(change).execute(&mut *transaction).await?.rows_affected() == 0 {
        return Err(
            Code::NotFound.because(format!("there is no change {change}; it may be undone already, or too old"))
        );
    }
    let overtaken =
        sqlx::query_scalar("select min(term) from decisions where change_id = $1 and replaced_by is not null");
    if let Some::<String>(term) = overtaken.bind(change).fetch_one(&mut *transaction).await? {
        return Err(Code::Conflict.because(format!("{term:?} has been decided again since; decide it anew instead")));
    }
    for sql in
        ["delete from decisions where change_id = $1", "update decisions set replaced_by = null where replaced_by = $1"]
    {
        sqlx::query(sql).bind(change).execute(&mut *transaction).await?;
    }
    recount(&mut transaction, glossary).await?;
    Ok(transaction.commit().await?)
}
