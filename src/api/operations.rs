//! Probes, metrics, and the secret that signs an owner's webhooks.

use axum::{Json, extract::State, http::header, response::IntoResponse};
use base64::{Engine, prelude::BASE64_STANDARD};
use serde::Serialize;
use utoipa::ToSchema;

use super::{App, access::Owner};
use crate::{
    error::{Code, Result},
    store::{self, jobs, webhooks},
};

#[derive(Serialize, ToSchema)]
pub struct Health {
    status: &'static str,
    version: &'static str,
}

/// Is the process alive?
#[utoipa::path(get, path = "/health", tag = "operations", security(()), responses((status = 200, description = "Alive", body = Health)))]
pub async fn health() -> Json<Health> {
    Json(Health {
        status: "ok",
        version: env!("CARGO_PKG_VERSION"),
    })
}

/// Can it take requests?
#[utoipa::path(get, path = "/ready", tag = "operations", security(()),
    responses((status = 200, description = "The database answers", body = Health)))]
pub async fn ready(State(app): State<App>) -> Result<Json<Health>> {
    if app.service.stopping.is_cancelled() {
        return Err(Code::Unavailable.because("the server is stopping"));
    }
    store::ping(&app.service.pool).await?;
    Ok(health().await)
}

/// Get Prometheus metrics
#[utoipa::path(get, path = "/metrics", tag = "operations",
    responses((status = 200, description = "The text exposition format", body = String, content_type = "text/plain")))]
pub async fn get_metrics(State(app): State<App>, _: Owner) -> Result<impl IntoResponse> {
    let (queued, running) = jobs::depth(&app.service.pool).await?;
    metrics::gauge!("termsift_queue_depth", "status" => "queued").set(queued as f64);
    metrics::gauge!("termsift_queue_depth", "status" => "running").set(running as f64);
    Ok((
        [(header::CONTENT_TYPE, "text/plain; version=0.0.4")],
        app.metrics.render(),
    ))
}

#[derive(Serialize, ToSchema)]
pub struct WebhookSecret {
    /// `whsec_` and the key in base64, as Standard Webhooks libraries take it.
    secret: String,
}

/// Get the secret that signs your webhooks
#[utoipa::path(get, path = "/webhook-secret", tag = "operations", responses((status = 200, description = "The secret", body = WebhookSecret)))]
pub async fn get_webhook_secret(
    State(app): State<App>,
    Owner(owner): Owner,
) -> Result<Json<WebhookSecret>> {
    let secret = webhooks::secret(&app.service.pool, &owner).await?;
    Ok(Json(WebhookSecret {
        secret: format!("whsec_{}", BASE64_STANDARD.encode(secret)),
    }))
}
