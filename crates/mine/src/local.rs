//! Mining from another Rust program: files in, terms out, with nothing fetched or stored.

use std::cell::RefCell;

use termsift_corpus::CorpusReport;
use termsift_glossary::listing::ListedTerm;
use termsift_input::{
    error::{Code, Error, Result},
    limits::Limits,
    progress::Progress,
    stream::Input,
};
use termsift_querylog::{
    self as querylog, ClickGraph, Keep, ReadOptions,
    ranking::{self, QueryRanking},
};
use url::Url;

use super::{
    driver::Driver,
    host::{Crawled, Gathered, Host, Inputs},
    parsers::Parsers,
    plan::Plan,
};

/// What `mine` reads, and with what. Give the files that the plan's source names.
#[derive(Default)]
pub struct Files {
    pub documents: Vec<Input<'static>>,
    pub log: Vec<Input<'static>>,
    /// The log's pages, for `PageSource::Supplied`.
    pub pages: Vec<Input<'static>>,
    /// The log's layout, columns, encoding and dates. By default they are recognised.
    pub reading: ReadOptions,
    /// For `Method::Parsing`.
    pub parsers: Parsers,
    pub limits: Limits,
    /// Keep a clone of it to watch the work, or to stop it.
    pub progress: Progress,
}

pub struct Mined {
    /// Best first.
    pub terms: Vec<ListedTerm>,
    /// What deserves a look, such as rows that were skipped or seeds that the log lacks.
    pub warnings: Vec<String>,
}

/// Runs a plan on some files. A plan that crawls needs a `Host` that can, and a `Driver`.
pub fn mine(plan: &Plan, files: Files) -> Result<Mined> {
    let Files {
        documents,
        log,
        pages,
        reading,
        parsers,
        limits,
        progress,
    } = files;
    let host = Local {
        documents: documents.into(),
        log: log.into(),
        pages: pages.into(),
        reading,
        limits: &limits,
        progress: &progress,
        warnings: RefCell::default(),
    };
    let mut ranked = Driver {
        host: &host,
        limits: &limits,
        parsers: &parsers,
        progress: &progress,
    }
    .mine(plan)?
    .terms;
    let mut warnings = host.warnings.take();
    warnings.append(&mut ranked.warnings);
    Ok(Mined {
        terms: ranked.listed(plan),
        warnings,
    })
}

struct Local<'a> {
    documents: RefCell<Vec<Input<'static>>>,
    log: RefCell<Vec<Input<'static>>>,
    pages: RefCell<Vec<Input<'static>>>,
    reading: ReadOptions,
    limits: &'a Limits,
    progress: &'a Progress,
    warnings: RefCell<Vec<String>>,
}

impl Host for Local<'_> {
    type Error = Error;

    fn documents(&self) -> Inputs<'_> {
        Box::new(self.documents.take().into_iter().map(Ok))
    }

    fn graph(&self, keep: Keep, _: &ranking::Settings) -> Result<ClickGraph> {
        let inputs = self.log.take();
        if inputs.is_empty() {
            return Err(Code::MissingInput.because("the plan mines a log, and none was given"));
        }
        let reading = ReadOptions {
            keep,
            ..self.reading.clone()
        };
        let (graph, report) = querylog::read(
            inputs.into_iter().map(Ok),
            &reading,
            self.limits,
            self.progress,
        )?;
        self.warnings.borrow_mut().extend(report.warnings);
        Ok(graph)
    }

    fn supplied_pages(&self) -> Inputs<'_> {
        Box::new(self.pages.take().into_iter().map(Ok))
    }

    fn crawl(&self, _: Vec<Url>) -> Result<Crawled> {
        Err(Code::InvalidOptions
            .because("this function fetches nothing; supply the pages, or mine the log alone"))
    }

    fn queries_ranked(&self, ranking: &QueryRanking) -> Result<()> {
        self.warnings
            .borrow_mut()
            .extend_from_slice(&ranking.warnings);
        Ok(())
    }

    fn text_gathered(&self, gathered: &Gathered) -> Result<()> {
        let of_report = gathered.report.iter().flat_map(CorpusReport::warnings);
        self.warnings
            .borrow_mut()
            .extend(gathered.warnings.iter().cloned().chain(of_report));
        Ok(())
    }
}
