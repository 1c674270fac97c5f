//! Removes what nothing needs any more: loose uploads, expired pages, and jobs past the retention
//! period.

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use super::Service;
use crate::{
    error::Result,
    store::{self, jobs, record::Kind},
};

const ROUND: Duration = Duration::from_secs(2);
const PAGE_ROUND: Duration = Duration::from_secs(600);

pub async fn run(service: Arc<Service>) {
    let mut pages_due = Instant::now();
    loop {
        // Whatever fails is tried again in the next round.
        _ = store::uploads::sweep(&service.worker_pool, &service.storage).await;
        _ = expire_jobs(&service).await;
        if Instant::now() >= pages_due
            && store::crawl::purge_expired(&service.crawl_pool)
                .await
                .is_ok()
        {
            pages_due = Instant::now() + PAGE_ROUND;
        }
        tokio::time::sleep(ROUND).await;
    }
}

async fn expire_jobs(service: &Service) -> Result<()> {
    let (pool, Some(days)) = (&service.worker_pool, service.settings.retention_days) else {
        return Ok(());
    };
    for (id, owner, kind) in jobs::expired(pool, days * 86_400.0).await? {
        match kind {
            Kind::Mine => jobs::delete_job(pool, &owner, id).await?,
            Kind::Read => jobs::delete_log(pool, &owner, id).await?,
        }
    }
    Ok(())
}
