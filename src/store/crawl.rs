//! The crawler's memory in Postgres: hosts' turns and robots.txt files, which all owners share, and
//! pages, which they do not. All times come from the database's clock, so workers' clocks need not
//! agree.

use std::time::Duration;

use sqlx::{PgPool, Result, query, query_scalar};

use super::ids::JobId;

/// Whose cache is meant, and the job that is using it.
#[derive(Debug, Clone, Copy)]
pub struct Reader<'a> {
    pub owner: &'a str,
    pub job: JobId,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct CachedPage {
    pub answer: Vec<u8>,
    pub etag: Option<String>,
    pub last_modified: Option<String>,
}

/// Takes the host's turn and gives `None`, or gives the time until it may be free.
pub async fn take_turn(pool: &PgPool, host: &str, delay: Duration) -> Result<Option<Duration>> {
    // The last SELECT sees the row as it was before a rival's turn, if at all. The wait is then
    // zero, and the next call gives the true one.
    let turn = query!(
        r#"WITH taken AS (
            INSERT INTO crawl_hosts AS h (host, last_turn) VALUES (sha256($1), clock_timestamp())
            ON CONFLICT (host) DO UPDATE SET last_turn = clock_timestamp()
            WHERE greatest(h.last_turn + make_interval(secs => $2), h.paused_until) <= clock_timestamp()
            RETURNING 1)
        SELECT EXISTS (SELECT FROM taken) AS "is_taken!", (
            SELECT date_part('epoch',
                greatest(last_turn + make_interval(secs => $2), paused_until) - clock_timestamp())
            FROM crawl_hosts WHERE host = sha256($1)) AS wait"#,
        host.as_bytes(),
        delay.as_secs_f64(),
    )
    .fetch_one(pool)
    .await?;
    Ok(if turn.is_taken {
        None
    } else {
        Some(duration(turn.wait))
    })
}

pub async fn pause(pool: &PgPool, host: &str, time: Duration) -> Result<()> {
    query!(
        "INSERT INTO crawl_hosts AS h (host, paused_until)
        VALUES (sha256($1), now() + make_interval(secs => $2))
        ON CONFLICT (host) DO UPDATE SET paused_until = greatest(h.paused_until, excluded.paused_until)",
        host.as_bytes(),
        time.as_secs_f64(),
    )
    .execute(pool)
    .await?;
    Ok(())
}

/// The page and its age. Reading it counts as a use by the job.
pub async fn page(
    pool: &PgPool,
    reader: Reader<'_>,
    url: &str,
) -> Result<Option<(CachedPage, Duration)>> {
    let found = query!(
        "WITH page AS (
            SELECT * FROM crawl_pages
            WHERE owner = $1 AND url = sha256($3) AND kept_until > now() FOR KEY SHARE),
        used AS (INSERT INTO crawl_page_uses SELECT $2, id FROM page ON CONFLICT DO NOTHING)
        SELECT answer, etag, last_modified, date_part('epoch', now() - fetched_at) AS age FROM page",
        reader.owner,
        reader.job.uuid(),
        url.as_bytes(),
    )
    .fetch_optional(pool)
    .await?;
    let Some(row) = found else { return Ok(None) };
    let page = CachedPage {
        answer: row.answer,
        etag: row.etag,
        last_modified: row.last_modified,
    };
    Ok(Some((page, duration(row.age))))
}

pub async fn keep_page(
    pool: &PgPool,
    reader: Reader<'_>,
    url: &str,
    page: CachedPage,
    time: Duration,
) -> Result<()> {
    query!(
        "WITH page AS (
            INSERT INTO crawl_pages (owner, url, answer, etag, last_modified, fetched_at, kept_until)
            VALUES ($1, sha256($3), $4, $5, $6, now(), now() + make_interval(secs => $7))
            ON CONFLICT (owner, url) DO UPDATE
            SET answer = $4, etag = $5, last_modified = $6, fetched_at = now(),
                kept_until = excluded.kept_until
            RETURNING id)
        INSERT INTO crawl_page_uses SELECT $2, id FROM page ON CONFLICT DO NOTHING",
        reader.owner,
        reader.job.uuid(),
        url.as_bytes(),
        page.answer,
        page.etag,
        page.last_modified,
        time.as_secs_f64(),
    )
    .execute(pool)
    .await?;
    Ok(())
}

pub async fn robots(pool: &PgPool, origin: &str) -> Result<Option<Vec<u8>>> {
    query_scalar!(
        "SELECT file FROM crawl_robots WHERE origin = sha256($1) AND kept_until > now()",
        origin.as_bytes()
    )
    .fetch_optional(pool)
    .await
}

pub async fn keep_robots(pool: &PgPool, origin: &str, file: &[u8], time: Duration) -> Result<()> {
    query!(
        "INSERT INTO crawl_robots VALUES (sha256($1), $2, now() + make_interval(secs => $3))
        ON CONFLICT (origin) DO UPDATE SET file = $2, kept_until = excluded.kept_until",
        origin.as_bytes(),
        file,
        time.as_secs_f64(),
    )
    .execute(pool)
    .await?;
    Ok(())
}

/// Removes what has expired, hosts that have been left alone for longer than any Crawl-delay, and
/// deleted jobs' pages.
pub async fn purge_expired(pool: &PgPool) -> Result<()> {
    // A job that is deleted while it crawls keeps a few more pages before its worker hears of it.
    let deleted_jobs = query_scalar!(
        r#"SELECT DISTINCT job AS "job: JobId" FROM crawl_page_uses
        WHERE NOT EXISTS (SELECT FROM jobs WHERE id = job)"#
    )
    .fetch_all(pool)
    .await?;
    for job in deleted_jobs {
        forget_job(pool, job).await?;
    }
    query!("DELETE FROM crawl_pages WHERE kept_until <= now()")
        .execute(pool)
        .await?;
    query!("DELETE FROM crawl_robots WHERE kept_until <= now()")
        .execute(pool)
        .await?;
    query!(
        "DELETE FROM crawl_hosts
        WHERE greatest(last_turn + interval '1 day', paused_until) <= now()"
    )
    .execute(pool)
    .await?;
    Ok(())
}

/// Removes the pages that no other job has used, since the pages that a log's users clicked are
/// personal data.
pub async fn forget_job(pool: &PgPool, job: JobId) -> Result<()> {
    let mut transaction = pool.begin().await?;
    // Two jobs that are forgotten at once would each leave their common pages to the other.
    query!("SELECT pg_advisory_xact_lock('crawl_page_uses'::regclass::bigint)")
        .execute(&mut *transaction)
        .await?;
    query!(
        "WITH used AS (DELETE FROM crawl_page_uses WHERE job = $1 RETURNING page)
        DELETE FROM crawl_pages WHERE id IN (SELECT page FROM used)
        AND NOT EXISTS (SELECT FROM crawl_page_uses WHERE page = id AND job <> $1)",
        job.uuid(),
    )
    .execute(&mut *transaction)
    .await?;
    transaction.commit().await
}

/// Null and negative seconds are zero.
fn duration(seconds: Option<f64>) -> Duration {
    Duration::try_from_secs_f64(seconds.unwrap_or_default()).unwrap_or_default()
}
