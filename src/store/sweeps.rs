//! A job's sweep of α.

use sqlx::{PgConnection, PgPool, query, query_scalar, types::Json};
use termsift_mine::SweepPoint;

use super::{database::json, ids::JobId};
use crate::error::Result;

pub async fn save(connection: &mut PgConnection, job: JobId, points: &[SweepPoint]) -> Result<()> {
    query!(
        "insert into sweeps values ($1, $2::text::json)
        on conflict (job_id) do update set points = excluded.points",
        job.uuid(),
        json(&points),
    )
    .execute(connection)
    .await?;
    Ok(())
}

pub async fn load(pool: &PgPool, job: JobId) -> Result<Option<Vec<SweepPoint>>> {
    let points = query_scalar!(
        r#"select points as "points: Json<Vec<SweepPoint>>" from sweeps where job_id = $1"#,
        job.uuid()
    )
    .fetch_optional(pool)
    .await?;
    Ok(points.map(|Json(points)| points))
}
