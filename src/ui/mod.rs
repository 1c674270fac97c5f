//! The web app: static files, embedded as they are written, that call the public API.

use axum::{Router, http::header, routing::get};
use rust_embed::Embed;

/// Only the app's own scripts and styles run, it talks only to this server, and no string can
/// become markup.
const POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' blob:; \
    connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; \
    require-trusted-types-for 'script'; trusted-types 'none'";

#[derive(Embed)]
#[folder = "src/ui"]
#[prefix = "/ui/"]
struct App;

#[derive(Embed)]
#[folder = "examples/pests"]
#[prefix = "/ui/example/"]
struct Example;

/// Files of any other type, such as this one, are not served.
fn media_type(path: &str) -> Option<&'static str> {
    match path.rsplit_once('.')?.1 {
        "html" => Some("text/html; charset=utf-8"),
        "css" => Some("text/css; charset=utf-8"),
        "js" => Some("text/javascript; charset=utf-8"),
        "svg" => Some("image/svg+xml"),
        "tsv" | "jsonl" | "txt" => Some("text/plain; charset=utf-8"),
        _ => None,
    }
}

pub fn routes<S: Clone + Send + Sync + 'static>() -> Router<S> {
    let mut router = Router::new();
    for path in App::iter().chain(Example::iter()) {
        let Some(media_type) = media_type(&path) else {
            continue;
        };
        let file = App::get(&path)
            .or_else(|| Example::get(&path))
            .expect("the file is listed");
        let headers = [
            (header::CONTENT_TYPE, media_type),
            (header::CONTENT_SECURITY_POLICY, POLICY),
            (header::REFERRER_POLICY, "no-referrer"),
        ];
        let url = if path == "/ui/index.html" { "/" } else { &path };
        router = router.route(url, get(async move || (headers, file.data)));
    }
    router
}
