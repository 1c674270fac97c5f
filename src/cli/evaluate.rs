//! `eval` and `sweep`: measuring rankings against a gold list.

use std::{
    collections::BTreeSet,
    fs,
    path::{Path, PathBuf},
};

use serde::Serialize;

use super::{
    files::{Files, about, read_list},
    output::{self, showing, warn},
    task::{Inputs, Mining},
};
use crate::{
    error::{Code, Result},
    eval::{Gold, plot},
    limits::Limits,
    pipeline::{self, Sweep, SweepPoint},
    rank::Convergence,
    text::language::Language,
};

#[derive(clap::Args)]
pub struct GoldFiles {
    /// The right terms, one a line
    #[arg(long = "gold", value_name = "FILE")]
    gold_file: PathBuf,
    /// Terms that are neither right nor wrong, one a line
    #[arg(long = "ignore", value_name = "FILE")]
    ignore_file: Option<PathBuf>,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

impl GoldFiles {
    fn read(&self, limits: &Limits) -> Result<Gold> {
        Gold::new(
            &read_list(Some(&self.gold_file), None, limits)?,
            &read_list(self.ignore_file.as_deref(), None, limits)?,
        )
    }
}

#[derive(clap::Args)]
pub struct Eval {
    /// Terms, best first, one a line; anything after a tab is ignored. - is standard input
    #[arg(default_value = "-")]
    ranking: PathBuf,
    #[command(flatten)]
    gold: GoldFiles,
    #[command(flatten)]
    limits: Limits,
}

impl Eval {
    pub fn run(self) -> Result<()> {
        let gold = self.gold.read(&self.limits)?;
        let ranking = read_list(Some(&self.ranking), None, &self.limits)?;
        if ranking.first().is_some_and(|first| first.starts_with(['{', '<']) || first.starts_with("rank,")) {
            return Err(
                Code::UnreadableInput.because("the ranking must have one term a line, as --format tsv prints it")
            );
        }
        let evaluation = gold.evaluate(ranking.iter().map(String::as_str));
        output::print(|out| if self.gold.json { output::json(out, &evaluation) } else { write!(out, "{evaluation}") })
    }
}

fn unless_unswept(flag: clap::Arg) -> clap::Arg {
    let is_unswept = flag.get_id() == "alpha" || flag.get_help_heading() == Some("Spark");
    flag.hide(is_unswept)
}

#[derive(clap::Args)]
#[command(mut_arg("log", |log| log.required(true)), mut_args = unless_unswept)]
pub struct SweepAlpha {
    /// Also draw precision against alpha, as SVG
    #[arg(long, value_name = "FILE")]
    plot: Option<PathBuf>,
    #[command(flatten)]
    gold: GoldFiles,
    #[command(flatten)]
    inputs: Inputs,
    #[command(flatten)]
    mining: Mining,
}

impl SweepAlpha {
    pub fn run(self) -> Result<()> {
        let (pages, parsers) = (Files::find(&self.mining.pages)?, self.mining.parsers()?);
        let task = self.inputs.check(&Files::find(&[])?, &pages)?;
        let (gold, options, progress) = (self.gold.read(&task.limits)?, &task.options, &task.progress);
        parsers.check_for(options, std::iter::empty())?;
        let graph = task.read_log(options.crawl || !pages.is_empty())?;
        let sweep =
            showing("ranking queries", progress, || Sweep::rank_queries(graph, &task.seeds, options, progress))?;
        let obtain = || match (pages.is_empty(), options.crawl) {
            (false, _) => {
                Ok(Some(pipeline::supplied(&sweep.wanted, pages.inputs(progress), options, &task.limits, progress)?.0))
            }
            (true, true) => self.mining.crawl(&sweep.wanted, &task).map(|crawled| {
                warn(&crawled.warnings);
                Some(pipeline::crawled(&sweep.wanted, crawled.pages, options))
            }),
            (true, false) => Ok(None),
        };
        let obtained = showing("gathering text", progress, obtain)?;
        let points =
            showing("ranking terms", progress, || sweep.evaluate(obtained, &task.seeds, &gold, &parsers, progress))?;
        warn(&Vec::from_iter(BTreeSet::from_iter(points.iter().flat_map(|point| point.warnings.clone()))));
        if let Some(path) = &self.plot {
            fs::write(path, SweepPoint::plot(&points)?).map_err(about(path))?;
        }
        output::print(|out| {
            if self.gold.json {
                return output::json(out, &serde_json::json!({"points": points}));
            }
            let ranks = points[0].evaluation.at.iter().map(|at| format!("\tP@{}", at.n));
            writeln!(out, "alpha{}\tconverged", ranks.collect::<String>())?;
            points.iter().try_for_each(|point| {
                let precisions = point.evaluation.at.iter().map(|at| format!("\t{:.3}", at.precision));
                writeln!(out, "{:.1}{}\t{}", point.alpha, precisions.collect::<String>(), point.converged)
            })
        })
    }
}

/// Writes each stage's convergence: as a plot if the file's name ends in `.svg`, and otherwise as JSON.
pub fn save_convergence(path: &Path, stages: [(&str, Option<&Convergence>); 2]) -> Result<()> {
    #[derive(Serialize)]
    struct Stage<'a> {
        stage: &'a str,
        #[serde(flatten)]
        trace: &'a Convergence,
    }
    let stages = stages.into_iter().filter_map(|(stage, trace)| Some(Stage { stage, trace: trace? }));
    let text = if path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("svg")) {
        plot::convergence(
            &stages.map(|stage| (stage.stage, &stage.trace.ssd[..])).collect::<Vec<_>>(),
            Language::FALLBACK,
        )?
    } else {
        format!("{}\n", serde_json::json!({"stages": stages.collect::<Vec<_>>()}))
    };
    fs::write(path, text).map_err(about(path))
}
