//! `eval` and `sweep`: measuring rankings against a gold list.

use std::{
    collections::BTreeSet,
    fs,
    path::{Path, PathBuf},
};

use serde::Serialize;
use termsift_input::limits::Limits;
use termsift_language::language::Language;
use termsift_mine::{
    SweepPoint,
    eval::{Gold, plot},
};
use termsift_rank::Convergence;

use super::{
    files::{about, read_list},
    output::{self, warn},
    task::{Inputs, Mining},
};
use crate::{
    error::{Code, Result},
    options::LimitFlags,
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
        let terms = read_list(Some(&self.gold_file), None, limits)?;
        let ignored = read_list(self.ignore_file.as_deref(), None, limits)?;
        Ok(Gold::new(&terms, &ignored)?)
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
    limits: LimitFlags,
}

impl Eval {
    pub fn run(self) -> Result<()> {
        let limits = self.limits.into();
        let gold = self.gold.read(&limits)?;
        let ranking = read_list(Some(&self.ranking), None, &limits)?;
        if ranking
            .first()
            .is_some_and(|first| first.starts_with(['{', '<']) || first.starts_with("rank,"))
        {
            return Err(Code::UnreadableInput
                .because("the ranking must have one term a line, as --format tsv prints it"));
        }
        let evaluation = gold.evaluate(ranking.iter().map(String::as_str));
        output::print(|out| {
            if self.gold.json {
                output::json(out, &evaluation)
            } else {
                write!(out, "{evaluation}")
            }
        })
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
        let task = self.inputs.check(&[], Some(self.mining), Vec::new())?;
        let points = task
            .driver()
            .sweep(&task.plan, &self.gold.read(&task.limits)?)?;
        warn(&Vec::from_iter(BTreeSet::from_iter(
            points.iter().flat_map(|point| point.warnings.clone()),
        )));
        if let Some(path) = &self.plot {
            fs::write(path, SweepPoint::plot(&points)?).map_err(about(path))?;
        }
        output::print(|out| {
            if self.gold.json {
                return output::json(out, &serde_json::json!({"points": points}));
            }
            let ranks = points[0]
                .evaluation
                .at
                .iter()
                .map(|at| format!("\tP@{}", at.n));
            writeln!(out, "alpha{}\tconverged", ranks.collect::<String>())?;
            points.iter().try_for_each(|point| {
                let precisions = point
                    .evaluation
                    .at
                    .iter()
                    .map(|at| format!("\t{:.3}", at.precision));
                writeln!(
                    out,
                    "{:.1}{}\t{}",
                    point.alpha,
                    precisions.collect::<String>(),
                    point.converged
                )
            })
        })
    }
}

/// Writes each stage's convergence: as a plot if the file's name ends in `.svg`, and otherwise as
/// JSON.
pub fn save_convergence(path: &Path, stages: [(&str, Option<&Convergence>); 2]) -> Result<()> {
    #[derive(Serialize)]
    struct Stage<'a> {
        stage: &'a str,
        #[serde(flatten)]
        trace: &'a Convergence,
    }
    let stages = stages.into_iter().filter_map(|(stage, trace)| {
        Some(Stage {
            stage,
            trace: trace?,
        })
    });
    let text = if path
        .extension()
        .is_some_and(|ending| ending.eq_ignore_ascii_case("svg"))
    {
        plot::convergence(
            &stages
                .map(|stage| (stage.stage, &stage.trace.ssd[..]))
                .collect::<Vec<_>>(),
            Language::FALLBACK,
        )?
    } else {
        format!(
            "{}\n",
            serde_json::json!({"stages": stages.collect::<Vec<_>>()})
        )
    };
    fs::write(path, text).map_err(about(path))
}
