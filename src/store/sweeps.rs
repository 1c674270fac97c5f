//! A job's sweep of α.

use sqlx::{PgConnection, PgPool, types::Json};
use uuid::Uuid;

use super::database::json;
use crate::{error::Result, pipeline::SweepPoint};

pub async fn save(connection: &mut PgConnection, job: Uuid, points: &[SweepPoint]) -> Result<()> {
    let sql = "insert into sweeps values ($1, $2::json) on conflict (job_id) do update set points = excluded.points";
    sqlx::query(sql).bind(job).bind(json(&points)).execute(connection).await?;
    Ok(())
}

pub async fn load(pool: &PgPool, job: Uuid) -> Result<Option<Vec<SweepPoint>>> {
    let query = sqlx::query_scalar::<_, Json<Vec<SweepPoint>>>("select points from sweeps where job_id = $1");
    Ok(query.bind(job).fetch_optional(pool).await?.map(|points| points.0))
}
