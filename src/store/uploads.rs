//! Which folders of uploads are needed. A job's folder is listed in `loose_uploads` from before its
//! first byte until the job takes it over, and again once the job lets it go, so that no crash can
//! leave a file that nothing knows of.

use sqlx::{PgPool, query, query_scalar};

use super::{ids::JobId, objects::Storage};
use crate::error::Result;

/// How long a folder is kept for an upload that has gone quiet, as when its server was killed.
pub const HOLD_SECONDS: f64 = 30.0;

/// Removes the folders that no job needs.
pub async fn sweep(pool: &PgPool, storage: &Storage) -> Result<()> {
    // A log that a retry might have read is not kept for ever.
    query!(
        "update jobs set has_uploads = false
        where kind = 'read' and has_uploads and finished_at < now() - interval '1 day'"
    )
    .execute(pool)
    .await?;
    // An expired hold cannot be renewed or taken over, so nothing can come to need these.
    let expired =
        query_scalar!(r#"select id as "id: JobId" from loose_uploads where expires_at <= now()"#)
            .fetch_all(pool)
            .await?;
    for id in expired {
        storage.remove(id).await?;
        query!("delete from loose_uploads where id = $1", id.uuid())
            .execute(pool)
            .await?;
    }
    Ok(())
}

/// Starts a hold on folders that are about to be written.
pub async fn hold(pool: &PgPool, ids: &[JobId]) -> Result<()> {
    query!(
        "insert into loose_uploads select unnest($1::uuid[]), now() + make_interval(secs => $2)",
        ids as &[JobId],
        HOLD_SECONDS
    )
    .execute(pool)
    .await?;
    Ok(())
}

/// Makes the holds that are still alive end in `seconds`.
pub async fn extend(pool: &PgPool, ids: &[JobId], seconds: f64) -> Result<()> {
    query!(
        "update loose_uploads set expires_at = now() + make_interval(secs => $2)
        where id = any($1) and expires_at > now()",
        ids as &[JobId],
        seconds,
    )
    .execute(pool)
    .await?;
    Ok(())
}
