//! Gathers rows from many threads into a click graph. Users and URLs become 64-bit hashes at once,
//! and are sorted in buckets at the end; each distinct query is kept once.

use std::sync::Mutex;

use rayon::prelude::*;
use termsift_input::{
    error::{Code, Result},
    progress::Progress,
    strings::{Interner, Strings, hash},
    url,
};
use termsift_language::fold::{fold_into, one_line};

use super::{
    bots::{self, click_key},
    edges::{BUCKET_BITS, BUCKETS, Edge, Edges, bucket_of, lock, take},
    graph::ClickGraph,
    titles::{self, Titles, page_name},
    url_texts::UrlTexts,
};

/// One search. `user` is a hash; a row with neither a `url` nor a `title` is a search without a
/// click.
#[derive(Default)]
pub struct Row<'a> {
    pub user: Option<u64>,
    pub query: &'a str,
    pub url: &'a str,
    pub title: &'a str,
    pub count: u32,
}

#[derive(Default)]
struct WrittenQueries {
    forms: Interner,
    counts: Vec<u32>,
}

#[derive(Default)]
struct Bucket {
    queries: Mutex<WrittenQueries>,
    written_urls: Mutex<Interner>,
}

pub struct Builder {
    buckets: Vec<Bucket>,
    users: Edges,
    urls: Edges,
    /// Who clicked what, by `click_key`. It is needed only until the bots are known.
    clicks: Edges,
    titles: titles::Collector,
    keep: Keep,
}

/// The parts of a graph that cost much memory, and that not every job needs.
#[derive(Debug, Clone, Copy, Default)]
pub struct Keep {
    /// The text of URLs, without which no page can be fetched or supplied.
    pub urls: bool,
    /// What bots clicked, without which `auto` cannot leave it out.
    pub bots: bool,
}

impl Keep {
    pub const ALL: Self = Self {
        urls: true,
        bots: true,
    };
}

/// One thread's rows, sorted by bucket so that each lock is taken once for many of them.
pub struct Batch<'a> {
    builder: &'a Builder,
    queries: Strings,
    urls: Strings,
    buckets: Vec<BatchBucket>,
}

#[derive(Default)]
struct BatchBucket {
    queries: Vec<Edge>,
    users: Vec<Edge>,
    urls: Vec<Edge>,
    clicks: Vec<Edge>,
    written_urls: Vec<(u64, u32)>,
}

impl Batch<'_> {
    #[inline]
    pub fn push(&mut self, row: Row) {
        let searches = row.count;
        self.link(row, searches);
    }

    /// Adds a row's edges, but counts it as this many searches.
    pub fn link(&mut self, row: Row, searches: u32) {
        let edge = |key| Edge {
            key,
            query: self.queries.len() as u32,
            count: row.count,
        };
        let query = Edge {
            count: searches,
            ..edge(hash(row.query))
        };
        self.buckets[bucket_of(query.key)].queries.push(query);
        if let Some(user) = row.user {
            self.buckets[bucket_of(user)].users.push(edge(user));
        }
        let page = &*page_name(row.url, row.title);
        if !page.is_empty() {
            let key = url::key(page);
            if let Some(user) = row.user.filter(|_| self.builder.keep.bots) {
                self.buckets[bucket_of(user)]
                    .clicks
                    .push(edge(click_key(user, key)));
            }
            if !row.title.is_empty() {
                self.builder.titles.add(key, row.url, row.title);
            }
            let bucket = &mut self.buckets[bucket_of(key)];
            bucket.urls.push(edge(key));
            if self.builder.keep.urls {
                bucket
                    .written_urls
                    .push((hash(page), self.urls.len() as u32));
                self.urls.push(page);
            }
        }
        self.queries.push(row.query);
        if self.queries.len() == 1 << 13
            || self.queries.joined().len() + self.urls.joined().len() > 8 << 20
        {
            self.flush();
        }
    }

    fn flush(&mut self) {
        // Threads start at different buckets, so that they seldom wait for each other.
        let first =
            rayon::current_thread_index().unwrap_or(0) * BUCKETS / rayon::current_num_threads();
        let order = (0..BUCKETS).map(|step| (first + step) % BUCKETS);
        let mut form_of = vec![0; self.queries.len()];
        for index in order.clone() {
            let shared = &mut *lock(&self.builder.buckets[index].queries);
            shared
                .forms
                .warm(self.buckets[index].queries.iter().map(|edge| edge.key));
            for edge in self.buckets[index].queries.drain(..) {
                let form = shared
                    .forms
                    .intern_hashed(edge.key, || self.queries.get(edge.query as usize));
                match shared.counts.get_mut(form as usize) {
                    Some(count) => *count = count.saturating_add(edge.count),
                    None => shared.counts.push(edge.count),
                }
                form_of[edge.query as usize] = form << BUCKET_BITS | index as u32;
            }
        }
        let resolve = |edge: Edge| Edge {
            query: form_of[edge.query as usize],
            ..edge
        };
        for index in order {
            let own = &mut self.buckets[index];
            let shared = &self.builder.buckets[index];
            self.builder
                .users
                .extend(index, own.users.drain(..).map(resolve));
            self.builder
                .urls
                .extend(index, own.urls.drain(..).map(resolve));
            self.builder
                .clicks
                .extend(index, own.clicks.drain(..).map(resolve));
            if own.written_urls.is_empty() {
                continue;
            }
            let mut written = lock(&shared.written_urls);
            written.warm(own.written_urls.iter().map(|&(hash, _)| hash));
            own.written_urls.drain(..).for_each(|(hash, at)| {
                _ = written.intern_hashed(hash, || self.urls.get(at as usize))
            });
        }
        self.queries.clear();
        self.urls.clear();
    }
}

impl Drop for Batch<'_> {
    fn drop(&mut self) {
        self.flush();
    }
}

impl Builder {
    pub fn new(keep: Keep) -> Self {
        let buckets = (0..BUCKETS).map(|_| Bucket::default()).collect();
        let [users, urls, clicks] = <[Edges; 3]>::default();
        Self {
            buckets,
            users,
            urls,
            clicks,
            titles: titles::Collector::default(),
            keep,
        }
    }

    /// A batch hands its rows over as it fills, and when it is dropped.
    pub fn batch(&self) -> Batch<'_> {
        let buckets = (0..BUCKETS).map(|_| BatchBucket::default()).collect();
        Batch {
            builder: self,
            queries: Strings::default(),
            urls: Strings::default(),
            buckets,
        }
    }

    pub fn finish(self, progress: &Progress) -> Result<ClickGraph> {
        if self.users.count() + self.urls.count() > 1 << 30 {
            return Err(Code::LimitExceeded.because(
                "a graph holds at most a billion edges; narrow the log by date, or use Spark",
            ));
        }
        let written_urls = self
            .buckets
            .iter()
            .map(|bucket| take(&bucket.written_urls).into_strings());
        let url_texts = self
            .keep
            .urls
            .then(|| UrlTexts::choose(written_urls.collect()));
        let written = self.buckets.iter().map(|bucket| take(&bucket.queries));
        let queries = Queries::merge(
            written
                .map(|written| (written.forms.into_strings(), written.counts))
                .collect(),
        );
        let query_of = |form: u32| queries.of_form[form as usize];
        let count = queries.keys.len();
        let mut bots = bots::Finder::default();
        let mut see_user = |row, edges: &[Edge]| bots.see_user(row, edges);
        let users = self.users.into_links(
            count,
            query_of,
            self.keep.bots.then_some(&mut see_user),
            progress,
        )?;
        if self.keep.bots {
            bots.choose(&users, self.clicks, query_of);
        }
        let has_titles = !self.titles.is_empty();
        let looks_at_urls = has_titles || bots.has_clicks();
        let mut titles = Titles::default();
        let mut see_url = |row, edges: &[Edge]| {
            bots.see_url(row, edges);
            if has_titles {
                self.titles.move_to(&mut titles, edges[0].key, row);
            }
        };
        let urls = self.urls.into_links(
            count,
            query_of,
            looks_at_urls.then_some(&mut see_url),
            progress,
        )?;
        Ok(ClickGraph {
            queries: queries.texts,
            query_keys: queries.keys,
            searches: queries.searches,
            users,
            urls,
            url_texts,
            titles,
            bots: bots.finish(),
            whole: None,
        })
    }
}

/// Written forms merged by their fold.
struct Queries {
    texts: Strings,
    keys: Vec<u64>,
    searches: Vec<u32>,
    of_form: Vec<u32>,
}

impl Queries {
    fn merge(buckets: Vec<(Strings, Vec<u32>)>) -> Self {
        let text = |form: u32| {
            buckets[form as usize % BUCKETS]
                .0
                .get(form as usize >> BUCKET_BITS)
        };
        let mut forms = vec![Edge::default(); buckets.iter().map(|(texts, _)| texts.len()).sum()];
        let mut rest = &mut forms[..];
        let parts: Vec<_> = buckets
            .iter()
            .map_while(|(texts, _)| rest.split_off_mut(..texts.len()))
            .collect();
        parts.into_par_iter().zip(&buckets).enumerate().for_each(
            |(bucket, (part, (texts, counts)))| {
                let mut folded = String::new();
                for (((edge, text), &count), form) in
                    part.iter_mut().zip(texts.iter()).zip(counts).zip(0u32..)
                {
                    fold_into(text, &mut folded);
                    *edge = Edge {
                        key: hash(&folded),
                        query: form << BUCKET_BITS | bucket as u32,
                        count,
                    };
                }
            },
        );
        forms.par_sort_unstable_by_key(|form| form.key);

        let widest = buckets
            .iter()
            .map(|(texts, _)| texts.len())
            .max()
            .unwrap_or(0);
        let mut of_form = vec![0; widest << BUCKET_BITS];
        let mut keys = Vec::with_capacity(forms.len());
        let mut searches = Vec::with_capacity(forms.len());
        let mut commonest = Vec::with_capacity(forms.len());
        for same in forms.chunk_by(|a, b| a.key == b.key) {
            same.iter()
                .for_each(|form| of_form[form.query as usize] = keys.len() as u32);
            let order = |a: &&Edge, b: &&Edge| {
                b.count
                    .cmp(&a.count)
                    .then_with(|| text(a.query).cmp(text(b.query)))
            };
            commonest.extend(same.iter().min_by(order).map(|form| form.query));
            searches.push(
                same.iter()
                    .fold(0u32, |sum, form| sum.saturating_add(form.count)),
            );
            keys.push(same[0].key);
        }
        drop(forms);
        let shown = commonest.par_chunks(1 << 14).map(|forms| {
            let mut texts = Strings::default();
            for text in forms.iter().map(|&form| text(form)) {
                let is_tidy =
                    !text.contains(|c: char| c != ' ' && (c.is_whitespace() || c.is_control()));
                if is_tidy && !text.contains("  ") {
                    texts.push(text)
                } else {
                    texts.push(&one_line(text))
                }
            }
            texts
        });
        let shown = shown.collect();
        drop(buckets);
        Self {
            texts: Strings::concat(shown),
            keys,
            searches,
            of_form,
        }
    }
}
