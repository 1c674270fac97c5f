//! The operator's cluster, and the tables and paths on it that a job may name.

use crate::{
    error::{Code, Result},
    options::Options,
};

const NOT_BUILT: &str = "this termsift was built without Spark; install protoc, then build it again with \
    `cargo install --path . --locked --features spark`, or use the Docker image";

#[derive(Debug, Clone, Default, clap::Args)]
#[command(next_help_heading = "Spark")]
pub struct SparkSettings {
    /// A Spark Connect server, as in sc://host:15002
    #[arg(long, env = "TERMSIFT_SPARK_URL", value_name = "URL", hide_env_values = true, value_parser = server)]
    pub(super) spark_url: Option<String>,
    /// What a job may name on Spark: a comma list of tables, databases as NAME.*, and folders
    #[arg(long, env = "TERMSIFT_SPARK_ALLOW", value_name = "LIST", value_delimiter = ',', value_parser = allowed)]
    spark_allow: Vec<String>,
}

fn server(url: &str) -> Result<String, &'static str> {
    match () {
        () if cfg!(not(feature = "spark")) => Err(NOT_BUILT),
        () if url.starts_with("sc://") => Ok(url.into()),
        () => Err("expected a URL such as sc://host:15002"),
    }
}

fn allowed(entry: &str) -> Result<String> {
    let entry = entry.trim().trim_end_matches(".*");
    Source::parse(entry).map(|_| entry.into())
}

/// Where a log is on the cluster.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Source<'a> {
    Table(&'a str),
    Path(&'a str),
}

impl<'a> Source<'a> {
    /// Takes only names that can mean nothing else: Hadoop expands patterns and escapes, and
    /// resolves `..`.
    pub fn parse(name: &'a str) -> Result<Self> {
        let is_word = |word: &str| {
            !word.is_empty() && word.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
        };
        let is_absolute = name.starts_with('/')
            || name
                .split_once("://")
                .is_some_and(|(scheme, _)| is_word(scheme));
        let is_literal = !name.contains(|c: char| "*?[]{}\\%#,".contains(c) || c.is_control());
        match () {
            () if is_absolute && is_literal && !name.split('/').any(|part| part == "..") => Ok(Self::Path(name)),
            () if name.split('.').all(is_word) => Ok(Self::Table(name)),
            () => Err(Code::InvalidOptions.because(
                "a log on Spark is a table such as search.clicks, or a whole path such as s3a://lake/clicks, with no \
                pattern or .. in it",
            )),
        }
    }

    fn is_within(self, allowed: Source) -> bool {
        let is_below = |name: &str, outer: &str, separator| {
            name.strip_prefix(outer)
                .is_some_and(|rest| rest.is_empty() || rest.starts_with(separator))
        };
        match (self, allowed) {
            (Self::Table(name), Source::Table(outer)) => {
                is_below(&name.to_lowercase(), &outer.to_lowercase(), '.')
            }
            (Self::Path(path), Source::Path(outer)) => {
                is_below(path, outer.trim_end_matches('/'), '/')
            }
            _ => false,
        }
    }
}

impl SparkSettings {
    /// Whoever runs a command has the cluster's address already, so without a list that user may
    /// name any log.
    pub fn trusting(mut self, options: &Options) -> Self {
        if self.spark_allow.is_empty() {
            self.spark_allow.extend(options.spark_log.clone());
        }
        self
    }

    /// Refuses a `spark_log` that cannot or may not be read.
    pub fn check(&self, options: &Options) -> Result<()> {
        let Some(name) = &options.spark_log else {
            return Ok(());
        };
        let source = Source::parse(name)?;
        let allows =
            |entry: &String| Source::parse(entry).is_ok_and(|entry| source.is_within(entry));
        let refusal = match source {
            _ if cfg!(not(feature = "spark")) => NOT_BUILT,
            _ if self.spark_url.is_none() => {
                "spark_log needs a cluster; the operator can set --spark-url"
            }
            _ if !self.spark_allow.iter().any(allows) => {
                "spark_log is not allowed; the operator can widen --spark-allow"
            }
            Source::Table(_) if options.spark_format.is_some() => {
                "spark_format goes with a path, not with a table"
            }
            _ => return Ok(()),
        };
        Err(Code::InvalidOptions.because(refusal))
    }
}

#[cfg(not(feature = "spark"))]
pub fn neighbourhood(
    _: &SparkSettings,
    _: &Options,
    _: &termsift_querylog::ranking::Settings,
    _: &termsift_input::limits::Limits,
    _: &termsift_input::progress::Progress,
) -> Result<(termsift_querylog::ClickGraph, termsift_querylog::LogReport)> {
    Err(Code::InvalidOptions.because(NOT_BUILT))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_is_allowed_only_inside_an_entry() {
        let entries = ["Search.*", "ads.clicks", "s3a://lake/logs/", "/data/logs"]
            .map(|entry| allowed(entry).unwrap());
        let is_allowed = |name: &str| {
            Source::parse(name).is_ok_and(|name| {
                entries
                    .iter()
                    .any(|entry| name.is_within(Source::parse(entry).unwrap()))
            })
        };
        for name in [
            "search.clicks",
            "ADS.clicks",
            "s3a://lake/logs",
            "s3a://lake/logs/day=1/a b.tsv",
            "/data/logs/x",
        ] {
            assert!(is_allowed(name), "{name}");
        }
        let refused = "searches.clicks|ads.clicks2|ads|search.a; drop table b|search.`x`|search.|s3a://lake/logs2|\
            s3a://lake/logs/../pay|s3a://lake/logs/{../pay,x}|s3a://lake/logs/%2e%2e/pay|s3a://lake/logs/.\\./pay|\
            s3a://lake/logs/*|s3a://lake/logs/a,/etc|s3a://lake|data/logs|file:///data/logs|";
        refused
            .split('|')
            .for_each(|name| assert!(!is_allowed(name), "{name}"));
    }
}
