//! What the tests share: the real program as a command or a server, a database for each test, and a
//! small HTTP client.
//!
//! ```ignore
//! let server = Server::start().await;
//! let id = server.mine(pests(json!({"top": 50}))).await;
//! let terms = server.get(&format!("/jobs/{id}/terms")).await.json();
//! ```

mod client;
mod command;
mod databases;
mod process;
mod server;

use std::{
    env, fs,
    time::{Duration, Instant},
};

use reqwest::multipart::{Form, Part};
use serde_json::{Value, json};

pub use client::*;
pub use command::*;
pub use databases::*;
pub use process::*;
pub use server::*;

/// How long anything may take before a test gives up. It is no measure of speed.
const PATIENCE: Duration = Duration::from_secs(120);
const LOOPBACK: &str = "127.0.0.1/32";

/// Polls until `look` finds something.
pub async fn until<T>(what: &str, mut look: impl AsyncFnMut() -> Option<T>) -> T {
    let started = Instant::now();
    loop {
        if let Some(found) = look().await {
            return found;
        }
        assert!(started.elapsed() < PATIENCE, "gave up waiting for {what}");
        tokio::time::sleep(Duration::from_millis(25)).await;
    }
}

/// The path of a file in the repository.
pub fn repository(path: &str) -> String {
    format!("{}/{path}", env!("CARGO_MANIFEST_DIR"))
}

/// The text of `log.tsv`, `seeds.txt` or `pages.jsonl` of the example.
pub fn example(name: &str) -> String {
    fs::read_to_string(repository(&format!("examples/pests/{name}"))).unwrap()
}

/// A multipart body of files, each named after its part, and the options.
pub fn form(files: &[(&str, &str)], options: Value) -> Form {
    let file = |form: Form, &(name, text): &(&str, &str)| {
        form.part(
            name.to_owned(),
            Part::text(text.to_owned()).file_name(name.to_owned()),
        )
    };
    files
        .iter()
        .fold(Form::new(), file)
        .text("options", options.to_string())
}

/// `options`, with the method `manifold` unless they name another.
pub fn manifold(mut options: Value) -> Value {
    options
        .as_object_mut()
        .unwrap()
        .entry("method")
        .or_insert(json!("manifold"));
    options
}

/// The example with its supplied pages, for the method `manifold` unless `options` name another.
pub fn pests(options: Value) -> Form {
    let [log, seeds, pages] = ["log.tsv", "seeds.txt", "pages.jsonl"].map(example);
    form(
        &[("log", &log), ("seeds", &seeds), ("pages", &pages)],
        manifold(options),
    )
}
