//! `mine`: a plan, run in this process with no database.

use std::{
    io::{self, IsTerminal},
    path::PathBuf,
};

use termsift_glossary::{Format, decision::Verdict};
use termsift_mine::Ranked;

use super::{
    evaluate::save_convergence,
    files::read_decisions,
    output::{self, warn},
    task::{Inputs, Mining},
};
use crate::{
    error::{Code, Result},
    options::choices,
};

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
    /// Terms that a reviewer has accepted, one a line, or a CSV export with statuses. They count as
    /// seeds and dictionary words, come first, and re-rank the rest
    #[arg(long = "accepted", value_name = "FILE")]
    accepted_file: Option<PathBuf>,
    /// Terms that a reviewer has rejected, in the same form. They are left out, and re-rank the
    /// rest
    #[arg(long = "rejected", value_name = "FILE")]
    rejected_file: Option<PathBuf>,
    /// How to print the terms [default: a table on a terminal, and otherwise tsv]
    #[arg(long, value_parser = choices::<Format>())]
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
    pub fn run(self) -> Result<()> {
        if self.format == Some(Format::Xlsx) && io::stdout().is_terminal() {
            return Err(Code::InvalidOptions
                .because("xlsx is not text; send it to a file with > terms.xlsx"));
        }
        let files = [
            (self.accepted_file.as_deref(), Verdict::Accepted),
            (self.rejected_file.as_deref(), Verdict::Rejected),
        ];
        let decisions = read_decisions(
            files,
            self.inputs.options.encoding(),
            &self.inputs.limits.into(),
        )?;
        let mut task = self
            .inputs
            .check(&self.corpus, Some(self.mining), decisions)?;
        task.save_pages = self.save_pages;

        let Ranked { queries, terms } = task.driver().mine(&task.plan)?;
        warn(&terms.warnings);
        if let Some(path) = &self.convergence {
            let of_queries = queries
                .as_ref()
                .and_then(|ranking| ranking.convergence.as_ref());
            save_convergence(
                path,
                [
                    ("queries", of_queries),
                    ("terms", terms.convergence.as_ref()),
                ],
            )?;
        }
        output::terms(terms.listed(&task.plan), self.format)
    }
}
