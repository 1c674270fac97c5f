//! `queries`: stage one alone, run in this process with no database.

use std::io::{self, IsTerminal};

use termsift_querylog::ranking::FieldReport;

use super::{output, task::Inputs};
use crate::{error::Result, store::results::RankedQuery};

/// Hides the options that bear only on terms.
fn unless_for_terms(flag: clap::Arg) -> clap::Arg {
    let is_for_terms = matches!(flag.get_help_heading(), Some("Terms" | "Evaluator"))
        || matches!(
            flag.get_id().as_str(),
            "dictionary_file" | "stop_list_file" | "language" | "crawl" | "base_url"
        );
    flag.hide(is_for_terms)
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    /// A query and its score on each line
    Tsv,
    /// Each query with its searches, and whether it is inside the field
    Json,
}

#[derive(clap::Args)]
#[command(mut_arg("log", |log| log.required_unless_present("spark_log")), mut_args = unless_for_terms)]
pub struct Queries {
    /// How to print the queries [default: a table on a terminal, and otherwise tsv]
    #[arg(long, value_enum)]
    format: Option<Format>,
    #[command(flatten)]
    inputs: Inputs,
}

impl Queries {
    pub fn run(self) -> Result<()> {
        let task = self.inputs.check(&[], None, Vec::new())?;
        let ranking = task.driver().list_queries(&task.plan)?;
        let queries = RankedQuery::all(&ranking.queries);
        output::print(|out| match self.format {
            Some(Format::Json) => output::json(
                out,
                &Listed {
                    queries,
                    field: ranking.field,
                },
            ),
            None if io::stdout().is_terminal() => {
                let rows = queries.into_iter().map(
                    |RankedQuery {
                         rank,
                         query,
                         score,
                         searches,
                         in_field,
                     }| {
                        let place = if in_field { "inside" } else { "outside" };
                        [
                            rank.to_string(),
                            query,
                            format!("{score:.4}"),
                            searches.to_string(),
                            place.into(),
                        ]
                    },
                );
                output::table(out, ["rank", "query", "score", "searches", "field"], rows)
            }
            _ => queries
                .iter()
                .try_for_each(|query| writeln!(out, "{}\t{}", query.query, query.score)),
        })
    }
}

#[derive(serde::Serialize)]
struct Listed {
    queries: Vec<RankedQuery>,
    field: Option<FieldReport>,
}
