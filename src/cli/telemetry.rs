//! A server process's log and metrics.

use std::{
    io::{self, IsTerminal},
    time::Duration,
};

use metrics_exporter_prometheus::{PrometheusBuilder, PrometheusHandle};
use tracing_subscriber::EnvFilter;

use crate::error::{Code, Result};

const SECONDS: [f64; 14] = [
    0.001, 0.005, 0.025, 0.1, 0.25, 0.5, 1.0, 2.5, 5.0, 15.0, 60.0, 300.0, 900.0, 3600.0,
];

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum LogStyle {
    Json,
    Text,
}

pub fn start(style: Option<LogStyle>) -> Result<PrometheusHandle> {
    // Libraries log URLs and pieces of documents, so only termsift's own lines are on unless the
    // operator asks.
    let filter =
        EnvFilter::try_from_env("TERMSIFT_LOG").unwrap_or_else(|_| EnvFilter::new("termsift=info"));
    // A line that cannot be written, as on a full disk, is dropped: reporting that to the same
    // stream would panic.
    let logs = tracing_subscriber::fmt()
        .with_writer(io::stderr)
        .log_internal_errors(false)
        .with_env_filter(filter);
    let is_terminal = io::stderr().is_terminal();
    match style.unwrap_or(if is_terminal {
        LogStyle::Text
    } else {
        LogStyle::Json
    }) {
        LogStyle::Text => logs.with_target(false).with_ansi(is_terminal).init(),
        LogStyle::Json => logs.json().flatten_event(true).with_span_list(false).init(),
    }
    // A panic's message can quote the text that was being worked on.
    std::panic::set_hook(Box::new(|panic| {
        tracing::error!(at = panic.location().map(ToString::to_string), "panicked")
    }));

    let recorder = PrometheusBuilder::new()
        .set_buckets(&SECONDS)
        .and_then(PrometheusBuilder::install_recorder);
    let metrics = recorder.map_err(|error| Code::Internal.because(error.to_string()))?;
    let kept = metrics.clone();
    // Histograms hold every sample until this folds them in.
    tokio::spawn(async move {
        loop {
            tokio::time::sleep(Duration::from_secs(5)).await;
            kept.run_upkeep();
        }
    });
    Ok(metrics)
}
