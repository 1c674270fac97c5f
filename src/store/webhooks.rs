//! Webhook deliveries, which a trigger queues in the transaction that ends a job, and the secrets
//! that sign them.

use chrono::{DateTime, Utc};
use serde::Serialize;
use sqlx::{PgPool, query, query_as, query_scalar};
use utoipa::ToSchema;

use super::{
    ids::{DeliveryId, JobId},
    keys::random_secret,
    record::{Kind, Status},
};
use crate::error::Result;

pub struct Due {
    pub id: DeliveryId,
    pub job_id: JobId,
    pub kind: Kind,
    pub job_status: Status,
    pub owner: String,
    pub webhook_url: String,
    pub created_at: DateTime<Utc>,
    pub attempts: i32,
}

#[derive(Serialize, ToSchema)]
pub struct Delivery {
    /// The value of the `webhook-id` header.
    #[schema(value_type = Uuid)]
    pub id: DeliveryId,
    pub job_status: Status,
    pub attempts: i32,
    /// When it will be tried next. Null once it is delivered or given up.
    pub due_at: Option<DateTime<Utc>>,
    pub delivered_at: Option<DateTime<Utc>>,
    pub last_result: Option<String>,
}

/// Takes a delivery that is due, and puts it off for long enough to try it.
pub async fn claim(pool: &PgPool) -> Result<Option<Due>> {
    let due = query_as!(
        Due,
        r#"update webhooks w set due_at = now() + interval '30 seconds', attempts = w.attempts + 1
        from jobs j
        where j.id = w.job_id and w.id = (
            select id from webhooks where due_at <= now() order by due_at limit 1 for update skip locked)
        returning w.id, job_id, kind as "kind: Kind", job_status as "job_status: Status", owner,
            webhook_url as "webhook_url!", w.created_at, w.attempts"#
    );
    Ok(due.fetch_optional(pool).await?)
}

pub async fn record(
    pool: &PgPool,
    id: DeliveryId,
    result: &str,
    delivered: bool,
    retry_in_seconds: Option<f64>,
) -> Result<()> {
    query!(
        "update webhooks set last_result = $2, delivered_at = case when $3 then now() end,
            due_at = now() + make_interval(secs => $4)
        where id = $1",
        id.uuid(),
        result,
        delivered,
        retry_in_seconds,
    )
    .execute(pool)
    .await?;
    Ok(())
}

pub async fn of_job(pool: &PgPool, job: JobId) -> Result<Vec<Delivery>> {
    let deliveries = query_as!(
        Delivery,
        r#"select id, job_status as "job_status: Status", attempts, due_at, delivered_at, last_result
        from webhooks where job_id = $1 order by created_at"#,
        job.uuid(),
    );
    Ok(deliveries.fetch_all(pool).await?)
}

/// An owner's secret, which is made when it is first needed.
pub async fn secret(pool: &PgPool, owner: &str) -> Result<Vec<u8>> {
    let fresh = random_secret()?;
    let secret = query_scalar!(
        "insert into webhook_secrets values ($1, $2)
        on conflict (owner) do update set owner = $1 returning secret",
        owner,
        fresh.as_slice(),
    );
    Ok(secret.fetch_one(pool).await?)
}
