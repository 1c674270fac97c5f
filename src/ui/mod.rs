//! The web app: static files, embedded as they are written, that call the public API.

use axum::{Router, http::header, routing::get};

/// Only the app's own scripts and styles run, it talks only to this server, and no string can become markup.
const POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' blob:; \
    connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; \
    require-trusted-types-for 'script'; trusted-types 'none'";

/// For each file, its path in a URL, its media type and its text.
macro_rules! embed {
    ($url:literal, $folder:literal, $media_type:literal: $($name:literal)*) => {
        &[$((concat!($url, $name), $media_type, include_str!(concat!($folder, $name)))),*]
    };
}

const FILES: &[&[(&str, &str, &str)]] = &[
    &[("/", "text/html; charset=utf-8", include_str!("index.html"))],
    embed!("/ui/", "", "image/svg+xml": "icon.svg"),
    embed!("/ui/", "", "text/css; charset=utf-8": "base.css" "pages/pages.css" "review/review.css"),
    embed!("/ui/", "", "text/javascript; charset=utf-8":
        "api.js" "dom.js" "download.js" "language.js" "main.js" "messages.js" "table.js" "widgets.js" "pages/drop.js"
        "pages/glossaries.js" "pages/glossary.js" "pages/job.js" "pages/jobs.js" "pages/key.js" "pages/new-job.js"
        "pages/options.js" "pages/report.js" "pages/results.js" "review/evidence.js" "review/grid.js"
        "review/review.js" "review/session.js" "review/why.js"),
    embed!("/ui/example/", "../../examples/pests/", "text/plain; charset=utf-8": "log.tsv" "pages.jsonl" "seeds.txt"),
];

pub fn routes<S: Clone + Send + Sync + 'static>() -> Router<S> {
    FILES.iter().copied().flatten().fold(Router::new(), |router, &(path, media_type, text)| {
        let headers = [
            (header::CONTENT_TYPE, media_type),
            (header::CONTENT_SECURITY_POLICY, POLICY),
            (header::REFERRER_POLICY, "no-referrer"),
        ];
        router.route(path, get(async move || (headers, text)))
    })
}
