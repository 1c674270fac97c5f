//! The step between queries and terms: makes the material, from documents or from what a log has
//! led to.

use encoding_rs::Encoding;
use termsift_corpus::{self as corpus, Document, Kind};
use termsift_input::{
    error::{Code, Result},
    limits::Limits,
    progress::Progress,
    strings::hash,
};
use termsift_querylog::ranking::QueryRanking;
use termsift_terms::auto::TextKind;

use super::{
    host::{Gathered, Inputs},
    material::{Material, Origin},
    outcome::{PageOutcome, PageStatus},
    pages::{Page, Pages},
    plan::{Method, PageSource},
};

/// `auto` adds the text of the queries when it has less than this share of the pages that it
/// wanted, by weight.
const ENOUGH_PAGES: f32 = 0.2;

pub fn from_documents(
    inputs: Inputs,
    encoding: Option<&'static Encoding>,
    limits: &Limits,
    progress: &Progress,
) -> Result<Gathered> {
    let (mut documents, report) =
        corpus::read(inputs, Kind::Documents, encoding, limits, progress, &|_| {
            true
        })?;
    // So that the order in which they came does not matter.
    documents.sort_by_cached_key(|document| (hash(&document.text), hash(&document.source)));
    let origins = vec![
        Origin {
            weight: 1.0,
            queries: Vec::new(),
            kind: TextKind::Prose
        };
        documents.len()
    ];
    let material = Ok(Material { documents, origins });
    Ok(Gathered {
        material,
        outcomes: Vec::new(),
        report: Some(report),
        warnings: Vec::new(),
    })
}

pub fn from_log(ranking: &QueryRanking, pages: Pages, method: &Method) -> Gathered {
    let fit = check_fit(&pages);
    let mut gathered = from_pages(ranking, pages, method);
    if let Err(error) = fit {
        gathered.material = Err(error);
        gathered.warnings.clear();
    }
    gathered
}

/// As `from_log`, for some of the pages that have passed `check_fit`.
pub fn from_pages(ranking: &QueryRanking, pages: Pages, method: &Method) -> Gathered {
    let Pages {
        source,
        all,
        report,
        mut warnings,
    } = pages;
    let (material, outcomes) = of_pages(ranking, all, method);
    let material = if source == PageSource::LogOnly && material.documents.is_empty() {
        Ok(with_queries(material, ranking))
    } else {
        completed(material, ranking, &outcomes, method, &mut warnings)
    };
    Gathered {
        material,
        outcomes,
        report,
        warnings,
    }
}

fn of_pages(
    ranking: &QueryRanking,
    pages: Vec<Page>,
    method: &Method,
) -> (Material, Vec<PageOutcome>) {
    let mut material = Material::default();
    let mut outcomes = Vec::new();
    for (wanted, (outcome, document)) in ranking.pages.iter().zip(pages) {
        let kind = if outcome.status == PageStatus::Titled {
            TextKind::Title
        } else {
            TextKind::Prose
        };
        outcomes.push(outcome);
        let Some(mut document) = document else {
            continue;
        };
        if matches!(method, Method::DomainUrls) {
            document.text.extend(
                std::mem::take(&mut document.anchors)
                    .iter()
                    .flat_map(|anchor| ["\n", anchor]),
            );
        }
        material.documents.push(document);
        material.origins.push(Origin {
            weight: wanted.weight,
            queries: wanted.queries.clone(),
            kind,
        });
    }
    (material, outcomes)
}

/// Refuses supplied pages of which not one is the log's.
pub fn check_fit(pages: &Pages) -> Result<()> {
    let is_supplied = |(outcome, _): &Page| outcome.status == PageStatus::Supplied;
    if pages.source != PageSource::Supplied || pages.all.iter().any(is_supplied) {
        return Ok(());
    }
    let detail = if pages.all.is_empty() {
        "the domain queries have no clicks, so no supplied page can be used; name the log's column of URLs with the \
         option columns, or give no pages and turn crawl off to mine the queries"
    } else {
        "no supplied page has a URL that the domain queries led to; if the log or the pages have relative URLs, set \
         base_url to their site's address, and otherwise check that the pages are this log's"
    };
    Err(Code::NoPages.because(detail))
}

/// Adds the queries where the method wants them, or where the pages are too few; and says so if
/// many are missing.
fn completed(
    pages: Material,
    ranking: &QueryRanking,
    outcomes: &[PageOutcome],
    method: &Method,
    warnings: &mut Vec<String>,
) -> Result<Material> {
    let had = pages.documents.len();
    let wanted = ranking.pages.len();
    let some = if had == 0 {
        "no page".into()
    } else {
        format!("only {had} of {wanted} pages")
    };
    let shortfall = format!("{some} could be had ({})", why_missing(outcomes));
    let weight_had: f32 = pages.origins.iter().map(|origin| origin.weight).sum();
    let weight_wanted: f32 = ranking.pages.iter().map(|page| page.weight).sum();
    if method.is_auto() && (had == 0 || weight_had < ENOUGH_PAGES * weight_wanted) {
        warnings.push(format!("{shortfall}, so the text of the queries is mined"));
        return Ok(with_queries(pages, ranking));
    }
    if had == 0 {
        let of_crawl: String = warnings
            .iter()
            .flat_map(|warning| ["; ", warning])
            .collect();
        let detail =
            format!("{shortfall}; supply pages, or turn crawl off to mine the queries{of_crawl}");
        return Err(Code::NoPages.because(detail));
    }
    warnings.extend((2 * had < wanted).then_some(shortfall));
    // Titles say too little to stand without the queries.
    let only_titles = pages
        .origins
        .iter()
        .all(|origin| origin.kind == TextKind::Title);
    let adds_queries = matches!(method, Method::DomainUrls) || (method.is_auto() && only_titles);
    Ok(if adds_queries {
        with_queries(pages, ranking)
    } else {
        pages
    })
}

fn with_queries(mut material: Material, ranking: &QueryRanking) -> Material {
    for (query, place) in ranking.field_queries().iter().zip(0..) {
        material
            .documents
            .push(Document::new("query", "", query.query.clone()));
        material.origins.push(Origin {
            weight: query.relevance,
            queries: vec![place],
            kind: TextKind::Query,
        });
    }
    material
}

fn why_missing(outcomes: &[PageOutcome]) -> String {
    let mut details: Vec<&str> = outcomes
        .iter()
        .filter_map(|outcome| outcome.detail.as_deref())
        .collect();
    details.sort_unstable();
    let mut counts: Vec<(usize, &str)> = details
        .chunk_by(|a, b| a == b)
        .map(|same| (same.len(), same[0]))
        .collect();
    counts.sort_by_key(|&(count, _)| std::cmp::Reverse(count));
    let reasons: Vec<String> = counts
        .iter()
        .take(3)
        .map(|(count, detail)| format!("{count}: {detail}"))
        .collect();
    if reasons.is_empty() {
        "the domain queries led to none".into()
    } else {
        reasons.join("; ")
    }
}
