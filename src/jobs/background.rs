//! The work that a process does beside answering requests.

use std::sync::Arc;

use tokio::task::JoinSet;

use super::{janitor, service::Service, webhooks, worker};

impl Service {
    /// Runs the workers and their helpers until the process is stopping and every job is finished
    /// or handed back.
    pub async fn run(self: Arc<Self>) {
        let mut helpers = JoinSet::new();
        helpers.spawn(self.changes.clone().listen(self.worker_pool.clone()));
        helpers.spawn(janitor::run(Arc::clone(&self)));
        helpers.spawn(webhooks::run(Arc::clone(&self)));
        let workers: JoinSet<()> = (0..self.settings.workers)
            .map(|_| worker::run(Arc::clone(&self)))
            .collect();
        tokio::select! {
            () = self.memory.watch() => {}
            _ = async { (self.stopping.cancelled().await, workers.join_all().await) } => {}
        }
    }
}
