//! The titles of clicked pages, where a log has a column of them. They stand in for the pages'
//! text.

use std::{borrow::Cow, sync::Mutex};

use hashbrown::HashMap;
use termsift_input::strings::{Strings, hash};
use termsift_language::fold::one_line;

use super::edges::{BUCKETS, bucket_of, lock};

/// What a page goes by in the graph: its URL, or without one a stand-in that is made from its
/// title.
#[inline]
pub fn page_name<'a>(url: &'a str, title: &str) -> Cow<'a, str> {
    if url.is_empty() && !title.is_empty() {
        format!("title-{:016x}", hash(title)).into()
    } else {
        url.into()
    }
}

/// One title for each page that has any.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Titles {
    /// The pages' rows among the URLs, ascending.
    pub rows: Vec<u32>,
    pub texts: Strings,
    /// Empty for a page that the log knows by its title alone.
    pub urls: Strings,
}

impl Titles {
    /// The URL and the title of the page in this row.
    pub fn of(&self, row: usize) -> Option<(&str, &str)> {
        let at = self.rows.binary_search(&(row as u32)).ok()?;
        Some((self.urls.get(at), self.texts.get(at)))
    }
}

/// Search engines log a title as they showed it, with tags around the words that matched.
fn without_highlights(mut title: String) -> String {
    if title.contains('<') {
        for tag in ["em", "b", "strong", "mark"] {
            title = title
                .replace(&format!("<{tag}>"), "")
                .replace(&format!("</{tag}>"), "");
        }
    }
    title
}

struct Titled {
    title: Box<str>,
    url: Box<str>,
}

/// Titles gathered from many threads, by the key of their page.
pub struct Collector(Vec<Mutex<HashMap<u64, Titled>>>);

impl Default for Collector {
    fn default() -> Self {
        Self((0..BUCKETS).map(|_| Mutex::default()).collect())
    }
}

impl Collector {
    /// Keeps a page's longest title, whatever the order of the rows.
    pub fn add(&self, key: u64, url: &str, title: &str) {
        let mut pages = lock(&self.0[bucket_of(key)]);
        let is_better =
            |kept: &Titled| (title.len(), title, url) > (kept.title.len(), &kept.title, &kept.url);
        if pages.get(&key).is_none_or(is_better) {
            pages.insert(
                key,
                Titled {
                    title: title.into(),
                    url: url.into(),
                },
            );
        }
    }

    pub fn is_empty(&self) -> bool {
        self.0.iter().all(|pages| lock(pages).is_empty())
    }

    /// Moves the title of the page with this key, if it has one, to the end of `titles`.
    pub fn move_to(&self, titles: &mut Titles, key: u64, row: u32) {
        if let Some(Titled { title, url }) = lock(&self.0[bucket_of(key)]).remove(&key) {
            titles.rows.push(row);
            titles
                .texts
                .push(&one_line(&without_highlights(title.into())));
            titles.urls.push(&url);
        }
    }
}
