//! What the driver needs of the program that runs it: the inputs, a way to fetch pages, and a place
//! for checkpoints.

use termsift_corpus::{CorpusReport, Document};
use termsift_input::{
    error::{Error, Result},
    stream::Input,
};
use termsift_querylog::{
    ClickGraph, Keep,
    ranking::{self, QueryRanking},
};
use url::Url;

use super::{material::Material, outcome::PageOutcome};

/// Files, each opened when it is reached.
pub type Inputs<'a> = Box<dyn Iterator<Item = Result<Input<'static>>> + 'a>;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Step {
    Queries,
    Pages,
    Terms,
}

#[derive(Debug)]
pub struct Crawled {
    /// One for each URL, in their order. A document's source is the URL asked for, wherever that
    /// led.
    pub pages: Vec<(PageOutcome, Option<Document>)>,
    pub warnings: Vec<String>,
}

/// What the step between queries and terms has made.
pub struct Gathered {
    /// An error if the method needs pages and none could be had. The outcomes then say why.
    pub material: Result<Material>,
    pub outcomes: Vec<PageOutcome>,
    pub report: Option<CorpusReport>,
    /// Without those that the report gives.
    pub warnings: Vec<String>,
}

/// The driver asks only for what its plan names.
pub trait Host {
    type Error: From<Error>;

    fn documents(&self) -> Inputs<'_>;

    /// The log's graph, with at least what `keep` names. `settings` are for a host that selects a
    /// part of a huge log.
    fn graph(&self, keep: Keep, settings: &ranking::Settings) -> Result<ClickGraph, Self::Error>;

    fn supplied_pages(&self) -> Inputs<'_>;

    fn crawl(&self, addresses: Vec<Url>) -> Result<Crawled, Self::Error>;

    /// Runs a step's work, perhaps while showing its progress.
    fn during<T>(&self, _: Step, work: impl FnOnce() -> T) -> T {
        work()
    }

    /// Is told of each step's result, to show it or to keep it.
    fn queries_ranked(&self, ranking: &QueryRanking) -> Result<(), Self::Error>;

    fn text_gathered(&self, gathered: &Gathered) -> Result<(), Self::Error>;

    /// What an earlier run has kept, if anything. That step is then passed over.
    fn kept_queries(&self) -> Result<Option<QueryRanking>, Self::Error> {
        Ok(None)
    }

    fn kept_material(&self) -> Result<Option<Material>, Self::Error> {
        Ok(None)
    }
}
