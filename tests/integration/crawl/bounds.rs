//! The limits on what a site can cost a crawl.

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
        crawled.warnings[0].contains("2 of 6") && crawled.warnings[0].contains("--crawl-max-pages")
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
