//! One HTTP request and its response, bounded in time and size.

use std::{
    sync::Arc,
    time::{Duration, SystemTime},
};

use percent_encoding::{CONTROLS, percent_encode};
use reqwest::{
    Client, Response,
    header::{self, HeaderMap},
};
use tokio::{sync::OwnedSemaphorePermit, time::timeout};
use url::Url;

use super::{
    Networks, Refusal, Validators,
    guard::{cause, check_address},
    queues::{Slot, permit},
    report::{Fault, Miss},
    state::State,
};

/// A body past this size needs a permit from `State::large_bodies`.
const LARGE_BODY: usize = 1 << 20;
const LONGEST_RETRY_AFTER: Duration = Duration::from_hours(24);
const ACCEPT: &str =
    "text/html,application/xhtml+xml,text/plain;q=0.9,application/pdf;q=0.8,*/*;q=0.1";

#[derive(Clone)]
pub(super) struct Request {
    pub url: Url,
    pub validators: Validators,
    pub max_size: usize,
}

pub(super) struct Reply {
    pub status: u16,
    pub location: Option<Url>,
    pub retry_after: Option<Duration>,
    pub content_type: Option<String>,
    pub validators: Validators,
    /// Read only for a success that may be text, and only up to the size asked for.
    pub body: Vec<u8>,
    pub is_cut: bool,
    _slot: Slot,
    large_body: Option<OwnedSemaphorePermit>,
}

pub(super) async fn exchange(
    state: Arc<State>,
    client: Client,
    request: Request,
    slot: Slot,
) -> Result<Reply, Miss> {
    let settings = &state.settings;
    let work = async {
        if settings.crawl_proxy.is_some() {
            check_for_proxy(&request.url, &settings.crawl_networks).await?;
        }
        let mut builder = client
            .get(request.url.clone())
            .header(header::ACCEPT, ACCEPT);
        let Validators {
            etag,
            last_modified,
        } = request.validators;
        for (name, value) in [
            (header::IF_NONE_MATCH, etag),
            (header::IF_MODIFIED_SINCE, last_modified),
        ] {
            if let Some(value) = value {
                builder = builder.header(name, value);
            }
        }
        let mut response = builder.send().await?;
        let mut reply = Reply::new(&request.url, &response, slot);
        if !response.status().is_success() || reply.is_media() {
            return Ok(reply);
        }
        while !reply.is_cut
            && let Some(chunk) = response.chunk().await?
        {
            let room = request.max_size - reply.body.len();
            reply.is_cut = chunk.len() > room;
            reply
                .body
                .extend_from_slice(&chunk[..chunk.len().min(room)]);
            if reply.body.len() > LARGE_BODY && reply.large_body.is_none() {
                reply.large_body = Some(permit(state.large_bodies.clone()).await);
            }
        }
        Ok(reply)
    };
    timeout(settings.crawl_timeout, work)
        .await
        .unwrap_or(Err(Miss::Fault(Fault::Timeout)))
}

/// The proxy picks the address, so every address of the name must be allowed.
async fn check_for_proxy(url: &Url, networks: &Networks) -> Result<(), Miss> {
    let Some(name) = url.domain().filter(|_| !networks.allows_all()) else {
        return Ok(());
    };
    let mut found = tokio::net::lookup_host((name, 0))
        .await
        .map_err(|_| Miss::Fault(Fault::UnknownHost))?;
    found
        .try_for_each(|address| check_address(address.ip(), networks))
        .map_err(Miss::Refused)
}

impl Reply {
    fn new(url: &Url, response: &Response, slot: Slot) -> Self {
        let status = response.status().as_u16();
        let headers = response.headers();
        let text = |name| Some(headers.get(name)?.to_str().ok()?.to_owned());
        // Old sites put GBK in Location, which only escaping the bytes preserves.
        let location = headers
            .get(header::LOCATION)
            .filter(|_| matches!(status, 301..=303 | 307 | 308));
        Self {
            status,
            location: location.and_then(|to| {
                url.join(&percent_encode(to.as_bytes(), CONTROLS).to_string())
                    .ok()
            }),
            retry_after: retry_after(headers),
            content_type: text(header::CONTENT_TYPE),
            validators: Validators {
                etag: text(header::ETAG),
                last_modified: text(header::LAST_MODIFIED),
            },
            body: Vec::new(),
            is_cut: false,
            _slot: slot,
            large_body: None,
        }
    }

    pub fn is_media(&self) -> bool {
        let kind = self
            .content_type
            .as_deref()
            .and_then(|label| label.split('/').next())
            .unwrap_or_default();
        ["image", "audio", "video", "font"]
            .iter()
            .any(|media| kind.eq_ignore_ascii_case(media))
    }
}

/// A date is measured from the response's own Date, because the site's clock may be wrong.
fn retry_after(headers: &HeaderMap) -> Option<Duration> {
    let text = |name| headers.get(name)?.to_str().ok();
    let date = |name| httpdate::parse_http_date(text(name)?).ok();
    let wait = match text(header::RETRY_AFTER)?.parse() {
        Ok(seconds) => Duration::from_secs(seconds),
        Err(_) => date(header::RETRY_AFTER)?
            .duration_since(date(header::DATE).unwrap_or_else(SystemTime::now))
            .ok()?,
    };
    Some(wait.min(LONGEST_RETRY_AFTER))
}

impl From<reqwest::Error> for Miss {
    fn from(error: reqwest::Error) -> Self {
        if let Some(refusal) = Refusal::behind(&error) {
            return Self::Refused(refusal);
        }
        Self::Fault(match cause::<rustls::Error>(&error) {
            Some(rustls::Error::InvalidCertificate(_)) => Fault::Certificate,
            Some(_) => Fault::Tls,
            None if error.is_builder() => return Self::BadUrl,
            None if error.is_dns() => Fault::UnknownHost,
            None if error.is_timeout() => Fault::ConnectTimeout,
            None if error.is_connect() => Fault::Connect,
            None => Fault::Broken,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn retry_after_is_seconds_or_a_date_on_the_sites_clock() {
        let wait = |value: &str| {
            let headers = [
                (header::RETRY_AFTER, value),
                (header::DATE, "Sun, 06 Nov 1994 08:49:00 GMT"),
            ];
            retry_after(
                &headers
                    .into_iter()
                    .map(|(name, value)| (name, value.parse().unwrap()))
                    .collect(),
            )
        };
        assert_eq!(wait("7"), Some(Duration::from_secs(7)));
        assert_eq!(
            wait("Sun, 06 Nov 1994 08:49:37 GMT"),
            Some(Duration::from_secs(37))
        );
        assert_eq!(wait("18446744073709551615"), Some(LONGEST_RETRY_AFTER));
        assert_eq!(
            [
                wait("Sun, 06 Nov 1994 08:00:00 GMT"),
                wait("-1"),
                wait("soon")
            ],
            [None; 3]
        );
    }
}
