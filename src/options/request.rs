//! The options of a job as a user gives them: `--domain-queries` on the command line, and
//! `domain_queries` in JSON.

use chrono::NaiveDate;
use clap::{ArgAction, ValueEnum};
use serde::{Deserialize, Serialize};
use termsift_language::language::Language;
use termsift_mine::{Log, TermRules};
use termsift_querylog::{Columns, DateOrder, LogFormat};
use termsift_rank::{Solver, Spreading};
use termsift_terms::{
    cohesion::{Cohesion, CohesionRule},
    evaluator::Evaluator,
};
use utoipa::ToSchema;

use super::choices::choices;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema, ValueEnum)]
#[serde(rename_all = "kebab-case")]
pub enum Method {
    /// termsift's own: learned termhood, with domain relevance where there are seeds
    Auto,
    /// Manifold ranking of a query log, as published by Liu, Ni and Liu
    Manifold,
    /// Dependency parsing with a multi-factor evaluator, as published by Liu, Zhang, Quan, Wen, Wu
    /// and He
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

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema, ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum SparkFormat {
    Parquet,
    Tsv,
}

/// Each list that is given replaces the learned or built-in one.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, ToSchema, clap::Args)]
#[serde(default, deny_unknown_fields)]
#[command(next_help_heading = "Evaluator")]
pub struct Affixes {
    /// Words that mark a term by starting it [default: learned from the text]
    #[arg(long, value_name = "WORDS", value_delimiter = ',')]
    pub hot_prefixes: Option<Vec<String>>,
    /// Words that mark a term by ending it [default: learned from the text]
    #[arg(long, value_name = "WORDS", value_delimiter = ',')]
    pub hot_suffixes: Option<Vec<String>>,
    /// Words that no term starts with [default: built in]
    #[arg(long, value_name = "WORDS", value_delimiter = ',')]
    pub non_term_prefixes: Option<Vec<String>>,
    /// Words that no term ends with [default: built in]
    #[arg(long, value_name = "WORDS", value_delimiter = ',')]
    pub non_term_suffixes: Option<Vec<String>>,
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
    #[arg(long, value_parser = choices::<Language>(), help_heading = "Ranking")]
    pub language: Option<Language>,
    /// How far scores spread from the seeds, above 0 and up to 1
    #[arg(long, default_value_t = Self::default().alpha, help_heading = "Ranking")]
    pub alpha: f64,
    /// The weight of shared users in the similarity of two queries; shared URLs have the rest
    #[arg(long, value_name = "WEIGHT", default_value_t = Self::default().user_weight, help_heading = "Ranking")]
    pub user_weight: f64,
    /// How many of the best queries stand for the field [default: for auto, found from the log;
    /// otherwise 1,000; every query with all_queries]
    #[arg(long, value_name = "N", help_heading = "Ranking")]
    pub domain_queries: Option<u32>,
    /// How the scores are computed [default: cg, or power when alpha is 1]
    #[arg(long, value_parser = choices::<Solver>(), help_heading = "Ranking")]
    pub solver: Option<Solver>,
    /// Take the whole log as one field, which needs no seeds
    #[arg(long, help_heading = "Ranking")]
    pub all_queries: bool,

    /// The fewest occurrences of a term [default: depends on the method]
    #[arg(long, value_name = "N", help_heading = "Terms")]
    pub min_frequency: Option<u32>,
    /// The fewest users (or searches, if the log has no users) behind a query that is shown as
    /// evidence, or behind a term that is found only in queries
    #[arg(long, value_name = "N", default_value_t = Self::default().min_users, help_heading = "Terms")]
    pub min_users: u32,
    /// Keep only terms that stock jieba cuts apart, even when it guesses at unknown words
    #[arg(long, help_heading = "Terms")]
    pub new_words_only: bool,
    /// For manifold: how the words of a window are judged to hold together
    #[arg(long, value_parser = choices::<Cohesion>(), default_value_t = Self::default().cohesion, help_heading = "Terms")]
    pub cohesion: Cohesion,
    /// For manifold: the exponent γ of cohesion
    #[arg(long, default_value_t = Self::default().gamma, help_heading = "Terms")]
    pub gamma: f64,
    /// For manifold: the cohesion, relative to the mean, that a window must exceed
    #[arg(long, value_name = "RATIO", default_value_t = Self::default().min_cohesion, help_heading = "Terms")]
    pub min_cohesion: f64,

    /// Whether the multi-factor evaluator scores, or frequency alone [default: true for parsing,
    /// false for pos-frequency]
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
    /// A glossary whose accepted terms are further seeds and dictionary words, and whose rejected
    /// ones are hidden
    #[arg(skip)]
    pub glossary: Option<String>,

    /// Whether to fetch the clicked pages when none are supplied; without pages, terms come from
    /// the queries
    #[arg(long = "no-crawl", action = ArgAction::SetFalse, help_heading = "Reading")]
    #[arg(help = "Fetch nothing: without --pages, terms come from the text of the queries")]
    pub crawl: bool,
    /// The address that completes the log's relative URLs and document ids
    #[arg(long, value_name = "URL", help_heading = "Reading")]
    pub base_url: Option<String>,
    /// The encoding of the log or the documents, such as gb18030, big5 or utf-16le [default:
    /// detected]
    #[arg(long, value_name = "NAME", help_heading = "Reading")]
    pub encoding: Option<String>,
    /// The layout of the log [default: recognised]
    #[arg(long, value_parser = choices::<LogFormat>(), value_name = "LAYOUT", help_heading = "Reading")]
    pub log_format: Option<LogFormat>,
    /// Which columns hold the query, user, url, clicks, date and title, by name or number; an empty
    /// one is left out
    #[arg(long, value_name = "query=NAME,url=3", help_heading = "Reading")]
    pub columns: Option<Columns>,
    /// Leave out rows dated before this day
    #[arg(long, value_name = "YYYY-MM-DD", help_heading = "Reading")]
    pub since: Option<NaiveDate>,
    /// Leave out rows dated after this day
    #[arg(long, value_name = "YYYY-MM-DD", help_heading = "Reading")]
    pub until: Option<NaiveDate>,
    /// How to read a date such as 01/02/2024
    #[arg(long, value_parser = choices::<DateOrder>(), value_name = "ORDER", help_heading = "Reading")]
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
        let CohesionRule {
            cohesion,
            gamma,
            min_cohesion,
        } = CohesionRule::default();
        Self {
            method: Method::Auto,
            top: None,
            language: None,
            alpha: Spreading::default().alpha(),
            user_weight: Log::default().user_weight,
            domain_queries: None,
            solver: None,
            all_queries: false,
            min_frequency: None,
            min_users: TermRules::default().min_users,
            new_words_only: false,
            cohesion,
            gamma,
            min_cohesion,
            evaluator: None,
            evaluator_a: Evaluator::default().a,
            evaluator_b: Evaluator::default().b,
            affixes: Affixes::default(),
            sweep: Vec::new(),
            negative_seeds: Vec::new(),
            dictionary: Vec::new(),
            stop_list: Vec::new(),
            glossary: None,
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
