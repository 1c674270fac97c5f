//! Runs a method at several values of α on one graph. The pages that any of them wants are obtained once, for all.

use hashbrown::HashMap;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{
    gather::{self, Obtained},
    options::{Method, Options},
    parsers::Parsers,
    queries::{Purpose, QueryRanking, WantedPage, rank_as_it_is, remove_bots},
    terms::rank_terms,
};
use crate::{
    error::{Code, Result},
    eval::{Evaluation, Gold, plot},
    progress::Progress,
    querylog::ClickGraph,
    rank::Solver,
};

/// How many terms of each ranking are evaluated, unless `top` says otherwise.
const DEFAULT_TOP: u32 = 500;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct SweepPoint {
    pub alpha: f64,
    /// Whether both stages converged. At α = 1 they need not.
    pub converged: bool,
    pub pages: u64,
    pub evaluation: Evaluation,
    pub warnings: Vec<String>,
}

impl SweepPoint {
    pub fn plot(points: &[Self]) -> Result<String> {
        plot::sweep(&points.iter().map(|point| (point.alpha, &point.evaluation)).collect::<Vec<_>>())
    }
}

pub struct Sweep {
    runs: Vec<(Options, QueryRanking)>,
    /// Every page that any run wants, with no queries.
    pub wanted: Vec<WantedPage>,
}

impl Sweep {
    /// Stage one at each α from 0.5 to 1.0. `auto` is not defined at 1, and stops at 0.9.
    pub fn rank_queries(
        mut graph: ClickGraph,
        seeds: &[String],
        options: &Options,
        progress: &Progress,
    ) -> Result<Self> {
        if options.all_queries {
            return Err(
                Code::InvalidOptions.because("with all_queries no queries are ranked, so there is no alpha to sweep")
            );
        }
        let warning = remove_bots(&mut graph, options);
        let mut runs = Vec::new();
        for alpha in (5..=if options.method == Method::Auto { 9 } else { 10 }).map(|tenths| f64::from(tenths) / 10.0) {
            let options = Options {
                alpha,
                solver: if alpha < 1.0 { options.solver } else { Some(Solver::Power) },
                ..options.clone()
            };
            let mut ranking = rank_as_it_is(&graph, seeds, &options, Purpose::Mining, progress)?;
            ranking.warnings.extend(warning.clone());
            runs.push((options, ranking));
        }
        // The runs take turns, so that a crawl that is cut short has the best pages of each.
        let mut places: Vec<(usize, &WantedPage)> =
            runs.iter().flat_map(|(_, ranking)| ranking.pages.iter().enumerate()).collect();
        places.sort_by_key(|&(place, _)| place);
        let mut seen = hashbrown::HashSet::new();
        let wanted = places
            .into_iter()
            .filter(|(_, page)| seen.insert(page.key))
            .map(|(_, page)| WantedPage { queries: Vec::new(), ..page.clone() });
        Ok(Self { wanted: wanted.collect(), runs })
    }

    /// Stage two. `obtained` has an entry for each wanted page, or is `None` to mine the queries.
    pub fn evaluate(
        self,
        obtained: Option<Vec<Obtained>>,
        seeds: &[String],
        gold: &Gold,
        parsers: &Parsers,
        progress: &Progress,
    ) -> Result<Vec<SweepPoint>> {
        let by_key: Option<HashMap<u64, Obtained>> =
            obtained.map(|obtained| self.wanted.iter().map(|page| page.key).zip(obtained).collect());
        let evaluate = |(options, ranking): (Options, QueryRanking)| {
            let own =
                by_key.as_ref().map(|by_key| ranking.pages.iter().map(|page| by_key[&page.key].clone()).collect());
            let gathered = own.map_or_else(
                || gather::from_log(&ranking, &options),
                |own| gather::from_pages(&ranking, own, &options),
            );
            let material = gathered.material?;
            let top = options.top.unwrap_or(DEFAULT_TOP) as usize;
            let ranked = rank_terms(&material, Some(&ranking), seeds, &options, top, parsers, progress)?;
            Ok(SweepPoint {
                alpha: options.alpha,
                converged: ranking.convergence.iter().chain(&ranked.convergence).all(|trace| trace.converged),
                pages: material.origins.iter().filter(|origin| !origin.is_query()).count() as u64,
                evaluation: gold.evaluate(ranked.terms.iter().map(|term| term.term.as_str())),
                warnings: [ranking.warnings, gathered.warnings, ranked.warnings].concat(),
            })
        };
        self.runs.into_iter().map(evaluate).collect()
    }
}
