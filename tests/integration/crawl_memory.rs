//! The crawler's memory in Postgres. Each crawl here has a crawler of its own, as if it ran on
//! another worker.

use std::time::Duration;

use futures_util::future::join_all;
use sqlx::PgPool;
use termsift::{
    crawl::Memory,
    jobs::crawl_memory::StoredMemory,
    store::{
        crawl::{forget_job, purge_expired},
        ids::JobId,
    },
};
use termsift_input::progress::Progress;
use termsift_mine::outcome::PageStatus::*;

use crate::{
    crawl::{crawl_with, crawler, statuses, text},
    misbehaving_site::Site,
    support::database,
};

const MINUTE: Duration = Duration::from_mins(1);

fn job(pool: &PgPool, owner: &str) -> StoredMemory {
    StoredMemory {
        pool: pool.clone(),
        owner: owner.into(),
        job: JobId::random(),
    }
}

async fn cached_pages(pool: &PgPool) -> i64 {
    sqlx::query_scalar("SELECT count(*) FROM crawl_pages")
        .fetch_one(pool)
        .await
        .unwrap()
}

#[tokio::test]
async fn a_second_job_fetches_nothing_twice() {
    let pool = database().await;
    let site = Site::at("127.0.0.1", "/rules").await;
    let long = format!(
        "/a?{}",
        (0..1500)
            .map(|number| number.to_string())
            .collect::<String>()
    );
    let urls = site.urls(&[
        "/to//b",
        &long,
        "/status/404",
        "/soft-404",
        "/ping",
        "/private",
    ]);
    let first = crawl_with(&job(&pool, "a"), "", urls.clone()).await;
    let requests = site.hits().len();
    let second = crawl_with(&job(&pool, "a"), "deadline=1s delay-ms=60000", urls).await;
    assert_eq!(
        statuses(&second),
        [Cached, Cached, Failed, Unusable, Failed, Disallowed]
    );
    assert_eq!(site.hits().len(), requests);
    assert!(
        first
            .pages
            .iter()
            .zip(&second.pages)
            .all(|(first, second)| first.1 == second.1)
    );
}

#[tokio::test]
async fn a_resumed_job_fetches_only_what_it_lacked() {
    let pool = database().await;
    let site = Site::start().await;
    let memory = job(&pool, "a");
    let crawler = crawler("host-concurrency=1");
    let progress = Progress::default();
    let urls = site.urls(&["/a", "/b", "/hang", "/c"]);
    let is_stuck = async {
        while site.hits().len() < 4 {
            tokio::time::sleep(Duration::from_millis(5)).await;
        }
    };
    tokio::select! {
        _ = crawler.crawl(urls.clone(), &memory, &progress) => panic!("the crawl ended"),
        () = is_stuck => {}
    }
    assert_eq!(
        statuses(&crawl_with(&memory, "timeout=1s", urls).await),
        [Cached, Cached, Failed, Fetched]
    );
    assert_eq!(site.hits().len(), 6);
}

#[tokio::test]
async fn a_passing_fault_is_not_remembered() {
    let pool = database().await;
    let site = Site::start().await;
    for expected in [Failed, Fetched] {
        assert_eq!(
            statuses(&crawl_with(&job(&pool, "a"), "", site.urls(&["/once/501"])).await),
            [expected]
        );
    }
}

#[tokio::test]
async fn owners_share_robots_txt_but_no_text() {
    let pool = database().await;
    let site = Site::start().await;
    for owner in ["a", "b"] {
        assert_eq!(
            statuses(&crawl_with(&job(&pool, owner), "", site.urls(&["/etag"])).await),
            [Fetched]
        );
    }
    assert_eq!(site.paths(), ["/robots.txt", "/etag", "/etag"]);
}

#[tokio::test]
async fn an_expired_page_is_revalidated() {
    let pool = database().await;
    let site = Site::start().await;
    let urls = site.urls(&["/etag", "/dated", "/changing", "/a"]);
    let first = crawl_with(&job(&pool, "a"), "", urls.clone()).await;
    for version in ["v1", "v2"] {
        let again = crawl_with(&job(&pool, "a"), "cache-expiry=0s", urls.clone()).await;
        assert_eq!(statuses(&again), [Cached, Cached, Fetched, Fetched]);
        assert!(text(&again, 0) == text(&first, 0) && text(&again, 2).ends_with(version));
    }
    assert_eq!(site.hits().len(), 1 + 3 * 4);
}

#[tokio::test]
async fn the_delay_holds_across_workers() {
    let pool = database().await;
    let site = Site::start().await;
    let worker =
        async |path| crawl_with(&job(&pool, path), "delay-ms=100", site.many(path, 4)).await;
    join_all(["/a", "/b", "/c"].map(worker)).await;
    let (time, requests) = site.span();
    assert!(
        requests > 12 && time > Duration::from_millis(100) * (requests as u32 - 2),
        "{requests} requests in {time:?}"
    );
}

#[tokio::test]
async fn one_of_many_rivals_gets_the_turn_and_a_pause_is_never_shortened() {
    let memory = job(&database().await, "a");
    let turns = join_all((0..20).map(|_| memory.take_turn("a.example", MINUTE))).await;
    assert_eq!(
        turns.into_iter().filter(|turn| *turn == Ok(None)).count(),
        1
    );
    assert!(
        memory
            .take_turn("a.example", MINUTE)
            .await
            .unwrap()
            .unwrap()
            > MINUTE / 2
    );

    memory.pause("b.example", MINUTE).await.unwrap();
    memory.pause("b.example", Duration::ZERO).await.unwrap();
    assert!(
        memory
            .take_turn("b.example", Duration::ZERO)
            .await
            .unwrap()
            .unwrap()
            > MINUTE / 2
    );
}

#[tokio::test]
async fn a_page_goes_with_the_last_job_that_used_it() {
    let pool = database().await;
    let site = Site::start().await;
    let jobs = [job(&pool, "a"), job(&pool, "a"), job(&pool, "a")];
    for (job, paths) in jobs
        .iter()
        .zip([["/shared", "/a"], ["/shared", "/b"], ["/shared", "/b"]])
    {
        crawl_with(job, "", site.urls(&paths)).await;
    }
    forget_job(&pool, jobs[0].job).await.unwrap();
    assert_eq!(cached_pages(&pool).await, 2);
    tokio::try_join!(
        forget_job(&pool, jobs[1].job),
        forget_job(&pool, jobs[2].job)
    )
    .unwrap();
    assert_eq!(cached_pages(&pool).await, 0);
}

#[tokio::test]
async fn purging_keeps_what_is_fresh_or_can_be_revalidated() {
    let pool = database().await;
    let site = Site::start().await;
    let memory = job(&pool, "a");
    crawl_with(
        &memory,
        "cache-expiry=0s",
        site.urls(&["/etag", "/a", "/status/404"]),
    )
    .await;
    crawl_with(&memory, "", site.urls(&["/b"])).await;
    memory
        .keep_robots("http://a.example", b"", Duration::ZERO)
        .await
        .unwrap();
    assert_eq!(memory.robots("http://a.example").await, Ok(None));
    let sql = "insert into jobs (id, kind, owner, step, request, options, has_uploads)
               values ($1, 'mine', 'a', 'pages', '{}', '{}', false)";
    sqlx::query(sql)
        .bind(memory.job)
        .execute(&pool)
        .await
        .unwrap();
    purge_expired(&pool).await.unwrap();
    assert_eq!(cached_pages(&pool).await, 2);
}

#[tokio::test]
async fn purging_removes_the_pages_that_a_job_kept_after_it_was_deleted() {
    let pool = database().await;
    let site = Site::start().await;
    assert_eq!(
        statuses(&crawl_with(&job(&pool, "a"), "", site.urls(&["/etag"])).await),
        [Fetched]
    );
    purge_expired(&pool).await.unwrap();
    assert_eq!(cached_pages(&pool).await, 0);
}
