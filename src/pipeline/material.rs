//! The text that terms are mined from: a corpus, a log's pages, or the domain queries themselves.

use hashbrown::HashMap;
use serde::{Deserialize, Serialize};
use url::Url;

use super::{
    options::{Method, Options},
    outcome::{PageOutcome, PageStatus},
    queries::{QueryRanking, WantedPage},
};
use crate::{
    corpus::Document,
    error::{Code, Result},
    text::{strings::hash, url as canonical},
};

/// `auto` adds the text of the queries when it has less than this share of the pages that it wanted, by weight.
const ENOUGH_PAGES: f32 = 0.2;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Material {
    pub documents: Vec<Document>,
    /// One for each document.
    pub origins: Vec<Origin>,
    pub warnings: Vec<String>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Origin {
    /// How surely the document belongs to the field, above 0 and up to 1.
    pub weight: f32,
    /// The domain queries that led to it, by their place in the ranking.
    pub queries: Vec<u32>,
    /// Whether the document is the text of that one query.
    pub is_query: bool,
}

/// A wanted page's outcome and text.
pub type Obtained = (PageOutcome, Option<Document>);

impl Material {
    /// Documents are put in the order of their hashes, so that the order in which they came does not matter.
    pub fn from_corpus(mut documents: Vec<Document>) -> Self {
        documents.sort_by_cached_key(|document| (hash(&document.text), hash(&document.source)));
        let origins = vec![Origin { weight: 1.0, queries: Vec::new(), is_query: false }; documents.len()];
        Self { documents, origins, warnings: Vec::new() }
    }

    pub fn from_queries(ranking: &QueryRanking) -> Self {
        let mut material = Self::default();
        material.add_queries(ranking);
        material
    }

    /// `obtained` has an entry for each of the ranking's pages. Returns their outcomes too.
    pub fn from_pages(ranking: &QueryRanking, obtained: Vec<Obtained>, options: &Options) -> (Result<Self>, Vec<PageOutcome>) {
        let (mut material, mut outcomes) = (Self::default(), Vec::new());
        for (page, (outcome, document)) in ranking.pages.iter().zip(obtained) {
            outcomes.push(outcome);
            if let Some(document) = document {
                material.documents.push(document);
                material.origins.push(Origin { weight: page.weight, queries: page.queries.clone(), is_query: false });
            }
        }
        let (had, wanted) = (material.documents.len(), ranking.pages.len());
        let weight_had: f32 = material.origins.iter().map(|origin| origin.weight).sum();
        let is_scant = had == 0 || weight_had < ENOUGH_PAGES * ranking.pages.iter().map(|page| page.weight).sum::<f32>();
        let why = why_missing(&outcomes);
        if options.method == Method::Auto && is_scant {
            let some = if had == 0 { "no page".into() } else { format!("only {had} of {wanted} pages") };
            material.warnings.push(format!("{some} could be had ({why}), so terms come from the text of the queries"));
            material.add_queries(ranking);
        } else if had == 0 {
            let detail = format!("no page could be had ({why}); supply pages, or turn crawl off to use the text of the queries");
            return (Err(Code::NoPages.because(detail)), outcomes);
        } else if 2 * had < wanted {
            material.warnings.push(format!("only {had} of {wanted} pages could be had ({why})"));
        }
        (Ok(material), outcomes)
    }

    fn add_queries(&mut self, ranking: &QueryRanking) {
        for (query, place) in ranking.queries.iter().zip(0..) {
            self.documents.push(Document::new("query", "", query.query.clone()));
            self.origins.push(Origin { weight: query.relevance, queries: vec![place], is_query: true });
        }
    }
}

fn why_missing(outcomes: &[PageOutcome]) -> String {
    let mut counts: Vec<(usize, &str)> = Vec::new();
    let mut details: Vec<&str> = outcomes.iter().filter_map(|outcome| outcome.detail.as_deref()).collect();
    details.sort_unstable();
    counts.extend(details.chunk_by(|a, b| a == b).map(|same| (same.len(), same[0])));
    counts.sort_by_key(|&(count, _)| std::cmp::Reverse(count));
    let reasons: Vec<String> = counts.iter().take(3).map(|(count, detail)| format!("{count}: {detail}")).collect();
    if reasons.is_empty() { "the domain queries have no clicks".into() } else { reasons.join("; ") }
}

fn without_text(page: &WantedPage, status: PageStatus, detail: &str) -> Obtained {
    let url = page.url.clone().unwrap_or_default();
    (PageOutcome { url, status, http_status: None, detail: Some(detail.into()), characters: 0 }, None)
}

/// Pairs supplied pages with wanted ones, by their canonical URL, completed by `base_url` if there is one.
pub struct Matcher<'a> {
    pages: &'a [WantedPage],
    base: Option<Url>,
    places: HashMap<u64, usize>,
}

impl<'a> Matcher<'a> {
    pub fn new(pages: &'a [WantedPage], options: &Options) -> Self {
        let base = options.base_url();
        let completed = pages.iter().zip(0..).filter_map(|(page, place)| Some((complete(page.url.as_ref()?, base.as_ref())?, place)));
        let places = completed.chain(pages.iter().map(|page| page.key).zip(0..)).collect();
        Self { pages, base, places }
    }

    pub fn place_of(&self, source: &str) -> Option<usize> {
        let source = source.trim();
        self.places.get(&canonical::key(source)).or_else(|| self.places.get(&complete(source, self.base.as_ref())?)).copied()
    }

    /// Of two supplied pages with one URL, the longer is taken.
    pub fn pair(&self, supplied: Vec<Document>) -> Vec<Obtained> {
        let mut documents: Vec<Option<Document>> = vec![None; self.pages.len()];
        for document in supplied {
            if let Some(slot) = self.place_of(&document.source).map(|place| &mut documents[place])
                && slot.as_ref().is_none_or(|kept| (kept.text.len(), &kept.text) < (document.text.len(), &document.text))
            {
                *slot = Some(document);
            }
        }
        let obtain = |(page, document): (&WantedPage, Option<Document>)| match document {
            None => without_text(page, PageStatus::NotSupplied, "not among the supplied pages"),
            Some(document) => {
                let (url, characters) = (document.source.clone(), document.text.chars().count() as u64);
                (PageOutcome { url, status: PageStatus::Supplied, http_status: None, detail: None, characters }, Some(document))
            }
        };
        self.pages.iter().zip(documents).map(obtain).collect()
    }
}

fn complete(url: &str, base: Option<&Url>) -> Option<u64> {
    Some(canonical::key(canonical::fetchable(url, Some(base?))?.as_str()))
}

/// The addresses to crawl, and a function that turns what the crawl gave for them into an entry for each wanted page.
pub fn addresses<'a>(pages: &'a [WantedPage], options: &Options) -> (Vec<Url>, impl FnOnce(Vec<Obtained>) -> Vec<Obtained> + use<'a>) {
    let base = options.base_url();
    let found: Vec<Option<Url>> = pages.iter().map(|page| canonical::fetchable(page.url.as_ref()?, base.as_ref())).collect();
    let urls = found.iter().flatten().cloned().collect();
    (urls, move |crawled: Vec<Obtained>| {
        let mut crawled = crawled.into_iter();
        let no_address = |page| without_text(page, PageStatus::NoAddress, "not a full URL; set base_url, or supply the pages");
        pages.iter().zip(found).map(|(page, url)| url.and_then(|_| crawled.next()).unwrap_or_else(|| no_address(page))).collect()
    })
}
