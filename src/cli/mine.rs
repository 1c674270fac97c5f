//! `mine` and `queries`: the pipeline's steps, run in this process with no database.

use std::{
    fs::File,
    io::{self, BufWriter, IsTerminal, Write},
    path::PathBuf,
};

use super::{
    admin::DataDir,
    block_on,
    evaluate::save_convergence,
    files::{Files, about, read_decisions, read_list},
    output::{self, showing, warn},
    parsers::ParserModels,
};
use crate::{
    corpus,
    crawl::{CrawlSettings, Crawled, Crawler, LocalMemory},
    error::{Code, Result},
    export::{
        Format,
        decision::{Verdict, accepted_terms},
        listing::{self, ListedTerm},
    },
    limits::Limits,
    pipeline::{self, Gathered, Given, Material, Options, QueryRanking, WantedPage},
    progress::Progress,
    querylog::{self, ClickGraph},
    text::list,
};

const DEFAULT_TOP: u32 = 500;
/// Decisions re-rank at least this many terms, so that good ones can rise from far below `top`.
const RERANKED: usize = 10_000;

/// What `mine` and `queries` both take.
#[derive(clap::Args)]
pub struct Inputs {
    /// A click log: one or more files or folders, plain or compressed, or - for standard input
    #[arg(long, value_name = "FILE", num_args = 1..)]
    log: Vec<PathBuf>,
    /// A few queries or terms of the field, one a line
    #[arg(long, value_name = "FILE")]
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
    options: Options,
    #[command(flatten)]
    limits: Limits,
}

/// Inputs that have been found and checked.
pub struct Task {
    pub log: Files,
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
        Ok(Task { log, seeds, options, limits, progress: Progress::default() })
    }
}

impl Task {
    pub fn read_log(&self, keep_urls: bool) -> Result<ClickGraph> {
        let Self { log, options, limits, progress, .. } = self;
        let read = || querylog::read(log.inputs(progress), &options.reading(keep_urls), limits, progress);
        let (graph, report) = showing("reading the log", progress, read)?;
        eprintln!("{report}");
        // Skipped rows are in the report already.
        warn(&report.warnings.into_iter().filter(|warning| !warning.contains(": skipped ")).collect::<Vec<_>>());
        Ok(graph)
    }

    pub fn crawl(&self, wanted: &[WantedPage], settings: &CrawlSettings) -> Result<Crawled> {
        let (crawler, memory) = (Crawler::new(settings)?, LocalMemory::default());
        block_on(crawler.crawl(pipeline::addresses(wanted, &self.options), &memory, &self.progress))
    }

    fn rank_queries(&self, keep_urls: bool) -> Result<QueryRanking> {
        let graph = self.read_log(keep_urls)?;
        let rank = || pipeline::rank_queries(&graph, &self.seeds, &self.options, &self.progress);
        showing("ranking queries", &self.progress, rank).inspect(|ranking| warn(&ranking.warnings))
    }
}

#[derive(clap::Args)]
#[command(mut_arg("log", |log| log.required(true)))]
pub struct Queries {
    #[command(flatten)]
    inputs: Inputs,
}

impl Queries {
    pub fn run(self) -> Result<()> {
        let none = Files::find(&[])?;
        let mut task = self.inputs.check(&none, &none)?;
        let (top, most) = (task.options.top, task.options.domain_queries);
        task.options.domain_queries = Some(top.unwrap_or(DEFAULT_TOP).min(most.unwrap_or(u32::MAX)));
        let queries = task.rank_queries(false)?.queries;
        output::print(|out| {
            if !io::stdout().is_terminal() {
                return queries.iter().try_for_each(|query| writeln!(out, "{}\t{}", query.query, query.score));
            }
            let rows = queries.iter().zip(1..).map(|(query, rank): (_, u32)| {
                [rank.to_string(), query.query.clone(), format!("{:.4}", query.score), query.searches.to_string()]
            });
            output::table(out, ["rank", "query", "score", "searches"], rows)
        })
    }
}

#[derive(clap::Args)]
pub struct Mine {
    /// Documents to mine in place of a log: files, folders or zip archives
    #[arg(long, value_name = "PATH", num_args = 1..)]
    corpus: Vec<PathBuf>,
    /// The log's pages as JSON Lines or WARC, in place of a crawl
    #[arg(long, value_name = "FILE", num_args = 1..)]
    pages: Vec<PathBuf>,
    /// Save the pages that were mined, for later use as --pages
    #[arg(long, value_name = "FILE", requires = "log")]
    save_pages: Option<PathBuf>,
    /// Terms that a reviewer has accepted, one a line, or a CSV export with statuses. They count as seeds and
    /// dictionary words, come first, and re-rank the rest
    #[arg(long = "accepted", value_name = "FILE")]
    accepted_file: Option<PathBuf>,
    /// Terms that a reviewer has rejected, in the same form. They are left out, and re-rank the rest
    #[arg(long = "rejected", value_name = "FILE")]
    rejected_file: Option<PathBuf>,
    /// How to print the terms [default: a table on a terminal, and otherwise tsv]
    #[arg(long, value_enum)]
    format: Option<Format>,
    /// Save each stage's convergence: as a plot if the name ends in .svg, and otherwise as JSON
    #[arg(long, value_name = "FILE")]
    convergence: Option<PathBuf>,
    #[command(flatten)]
    models: ParserModels,
    #[command(flatten)]
    data_dir: DataDir,
    #[command(flatten)]
    inputs: Inputs,
    #[command(flatten)]
    crawl: CrawlSettings,
}

impl Mine {
    pub fn run(mut self) -> Result<()> {
        if self.format == Some(Format::Xlsx) && io::stdout().is_terminal() {
            return Err(Code::InvalidOptions.because("xlsx is not text; send it to a file with > terms.xlsx"));
        }
        let (corpus, pages) = (Files::find(&self.corpus)?, Files::find(&self.pages)?);
        let files =
            [(self.accepted_file.as_deref(), Verdict::Accepted), (self.rejected_file.as_deref(), Verdict::Rejected)];
        let decisions = read_decisions(files, self.inputs.options.encoding(), &self.inputs.limits)?;
        self.inputs.options.accepted = accepted_terms(&decisions);
        let task = self.inputs.check(&corpus, &pages)?;
        let Task { seeds, options, limits, progress, .. } = &task;
        let parsers = self.models.find(self.data_dir.path())?;
        if corpus.is_empty() {
            parsers.check_for(options, std::iter::empty())?;
        }
        let crawls = pages.is_empty() && options.crawl;
        let ranking =
            (!task.log.is_empty()).then(|| task.rank_queries(crawls || options.base_url.is_some())).transpose()?;

        let gather = || match &ranking {
            None => pipeline::from_corpus(corpus.inputs(progress), options, limits, progress),
            Some(ranking) if crawls => {
                let crawled = task.crawl(&ranking.pages, &self.crawl)?;
                Ok(pipeline::from_crawled(ranking, crawled.pages, crawled.warnings, options))
            }
            Some(ranking) if pages.is_empty() => Ok(pipeline::from_queries(ranking)),
            Some(ranking) => pipeline::from_supplied(ranking, pages.inputs(progress), options, limits, progress),
        };
        let material = reported(showing("gathering text", progress, gather)?)?;
        if let Some(path) = &self.save_pages {
            let count = material.origins.iter().filter(|origin| !origin.is_query).count();
            let mut file = BufWriter::new(File::create(path).map_err(about(path))?);
            corpus::write_pages(&material.documents[..count], &mut file)
                .and_then(|()| file.flush())
                .map_err(about(path))?;
        }

        let queries = ranking.as_ref().map_or(&[][..], |ranking| &ranking.queries);
        let top = options.top.unwrap_or(DEFAULT_TOP) as usize;
        // Rejected terms are ranked with the others, since the re-ranking learns from them.
        let depth = if decisions.is_empty() { top } else { RERANKED.max(top + decisions.len()) };
        let ranked = showing("ranking terms", progress, || {
            pipeline::rank_terms(&material, queries, seeds, options, depth, &parsers, progress)
        })?;
        warn(&ranked.warnings);
        if let Some(path) = &self.convergence {
            let of_queries = ranking.as_ref().and_then(|ranking| ranking.convergence.as_ref());
            save_convergence(path, [("queries", of_queries), ("terms", ranked.convergence.as_ref())])?;
        }
        let terms = if decisions.is_empty() {
            ranked.terms.into_iter().map(ListedTerm::from).collect()
        } else {
            listing::review(ranked.terms, &decisions, top)
        };
        output::terms(terms, self.format)
    }
}

fn reported(gathered: Gathered) -> Result<Material> {
    gathered.report.iter().for_each(|report| eprintln!("{report}"));
    let material = gathered.material?;
    if !gathered.outcomes.is_empty() {
        let had = material.origins.iter().filter(|origin| !origin.is_query).count();
        eprintln!("{had} of the {} pages that the domain queries led to are mined", gathered.outcomes.len());
    }
    warn(&gathered.warnings.into_iter().filter(|warning| !warning.starts_with("documents: ")).collect::<Vec<_>>());
    Ok(material)
}
