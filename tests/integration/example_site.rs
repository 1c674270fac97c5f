//! The example's pages as HTML on loopback. The site can hold its answers back, which stops a job
//! at a known step.

use std::{collections::HashMap, sync::Arc};

use axum::{
    Router,
    http::{StatusCode, Uri},
    response::Html,
};
use reqwest::multipart::Form;
use serde_json::{Value, json};
use tokio::{net::TcpListener, sync::watch};
use tokio_util::task::AbortOnDropHandle;

use crate::support::{Client, example, form, manifold, until};

/// Serves `router` until the handle is dropped, and returns its URL.
pub async fn listen(router: Router) -> (String, AbortOnDropHandle<()>) {
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let url = format!("http://{}", listener.local_addr().unwrap());
    (
        url,
        AbortOnDropHandle::new(tokio::spawn(async {
            axum::serve(listener, router).await.unwrap()
        })),
    )
}

pub struct ExampleSite {
    url: String,
    is_open: watch::Sender<bool>,
    /// Cloned by each request that is being held.
    held: Arc<()>,
    _server: AbortOnDropHandle<()>,
}

impl ExampleSite {
    /// A site that holds back every page until it is opened.
    pub async fn closed() -> Self {
        let html = |page: Value| {
            let [url, title, text] =
                ["url", "title", "text"].map(|field| page[field].as_str().unwrap().to_owned());
            let menu = "<nav><a href=/>网站首页</a> <a href=/in>会员登录</a></nav>";
            (
                url.replace("https:/", ""),
                format!("<title>{title}</title>{menu}<article><p>{text}</p></article>"),
            )
        };
        let pages: HashMap<_, _> = example("pages.jsonl")
            .lines()
            .map(|line| html(line.parse().unwrap()))
            .collect();
        let (is_open, mut opened) = watch::channel(false);
        let held = Arc::new(());
        let holder = Arc::downgrade(&held);
        let answer = move |uri: Uri| async move {
            let page = pages.get(uri.path()).ok_or(StatusCode::NOT_FOUND)?;
            let _held = holder.upgrade();
            _ = opened.wait_for(|&is_open| is_open).await;
            Ok::<_, StatusCode>(Html(page.clone()))
        };
        let (url, _server) = listen(Router::new().fallback(answer)).await;
        Self {
            url,
            is_open,
            held,
            _server,
        }
    }

    pub async fn opened() -> Self {
        let site = Self::closed().await;
        site.open();
        site
    }

    pub fn open(&self) {
        self.is_open.send_replace(true);
    }

    /// Waits until a crawler is, or no longer is, waiting for a page.
    pub async fn until_holding(&self, is_holding: bool) {
        until("the crawler", async || {
            ((Arc::strong_count(&self.held) > 1) == is_holding).then_some(())
        })
        .await;
    }

    /// The example's log, with clicks that lead here.
    pub fn log(&self) -> String {
        example("log.tsv").replace("https:/", &self.url)
    }

    pub fn job(&self) -> Form {
        form(
            &[("log", &self.log()), ("seeds", &example("seeds.txt"))],
            manifold(json!({})),
        )
    }

    /// Submits a job to a closed site, and waits until it is stuck in its crawl.
    pub async fn hold_a_job(&self, client: &Client) -> String {
        let id = client.submit(self.job()).await;
        self.until_holding(true).await;
        id
    }
}
