//! What `mine`, `queries` and `sweep` share: their flags, checked once, and this process as the
//! driver's host.

use std::{
    fs::File,
    io::{BufWriter, Write},
    path::{Path, PathBuf},
    thread,
};

use termsift_corpus as corpus;
use termsift_glossary::decision::Decision;
use termsift_input::{limits::Limits, progress::Progress};
use termsift_language::list;
use termsift_mine::{
    self as pipeline, Crawled, Driver, Gathered, Host, Material, Parsers, Plan, Step,
};
use termsift_querylog::{
    self as querylog, ClickGraph, Keep, ReadOptions,
    ranking::{self, QueryRanking},
};
use url::Url;

use super::{
    admin::DataDir,
    files::{Files, about, read_list},
    output::{showing, warn},
    parsers::ParserModels,
    runtime::block_on,
};
use crate::{
    crawl::{CrawlSettings, Crawler, LocalMemory},
    error::{Error, Result},
    options::{Given, LimitFlags, Options},
    spark::{self, SparkSettings},
};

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
    pub limits: LimitFlags,
}

/// What the commands that mine terms take besides.
#[derive(clap::Args)]
#[command(next_help_heading = None::<&str>)]
pub struct Mining {
    /// The log's pages as JSON Lines or WARC, in place of a crawl
    #[arg(long, value_name = "FILE", num_args = 1.., display_order = 0)]
    pages: Vec<PathBuf>,
    #[command(flatten)]
    models: ParserModels,
    #[command(flatten)]
    data_dir: DataDir,
    #[command(flatten)]
    crawl: CrawlSettings,
}

/// Inputs that have been found and checked.
pub struct Task {
    pub plan: Plan,
    pub limits: Limits,
    /// Where to save the pages that are mined.
    pub save_pages: Option<PathBuf>,
    log: Files,
    corpus: Files,
    pages: Files,
    options: Options,
    spark: SparkSettings,
    crawl: CrawlSettings,
    parsers: Parsers,
    progress: Progress,
}

impl Inputs {
    /// Without `mining`, no terms will be ranked.
    pub fn check(
        self,
        corpus: &[PathBuf],
        mining: Option<Mining>,
        decisions: Vec<Decision>,
    ) -> Result<Task> {
        let mut options = self.options;
        options.check_values()?;
        let limits = self.limits.into();
        let log = Files::find(&self.log)?;
        let corpus = Files::find(corpus)?;
        let pages = Files::find(mining.as_ref().map_or(&[], |mining| &mining.pages))?;

        let encoding = options.encoding();
        let read = |path: Option<PathBuf>| read_list(path.as_deref(), encoding, &limits);
        let seeds = read(self.seeds)?;
        options.negative_seeds = read(self.negative_seeds_file)?;
        options.dictionary = list::words(read(self.dictionary_file)?);
        options.stop_list = read(self.stop_list_file)?;
        options.check_seeds(&seeds, &limits)?;
        let given = Given {
            log: !log.is_empty(),
            corpus: !corpus.is_empty(),
            pages: !pages.is_empty(),
            seeds,
            decisions,
        };
        let plan = options.plan(given)?;
        let spark = self.spark.trusting(&options);
        spark.check(&options)?;

        let mut parsers = Parsers::default();
        let mut crawl = CrawlSettings::default();
        if let Some(mining) = mining {
            parsers = mining.models.find(mining.data_dir.path())?;
            crawl = mining.crawl;
            // Documents may bring their own parses, and standard input cannot be looked at twice.
            if corpus.is_empty() {
                parsers.check_for(&plan, std::iter::empty())?;
            }
        }
        let progress = Progress::default();
        Ok(Task {
            plan,
            limits,
            save_pages: None,
            log,
            corpus,
            pages,
            options,
            spark,
            crawl,
            parsers,
            progress,
        })
    }
}

impl Task {
    pub fn driver(&self) -> Driver<'_, Self> {
        Driver {
            host: self,
            limits: &self.limits,
            parsers: &self.parsers,
            progress: &self.progress,
        }
    }
}

impl Host for Task {
    type Error = Error;

    fn documents(&self) -> pipeline::Inputs<'_> {
        Box::new(self.corpus.inputs(&self.progress))
    }

    fn graph(&self, keep: Keep, settings: &ranking::Settings) -> Result<ClickGraph> {
        let Self {
            log,
            spark,
            options,
            limits,
            progress,
            ..
        } = self;
        let (mut graph, report) = if options.spark_log.is_some() {
            stop_on_interrupt(progress.clone());
            showing("selecting on Spark", progress, || {
                spark::neighbourhood(spark, options, settings, limits, progress)
            })?
        } else {
            let reading = ReadOptions {
                keep,
                ..options.reading()
            };
            showing("reading the log", progress, || {
                querylog::read(log.inputs(progress), &reading, limits, progress)
            })?
        };
        eprintln!("{report}");
        warn(&report.warnings);
        graph.url_texts = graph.url_texts.filter(|_| keep.urls);
        Ok(graph)
    }

    fn supplied_pages(&self) -> pipeline::Inputs<'_> {
        Box::new(self.pages.inputs(&self.progress))
    }

    fn crawl(&self, addresses: Vec<Url>) -> Result<Crawled> {
        let crawler = Crawler::new(&self.crawl)?;
        block_on(crawler.crawl(addresses, &LocalMemory::default(), &self.progress))
    }

    fn during<T>(&self, step: Step, work: impl FnOnce() -> T) -> T {
        let label = match step {
            Step::Queries => "ranking queries",
            Step::Pages => "gathering text",
            Step::Terms => "ranking terms",
        };
        showing(label, &self.progress, work)
    }

    fn queries_ranked(&self, ranking: &QueryRanking) -> Result<()> {
        if let Some(field) = ranking.field.as_ref().filter(|field| !field.is_small) {
            eprintln!("{} queries are inside the field", field.queries);
        }
        warn(&ranking.warnings);
        Ok(())
    }

    fn text_gathered(&self, gathered: &Gathered) -> Result<()> {
        gathered
            .report
            .iter()
            .for_each(|report| eprintln!("{report}"));
        let Ok(material) = &gathered.material else {
            return Ok(());
        };
        if !gathered.outcomes.is_empty() {
            let had = material.pages().len();
            eprintln!(
                "{had} of the {} pages that the domain queries led to are mined",
                gathered.outcomes.len()
            );
        }
        warn(&gathered.warnings);
        self.save_pages
            .as_ref()
            .map_or(Ok(()), |path| save_pages(material, path))
    }
}

fn save_pages(material: &Material, path: &Path) -> Result<()> {
    let mut file = BufWriter::new(File::create(path).map_err(about(path))?);
    corpus::write_pages(material.pages(), &mut file)
        .and_then(|()| file.flush())
        .map_err(about(path))?;
    Ok(())
}

/// Makes the first Ctrl-C cancel the work, so that the cluster is told to stop. A second ends the
/// process.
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
