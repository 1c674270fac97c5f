//! The crawler that a process's jobs share: its settings, its HTTP client, and the queues that bound them all together.

use std::sync::Arc;

use reqwest::{Client, Proxy, header::HeaderValue};
use tokio::sync::{OnceCell, Semaphore};
use url::Url;

use super::{
    CrawlSettings, Crawled, Memory, exchange,
    queues::{Keyed, Slots},
    schedule,
};
use crate::{
    error::{Code, Result},
    progress::Progress,
};

#[derive(Clone)]
pub struct Crawler(pub(super) Arc<State>);

pub(super) struct State {
    pub settings: CrawlSettings,
    proxy: Option<Proxy>,
    client: OnceCell<Client>,
    /// Held from a request's start until its body has been reduced to text, which bounds the bodies in memory.
    pub slots: Slots,
    pub large_bodies: Arc<Semaphore>,
    /// Requests under way, by host.
    pub connections: Keyed,
    /// Only the first in a host's line asks `Memory` for the turn.
    pub lines: Keyed,
    /// Whoever wants a URL or a robots.txt that is being fetched waits here, and then finds it remembered.
    pub fetching: Keyed,
}

impl Crawler {
    pub fn new(settings: &CrawlSettings) -> Result<Self> {
        if settings.robots_name().is_empty() || HeaderValue::from_str(&settings.crawl_user_agent).is_err() {
            return Err(Code::InvalidOptions.because("--crawl-user-agent must be one line that starts with a name"));
        }
        Ok(Self(Arc::new(State {
            settings: settings.clone(),
            proxy: settings.crawl_proxy.as_ref().map(proxy).transpose()?,
            client: OnceCell::new(),
            slots: Slots::new(settings.crawl_concurrency.get().into()),
            large_bodies: Arc::new(Semaphore::new(exchange::LARGE_BODIES)),
            connections: Keyed::new(settings.crawl_host_concurrency.get().into()),
            lines: Keyed::new(1),
            fetching: Keyed::new(1),
        })))
    }

    /// Fetches `urls`, which come best first. Whatever a site does is an outcome; the errors are cancellation, a
    /// failing `memory` and a system without certificates. Dropping the future ends every request.
    pub async fn crawl(&self, urls: Vec<Url>, memory: &impl Memory, progress: &Progress) -> Result<Crawled> {
        schedule::crawl(self, urls, memory, progress).await
    }

    /// Built on first use, because it reads the system's certificates.
    pub(super) async fn client(&self) -> Result<Client> {
        let build = || async {
            let builder = exchange::client(&self.0.settings, self.0.proxy.clone());
            let built = tokio::task::spawn_blocking(|| {
                // Idle connections to thousands of hosts outnumber the usual soft limit of 1,024 open files.
                if let Err(error) = rlimit::increase_nofile_limit(1 << 16) {
                    tracing::warn!(%error, "cannot raise the limit on open files");
                }
                builder.build()
            });
            built.await.ok().and_then(Result::ok).ok_or_else(|| {
                Code::Internal.because("the crawler cannot set up TLS; install the system's CA certificates")
            })
        };
        self.0.client.get_or_try_init(build).await.cloned()
    }
}

fn proxy(url: &Url) -> Result<Proxy> {
    let proxy = matches!(url.scheme(), "http" | "https").then(|| Proxy::all(url.clone()).ok()).flatten();
    proxy.ok_or_else(|| Code::InvalidOptions.because("--crawl-proxy must be a URL such as http://proxy.example:3128"))
}
