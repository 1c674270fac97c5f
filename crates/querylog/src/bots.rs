//! Users who search far more than people do: crawlers, monitors and scripts. The graph holds their
//! rows like any others, as the published method needs, and also records what they added, so that
//! `auto` can take it out again.

use hashbrown::HashMap;
use termsift_input::strings::hash;
use termsift_rank::Links;

use super::{
    edges::{Edge, Edges, bucket_of},
    graph::{Bots, ClickGraph, Clicks},
};

/// A heavy user has more searches than this, and more than `TIMES_THE_BUSY` times those of the user
/// whom nine in ten do not exceed.
pub const LEAST_SEARCHES: f32 = 500.0;
pub const TIMES_THE_BUSY: f32 = 50.0;
/// The ids that sites give to everyone who is not signed in. Such a heavy user is a crowd, whose
/// clicks are real.
pub const CROWDS: [&str; 5] = [
    "0",
    "-1",
    "guest",
    "Guest",
    "00000000-0000-0000-0000-000000000000",
];

/// What was taken out of a graph.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Removed {
    pub users: usize,
    pub searches: u64,
}

impl Removed {
    pub fn warning(self) -> Option<String> {
        let Self { users, searches } = self;
        (users > 0).then(|| {
            format!(
                "users left out as bots, since they search far more than others: {users}, with {searches} searches. If \
                 such an id stands for many people, read the log with the option columns set to user="
            )
        })
    }
}

/// The key of a click in the list of who clicked what: half of the user's hash, and half of the
/// URL's. Halves keep the list small, at the price that one person in four billion is taken for a
/// given bot.
pub fn click_key(user: u64, url: u64) -> u64 {
    user >> 32 << 32 | url >> 32
}

/// The rows of the heavy users, ascending.
fn heavy_users(users: &Links) -> Vec<u32> {
    let searches = |row: &[u32]| {
        users.data()[row[0] as usize..row[1] as usize]
            .iter()
            .sum::<f32>()
    };
    let rows = || users.indptr().into_raw_storage().windows(2).map(searches);
    if !rows().any(|searches| searches > LEAST_SEARCHES) {
        return Vec::new();
    }
    let mut all: Vec<f32> = rows().collect();
    let place = (all.len() - 1) * 9 / 10;
    let (_, busy, _) = all.select_nth_unstable_by(place, f32::total_cmp);
    let most = LEAST_SEARCHES.max(TIMES_THE_BUSY * *busy);
    rows()
        .zip(0..)
        .filter(|&(searches, _)| searches > most)
        .map(|(_, row)| row)
        .collect()
}

/// Finds the bots and their clicks while a graph is built, which is the last time that users'
/// hashes are at hand.
#[derive(Default)]
pub struct Finder {
    /// The hashes of the users that may prove heavy, by their rows.
    suspects: HashMap<u32, u64>,
    /// The queries and counts of bots' clicks, by the high half of the URL's hash.
    clicks: HashMap<u32, Vec<(u32, u32)>>,
    bots: Bots,
}

impl Finder {
    pub fn see_user(&mut self, row: u32, edges: &[Edge]) {
        if edges.iter().map(|edge| edge.count as f32).sum::<f32>() > LEAST_SEARCHES {
            self.suspects.insert(row, edges[0].key);
        }
    }

    /// Once every user has been seen. `clicks` has an edge for each click, under its `click_key`.
    pub fn choose(&mut self, users: &Links, clicks: Edges, query_of: impl Fn(u32) -> u32) {
        let crowds = CROWDS.map(hash);
        self.bots.users = heavy_users(users);
        self.bots.users.retain(|row| {
            self.suspects
                .get(row)
                .is_some_and(|user| !crowds.contains(user))
        });
        let mut halves: Vec<u64> = self
            .bots
            .users
            .iter()
            .map(|row| self.suspects[row] >> 32)
            .collect();
        halves.sort_unstable();
        for same_bucket in halves.chunk_by(|a, b| bucket_of(a << 32) == bucket_of(b << 32)) {
            for edge in clicks.take_bucket(bucket_of(same_bucket[0] << 32), &query_of) {
                if same_bucket.binary_search(&(edge.key >> 32)).is_ok() {
                    self.clicks
                        .entry(edge.key as u32)
                        .or_default()
                        .push((edge.query, edge.count));
                }
            }
        }
    }

    pub fn has_clicks(&self) -> bool {
        !self.clicks.is_empty()
    }

    pub fn see_url(&mut self, row: u32, edges: &[Edge]) {
        for &(query, count) in self
            .clicks
            .get(&((edges[0].key >> 32) as u32))
            .into_iter()
            .flatten()
        {
            if edges
                .binary_search_by_key(&query, |edge| edge.query)
                .is_ok()
            {
                self.bots.clicks.push(Clicks {
                    url: row,
                    query,
                    count,
                });
            }
        }
    }

    pub fn finish(mut self) -> Bots {
        self.bots.clicks.sort_unstable();
        self.bots
    }
}

impl ClickGraph {
    /// Leaves the graph that the log would give without the bots' rows, and with crowds as searches
    /// without a user.
    pub fn remove_bots(&mut self) -> Removed {
        // A neighbourhood comes without them, and has too few of each user's searches to judge by.
        let heavy = if self.whole.is_some() {
            Vec::new()
        } else {
            heavy_users(&self.users)
        };
        if heavy.is_empty() {
            return Removed::default();
        }
        let Bots {
            users: bots,
            clicks,
        } = std::mem::take(&mut self.bots);
        let mut removed = Removed {
            users: bots.len(),
            searches: 0,
        };
        for row in heavy {
            let is_bot = bots.binary_search(&row).is_ok();
            let Some(mut searched) = self.users.outer_view_mut(row as usize) else {
                continue;
            };
            for (query, count) in searched.iter_mut() {
                if is_bot {
                    self.searches[query] = self.searches[query].saturating_sub(*count as u32);
                    removed.searches += *count as u64;
                }
                *count = 0.0;
            }
        }
        for Clicks { url, query, count } in clicks {
            if let Some(all) = self.urls.get_mut(url as usize, query as usize) {
                *all -= count as f32;
            }
        }
        self.drop_what_is_empty();
        removed
    }

    /// Drops the queries without a search and the edges without a count. Users and URLs keep their
    /// rows.
    fn drop_what_is_empty(&mut self) {
        let kept: Vec<usize> = (0..self.searches.len())
            .filter(|&query| self.searches[query] > 0)
            .collect();
        let mut renumbered = vec![None; self.searches.len()];
        kept.iter()
            .zip(0u32..)
            .for_each(|(&old, new)| renumbered[old] = Some(new));
        self.queries = kept.iter().map(|&query| self.queries.get(query)).collect();
        self.query_keys = kept.iter().map(|&query| self.query_keys[query]).collect();
        self.searches.retain(|&searches| searches > 0);
        for links in [&mut self.users, &mut self.urls] {
            let (mut starts, mut queries, mut counts) =
                std::mem::replace(links, Links::zero((0, 0))).into_raw_storage();
            let mut from = 0;
            let mut to = 0;
            for end in &mut starts[1..] {
                for at in std::mem::replace(&mut from, *end as usize)..*end as usize {
                    if let Some(query) =
                        renumbered[queries[at] as usize].filter(|_| counts[at] > 0.0)
                    {
                        (queries[to], counts[to]) = (query, counts[at]);
                        to += 1;
                    }
                }
                *end = to as u32;
            }
            queries.truncate(to);
            counts.truncate(to);
            *links = Links::new((starts.len() - 1, kept.len()), starts, queries, counts);
        }
    }
}
