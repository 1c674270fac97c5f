//! A small HTTP client.

use reqwest::{Method, RequestBuilder, header::HeaderMap, multipart::Form};
use serde_json::{Value, json};

use super::{PATIENCE, example, form, manifold};

#[derive(Clone)]
pub struct Client {
    pub url: String,
    pub key: Option<String>,
    pub(super) http: reqwest::Client,
}

impl Client {
    /// A request to build on and pass to [`send`].
    pub fn request(&self, method: Method, path: &str) -> RequestBuilder {
        let request = self.http.request(method, format!("{}{path}", self.url));
        self.key.iter().fold(request, RequestBuilder::bearer_auth)
    }

    pub async fn get(&self, path: &str) -> Reply {
        send(self.request(Method::GET, path)).await
    }

    pub async fn delete(&self, path: &str) -> Reply {
        send(self.request(Method::DELETE, path)).await
    }

    pub async fn post(&self, path: &str) -> Reply {
        send(self.request(Method::POST, path)).await
    }

    pub async fn post_json(&self, path: &str, body: Value) -> Reply {
        send(self.request(Method::POST, path).json(&body)).await
    }

    pub async fn post_form(&self, path: &str, form: Form) -> Reply {
        send(self.request(Method::POST, path).multipart(form)).await
    }

    /// Submits a job, and returns its id.
    pub async fn submit(&self, form: Form) -> String {
        self.post_form("/jobs", form).await.id()
    }

    /// The job once it has ended, in whatever way.
    pub async fn ended(&self, id: &str) -> Value {
        let job = self
            .get(&format!("/jobs/{id}?wait={}", PATIENCE.as_secs()))
            .await
            .json();
        assert!(!job["finished_at"].is_null(), "gave up waiting for {job}");
        job
    }

    pub async fn succeeded(&self, id: &str) -> Value {
        let job = self.ended(id).await;
        assert_eq!(job["status"], "succeeded", "{job}");
        job
    }

    /// Submits a job, waits for it to succeed, and returns its id.
    pub async fn mine(&self, form: Form) -> String {
        let id = self.submit(form).await;
        self.succeeded(&id).await;
        id
    }

    /// Stores the example's log, and returns its id.
    pub async fn store_log(&self) -> String {
        self.post_form("/logs", form(&[("log", &example("log.tsv"))], json!({})))
            .await
            .id()
    }

    /// Submits a job that mines the queries of a stored log, and crawls nothing.
    pub async fn submit_on(&self, log_id: &str) -> Reply {
        let options =
            manifold(json!({"log_id": log_id, "crawl": false, "min_frequency": 1, "min_users": 1}));
        let seeds: Vec<_> = example("seeds.txt").lines().map(String::from).collect();
        self.post_json("/jobs", json!({"seeds": seeds, "options": options}))
            .await
    }

    /// A job's `terms`, `queries` or `pages`.
    pub async fn results(&self, id: &str, list: &str) -> Vec<Value> {
        self.get(&format!("/jobs/{id}/{list}")).await.json()[list]
            .as_array()
            .unwrap()
            .clone()
    }
}

/// The text of one field of each item.
pub fn column(items: &[Value], field: &str) -> Vec<String> {
    items
        .iter()
        .map(|item| item[field].as_str().unwrap().into())
        .collect()
}

pub async fn send(request: RequestBuilder) -> Reply {
    let response = request.send().await.unwrap();
    let status = response.status().as_u16();
    let headers = response.headers().clone();
    Reply {
        status,
        headers,
        bytes: response.bytes().await.unwrap().into(),
    }
}

pub struct Reply {
    pub status: u16,
    pub headers: HeaderMap,
    pub bytes: Vec<u8>,
}

impl Reply {
    pub fn text(&self) -> String {
        String::from_utf8_lossy(&self.bytes).into_owned()
    }

    /// The body of a request that must have succeeded.
    #[track_caller]
    pub fn json(&self) -> Value {
        assert!(
            (200..300).contains(&self.status),
            "{}: {}",
            self.status,
            self.text()
        );
        serde_json::from_slice(&self.bytes).unwrap()
    }

    #[track_caller]
    pub fn id(&self) -> String {
        self.json()["id"].as_str().unwrap().into()
    }

    /// Asserts that this is a problem document with this status and code, and returns its detail.
    #[track_caller]
    pub fn problem(&self, status: u16, code: &str) -> String {
        let problem: Value = serde_json::from_slice(&self.bytes).unwrap_or_default();
        assert_eq!(
            (self.status, problem["code"].as_str()),
            (status, Some(code)),
            "{}",
            self.text()
        );
        assert_eq!(self.headers["content-type"], "application/problem+json");
        problem["detail"].as_str().unwrap().into()
    }
}
