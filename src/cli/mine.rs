//! `mine`: the pipeline's steps, run in this process with no database.

use std::{
    fs::File,
    io::{self, BufWriter, IsTerminal, Write},
    path::PathBuf,
};

use super::{
    evaluate::save_convergence,
    files::{Files, about, read_decisions},
    output::{self, showing, warn},
    task::{DEFAULT_TOP, Inputs, Mining, Task},
};
use crate::{
    corpus,
    error::{Code, Result},
    export::{
        Format,
        decision::{Verdict, accepted_terms},
        listing::{self, ListedTerm},
    },
    pipeline::{self, Gathered, Material, Purpose},
};

/// Decisions re-rank at least this many terms, so that good ones can rise from far below `top`.
const RERANKED: usize = 10_000;

const USAGE: &str = "termsift mine --corpus <PATH>... [OPTIONS]
       termsift mine --log <FILE>... --seeds <FILE> [--pages <FILE>... | --no-crawl] [OPTIONS]";

#[derive(clap::Args)]
#[command(override_usage = USAGE, arg_required_else_help = true)]
pub struct Mine {
    /// Documents to mine in place of a log: files, folders or zip archives
    #[arg(long, value_name = "PATH", num_args = 1.., display_order = 0)]
    corpus: Vec<PathBuf>,
    /// Save the pages that were mined, for later use as --pages
    #[arg(long, value_name = "FILE", conflicts_with = "corpus")]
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
    inputs: Inputs,
    #[command(flatten)]
    mining: Mining,
}

impl Mine {
    pub fn run(mut self) -> Result<()> {
        if self.format == Some(Format::Xlsx) && io::stdout().is_terminal() {
            return Err(Code::InvalidOptions.because("xlsx is not text; send it to a file with > terms.xlsx"));
        }
        let (corpus, pages) = (Files::find(&self.corpus)?, Files::find(&self.mining.pages)?);
        let files =
            [(self.accepted_file.as_deref(), Verdict::Accepted), (self.rejected_file.as_deref(), Verdict::Rejected)];
        let decisions = read_decisions(files, self.inputs.options.encoding(), &self.inputs.limits)?;
        self.inputs.options.accepted = accepted_terms(&decisions);
        let task = self.inputs.check(&corpus, &pages)?;
        let Task { seeds, options, limits, progress, .. } = &task;
        let parsers = self.mining.parsers()?;
        if corpus.is_empty() {
            parsers.check_for(options, std::iter::empty())?;
        }
        let crawls = pages.is_empty() && options.crawl;
        let keep_urls = options.crawl || !pages.is_empty();
        let ranking = corpus.is_empty().then(|| task.rank_queries(keep_urls, Purpose::Mining)).transpose()?;

        let gather = || match &ranking {
            None => pipeline::from_corpus(corpus.inputs(progress), options, limits, progress),
            Some(ranking) if crawls => {
                let crawled = self.mining.crawl(&ranking.pages, &task)?;
                Ok(pipeline::from_crawled(ranking, crawled.pages, crawled.warnings, options))
            }
            Some(ranking) if pages.is_empty() => Ok(pipeline::from_log(ranking, options)),
            Some(ranking) => pipeline::from_supplied(ranking, pages.inputs(progress), options, limits, progress),
        };
        let material = reported(showing("gathering text", progress, gather)?)?;
        if let Some(path) = &self.save_pages {
            let count = material.origins.iter().filter(|origin| !origin.is_query()).count();
            let mut file = BufWriter::new(File::create(path).map_err(about(path))?);
            corpus::write_pages(&material.documents[..count], &mut file)
                .and_then(|()| file.flush())
                .map_err(about(path))?;
        }

        let top = options.top.unwrap_or(DEFAULT_TOP) as usize;
        // Rejected terms are ranked with the others, since the re-ranking learns from them.
        let depth = if decisions.is_empty() { top } else { RERANKED.max(top + decisions.len()) };
        let ranked = showing("ranking terms", progress, || {
            pipeline::rank_terms(&material, ranking.as_ref(), seeds, options, depth, &parsers, progress)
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
        let had = material.origins.iter().filter(|origin| !origin.is_query()).count();
        eprintln!("{had} of the {} pages that the domain queries led to are mined", gathered.outcomes.len());
    }
    warn(&gathered.warnings);
    Ok(material)
}
