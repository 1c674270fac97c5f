//! Tells a job's `webhook_url` that it has ended, signed as the Standard Webhooks specification has
//! it.

use std::{sync::Arc, time::Duration};

use base64::{Engine, prelude::BASE64_STANDARD};
use hmac::{Hmac, KeyInit, Mac};
use serde_json::json;
use sha2::Sha256;
use tokio::task::JoinSet;
use url::Url;

use super::Service;
use crate::{
    crawl::{Refusal, check_url, guarded_client},
    error::Result,
    store::{
        record::{Kind, name_of},
        webhooks::{self, Due},
    },
};

/// Seconds before each further try: a little over a day in all.
const RETRIES: [f64; 10] = [
    1.0, 5.0, 30.0, 120.0, 600.0, 1800.0, 7200.0, 18_000.0, 36_000.0, 36_000.0,
];
const AT_ONCE: usize = 32;
const TIMEOUT: Duration = Duration::from_secs(15);

pub async fn run(service: Arc<Service>) {
    let mut changes = service.changes.subscribe();
    let mut sending = JoinSet::new();
    loop {
        while sending.try_join_next().is_some() {}
        if sending.len() < AT_ONCE
            && let Ok(Some(due)) = webhooks::claim(&service.worker_pool).await
        {
            sending.spawn(deliver(Arc::clone(&service), due));
        } else {
            changes.wait(Duration::from_secs(1), |_| true).await;
        }
    }
}

async fn deliver(service: Arc<Service>, due: Due) -> Result<()> {
    let secret = webhooks::secret(&service.worker_pool, &due.owner).await?;
    let answer = send(&service, &due, &secret).await;
    let delivered = answer.as_ref().is_ok_and(|status| status.is_success());
    let is_over = delivered || answer == Ok(reqwest::StatusCode::GONE);
    let retry_in = RETRIES
        .get(due.attempts as usize - 1)
        .copied()
        .filter(|_| !is_over);
    metrics::counter!("termsift_webhooks_total", "outcome" => if delivered { "delivered" } else { "failed" })
        .increment(1);
    let result = answer.map_or_else(|cause| cause, |status| format!("HTTP {}", status.as_u16()));
    webhooks::record(&service.worker_pool, due.id, &result, delivered, retry_in).await
}

async fn send(service: &Service, due: &Due, secret: &[u8]) -> Result<reqwest::StatusCode, String> {
    let networks = &service.settings.webhook_networks;
    let url = Url::parse(&due.webhook_url).map_err(|error| error.to_string())?;
    check_url(&url, networks).map_err(refused)?;
    let event = format!(
        "{}.{}",
        if due.kind == Kind::Mine { "job" } else { "log" },
        name_of(due.job_status)
    );
    let body = json!({"type": event, "timestamp": due.created_at, "data": {"id": due.job_id, "status": due.job_status}});
    let id = due.id.to_string();
    let now = chrono::Utc::now().timestamp();
    let body = body.to_string();
    let client = guarded_client(networks)
        .timeout(TIMEOUT)
        .build()
        .map_err(|error| error.to_string())?;
    let request = client
        .post(url)
        .header("content-type", "application/json")
        .header("webhook-timestamp", now);
    let request = request
        .header("webhook-signature", signature(secret, &id, now, &body))
        .header("webhook-id", id);
    request
        .body(body)
        .send()
        .await
        .map(|response| response.status())
        .map_err(|error| {
            if let Some(refusal) = Refusal::behind(&error) {
                return refused(refusal);
            }
            let causes = std::iter::successors(Some(&error as &dyn std::error::Error), |&cause| {
                cause.source()
            });
            causes
                .skip(1)
                .last()
                .map_or("the request failed".into(), ToString::to_string)
        })
}

fn refused(refusal: Refusal) -> String {
    let remedy = refusal
        .remedy()
        .map(|network| format!("; the operator can add {network} to --webhook-networks"));
    format!("webhook_url is {refusal}{}", remedy.unwrap_or_default())
}

fn signature(secret: &[u8], id: &str, timestamp: i64, body: &str) -> String {
    let mac = Hmac::<Sha256>::new_from_slice(secret).expect("HMAC takes a key of any length");
    format!(
        "v1,{}",
        BASE64_STANDARD.encode(
            mac.chain_update(format!("{id}.{timestamp}.{body}"))
                .finalize()
                .into_bytes()
        )
    )
}
