//! The statements that select a neighbourhood, in order. Each is a file in `sql/`, and makes the
//! view of its name.

use serde::Deserialize;
use serde_json::json;
use termsift_input::{limits::Limits, progress::Progress};
use termsift_querylog::{
    ClickGraph, LogReport, Selected,
    neighbourhood::{Neighbourhood, Query},
    ranking::{self, Clue, Scoring},
};

use super::{
    SparkSettings,
    session::Session,
    source::{self, Opened},
};
use crate::{
    error::{Error, Result},
    options::Options,
};

/// Scores are spread for this many steps, and then for as long as they reach new queries and there
/// is room for them.
const STEPS: usize = 4;
const MOST_STEPS: usize = 12;
/// How many edges the worker takes for each query of the neighbourhood, besides the few that every
/// query brings.
const EDGES_PER_QUERY: u64 = 10;

/// How many queries are sampled for each of the neighbourhood. Fewer give `auto` too rough a count
/// of words.
const SAMPLED_PER_QUERY: u64 = 3;

#[derive(Default, Deserialize)]
struct Census {
    users: u64,
    urls: u64,
    /// Queries that share a URL with another.
    linked: u64,
}

/// The graph of the queries nearest to the seeds in `options.spark_log`. Progress is in hundredths.
pub fn neighbourhood(
    settings: &SparkSettings,
    options: &Options,
    ranking: &ranking::Settings,
    limits: &Limits,
    progress: &Progress,
) -> Result<(ClickGraph, LogReport)> {
    settings.check(options)?;
    let name = options.spark_log.as_deref().unwrap_or_default();
    let size = u64::from(options.neighbourhood());
    progress.restart(100);
    let session = &mut Session::open(settings.spark_url.as_deref().unwrap_or_default(), progress)?;
    let Opened {
        file,
        queries,
        bots,
    } = source::open(session, name, options, limits).map_err(|error| error.within(name))?;
    let has_users = file
        .columns
        .as_ref()
        .is_some_and(|columns| columns.user.is_some());
    session.set(json!({
        "queries": queries,
        "damped": ranking.scoring == Scoring::Auto,
        "user_weight": if has_users { ranking.user_weight } else { 0.0 },
        "alpha": ranking.spreading.alpha(),
        "min_users": ranking.min_users,
        "neighbourhood": size,
        "budget": EDGES_PER_QUERY * size,
        "word_degree": 0.0,
        "least_hash": (i64::MAX as f64 * (1.0 - 2.0 * (SAMPLED_PER_QUERY * size) as f64 / queries as f64)) as i64,
    }));
    let census = build_graph(session)?;
    let unlinked_share = 1.0 - census.linked as f64 / queries as f64;
    let mut part = Neighbourhood {
        near: &[],
        sample: &[],
        queries,
        unlinked_share,
    };

    let follows_words = ranking.scoring == Scoring::Auto && !ranking.all_queries;
    let sample = if follows_words {
        session.rows(include_str!("sql/sample.sql"))?
    } else {
        Vec::new()
    };
    part.sample = &sample;
    if follows_words {
        let word_degree =
            ranking::word_degree(&part.graph(|_| Ok::<_, Error>(()), progress)?, progress)?;
        session.set(json!({"word_degree": word_degree}));
    }
    if ranking.all_queries {
        session
            .taking(24)
            .checkpoint("scores", include_str!("sql/popular.sql"))?;
    } else {
        spread(session, Clue::from_seeds(ranking), follows_words, size)?;
    }

    session
        .taking(3)
        .checkpoint("near", include_str!("sql/near.sql"))?;
    session
        .taking(5)
        .cache("around", include_str!("sql/around.sql"))?;
    session
        .taking(2)
        .cache("sent", include_str!("sql/sent.sql"))?;
    let near: Vec<Query> = session
        .taking(2)
        .rows(include_str!("sql/queries_out.sql"))?;
    part.near = &near;
    let graph = part.graph(
        |take| {
            session
                .taking(12)
                .stream(include_str!("sql/features_out.sql"), take)
        },
        progress,
    )?;
    let selected = Selected {
        queries: near.len() as u64,
        edges: (graph.users.nnz() + graph.urls.nnz()) as u64,
    };
    let Census { users, urls, .. } = census;
    let report = LogReport::of(
        vec![file],
        Vec::from_iter(bots.warning()),
        options.reading().dates,
    );
    Ok((
        graph,
        LogReport {
            users,
            queries,
            urls,
            unlinked_share,
            ..report
        }
        .with_neighbourhood(selected),
    ))
}

fn build_graph(session: &mut Session) -> Result<Census> {
    session
        .taking(22)
        .cache("edges", include_str!("sql/edges.sql"))?;
    session
        .taking(6)
        .cache("norms", include_str!("sql/norms.sql"))?;
    session
        .taking(9)
        .cache("links", include_str!("sql/links.sql"))?;
    session
        .taking(3)
        .cache("degrees", include_str!("sql/degrees.sql"))?;
    Ok(session
        .rows(include_str!("sql/census.sql"))?
        .pop()
        .unwrap_or_default())
}

/// Leaves the best queries in the view `scores`.
fn spread(
    session: &mut Session,
    mut clues: Vec<Clue>,
    follows_words: bool,
    size: u64,
) -> Result<()> {
    #[derive(Deserialize)]
    struct Leader {
        query: String,
        x: f64,
    }
    #[derive(Deserialize)]
    struct Reached {
        queries: u64,
    }
    session.set(json!({"clues": clues}));
    if follows_words {
        session.checkpoint("scores", include_str!("sql/prior.sql"))?;
        let leaders = session.rows(include_str!("sql/leaders.sql"))?;
        clues.extend(Clue::from_words(&Vec::from_iter(
            leaders.into_iter().map(|Leader { query, x }| (query, x)),
        )));
        session.set(json!({"clues": clues}));
    }
    session
        .taking(4)
        .checkpoint("prior", include_str!("sql/prior.sql"))?;
    session.view("scores", "select * from prior")?;
    let mut before = 0;
    for step in 1..=MOST_STEPS {
        session
            .taking(if step <= STEPS { 5 } else { 0 })
            .checkpoint("scores", include_str!("sql/spread.sql"))?;
        let reached = session
            .rows("select count(*) as queries from scores")?
            .pop()
            .map_or(0, |Reached { queries }| queries);
        if step >= STEPS && (reached == size || reached <= before) {
            break;
        }
        before = reached;
    }
    Ok(())
}
