//! Who may call. Until a key has been made, a server on loopback takes requests without one, and
//! then checks Host and Origin so that no web page or proxy can drive it. Otherwise every request
//! needs a key, which names its owner.

use std::net::IpAddr;

use axum::{
    extract::FromRequestParts,
    http::{HeaderMap, header, request::Parts, uri::Authority},
};

use super::App;
use crate::{
    error::{Code, Error, Result},
    store::keys,
};

pub struct Owner(pub String);

impl FromRequestParts<App> for Owner {
    type Rejection = Error;

    async fn from_request_parts(parts: &mut Parts, app: &App) -> Result<Self> {
        let authorization = text(&parts.headers, header::AUTHORIZATION.as_str())
            .and_then(|value| value.split_once(' '));
        let key = authorization
            .filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer"))
            .map(|(_, key)| key.trim());
        match keys::look_up(&app.service.pool, key.unwrap_or_default()).await? {
            (Some(owner), _) => Ok(Self(owner)),
            (None, false) if app.is_loopback && key.is_none() => {
                check_is_local(&parts.headers).map(|()| Self(keys::LOCAL_OWNER.into()))
            }
            _ if key.is_some() => {
                Err(Code::Unauthorized.because("the API key is unknown or revoked"))
            }
            _ => Err(Code::Unauthorized
                .because("send `Authorization: Bearer KEY`; `termsift keys create` makes a key")),
        }
    }
}

fn text<'a>(headers: &'a HeaderMap, name: &str) -> Option<&'a str> {
    headers
        .get(name)
        .map(|value| value.to_str().unwrap_or_default())
}

fn check_is_local(headers: &HeaderMap) -> Result<()> {
    // A proxy on this machine connects from loopback, whoever is behind it.
    if ["forwarded", "x-forwarded-for", "x-real-ip"]
        .iter()
        .any(|name| headers.contains_key(*name))
    {
        return Err(Code::Forbidden
            .because("a request through a proxy needs an API key; run `termsift keys create`"));
    }
    // A page that points its own name at 127.0.0.1 still sends that name as the Host.
    let host = text(headers, "host").unwrap_or_default();
    let is_loopback = host.parse::<Authority>().is_ok_and(|authority| {
        let name = authority.host().trim_matches(['[', ']']);
        name.eq_ignore_ascii_case("localhost")
            || name
                .parse::<IpAddr>()
                .is_ok_and(|address| address.is_loopback())
    });
    if !is_loopback {
        return Err(Code::Forbidden.because(
            "without API keys the Host must be localhost or a loopback address; make a key",
        ));
    }
    let is_foreign = text(headers, "origin")
        .is_some_and(|origin| origin.strip_prefix("http://") != Some(host))
        || text(headers, "sec-fetch-site")
            .is_some_and(|site| !matches!(site, "same-origin" | "none"));
    if is_foreign {
        Err(Code::Forbidden.because("without API keys, pages of other sites cannot call termsift"))
    } else {
        Ok(())
    }
}
