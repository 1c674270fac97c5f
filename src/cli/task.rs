//! What `mine`, `queries` and `sweep` share: their flags, checked once, and the steps that read and crawl.

use std::{path::PathBuf, thread};

use super::{
    admin::DataDir,
    block_on,
    files::{Files, read_list},
    output::{showing, warn},
    parsers::ParserModels,
};
use crate::{
    crawl::{CrawlSettings, Crawled, Crawler, LocalMemory},
    error::Result,
    limits::Limits,
    pipeline::{self, Given, Options, Parsers, Purpose, QueryRanking, WantedPage},
    progress::Progress,
    querylog::{self, ClickGraph},
    spark::{self, SparkSettings},
    text::list,
};

pub const DEFAULT_TOP: u32 = 500;

#[derive(clap::Args)]
pub struct Inputs {
    /// A click log: one or more files or folders, plain or compressed, or - for standard input
    #[arg(long, value_name = "FILE", num_args = 1.., display_order = 0)]
    log: Vec<PathBuf>,
    /// A few queries or terms of the field, one a line
    #[arg(long, value_name = "FILE", display_order = 0)]
    seeds: Option<PathBuf>,
    /// Queries or terms of neighbouring fields to rank away from, one a line
    #[arg(long = "negative-seeds", value_name = "FILE")]
    negative_seeds_file: Option<PathBuf>,
    /// Words that are known to be terms, one a line; a jieba dictionary will do
    #[arg(long = "dictionary", value_name = "FILE")]
    dictionary_file: Option<PathBuf>,
    /// Terms that are never returned, one a line
    #[arg(long = "stop-list", value_name = "FILE")]
    stop_list_file: Option<PathBuf>,
    #[command(flatten)]
    pub options: Options,
    #[command(flatten)]
    spark: SparkSettings,
    #[command(flatten)]
    pub limits: Limits,
}

/// What the commands that mine terms take besides.
#[derive(clap::Args)]
#[command(next_help_heading = None::<&str>)]
pub struct Mining {
    /// The log's pages as JSON Lines or WARC, in place of a crawl
    #[arg(long, value_name = "FILE", num_args = 1.., display_order = 0)]
    pub pages: Vec<PathBuf>,
    #[command(flatten)]
    models: ParserModels,
    #[command(flatten)]
    data_dir: DataDir,
    #[command(flatten)]
    crawl: CrawlSettings,
}

impl Mining {
    pub fn parsers(&self) -> Result<Parsers> {
        self.models.find(self.data_dir.path())
    }

    pub fn crawl(&self, wanted: &[WantedPage], task: &Task) -> Result<Crawled> {
        let (crawler, memory) = (Crawler::new(&self.crawl)?, LocalMemory::default());
        block_on(crawler.crawl(pipeline::addresses(wanted, &task.options), &memory, &task.progress))
    }
}

/// Inputs that have been found and checked.
pub struct Task {
    log: Files,
    spark: SparkSettings,
    pub seeds: Vec<String>,
    pub options: Options,
    pub limits: Limits,
    pub progress: Progress,
}

impl Inputs {
    pub fn check(self, corpus: &Files, pages: &Files) -> Result<Task> {
        let Self { mut options, limits, .. } = self;
        options.check_values()?;
        let encoding = options.encoding();
        let read = |path: Option<PathBuf>| read_list(path.as_deref(), encoding, &limits);
        let (log, seeds) = (Files::find(&self.log)?, read(self.seeds)?);
        options.negative_seeds = read(self.negative_seeds_file)?;
        options.dictionary = list::words(read(self.dictionary_file)?);
        options.stop_list = read(self.stop_list_file)?;
        let given =
            Given { log: !log.is_empty(), corpus: !corpus.is_empty(), pages: !pages.is_empty(), seeds: seeds.len() };
        options.check(given, &limits)?;
        let spark = self.spark.trusting(&options);
        spark.check(&options)?;
        Ok(Task { log, spark, seeds, options, limits, progress: Progress::default() })
    }
}

impl Task {
    pub fn read_log(&self, keep_urls: bool) -> Result<ClickGraph> {
        let Self { log, spark, seeds, options, limits, progress } = self;
        let (graph, report) = if options.spark_log.is_some() {
            stop_on_interrupt(progress.clone());
            showing("selecting on Spark", progress, || spark::neighbourhood(spark, seeds, options, limits, progress))?
        } else {
            let read = || querylog::read(log.inputs(progress), &options.reading(keep_urls), limits, progress);
            showing("reading the log", progress, read)?
        };
        eprintln!("{report}");
        warn(&report.warnings);
        Ok(graph)
    }

    pub fn rank_queries(&self, keep_urls: bool, purpose: Purpose) -> Result<QueryRanking> {
        let mut graph = self.read_log(keep_urls)?;
        let rank = || pipeline::rank_queries(&mut graph, &self.seeds, &self.options, purpose, &self.progress);
        let ranking = showing("ranking queries", &self.progress, rank)?;
        if let Some(field) = ranking.field.as_ref().filter(|field| !field.is_small) {
            eprintln!("{} queries are inside the field", field.queries);
        }
        warn(&ranking.warnings);
        Ok(ranking)
    }
}

/// Makes the first Ctrl-C cancel the work, so that the cluster is told to stop. A second ends the process.
fn stop_on_interrupt(progress: Progress) {
    thread::spawn(move || {
        block_on::<()>(async {
            tokio::signal::ctrl_c().await?;
            progress.stop();
            tokio::signal::ctrl_c().await?;
            std::process::exit(130)
        })
    });
}
