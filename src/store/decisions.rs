//! A glossary's decisions. A change adds a row for each of its terms and marks the row that it
//! replaces, so reviewers meet only where they decide the same term, and an undo is the removal of
//! a change's rows.

use std::collections::BTreeMap;

use chrono::{DateTime, Utc};
use hashbrown::HashMap;
use serde::Serialize;
use sqlx::{FromRow, PgConnection, PgPool, query, query_as, query_scalar};
use termsift_glossary::{
    decision::{Decision, Proposal, Verdict},
    listing::Selection,
};
use termsift_input::limits::{Limits, exceeded};
use termsift_language::fold::fold_term;
use utoipa::ToSchema;

use super::{
    glossaries::gone,
    ids::{ChangeId, GlossaryId},
    results::Range,
};
use crate::error::{Code, Result};

/// How many changes can be undone, unless together they are larger than a glossary may be.
const REMEMBERED_CHANGES: i64 = 1000;
/// What a row takes besides its text.
const ROW_BYTES: i32 = 100;

/// One request's decisions.
#[derive(Debug, Clone, Serialize, ToSchema)]
pub struct Change {
    /// Undoes the change.
    #[schema(value_type = Uuid)]
    pub id: ChangeId,
    /// How many terms it decided.
    pub terms: i64,
    pub created_at: DateTime<Utc>,
}

#[derive(Debug, Clone, Serialize, ToSchema)]
pub struct GlossaryTerm {
    #[serde(flatten)]
    pub decision: Decision,
    /// The change that made this decision.
    #[schema(value_type = Uuid)]
    pub change_id: ChangeId,
    pub decided_at: DateTime<Utc>,
}

#[derive(FromRow)]
struct DecisionRow {
    key: String,
    term: String,
    status: String,
    variants: Vec<String>,
    note: String,
    change_id: ChangeId,
    decided_at: DateTime<Utc>,
}

impl DecisionRow {
    fn into_term(self) -> Result<GlossaryTerm> {
        let decision = Decision {
            term: self.term,
            status: verdict(&self.status)?,
            variants: self.variants,
            note: self.note,
        };
        Ok(GlossaryTerm {
            decision,
            change_id: self.change_id,
            decided_at: self.decided_at,
        })
    }
}

/// What the decisions in force come to.
struct Size {
    terms: i64,
    bytes: i64,
}

fn verdict(status: &str) -> sqlx::Result<Verdict> {
    Verdict::named(status).ok_or_else(|| sqlx::Error::Decode("an unknown status".into()))
}

fn statuses(selection: Selection) -> Vec<String> {
    [Verdict::Accepted, Verdict::Rejected]
        .into_iter()
        .filter(|&status| selection.holds(status))
        .map(|status| status.name().to_owned())
        .collect()
}

/// The decisions in force, in the order of their folded terms.
pub async fn all(
    pool: &PgPool,
    glossary: GlossaryId,
    selection: Selection,
) -> Result<Vec<Decision>> {
    let decisions = query!(
        "select term, status, variants, note from decisions
        where glossary_id = $1 and replaced_by is null and status = any($2)
        order by key",
        glossary.uuid(),
        &statuses(selection),
    )
    .try_map(|row| {
        Ok(Decision {
            term: row.term,
            status: verdict(&row.status)?,
            variants: row.variants,
            note: row.note,
        })
    });
    Ok(decisions.fetch_all(pool).await?)
}

/// Some of the decisions in force, newest first, and how many match.
pub async fn page(
    pool: &PgPool,
    glossary: GlossaryId,
    selection: Selection,
    search: &str,
    range: Range,
) -> Result<(Vec<GlossaryTerm>, i64)> {
    let statuses = statuses(selection);
    let search = fold_term(search);
    let rows = query_as!(
        DecisionRow,
        "select key, term, status, variants, note, change_id, decided_at from decisions
        where glossary_id = $1 and replaced_by is null and status = any($2) and strpos(key, $3) > 0
        order by version desc, key offset $4 limit $5",
        glossary.uuid(),
        &statuses,
        search,
        i64::from(range.offset),
        i64::from(range.top),
    )
    .fetch_all(pool)
    .await?;
    let total = query_scalar!(
        r#"select count(*) as "total!" from decisions
        where glossary_id = $1 and replaced_by is null and status = any($2) and strpos(key, $3) > 0"#,
        glossary.uuid(),
        &statuses,
        search,
    )
    .fetch_one(pool)
    .await?;
    let terms = rows
        .into_iter()
        .map(DecisionRow::into_term)
        .collect::<Result<_>>()?;
    Ok((terms, total))
}

/// The remembered decisions on one term, newest first.
pub async fn history(pool: &PgPool, glossary: GlossaryId, term: &str) -> Result<Vec<GlossaryTerm>> {
    let rows = query_as!(
        DecisionRow,
        "select key, term, status, variants, note, change_id, decided_at from decisions
        where glossary_id = $1 and key = $2 order by version desc",
        glossary.uuid(),
        fold_term(term),
    )
    .fetch_all(pool)
    .await?;
    rows.into_iter().map(DecisionRow::into_term).collect()
}

/// The changes that have not been undone or forgotten, newest first.
pub async fn changes(pool: &PgPool, glossary: GlossaryId) -> Result<Vec<Change>> {
    let changes = query_as!(
        Change,
        "select id, terms, created_at from glossary_changes
        where glossary_id = $1 order by version desc",
        glossary.uuid(),
    );
    Ok(changes.fetch_all(pool).await?)
}

/// Locks the glossary for the rest of the transaction, and returns its new version.
async fn advance(connection: &mut PgConnection, glossary: GlossaryId) -> Result<i64> {
    let version = query_scalar!(
        "update glossaries set version = version + 1, updated_at = clock_timestamp()
        where id = $1 returning version",
        glossary.uuid(),
    );
    version.fetch_optional(connection).await?.ok_or_else(gone)
}

/// Brings the glossary's counts up to date.
async fn recount(connection: &mut PgConnection, glossary: GlossaryId) -> Result<Size> {
    let size = query_as!(
        Size,
        r#"update glossaries set accepted = now.accepted, rejected = now.terms - now.accepted
        from (select count(*) as terms, count(*) filter (where status = 'accepted') as accepted,
                coalesce(sum(bytes), 0) as bytes
            from decisions
            where glossary_id = $1 and replaced_by is null and status <> 'unreviewed') as now
        where id = $1 returning now.terms as "terms!", now.bytes as "bytes!""#,
        glossary.uuid(),
    );
    Ok(size.fetch_one(connection).await?)
}

/// Makes all of the decisions or none. `proposals` are by their folded terms.
pub async fn decide(
    pool: &PgPool,
    glossary: GlossaryId,
    proposals: BTreeMap<String, Proposal>,
    limits: &Limits,
) -> Result<Change> {
    check_terms(proposals.len(), limits)?;
    let id = ChangeId::random();
    let (keys, proposals): (Vec<String>, Vec<Proposal>) = proposals.into_iter().unzip();

    let mut transaction = pool.begin().await?;
    let version = advance(&mut transaction, glossary).await?;
    let earlier = mark_replaced(&mut transaction, glossary, &keys, id).await?;
    let decisions: Vec<Decision> = proposals
        .into_iter()
        .zip(&keys)
        .map(|(proposal, key)| proposal.over(earlier.get(key)))
        .collect();
    let change = insert_change(&mut transaction, glossary, id, version, &keys, &decisions).await?;
    let size = recount(&mut transaction, glossary).await?;
    // A glossary that is past a limit which has since been lowered can still be made smaller.
    if decisions
        .iter()
        .any(|decision| decision.status != Verdict::Unreviewed)
    {
        check_size(&size, limits)?;
    }
    forget_old_changes(&mut transaction, glossary, limits).await?;
    transaction.commit().await?;
    Ok(change)
}

fn check_terms(terms: usize, limits: &Limits) -> Result<()> {
    if terms > limits.max_seeds {
        return Err(exceeded(
            "the number of terms in a glossary",
            limits.max_seeds,
            "--max-seeds",
        )
        .into());
    }
    Ok(())
}

fn check_size(size: &Size, limits: &Limits) -> Result<()> {
    check_terms(size.terms as usize, limits)?;
    if size.bytes as u64 > limits.max_list.as_u64() {
        return Err(exceeded("the size of the glossary", limits.max_list, "--max-list").into());
    }
    Ok(())
}

/// Marks the decisions in force on `keys` as replaced by `change`, and returns them by key.
async fn mark_replaced(
    connection: &mut PgConnection,
    glossary: GlossaryId,
    keys: &[String],
    change: ChangeId,
) -> Result<HashMap<String, Decision>> {
    // A plan kept from single decisions would compare every row with every key, and the macros
    // always keep the plan.
    let rows: Vec<DecisionRow> = query_as(
        "update decisions set replaced_by = $3
        where glossary_id = $1 and replaced_by is null and key = any($2)
        returning key, term, status, variants, note, change_id, decided_at",
    )
    .persistent(false)
    .bind(glossary)
    .bind(keys)
    .bind(change)
    .fetch_all(connection)
    .await?;
    rows.into_iter()
        .map(|row| Ok((row.key.clone(), row.into_term()?.decision)))
        .collect()
}

/// Adds a change with its decisions, one for each of `keys`.
async fn insert_change(
    connection: &mut PgConnection,
    glossary: GlossaryId,
    id: ChangeId,
    version: i64,
    keys: &[String],
    decisions: &[Decision],
) -> Result<Change> {
    let column = |cell: fn(&Decision) -> String| decisions.iter().map(cell).collect::<Vec<_>>();
    let change = query_as!(
        Change,
        "with added as (
            insert into decisions
            select $1, key, $2, null, term, status, string_to_array(variants, E'\\n'), note,
                $4 + octet_length(key || term || variants || note), $3, now()
            from unnest($5::text[], $6::text[], $7::text[], $8::text[], $9::text[])
                as t (key, term, status, variants, note)
            returning bytes)
        insert into glossary_changes select $2, $1, $3, count(*), coalesce(sum(bytes), 0) from added
        returning id, terms, created_at",
        glossary.uuid(),
        id.uuid(),
        version,
        ROW_BYTES,
        keys,
        &column(|decision| decision.term.clone()),
        &column(|decision| decision.status.name().into()),
        &column(|decision| decision.variants.join("\n")),
        &column(|decision| decision.note.clone()),
    );
    Ok(change.fetch_one(connection).await?)
}

async fn forget_old_changes(
    connection: &mut PgConnection,
    glossary: GlossaryId,
    limits: &Limits,
) -> Result<()> {
    let most_bytes = i64::try_from(limits.max_list.as_u64()).unwrap_or(i64::MAX);
    let forgotten = query_scalar!(
        "delete from glossary_changes where id in (
            select id from (
                select id, row_number() over newest as place,
                    sum(bytes) over newest - bytes as newer_bytes
                from glossary_changes where glossary_id = $1
                window newest as (order by version desc)) as t
            where place > $2 or newer_bytes > $3::bigint)
        returning id",
        glossary.uuid(),
        REMEMBERED_CHANGES,
        most_bytes,
    )
    .fetch_all(&mut *connection)
    .await?;
    query!(
        "delete from decisions
        where replaced_by = any($1) or (change_id = any($1) and status = 'unreviewed')",
        &forgotten,
    )
    .execute(connection)
    .await?;
    Ok(())
}

/// Puts the terms of one change back as they were, unless any of them has been decided since.
pub async fn undo(pool: &PgPool, glossary: GlossaryId, change: ChangeId) -> Result<()> {
    let mut transaction = pool.begin().await?;
    advance(&mut transaction, glossary).await?;
    let deleted = query!(
        "delete from glossary_changes where glossary_id = $1 and id = $2",
        glossary.uuid(),
        change.uuid()
    )
    .execute(&mut *transaction)
    .await?;
    if deleted.rows_affected() == 0 {
        return Err(Code::NotFound.because(format!(
            "there is no change {change}; it may be undone already, or too old"
        )));
    }
    let overtaken = query_scalar!(
        "select min(term) from decisions where change_id = $1 and replaced_by is not null",
        change.uuid()
    )
    .fetch_one(&mut *transaction)
    .await?;
    if let Some(term) = overtaken {
        return Err(Code::Conflict.because(format!(
            "{term:?} has been decided again since; decide it anew instead"
        )));
    }
    query!("delete from decisions where change_id = $1", change.uuid())
        .execute(&mut *transaction)
        .await?;
    query!(
        "update decisions set replaced_by = null where replaced_by = $1",
        change.uuid()
    )
    .execute(&mut *transaction)
    .await?;
    recount(&mut transaction, glossary).await?;
    Ok(transaction.commit().await?)
}
