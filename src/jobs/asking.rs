//! A job as the driver sees it. The driver runs on the job's own threads, and asks the worker's
//! task for whatever needs the database or the network. When that task has gone, every question
//! ends in `Cancelled`.

use std::{cell::RefCell, sync::Arc};

use serde::de::DeserializeOwned;
use termsift_corpus::CorpusReport;
use termsift_glossary::listing;
use termsift_input::progress::Progress;
use termsift_mine::{
    Crawled, Driver, Gathered, Host, Inputs, Material, Plan, SweepPoint, TermRules, eval::Gold,
};
use termsift_querylog::{
    self as querylog, ClickGraph, Keep,
    chunks::Chunk,
    ranking::{self, QueryRanking},
};
use termsift_rank::Convergence;
use tokio::{
    runtime::Handle,
    sync::{mpsc, oneshot},
};
use url::Url;

use super::{checkpoint, service::Service};
use crate::{
    error::{Code, Error, Result},
    spark,
    store::{
        record::{Part, Request, Step, Summary},
        results::{Rows, Stage},
    },
};

const QUERIES: &str = "queries";
const MATERIAL: &str = "material";

pub type Reply<T> = oneshot::Sender<Result<T>>;
/// Chunks, and the version of their format.
pub type Stored = (i16, Vec<Chunk>);

pub enum Question {
    Graph(Reply<Stored>),
    /// A section, if the step that makes it has been finished.
    Checkpoint(&'static str, Step, Reply<Option<Stored>>),
    Crawl(Vec<Url>, Reply<Crawled>),
    /// To change the summary that the next commit, or a failure, will store.
    Note(Box<dyn FnOnce(&mut Summary) + Send>, Reply<()>),
    Commit(Box<Finished>, Reply<()>),
}

/// What a step leaves in the database.
pub struct Finished {
    pub step: Step,
    pub next: Step,
    pub rows: Rows,
    pub trace: Option<(Stage, Convergence)>,
    pub checkpoint: Vec<Chunk>,
    pub sweep: Option<Vec<SweepPoint>>,
}

impl Finished {
    fn new(step: Step, next: Step, rows: Rows) -> Self {
        Self {
            step,
            next,
            rows,
            trace: None,
            checkpoint: Vec::new(),
            sweep: None,
        }
    }
}

pub struct Asking {
    pub service: Arc<Service>,
    pub request: Request,
    pub progress: Progress,
    pub runtime: Handle,
    /// The job's log, if the worker has just read it.
    pub graph: RefCell<Option<ClickGraph>>,
    pub questions: mpsc::Sender<Question>,
}

impl Asking {
    /// Runs the steps that are left. The last one is for the caller to commit.
    pub fn run(&self, plan: &Plan) -> Result<Finished> {
        let Service {
            limits, parsers, ..
        } = &*self.service;
        let driver = Driver {
            host: self,
            limits,
            parsers,
            progress: &self.progress,
        };
        let ranked = driver.mine(plan)?.terms;
        let kept = listing::kept(&ranked.terms, &plan.steering().decisions);
        let count = kept.len().min(plan.terms.top);
        let rows = Rows::terms(&ranked.terms, &kept[count..]);
        let mut finished = Finished::new(Step::Terms, Step::Done, rows);
        finished.trace = ranked.convergence.map(|trace| (Stage::Terms, trace));
        if !self.request.options.sweep.is_empty() {
            let mut swept = plan.clone();
            swept.terms.top = self.request.options.top_or(TermRules::default().top);
            finished.sweep =
                Some(driver.sweep(&swept, &Gold::new(&self.request.options.sweep, &[])?)?);
        }
        self.note(move |summary| {
            summary.language = Some(ranked.language);
            summary.counts.terms = count as u64;
            summary.counts.withheld = ranked.withheld as u64;
            summary.warnings.insert(Step::Terms, ranked.warnings);
        })?;
        Ok(finished)
    }

    fn ask<T>(&self, question: impl FnOnce(Reply<T>) -> Question) -> Result<T> {
        let (reply, answer) = oneshot::channel();
        _ = self.questions.blocking_send(question(reply));
        answer
            .blocking_recv()
            .unwrap_or_else(|_| Err(Code::Cancelled.because("the worker has let the job go")))
    }

    fn note(&self, change: impl FnOnce(&mut Summary) + Send + 'static) -> Result<()> {
        self.ask(|reply| Question::Note(Box::new(change), reply))
    }

    fn commit(&self, finished: Finished) -> Result<()> {
        self.ask(|reply| Question::Commit(Box::new(finished), reply))
    }

    fn kept<T: DeserializeOwned>(&self, section: &'static str, made_by: Step) -> Result<Option<T>> {
        let stored = self.ask(|reply| Question::Checkpoint(section, made_by, reply))?;
        Ok(stored.and_then(|(version, chunks)| checkpoint::decode(version, chunks)))
    }

    fn uploads(&self, part: Part) -> Inputs<'_> {
        Box::new(self.service.counted_inputs(
            &self.request,
            part,
            &self.progress,
            self.runtime.clone(),
        ))
    }
}

impl Host for Asking {
    type Error = Error;

    fn documents(&self) -> Inputs<'_> {
        self.uploads(Part::Corpus)
    }

    fn graph(&self, keep: Keep, settings: &ranking::Settings) -> Result<ClickGraph> {
        let options = &self.request.options;
        let mut graph = match self.graph.take() {
            Some(graph) => graph,
            None if options.spark_log.is_some() => {
                let Service {
                    settings: operators,
                    limits,
                    ..
                } = &*self.service;
                let (graph, report) = spark::neighbourhood(
                    &operators.spark,
                    options,
                    settings,
                    limits,
                    &self.progress,
                )?;
                self.note(|summary| summary.report = Some(report))?;
                graph
            }
            None => {
                let (version, chunks) = self.ask(Question::Graph)?;
                querylog::chunks::decode(version, &chunks, keep.urls)?
            }
        };
        graph.url_texts = graph.url_texts.filter(|_| keep.urls);
        Ok(graph)
    }

    fn supplied_pages(&self) -> Inputs<'_> {
        self.uploads(Part::Pages)
    }

    fn crawl(&self, addresses: Vec<Url>) -> Result<Crawled> {
        self.ask(|reply| Question::Crawl(addresses, reply))
    }

    fn queries_ranked(&self, ranking: &QueryRanking) -> Result<()> {
        let seeds = ranking.seeds.clone();
        let field = ranking.field.clone();
        let warnings = ranking.warnings.clone();
        let count = ranking.queries.len();
        self.note(move |summary| {
            summary.seeds = seeds;
            summary.field = field;
            summary.counts.queries = count as u64;
            summary.warnings.insert(Step::Queries, warnings);
        })?;
        let rows = Rows::queries(&ranking.queries, self.request.options.min_users);
        self.commit(Finished {
            trace: ranking
                .convergence
                .clone()
                .map(|trace| (Stage::Queries, trace)),
            checkpoint: checkpoint::encode(QUERIES, ranking)?,
            ..Finished::new(Step::Queries, Step::Pages, rows)
        })
    }

    /// The outcomes are kept even if no page could be had, since they say why.
    fn text_gathered(&self, gathered: &Gathered) -> Result<()> {
        let statuses: Vec<_> = gathered.outcomes.iter().map(|page| page.status).collect();
        let report = gathered.report.clone();
        let mut warnings = gathered.warnings.clone();
        warnings.extend(report.iter().flat_map(CorpusReport::warnings));
        self.note(move |summary| {
            summary.counts.pages.clear();
            statuses
                .into_iter()
                .for_each(|status| *summary.counts.pages.entry(status).or_default() += 1);
            summary.corpus_report = report;
            summary.warnings.insert(Step::Pages, warnings);
        })?;
        let mut finished = Finished::new(Step::Pages, Step::Pages, Rows::pages(&gathered.outcomes));
        if let Ok(material) = &gathered.material {
            finished.next = Step::Terms;
            finished.checkpoint = checkpoint::encode(MATERIAL, material)?;
        }
        self.commit(finished)
    }

    fn kept_queries(&self) -> Result<Option<QueryRanking>> {
        self.kept(QUERIES, Step::Queries)
    }

    fn kept_material(&self) -> Result<Option<Material>> {
        self.kept(MATERIAL, Step::Pages)
    }
}
