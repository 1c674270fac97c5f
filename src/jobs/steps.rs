//! The pipeline's steps as a worker runs them: each commits its results and a checkpoint in one fenced transaction, so
//! a job resumes after its last finished step.

use std::{sync::Arc, time::Instant};

use serde::de::DeserializeOwned;
use sqlx::{Postgres, Transaction};
use tokio::runtime::Handle;

use super::{Service, Settings, checkpoint, compute::Compute, crawl_memory::StoredMemory, review};
use crate::{
    corpus::CorpusReport,
    crawl::Crawled,
    error::{Code, Result},
    eval::Gold,
    pipeline::{self, Material, Purpose, QueryRanking, Sweep, SweepPoint, WantedPage},
    progress::Progress,
    querylog::{self, ClickGraph, Keep, ReadOptions},
    spark,
    store::{
        chunks,
        queue::{self, Claimed},
        record::{Kind, Part, Request, Step, name_of},
        results::{self, Rows, Stage},
        sweeps,
    },
    text::input::Input,
};

const DEFAULT_TOP: u32 = 10_000;
const QUERIES: &str = "queries";
const MATERIAL: &str = "material";

pub struct Steps<'a> {
    pub service: &'a Arc<Service>,
    pub job: &'a mut Claimed,
    pub compute: &'a Compute,
    pub progress: &'a Progress,
}

impl Steps<'_> {
    /// Runs the steps that are left. `graph` is the job's log, if it is at hand; a log that was read is returned.
    pub async fn run(&mut self, graph: Option<ClickGraph>) -> Result<Option<ClickGraph>> {
        if self.job.kind == Kind::Read {
            return self.read_log().await.map(Some);
        }
        review::apply_glossary(&self.service.worker_pool, &self.job.owner, &mut self.job.request.options).await?;
        let ranking = match self.resume(QUERIES, Step::Queries).await? {
            _ if self.uploads(Part::Corpus).is_some() => None,
            Some(ranking) => Some(ranking),
            None => Some(self.rank_queries(graph).await?),
        };
        let ranking = ranking.map(Arc::new);
        let material = match self.resume(MATERIAL, Step::Pages).await? {
            Some(material) => material,
            None => self.gather(ranking.clone()).await?,
        };
        self.rank_terms(ranking, material).await.map(|()| None)
    }

    async fn resume<T: DeserializeOwned + Send + 'static>(&self, section: &str, made_by: Step) -> Result<Option<T>> {
        if self.job.step <= made_by {
            return Ok(None);
        }
        let (version, chunks) = chunks::load(&self.service.worker_pool, self.job.lease.job, Some(section)).await?;
        self.compute.run(move || Ok(checkpoint::decode(version, chunks))).await
    }

    /// The job's uploads of one kind, if it has any. Progress counts their bytes as they are read.
    fn uploads(&self, part: Part) -> Option<impl Iterator<Item = Result<Input<'static>>> + Send + use<>> {
        let uploads: Vec<_> = self.job.request.uploads.iter().filter(|upload| upload.part == part).cloned().collect();
        let (progress, total) = (self.progress.clone(), uploads.iter().map(|upload| upload.bytes).sum());
        let inputs = (!uploads.is_empty()).then(|| self.service.storage.inputs(uploads, Handle::current()))?;
        Some(inputs.enumerate().map(move |(index, input)| {
            if index == 0 {
                progress.restart(total);
            }
            Ok(input?.counted(&progress))
        }))
    }

    fn wants_pages(&self) -> bool {
        self.job.request.options.crawl || self.job.request.uploads.iter().any(|upload| upload.part == Part::Pages)
    }

    async fn commit(
        &mut self,
        results: Transaction<'_, Postgres>,
        step: Step,
        next: Step,
        started: Instant,
    ) -> Result<()> {
        let seconds = started.elapsed().as_secs_f64();
        self.job.summary.timings.insert(step, (seconds * 1000.0).round() / 1000.0);
        self.progress.restart(0);
        self.job.lease.finish_step(results, next, &self.job.summary).await?;
        self.job.step = next;
        metrics::histogram!("termsift_step_seconds", "step" => name_of(step)).record(seconds);
        tracing::info!(step = name_of(step), seconds, "step finished");
        Ok(())
    }

    async fn read_log(&mut self) -> Result<ClickGraph> {
        let (started, progress, limits) = (Instant::now(), self.progress.clone(), self.service.settings.limits);
        let inputs = self.uploads(Part::Log);
        // A stored log serves every method.
        let options = ReadOptions { keep: Keep::ALL, ..self.job.request.options.reading(true) };
        let read = move || querylog::read(inputs.into_iter().flatten(), &options, &limits, &progress);
        let (graph, report) = self.compute.run(read).await?;
        self.job.summary.report = Some(report);

        // Chunks go to the database while later ones are being compressed.
        let (made, mut waiting) = tokio::sync::mpsc::channel(4);
        let hand_over =
            move |chunk| made.blocking_send(chunk).map_err(|_| Code::Cancelled.because("nobody stores the graph"));
        let encode = self.compute.run(move || querylog::chunks::encode(&graph, hand_over).map(|()| graph));
        let store = async {
            let mut results = queue::begin(&self.service.worker_pool).await?;
            while let Some(chunk) = queue::awaiting(&mut results, waiting.recv()).await? {
                chunks::insert(&mut results, self.job.lease.job, querylog::chunks::FORMAT_VERSION, &chunk).await?;
            }
            Ok(results)
        };
        let (graph, results) = tokio::try_join!(encode, store)?;
        self.commit(results, Step::Graph, Step::Done, started).await?;
        // The janitor would do this a moment later, and does if this fails.
        let (storage, id) = (self.service.storage.clone(), self.job.lease.job);
        tokio::spawn(async move { storage.remove(id).await });
        Ok(graph)
    }

    async fn rank_queries(&mut self, graph: Option<ClickGraph>) -> Result<QueryRanking> {
        let (started, service, id) = (Instant::now(), self.service, self.job.lease.job);
        let mut graph = match graph {
            Some(graph) => graph,
            None if self.job.request.options.spark_log.is_some() => self.select_graph().await?,
            None => self.load_graph().await?,
        };
        let (request, progress, wants_pages) = (self.job.request.clone(), self.progress.clone(), self.wants_pages());
        let rank = move || {
            graph.url_texts = graph.url_texts.filter(|_| wants_pages);
            let ranking =
                pipeline::rank_queries(&mut graph, &request.seeds, &request.options, Purpose::Mining, &progress)?;
            Ok((Rows::queries(&ranking.queries, &request.options), checkpoint::encode(QUERIES, &ranking)?, ranking))
        };
        let (rows, checkpoint, ranking) = self.compute.run(rank).await?;
        let summary = &mut self.job.summary;
        (summary.seeds, summary.counts.queries) = (ranking.seeds.clone(), ranking.queries.len() as u64);
        summary.field.clone_from(&ranking.field);
        summary.warnings.insert(Step::Queries, ranking.warnings.clone());

        let mut results = queue::begin(&service.worker_pool).await?;
        rows.save(&mut results, id).await?;
        results::save_trace(&mut results, id, Stage::Queries, ranking.convergence.clone()).await?;
        chunks::replace(&mut results, id, checkpoint::FORMAT_VERSION, &checkpoint).await?;
        self.commit(results, Step::Queries, Step::Pages, started).await?;
        Ok(ranking)
    }

    async fn crawl(&self, wanted: &[WantedPage]) -> Result<Crawled> {
        let memory = StoredMemory {
            pool: self.service.crawl_pool.clone(),
            owner: self.job.owner.clone(),
            job: self.job.lease.job,
        };
        self.service.crawler.crawl(pipeline::addresses(wanted, &self.job.request.options), &memory, self.progress).await
    }

    async fn select_graph(&mut self) -> Result<ClickGraph> {
        let (service, request, progress) = (Arc::clone(self.service), self.job.request.clone(), self.progress.clone());
        let select = move || {
            let Settings { spark, limits, .. } = &service.settings;
            spark::neighbourhood(spark, &request.seeds, &request.options, limits, &progress)
        };
        let (graph, report) = self.compute.run(select).await?;
        self.job.summary.report = Some(report);
        Ok(graph)
    }

    async fn load_graph(&self) -> Result<ClickGraph> {
        let pool = &self.service.worker_pool;
        let log_id = self.job.log_id.ok_or_else(|| Code::NotFound.because("the job's log has been deleted"))?;
        queue::log_error(pool, log_id).await?.map_or(Ok(()), Err)?;
        let (version, chunks) = chunks::load(pool, log_id, None).await?;
        let keep_urls = self.wants_pages();
        self.compute.run(move || querylog::chunks::decode(version, &chunks, keep_urls)).await
    }

    /// The pages that the job itself has fetched come from the crawler's memory.
    async fn sweep(&self) -> Result<Vec<SweepPoint>> {
        let (graph, request, progress) = (self.load_graph().await?, self.job.request.clone(), self.progress.clone());
        let rank = move || {
            Sweep::rank_queries(graph, &request.seeds, &request.options, &progress)
                .map(|sweep| (sweep, request, progress))
        };
        let (sweep, Request { seeds, options, .. }, progress) = self.compute.run(rank).await?;
        let (pages, service) = (self.uploads(Part::Pages), Arc::clone(self.service));
        let crawled =
            if pages.is_none() && options.crawl { Some(self.crawl(&sweep.wanted).await?.pages) } else { None };
        let evaluate = move || {
            let obtained = match pages {
                Some(pages) => {
                    Some(pipeline::supplied(&sweep.wanted, pages, &options, &service.settings.limits, &progress)?.0)
                }
                None => crawled.map(|pages| pipeline::crawled(&sweep.wanted, pages, &options)),
            };
            sweep.evaluate(obtained, &seeds, &Gold::new(&options.sweep, &[])?, &service.parsers, &progress)
        };
        self.compute.run(evaluate).await
    }

    async fn gather(&mut self, ranking: Option<Arc<QueryRanking>>) -> Result<Material> {
        let (started, id, limits) = (Instant::now(), self.job.lease.job, self.service.settings.limits);
        let (options, progress) = (self.job.request.options.clone(), self.progress.clone());
        let (corpus, pages) = (self.uploads(Part::Corpus), self.uploads(Part::Pages));
        let crawled = match &ranking {
            Some(ranking) if pages.is_none() && options.crawl => Some(self.crawl(&ranking.pages).await?),
            _ => None,
        };
        let gather = move || {
            let gathered = match (ranking, pages, crawled) {
                (None, ..) => pipeline::from_corpus(corpus.into_iter().flatten(), &options, &limits, &progress)?,
                (Some(ranking), Some(pages), _) => {
                    pipeline::from_supplied(&ranking, pages, &options, &limits, &progress)?
                }
                (Some(ranking), _, Some(crawled)) => {
                    pipeline::from_crawled(&ranking, crawled.pages, crawled.warnings, &options)
                }
                (Some(ranking), ..) => pipeline::from_log(&ranking, &options),
            };
            let checkpoint =
                gathered.material.as_ref().map_or(Ok(Vec::new()), |material| checkpoint::encode(MATERIAL, material))?;
            Ok((Rows::pages(&gathered.outcomes), checkpoint, gathered))
        };
        let (rows, checkpoint, mut gathered) = self.compute.run(gather).await?;
        let summary = &mut self.job.summary;
        summary.counts.pages.clear();
        gathered.outcomes.iter().for_each(|page| *summary.counts.pages.entry(page.status).or_default() += 1);
        gathered.warnings.extend(gathered.report.iter().flat_map(CorpusReport::warnings));
        summary.corpus_report = gathered.report;
        summary.warnings.insert(Step::Pages, gathered.warnings);

        // The outcomes are kept even if no page could be had, since they say why.
        let mut results = queue::begin(&self.service.worker_pool).await?;
        rows.save(&mut results, id).await?;
        chunks::replace(&mut results, id, checkpoint::FORMAT_VERSION, &checkpoint).await?;
        self.commit(results, Step::Pages, if gathered.material.is_ok() { Step::Terms } else { Step::Pages }, started)
            .await?;
        gathered.material
    }

    async fn rank_terms(&mut self, ranking: Option<Arc<QueryRanking>>, material: Material) -> Result<()> {
        let (started, id) = (Instant::now(), self.job.lease.job);
        let (request, progress) = (self.job.request.clone(), self.progress.clone());
        let service = Arc::clone(self.service);
        let rank = move || {
            let top = request.options.top.unwrap_or(DEFAULT_TOP) as usize;
            let ranked = pipeline::rank_terms(
                &material,
                ranking.as_deref(),
                &request.seeds,
                &request.options,
                top,
                &service.parsers,
                &progress,
            )?;
            Ok((Rows::terms(&ranked.terms), ranked))
        };
        let (rows, ranked) = self.compute.run(rank).await?;
        let sweep = if self.job.request.options.sweep.is_empty() { None } else { Some(self.sweep().await?) };
        let summary = &mut self.job.summary;
        (summary.language, summary.counts.terms) = (Some(ranked.language), ranked.terms.len() as u64);
        summary.counts.withheld = ranked.withheld as u64;
        summary.warnings.insert(Step::Terms, ranked.warnings);

        let mut results = queue::begin(&self.service.worker_pool).await?;
        rows.save(&mut results, id).await?;
        results::save_trace(&mut results, id, Stage::Terms, ranked.convergence).await?;
        if let Some(points) = sweep {
            sweeps::save(&mut results, id, &points).await?;
        }
        chunks::delete(&mut results, id).await?;
        self.commit(results, Step::Terms, Step::Done, started).await
    }
}
