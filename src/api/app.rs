//! The state that every handler is given.

use std::sync::Arc;

use metrics_exporter_prometheus::PrometheusHandle;

use crate::jobs::Service;

#[derive(Clone)]
pub struct App {
    pub service: Arc<Service>,
    pub metrics: PrometheusHandle,
    /// Whether the server listens only on loopback.
    pub is_loopback: bool,
}
