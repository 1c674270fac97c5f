//! News that a job has changed, from any process, so that workers and waiting clients need not poll
//! quickly.

use std::time::Duration;

use sqlx::{PgPool, postgres::PgListener};
use tokio::sync::broadcast;

use super::ids::JobId;

#[derive(Clone)]
pub struct Changes(broadcast::Sender<JobId>);

/// Holds the changes that come after it was made, so none is missed between a look and a wait.
pub struct Subscription(broadcast::Receiver<JobId>);

impl Default for Changes {
    fn default() -> Self {
        Self(broadcast::Sender::new(1024))
    }
}

impl Changes {
    /// Passes on Postgres's notifications until it is dropped.
    pub async fn listen(self, pool: PgPool) {
        loop {
            if let Ok(mut listener) = PgListener::connect_with(&pool).await
                && listener.listen("job_changed").await.is_ok()
            {
                while let Ok(notification) = listener.recv().await {
                    if let Ok(job) = notification.payload().parse() {
                        // This fails only when nobody is waiting.
                        _ = self.0.send(job);
                    }
                }
            }
            tokio::time::sleep(Duration::from_millis(500)).await;
        }
    }

    pub fn subscribe(&self) -> Subscription {
        Subscription(self.0.subscribe())
    }
}

impl Subscription {
    /// Waits for a change to a job of interest. Notifications are lost while the database is away,
    /// hence the patience.
    pub async fn wait(&mut self, patience: Duration, is_of_interest: impl Fn(JobId) -> bool) {
        let change = async { while self.0.recv().await.is_ok_and(|id| !is_of_interest(id)) {} };
        _ = tokio::time::timeout(patience, change).await;
        self.0 = self.0.resubscribe();
    }
}
