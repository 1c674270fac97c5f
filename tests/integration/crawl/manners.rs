//! How the crawler spares the sites that it visits.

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
