//! What the API and the workers of one process share.

use std::{sync::Arc, time::Duration};

use bytesize::ByteSize;
use sqlx::{PgPool, postgres::PgConnectOptions};
use termsift_input::{error as mining, limits::Limits, progress::Progress, stream::Input};
use termsift_mine::Parsers;
use tokio::runtime::Handle;
use tokio_util::sync::CancellationToken;
use url::Url;

use super::memory::Memory;
use crate::{
    crawl::{CrawlSettings, Crawler, Networks},
    error::Result,
    options::LimitFlags,
    spark::SparkSettings,
    store::{
        self,
        changes::Changes,
        objects::Storage,
        record::{Part, Request},
    },
};

#[derive(Debug, Clone, clap::Args)]
pub struct Settings {
    /// How many jobs this process runs at once
    #[arg(long, env = "TERMSIFT_WORKERS", value_name = "N", default_value_t = 2)]
    pub workers: u16,
    /// The memory above which a job waits to run alone, or fails if it is alone [default: 70% of
    /// the machine's]
    #[arg(long, env = "TERMSIFT_MEMORY_BUDGET", value_name = "SIZE")]
    pub memory_budget: Option<ByteSize>,
    /// How many jobs may wait before new ones are refused
    #[arg(
        long,
        env = "TERMSIFT_MAX_QUEUED",
        value_name = "N",
        default_value_t = 1000
    )]
    pub max_queued: u32,
    /// Largest request
    #[arg(long, env = "TERMSIFT_MAX_UPLOAD", value_name = "SIZE", default_value_t = ByteSize::gib(16))]
    pub max_upload: ByteSize,
    /// How long running jobs may go on after SIGTERM, before they are handed back to the queue
    #[arg(
        long,
        env = "TERMSIFT_DRAIN_SECONDS",
        value_name = "SECONDS",
        default_value_t = 5
    )]
    pub drain_seconds: u64,
    /// Delete jobs and logs this many days after they finish [default: never]
    #[arg(long, env = "TERMSIFT_RETENTION_DAYS", value_name = "DAYS", value_parser = positive)]
    pub retention_days: Option<f64>,
    /// Where webhooks may be sent: a comma list of CIDR blocks and the word public
    #[arg(
        long,
        env = "TERMSIFT_WEBHOOK_NETWORKS",
        value_name = "LIST",
        default_value = "public"
    )]
    pub webhook_networks: Networks,
    /// Where a job may name its input: a comma list of s3:// and file:// folders
    #[arg(
        long,
        env = "TERMSIFT_INPUT_PREFIXES",
        value_name = "LIST",
        value_delimiter = ','
    )]
    pub input_prefixes: Vec<Url>,
    #[command(flatten)]
    pub spark: SparkSettings,
    #[command(flatten)]
    pub crawl: CrawlSettings,
    #[command(flatten)]
    pub limits: LimitFlags,
}

fn positive(text: &str) -> Result<f64, &'static str> {
    text.parse()
        .ok()
        .filter(|days| *days > 0.0 && *days < 1e5)
        .ok_or("expected a number above 0")
}

pub struct Service {
    pub settings: Settings,
    pub limits: Limits,
    /// For requests. Workers have a pool of their own, so that no number of requests can cost them
    /// a lease.
    pub pool: PgPool,
    pub storage: Storage,
    pub changes: Changes,
    /// Cancelled when the process has been asked to stop.
    pub stopping: CancellationToken,
    pub(super) worker_pool: PgPool,
    /// For crawls, which would otherwise crowd out heartbeats.
    pub(super) crawl_pool: PgPool,
    pub(super) parsers: Parsers,
    pub(super) crawler: Crawler,
    pub(super) memory: Memory,
}

impl Service {
    pub async fn new(
        settings: Settings,
        database: &PgConnectOptions,
        storage: Storage,
        parsers: Parsers,
    ) -> Result<Arc<Self>> {
        store::migrate(database).await?;
        let storage = storage.with_inputs(&settings.input_prefixes)?;
        Ok(Arc::new(Self {
            pool: store::connect(database, 12),
            worker_pool: store::connect(database, 2 * u32::from(settings.workers) + 4),
            crawl_pool: store::connect(database, 6),
            storage,
            parsers,
            changes: Changes::default(),
            stopping: CancellationToken::new(),
            crawler: Crawler::new(&settings.crawl)?,
            memory: Memory::new(settings.memory_budget),
            limits: settings.limits.into(),
            settings,
        }))
    }

    /// A request's uploads of one kind. Progress counts their bytes as they are read.
    pub(super) fn counted_inputs(
        &self,
        request: &Request,
        part: Part,
        progress: &Progress,
        runtime: Handle,
    ) -> impl Iterator<Item = mining::Result<Input<'static>>> + Send + use<> {
        let uploads: Vec<_> = request
            .uploads
            .iter()
            .filter(|upload| upload.part == part)
            .cloned()
            .collect();
        progress.restart(uploads.iter().map(|upload| upload.bytes).sum());
        let progress = progress.clone();
        self.storage
            .inputs(uploads, runtime)
            .map(move |input| Ok(input?.counted(&progress)))
    }

    /// Ends once running jobs have had their time to finish.
    pub async fn drained(&self) {
        self.stopping.cancelled().await;
        tokio::time::sleep(Duration::from_secs(self.settings.drain_seconds)).await;
    }
}
