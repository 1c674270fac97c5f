//! A job's steps as a worker runs them: each commits its results and a checkpoint in one fenced
//! transaction, so a job resumes after its last finished step.

use std::{sync::Arc, time::Instant};

use sqlx::{Postgres, Transaction};
use termsift_input::progress::Progress;
use termsift_mine::Crawled;
use termsift_querylog::{self as querylog, ClickGraph, Keep, ReadOptions};
use tokio::{runtime::Handle, sync::mpsc};
use url::Url;

use super::{
    asking::{Asking, Finished, Question, Stored},
    checkpoint,
    compute::Compute,
    crawl_memory::StoredMemory,
    planning,
    service::Service,
};
use crate::{
    error::{Code, Result},
    store::{
        chunks,
        queue::{self, Claimed},
        record::{Kind, Part, Step, name_of},
        results, sweeps,
    },
};

pub struct Steps<'a> {
    pub service: &'a Arc<Service>,
    pub job: &'a mut Claimed,
    pub compute: &'a Compute,
    pub progress: &'a Progress,
    /// When the current step began.
    pub started: Instant,
}

impl Steps<'_> {
    /// Runs the steps that are left. `graph` is the job's log, if it is at hand; a log that was
    /// read is returned.
    pub async fn run(&mut self, graph: Option<ClickGraph>) -> Result<Option<ClickGraph>> {
        match self.job.kind {
            Kind::Read => self.read_log().await.map(Some),
            Kind::Mine => self.mine(graph).await.map(|()| None),
        }
    }

    /// Starts the driver on the job's threads, and answers its questions until it has ended.
    async fn mine(&mut self, graph: Option<ClickGraph>) -> Result<()> {
        let request = self.job.request.clone();
        let names_log = request.options.log_id.is_some() || request.options.spark_log.is_some();
        let brought_log = !names_log
            && request
                .uploads
                .iter()
                .all(|upload| upload.part != Part::Corpus);
        let pool = &self.service.worker_pool;
        let plan = planning::plan(pool, &self.job.owner, &request, brought_log).await?;

        let (questions, mut asked) = mpsc::channel(1);
        let asking = Asking {
            service: Arc::clone(self.service),
            request,
            progress: self.progress.clone(),
            runtime: Handle::current(),
            graph: graph.into(),
            questions,
        };
        let driving = self.compute.run(move || asking.run(&plan));
        let answering = async {
            while let Some(question) = asked.recv().await {
                self.answer(question).await;
            }
        };
        let (finished, ()) = tokio::join!(driving, answering);
        self.save(finished?).await
    }

    async fn answer(&mut self, question: Question) {
        match question {
            Question::Graph(reply) => _ = reply.send(self.load_graph().await),
            Question::Checkpoint(section, made_by, reply) => {
                _ = reply.send(self.load_checkpoint(section, made_by).await)
            }
            Question::Crawl(addresses, reply) => _ = reply.send(self.crawl(addresses).await),
            Question::Note(change, reply) => {
                change(&mut self.job.summary);
                _ = reply.send(Ok(()));
            }
            Question::Commit(finished, reply) => _ = reply.send(self.save(*finished).await),
        }
    }

    async fn load_graph(&self) -> Result<Stored> {
        let pool = &self.service.worker_pool;
        let log_id = self
            .job
            .log_id
            .ok_or_else(|| Code::NotFound.because("the job's log has been deleted"))?;
        queue::log_error(pool, log_id).await?.map_or(Ok(()), Err)?;
        chunks::load(pool, log_id, None).await
    }

    async fn load_checkpoint(&self, section: &str, made_by: Step) -> Result<Option<Stored>> {
        if self.job.step <= made_by {
            return Ok(None);
        }
        chunks::load(&self.service.worker_pool, self.job.lease.job, Some(section))
            .await
            .map(Some)
    }

    /// The pages that the job itself has fetched before come from the crawler's memory.
    async fn crawl(&self, addresses: Vec<Url>) -> Result<Crawled> {
        let memory = StoredMemory {
            pool: self.service.crawl_pool.clone(),
            owner: self.job.owner.clone(),
            job: self.job.lease.job,
        };
        self.service
            .crawler
            .crawl(addresses, &memory, self.progress)
            .await
    }

    async fn save(&mut self, finished: Finished) -> Result<()> {
        let id = self.job.lease.job;
        let mut results = queue::begin(&self.service.worker_pool).await?;
        finished.rows.save(&mut results, id).await?;
        if let Some((stage, trace)) = finished.trace {
            results::save_trace(&mut results, id, stage, Some(trace)).await?;
        }
        if let Some(points) = &finished.sweep {
            sweeps::save(&mut results, id, points).await?;
        }
        match finished.next {
            Step::Done => chunks::delete(&mut results, id).await?,
            _ => {
                chunks::replace(
                    &mut results,
                    id,
                    checkpoint::FORMAT_VERSION,
                    &finished.checkpoint,
                )
                .await?
            }
        }
        self.commit(results, finished.step, finished.next).await
    }

    async fn commit(
        &mut self,
        results: Transaction<'_, Postgres>,
        step: Step,
        next: Step,
    ) -> Result<()> {
        let seconds = self.started.elapsed().as_secs_f64();
        self.job
            .summary
            .timings
            .insert(step, (seconds * 1000.0).round() / 1000.0);
        self.progress.restart(0);
        self.job
            .lease
            .finish_step(results, next, &self.job.summary)
            .await?;
        self.job.step = next;
        self.started = Instant::now();
        metrics::histogram!("termsift_step_seconds", "step" => name_of(step)).record(seconds);
        tracing::info!(step = name_of(step), seconds, "step finished");
        Ok(())
    }

    async fn read_log(&mut self) -> Result<ClickGraph> {
        let inputs = self.service.counted_inputs(
            &self.job.request,
            Part::Log,
            self.progress,
            Handle::current(),
        );
        // A stored log serves every method.
        let options = ReadOptions {
            keep: Keep::ALL,
            ..self.job.request.options.reading()
        };
        let limits = self.service.limits;
        let progress = self.progress.clone();
        let (graph, report) = self
            .compute
            .run(move || Ok(querylog::read(inputs, &options, &limits, &progress)?))
            .await?;
        self.job.summary.report = Some(report);

        // Chunks go to the database while later ones are being compressed.
        let (made, mut waiting) = tokio::sync::mpsc::channel(4);
        let hand_over = move |chunk| {
            made.blocking_send(chunk)
                .map_err(|_| Code::Cancelled.because("nobody stores the graph").into())
        };
        let encode = self.compute.run(move || {
            querylog::chunks::encode(&graph, hand_over)?;
            Ok(graph)
        });
        let store = async {
            let mut results = queue::begin(&self.service.worker_pool).await?;
            while let Some(chunk) = queue::awaiting(&mut results, waiting.recv()).await? {
                chunks::insert(
                    &mut results,
                    self.job.lease.job,
                    querylog::chunks::FORMAT_VERSION,
                    &chunk,
                )
                .await?;
            }
            Ok(results)
        };
        let (graph, results) = tokio::try_join!(encode, store)?;
        self.commit(results, Step::Graph, Step::Done).await?;
        // The janitor would do this a moment later, and does if this fails.
        let storage = self.service.storage.clone();
        let id = self.job.lease.job;
        tokio::spawn(async move { storage.remove(id).await });
        Ok(graph)
    }
}
