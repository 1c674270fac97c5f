//! Follows one URL to its text. Every hop passes the guard, the memory and its site's robots.txt
//! before it is fetched.

use std::{collections::HashMap, sync::Arc, time::Duration};

use termsift_corpus::SkipReason;
use tokio::sync::OnceCell;
use url::{Origin, Url};

use super::{
    CrawlSettings, Memory, Remembered, Validators,
    answer::{Answer, Content},
    check_url,
    compute::compute,
    exchange::{Reply, Request},
    queues::Shared,
    report::{Miss, Page, Stop},
    request::{Requester, requestable},
    robots::{self, Rules},
    state::State,
};
use crate::error::Result;

/// After this many pages in a row end in a fault, a site's other pages are not tried.
const FAULTS_IN_A_ROW: u32 = 10;
/// How long past its expiry a page is kept, if its site can confirm it.
const KEPT_FOR_REVALIDATION: Duration = Duration::from_hours(30 * 24);

/// One crawl's knowledge of the sites that it has met.
pub(super) struct Visitor<'a, M> {
    requester: Requester<'a, M>,
    sites: Shared<HashMap<Origin, Arc<Site>>>,
}

#[derive(Default)]
struct Site {
    rules: OnceCell<Result<Rules, Stop>>,
    health: Shared<Health>,
}

#[derive(Default)]
struct Health {
    faults_in_a_row: u32,
    /// What becomes of the site's remaining pages.
    closed: Option<Miss>,
}

#[derive(Clone, Copy)]
pub(super) enum Reach {
    /// What is not remembered is `Miss::Deadline`.
    MemoryOnly,
    Network {
        rank: usize,
    },
}

struct Recalled {
    answer: Answer,
    validators: Validators,
    is_fresh: bool,
}

impl<'a, M: Memory> Visitor<'a, M> {
    pub fn new(state: &'a Arc<State>, memory: &'a M) -> Self {
        Self {
            requester: Requester::new(state, memory),
            sites: Shared::default(),
        }
    }

    pub fn settings(&self) -> &CrawlSettings {
        self.requester.settings()
    }

    pub fn time_left(&self) -> Duration {
        self.requester.time_left()
    }

    /// The delay for the URL's host, as far as it is known yet.
    pub fn delay(&self, url: &Url) -> Duration {
        let asked = self
            .site(url)
            .rules
            .get()
            .and_then(|rules| rules.as_ref().ok())
            .map(Rules::delay);
        asked.unwrap_or_default().max(self.settings().delay())
    }

    fn site(&self, url: &Url) -> Arc<Site> {
        self.sites.lock().entry(url.origin()).or_default().clone()
    }

    pub async fn visit(&self, start: &Url, reach: Reach) -> Result<Page, Stop> {
        let mut url = requestable(start.clone());
        let mut passed = Vec::new();
        let mut is_cached = true;
        loop {
            check_url(&url, &self.settings().crawl_networks).map_err(Miss::Refused)?;
            let (
                Answer {
                    http_status,
                    content,
                },
                is_known,
            ) = match reach {
                Reach::MemoryOnly => (
                    self.recall(&url)
                        .await?
                        .filter(|old| old.is_fresh)
                        .ok_or(Miss::Deadline)?
                        .answer,
                    true,
                ),
                // Boxed, so that the many visits that wait for their first poll stay small.
                Reach::Network { rank } => Box::pin(self.answer(&url, rank)).await?,
            };
            is_cached &= is_known;
            let target = match content {
                Content::Text { .. } if is_sent_home(start, &url) => {
                    Err(Miss::SentHome(http_status))
                }
                Content::Text { text, anchors } => {
                    return Ok(Page {
                        http_status,
                        text,
                        anchors,
                        is_cached,
                    });
                }
                Content::Redirect(target) => Url::parse(&target).map_err(|_| Miss::BadUrl),
                Content::Denied => Err(Miss::Denied(http_status)),
                Content::TooLarge { .. } => Err(Miss::TooLarge(http_status)),
                Content::Unusable(reason) => Err(Miss::Unusable(http_status, reason)),
            };
            passed.push(std::mem::replace(&mut url, target?));
            if passed.contains(&url) {
                return Err(Miss::RedirectLoop(http_status).into());
            } else if passed.len() > self.settings().crawl_max_redirects.into() {
                return Err(Miss::TooManyRedirects(http_status).into());
            }
        }
    }

    async fn recall(&self, url: &Url) -> Result<Option<Recalled>> {
        let Some((Remembered { answer, validators }, age)) =
            self.requester.memory.page(url.as_str()).await?
        else {
            return Ok(None);
        };
        let answer = compute(move || Answer::decode(&answer)).await.flatten();
        Ok(answer.map(|answer| Recalled {
            is_fresh: age < answer.expiry(self.settings()),
            answer,
            validators,
        }))
    }

    /// The URL's answer, and whether it was known already.
    async fn answer(&self, url: &Url, rank: usize) -> Result<(Answer, bool), Stop> {
        let site = self.site(url);
        site.check_open()?;
        let _only_fetcher = self.requester.state.fetching.enter(url.as_str()).await;
        let (stale, validators) = match self.recall(url).await? {
            Some(old) if old.is_fresh => return Ok((old.answer, true)),
            Some(old) if old.validators != Validators::default() => {
                (Some(old.answer), old.validators)
            }
            _ => (None, Validators::default()),
        };
        let delay_of = |url: &Url| self.delay(url);
        let rules = site
            .rules
            .get_or_init(|| Box::pin(robots::rules(&self.requester, url, rank, &delay_of)))
            .await;
        if !rules.as_ref().map_err(Stop::clone)?.allow(url) {
            return Err(Miss::Disallowed.into());
        }

        let max_size = self
            .settings()
            .crawl_max_size
            .as_u64()
            .try_into()
            .unwrap_or(usize::MAX);
        let request = Request {
            url: url.clone(),
            validators: validators.clone(),
            max_size,
        };
        let reply = self.requester.request(request, self.delay(url), rank).await;
        site.note(reply.as_ref().err());
        let reply = reply?;

        let confirmed = stale.filter(|_| reply.status == 304);
        let is_known = confirmed.is_some();
        let http_status = reply.status;
        let source = url.to_string();
        let validators = if is_known {
            validators
        } else {
            reply.validators.clone()
        };
        let work = move || {
            let answer = confirmed.unwrap_or_else(|| interpret(&source, &reply));
            (answer.encode(), answer)
        };
        let (encoded, answer) = compute(work)
            .await
            .ok_or(Miss::Unusable(http_status, SkipReason::Unreadable))?;
        self.remember(
            url,
            &answer,
            Remembered {
                answer: encoded,
                validators,
            },
        )
        .await?;
        Ok((answer, is_known))
    }

    async fn remember(&self, url: &Url, answer: &Answer, mut page: Remembered) -> Result<()> {
        let mut time = answer.expiry(self.settings());
        if !matches!(answer.content, Content::Text { .. }) {
            page.validators = Validators::default();
        } else if page.validators != Validators::default() {
            time += KEPT_FOR_REVALIDATION;
        }
        self.requester
            .memory
            .keep_page(url.as_str(), page, time)
            .await
    }
}

impl Site {
    fn check_open(&self) -> Result<(), Miss> {
        self.health.lock().closed.map_or(Ok(()), Err)
    }

    /// Takes note of how a request ended.
    fn note(&self, stop: Option<&Stop>) {
        let mut health = self.health.lock();
        match stop {
            None => health.faults_in_a_row = 0,
            Some(&Stop::Miss(Miss::Fault(fault))) => {
                health.faults_in_a_row += 1;
                if health.faults_in_a_row >= FAULTS_IN_A_ROW {
                    health.closed = Some(Miss::GivenUp(fault));
                }
            }
            Some(&Stop::Miss(miss @ (Miss::Deadline | Miss::AskedToWait))) => {
                health.closed = Some(miss)
            }
            Some(_) => {}
        }
    }
}

fn interpret(url: &str, reply: &Reply) -> Answer {
    let content = match (&reply.location, reply.status) {
        (Some(location), _) => Content::Redirect(requestable(location.clone()).into()),
        (None, ..200 | 300..) => Content::Denied,
        _ if reply.is_media() => Content::Unusable(SkipReason::UnsupportedType),
        _ if reply.is_cut => Content::TooLarge {
            limit: reply.body.len() as u64,
        },
        _ => Content::extract(url, &reply.body, reply.content_type.as_deref()),
    };
    Answer {
        http_status: reply.status,
        content,
    }
}

/// Sites send requests for pages that are gone to their home page, whose text would then be counted
/// many times.
fn is_sent_home(start: &Url, end: &Url) -> bool {
    let is_home = |url: &Url| {
        let path = url.path().to_ascii_lowercase();
        let name = path
            .rsplit_once('.')
            .filter(|(_, ending)| !ending.contains('/'))
            .map_or(&*path, |(name, _)| name);
        url.query().is_none() && matches!(name, "/" | "/index" | "/default" | "/home")
    };
    is_home(end) && !is_home(start) && start.path() != "/"
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_deep_page_that_ends_at_a_home_page_was_sent_home() {
        let url = |path| format!("http://a.example{path}").parse().unwrap();
        let cases = [
            ("/news/7", "/", true),
            ("/news/7", "/Index.html", true),
            ("/index.html", "/", false),
            ("/news/7", "/?p=7", false),
            ("/wiki/Rice", "/index.php/Rice", false),
        ];
        for (start, end, expected) in cases {
            assert_eq!(
                is_sent_home(&url(start), &url(end)),
                expected,
                "{start} to {end}"
            );
        }
    }
}
