//! Which supplied page is which of the wanted ones.

use hashbrown::{HashMap, HashSet};
use termsift_corpus::Document;
use termsift_input::url as canonical;
use termsift_querylog::ranking::WantedPage;
use url::{Position, Url};

/// Pairs supplied pages with wanted ones, by their canonical URL, completed by `base_url` if there
/// is one. Without it, a path on one side meets a full URL on the other, on the one site that most
/// such pairs agree on.
pub struct Matcher<'a> {
    pages: &'a [WantedPage],
    base: Option<&'a Url>,
    places: HashMap<u64, usize>,
    /// The sites and places of the wanted pages that have a full URL, by the key of its path.
    paths: HashMap<u64, Vec<(String, usize)>>,
}

impl<'a> Matcher<'a> {
    pub fn new(pages: &'a [WantedPage], base: Option<&'a Url>) -> Self {
        let completed = pages
            .iter()
            .zip(0..)
            .filter_map(|(page, place)| Some((complete(&page.url, base)?, place)));
        let places = completed
            .chain(pages.iter().map(|page| page.key).zip(0..))
            .collect();
        let mut paths: HashMap<u64, Vec<_>> = HashMap::new();
        for (page, place) in pages.iter().zip(0..) {
            if let Some((site, path)) = site_and_path(&page.url) {
                paths.entry(path).or_default().push((site, place));
            }
        }
        Self {
            pages,
            base,
            places,
            paths,
        }
    }

    pub fn may_want(&self, source: &str) -> bool {
        self.place_of(source).is_some() || !self.by_path(source).is_empty()
    }

    /// The wanted pages that `source` may be, each with the site that the relative URL would then
    /// be on.
    fn by_path(&self, source: &str) -> Vec<(String, usize)> {
        if self.base.is_some() {
            return Vec::new();
        }
        match site_and_path(source.trim()) {
            Some((site, path)) => self
                .places
                .get(&path)
                .map(|&place| (site, place))
                .into_iter()
                .collect(),
            None => self
                .paths
                .get(&canonical::key(source.trim()))
                .cloned()
                .unwrap_or_default(),
        }
    }

    /// The site of more than half of the pairs by path.
    fn site(&self, supplied: &[Document]) -> Option<String> {
        let unplaced = supplied
            .iter()
            .filter(|document| self.place_of(&document.source).is_none());
        let pairs: HashSet<(String, usize)> = unplaced
            .flat_map(|document| self.by_path(&document.source))
            .collect();
        let mut counts: HashMap<&String, usize> = HashMap::new();
        pairs
            .iter()
            .for_each(|(site, _)| *counts.entry(site).or_default() += 1);
        counts
            .into_iter()
            .find(|(_, count)| 2 * count > pairs.len())
            .map(|(site, _)| site.clone())
    }

    fn place_of(&self, source: &str) -> Option<usize> {
        let source = source.trim();
        self.places
            .get(&canonical::key(source))
            .or_else(|| self.places.get(&complete(source, self.base)?))
            .copied()
    }

    /// The supplied page for each wanted one, if there is any. Of two with one URL, the longer is
    /// taken.
    pub fn pair(&self, supplied: Vec<Document>) -> Vec<Option<Document>> {
        let mut documents: Vec<Option<Document>> = vec![None; self.pages.len()];
        let site = self.site(&supplied);
        let on_site = |source: &str| {
            Some(
                self.by_path(source)
                    .iter()
                    .find(|pair| Some(&pair.0) == site.as_ref())?
                    .1,
            )
        };
        for document in supplied {
            let place = self
                .place_of(&document.source)
                .or_else(|| on_site(&document.source));
            if let Some(slot) = place.map(|place| &mut documents[place])
                && slot.as_ref().is_none_or(|kept| {
                    (kept.text.len(), &kept.text) < (document.text.len(), &document.text)
                })
            {
                *slot = Some(document);
            }
        }
        documents
    }
}

/// The site of a full URL, and the key that the rest of it has as a relative URL.
fn site_and_path(url: &str) -> Option<(String, u64)> {
    let address = canonical::fetchable(url, None).filter(Url::has_host)?;
    let site = address[Position::BeforeHost..Position::AfterPort].trim_start_matches("www.");
    let fragment = url.find('#').map_or("", |at| &url[at..]);
    Some((
        site.into(),
        canonical::key(&format!("{}{fragment}", &address[Position::BeforePath..])),
    ))
}

fn complete(url: &str, base: Option<&Url>) -> Option<u64> {
    Some(canonical::key(
        canonical::fetchable(url, Some(base?))?.as_str(),
    ))
}
