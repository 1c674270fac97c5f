//! The text of the wanted pages, from each of the three places that it can come from. A title in
//! the log stands in for a page that is not supplied, and saves fetching one.

use termsift_corpus::{self as corpus, CorpusReport, Document, Kind};
use termsift_input::{error::Result, limits::Limits, progress::Progress, url::fetchable};
use termsift_querylog::ranking::WantedPage;
use url::Url;

use super::{
    host::{Crawled, Inputs},
    matcher::Matcher,
    outcome::{PageOutcome, PageStatus},
    plan::PageSource,
};

/// A wanted page's outcome and text.
pub type Page = (PageOutcome, Option<Document>);

pub struct Pages {
    pub source: PageSource,
    /// One for each wanted page.
    pub all: Vec<Page>,
    /// What reading the supplied pages found.
    pub report: Option<CorpusReport>,
    pub warnings: Vec<String>,
}

pub fn supplied(
    wanted: &[WantedPage],
    inputs: Inputs,
    base: Option<&Url>,
    limits: &Limits,
    progress: &Progress,
) -> Result<Pages> {
    let matcher = Matcher::new(wanted, base);
    // The option `encoding` is the log's; pages are saved by other programs.
    let (documents, report) = corpus::read(inputs, Kind::Pages, None, limits, progress, &|url| {
        matcher.may_want(url)
    })?;
    let page = |(page, document): (&WantedPage, Option<Document>)| match document {
        Some(document) => with_text(document.source.clone(), PageStatus::Supplied, document),
        None => title_or(
            page,
            PageStatus::NotSupplied,
            "not among the supplied pages",
        ),
    };
    let all = wanted
        .iter()
        .zip(matcher.pair(documents))
        .map(page)
        .collect();
    Ok(Pages {
        source: PageSource::Supplied,
        all,
        report: Some(report),
        warnings: Vec::new(),
    })
}

/// The addresses to crawl, best first.
pub fn addresses(wanted: &[WantedPage], base: Option<&Url>) -> Vec<Url> {
    wanted
        .iter()
        .filter_map(|page| address(page, base))
        .collect()
}

/// From a crawl of the wanted pages' `addresses`.
pub fn crawled(wanted: &[WantedPage], crawled: Crawled, base: Option<&Url>) -> Pages {
    let mut fetched = crawled.pages.into_iter();
    let page = |page| {
        let fetched = address(page, base).and_then(|_| fetched.next());
        fetched.unwrap_or_else(|| {
            title_or(
                page,
                PageStatus::NoAddress,
                "not a full URL, so set base_url",
            )
        })
    };
    Pages {
        source: PageSource::Crawl,
        all: wanted.iter().map(page).collect(),
        report: None,
        warnings: crawled.warnings,
    }
}

pub fn titles(wanted: &[WantedPage]) -> Pages {
    let page = |page| {
        title_or(
            page,
            PageStatus::NotAttempted,
            "it has no title, and crawl is off",
        )
    };
    Pages {
        source: PageSource::LogOnly,
        all: wanted.iter().map(page).collect(),
        report: None,
        warnings: Vec::new(),
    }
}

fn address(page: &WantedPage, base: Option<&Url>) -> Option<Url> {
    fetchable(&page.url, base).filter(|_| page.title.is_none())
}

fn with_text(url: String, status: PageStatus, document: Document) -> Page {
    let characters = document.text.chars().count() as u64;
    (
        PageOutcome {
            url,
            status,
            http_status: None,
            detail: None,
            characters,
        },
        Some(document),
    )
}

/// The page's title as its text, or else the reason why it has none.
fn title_or(page: &WantedPage, status: PageStatus, detail: &str) -> Page {
    let url = page.url.clone();
    match &page.title {
        Some(title) if url.is_empty() => with_text(
            title.clone(),
            PageStatus::Titled,
            Document::new("title", "", title.clone()),
        ),
        Some(title) => with_text(
            url,
            PageStatus::Titled,
            Document::new(&page.url, "", title.clone()),
        ),
        None => (
            PageOutcome {
                url,
                status,
                http_status: None,
                detail: Some(detail.into()),
                characters: 0,
            },
            None,
        ),
    }
}
