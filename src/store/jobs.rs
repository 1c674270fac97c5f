//! What users do with jobs and stored logs. Every statement names the owner, so nobody reaches
//! another's.

use chrono::{DateTime, Utc};
use sqlx::{PgConnection, PgPool, query, query_as, query_scalar, types::Json};

use super::{
    database::json,
    ids::JobId,
    record::{Job, JobRow, Kind, Request, Status, Step, Summary},
};
use crate::{
    error::{Code, Error, Result},
    options::Options,
};

pub struct NewJob {
    pub id: JobId,
    pub kind: Kind,
    pub log_id: Option<JobId>,
    pub request: Request,
}

impl NewJob {
    fn first_step(&self) -> Step {
        match self.kind {
            Kind::Read => Step::Graph,
            Kind::Mine if self.log_id.is_some() || self.request.options.spark_log.is_some() => {
                Step::Queries
            }
            Kind::Mine => Step::Pages,
        }
    }
}

/// An `Idempotency-Key`, with a hash of what was sent under it.
pub struct Idempotency {
    pub key: String,
    pub fingerprint: Vec<u8>,
}

#[derive(Debug, Clone, Copy)]
pub enum Created {
    New(JobId),
    /// The key was used before, for the same request.
    Replayed(JobId),
}

enum Origin<'a> {
    Submitted(Option<&'a Idempotency>),
    /// The reading of a log that was uploaded with a job. The key and the webhook are the job's
    /// alone.
    CameWithJob,
}

fn not_found(kind: Kind, id: JobId) -> Error {
    Code::NotFound.because(format!(
        "there is no {} {id}",
        if kind == Kind::Mine { "job" } else { "log" }
    ))
}

pub async fn check_room(connection: &mut PgConnection, max_queued: u32) -> Result<()> {
    let queued = query_scalar!(
        r#"select count(*) as "queued!" from jobs where status = 'queued' and not is_implicit"#
    )
    .fetch_one(connection)
    .await?;
    if queued >= i64::from(max_queued) {
        return Err(Code::QueueFull.because(format!(
            "{max_queued} jobs are waiting; try again later (--max-queued)"
        )));
    }
    Ok(())
}

/// Queues `job`, and before it the reading of the log that came with it, if one did.
pub async fn create(
    pool: &PgPool,
    owner: &str,
    job: &NewJob,
    log: Option<&NewJob>,
    idempotency: Option<&Idempotency>,
    max_queued: u32,
) -> Result<Created> {
    let mut transaction = pool.begin().await?;
    // One submission at a time, so that neither the queue's limit nor a key can be raced.
    query!("select pg_advisory_xact_lock(hashtext('termsift submit'))")
        .execute(&mut *transaction)
        .await?;
    if let Some(idempotency) = idempotency
        && let Some(earlier) = sent_before(&mut transaction, owner, job.kind, idempotency).await?
    {
        return Ok(Created::Replayed(earlier));
    }
    check_room(&mut transaction, max_queued).await?;
    if let Some(stored_log) = job.request.options.log_id {
        hold_log(&mut transaction, owner, stored_log.into()).await?;
    }
    if let Some(log) = log {
        insert(&mut transaction, owner, log, Origin::CameWithJob).await?;
    }
    insert(&mut transaction, owner, job, Origin::Submitted(idempotency)).await?;
    transaction.commit().await?;
    Ok(Created::New(job.id))
}

/// The job that was sent under the same key, if any. Fails if that was another request.
async fn sent_before(
    connection: &mut PgConnection,
    owner: &str,
    kind: Kind,
    idempotency: &Idempotency,
) -> Result<Option<JobId>> {
    let earlier = query!(
        r#"select id as "id: JobId", fingerprint = $4 as "is_same!" from jobs
        where owner = $1 and kind = $2 and idempotency_key = $3"#,
        owner,
        kind as Kind,
        idempotency.key,
        idempotency.fingerprint,
    )
    .fetch_optional(connection)
    .await?;
    match earlier {
        None => Ok(None),
        Some(earlier) if earlier.is_same => Ok(Some(earlier.id)),
        Some(_) => {
            Err(Code::InvalidOptions
                .because("this Idempotency-Key was used for a different request"))
        }
    }
}

/// Checks that a stored log can be used, and keeps it from being deleted until the transaction
/// ends.
async fn hold_log(connection: &mut PgConnection, owner: &str, id: JobId) -> Result<()> {
    let status = query_scalar!(
        r#"select status as "status: Status" from jobs
        where id = $1 and owner = $2 and kind = 'read' for key share"#,
        id.uuid(),
        owner,
    )
    .fetch_optional(connection)
    .await?;
    match status {
        None => Err(not_found(Kind::Read, id)),
        Some(Status::Failed) => {
            Err(Code::Conflict.because(format!("the log {id} could not be read")))
        }
        Some(_) => Ok(()),
    }
}

/// Adds a job's row, and takes over its folder of uploads.
async fn insert(
    connection: &mut PgConnection,
    owner: &str,
    job: &NewJob,
    origin: Origin<'_>,
) -> Result<()> {
    let shown = job.request.options.for_display();
    let is_implicit = matches!(origin, Origin::CameWithJob);
    let idempotency = match origin {
        Origin::Submitted(idempotency) => idempotency,
        Origin::CameWithJob => None,
    };
    let inserted = query!(
        "with claimed as (delete from loose_uploads where id = $1 and expires_at > now() returning id)
        insert into jobs (id, kind, owner, step, log_id, is_implicit, request, options, has_uploads,
            idempotency_key, fingerprint, webhook_url)
        select $1, $2, $3, $4, $5, $6, $7::text::json, $8::text::json, $9, $10, $11, $12
        where not $9 or exists (select from claimed)",
        job.id.uuid(),
        job.kind as Kind,
        owner,
        job.first_step() as Step,
        job.log_id.map(JobId::uuid),
        is_implicit,
        json(&job.request),
        json(&shown),
        !job.request.uploads.is_empty(),
        idempotency.map(|idempotency| idempotency.key.as_str()),
        idempotency.map(|idempotency| idempotency.fingerprint.as_slice()),
        shown.webhook_url.as_deref().filter(|_| !is_implicit),
    )
    .execute(connection)
    .await?;
    if inserted.rows_affected() == 0 {
        return Err(Code::Unavailable
            .because("the upload was given up while the database was away; send it again"));
    }
    Ok(())
}

pub async fn get(pool: &PgPool, owner: &str, kind: Kind, id: JobId) -> Result<Job> {
    let row = query_as!(
        JobRow,
        r#"select id as "id!", log_id as "log_id: JobId",
            status as "status!: Status", step as "step!: Step", done as "done!", total, seconds_left,
            options as "options!: Json<Options>", summary as "summary!: Json<Summary>",
            log_summary as "log_summary: Json<Summary>", error as "error: Json<Error>",
            created_at as "created_at!", started_at, finished_at
        from job_views where id = $1 and owner = $2 and kind = $3"#,
        id.uuid(),
        owner,
        kind as Kind,
    )
    .fetch_optional(pool)
    .await?;
    row.map(Job::from).ok_or_else(|| not_found(kind, id))
}

/// Where a job stands, without the cost of its reports.
pub async fn state(pool: &PgPool, owner: &str, id: JobId) -> Result<(Status, Step)> {
    let row = query!(
        r#"select status as "status!: Status", step as "step!: Step" from job_views
        where id = $1 and owner = $2 and kind = 'mine'"#,
        id.uuid(),
        owner,
    )
    .fetch_optional(pool)
    .await?;
    row.map(|row| (row.status, row.step))
        .ok_or_else(|| not_found(Kind::Mine, id))
}

#[derive(Debug, Default)]
pub struct Filter {
    pub status: Option<Status>,
    pub log_id: Option<JobId>,
    pub created_after: Option<DateTime<Utc>>,
    pub created_before: Option<DateTime<Utc>>,
}

/// A page of jobs, newest first, and how many there are in all.
pub async fn list(
    pool: &PgPool,
    owner: &str,
    kind: Kind,
    filter: &Filter,
    offset: u32,
    limit: u32,
) -> Result<(Vec<Job>, u64)> {
    let page = query!(
        r#"select (array_agg(id order by created_at desc, id))[$7::integer + 1 : $7 + $8::integer] as ids,
            count(*) as "total!"
        from job_views
        where owner = $1 and kind = $2
            and ($3::text is null or status = $3) and ($4::uuid is null or log_id = $4)
            and created_at > coalesce($5, '-infinity'::timestamptz)
            and created_at < coalesce($6, 'infinity'::timestamptz)"#,
        owner,
        kind as Kind,
        filter.status as Option<Status>,
        filter.log_id.map(JobId::uuid),
        filter.created_after,
        filter.created_before,
        offset.min(1 << 30) as i32,
        limit as i32,
    )
    .fetch_one(pool)
    .await?;
    let ids = page.ids.unwrap_or_default();
    let rows = query_as!(
        JobRow,
        r#"select id as "id!", log_id as "log_id: JobId",
            status as "status!: Status", step as "step!: Step", done as "done!", total, seconds_left,
            options as "options!: Json<Options>", summary as "summary!: Json<Summary>",
            log_summary as "log_summary: Json<Summary>", error as "error: Json<Error>",
            created_at as "created_at!", started_at, finished_at
        from job_views where id = any($1) order by created_at desc, id"#,
        &ids,
    )
    .fetch_all(pool)
    .await?;
    Ok((rows.into_iter().map(Job::from).collect(), page.total as u64))
}

/// Takes the lease away, which stops the worker at its next heartbeat. Returns whether the job was
/// unfinished.
pub async fn cancel(pool: &PgPool, owner: &str, kind: Kind, id: JobId) -> Result<bool> {
    let cancelled = query!(
        "update jobs set status = 'cancelled', lease = null, finished_at = now(), seconds_left = null
        where id = $1 and owner = $2 and kind = $3 and status in ('queued', 'running')",
        id.uuid(),
        owner,
        kind as Kind,
    )
    .execute(pool)
    .await?;
    Ok(cancelled.rows_affected() > 0)
}

/// Queues a failed or cancelled job again, from the step at which it stopped.
pub async fn retry(pool: &PgPool, owner: &str, id: JobId) -> Result<()> {
    let mut transaction = pool.begin().await?;
    let job = query!(
        r#"select j.status as "status!: Status", j.options as "options!: Json<Options>",
            j.step = 'queries' and coalesce(l.status = 'failed' and not l.has_uploads, true) as "lacks_log!"
        from jobs j left join jobs l on l.id = j.log_id
        where j.id = $1 and j.owner = $2 and j.kind = 'mine' for no key update of j"#,
        id.uuid(),
        owner,
    )
    .fetch_optional(&mut *transaction)
    .await?
    .ok_or_else(|| not_found(Kind::Mine, id))?;
    if !matches!(job.status, Status::Failed | Status::Cancelled) {
        return Err(Code::Conflict.because("only a failed or cancelled job can be retried"));
    }
    if job.lacks_log && job.options.spark_log.is_none() {
        return Err(Code::Conflict
            .because("the job's log was deleted or could not be read; submit a new job"));
    }
    query!(
        "update jobs
        set status = 'queued', error = null, attempts = 0, runs_alone = false, finished_at = null
        where id = $1
            or (status = 'failed' and has_uploads and id = (select log_id from jobs where id = $1))",
        id.uuid(),
    )
    .execute(&mut *transaction)
    .await?;
    Ok(transaction.commit().await?)
}

/// Deletes a job with its results, and the log that came with a job once no job uses it. Uploads
/// become loose.
pub async fn delete_job(pool: &PgPool, owner: &str, id: JobId) -> Result<()> {
    // A worker that is writing results holds the row until it learns that it must stop.
    cancel(pool, owner, Kind::Mine, id).await?;
    let mut transaction = pool.begin().await?;
    let log_id = query_scalar!(
        r#"delete from jobs where id = $1 and owner = $2 and kind = 'mine'
        returning log_id as "log_id: JobId""#,
        id.uuid(),
        owner,
    )
    .fetch_optional(&mut *transaction)
    .await?
    .ok_or_else(|| not_found(Kind::Mine, id))?;
    if let Some(log_id) = log_id {
        delete_unused_implicit_log(&mut transaction, log_id).await?;
    }
    transaction.commit().await?;
    Ok(super::crawl::forget_job(pool, id).await?)
}

async fn delete_unused_implicit_log(connection: &mut PgConnection, id: JobId) -> Result<()> {
    // The lock has a statement of its own, so that the next one sees what its last holder
    // committed.
    query!(
        "select from jobs where id = $1 and is_implicit for update",
        id.uuid()
    )
    .execute(&mut *connection)
    .await?;
    query!(
        "delete from jobs
        where id = $1 and is_implicit and not exists (select from jobs where log_id = $1)",
        id.uuid(),
    )
    .execute(connection)
    .await?;
    Ok(())
}

/// Deletes a stored log. Finished jobs that used it keep their results.
pub async fn delete_log(pool: &PgPool, owner: &str, id: JobId) -> Result<()> {
    let mut transaction = pool.begin().await?;
    query!(
        "select from jobs where id = $1 and owner = $2 and kind = 'read' for update",
        id.uuid(),
        owner
    )
    .fetch_optional(&mut *transaction)
    .await?
    .ok_or_else(|| not_found(Kind::Read, id))?;
    let deleted = query!(
        "delete from jobs
        where id = $1 and not exists (select from jobs where log_id = $1 and finished_at is null)",
        id.uuid(),
    )
    .execute(&mut *transaction)
    .await?;
    if deleted.rows_affected() == 0 {
        return Err(
            Code::Conflict.because("an unfinished job uses this log; cancel it or wait for it")
        );
    }
    Ok(transaction.commit().await?)
}

/// Jobs, and then logs that no job uses, that finished more than `seconds` ago.
pub async fn expired(pool: &PgPool, seconds: f64) -> Result<Vec<(JobId, String, Kind)>> {
    let rows = query!(
        r#"select id as "id: JobId", owner, kind as "kind: Kind" from jobs j
        where finished_at < now() - make_interval(secs => $1)
            and not exists (select from jobs where log_id = j.id)
        order by kind limit 1000"#,
        seconds,
    )
    .fetch_all(pool)
    .await?;
    Ok(rows
        .into_iter()
        .map(|row| (row.id, row.owner, row.kind))
        .collect())
}

/// How many jobs and logs are queued and running, of all owners.
pub async fn depth(pool: &PgPool) -> Result<(i64, i64)> {
    let counts = query!(
        r#"select count(*) filter (where status = 'queued') as "queued!",
            count(*) filter (where status = 'running') as "running!"
        from jobs where status in ('queued', 'running')"#
    )
    .fetch_one(pool)
    .await?;
    Ok((counts.queued, counts.running))
}
