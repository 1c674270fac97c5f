//! The one driver of the steps: graph → queries → material → terms. The command line, a worker and
//! a sweep all run plans through it, so they cannot differ.

use termsift_input::{error::Code, limits::Limits, progress::Progress};
use termsift_querylog::{
    Keep,
    ranking::{Purpose, QueryRanking, WantedPage, rank_queries, remove_bots},
};

use super::{
    gather,
    host::{Gathered, Host, Step},
    material::Material,
    pages::{self, Pages},
    parsers::Parsers,
    plan::{Log, PageSource, Plan, Source},
    sweep::{Sweep, SweepPoint},
    terms::{TermRanking, rank_terms},
};
use crate::eval::Gold;

pub struct Driver<'a, H> {
    pub host: &'a H,
    pub limits: &'a Limits,
    pub parsers: &'a Parsers,
    pub progress: &'a Progress,
}

/// What a plan has given.
pub struct Ranked {
    /// With a log.
    pub queries: Option<QueryRanking>,
    pub terms: TermRanking,
}

impl<H: Host> Driver<'_, H> {
    pub fn mine(&self, plan: &Plan) -> Result<Ranked, H::Error> {
        let (queries, material) = match plan.source() {
            Source::Documents(encoding) => {
                let read = || {
                    gather::from_documents(
                        self.host.documents(),
                        *encoding,
                        self.limits,
                        self.progress,
                    )
                };
                (None, self.material(|| Ok(read()?))?)
            }
            Source::Log(log) => {
                let queries = match self.host.kept_queries()? {
                    Some(queries) => queries,
                    None => self.rank_queries(plan, log, plan.keep(log), Purpose::Mining)?,
                };
                let gather = || {
                    Ok(gather::from_log(
                        &queries,
                        self.obtain(log, &queries.pages)?,
                        plan.method(),
                    ))
                };
                let material = self.material(gather)?;
                (Some(queries), material)
            }
        };
        let rank = || {
            rank_terms(
                &material,
                queries.as_ref(),
                plan,
                self.parsers,
                self.progress,
            )
        };
        let terms = self.host.during(Step::Terms, rank)?;
        Ok(Ranked { queries, terms })
    }

    /// The first step alone: as many of the best queries as the plan would keep of terms.
    pub fn list_queries(&self, plan: &Plan) -> Result<QueryRanking, H::Error> {
        let Source::Log(log) = plan.source() else {
            return Err(Code::MissingInput
                .because("only a log has queries to rank")
                .into());
        };
        self.rank_queries(
            plan,
            log,
            Keep {
                urls: false,
                ..plan.keep(log)
            },
            Purpose::Listing(plan.terms.top),
        )
    }

    /// Evaluates the plan at each α from 0.5 to 1.0. The graph is read once, and each page is
    /// obtained once.
    pub fn sweep(&self, plan: &Plan, gold: &Gold) -> Result<Vec<SweepPoint>, H::Error> {
        let log = match plan.source() {
            Source::Log(log) if !log.all_queries => log,
            _ => {
                return Err(Code::InvalidOptions
                    .because("a sweep needs a log and seeds, and no all_queries")
                    .into());
            }
        };
        let graph = self.host.graph(plan.keep(log), &plan.ranking(log))?;
        let sweep = self.host.during(Step::Queries, || {
            Sweep::rank_queries(graph, plan, log, self.progress)
        })?;
        let pages = self
            .host
            .during(Step::Pages, || self.obtain(log, &sweep.wanted))?;
        Ok(self.host.during(Step::Terms, || {
            sweep.evaluate(&pages, gold, self.parsers, self.progress)
        })?)
    }

    fn rank_queries(
        &self,
        plan: &Plan,
        log: &Log,
        keep: Keep,
        purpose: Purpose,
    ) -> Result<QueryRanking, H::Error> {
        let settings = plan.ranking(log);
        let mut graph = self.host.graph(keep, &settings)?;
        let ranking = self.host.during(Step::Queries, || {
            let warning = remove_bots(&mut graph, &settings);
            let mut ranking = rank_queries(&graph, &settings, purpose, self.progress)?;
            ranking.warnings.splice(..0, warning);
            Ok::<_, H::Error>(ranking)
        })?;
        drop(graph);
        self.host.queries_ranked(&ranking)?;
        Ok(ranking)
    }

    fn material(
        &self,
        gather: impl FnOnce() -> Result<Gathered, H::Error>,
    ) -> Result<Material, H::Error> {
        if let Some(material) = self.host.kept_material()? {
            return Ok(material);
        }
        let gathered = self.host.during(Step::Pages, gather)?;
        self.host.text_gathered(&gathered)?;
        Ok(gathered.material?)
    }

    fn obtain(&self, log: &Log, wanted: &[WantedPage]) -> Result<Pages, H::Error> {
        let base = log.base_url.as_ref();
        Ok(match log.pages {
            PageSource::Supplied => pages::supplied(
                wanted,
                self.host.supplied_pages(),
                base,
                self.limits,
                self.progress,
            )?,
            PageSource::Crawl => pages::crawled(
                wanted,
                self.host.crawl(pages::addresses(wanted, base))?,
                base,
            ),
            PageSource::LogOnly => pages::titles(wanted),
        })
    }
}
