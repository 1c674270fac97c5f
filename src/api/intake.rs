//! Reads the body of `POST /jobs` and `POST /logs`: files stream to the storage, and lists and
//! options are parsed.

use std::{io::Cursor, time::Duration};

use axum::{
    extract::{FromRequest, Multipart, Request, multipart::Field},
    http::{HeaderMap, header},
};
use bytes::Bytes;
use futures_util::{Stream, StreamExt, TryStreamExt};
use serde::{Deserialize, de::DeserializeOwned};
use termsift_input::{
    limits::{Limits, exceeded},
    stream::Input,
};
use termsift_language::list;
use utoipa::ToSchema;

use super::App;
use crate::{
    error::{Code, Error, Result},
    jobs::{review::blocking, submission::Submission},
    options::Options,
    store::{
        jobs::Created,
        record::{Kind, Part},
    },
};

/// An upload that sends nothing for this long is given up.
const SILENCE: Duration = Duration::from_secs(120);
const LISTS: [&str; 4] = ["seeds", "negative_seeds", "dictionary", "stop_list"];

/// A request without uploads. Each URL is a file, or a folder if it ends in a slash, within
/// `--input-prefixes`.
#[derive(Default, Deserialize, ToSchema)]
#[serde(default, deny_unknown_fields)]
pub struct JobRequest {
    seeds: Vec<String>,
    log_urls: Vec<String>,
    pages_urls: Vec<String>,
    corpus_urls: Vec<String>,
    /// `log_id` names a stored log, and `spark_log` one on Spark.
    options: Options,
}

/// A log that is already in object storage.
#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct LogRequest {
    log_urls: Vec<String>,
    /// Only the options for reading apply.
    #[serde(default)]
    options: Options,
}

pub async fn receive(app: &App, owner: &str, kind: Kind, request: Request) -> Result<Created> {
    let settings = &app.service.settings;
    let headers = request.headers();
    let too_large = Error::from(exceeded("the request", settings.max_upload, "--max-upload"));
    let declared = headers
        .get(header::CONTENT_LENGTH)
        .and_then(|length| length.to_str().ok()?.parse::<u64>().ok());
    if declared.is_some_and(|length| length > settings.max_upload.as_u64()) {
        return Err(too_large);
    }
    let media_type = headers
        .get(header::CONTENT_TYPE)
        .and_then(|kind| kind.to_str().ok())
        .unwrap_or_default()
        .to_ascii_lowercase();
    let mut submission = Submission::begin(&app.service, kind, idempotency_key(headers)?).await?;
    let limits = app.service.limits;
    let (mut request, lists) = if media_type.starts_with("multipart/form-data") {
        let parts = Multipart::from_request(request, &())
            .await
            .map_err(|refusal| Code::BadRequest.because(refusal.body_text()))?;
        read_parts(parts, kind, &mut submission, &limits, too_large).await?
    } else if media_type.starts_with("application/json") {
        let body = whole_body(request, &limits).await?;
        let of_log = |LogRequest { log_urls, options }| JobRequest {
            log_urls,
            options,
            ..JobRequest::default()
        };
        let parse = move || {
            if kind == Kind::Mine {
                parse_json(&body)
            } else {
                parse_json(&body).map(of_log)
            }
        };
        (blocking(parse).await?, Vec::new())
    } else {
        let detail = "send multipart/form-data, or application/json if there is no file";
        return Err(Code::UnsupportedMediaType.because(detail));
    };
    let request = blocking(move || request.add_lists(lists, &limits).map(|()| request)).await?;
    let JobRequest {
        seeds,
        log_urls,
        pages_urls,
        corpus_urls,
        options,
    } = request;
    for (part, urls) in [
        (Part::Log, log_urls),
        (Part::Pages, pages_urls),
        (Part::Corpus, corpus_urls),
    ] {
        for url in urls {
            submission.name(part, &url).await?;
        }
    }
    submission.finish(owner, seeds, options).await
}

/// Parts that are lists: each with its name, which is one of `LISTS`.
type ListParts = Vec<(String, Vec<u8>)>;

impl JobRequest {
    /// Adds the parts' entries to their lists, and tidies every list.
    fn add_lists(&mut self, parts: ListParts, limits: &Limits) -> Result<()> {
        let encoding = self.options.encoding();
        let Options {
            negative_seeds,
            dictionary,
            stop_list,
            sweep,
            ..
        } = &mut self.options;
        let mut lists = [
            &mut self.seeds,
            negative_seeds,
            &mut *dictionary,
            stop_list,
            sweep,
        ];
        for (name, bytes) in parts {
            let entries = list::read(Input::new(&name, Cursor::new(bytes)), encoding, limits)?;
            let named = LISTS
                .iter()
                .zip(&mut lists)
                .find(|(list, _)| **list == name);
            named
                .into_iter()
                .for_each(|(_, list)| list.extend_from_slice(&entries));
        }
        for entries in lists {
            *entries = list::tidy(entries.iter().map(String::as_str), limits)?;
        }
        *dictionary = list::words(std::mem::take(dictionary));
        Ok(())
    }
}

/// A body that is held in memory, and so may be as large as a list.
pub async fn whole_body(request: Request, limits: &Limits) -> Result<Vec<u8>> {
    let body = request
        .into_body()
        .into_data_stream()
        .map_err(|_| Code::BadRequest.because("the request was cut short"));
    collect(body, &mut limits.max_list.as_u64(), limits).await
}

fn idempotency_key(headers: &HeaderMap) -> Result<Option<String>> {
    let read = |key: &header::HeaderValue| {
        let key = key
            .to_str()
            .ok()
            .filter(|key| (1..=255).contains(&key.len()));
        key.map(String::from).ok_or_else(|| {
            Code::BadRequest.because("Idempotency-Key must be 1 to 255 ASCII characters")
        })
    };
    headers.get("idempotency-key").map(read).transpose()
}

async fn read_parts(
    mut parts: Multipart,
    kind: Kind,
    submission: &mut Submission,
    limits: &Limits,
    too_large: Error,
) -> Result<(JobRequest, ListParts)> {
    let explain = |error: axum::extract::multipart::MultipartError| match error.status().as_u16() {
        413 => too_large.clone(),
        _ => Code::BadRequest.because(format!(
            "the multipart body is malformed or cut short: {}",
            error.body_text()
        )),
    };
    let mut options = None::<Options>;
    let mut lists = Vec::new();
    let mut left = limits.max_list.as_u64();
    while let Some(field) = tokio::time::timeout(SILENCE, parts.next_field())
        .await
        .map_err(|_| silent())?
        .map_err(explain)?
    {
        let name = field.name().unwrap_or_default().to_owned();
        let file_name = field.file_name().map(String::from);
        let mut body = Box::pin(chunks(field, explain)).peekable();
        // A browser sends a nameless, empty part for a file input that was left blank.
        if file_name.as_deref() == Some("") && std::pin::Pin::new(&mut body).peek().await.is_none()
        {
            continue;
        }
        let file_name = file_name
            .filter(|name| !name.is_empty())
            .unwrap_or(name.clone());
        match (name.as_str(), kind) {
            ("log", _) => submission.store(Part::Log, &file_name, body).await?,
            ("pages", Kind::Mine) => submission.store(Part::Pages, &file_name, body).await?,
            ("corpus", Kind::Mine) => submission.store(Part::Corpus, &file_name, body).await?,
            ("options", _) if options.is_some() => {
                return Err(Code::BadRequest.because("there are two parts named options"));
            }
            ("options", _) => {
                let bytes = collect(body, &mut left, limits).await?;
                let parsed: Options = if bytes.trim_ascii().is_empty() {
                    Options::default()
                } else {
                    parse_json(&bytes)?
                };
                parsed.check_values()?;
                options = Some(parsed);
            }
            (name, Kind::Mine) if LISTS.contains(&name) => {
                lists.push((name.to_owned(), collect(body, &mut left, limits).await?))
            }
            (_, Kind::Read) => {
                return Err(Code::BadRequest.because(format!(
                    "unknown part {name:?}; the parts are log and options"
                )));
            }
            _ => {
                let detail = format!(
                    "unknown part {name:?}; the parts are log, pages, corpus, {} and options",
                    LISTS.join(", ")
                );
                return Err(Code::BadRequest.because(detail));
            }
        }
    }
    Ok((
        JobRequest {
            options: options.unwrap_or_default(),
            ..JobRequest::default()
        },
        lists,
    ))
}

fn silent() -> Error {
    Code::BadRequest.because(format!(
        "the upload sent nothing for {} seconds",
        SILENCE.as_secs()
    ))
}

fn chunks<'a>(
    field: Field<'a>,
    explain: impl Fn(axum::extract::multipart::MultipartError) -> Error + Copy + 'a,
) -> impl Stream<Item = Result<Bytes>> + 'a {
    futures_util::stream::try_unfold(field, move |mut field| async move {
        let chunk = tokio::time::timeout(SILENCE, field.chunk())
            .await
            .map_err(|_| silent())?
            .map_err(explain)?;
        Ok(chunk.map(|chunk| (chunk, field)))
    })
    .try_filter(|chunk| std::future::ready(!chunk.is_empty()))
    .fuse()
}

async fn collect(
    mut body: impl Stream<Item = Result<Bytes>> + Unpin,
    left: &mut u64,
    limits: &Limits,
) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    while let Some(chunk) = body.try_next().await? {
        let refusal = || {
            exceeded(
                "the size of the options and lists",
                limits.max_list,
                "--max-list",
            )
        };
        *left = left.checked_sub(chunk.len() as u64).ok_or_else(refusal)?;
        bytes.extend_from_slice(&chunk);
    }
    Ok(bytes)
}

/// Parses a JSON object, naming the field that is wrong.
pub fn parse_json<T: DeserializeOwned>(bytes: &[u8]) -> Result<T> {
    let bytes = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes);
    let object: serde_json::Map<_, _> = serde_json::from_slice(bytes)
        .map_err(|error| Code::InvalidOptions.because(format!("not a JSON object: {error}")))?;
    serde_path_to_error::deserialize(serde_json::Value::Object(object))
        .map_err(|error| Code::InvalidOptions.because(error.to_string()))
}
