//! Jobs and stored logs, as they are kept and as the API shows them.

use std::collections::BTreeMap;

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};
use sqlx::types::Json;
use utoipa::ToSchema;
use uuid::Uuid;

use crate::{
    corpus::CorpusReport,
    error::Error,
    pipeline::{FieldReport, Options, PageStatus, SeedReport},
    querylog::LogReport,
    text::language::Language,
};

#[derive(Debug, Clone, Copy, PartialEq, Eq, sqlx::Type)]
#[sqlx(type_name = "text", rename_all = "lowercase")]
pub enum Kind {
    Mine,
    Read,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema, sqlx::Type)]
#[serde(rename_all = "lowercase")]
#[sqlx(type_name = "text", rename_all = "lowercase")]
pub enum Status {
    Queued,
    Running,
    Succeeded,
    Failed,
    Cancelled,
}

impl Status {
    pub fn is_final(self) -> bool {
        !matches!(self, Self::Queued | Self::Running)
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, ToSchema, sqlx::Type)]
#[serde(rename_all = "lowercase")]
#[sqlx(type_name = "text", rename_all = "lowercase")]
pub enum Step {
    /// Reading the log. Progress is in bytes.
    Graph,
    Queries,
    /// Reading documents, in bytes, or crawling, in pages.
    Pages,
    Terms,
    Done,
}

/// The name by which an enum goes in JSON.
pub fn name_of(value: impl Serialize) -> String {
    serde_json::to_value(value).ok().and_then(|value| value.as_str().map(String::from)).unwrap_or_default()
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Part {
    Log,
    Pages,
    Corpus,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Upload {
    pub part: Part,
    /// The file's name as it was sent.
    pub name: String,
    /// Its place in the storage, or its URL if it is named.
    pub path: String,
    pub bytes: u64,
    /// Whether it was in object storage already. Such a file is read where it is, and never removed.
    #[serde(default)]
    pub is_named: bool,
}

/// All that a worker needs to know.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Request {
    pub seeds: Vec<String>,
    pub options: Options,
    pub uploads: Vec<Upload>,
}

/// What the finished steps have found.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Summary {
    pub report: Option<LogReport>,
    pub corpus_report: Option<CorpusReport>,
    pub seeds: Vec<SeedReport>,
    pub field: Option<FieldReport>,
    pub language: Option<Language>,
    pub counts: Counts,
    pub warnings: BTreeMap<Step, Vec<String>>,
    pub timings: BTreeMap<Step, f64>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(default)]
pub struct Counts {
    pub queries: u64,
    /// Wanted pages, by outcome.
    #[schema(value_type = BTreeMap<String, u64>)]
    pub pages: BTreeMap<PageStatus, u64>,
    pub terms: u64,
    /// Terms that were left out because fewer than `min_users` users typed them.
    pub withheld: u64,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct JobProgress {
    pub step: Step,
    pub done: u64,
    pub total: Option<u64>,
    /// An estimate, during a crawl.
    pub seconds_left: Option<u64>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Job {
    pub id: Uuid,
    pub status: Status,
    pub progress: JobProgress,
    /// The stored log, which other jobs can use too.
    pub log_id: Option<Uuid>,
    /// Without the lists `dictionary` and `stop_list`.
    pub options: Options,
    pub seeds: Vec<SeedReport>,
    /// Where `auto` found the field's boundary, once the queries are ranked.
    pub field: Option<FieldReport>,
    pub language: Option<Language>,
    /// What reading the log found.
    pub report: Option<LogReport>,
    /// What reading the documents or the supplied pages found.
    pub corpus_report: Option<CorpusReport>,
    pub counts: Counts,
    pub warnings: Vec<String>,
    pub error: Option<Error>,
    /// Seconds for each finished step.
    #[schema(value_type = BTreeMap<String, f64>)]
    pub timings: BTreeMap<Step, f64>,
    pub created_at: DateTime<Utc>,
    pub started_at: Option<DateTime<Utc>>,
    pub finished_at: Option<DateTime<Utc>>,
}

/// A stored click graph.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Log {
    pub id: Uuid,
    pub status: Status,
    pub progress: JobProgress,
    pub report: Option<LogReport>,
    pub warnings: Vec<String>,
    pub error: Option<Error>,
    pub created_at: DateTime<Utc>,
    pub finished_at: Option<DateTime<Utc>>,
}

impl From<Job> for Log {
    fn from(Job { id, status, progress, report, warnings, error, created_at, finished_at, .. }: Job) -> Self {
        Self { id, status, progress, report, warnings, error, created_at, finished_at }
    }
}

#[derive(sqlx::FromRow)]
pub(super) struct JobRow {
    id: Uuid,
    log_id: Option<Uuid>,
    status: Status,
    step: Step,
    done: i64,
    total: Option<i64>,
    seconds_left: Option<i64>,
    options: Json<Options>,
    summary: Json<Summary>,
    log_summary: Option<Json<Summary>>,
    error: Option<Json<Error>>,
    created_at: DateTime<Utc>,
    started_at: Option<DateTime<Utc>>,
    finished_at: Option<DateTime<Utc>>,
}

impl From<JobRow> for Job {
    fn from(row: JobRow) -> Self {
        let (Json(own), log) = (row.summary, row.log_summary.unwrap_or_default().0);
        let report = own.report.or(log.report);
        let warnings =
            report.iter().flat_map(|report| report.warnings.clone()).chain(own.warnings.into_values().flatten());
        let progress = JobProgress {
            step: row.step,
            done: row.done as u64,
            total: row.total.map(|total| total as u64),
            seconds_left: row.seconds_left.map(|seconds| seconds as u64),
        };
        Self {
            id: row.id,
            status: row.status,
            progress,
            log_id: row.log_id,
            warnings: warnings.collect(),
            // The time to read a log belongs to the job that brought it.
            timings: log.timings.into_iter().filter(|_| row.options.log_id.is_none()).chain(own.timings).collect(),
            options: row.options.0,
            seeds: own.seeds,
            field: own.field,
            language: own.language,
            report,
            corpus_report: own.corpus_report,
            counts: own.counts,
            error: row.error.map(|error| error.0),
            created_at: row.created_at,
            started_at: row.started_at,
            finished_at: row.finished_at,
        }
    }
}
