//! The routes, and what wraps every request: an id, a log line, metrics, safe headers and problem
//! documents.

use std::time::Instant;

use axum::{
    Router,
    extract::{DefaultBodyLimit, MatchedPath, Request},
    http::{HeaderValue, header},
    middleware::{self, Next},
    response::Response,
};
use tower::ServiceBuilder;
use tower_http::{
    catch_panic::CatchPanicLayer,
    request_id::{MakeRequestUuid, PropagateRequestIdLayer, SetRequestIdLayer},
    set_header::SetResponseHeaderLayer,
};
use tracing::Instrument;
use utoipa::{OpenApi, openapi};
use utoipa_axum::{router::OpenApiRouter, routes};
use utoipa_swagger_ui::{Config, SwaggerUi};

use super::{
    App, evaluation, events, exports, glossaries, jobs, logs, operations, problem, results, spec,
    terms,
};
use crate::ui;

fn routes() -> (Router<App>, openapi::OpenApi) {
    let (router, mut document) = OpenApiRouter::with_openapi(spec::Base::openapi())
        .routes(routes!(jobs::create_job, jobs::list_jobs))
        .routes(routes!(jobs::get_job, jobs::delete_job))
        .routes(routes!(jobs::cancel_job))
        .routes(routes!(jobs::retry_job))
        .routes(routes!(jobs::list_deliveries))
        .routes(routes!(events::follow_job))
        .routes(routes!(terms::list_terms))
        .routes(routes!(terms::get_term))
        .routes(routes!(terms::suggest_seeds))
        .routes(routes!(exports::export_job))
        .routes(routes!(results::list_queries))
        .routes(routes!(results::list_pages))
        .routes(routes!(results::get_convergence))
        .routes(routes!(results::plot_convergence))
        .routes(routes!(evaluation::evaluate_job))
        .routes(routes!(evaluation::get_sweep))
        .routes(routes!(logs::create_log, logs::list_logs))
        .routes(routes!(logs::get_log, logs::delete_log))
        .routes(routes!(glossaries::list_glossaries))
        .routes(routes!(
            glossaries::create_glossary,
            glossaries::get_glossary,
            glossaries::delete_glossary
        ))
        .routes(routes!(
            glossaries::list_glossary_terms,
            glossaries::decide_terms
        ))
        .routes(routes!(glossaries::import_terms))
        .routes(routes!(glossaries::list_changes))
        .routes(routes!(glossaries::undo_change))
        .routes(routes!(glossaries::get_history))
        .routes(routes!(glossaries::create_link, glossaries::revoke_link))
        .routes(routes!(exports::export_glossary))
        .routes(routes!(exports::read_link))
        .routes(routes!(operations::health))
        .routes(routes!(operations::ready))
        .routes(routes!(operations::get_metrics))
        .routes(routes!(operations::get_webhook_secret))
        .split_for_parts();
    spec::complete(&mut document);
    (router, document)
}

pub fn document() -> openapi::OpenApi {
    routes().1
}

pub fn router(app: App) -> Router {
    let (router, document) = routes();
    // Swagger's validator would send the spec's address to a third party.
    let swagger = SwaggerUi::new("/docs")
        .url("/openapi.json", document)
        .config(Config::default().validator_url("none"));
    let always =
        |name, value| SetResponseHeaderLayer::if_not_present(name, HeaderValue::from_static(value));
    let layers = ServiceBuilder::new()
        .layer(SetRequestIdLayer::x_request_id(MakeRequestUuid))
        .layer(PropagateRequestIdLayer::x_request_id())
        .layer(middleware::from_fn(observe))
        .layer(always(header::X_CONTENT_TYPE_OPTIONS, "nosniff"))
        .layer(always(header::X_FRAME_OPTIONS, "DENY"))
        .layer(always(header::CACHE_CONTROL, "no-store"))
        .layer(middleware::map_response(problem::from_plain_refusal))
        .map_response(axum::response::IntoResponse::into_response)
        .layer(CatchPanicLayer::new())
        .layer(DefaultBodyLimit::max(
            app.service.settings.max_upload.as_u64() as usize,
        ));
    router
        .merge(swagger)
        .merge(ui::routes())
        .layer(layers)
        .with_state(app)
}

/// Logs the route and not the URL, whose parameters can hold users' text.
async fn observe(request: Request, next: Next) -> Response {
    let route = request
        .extensions()
        .get::<MatchedPath>()
        .map_or("unmatched", MatchedPath::as_str)
        .to_owned();
    let id = request
        .headers()
        .get("x-request-id")
        .and_then(|id| id.to_str().ok())
        .unwrap_or_default();
    let span = tracing::info_span!("request", request_id = &id[..id.len().min(128)], method = %request.method(), route);
    let started = Instant::now();
    let response = next.run(request).instrument(span.clone()).await;
    let status = response.status().as_u16();
    let seconds = started.elapsed().as_secs_f64();
    if status >= 400 || !matches!(&*route, "/health" | "/ready" | "/metrics") {
        span.in_scope(|| tracing::info!(status, seconds, "answered"));
    }
    metrics::histogram!("termsift_request_seconds", "route" => route, "status" => status.to_string()).record(seconds);
    response
}
