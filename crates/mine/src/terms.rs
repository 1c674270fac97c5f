//! Stage two: scores the material's candidates by the chosen method, leaves out what must not be
//! returned, and gathers the evidence for the rest.

use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use termsift_glossary::listing::{self, ListedTerm};
use termsift_input::{error::Result, progress::Progress};
use termsift_language::{foreign, language::Language, segment::JIEBA};
use termsift_querylog::ranking::{DomainQuery, QueryRanking};
use termsift_rank::{self as rank, Convergence};
use termsift_terms::{Scored, term::Term};

use super::{
    evidence::Evidence, material::Material, methods::Run, parsers::Parsers, plan::Plan, stopping,
};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct TermRanking {
    pub terms: Vec<Term>,
    /// How many terms were left out because too few users typed them.
    pub withheld: usize,
    pub language: Language,
    pub convergence: Option<Convergence>,
    pub warnings: Vec<String>,
}

impl TermRanking {
    /// The plan's `top` terms, re-ranked by its decisions and without the rejected ones.
    pub fn listed(self, plan: &Plan) -> Vec<ListedTerm> {
        match &plan.steering().decisions[..] {
            [] => self.terms.into_iter().map(ListedTerm::from).collect(),
            decisions => listing::review(self.terms, decisions, plan.terms.top),
        }
    }
}

/// The best terms, before any decision re-ranks them. `ranking` has the queries that the material's
/// origins refer to, if it is a log's.
pub fn rank_terms(
    material: &Material,
    ranking: Option<&QueryRanking>,
    plan: &Plan,
    parsers: &Parsers,
    progress: &Progress,
) -> Result<TermRanking> {
    let texts = material
        .documents
        .iter()
        .map(|document| document.text.as_str());
    let language = plan
        .terms
        .language
        .unwrap_or_else(|| Language::detect_or_fallback(texts));
    let mut scored = Run {
        material,
        ranking,
        plan,
        language,
        parsers,
        progress,
    }
    .score()?;
    let queries = ranking.map_or(&[][..], |ranking| &ranking.queries);
    let withheld = withhold(&mut scored, material, queries, plan);

    let best = rank::best(&scored.scores, scored.floor, plan.depth(), |candidate| {
        scored.candidates.keys.get(candidate)
    });
    let evidence = Evidence::new(&scored, material, queries, plan.terms.min_users);
    let describe = |(place, &(candidate, score))| {
        progress
            .check()
            .map(|()| evidence.term(candidate, place, score))
    };
    let mut terms: Vec<Term> = best
        .par_iter()
        .enumerate()
        .map(describe)
        .collect::<Result<_>>()?;
    stopping::drop_respelled_rejects(&mut terms, &best, &scored, plan);

    let mut warnings = std::mem::take(&mut scored.warnings);
    if scored
        .convergence
        .as_ref()
        .is_some_and(|trace| !trace.converged)
    {
        warnings.push(
            "the ranking of terms stopped at the most iterations allowed, without converging"
                .into(),
        );
    }
    if ranking.is_none() && !plan.steering().seeds.is_empty() && !plan.method().is_auto() {
        warnings.push(format!(
            "on documents, the method {} makes no use of seeds",
            plan.method()
        ));
    }
    if plan.terms.language.is_none() && seems_foreign(material) {
        warnings.push(foreign::warning());
    }
    if withheld > 0 && terms.len() < plan.terms.top {
        let users = plan.terms.min_users;
        warnings.push(format!(
            "terms withheld, as fewer than {users} users typed them: {withheld}; lower min_users to see them"
        ));
    }
    if terms.is_empty() {
        warnings.push(
            "no term was found; give more text, or loosen the options that leave terms out".into(),
        );
    }
    Ok(TermRanking {
        terms,
        withheld,
        language,
        convergence: scored.convergence,
        warnings,
    })
}

/// Queries are left out, since they have few small words in any language.
fn seems_foreign(material: &Material) -> bool {
    let documents = material
        .documents
        .iter()
        .zip(&material.origins)
        .filter(|(_, origin)| !origin.is_query());
    foreign::seems_foreign(documents.map(|(document, _)| document.text.as_str()))
}

/// Takes out stopped, known and private candidates, and returns the number of private ones.
fn withhold(
    scored: &mut Scored,
    material: &Material,
    queries: &[DomainQuery],
    plan: &Plan,
) -> usize {
    stopping::apply_stop_list(scored, plan);
    let Scored {
        tokens,
        candidates,
        scores,
        floor,
        merged,
        ..
    } = scored;
    let is_private = |candidate: usize| {
        let mut users = Vec::<u32>::new();
        let mut searches = 0;
        !candidates
            .by_document(candidate, tokens)
            .any(|(document, _)| {
                let origin = &material.origins[document];
                let Some(query) = origin
                    .is_query()
                    .then(|| &queries[origin.queries[0] as usize])
                else {
                    return true;
                };
                let Some(more) = &query.users else {
                    searches += u64::from(query.searches);
                    return searches >= u64::from(plan.terms.min_users);
                };
                users.extend(more);
                users.sort_unstable();
                users.dedup();
                users.len() >= plan.terms.min_users as usize
            })
    };
    let has_queries = material.origins.iter().any(|origin| origin.is_query());
    merged.retain(|&(_, variant)| !(has_queries && is_private(variant)));
    let returned = scores
        .par_iter_mut()
        .enumerate()
        .filter(|(_, score)| **score as f32 > *floor);
    let private = returned.filter_map(|(candidate, score)| {
        let is_old =
            plan.terms.new_words_only && JIEBA.cut(candidates.keys.get(candidate), true).len() == 1;
        let is_private = !is_old && has_queries && is_private(candidate);
        if is_private || is_old {
            *score = f64::NEG_INFINITY;
        }
        is_private.then_some(())
    });
    private.count()
}
