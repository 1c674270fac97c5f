//! The options of a job: one type, spelled `--domain-queries` on the command line and `domain_queries` in JSON.
//! `check` runs once, at the edge; the steps trust what it has passed.

use chrono::NaiveDate;
use clap::{ArgAction, ValueEnum};
use encoding_rs::Encoding;
use serde::{Deserialize, Serialize};
use url::Url;
use utoipa::ToSchema;

use super::clues::MOST_CLUES;
use crate::{
    error::{Code, Result},
    limits::{Limits, exceeded},
    querylog::{Columns, DateFilter, DateOrder, Keep, LogFormat, ReadOptions},
    rank::{self, Solver},
    terms::{cohesion::Cohesion, evaluator::Affixes},
    text::language::Language,
};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema, ValueEnum)]
#[serde(rename_all = "kebab-case")]
pub enum Method {
    /// termsift's own: learned termhood, with domain relevance where there are seeds
    Auto,
    /// Manifold ranking of a query log, as published by Liu, Ni and Liu
    Manifold,
    /// Dependency parsing with a multi-factor evaluator, as published by Liu, Zhang, Quan, Wen, Wu and He
    Parsing,
    /// Baseline: the same patterns on part-of-speech tags, by frequency
    PosFrequency,
    /// Baseline: those candidates by TF-IDF
    Tfidf,
    /// Baseline: those candidates by C-value
    CValue,
    /// Baseline: candidates by boundary entropy in a log's pages, anchors and queries, by TF-IDF
    DomainUrls,
}

impl Method {
    pub fn name(self) -> String {
        self.to_possible_value().map(|value| value.get_name().to_owned()).unwrap_or_default()
    }

    fn needs_log(self) -> bool {
        matches!(self, Self::Manifold | Self::DomainUrls)
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema, ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum SparkFormat {
    Parquet,
    Tsv,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema, clap::Args)]
#[serde(default, deny_unknown_fields)]
pub struct Options {
    /// How queries and terms are ranked
    #[arg(long, value_enum, default_value_t = Self::default().method, help_heading = "Ranking")]
    pub method: Method,
    /// How many results to keep [default: 500 on the command line, 10,000 in a job]
    #[arg(long, value_name = "N", help_heading = "Ranking")]
    pub top: Option<u32>,
    /// The language of the text [default: detected]
    #[arg(long, value_enum, help_heading = "Ranking")]
    pub language: Option<Language>,
    /// How far scores spread from the seeds, above 0 and up to 1
    #[arg(long, default_value_t = Self::default().alpha, help_heading = "Ranking")]
    pub alpha: f64,
    /// The weight of shared users in the similarity of two queries; shared URLs have the rest
    #[arg(long, value_name = "WEIGHT", default_value_t = Self::default().user_weight, help_heading = "Ranking")]
    pub user_weight: f64,
    /// How many of the best queries stand for the field [default: for auto, found from the log; otherwise 1,000; every
    /// query with all_queries]
    #[arg(long, value_name = "N", help_heading = "Ranking")]
    pub domain_queries: Option<u32>,
    /// How the scores are computed [default: cg, or power when alpha is 1]
    #[arg(long, value_enum, help_heading = "Ranking")]
    pub solver: Option<Solver>,
    /// Take the whole log as one field, which needs no seeds
    #[arg(long, help_heading = "Ranking")]
    pub all_queries: bool,

    /// The fewest occurrences of a term [default: depends on the method]
    #[arg(long, value_name = "N", help_heading = "Terms")]
    pub min_frequency: Option<u32>,
    /// The fewest users (or searches, if the log has no users) behind a query that is shown as evidence, or behind a
    /// term that is found only in queries
    #[arg(long, value_name = "N", default_value_t = Self::default().min_users, help_heading = "Terms")]
    pub min_users: u32,
    /// Keep only terms that stock jieba cuts apart, even when it guesses at unknown words
    #[arg(long, help_heading = "Terms")]
    pub new_words_only: bool,
    /// For manifold: how the words of a window are judged to hold together
    #[arg(long, value_enum, default_value_t = Self::default().cohesion, help_heading = "Terms")]
    pub cohesion: Cohesion,
    /// For manifold: the exponent γ of cohesion
    #[arg(long, default_value_t = Self::default().gamma, help_heading = "Terms")]
    pub gamma: f64,
    /// For manifold: the cohesion, relative to the mean, that a window must exceed
    #[arg(long, value_name = "RATIO", default_value_t = Self::default().min_cohesion, help_heading = "Terms")]
    pub min_cohesion: f64,

    /// Whether the multi-factor evaluator scores, or frequency alone [default: true for parsing, false for pos-frequency]
    #[arg(long, value_name = "BOOL", num_args = 0..=1, default_missing_value = "true", help_heading = "Evaluator")]
    pub evaluator: Option<bool>,
    /// The evaluator's a: a candidate with a non-term affix loses its frequency over this
    #[arg(long, value_name = "A", default_value_t = Self::default().evaluator_a, help_heading = "Evaluator")]
    pub evaluator_a: f64,
    /// The evaluator's b: a candidate with a hot affix gains this many times the mean frequency
    #[arg(long, value_name = "B", default_value_t = Self::default().evaluator_b, help_heading = "Evaluator")]
    pub evaluator_b: f64,
    #[command(flatten)]
    pub affixes: Affixes,

    /// For auto: queries or terms of neighbouring fields, to rank away from
    #[arg(skip)]
    pub negative_seeds: Vec<String>,
    /// Words that are known to be terms, which the segmenter keeps whole
    #[arg(skip)]
    pub dictionary: Vec<String>,
    /// Terms that are never returned
    #[arg(skip)]
    pub stop_list: Vec<String>,
    /// A glossary whose accepted terms are further seeds and dictionary words, and whose rejected ones are hidden
    #[arg(skip)]
    pub glossary: Option<String>,
    /// Terms that a reviewer has accepted. They count as seeds and as dictionary words.
    #[arg(skip)]
    #[serde(skip)]
    pub accepted: Vec<String>,

    /// Whether to fetch the clicked pages when none are supplied; without pages, terms come from the queries
    #[arg(long = "no-crawl", action = ArgAction::SetFalse, help_heading = "Reading")]
    #[arg(help = "Fetch nothing: without --pages, terms come from the text of the queries")]
    pub crawl: bool,
    /// The address that completes the log's relative URLs and document ids
    #[arg(long, value_name = "URL", help_heading = "Reading")]
    pub base_url: Option<String>,
    /// The encoding of the log or the documents, such as gb18030, big5 or utf-16le [default: detected]
    #[arg(long, value_name = "NAME", help_heading = "Reading")]
    pub encoding: Option<String>,
    /// The layout of the log [default: recognised]
    #[arg(long, value_enum, value_name = "LAYOUT", help_heading = "Reading")]
    pub log_format: Option<LogFormat>,
    /// Which columns hold the query, user, url, clicks, date and title, by name or number; an empty one is left out
    #[arg(long, value_name = "query=NAME,url=3", help_heading = "Reading")]
    pub columns: Option<Columns>,
    /// Leave out rows dated before this day
    #[arg(long, value_name = "YYYY-MM-DD", help_heading = "Reading")]
    pub since: Option<NaiveDate>,
    /// Leave out rows dated after this day
    #[arg(long, value_name = "YYYY-MM-DD", help_heading = "Reading")]
    pub until: Option<NaiveDate>,
    /// How to read a date such as 01/02/2024
    #[arg(long, value_enum, value_name = "ORDER", help_heading = "Reading")]
    pub date_order: Option<DateOrder>,

    /// A log on the Spark cluster, in place of an upload: a table, or a path to Parquet or TSV
    #[arg(long, value_name = "TABLE|PATH", help_heading = "Spark")]
    pub spark_log: Option<String>,
    /// What that path holds [default: tsv if the path has .tsv in it, and otherwise parquet]
    #[arg(long, value_enum, value_name = "FORMAT", help_heading = "Spark")]
    pub spark_format: Option<SparkFormat>,
    /// How many of the queries nearest to the seeds Spark selects for ranking [default: 200,000]
    #[arg(long, value_name = "N", help_heading = "Spark")]
    pub neighbourhood: Option<u32>,

    /// A gold list. With one, the job also evaluates itself at each alpha from 0.5 to 1.0
    #[arg(skip)]
    pub sweep: Vec<String>,
    /// A stored log to use in place of an upload
    #[arg(skip)]
    pub log_id: Option<uuid::Uuid>,
    /// Where to send a signed message when the job has ended
    #[arg(skip)]
    pub webhook_url: Option<String>,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            method: Method::Auto,
            top: None,
            language: None,
            alpha: 0.9,
            user_weight: 0.2,
            domain_queries: None,
            solver: None,
            all_queries: false,
            min_frequency: None,
            min_users: 3,
            new_words_only: false,
            cohesion: Cohesion::Nemi,
            gamma: 2.0,
            min_cohesion: 1.0,
            evaluator: None,
            evaluator_a: 0.5,
            evaluator_b: 2.0,
            affixes: Affixes::default(),
            sweep: Vec::new(),
            negative_seeds: Vec::new(),
            dictionary: Vec::new(),
            stop_list: Vec::new(),
            glossary: None,
            accepted: Vec::new(),
            crawl: true,
            base_url: None,
            encoding: None,
            log_format: None,
            columns: None,
            since: None,
            until: None,
            date_order: None,
            spark_log: None,
            spark_format: None,
            neighbourhood: None,
            log_id: None,
            webhook_url: None,
        }
    }
}

/// What a job was given besides its options.
#[derive(Debug, Clone, Copy, Default)]
pub struct Given {
    pub log: bool,
    pub corpus: bool,
    pub pages: bool,
    pub seeds: usize,
}

fn require(holds: bool, code: Code, detail: &str) -> Result<()> {
    if holds { Ok(()) } else { Err(code.because(detail)) }
}

impl Options {
    /// Checks each option's value.
    pub fn check_values(&self) -> Result<()> {
        let valid = |holds, detail| require(holds, Code::InvalidOptions, detail);
        valid(self.alpha > 0.0 && self.alpha <= 1.0, "alpha must be above 0 and at most 1")?;
        valid(self.alpha < 1.0 || self.solver != Some(Solver::Cg), "alpha 1 needs the solver power")?;
        valid(self.alpha < 1.0 || self.method != Method::Auto, "the method auto needs an alpha below 1")?;
        valid((0.0..=1.0).contains(&self.user_weight), "user_weight must be from 0 to 1")?;
        valid((0.0..=10.0).contains(&self.gamma), "gamma must be from 0 to 10")?;
        valid((1e-6..=1e6).contains(&self.evaluator_a), "evaluator_a must be from 0.000001 to 1000000")?;
        valid((0.0..=1e6).contains(&self.evaluator_b), "evaluator_b must be from 0 to 1000000")?;
        valid(self.min_cohesion.is_finite(), "min_cohesion must be a number")?;
        valid((1..=1000).contains(&self.min_users), "min_users must be from 1 to 1000")?;
        valid(self.top != Some(0), "top must be at least 1")?;
        valid(self.domain_queries != Some(0), "domain_queries must be at least 1")?;
        valid(self.min_frequency != Some(0), "min_frequency must be at least 1")?;
        valid((1..=2_000_000).contains(&self.neighbourhood()), "neighbourhood must be from 1 to 2000000")?;
        valid(self.since.zip(self.until).is_none_or(|(since, until)| since <= until), "since is after until")?;
        valid(
            self.encoding.is_none() || self.encoding().is_some(),
            "encoding is not known; try utf-8, utf-16le, gb18030, big5 or windows-1252",
        )?;
        valid(self.base_url.is_none() || self.base_url().is_some(), "base_url must be an http or https URL")
    }

    /// The options that a stored log keeps.
    pub fn of_reading(&self) -> Self {
        let Self { encoding, log_format, columns, since, until, date_order, webhook_url, .. } = self.clone();
        Self { encoding, log_format, columns, since, until, date_order, webhook_url, ..Self::default() }
    }

    /// Checks the options of a log that is only to be stored.
    pub fn check_for_reading(&self) -> Result<()> {
        self.check_values()?;
        let detail = "a stored log takes only encoding, log_format, columns, since, until, date_order and webhook_url";
        require(*self == self.of_reading(), Code::InvalidOptions, detail)
    }

    /// Checks the values, and that they fit the input.
    pub fn check(&self, given: Given, limits: &Limits) -> Result<()> {
        self.check_values()?;
        let valid = |holds, detail: &str| require(holds, Code::InvalidOptions, detail);
        let present = |holds, detail: &str| require(holds, Code::MissingInput, detail);
        let (is_auto, on_spark) = (self.method == Method::Auto, self.spark_log.is_some());
        let has_log = given.log || self.log_id.is_some() || on_spark;
        present(has_log || given.corpus, "there is nothing to mine: give a log with seeds, or a corpus")?;
        valid(!(given.log && self.log_id.is_some()), "give a log or log_id, not both")?;
        valid(!(on_spark && (given.log || self.log_id.is_some())), "give a log or spark_log, not both")?;
        valid(!(has_log && given.corpus), "give a log or a corpus, not both; a log's pages go in pages")?;
        valid(has_log || !given.pages, "pages go with a log; give documents as the corpus")?;
        present(has_log || !self.method.needs_log(), &format!("the method {} needs a log", self.method.name()))?;
        present(
            !has_log || self.all_queries || given.seeds + self.accepted.len() > 0 || self.glossary.is_some(),
            "a log needs seeds: a few queries or terms of the field, one a line; or set all_queries if it is all one field",
        )?;
        valid(!self.all_queries || has_log, "all_queries goes with a log")?;
        valid(
            !self.all_queries || self.method != Method::Manifold,
            "the method manifold ranks from seeds, so it cannot take all_queries",
        )?;
        valid(self.negative_seeds.is_empty() || is_auto, "negative_seeds go with the method auto")?;
        let has_evaluator = matches!(self.method, Method::Parsing | Method::PosFrequency);
        valid(has_evaluator || self.evaluator.is_none(), "evaluator goes with the methods parsing and pos-frequency")?;
        valid(self.affixes == Affixes::default() || self.evaluates(), "affixes go with the evaluator")?;
        valid(self.sweep.is_empty() || (has_log && !self.all_queries), "a sweep needs a log and seeds")?;
        let reads_log = self.log_format.is_some() || self.columns.is_some() || self.reading(false).dates.is_set();
        valid(
            given.log || on_spark || !reads_log,
            "log_format, columns, since and until apply only while a log is read",
        )?;
        let selects = self.spark_format.is_some() || self.neighbourhood.is_some();
        valid(on_spark || !selects, "spark_format and neighbourhood go with spark_log")?;
        let is_plain = self.log_format.is_none() && self.encoding.is_none() && self.date_order.is_none();
        valid(!on_spark || is_plain, "Spark reads UTF-8 tables, and takes no log_format, encoding or date_order")?;
        valid(!on_spark || self.sweep.is_empty(), "a sweep needs the whole log, so it cannot take spark_log")?;
        valid(!on_spark || given.seeds <= MOST_CLUES, &format!("spark_log takes at most {MOST_CLUES} seeds"))?;
        if given.seeds + self.negative_seeds.len() > limits.max_seeds {
            return Err(exceeded("the number of seeds", limits.max_seeds, "--max-seeds"));
        }
        Ok(())
    }

    pub fn neighbourhood(&self) -> u32 {
        self.neighbourhood.unwrap_or(200_000)
    }

    pub fn evaluates(&self) -> bool {
        self.evaluator.unwrap_or(self.method == Method::Parsing)
    }

    /// The options without the lists that can be long.
    pub fn for_display(&self) -> Self {
        Self { dictionary: Vec::new(), stop_list: Vec::new(), sweep: Vec::new(), ..self.clone() }
    }

    pub fn encoding(&self) -> Option<&'static Encoding> {
        let label = self.encoding.as_ref()?.to_ascii_lowercase().replace('_', "-");
        let label = match &*label {
            "cp936" => "gbk",
            "cp950" => "big5",
            "latin-1" => "latin1",
            other => other,
        };
        Encoding::for_label_no_replacement(label.as_bytes())
    }

    pub fn base_url(&self) -> Option<Url> {
        Url::parse(self.base_url.as_ref()?).ok().filter(|url| matches!(url.scheme(), "http" | "https"))
    }

    /// How to read a log for this job alone.
    pub fn reading(&self, keep_urls: bool) -> ReadOptions {
        ReadOptions {
            format: self.log_format,
            columns: self.columns.clone().unwrap_or_default(),
            encoding: self.encoding(),
            dates: DateFilter { since: self.since, until: self.until, order: self.date_order },
            keep: Keep { urls: keep_urls, bots: self.method == Method::Auto },
        }
    }

    pub fn solving(&self, tolerance: f64) -> rank::Settings {
        let solver = self.solver.unwrap_or(if self.alpha < 1.0 { Solver::Cg } else { Solver::Power });
        rank::Settings { solver, alpha: self.alpha, tolerance }
    }
}
