//! Every error leaves as an RFC 9457 problem document, whether a handler made it or the framework
//! did.

use axum::{
    Json,
    http::{HeaderValue, StatusCode, header},
    response::{IntoResponse, Response},
};
use serde::Serialize;
use utoipa::ToSchema;

use crate::{
    error::{Code, Error},
    store::record::name_of,
};

pub const MEDIA_TYPE: &str = "application/problem+json";

#[derive(Serialize, ToSchema)]
pub struct Problem {
    /// `urn:termsift:problem:` and the code.
    r#type: String,
    title: &'static str,
    status: u16,
    code: Code,
    /// The cause and the remedy.
    detail: String,
}

impl IntoResponse for Error {
    fn into_response(self) -> Response {
        let Self { code, detail } = self;
        let status =
            StatusCode::from_u16(code.status()).unwrap_or(StatusCode::INTERNAL_SERVER_ERROR);
        let r#type = format!("urn:termsift:problem:{}", name_of(code));
        let problem = Problem {
            r#type,
            title: code.title(),
            status: code.status(),
            code,
            detail,
        };
        let mut response =
            (status, [(header::CONTENT_TYPE, MEDIA_TYPE)], Json(problem)).into_response();
        let extra = match code {
            Code::QueueFull => Some((header::RETRY_AFTER, "10")),
            Code::Unavailable => Some((header::RETRY_AFTER, "2")),
            Code::Unauthorized => Some((header::WWW_AUTHENTICATE, "Bearer")),
            _ => None,
        };
        response
            .headers_mut()
            .extend(extra.map(|(name, value)| (name, HeaderValue::from_static(value))));
        response
    }
}

/// Rewrites the framework's plain-text refusals: an unknown path, a wrong method, a parameter that
/// does not parse.
pub async fn from_plain_refusal(response: Response) -> Response {
    let is_problem = response
        .headers()
        .get(header::CONTENT_TYPE)
        .is_some_and(|kind| kind == MEDIA_TYPE);
    if is_problem || response.status().as_u16() < 400 {
        return response;
    }
    let (parts, body) = response.into_parts();
    let text = String::from_utf8_lossy(
        &axum::body::to_bytes(body, 1 << 16)
            .await
            .unwrap_or_default(),
    )
    .into_owned();
    let code = match parts.status.as_u16() {
        // An id that is not even a UUID names nothing.
        400 if text.starts_with("Invalid URL") => Code::NotFound,
        404 => Code::NotFound,
        405 => Code::MethodNotAllowed,
        413 => Code::LimitExceeded,
        415 => Code::UnsupportedMediaType,
        422 => Code::InvalidOptions,
        500.. => Code::Internal,
        _ => Code::BadRequest,
    };
    let mut problem = code
        .because(if text.is_empty() {
            "/docs lists the paths and their methods".into()
        } else {
            text
        })
        .into_response();
    problem.headers_mut().extend(
        parts
            .headers
            .get(header::ALLOW)
            .map(|allow| (header::ALLOW, allow.clone())),
    );
    problem
}
