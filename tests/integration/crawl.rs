//! A crawl as a whole, and what the tests of its guard, manners and bounds share.

mod bounds;
mod guard;
mod manners;

use std::{
    fs,
    time::{Duration, Instant},
};

use clap::{Args, Command, FromArgMatches};
use termsift::{
    crawl::{CrawlSettings, Crawler, LocalMemory, Memory, Networks, Refusal, guarded_client},
    error::Code,
};
use termsift_input::progress::Progress;
use termsift_mine::{
    Crawled,
    outcome::PageStatus::{self, *},
};
use tokio::{net::TcpSocket, time::sleep};
use url::Url;

use crate::{
    misbehaving_site::{CERTIFICATE, CHINESE, ENGLISH, Site, self_signed_site},
    support::{Ran, termsift},
};

/// Allows only 127.0.0.1, with no delay, unless `flags` say otherwise. A flag is written without
/// its `--crawl-`.
pub fn crawler(flags: &str) -> Crawler {
    let flags = ["networks=127.0.0.1", "delay-ms=0"]
        .into_iter()
        .chain(flags.split_whitespace());
    let command = CrawlSettings::augment_args(Command::new("crawl"))
        .args_override_self(true)
        .no_binary_name(true);
    let matches = command
        .try_get_matches_from(flags.map(|flag| format!("--crawl-{flag}")))
        .unwrap();
    Crawler::new(&CrawlSettings::from_arg_matches(&matches).unwrap()).unwrap()
}

pub async fn crawl_with(memory: &impl Memory, flags: &str, urls: Vec<Url>) -> Crawled {
    crawler(flags)
        .crawl(urls, memory, &Progress::default())
        .await
        .unwrap()
}

async fn crawl(flags: &str, urls: Vec<Url>) -> Crawled {
    crawl_with(&LocalMemory::default(), flags, urls).await
}

pub fn statuses(crawled: &Crawled) -> Vec<PageStatus> {
    crawled
        .pages
        .iter()
        .map(|(outcome, _)| outcome.status)
        .collect()
}

pub fn text(crawled: &Crawled, index: usize) -> &str {
    &crawled.pages[index].1.as_ref().unwrap().text
}

/// Each page has this status, and these words in its detail.
#[track_caller]
fn assert_missed(crawled: &Crawled, expected: &[(PageStatus, &str)]) {
    assert_eq!(crawled.pages.len(), expected.len());
    for ((outcome, document), (status, words)) in crawled.pages.iter().zip(expected) {
        let says_why = outcome
            .detail
            .as_ref()
            .is_some_and(|detail| detail.contains(words));
        assert!(
            outcome.status == *status && says_why && document.is_none(),
            "{outcome:?} is not {status:?}: {words}"
        );
    }
}

async fn until(is_true: impl Fn() -> bool) {
    let started = Instant::now();
    while !is_true() {
        assert!(
            started.elapsed() < Duration::from_secs(10),
            "waited in vain"
        );
        sleep(Duration::from_millis(5)).await;
    }
}

fn by_name(mut url: Url) -> Url {
    url.set_host(Some("localhost")).unwrap();
    url
}

#[tokio::test]
async fn pages_come_back_in_order_under_the_urls_asked_for() {
    let site = Site::start().await;
    let urls = site.urls(&["/to//a", "/status/410", "/gzip"]);
    let task = tokio::spawn(crawl("", urls.clone()));
    let crawled = task.await.unwrap();
    assert_eq!(statuses(&crawled), [Fetched, Failed, Fetched]);
    assert_eq!(
        crawled.pages[0].1.as_ref().unwrap().source,
        urls[0].as_str()
    );
    assert!(text(&crawled, 2).contains(ENGLISH) && crawled.warnings.is_empty());
    assert_eq!(
        crawled.pages[2].0.characters,
        text(&crawled, 2).chars().count() as u64
    );
    assert!(site.hits()[0].headers["user-agent"].starts_with("termsift/"));
}

#[tokio::test]
async fn jobs_that_run_together_fetch_each_page_once() {
    let site = Site::start().await;
    let crawler = crawler("");
    let memory = LocalMemory::default();
    let progress = Progress::default();
    let job = || {
        crawler.crawl(
            [site.many("/a", 5), site.many("/to//b", 3)].concat(),
            &memory,
            &progress,
        )
    };
    tokio::try_join!(job(), job()).unwrap();
    assert_eq!(site.hits().len(), 1 + 5 + 3 + 1);
}

#[tokio::test]
async fn a_page_that_was_too_large_is_fetched_once_the_cap_is_raised() {
    let site = Site::start().await;
    let memory = LocalMemory::default();
    assert_eq!(
        statuses(&crawl_with(&memory, "max-size=100B", site.urls(&["/a"])).await),
        [Failed]
    );
    assert_eq!(
        statuses(&crawl_with(&memory, "", site.urls(&["/a"])).await),
        [Fetched]
    );
}

#[test]
fn a_page_is_fetched_over_https_once_its_certificate_is_trusted() {
    let folder = tempfile::tempdir().unwrap();
    let [log, roots, pages] =
        ["log.tsv", "roots.pem", "pages.jsonl"].map(|name| folder.path().join(name));
    fs::write(
        &log,
        format!("query\turl\nplanthopper\t{}\n", self_signed_site()),
    )
    .unwrap();
    fs::write(
        &roots,
        format!("-----BEGIN CERTIFICATE-----\n{CERTIFICATE}\n-----END CERTIFICATE-----\n"),
    )
    .unwrap();
    let mut mine = termsift(&[
        "mine",
        "--all-queries",
        "--crawl-networks",
        "127.0.0.1",
        "--crawl-delay-ms",
        "0",
    ]);
    Ran::from(
        mine.arg("--log")
            .arg(log)
            .arg("--save-pages")
            .arg(&pages)
            .env("SSL_CERT_FILE", roots),
    )
    .ok();
    assert!(fs::read_to_string(pages).unwrap().contains(ENGLISH));
}

#[test]
fn bad_settings_name_their_flag() {
    let bad_proxy = CrawlSettings {
        crawl_proxy: "socks5://a.example".parse().ok(),
        ..CrawlSettings::default()
    };
    let bad_agent = CrawlSettings {
        crawl_user_agent: "a\nb".into(),
        ..CrawlSettings::default()
    };
    for (settings, flag) in [
        (bad_proxy, "--crawl-proxy"),
        (bad_agent, "--crawl-user-agent"),
    ] {
        assert!(
            Crawler::new(&settings)
                .err()
                .unwrap()
                .detail
                .starts_with(flag)
        );
    }
}
