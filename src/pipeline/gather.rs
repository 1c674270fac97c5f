//! The step between the two stages: gathers the material, and records what became of each wanted page.

use hashbrown::{HashMap, HashSet};
use url::{Position, Url};

use super::{
    material::{Material, Origin},
    options::{Method, Options},
    outcome::{PageOutcome, PageStatus},
    queries::{QueryRanking, WantedPage},
};
use crate::{
    corpus::{self, CorpusReport, Document, Kind},
    error::{Code, Result},
    limits::Limits,
    progress::Progress,
    terms::auto::TextKind,
    text::{input::Input, strings::hash, url as canonical},
};

/// `auto` adds the text of the queries when it has less than this share of the pages that it wanted, by weight.
const ENOUGH_PAGES: f32 = 0.2;

pub struct Gathered {
    /// An error if the method needs pages and none could be had. The outcomes then say why.
    pub material: Result<Material>,
    pub outcomes: Vec<PageOutcome>,
    pub report: Option<CorpusReport>,
    /// Without those that the report gives.
    pub warnings: Vec<String>,
}

/// A wanted page's outcome and text.
pub type Obtained = (PageOutcome, Option<Document>);

impl Gathered {
    fn new(material: Material) -> Self {
        Self { material: Ok(material), outcomes: Vec::new(), report: None, warnings: Vec::new() }
    }

    fn with_report(self, report: CorpusReport) -> Self {
        Self { report: Some(report), ..self }
    }
}

pub fn from_corpus<'a>(
    inputs: impl Iterator<Item = Result<Input<'a>>>,
    options: &Options,
    limits: &Limits,
    progress: &Progress,
) -> Result<Gathered> {
    let (mut documents, report) =
        corpus::read(inputs, Kind::Documents, options.encoding(), limits, progress, &|_| true)?;
    // So that the order in which they came does not matter.
    documents.sort_by_cached_key(|document| (hash(&document.text), hash(&document.source)));
    let origins = vec![Origin { weight: 1.0, queries: Vec::new(), kind: TextKind::Prose }; documents.len()];
    Ok(Gathered::new(Material { documents, origins }).with_report(report))
}

/// What the log itself has: its titles, if any, and its queries.
pub fn from_log(ranking: &QueryRanking, options: &Options) -> Gathered {
    if ranking.pages.iter().all(|page| page.title.is_none()) {
        return Gathered::new(with_queries(Material::default(), ranking));
    }
    let untitled = |page| without_text(page, PageStatus::NotAttempted, "it has no title, and crawl is off");
    let obtained = ranking.pages.iter().map(|page| by_title(page).unwrap_or_else(|| untitled(page)));
    from_pages(ranking, obtained.collect(), options)
}

pub fn from_supplied<'a>(
    ranking: &QueryRanking,
    inputs: impl Iterator<Item = Result<Input<'a>>>,
    options: &Options,
    limits: &Limits,
    progress: &Progress,
) -> Result<Gathered> {
    let (obtained, report) = supplied(&ranking.pages, inputs, options, limits, progress)?;
    if obtained.iter().any(|(outcome, _)| outcome.status == PageStatus::Supplied) {
        return Ok(from_pages(ranking, obtained, options).with_report(report));
    }
    let detail = if obtained.is_empty() {
        "the domain queries have no clicks, so no supplied page can be used; name the log's column of URLs with the \
         option columns, or give no pages and turn crawl off to mine the queries"
    } else {
        "no supplied page has a URL that the domain queries led to; if the log or the pages have relative URLs, set \
         base_url to their site's address, and otherwise check that the pages are this log's"
    };
    let outcomes = obtained.into_iter().map(|(outcome, _)| outcome).collect();
    Ok(Gathered { material: Err(Code::NoPages.because(detail)), outcomes, report: Some(report), warnings: Vec::new() })
}

/// An entry for each wanted page, from the supplied ones.
pub fn supplied<'a>(
    wanted: &[WantedPage],
    inputs: impl Iterator<Item = Result<Input<'a>>>,
    options: &Options,
    limits: &Limits,
    progress: &Progress,
) -> Result<(Vec<Obtained>, CorpusReport)> {
    let matcher = Matcher::new(wanted, options);
    // The option `encoding` is the log's; pages are saved by other programs.
    let is_wanted = |url: &str| matcher.place_of(url).is_some() || !matcher.by_path(url).is_empty();
    let (pages, report) = corpus::read(inputs, Kind::Pages, None, limits, progress, &is_wanted)?;
    Ok((matcher.pair(pages), report))
}

/// The addresses to crawl, best first.
pub fn addresses(wanted: &[WantedPage], options: &Options) -> Vec<Url> {
    let base = options.base_url();
    wanted.iter().filter_map(|page| address(page, base.as_ref())).collect()
}

/// An entry for each wanted page, given one for each of its `addresses`.
pub fn crawled(wanted: &[WantedPage], pages: Vec<Obtained>, options: &Options) -> Vec<Obtained> {
    let (base, mut pages) = (options.base_url(), pages.into_iter());
    let obtain = |page| {
        let obtained = address(page, base.as_ref()).and_then(|_| pages.next());
        let obtained = obtained.or_else(|| by_title(page));
        obtained.unwrap_or_else(|| without_text(page, PageStatus::NoAddress, "not a full URL, so set base_url"))
    };
    wanted.iter().map(obtain).collect()
}

pub fn from_crawled(
    ranking: &QueryRanking,
    pages: Vec<Obtained>,
    mut warnings: Vec<String>,
    options: &Options,
) -> Gathered {
    let mut gathered = from_pages(ranking, crawled(&ranking.pages, pages, options), options);
    if let Err(error) = &mut gathered.material {
        warnings.iter().for_each(|warning| error.detail.extend(["; ", warning]));
    }
    warnings.append(&mut gathered.warnings);
    Gathered { warnings, ..gathered }
}

fn address(page: &WantedPage, base: Option<&Url>) -> Option<Url> {
    canonical::fetchable(&page.url, base).filter(|_| page.title.is_none())
}

/// A page's title in the log, as its text.
fn by_title(page: &WantedPage) -> Option<Obtained> {
    let title = page.title.as_ref()?;
    let (url, source) = if page.url.is_empty() { (title, "title") } else { (&page.url, page.url.as_str()) };
    let characters = title.chars().count() as u64;
    let outcome =
        PageOutcome { url: url.clone(), status: PageStatus::Titled, http_status: None, detail: None, characters };
    Some((outcome, Some(Document::new(source, "", title.clone()))))
}

pub(super) fn from_pages(ranking: &QueryRanking, obtained: Vec<Obtained>, options: &Options) -> Gathered {
    let (mut material, mut outcomes, mut warnings) = (Material::default(), Vec::new(), Vec::new());
    for (page, (outcome, document)) in ranking.pages.iter().zip(obtained) {
        let kind = if outcome.status == PageStatus::Titled { TextKind::Title } else { TextKind::Prose };
        outcomes.push(outcome);
        if let Some(mut document) = document {
            if options.method == Method::DomainUrls {
                document.text.extend(std::mem::take(&mut document.anchors).iter().flat_map(|anchor| ["\n", anchor]));
            }
            material.documents.push(document);
            material.origins.push(Origin { weight: page.weight, queries: page.queries.clone(), kind });
        }
    }
    let (had, wanted, why) = (material.documents.len(), ranking.pages.len(), why_missing(&outcomes));
    let weight_had: f32 = material.origins.iter().map(|origin| origin.weight).sum();
    let is_scant = had == 0 || weight_had < ENOUGH_PAGES * ranking.pages.iter().map(|page| page.weight).sum::<f32>();
    let some = if had == 0 { "no page".into() } else { format!("only {had} of {wanted} pages") };
    let material = if options.method == Method::Auto && is_scant {
        warnings.push(format!("{some} could be had ({why}), so the text of the queries is mined"));
        Ok(with_queries(material, ranking))
    } else if had == 0 {
        Err(Code::NoPages
            .because(format!("{some} could be had ({why}); supply pages, or turn crawl off to mine the queries")))
    } else {
        warnings.extend((2 * had < wanted).then(|| format!("{some} could be had ({why})")));
        // Titles say too little to stand without the queries.
        let only_titles = material.origins.iter().all(|origin| origin.kind == TextKind::Title);
        let adds_queries = options.method == Method::DomainUrls || (options.method == Method::Auto && only_titles);
        Ok(if adds_queries { with_queries(material, ranking) } else { material })
    };
    Gathered { material, outcomes, report: None, warnings }
}

fn with_queries(mut material: Material, ranking: &QueryRanking) -> Material {
    for (query, place) in ranking.queries.iter().zip(0..).filter(|(query, _)| query.in_field) {
        material.documents.push(Document::new("query", "", query.query.clone()));
        material.origins.push(Origin { weight: query.relevance, queries: vec![place], kind: TextKind::Query });
    }
    material
}

fn why_missing(outcomes: &[PageOutcome]) -> String {
    let mut details: Vec<&str> = outcomes.iter().filter_map(|outcome| outcome.detail.as_deref()).collect();
    details.sort_unstable();
    let mut counts: Vec<(usize, &str)> = details.chunk_by(|a, b| a == b).map(|same| (same.len(), same[0])).collect();
    counts.sort_by_key(|&(count, _)| std::cmp::Reverse(count));
    let reasons: Vec<String> = counts.iter().take(3).map(|(count, detail)| format!("{count}: {detail}")).collect();
    if reasons.is_empty() { "the domain queries led to none".into() } else { reasons.join("; ") }
}

fn without_text(page: &WantedPage, status: PageStatus, detail: &str) -> Obtained {
    let url = page.url.clone();
    (PageOutcome { url, status, http_status: None, detail: Some(detail.into()), characters: 0 }, None)
}

/// Pairs supplied pages with wanted ones, by their canonical URL, completed by `base_url` if there is one. Without it, a
/// path on one side meets a full URL on the other, on the one site that most such pairs agree on.
struct Matcher<'a> {
    pages: &'a [WantedPage],
    base: Option<Url>,
    places: HashMap<u64, usize>,
    /// The sites and places of the wanted pages that have a full URL, by the key of its path.
    paths: HashMap<u64, Vec<(String, usize)>>,
}

impl<'a> Matcher<'a> {
    fn new(pages: &'a [WantedPage], options: &Options) -> Self {
        let base = options.base_url();
        let completed =
            pages.iter().zip(0..).filter_map(|(page, place)| Some((complete(&page.url, base.as_ref())?, place)));
        let places = completed.chain(pages.iter().map(|page| page.key).zip(0..)).collect();
        let mut paths: HashMap<u64, Vec<_>> = HashMap::new();
        for (page, place) in pages.iter().zip(0..) {
            if let Some((site, path)) = site_and_path(&page.url) {
                paths.entry(path).or_default().push((site, place));
            }
        }
        Self { pages, base, places, paths }
    }

    /// The wanted pages that `source` may be, each with the site that the relative URL would then be on.
    fn by_path(&self, source: &str) -> Vec<(String, usize)> {
        if self.base.is_some() {
            return Vec::new();
        }
        match site_and_path(source.trim()) {
            Some((site, path)) => self.places.get(&path).map(|&place| (site, place)).into_iter().collect(),
            None => self.paths.get(&canonical::key(source.trim())).cloned().unwrap_or_default(),
        }
    }

    /// The site of more than half of the pairs by path.
    fn site(&self, supplied: &[Document]) -> Option<String> {
        let unplaced = supplied.iter().filter(|document| self.place_of(&document.source).is_none());
        let pairs: HashSet<(String, usize)> = unplaced.flat_map(|document| self.by_path(&document.source)).collect();
        let mut counts: HashMap<&String, usize> = HashMap::new();
        pairs.iter().for_each(|(site, _)| *counts.entry(site).or_default() += 1);
        counts.into_iter().find(|(_, count)| 2 * count > pairs.len()).map(|(site, _)| site.clone())
    }

    fn place_of(&self, source: &str) -> Option<usize> {
        let source = source.trim();
        self.places
            .get(&canonical::key(source))
            .or_else(|| self.places.get(&complete(source, self.base.as_ref())?))
            .copied()
    }

    /// Of two supplied pages with one URL, the longer is taken.
    fn pair(&self, supplied: Vec<Document>) -> Vec<Obtained> {
        let mut documents: Vec<Option<Document>> = vec![None; self.pages.len()];
        let site = self.site(&supplied);
        let on_site = |source: &str| Some(self.by_path(source).iter().find(|pair| Some(&pair.0) == site.as_ref())?.1);
        for document in supplied {
            let place = self.place_of(&document.source).or_else(|| on_site(&document.source));
            if let Some(slot) = place.map(|place| &mut documents[place])
                && slot
                    .as_ref()
                    .is_none_or(|kept| (kept.text.len(), &kept.text) < (document.text.len(), &document.text))
            {
                *slot = Some(document);
            }
        }
        let obtain = |(page, document): (&WantedPage, Option<Document>)| match document {
            None => by_title(page)
                .unwrap_or_else(|| without_text(page, PageStatus::NotSupplied, "not among the supplied pages")),
            Some(document) => {
                let (url, characters) = (document.source.clone(), document.text.chars().count() as u64);
                (
                    PageOutcome { url, status: PageStatus::Supplied, http_status: None, detail: None, characters },
                    Some(document),
                )
            }
        };
        self.pages.iter().zip(documents).map(obtain).collect()
    }
}

/// The site of a full URL, and the key that the rest of it has as a relative URL.
fn site_and_path(url: &str) -> Option<(String, u64)> {
    let address = canonical::fetchable(url, None).filter(Url::has_host)?;
    let site = address[Position::BeforeHost..Position::AfterPort].trim_start_matches("www.");
    let fragment = url.find('#').map_or("", |at| &url[at..]);
    Some((site.into(), canonical::key(&format!("{}{fragment}", &address[Position::BeforePath..]))))
}

fn complete(url: &str, base: Option<&Url>) -> Option<u64> {
    Some(canonical::key(canonical::fetchable(url, Some(base?))?.as_str()))
}
