//! The text of a log's URLs, which is most of its graph. It stays where it was first put, and is
//! ordered by an index.

use std::cmp::Reverse;

use rayon::prelude::*;
use termsift_input::{strings::Strings, url};

/// One spelling of each URL, in the order of their keys.
#[derive(Debug, Clone)]
pub struct UrlTexts {
    /// Each with the place in it of its URLs, in order.
    parts: Vec<(Strings, Vec<u32>)>,
    /// How many URLs come before each part, and at last how many there are.
    starts: Vec<usize>,
}

impl UrlTexts {
    /// From every spelling, in buckets that follow the order of the keys. Takes https if it was
    /// seen, and otherwise the shortest.
    pub fn choose(buckets: Vec<Strings>) -> Self {
        let choose = |written: Strings| {
            let mut keyed: Vec<(u64, u32)> = written.iter().map(url::key).zip(0..).collect();
            keyed.sort_unstable_by_key(|&(key, _)| key);
            let preference = |&at: &u32| {
                let url = written.get(at as usize);
                (Reverse(url.starts_with("https:")), url.len(), url)
            };
            let best = |same: &[(u64, u32)]| match same {
                [(_, only)] => Some(*only),
                _ => same.iter().map(|&(_, at)| at).min_by_key(preference),
            };
            let places = keyed.chunk_by(|a, b| a.0 == b.0).filter_map(best).collect();
            (written, places)
        };
        Self::of_parts(buckets.into_par_iter().map(choose).collect())
    }

    pub fn in_order(urls: Strings) -> Self {
        let places = (0..urls.len() as u32).collect();
        Self::of_parts(vec![(urls, places)])
    }

    fn of_parts(parts: Vec<(Strings, Vec<u32>)>) -> Self {
        let mut starts = vec![0];
        parts
            .iter()
            .for_each(|(_, places)| starts.push(starts[starts.len() - 1] + places.len()));
        Self { parts, starts }
    }

    pub fn count(&self) -> usize {
        self.starts[self.parts.len()]
    }

    pub fn get(&self, index: usize) -> &str {
        self.from(index).next().unwrap_or_default()
    }

    /// The URLs from this one on.
    pub fn from(&self, index: usize) -> impl Iterator<Item = &str> {
        let first = self.starts.partition_point(|&start| start <= index) - 1;
        self.parts.iter().zip(&self.starts).skip(first).flat_map(
            move |((texts, places), &start)| {
                places[index.saturating_sub(start)..]
                    .iter()
                    .map(|&at| texts.get(at as usize))
            },
        )
    }
}

impl PartialEq for UrlTexts {
    fn eq(&self, other: &Self) -> bool {
        self.from(0).eq(other.from(0))
    }
}
