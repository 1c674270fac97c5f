//! The crawler against sites that misbehave: its guard, its manners, its bounds and what it
//! remembers.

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

mod guard {
    use super::*;

    #[tokio::test]
    async fn loopback_is_refused_by_address_and_by_name_and_the_warning_names_the_setting() {
        let site = Site::start().await;
        let urls = vec![
            site.url("/a"),
            by_name(site.url("/a")),
            "data:text/plain,a".parse().unwrap(),
        ];
        let crawled = crawl("networks=public", urls).await;
        assert_missed(
            &crawled,
            &[
                (Refused, "--crawl-networks"),
                (Refused, "127.0.0.0/8"),
                (Refused, "http or https"),
            ],
        );
        assert!(
            crawled.warnings[0].ends_with("--crawl-networks public,127.0.0.0/8"),
            "{:?}",
            crawled.warnings
        );
        assert!(site.hits().is_empty());
        assert_eq!(
            statuses(&crawl("", vec![by_name(site.url("/a"))]).await),
            [Fetched]
        );
    }

    #[tokio::test]
    async fn no_redirect_leads_to_a_refused_address() {
        let inner = Site::start().await;
        let targets =
            [inner.url("/a"), by_name(inner.url("/a"))].map(|target| format!("/to/{target}"));
        let outer = Site::at("127.0.0.2", "").await;
        let mut urls = outer.urls(&[&targets[0], &targets[1], "/to/data:text/plain,a"]);
        let sly = [
            Site::at("127.0.0.2", &targets[0]).await,
            Site::at("127.0.0.2", &targets[1]).await,
        ];
        urls.extend(sly.iter().map(|site| site.url("/a")));
        assert_eq!(
            statuses(&crawl("networks=127.0.0.2", urls).await),
            [Refused; 5]
        );
        assert!(inner.hits().is_empty());
    }

    #[tokio::test]
    async fn a_guarded_client_refuses_by_name_and_follows_no_redirect() {
        let site = Site::start().await;
        let get = |networks: Networks| {
            guarded_client(&networks)
                .build()
                .unwrap()
                .get(by_name(site.url("/ping")))
                .send()
        };
        let error = get(Networks::default()).await.unwrap_err();
        assert_eq!(
            Refusal::behind(&error),
            Some(Refusal::Special("127.0.0.0/8".parse().unwrap()))
        );
        assert_eq!(
            get("127.0.0.1".parse().unwrap()).await.unwrap().status(),
            302
        );
    }

    #[tokio::test]
    async fn the_operators_proxy_is_used_and_targets_are_still_checked() {
        let proxy = Site::start().await;
        let site = Site::at("127.0.0.2", "").await;
        let flags = format!("networks=127.0.0.2 proxy={}", proxy.url("/"));
        let crawled = crawl(&flags, vec![site.url("/a"), by_name(proxy.url("/b"))]).await;
        assert_eq!(statuses(&crawled), [Fetched, Refused]);
        assert_eq!(
            proxy.paths(),
            site.urls(&["/robots.txt", "/a"])
                .iter()
                .map(Url::as_str)
                .collect::<Vec<_>>()
        );
        assert!(site.hits().is_empty());
    }

    #[tokio::test]
    async fn the_environments_proxy_is_ignored() {
        let proxy = Site::start().await;
        let mut test = tokio::process::Command::new(std::env::current_exe().unwrap());
        test.arg("pages_come_back_in_order")
            .env_remove("NO_PROXY")
            .env_remove("no_proxy");
        let output = test
            .envs(["http_proxy", "ALL_PROXY"].map(|name| (name, proxy.url("/").to_string())))
            .output();
        assert!(String::from_utf8_lossy(&output.await.unwrap().stdout).contains("ok. 1 passed"));
        assert!(proxy.hits().is_empty());
    }

    #[tokio::test]
    async fn credentials_in_a_url_are_not_sent() {
        let site = Site::start().await;
        let url = site
            .url("/a")
            .as_str()
            .replace("//", "//user:secret@")
            .parse()
            .unwrap();
        assert_eq!(statuses(&crawl("", vec![url]).await), [Fetched]);
        assert!(
            site.hits()
                .iter()
                .all(|hit| !hit.headers.contains_key("authorization"))
        );
    }

    #[tokio::test]
    async fn broken_tls_is_a_failure_with_its_cause() {
        let plain = Site::start().await;
        let not_tls = plain
            .url("/a")
            .as_str()
            .replace("http:", "https:")
            .parse()
            .unwrap();
        let crawled = crawl("", vec![self_signed_site(), not_tls]).await;
        assert_missed(
            &crawled,
            &[(Failed, "certificate"), (Failed, "TLS handshake")],
        );
    }
}

mod manners {
    use super::*;

    #[tokio::test]
    async fn robots_txt_is_read_once_for_our_name_and_covers_redirect_targets() {
        let site = Site::at(
            "127.0.0.1",
            "User-agent: *\nDisallow: /\n\nUser-agent: LabBot\nDisallow: /private",
        )
        .await;
        let other = Site::start().await;
        let mut urls = site.urls(&["/a", "/private", "/to//private/b"]);
        urls.push(other.url(&format!("/to/{}", site.url("/private/c"))));
        assert_eq!(
            statuses(&crawl("user-agent=labbot/2", urls).await),
            [Fetched, Disallowed, Disallowed, Disallowed]
        );
        assert_eq!(site.hits().len(), 3);
        assert!(
            site.hits()
                .iter()
                .all(|hit| hit.headers["user-agent"] == "labbot/2")
        );
    }

    #[tokio::test]
    async fn what_becomes_of_robots_txt_decides_for_the_site() {
        let cases = [
            ("/status/403", [Fetched, Fetched]),
            ("/ping", [Fetched, Fetched]),
            ("/to//rules", [Fetched, Disallowed]),
            ("/endless", [Fetched, Disallowed]),
            ("/status/501", [Failed, Failed]),
        ];
        for (robots, expected) in cases {
            let site = Site::at("127.0.0.1", robots).await;
            assert_eq!(
                statuses(&crawl("", site.urls(&["/a", "/private"])).await),
                expected,
                "{robots}"
            );
        }
    }

    #[tokio::test]
    async fn the_delay_holds_across_jobs_and_a_longer_crawl_delay_wins() {
        for (robots, delay) in [("Crawl-delay: 0.01", 100), ("Crawl-delay: 0.2", 200)] {
            let site = Site::at("127.0.0.1", &format!("User-agent: *\n{robots}")).await;
            let crawler = crawler("delay-ms=100");
            let memory = LocalMemory::default();
            let progress = Progress::default();
            let job = |path| crawler.crawl(site.many(path, 3), &memory, &progress);
            tokio::try_join!(job("/a"), job("/b")).unwrap();
            let (time, requests) = site.span();
            assert!(
                requests == 7 && time > Duration::from_millis(5 * delay),
                "{requests} requests in {time:?}"
            );
        }
    }

    #[tokio::test]
    async fn retry_after_pauses_the_whole_host() {
        let site = Site::start().await;
        let crawler = crawler("host-concurrency=1");
        let memory = LocalMemory::default();
        let progress = Progress::default();
        let second_job = async {
            until(|| site.hits().len() == 2).await;
            crawler.crawl(site.urls(&["/a"]), &memory, &progress).await
        };
        let jobs = tokio::try_join!(
            crawler.crawl(site.urls(&["/busy/1"]), &memory, &progress),
            second_job
        )
        .unwrap();
        assert_eq!([statuses(&jobs.0), statuses(&jobs.1)], [[Fetched]; 2]);
        let hits = site.hits();
        assert!(hits[2].at - hits[1].at >= Duration::from_secs(1));
    }

    #[tokio::test]
    async fn a_long_retry_after_is_obeyed_without_waiting_for_it() {
        let site = Site::start().await;
        let crawled = crawl("host-concurrency=1", site.urls(&["/busy/3600", "/a"])).await;
        assert_missed(&crawled, &[(Failed, "429"), (NotAttempted, "Retry-After")]);
        assert!(crawled.warnings[0].contains("try again later"));
        assert_eq!(site.paths(), ["/robots.txt", "/busy/3600"]);
    }

    #[tokio::test]
    async fn passing_faults_are_retried_twice_and_definite_ones_never() {
        let site = Site::start().await;
        let paths = [
            "/once/503",
            "/once/429",
            "/reset",
            "/status/503",
            "/status/404",
        ];
        let crawled = crawl("host-concurrency=5", site.urls(&paths)).await;
        assert_eq!(
            statuses(&crawled),
            [Fetched, Fetched, Fetched, Failed, Failed]
        );
        assert_eq!(crawled.pages[3].0.http_status, Some(503));
        assert_eq!(
            paths.map(|path| site.paths().iter().filter(|asked| *asked == path).count()),
            [2, 2, 2, 3, 1]
        );
    }

    #[tokio::test]
    async fn slow_and_dead_hosts_do_not_hold_up_the_others() {
        let slow = Site::start().await;
        let patient = Site::at("127.0.0.1", "User-agent: *\nCrawl-delay: 2").await;
        let good = Site::start().await;
        let dead = TcpSocket::new_v4().unwrap();
        dead.bind("127.0.0.1:0".parse().unwrap()).unwrap();
        let dead_urls = (0..20).map(|page| {
            format!("http://{}/{page}", dead.local_addr().unwrap())
                .parse()
                .unwrap()
        });
        let urls = [
            slow.many("/hang", 20),
            patient.many("/a", 20),
            dead_urls.collect(),
            good.many("/a", 20),
        ]
        .concat();
        let crawled = crawl("concurrency=3 deadline=3s", urls).await;
        assert_eq!(
            statuses(&crawled)[40..],
            [[Failed; 20], [Fetched; 20]].concat()
        );
    }

    #[tokio::test]
    async fn a_site_that_keeps_failing_is_given_up() {
        let site = Site::start().await;
        let crawled = crawl("host-concurrency=1", site.many("/status/501", 30)).await;
        assert_eq!(
            statuses(&crawled),
            [&[Failed; 10][..], &[NotAttempted; 20]].concat()
        );
    }
}

mod bounds {
    use super::*;

    #[tokio::test]
    async fn redirects_are_bounded() {
        let site = Site::start().await;
        let crawled = crawl(
            "max-redirects=3",
            site.urls(&["/ping", "/deeper/", "/status/302", "/to//"]),
        )
        .await;
        let expected = [
            (Failed, "loop"),
            (Failed, "--crawl-max-redirects"),
            (Failed, "302"),
            (Unusable, "home page"),
        ];
        assert_missed(&crawled, &expected);
        assert_eq!(
            site.paths()
                .iter()
                .filter(|path| path.starts_with("/deeper"))
                .count(),
            4
        );
    }

    #[tokio::test]
    async fn endless_bodies_and_bombs_stop_at_the_size_cap() {
        let site = Site::start().await;
        let crawled = crawl("max-size=2MiB", site.urls(&["/endless", "/bomb"])).await;
        assert_missed(&crawled, &[(Failed, "--crawl-max-size"); 2]);
    }

    #[tokio::test]
    async fn trickling_and_silent_servers_time_out() {
        let site = Site::start().await;
        let crawled = crawl("timeout=1s", site.urls(&["/trickle", "/hang"])).await;
        assert_missed(&crawled, &[(Failed, "--crawl-timeout"); 2]);
    }

    #[tokio::test]
    async fn a_handshake_that_never_ends_is_a_connect_timeout() {
        let silent = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
        let url = format!("https://{}/a", silent.local_addr().unwrap())
            .parse()
            .unwrap();
        assert_missed(
            &crawl("connect-timeout=200ms", vec![url]).await,
            &[(Failed, "--crawl-connect-timeout")],
        );
    }

    #[tokio::test]
    async fn broken_responses_and_pages_without_content_give_no_text() {
        let site = Site::start().await;
        let crawled = crawl(
            "host-concurrency=5",
            site.urls(&["/short", "/noise", "/bad-gzip", "/image", "/soft-404"]),
        )
        .await;
        let broken = (Failed, "cut short or malformed");
        assert_missed(
            &crawled,
            &[
                broken,
                broken,
                broken,
                (Unusable, "type"),
                (Unusable, "not found"),
            ],
        );
    }

    #[tokio::test]
    async fn wrong_charset_labels_do_not_garble_the_text() {
        let site = Site::start().await;
        let paths = [
            "/charset/gbk/utf-8",
            "/charset/gbk/iso-8859-1",
            "/charset/utf-8/gb2312",
            "/charset/gbk/nonsense",
        ];
        let crawled = crawl("", site.urls(&paths)).await;
        (0..paths.len())
            .for_each(|index| assert!(text(&crawled, index).contains(CHINESE), "{}", paths[index]));
    }

    #[tokio::test]
    async fn the_page_cap_keeps_the_best_pages_and_says_that_it_cut() {
        let best = Site::start().await;
        let rest = Site::start().await;
        let crawled = crawl(
            "max-pages=4",
            [best.many("/a", 4), rest.many("/a", 2)].concat(),
        )
        .await;
        assert_eq!(
            statuses(&crawled),
            [&[Fetched; 4][..], &[NotAttempted; 2]].concat()
        );
        assert!(
            crawled.warnings[0].contains("2 of 6")
                && crawled.warnings[0].contains("--crawl-max-pages")
        );
        assert!(rest.hits().is_empty());
    }

    #[tokio::test]
    async fn the_deadline_keeps_the_best_pages_and_says_that_it_cut() {
        let site = Site::start().await;
        let stuck = Site::start().await;
        let started = Instant::now();
        let crawled = crawl(
            "delay-ms=200 deadline=2s",
            [site.many("/a", 100), stuck.urls(&["/hang"])].concat(),
        )
        .await;
        assert!(started.elapsed() < Duration::from_secs(5));
        let statuses = statuses(&crawled);
        assert!(
            statuses.is_sorted() && statuses[0] == Fetched && statuses[11] == NotAttempted,
            "{statuses:?}"
        );
        assert!(
            crawled.warnings[0].contains("deadline of 2s")
                && crawled.warnings[0].contains("--crawl-deadline")
        );
    }

    #[tokio::test]
    async fn the_time_left_follows_the_delay_and_never_passes_the_deadline() {
        for (deadline, expected) in [("1h", 495..3000), ("1m", 45..61)] {
            let site = Site::at("127.0.0.1", "User-agent: *\nCrawl-delay: 0.5").await;
            let crawler = crawler(&format!("deadline={deadline}"));
            let memory = LocalMemory::default();
            let progress = Progress::default();
            tokio::select! {
                _ = crawler.crawl(site.many("/a", 1000), &memory, &progress) => panic!("the crawl ended"),
                () = until(|| progress.position().0 >= 2) => {}
            }
            assert_eq!(progress.position().1, Some(1000));
            assert!(
                expected.contains(&progress.seconds_left().unwrap()),
                "{:?}",
                progress.seconds_left()
            );
        }
    }

    #[tokio::test]
    async fn cancelling_ends_every_request_and_frees_the_crawler() {
        let site = Site::start().await;
        let crawler = crawler("concurrency=2");
        let memory = LocalMemory::default();
        let progress = Progress::default();
        let cancel = async {
            until(|| site.hits().len() == 3).await;
            progress.stop();
            Instant::now()
        };
        let (ended, cancelled) = tokio::join!(
            crawler.crawl(site.urls(&["/hang", "/trickle", "/a"]), &memory, &progress),
            cancel
        );
        assert!(cancelled.elapsed() < Duration::from_secs(1));
        assert_eq!(ended.unwrap_err().code, Code::Cancelled);
        until(|| site.open_connections() == 0).await;
        let next = crawler
            .crawl(site.urls(&["/a"]), &memory, &Progress::default())
            .await
            .unwrap();
        assert_eq!(statuses(&next), [Fetched]);
    }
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
