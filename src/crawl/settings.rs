//! Where and how hard termsift crawls. The operator sets these; a request cannot.

use std::{num::NonZeroU16, time::Duration};

use bytesize::ByteSize;
use clap::{Args, Command, FromArgMatches};
use url::Url;

use super::Networks;

const USER_AGENT: &str = concat!(
    "termsift/",
    env!("CARGO_PKG_VERSION"),
    " (terminology crawler)"
);

#[derive(Debug, Clone, Args)]
#[command(next_help_heading = "Crawl", about = None, long_about = None)]
pub struct CrawlSettings {
    /// Addresses that may be fetched: a comma list of CIDR blocks and the word "public"
    #[arg(
        long,
        env = "TERMSIFT_CRAWL_NETWORKS",
        value_name = "LIST",
        default_value = "public"
    )]
    pub crawl_networks: Networks,
    /// Least time between requests to one host; a longer Crawl-delay in its robots.txt wins
    #[arg(
        long,
        env = "TERMSIFT_CRAWL_DELAY_MS",
        value_name = "MS",
        default_value_t = 500
    )]
    pub crawl_delay_ms: u32,
    /// User agent; its first word is the name that robots.txt rules are matched against
    #[arg(long, env = "TERMSIFT_CRAWL_USER_AGENT", value_name = "TEXT", default_value = USER_AGENT)]
    pub crawl_user_agent: String,
    /// HTTP or HTTPS proxy; HTTP_PROXY and its like are never read
    #[arg(
        long,
        env = "TERMSIFT_CRAWL_PROXY",
        value_name = "URL",
        hide_env_values = true
    )]
    pub crawl_proxy: Option<Url>,
    /// Longest wait for a connection
    #[arg(long, env = "TERMSIFT_CRAWL_CONNECT_TIMEOUT", value_name = "TIME", default_value = "8s", value_parser = time)]
    pub crawl_connect_timeout: Duration,
    /// Longest time for one request, to the end of its body
    #[arg(long, env = "TERMSIFT_CRAWL_TIMEOUT", value_name = "TIME", default_value = "20s", value_parser = time)]
    pub crawl_timeout: Duration,
    /// Longest time for a crawl; the best pages go first
    #[arg(long, env = "TERMSIFT_CRAWL_DEADLINE", value_name = "TIME", default_value = "5m", value_parser = time)]
    pub crawl_deadline: Duration,
    /// Largest page after decompression
    #[arg(
        long,
        env = "TERMSIFT_CRAWL_MAX_SIZE",
        value_name = "SIZE",
        default_value = "10MiB"
    )]
    pub crawl_max_size: ByteSize,
    /// Most pages in a crawl
    #[arg(
        long,
        env = "TERMSIFT_CRAWL_MAX_PAGES",
        value_name = "N",
        default_value_t = 20_000
    )]
    pub crawl_max_pages: usize,
    /// Most redirects from one URL
    #[arg(
        long,
        env = "TERMSIFT_CRAWL_MAX_REDIRECTS",
        value_name = "N",
        default_value_t = 8
    )]
    pub crawl_max_redirects: u8,
    /// Most requests under way in this process
    #[arg(
        long,
        env = "TERMSIFT_CRAWL_CONCURRENCY",
        value_name = "N",
        default_value = "256"
    )]
    pub crawl_concurrency: NonZeroU16,
    /// Most requests under way from this process to one host
    #[arg(
        long,
        env = "TERMSIFT_CRAWL_HOST_CONCURRENCY",
        value_name = "N",
        default_value = "2"
    )]
    pub crawl_host_concurrency: NonZeroU16,
    /// How long the service uses a fetched page without asking its site again
    #[arg(long, env = "TERMSIFT_CRAWL_CACHE_EXPIRY", value_name = "TIME", default_value = "7d", value_parser = time)]
    pub crawl_cache_expiry: Duration,
}

impl CrawlSettings {
    pub(super) fn delay(&self) -> Duration {
        Duration::from_millis(self.crawl_delay_ms.into())
    }

    /// The user agent's product token, as RFC 9309 defines it.
    pub(super) fn robots_name(&self) -> &str {
        let ends_token = |c: char| !c.is_ascii_alphabetic() && !matches!(c, '-' | '_');
        self.crawl_user_agent
            .split(ends_token)
            .next()
            .unwrap_or_default()
    }
}

/// The flags' defaults, whatever the environment holds.
impl Default for CrawlSettings {
    fn default() -> Self {
        let command = Self::augment_args(Command::new("crawl")).mut_args(|flag| flag.env(None));
        Self::from_arg_matches(&command.get_matches_from(["crawl"]))
            .expect("every flag has a default")
    }
}

fn time(text: &str) -> Result<Duration, &'static str> {
    const TEN_YEARS: Duration = Duration::from_hours(10 * 365 * 24);
    let time = humantime::parse_duration(text)
        .map_err(|_| "give a number and a unit, such as 500ms, 20s, 5m or 7d")?;
    Ok(time.min(TEN_YEARS))
}
