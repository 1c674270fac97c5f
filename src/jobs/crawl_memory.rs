//! Gives a job's crawl its memory in Postgres, which every worker shares and which survives a
//! crash.

use std::time::Duration;

use sqlx::PgPool;
use tokio::sync::Semaphore;

use crate::{
    crawl::{Memory, Remembered, Validators},
    error::Result,
    store::{
        crawl::{self as store, CachedPage, Reader},
        ids::JobId,
    },
};

#[derive(Debug, Clone)]
pub struct StoredMemory {
    pub pool: PgPool,
    pub owner: String,
    pub job: JobId,
}

impl StoredMemory {
    fn reader(&self) -> Reader<'_> {
        Reader {
            owner: &self.owner,
            job: self.job,
        }
    }
}

/// A crawl may ask about thousands of hosts at once. They queue here, where no pool timeout is
/// running.
async fn rationed<T>(query: impl Future<Output = sqlx::Result<T>>) -> Result<T> {
    static CONNECTIONS: Semaphore = Semaphore::const_new(4);
    let _permit = CONNECTIONS.acquire().await;
    Ok(query.await?)
}

impl Memory for StoredMemory {
    async fn take_turn(&self, host: &str, delay: Duration) -> Result<Option<Duration>> {
        rationed(store::take_turn(&self.pool, host, delay)).await
    }

    async fn pause(&self, host: &str, time: Duration) -> Result<()> {
        rationed(store::pause(&self.pool, host, time)).await
    }

    async fn page(&self, url: &str) -> Result<Option<(Remembered, Duration)>> {
        let found = rationed(store::page(&self.pool, self.reader(), url)).await?;
        Ok(found.map(
            |(
                CachedPage {
                    answer,
                    etag,
                    last_modified,
                },
                age,
            )| {
                (
                    Remembered {
                        answer,
                        validators: Validators {
                            etag,
                            last_modified,
                        },
                    },
                    age,
                )
            },
        ))
    }

    async fn keep_page(&self, url: &str, page: Remembered, time: Duration) -> Result<()> {
        let Remembered {
            answer,
            validators:
                Validators {
                    etag,
                    last_modified,
                },
        } = page;
        let page = CachedPage {
            answer,
            etag,
            last_modified,
        };
        rationed(store::keep_page(&self.pool, self.reader(), url, page, time)).await
    }

    async fn robots(&self, origin: &str) -> Result<Option<Vec<u8>>> {
        rationed(store::robots(&self.pool, origin)).await
    }

    async fn keep_robots(&self, origin: &str, file: &[u8], time: Duration) -> Result<()> {
        rationed(store::keep_robots(&self.pool, origin, file, time)).await
    }
}
