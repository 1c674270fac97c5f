//! Runs a method at several values of α on one graph. The pages that any of them wants are obtained
//! once, for all.

use hashbrown::HashMap;
use serde::{Deserialize, Serialize};
use termsift_input::{error::Result, progress::Progress};
use termsift_querylog::{
    ClickGraph,
    ranking::{Purpose, QueryRanking, WantedPage, rank_queries, remove_bots},
};

use super::{
    gather,
    pages::Pages,
    parsers::Parsers,
    plan::{Log, Plan},
    terms::rank_terms,
};
use crate::eval::{Evaluation, Gold, plot};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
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
        plot::sweep(
            &points
                .iter()
                .map(|point| (point.alpha, &point.evaluation))
                .collect::<Vec<_>>(),
        )
    }
}

pub struct Sweep {
    runs: Vec<(Plan, QueryRanking)>,
    /// Every page that any run wants, with no queries.
    pub wanted: Vec<WantedPage>,
}

impl Sweep {
    /// Ranks the queries at each α from 0.5 to 1.0. `auto` is not defined at 1, and stops at 0.9.
    pub fn rank_queries(
        mut graph: ClickGraph,
        plan: &Plan,
        log: &Log,
        progress: &Progress,
    ) -> Result<Self> {
        let warning = remove_bots(&mut graph, &plan.ranking(log));
        let highest = if plan.method().is_auto() { 9 } else { 10 };
        let mut runs = Vec::new();
        for tenths in 5..=highest {
            let plan = plan.at(f64::from(tenths) / 10.0)?;
            let mut ranking = rank_queries(&graph, &plan.ranking(log), Purpose::Mining, progress)?;
            ranking.warnings.extend(warning.clone());
            runs.push((plan, ranking));
        }
        // The runs take turns, so that a crawl that is cut short has the best pages of each.
        let mut places: Vec<(usize, &WantedPage)> = runs
            .iter()
            .flat_map(|(_, ranking)| ranking.pages.iter().enumerate())
            .collect();
        places.sort_by_key(|&(place, _)| place);
        let mut seen = hashbrown::HashSet::new();
        let distinct = places.into_iter().filter(|(_, page)| seen.insert(page.key));
        let wanted = distinct
            .map(|(_, page)| WantedPage {
                queries: Vec::new(),
                ..page.clone()
            })
            .collect();
        Ok(Self { runs, wanted })
    }

    /// `pages` has an entry for each wanted page.
    pub fn evaluate(
        self,
        pages: &Pages,
        gold: &Gold,
        parsers: &Parsers,
        progress: &Progress,
    ) -> Result<Vec<SweepPoint>> {
        gather::check_fit(pages)?;
        let by_key: HashMap<u64, _> = self
            .wanted
            .iter()
            .map(|page| page.key)
            .zip(&pages.all)
            .collect();
        let evaluate = |(plan, ranking): (Plan, QueryRanking)| {
            let all = ranking
                .pages
                .iter()
                .map(|page| by_key[&page.key].clone())
                .collect();
            let own = Pages {
                source: pages.source,
                all,
                report: None,
                warnings: pages.warnings.clone(),
            };
            let gathered = gather::from_pages(&ranking, own, plan.method());
            let material = gathered.material?;
            let mut ranked = rank_terms(&material, Some(&ranking), &plan, parsers, progress)?;
            let converged = ranking
                .convergence
                .iter()
                .chain(&ranked.convergence)
                .all(|trace| trace.converged);
            let warnings = [
                ranking.warnings,
                gathered.warnings,
                std::mem::take(&mut ranked.warnings),
            ]
            .concat();
            Ok(SweepPoint {
                alpha: plan.steering().spreading.alpha(),
                converged,
                pages: material.pages().len() as u64,
                evaluation: gold.evaluate(
                    ranked
                        .listed(&plan)
                        .iter()
                        .map(|listed| listed.term.term.as_str()),
                ),
                warnings,
            })
        };
        self.runs.into_iter().map(evaluate).collect()
    }
}
