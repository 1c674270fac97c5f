//! Opens a table or a path on the cluster as the view `rows`, and counts what is read and what is
//! skipped.

use serde::Deserialize;
use serde_json::json;
use spark_connect_proto::{Read, Relation, ToDf, read, relation::RelType};
use termsift_input::limits::{Limits, exceeded};
use termsift_querylog::{
    FileReport, Header, MISSING, NO_QUERY, SkipReason, Tally, ambiguous_date,
    bots::{self, Removed},
};

use super::{
    session::{Session, relation},
    settings::Source,
};
use crate::{
    error::Result,
    options::{Method, Options, SparkFormat},
};

pub struct Opened {
    pub file: FileReport,
    /// How many distinct ones there are.
    pub queries: u64,
    pub bots: Removed,
}

/// Makes the views `rows` and `queries`, without the rows of bots under `auto`.
pub fn open(
    session: &mut Session,
    name: &str,
    options: &Options,
    limits: &Limits,
) -> Result<Opened> {
    session.use_utc()?;
    let (read_type, container) = match Source::parse(name)? {
        Source::Table(name) => {
            let table = read::NamedTable {
                unparsed_identifier: name.into(),
                ..Default::default()
            };
            (read::ReadType::NamedTable(table), "table")
        }
        Source::Path(path) => {
            let named = if path.to_lowercase().contains(".tsv") {
                SparkFormat::Tsv
            } else {
                SparkFormat::Parquet
            };
            // Spark's own CSV reader lets rows of the wrong width through, so TSV is read as lines.
            let (format, container) = match options.spark_format.unwrap_or(named) {
                SparkFormat::Tsv => ("text", "tsv"),
                SparkFormat::Parquet => ("parquet", "parquet"),
            };
            let files = read::DataSource {
                format: Some(format.into()),
                paths: vec![path.into()],
                ..Default::default()
            };
            (read::ReadType::DataSource(files), container)
        }
    };
    let source = relation(RelType::Read(Read {
        read_type: Some(read_type),
        is_streaming: false,
    }));
    let (header, cells) = if container == "tsv" {
        lines(session, source, options)?
    } else {
        table(session, source, options)?
    };
    session.set(json!({
        // Spark would otherwise answer from an older job's cache of the same plan.
        "run": uuid::Uuid::new_v4(),
        "missing": MISSING.join("\t").to_lowercase(),
        "no_query": NO_QUERY.join("\t"),
        "header": if container == "tsv" { header.query_and_url() } else { String::new() },
        "has_clicks": header.positions.clicks.is_some(),
        "date_order": options.reading().dates.order.map_or(json!(""), |order| json!(order)),
        "since": options.since.map_or("0001-01-01".into(), |day| day.to_string()),
        "until": options.until.map_or("9999-12-31".into(), |day| day.to_string()),
    }));
    session.view("cells", &format!("{cells} where :run is not null"))?;
    session.view("parsed", include_str!("sql/parsed.sql"))?;
    session.view("logged", include_str!("sql/rows.sql"))?;
    session.view("rows", "select *, false as is_bot from logged")?;
    let has_bots = options.method == Method::Auto && header.positions.user.is_some();
    let bots = if has_bots {
        remove_bots(session)?
    } else {
        Removed::default()
    };
    session
        .taking(12)
        .cache("queries", include_str!("sql/queries.sql"))?;
    let (tally, queries) = tally(session, limits)?;
    Ok(Opened {
        file: header.report(name, container, tally)?,
        queries,
        bots,
    })
}

fn remove_bots(session: &mut Session) -> Result<Removed> {
    #[derive(Deserialize)]
    struct Heavy {
        is_crowd: bool,
        users: usize,
        searches: f64,
    }
    session.set(json!({
        "crowds": bots::CROWDS.join("\t"),
        "least_searches": bots::LEAST_SEARCHES,
        "times_the_busy": bots::TIMES_THE_BUSY,
    }));
    session.cache("activity", include_str!("sql/activity.sql"))?;
    session.cache("heavy", include_str!("sql/heavy.sql"))?;
    let kinds: Vec<Heavy> =
        session.rows("select is_crowd, count(*) as users, sum(searches) as searches from heavy group by is_crowd")?;
    if !kinds.is_empty() {
        session.view("rows", include_str!("sql/without_bots.sql"))?;
    }
    let bots = kinds.into_iter().find(|heavy| !heavy.is_crowd);
    Ok(bots
        .map(|bots| Removed {
            users: bots.users,
            searches: bots.searches as u64,
        })
        .unwrap_or_default())
}

/// A select list with a column for each role.
fn roles(header: &Header, options: &Options, cell: impl Fn(usize) -> String) -> String {
    let at = header.positions;
    let date = at.date.filter(|_| options.reading().dates.is_set());
    let roles = [
        ("query", Some(at.query)),
        ("user", at.user),
        ("url", at.url),
        ("clicks", at.clicks),
        ("day", date),
        ("title", at.title),
    ];
    roles
        .map(|(role, at)| format!("{}::string as {role}", at.map_or("null".into(), &cell)))
        .join(", ")
}

/// Columns are renamed by their position, so that no name of the user's is ever part of a
/// statement.
fn table(session: &mut Session, source: Relation, options: &Options) -> Result<(Header, String)> {
    let names = session.column_names(source.clone())?;
    let column_names = (0..names.len()).map(|at| format!("c{at}")).collect();
    let header = Header::of_table(names, &options.reading().columns)?;
    session.name(
        "source",
        relation(RelType::ToDf(Box::new(ToDf {
            input: Some(Box::new(source)),
            column_names,
        }))),
    )?;
    let roles = roles(&header, options, |at| format!("c{at}"));
    Ok((
        header,
        format!("select false as is_misshapen, {roles} from source"),
    ))
}

fn lines(session: &mut Session, source: Relation, options: &Options) -> Result<(Header, String)> {
    #[derive(Deserialize)]
    struct Line {
        cells: Vec<String>,
    }
    let columns = options.reading().columns;
    session.name("source", source)?;
    // Exploding one array keeps Spark from splitting the line again for each cell.
    let split = r"select explode(array(split(value, '\t'))) as cells from source where value rlike '[^ \t]'";
    session.view("lines", split)?;
    session.set(json!({"names": columns.known_names()}));
    let start: Vec<Line> = session.rows(include_str!("sql/header.sql"))?;
    let header = Header::among(
        &start.into_iter().map(|line| line.cells).collect::<Vec<_>>(),
        &columns,
    )?;
    let roles = roles(&header, options, |at| format!("get(cells, {at})"));
    let width = header.width;
    let surplus = format!("array_join(slice(cells, {width} + 1, size(cells)), '')");
    let is_misshapen =
        format!("size(cells) <> {width} and (size(cells) < {width} or trim({surplus}) <> '')");
    Ok((
        header,
        format!("select {is_misshapen} as is_misshapen, {roles} from lines"),
    ))
}

fn tally(session: &mut Session, limits: &Limits) -> Result<(Tally, u64)> {
    #[derive(Deserialize)]
    struct Count {
        fault: Option<SkipReason>,
        queries: u64,
        rows: u64,
        longest: u64,
        has_ambiguous_date: bool,
    }
    let mut tally = Tally::default();
    let mut queries = 0;
    for count in session.rows::<Count>(include_str!("sql/tally.sql"))? {
        match count.fault {
            None if count.has_ambiguous_date => return Err(ambiguous_date("a date").into()),
            None if count.longest > limits.max_line.as_u64() => {
                return Err(exceeded("a row", limits.max_line, "--max-line").into());
            }
            None => queries = count.queries,
            // Each file of a folder has its own header.
            Some(SkipReason::RepeatedHeader) => continue,
            Some(reason) => tally.skip(reason, count.rows, &[]),
        }
        tally.rows += count.rows;
    }
    Ok((tally, queries))
}
