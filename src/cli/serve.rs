//! `serve` and `worker`: the long-running processes.

use std::{sync::Arc, time::Duration};

use axum::serve::ListenerExt;
use futures_util::FutureExt;
use tokio::{
    net::TcpListener,
    signal::unix::{SignalKind, signal},
};
use url::Url;

use super::{
    admin::{DataDir, Database, connect_options},
    parsers::ParserModels,
    telemetry::{self, LogStyle},
};
use crate::{
    api::{self, App},
    error::{Code, Result},
    jobs::{Service, Settings, compute::lower_priority},
    store::{folders::private_data_dir, keys, objects::Storage},
};

#[derive(clap::Args)]
pub struct Serve {
    /// The address to listen on; any but loopback needs API keys
    #[arg(
        long,
        env = "TERMSIFT_LISTEN",
        value_name = "ADDRESS",
        default_value = "127.0.0.1:8080"
    )]
    listen: String,
    #[command(flatten)]
    database: Database,
    /// Where uploads are kept, as file:///srv/termsift or s3://bucket/termsift [default: in the
    /// data folder]
    #[arg(
        long,
        env = "TERMSIFT_STORAGE_URL",
        value_name = "URL",
        hide_env_values = true
    )]
    storage_url: Option<Url>,
    #[command(flatten)]
    process: Process,
}

#[derive(clap::Args)]
pub struct Worker {
    /// The service's Postgres
    #[arg(
        long,
        env = "TERMSIFT_DATABASE_URL",
        value_name = "URL",
        hide_env_values = true
    )]
    database_url: String,
    /// The service's storage
    #[arg(
        long,
        env = "TERMSIFT_STORAGE_URL",
        value_name = "URL",
        hide_env_values = true
    )]
    storage_url: Url,
    /// An address on which to serve /metrics, without a key [default: none]
    #[arg(long, env = "TERMSIFT_METRICS_LISTEN", value_name = "ADDRESS")]
    metrics_listen: Option<String>,
    #[command(flatten)]
    data_dir: DataDir,
    #[command(flatten)]
    process: Process,
}

#[derive(clap::Args)]
struct Process {
    /// How to write log lines [default: text on a terminal, and otherwise json]
    #[arg(long, env = "TERMSIFT_LOG_STYLE", value_enum, value_name = "STYLE")]
    log_style: Option<LogStyle>,
    #[command(flatten)]
    models: ParserModels,
    #[command(flatten)]
    settings: Settings,
}

impl Process {
    fn prepare(&self) -> Result<metrics_exporter_prometheus::PrometheusHandle> {
        nix::sys::stat::umask(nix::sys::stat::Mode::from_bits_truncate(0o077));
        // Once this signal is handled, a write past `ulimit -f` is an error and not the end of the
        // process.
        drop(signal(SignalKind::from_raw(libc::SIGXFSZ))?);
        // The shared threads extract the text of crawled pages.
        _ = rayon::ThreadPoolBuilder::new()
            .start_handler(|_| lower_priority())
            .build_global();
        telemetry::start(self.log_style)
    }
}

/// Makes SIGTERM and Ctrl-C ask the service to stop.
fn stop_on_signal(service: &Service) -> Result<()> {
    for kind in [SignalKind::terminate(), SignalKind::interrupt()] {
        let mut signal = signal(kind)?;
        let stopping = service.stopping.clone();
        tokio::spawn(async move {
            signal.recv().await;
            tracing::info!("stopping");
            stopping.cancel();
        });
    }
    Ok(())
}

async fn listen(address: &str, flag: &str) -> Result<TcpListener> {
    let refusal = |error| {
        Code::Unavailable.because(format!(
            "cannot listen on {address}: {error}; choose another {flag}"
        ))
    };
    TcpListener::bind(address).await.map_err(refusal)
}

impl Serve {
    pub async fn run(self) -> Result<()> {
        let metrics = self.process.prepare()?;
        let listener = listen(&self.listen, "--listen").await?;
        let address = listener.local_addr()?;
        let storage = match &self.storage_url {
            Some(url) => Storage::at(url).await?,
            None => {
                let folder = self.database.data_dir()?;
                private_data_dir(&folder)
                    .and_then(|()| Storage::in_folder(&folder.join("uploads")))?
            }
        };
        let parsers = self.process.models.find(self.database.data_dir())?;
        let (options, _cluster) = self.database.open(false).await?;
        let service = Service::new(self.process.settings, &options, storage, parsers).await?;
        let is_loopback = address.ip().is_loopback();
        if !is_loopback
            && !keys::list(&service.pool)
                .await?
                .iter()
                .any(|key| key.revoked_at.is_none())
        {
            let detail = format!(
                "{address} is not a loopback address, so an API key is needed; run `termsift keys create` first"
            );
            return Err(Code::InvalidOptions.because(detail));
        }
        stop_on_signal(&service)?;

        let router = api::router(App {
            service: Arc::clone(&service),
            metrics,
            is_loopback,
        });
        let server = axum::serve(
            listener.tap_io(|socket| _ = socket.set_nodelay(true)),
            router,
        );
        let server = server.with_graceful_shutdown(service.stopping.clone().cancelled_owned());
        tracing::info!(url = format!("http://{address}"), "listening");
        let serve = async {
            tokio::select! {
                result = server => result,
                () = service.drained().then(|()| tokio::time::sleep(Duration::from_secs(1))) => Ok(()),
            }
        };
        Ok(tokio::join!(serve, Arc::clone(&service).run()).0?)
    }
}

impl Worker {
    pub async fn run(self) -> Result<()> {
        let metrics = self.process.prepare()?;
        let mut metrics_url = None;
        if let Some(address) = &self.metrics_listen {
            let listener = listen(address, "--metrics-listen").await?;
            metrics_url = Some(format!("http://{}/metrics", listener.local_addr()?));
            let router = axum::Router::new().route(
                "/metrics",
                axum::routing::get(async move || metrics.render()),
            );
            tokio::spawn(axum::serve(listener, router).into_future());
        }
        let parsers = self.process.models.find(self.data_dir.path())?;
        let options = connect_options(&self.database_url)?;
        let storage = Storage::at(&self.storage_url).await?;
        let service = Service::new(self.process.settings, &options, storage, parsers).await?;
        stop_on_signal(&service)?;
        tracing::info!(workers = service.settings.workers, metrics_url, "working");
        service.run().await;
        Ok(())
    }
}
