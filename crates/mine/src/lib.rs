//! Mines a field's terms from documents, or from a search click log and a few seeds.
//!
//! Make a [`Plan`], and give it to [`mine`] with the [`Files`] that it needs. Nothing is fetched or
//! stored.
//!
//! ```
//! use termsift_mine::{Files, Input, Method, Plan, Source, Steering, mine};
//!
//! let text = "A wind turbine turns wind into power. The rotor blade of a wind turbine is long. \
//!     Each rotor blade is joined to the hub, and the wind turbine stands on a tower.";
//! let mut plan = Plan::new(Source::Documents(None), Method::default(), Steering::default())?;
//! plan.terms.top = 3;
//! let files = Files { documents: vec![Input::new("wind.txt", text.as_bytes())], ..Files::default() };
//!
//! let mined = mine(&plan, files)?;
//! let terms: Vec<&str> = mined.terms.iter().map(|listed| listed.term.term.as_str()).collect();
//! assert!(terms.contains(&"wind turbine") && terms.contains(&"rotor blade"));
//! # Ok::<(), termsift_mine::Error>(())
//! ```
//!
//! `examples/mine_log.rs` mines a log. The work runs on the current rayon pool. To crawl, or to
//! keep checkpoints, implement [`Host`] and run the plan with a [`Driver`], as the termsift program
//! does. If you read strangers' PDFs, call [`isolate_pdfs`] at the start of `main`.

mod driver;
pub mod eval;
mod evidence;
mod gather;
mod host;
mod local;
mod matcher;
mod material;
mod methods;
pub mod outcome;
mod pages;
mod parsers;
mod plan;
mod stopping;
mod sweep;
mod terms;

pub use driver::{Driver, Ranked};
pub use host::{Crawled, Gathered, Host, Inputs, Step};
pub use local::{Files, Mined, mine};
pub use material::Material;
pub use outcome::{PageOutcome, PageStatus};
pub use parsers::Parsers;
pub use plan::{Log, Method, PageSource, Plan, Source, Steering, TermRules};
pub use sweep::SweepPoint;
pub use terms::TermRanking;

// What a caller needs of the other crates.
pub use termsift_corpus::isolate_pdfs;
pub use termsift_glossary::{
    decision::{Decision, Verdict},
    listing::ListedTerm,
};
pub use termsift_input::{
    error::{Code, Error},
    limits::Limits,
    progress::Progress,
    stream::Input,
};
pub use termsift_language::language::Language;
pub use termsift_querylog::ReadOptions;
pub use termsift_rank::Spreading;
pub use termsift_terms::{cohesion::CohesionRule, evaluator::Evaluator, term::Term};
