//! Takes a job in: stores its files, checks what can be checked at once, and queues it. A
//! submission that is dropped before then, however that comes about, leaves nothing behind.

use std::{sync::Arc, time::Duration};

use bytes::Bytes;
use futures_util::{Stream, TryStreamExt};
use sha2::{Digest, Sha256};
use termsift_corpus as corpus;
use termsift_input::limits::exceeded;
use termsift_language::fold::one_line;
use termsift_querylog as querylog;
use tokio::runtime::Handle;
use tokio_util::task::AbortOnDropHandle;
use url::Url;
use xxhash_rust::xxh3::{Xxh3Default, xxh3_128};

use super::{planning, service::Service};
use crate::{
    crawl::check_url,
    error::{Code, Result},
    options::Options,
    store::{
        ids::JobId,
        jobs::{self, Created, Idempotency, NewJob},
        record::{Kind, Part, Request, Upload},
        uploads::{self, HOLD_SECONDS},
    },
};

pub struct Submission {
    service: Arc<Service>,
    kind: Kind,
    job_id: JobId,
    log_id: JobId,
    uploads: Vec<Upload>,
    /// A hash of each upload, if the request has an idempotency key.
    hashes: Vec<(u8, u128)>,
    idempotency_key: Option<String>,
    /// Keeps the folders from being swept while they are written.
    holding: Option<AbortOnDropHandle<()>>,
    /// Whether a job may have been committed, after which only the database can say if the files
    /// are needed.
    was_offered: bool,
}

impl Submission {
    pub async fn begin(
        service: &Arc<Service>,
        kind: Kind,
        idempotency_key: Option<String>,
    ) -> Result<Self> {
        // A repeat of an accepted request is answered even when the queue is full.
        if idempotency_key.is_none() {
            jobs::check_room(
                &mut *service.pool.acquire().await?,
                service.settings.max_queued,
            )
            .await?;
        }
        let service = Arc::clone(service);
        let job_id = JobId::random();
        let log_id = JobId::random();
        let uploads = Vec::new();
        let hashes = Vec::new();
        Ok(Self {
            service,
            kind,
            job_id,
            log_id,
            uploads,
            hashes,
            idempotency_key,
            holding: None,
            was_offered: false,
        })
    }

    /// Checks that `more` files may be added, and keeps their folders from being swept.
    async fn make_room(&mut self, more: usize) -> Result<()> {
        let max_entries = self.service.limits.max_entries;
        if self.uploads.len() + more > max_entries {
            return Err(exceeded("the number of files", max_entries, "--max-entries").into());
        }
        if self.holding.is_none() {
            let pool = self.service.pool.clone();
            let ids = [self.job_id, self.log_id];
            uploads::hold(&pool, &ids).await?;
            self.holding = Some(AbortOnDropHandle::new(tokio::spawn(async move {
                loop {
                    tokio::time::sleep(Duration::from_secs_f64(HOLD_SECONDS / 6.0)).await;
                    _ = uploads::extend(&pool, &ids, HOLD_SECONDS).await;
                }
            })));
        }
        Ok(())
    }

    /// Adds a file that is already in object storage, or every file of a folder there.
    pub async fn name(&mut self, part: Part, url: &str) -> Result<()> {
        let files = self
            .service
            .storage
            .find(part, url, self.service.limits.max_entries)
            .await?;
        self.make_room(files.len()).await?;
        self.hashes.push((part as u8, xxh3_128(url.as_bytes())));
        self.uploads.extend(files);
        Ok(())
    }

    pub async fn store(
        &mut self,
        part: Part,
        name: &str,
        body: impl Stream<Item = Result<Bytes>> + Unpin,
    ) -> Result<()> {
        self.make_room(1).await?;
        let path = format!(
            "{}/{}",
            if part == Part::Log {
                self.log_id
            } else {
                self.job_id
            },
            self.uploads.len()
        );
        let mut bytes = 0;
        let mut hasher = self
            .idempotency_key
            .is_some()
            .then(|| Box::new(Xxh3Default::new()));
        let measured = body.inspect_ok(|chunk| {
            bytes += chunk.len() as u64;
            hasher.iter_mut().for_each(|hasher| hasher.update(chunk));
        });
        self.service.storage.write(&path, measured).await?;
        self.hashes
            .extend(hasher.map(|hasher| (part as u8, hasher.digest128())));
        self.uploads.push(Upload {
            part,
            name: one_line(name).chars().take(255).collect(),
            path,
            bytes,
            is_named: false,
        });
        Ok(())
    }

    pub async fn finish(
        mut self,
        owner: &str,
        seeds: Vec<String>,
        options: Options,
    ) -> Result<Created> {
        let request = Request::new(seeds, options, self.uploads.clone());
        self.check(owner, &request).await?;
        let Request { seeds, options, .. } = request;
        self.hashes.sort_by_key(|&(part, _)| part);
        let idempotency = self.idempotency_key.take().map(|key| {
            let fingerprint = Sha256::digest(format!(
                "{:?}{}",
                self.hashes,
                serde_json::json!([seeds, options])
            ));
            Idempotency {
                key,
                fingerprint: fingerprint.to_vec(),
            }
        });
        let (log_files, uploads): (Vec<_>, _) = self
            .uploads
            .drain(..)
            .partition(|upload| upload.part == Part::Log);
        let log = (!log_files.is_empty()).then(|| {
            let request = Request::new(Vec::new(), options.of_reading(), log_files);
            NewJob {
                id: self.log_id,
                kind: Kind::Read,
                log_id: None,
                request,
            }
        });
        let log_id = log
            .as_ref()
            .map(|log| log.id)
            .or(options.log_id.map(JobId::from));
        let (job, log) = match log {
            Some(log) if self.kind == Kind::Read => (log, None),
            log => (
                NewJob {
                    id: self.job_id,
                    kind: Kind::Mine,
                    log_id,
                    request: Request::new(seeds, options, uploads),
                },
                log,
            ),
        };
        self.was_offered = true;
        let Service { pool, settings, .. } = &*self.service;
        jobs::create(
            pool,
            owner,
            &job,
            log.as_ref(),
            idempotency.as_ref(),
            settings.max_queued,
        )
        .await
    }

    async fn check(&self, owner: &str, request: &Request) -> Result<()> {
        let Service {
            pool,
            settings,
            limits,
            ..
        } = &*self.service;
        let options = &request.options;
        let has_log = request
            .uploads
            .iter()
            .any(|upload| upload.part == Part::Log);
        options.check_seeds(&request.seeds, limits)?;
        let plan = match self.kind {
            Kind::Mine => Some(planning::plan(pool, owner, request, has_log).await?),
            Kind::Read if has_log => options.check_for_reading().map(|()| None)?,
            Kind::Read => {
                return Err(Code::MissingInput.because("the request has no part named log"));
            }
        };
        settings.spark.check(options)?;
        if let Some(url) = &options.webhook_url {
            let url = Url::parse(url).ok().filter(|_| !url.contains('\0'));
            let url =
                url.ok_or_else(|| Code::InvalidOptions.because("webhook_url is not a URL"))?;
            check_url(&url, &settings.webhook_networks).map_err(|refusal| {
                Code::InvalidOptions.because(format!(
                    "webhook_url is refused: {refusal}; the operator can widen --webhook-networks"
                ))
            })?;
        }

        let storage = self.service.storage.clone();
        let limits = *limits;
        let runtime = Handle::current();
        let uploads = self.uploads.clone();
        let options = options.clone();
        let service = Arc::clone(&self.service);
        let check_starts = move || {
            let of = |part| {
                storage.inputs(
                    uploads
                        .iter()
                        .filter(|upload| upload.part == part)
                        .cloned()
                        .collect(),
                    runtime.clone(),
                )
            };
            plan.iter()
                .try_for_each(|plan| service.parsers.check_for(plan, of(Part::Corpus)))?;
            of(Part::Log)
                .try_for_each(|input| querylog::check_start(input?, &options.reading(), &limits))?;
            for (part, kind, encoding) in [
                (Part::Pages, corpus::Kind::Pages, None),
                (Part::Corpus, corpus::Kind::Documents, options.encoding()),
            ] {
                // One unreadable document does not fail a corpus, so one good start is enough.
                let mut verdicts =
                    of(part).map(|input| corpus::check_start(input?, kind, encoding, &limits));
                verdicts
                    .next()
                    .filter(|first| first.is_err() && verdicts.all(|other| other.is_err()))
                    .transpose()?;
            }
            Ok(())
        };
        tokio::task::spawn_blocking(check_starts)
            .await
            .unwrap_or_else(|_| Err(Code::UnreadableInput.because("a file is damaged")))
    }
}

impl Drop for Submission {
    fn drop(&mut self) {
        let service = Arc::clone(&self.service);
        let ids = [self.job_id, self.log_id];
        let was_offered = self.was_offered;
        if self.holding.take().is_some() {
            tokio::spawn(async move {
                // Removed before the database is asked, since a full disk may have stopped that
                // too.
                for id in ids.into_iter().filter(|_| !was_offered) {
                    _ = service.storage.remove(id).await;
                }
                uploads::extend(&service.pool, &ids, 0.0).await?;
                uploads::sweep(&service.pool, &service.storage).await
            });
        }
    }
}
