//! What evaluating a job needs: its ranking, and its sweep of α.

use sqlx::{PgConnection, PgPool, types::Json};
use uuid::Uuid;

use super::database::json;
use crate::{error::Result, pipeline::SweepPoint};

/// The job's folded terms, best first.
pub async fn ranking(pool: &PgPool, job: Uuid) -> Result<Vec<String>> {
    Ok(sqlx::query_scalar("select key from terms where job_id = $1 order by rank").bind(job).fetch_all(pool).await?)
}

pub async fn save_sweep(connection: &mut PgConnection, job: Uuid, points: &[SweepPoint]) -> Result<()> {
    let sql = "insert into sweeps values ($1, $2::json) on conflict (job_id) do update set points = excluded.points";
    sqlx::query(sql).bind(job).bind(json(&points)).execute(connection).await?;
    Ok(())
}

pub async fn sweep(pool: &PgPool, job: Uuid) -> Result<Option<Vec<SweepPoint>>> {
    let query = sqlx::query_scalar::<_, Json<Vec<SweepPoint>>>("select points from sweeps where job_id = $1");
    Ok(query.bind(job).fetch_optional(pool).await?.map(|points| points.0))
}
