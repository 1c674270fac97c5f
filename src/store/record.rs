//! Jobs and stored logs, as they are kept and as the API shows them.

use std::collections::BTreeMap;

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};
use sqlx::types::Json;
use termsift_corpus::CorpusReport;
use termsift_language::language::Language;
use termsift_mine::PageStatus;
use termsift_querylog::{
    LogReport,
    ranking::{FieldReport, SeedReport},
};
use utoipa::ToSchema;

use super::ids::JobId;
use crate::{error::Error, options::Options};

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

#[derive(
    Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, ToSchema, sqlx::Type,
)]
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
    serde_json::to_value(value)
        .ok()
        .and_then(|value| value.as_str().map(String::from))
        .unwrap_or_default()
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
    /// Whether it was in object storage already. Such a file is read where it is, and never
    /// removed.
    #[serde(default)]
    pub is_named: bool,
}

/// All that a worker needs to know.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Request {
    /// That of `VERSION` when it was stored, or 0 if it was stored without one.
    #[serde(default)]
    pub version: u32,
    pub seeds: Vec<String>,
    pub options: Options,
    pub uploads: Vec<Upload>,
}

impl Request {
    /// Raised whenever an older termsift would misread a request, or a newer one must read the old
    /// ones another way.
    pub const VERSION: u32 = 1;

    pub fn new(seeds: Vec<String>, options: Options, uploads: Vec<Upload>) -> Self {
        Self {
            version: Self::VERSION,
            seeds,
            options,
            uploads,
        }
    }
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
    #[schema(value_type = Uuid)]
    pub id: JobId,
    pub status: Status,
    pub progress: JobProgress,
    /// The stored log, which other jobs can use too.
    #[schema(value_type = Option<Uuid>)]
    pub log_id: Option<JobId>,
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
    #[schema(value_type = Uuid)]
    pub id: JobId,
    pub status: Status,
    pub progress: JobProgress,
    pub report: Option<LogReport>,
    pub warnings: Vec<String>,
    pub error: Option<Error>,
    pub created_at: DateTime<Utc>,
    pub finished_at: Option<DateTime<Utc>>,
}

impl From<Job> for Log {
    fn from(
        Job {
            id,
            status,
            progress,
            report,
            warnings,
            error,
            created_at,
            finished_at,
            ..
        }: Job,
    ) -> Self {
        Self {
            id,
            status,
            progress,
            report,
            warnings,
            error,
            created_at,
            finished_at,
        }
    }
}

/// A row of the view `job_views`.
pub(super) struct JobRow {
    pub id: JobId,
    pub log_id: Option<JobId>,
    pub status: Status,
    pub step: Step,
    pub done: i64,
    pub total: Option<i64>,
    pub seconds_left: Option<i64>,
    pub options: Json<Options>,
    pub summary: Json<Summary>,
    pub log_summary: Option<Json<Summary>>,
    pub error: Option<Json<Error>>,
    pub created_at: DateTime<Utc>,
    pub started_at: Option<DateTime<Utc>>,
    pub finished_at: Option<DateTime<Utc>>,
}

impl From<JobRow> for Job {
    fn from(row: JobRow) -> Self {
        let Json(own) = row.summary;
        let Json(log) = row.log_summary.unwrap_or_default();
        let report = own.report.or(log.report);
        let warnings = report
            .iter()
            .flat_map(|report| report.warnings.clone())
            .chain(own.warnings.into_values().flatten());
        // The time to read a log belongs to the job that brought it.
        let mut timings = if row.options.log_id.is_none() {
            log.timings
        } else {
            BTreeMap::new()
        };
        timings.extend(own.timings);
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
            timings,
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
