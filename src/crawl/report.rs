//! Every way in which a page can be missed, with the words that tell a user why and which setting
//! would help.

use std::collections::BTreeSet;

use humantime::format_duration;
use termsift_corpus::{Document, SkipReason};
use termsift_mine::{Crawled, PageOutcome, PageStatus};
use url::Url;

use super::{CrawlSettings, Refusal};
use crate::error::Error;

pub(super) struct Page {
    pub http_status: u16,
    pub text: String,
    pub anchors: Vec<String>,
    pub is_cached: bool,
}

/// A failure that may pass, and so is never remembered.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
pub(super) enum Fault {
    #[error("the host name cannot be resolved")]
    UnknownHost,
    #[error("the host accepts no connection")]
    Connect,
    #[error("no connection within --crawl-connect-timeout")]
    ConnectTimeout,
    #[error("the TLS certificate is expired, for another name or not trusted")]
    Certificate,
    #[error("the TLS handshake failed")]
    Tls,
    #[error("no whole response within --crawl-timeout")]
    Timeout,
    #[error("the response was cut short or malformed")]
    Broken,
    #[error("the server answered {0}")]
    Status(u16),
}

impl Fault {
    /// Timeouts have had their time, and names and certificates do not mend in seconds.
    pub fn is_worth_retrying(self) -> bool {
        matches!(
            self,
            Self::Connect | Self::Broken | Self::Status(408 | 429 | 500 | 502..=504)
        )
    }

    /// Whether the host was reached, so that another of its URLs might fare better.
    pub fn is_of_one_url(self) -> bool {
        matches!(self, Self::Timeout | Self::Broken | Self::Status(_))
    }
}

/// Why a URL gave no text. A number is the HTTP status.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
pub(super) enum Miss {
    #[error("{0}{allow}", allow = .0.remedy().map_or("", |_| ", which --crawl-networks does not allow"))]
    Refused(Refusal),
    #[error("forbidden by robots.txt")]
    Disallowed,
    #[error("robots.txt is too complex to follow, so the site is left alone")]
    RobotsTooComplex,
    #[error("robots.txt cannot be read, so the site is left alone: {0}")]
    RobotsUnreachable(Fault),
    #[error("{0}")]
    Fault(Fault),
    #[error("the site kept failing, so its other pages were not tried: {0}")]
    GivenUp(Fault),
    #[error("the server answered {0}")]
    Denied(u16),
    #[error("not a URL that can be requested")]
    BadUrl,
    #[error("the redirects form a loop")]
    RedirectLoop(u16),
    #[error("more redirects than --crawl-max-redirects")]
    TooManyRedirects(u16),
    #[error("larger than --crawl-max-size")]
    TooLarge(u16),
    #[error("{1}")]
    Unusable(u16, SkipReason),
    #[error("redirected to the home page, so the page is probably gone")]
    SentHome(u16),
    #[error("the site asked for a long pause with Retry-After")]
    AskedToWait,
    #[error("not reached within --crawl-deadline")]
    Deadline,
    #[error("past --crawl-max-pages")]
    PageCap,
}

/// A miss ends one page's visit, and an error the whole crawl.
#[derive(Debug, Clone, thiserror::Error)]
pub(super) enum Stop {
    #[error(transparent)]
    Miss(#[from] Miss),
    #[error(transparent)]
    Error(#[from] Error),
}

impl Miss {
    fn statuses(self) -> (PageStatus, Option<u16>) {
        match self {
            Self::Refused(_) => (PageStatus::Refused, None),
            Self::Disallowed | Self::RobotsTooComplex => (PageStatus::Disallowed, None),
            Self::Fault(Fault::Status(http))
            | Self::Denied(http)
            | Self::RedirectLoop(http)
            | Self::TooManyRedirects(http)
            | Self::TooLarge(http) => (PageStatus::Failed, Some(http)),
            Self::RobotsUnreachable(_) | Self::Fault(_) | Self::BadUrl => {
                (PageStatus::Failed, None)
            }
            Self::Unusable(http, _) | Self::SentHome(http) => (PageStatus::Unusable, Some(http)),
            Self::GivenUp(_) | Self::AskedToWait | Self::Deadline | Self::PageCap => {
                (PageStatus::NotAttempted, None)
            }
        }
    }
}

pub(super) fn report(
    urls: &[Url],
    results: Vec<Result<Page, Miss>>,
    settings: &CrawlSettings,
) -> Crawled {
    let misses: Vec<Miss> = results
        .iter()
        .filter_map(|result| result.as_ref().err().copied())
        .collect();
    let pages = urls
        .iter()
        .zip(results)
        .map(|(url, result)| outcome(url, result))
        .collect();
    Crawled {
        pages,
        warnings: warnings(&misses, urls.len(), settings),
    }
}

fn outcome(url: &Url, result: Result<Page, Miss>) -> (PageOutcome, Option<Document>) {
    let (status, http_status) = match &result {
        Ok(page) => (
            if page.is_cached {
                PageStatus::Cached
            } else {
                PageStatus::Fetched
            },
            Some(page.http_status),
        ),
        Err(miss) => miss.statuses(),
    };
    let label = serde_json::json!(status)
        .as_str()
        .unwrap_or_default()
        .to_owned();
    metrics::counter!("termsift_crawl_pages_total", "status" => label).increment(1);
    let detail = result.as_ref().err().map(Miss::to_string);
    let characters = result
        .as_ref()
        .map_or(0, |page| page.text.chars().count() as u64);
    let document = |Page { text, anchors, .. }| Document {
        source: url.to_string(),
        text,
        anchors,
        ..Document::default()
    };
    (
        PageOutcome {
            url: url.to_string(),
            status,
            http_status,
            detail,
            characters,
        },
        result.ok().map(document),
    )
}

fn warnings(misses: &[Miss], total: usize, settings: &CrawlSettings) -> Vec<String> {
    let share = |is_meant: fn(&Miss) -> bool| {
        let count = misses.iter().filter(|miss| is_meant(miss)).count();
        (count > 0).then(|| format!("{count} of {total} pages"))
    };
    let remedy = |miss: &Miss| {
        if let Miss::Refused(refusal) = miss {
            refusal.remedy()
        } else {
            None
        }
    };
    let blocks: BTreeSet<String> = misses.iter().filter_map(remedy).collect();
    let networks = &settings.crawl_networks;
    let blocks = Vec::from_iter(blocks.into_iter().take(5)).join(",");
    let deadline = format_duration(settings.crawl_deadline);
    let cap = settings.crawl_max_pages;
    [
        share(|miss| matches!(miss, Miss::Refused(Refusal::Special(_) | Refusal::Public))).map(|pages| {
            format!(
                "{pages} were refused because of their address; if they are meant to be crawled, the operator can \
                 set --crawl-networks {networks},{blocks}"
            )
        }),
        share(|miss| *miss == Miss::Deadline).map(|pages| {
            format!(
                "the crawl was cut short by its deadline of {deadline}, with {pages} left; the best went first, and \
                 the operator can raise --crawl-deadline or lower --crawl-delay-ms"
            )
        }),
        share(|miss| *miss == Miss::PageCap).map(|pages| {
            format!(
                "the crawl was cut short at the best {cap}, with {pages} left; the operator can raise --crawl-max-pages"
            )
        }),
        share(|miss| matches!(miss, Miss::AskedToWait | Miss::GivenUp(_))).map(|pages| {
            format!(
                "{pages} were not tried because their sites kept failing or asked for a long pause; try again later"
            )
        }),
        share(|miss| matches!(miss, Miss::Fault(Fault::Connect | Fault::ConnectTimeout | Fault::UnknownHost)))
            .filter(|_| settings.crawl_proxy.is_some())
            .map(|pages| {
                format!(
                    "{pages} could not be reached through --crawl-proxy; check that the proxy is up, and \
                     that this machine can resolve their names"
                )
            }),
    ]
    .into_iter()
    .flatten()
    .collect()
}
