//! Which addresses the crawler will not reach.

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
    let targets = [inner.url("/a"), by_name(inner.url("/a"))].map(|target| format!("/to/{target}"));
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
