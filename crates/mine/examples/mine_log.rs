//! Prints a field's terms from a click log and the pages that were clicked.
//!
//! ```sh
//! cargo run --example mine_log -- examples/pests/log.tsv examples/pests/pages.jsonl 稻飞虱防治
//! ```

use std::{env, error::Error, fs::File};

use termsift_mine::{Files, Input, Log, Method, PageSource, Plan, Source, Steering, mine};

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<String> = env::args().skip(1).collect();
    let [log, pages, seeds @ ..] = &arguments[..] else {
        return Err("usage: mine_log LOG PAGES SEED...".into());
    };

    let source = Source::Log(Log {
        pages: PageSource::Supplied,
        ..Log::default()
    });
    let steering = Steering {
        seeds: seeds.to_vec(),
        ..Steering::default()
    };
    let mut plan = Plan::new(source, Method::default(), steering)?;
    plan.terms.top = 20;
    let files = Files {
        log: vec![Input::new(log, File::open(log)?)],
        pages: vec![Input::new(pages, File::open(pages)?)],
        ..Files::default()
    };

    let mined = mine(&plan, files)?;
    for warning in mined.warnings {
        eprintln!("warning: {warning}");
    }
    for listed in mined.terms {
        println!("{}\t{:.2}", listed.term.term, listed.term.score);
    }
    Ok(())
}
