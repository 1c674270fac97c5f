//! What workers do with jobs. A worker holds a job by a lease that it keeps renewing. Every write
//! is fenced: it commits only if the lease is still the worker's, so one that was thought dead
//! cannot overwrite its successor.

use sqlx::{PgConnection, PgPool, Postgres, Transaction, query, query_scalar, types::Json};
use termsift_input::progress::Progress;

use super::{
    database::json,
    ids::{JobId, LeaseToken},
    record::{Kind, Request, Step, Summary},
};
use crate::error::{Code, Error, Result};

/// How long a worker may be silent before its job is given to another.
pub const LEASE_SECONDS: f64 = 8.0;

pub struct Claimed {
    pub lease: Lease,
    pub kind: Kind,
    pub owner: String,
    pub step: Step,
    pub log_id: Option<JobId>,
    pub attempts: i32,
    pub runs_alone: bool,
    pub request: Request,
    pub summary: Summary,
}

#[derive(Debug, Clone, Copy)]
pub struct Lease {
    pub job: JobId,
    token: LeaseToken,
}

/// Takes the oldest job that is waiting or abandoned, and whose log has been read. With `of_log`,
/// only a job on that log.
pub async fn claim(pool: &PgPool, of_log: Option<JobId>) -> Result<Option<Claimed>> {
    let token = LeaseToken::random();
    let row = query!(
        r#"update jobs
        set status = 'running', lease = $1, lease_expires_at = now() + make_interval(secs => $2),
            started_at = coalesce(started_at, now())
        where id = (
            select id from jobs j
            where (status = 'queued' or (status = 'running' and lease_expires_at < now()))
                and ($3::uuid is null or log_id = $3)
                and not exists (select from jobs l where l.id = j.log_id and l.finished_at is null)
            order by created_at limit 1 for no key update skip locked
        )
        returning id as "id: JobId", kind as "kind: Kind", owner, step as "step: Step",
            log_id as "log_id: JobId", attempts, runs_alone,
            request as "request: Json<Request>", summary as "summary: Json<Summary>""#,
        token.uuid(),
        LEASE_SECONDS,
        of_log.map(JobId::uuid),
    )
    .fetch_optional(pool)
    .await?;
    Ok(row.map(|row| Claimed {
        lease: Lease { job: row.id, token },
        kind: row.kind,
        owner: row.owner,
        step: row.step,
        log_id: row.log_id,
        attempts: row.attempts,
        runs_alone: row.runs_alone,
        request: row.request.0,
        summary: row.summary.0,
    }))
}

/// Why a log cannot be used, if it cannot.
pub async fn log_error(pool: &PgPool, log_id: JobId) -> Result<Option<Error>> {
    let error = query_scalar!(
        r#"select error as "error: Json<Error>" from jobs where id = $1"#,
        log_id.uuid()
    )
    .fetch_optional(pool)
    .await?;
    Ok(error.flatten().map(|Json(error)| error))
}

/// Opens the transaction in which a step's results are written. If its worker freezes, Postgres
/// ends it.
pub async fn begin(pool: &PgPool) -> Result<Transaction<'static, Postgres>> {
    Ok(pool
        .begin_with("begin; set local idle_in_transaction_session_timeout = '8s'")
        .await?)
}

/// Waits for `work`, while showing Postgres that the transaction's worker has not frozen.
pub async fn awaiting<T>(results: &mut PgConnection, work: impl Future<Output = T>) -> Result<T> {
    let mut work = std::pin::pin!(work);
    loop {
        match tokio::time::timeout(std::time::Duration::from_secs(2), &mut work).await {
            Ok(outcome) => return Ok(outcome),
            Err(_) => _ = query!("select").execute(&mut *results).await?,
        }
    }
}

fn held(rows_affected: u64) -> Result<()> {
    if rows_affected == 0 {
        Err(Code::Cancelled.because("the job was taken from this worker"))
    } else {
        Ok(())
    }
}

impl Lease {
    /// Extends the lease and publishes progress. Fails with `Code::Cancelled` if the lease is gone.
    pub async fn renew(self, pool: &PgPool, progress: &Progress) -> Result<()> {
        let (done, total) = progress.position();
        let updated = query!(
            "update jobs set lease_expires_at = now() + make_interval(secs => $3),
                done = $4, total = $5, seconds_left = $6
            where id = $1 and lease = $2",
            self.job.uuid(),
            self.token.uuid(),
            LEASE_SECONDS,
            done as i64,
            total.map(|total| total as i64),
            progress.seconds_left().map(|left| left as i64),
        )
        .execute(pool)
        .await?;
        held(updated.rows_affected())
    }

    /// Counts an attempt before the work starts, since a worker that dies cannot count it
    /// afterwards.
    pub async fn count_attempt(self, pool: &PgPool) -> Result<()> {
        let updated = query!(
            "update jobs set attempts = attempts + 1 where id = $1 and lease = $2",
            self.job.uuid(),
            self.token.uuid()
        )
        .execute(pool)
        .await?;
        held(updated.rows_affected())
    }

    /// Commits a step's results, and moves the job on to `next`.
    pub async fn finish_step(
        self,
        mut results: Transaction<'_, Postgres>,
        next: Step,
        summary: &Summary,
    ) -> Result<()> {
        let is_last = next == Step::Done;
        let updated = query!(
            "update jobs set step = $3, summary = $4::text::json,
                attempts = 1, done = 0, total = null, seconds_left = null,
                status = case when $5 then 'succeeded' else status end,
                finished_at = case when $5 then clock_timestamp() end,
                lease = case when not $5 then lease end,
                has_uploads = has_uploads and kind = 'mine'
            where id = $1 and lease = $2",
            self.job.uuid(),
            self.token.uuid(),
            next as Step,
            json(summary),
            is_last,
        )
        .execute(&mut *results)
        .await?;
        held(updated.rows_affected())?;
        Ok(results.commit().await?)
    }

    /// A raw log is let go unless a retry could read it.
    pub async fn fail(self, pool: &PgPool, error: &Error, summary: &Summary) -> Result<()> {
        let may_pass = error.code.status() >= 500;
        query!(
            "update jobs set status = 'failed', error = $3::text::json, summary = $4::text::json,
                lease = null, finished_at = now(), seconds_left = null,
                has_uploads = has_uploads and (kind = 'mine' or $5)
            where id = $1 and lease = $2",
            self.job.uuid(),
            self.token.uuid(),
            json(error),
            json(summary),
            may_pass,
        )
        .execute(pool)
        .await?;
        Ok(())
    }

    /// Returns the job to the queue if it is still this worker's. Either way the worker is alive,
    /// so the attempt that it counted at `step` is taken back.
    pub async fn hand_back(
        self,
        pool: &PgPool,
        counted_at: Option<Step>,
        runs_alone: bool,
    ) -> Result<()> {
        query!(
            "update jobs set attempts = greatest(attempts - coalesce((step = $3)::integer, 0), 0),
                runs_alone = runs_alone or $4,
                status = case when lease = $2 then 'queued' else status end,
                lease = nullif(lease, $2)
            where id = $1 and finished_at is null",
            self.job.uuid(),
            self.token.uuid(),
            counted_at as Option<Step>,
            runs_alone,
        )
        .execute(pool)
        .await?;
        Ok(())
    }
}
