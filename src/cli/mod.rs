//! The command line. Results go to standard output; reports, progress and errors go to standard
//! error.

mod admin;
mod evaluate;
mod files;
mod mine;
mod output;
mod parsers;
mod queries;
mod runtime;
mod serve;
mod task;
mod telemetry;

use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};

use self::runtime::block_on;
use crate::error::Code;

/// Finds a field's terms in a search click log or in documents
#[derive(Parser)]
#[command(name = "termsift", version, max_term_width = 110, after_help = EXAMPLES)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

const EXAMPLES: &str = "\
Examples:
  termsift mine --corpus papers/                       terms from documents
  termsift mine --log clicks.csv --seeds seeds.txt     terms from a click log and the pages that it leads to
  termsift serve                                       the service, on http://127.0.0.1:8080

A log has a header such as user, query, url. Seeds are a few queries or terms of the field, one a line.";

#[derive(Subcommand)]
enum Command {
    /// Rank the terms of a log's field, or of documents
    Mine(mine::Mine),
    /// Rank a log's queries by their closeness to the seeds
    Queries(queries::Queries),
    /// Measure a ranking against a gold list
    Eval(evaluate::Eval),
    /// Mine a log at each alpha from 0.5 to 1.0, and measure each ranking
    Sweep(evaluate::SweepAlpha),
    /// Print the dependency parse of a text, as CoNLL-U
    Parse(parsers::Parse),
    /// Download the models of the method parsing into the data folder
    FetchModels(parsers::FetchModels),
    /// Run the HTTP service and its workers
    Serve(serve::Serve),
    /// Run workers for a service on the same database and storage
    Worker(serve::Worker),
    /// Create, list and revoke API keys
    Keys(admin::Keys),
    /// Save the embedded database to a file, also while it is serving
    Backup(admin::Backup),
    /// Fill a new data folder from a backup
    Restore(admin::Backup),
    /// Print the OpenAPI document
    Openapi,
    /// Print the script that makes a shell complete termsift's commands
    #[command(
        after_help = "Example:\n  termsift completions bash > ~/.local/share/bash-completion/completions/termsift"
    )]
    Completions { shell: clap_complete::Shell },
}

pub fn main() -> ExitCode {
    let result = match Cli::parse().command {
        Command::Mine(command) => command.run(),
        Command::Queries(command) => command.run(),
        Command::Eval(command) => command.run(),
        Command::Sweep(command) => command.run(),
        Command::Parse(command) => command.run(),
        Command::FetchModels(command) => command.run(),
        Command::Serve(command) => block_on(command.run()),
        Command::Worker(command) => block_on(command.run()),
        Command::Keys(command) => block_on(command.run()),
        Command::Backup(command) => block_on(command.save()),
        Command::Restore(command) => block_on(command.restore()),
        Command::Openapi => output::print(|out| output::json(out, &crate::api::document())),
        Command::Completions { shell } => output::print(|out| {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "termsift", &mut script);
            out.write_all(&script)
        }),
    };
    match result {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {}", output::with_flags(&error.detail));
            ExitCode::from(
                if matches!(error.code, Code::InvalidOptions | Code::MissingInput) {
                    2
                } else {
                    1
                },
            )
        }
    }
}
