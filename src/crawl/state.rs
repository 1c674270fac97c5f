//! What all of a process's crawls share: the settings, the HTTP client, and the queues that bound
//! them together.

use std::{sync::Arc, time::Duration};

use reqwest::{Client, ClientBuilder, Proxy, header::HeaderValue};
use tokio::sync::{OnceCell, Semaphore};
use url::Url;

use super::{
    CrawlSettings,
    guard::{guarded_client, unguarded_client},
    queues::{Keyed, Slots},
};
use crate::error::{Code, Result};

/// How many large bodies may be in memory at once, so that the slots cannot all fill up to the size
/// cap.
const LARGE_BODIES: usize = 32;

pub(super) struct State {
    pub settings: CrawlSettings,
    proxy: Option<Proxy>,
    client: OnceCell<Client>,
    /// Held from a request's start until its body has been reduced to text, which bounds the bodies
    /// in memory.
    pub slots: Slots,
    pub large_bodies: Arc<Semaphore>,
    /// Requests under way, by host.
    pub connections: Keyed,
    /// Only the first in a host's line asks `Memory` for the turn.
    pub lines: Keyed,
    /// Whoever wants a URL or a robots.txt that is being fetched waits here, and then finds it
    /// remembered.
    pub fetching: Keyed,
}

impl State {
    pub fn new(settings: &CrawlSettings) -> Result<Self> {
        if settings.robots_name().is_empty()
            || HeaderValue::from_str(&settings.crawl_user_agent).is_err()
        {
            return Err(Code::InvalidOptions
                .because("--crawl-user-agent must be one line that starts with a name"));
        }
        Ok(Self {
            settings: settings.clone(),
            proxy: settings.crawl_proxy.as_ref().map(proxy).transpose()?,
            client: OnceCell::new(),
            slots: Slots::new(settings.crawl_concurrency.get().into()),
            large_bodies: Arc::new(Semaphore::new(LARGE_BODIES)),
            connections: Keyed::new(settings.crawl_host_concurrency.get().into()),
            lines: Keyed::new(1),
            fetching: Keyed::new(1),
        })
    }

    /// Built on first use, because it reads the system's certificates.
    pub async fn client(&self) -> Result<Client> {
        let build = || async {
            let builder = client_builder(&self.settings, self.proxy.clone());
            let built = tokio::task::spawn_blocking(|| {
                // Idle connections to thousands of hosts outnumber the usual soft limit of 1,024
                // open files.
                if let Err(error) = rlimit::increase_nofile_limit(1 << 16) {
                    tracing::warn!(%error, "cannot raise the limit on open files");
                }
                builder.build()
            });
            built.await.ok().and_then(Result::ok).ok_or_else(|| {
                Code::Internal
                    .because("the crawler cannot set up TLS; install the system's CA certificates")
            })
        };
        self.client.get_or_try_init(build).await.cloned()
    }
}

fn proxy(url: &Url) -> Result<Proxy> {
    let proxy = matches!(url.scheme(), "http" | "https")
        .then(|| Proxy::all(url.clone()).ok())
        .flatten();
    proxy.ok_or_else(|| {
        Code::InvalidOptions
            .because("--crawl-proxy must be a URL such as http://proxy.example:3128")
    })
}

fn client_builder(settings: &CrawlSettings, proxy: Option<Proxy>) -> ClientBuilder {
    // Behind a proxy the client resolves only the proxy's own name, and `check_for_proxy` is the
    // guard.
    proxy
        .map_or_else(
            || guarded_client(&settings.crawl_networks),
            |proxy| unguarded_client().proxy(proxy),
        )
        .user_agent(&settings.crawl_user_agent)
        .connect_timeout(settings.crawl_connect_timeout)
        .pool_idle_timeout(Duration::from_secs(5))
        .pool_max_idle_per_host(settings.crawl_host_concurrency.get().into())
}
