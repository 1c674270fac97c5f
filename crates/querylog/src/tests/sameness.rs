//! The same clicks give the same ranking in every layout, container, encoding, row order and
//! compression, and on any number of threads.

use encoding_rs::{BIG5, GB18030, WINDOWS_1252};
use serde_json::{Value, json};
use termsift_input::strings::hash;
use termsift_rank::Spreading;

use super::{fixtures::*, *};
use crate::ranking::{Purpose, QueryRanking, Scoring, Settings, rank_queries};

const CHINESE: [&str; 8] = [
    "水稻",
    "防治方法",
    "小麥價格",
    "農藥的使用",
    "c++",
    "玉米",
    "\"有機\"",
    "2,4-D",
];
const WESTERN: [&str; 8] = [
    "rice",
    "café",
    "Café",
    "crème brûlée",
    "c++",
    "rider’s",
    "\"organic\"",
    "2,4-D; salt",
];

struct Random(u64);

impl Random {
    fn below(&mut self, end: usize) -> usize {
        self.0 = hash(self.0.to_le_bytes());
        self.0 as usize % end
    }
}

/// Rows of a user, a query and a URL.
fn simulate(random: &mut Random, words: [&str; 8], rows: usize) -> Table {
    let mut row = || {
        let first = random.below(8);
        let second = random.below(8);
        let page = random.below(3);
        let url = format!(
            "http://site{first}.example/{}/{}",
            "path".repeat(15),
            second / 2 + page
        );
        vec![
            format!("{:04}", random.below(rows / 3)),
            format!("{} {}", words[first], words[second]),
            url,
        ]
    };
    (0..rows).map(|_| row()).collect()
}

/// The rows under a header, if there is one, with `$u`, `$q`, `$p` and `$l` for user, query, query
/// with pluses and link.
fn lay_out(rows: &Table, header: &str, pattern: &str) -> Table {
    let cell = |row: &[String], pattern: &str| match pattern {
        "$u" => row[0].clone(),
        "$q" => row[1].clone(),
        "$p" => format!("[{}]", row[1].replace(' ', "+")),
        "$l" => row[2].clone(),
        text => text.into(),
    };
    table(header)
        .into_iter()
        .chain(
            rows.iter()
                .map(|row| pattern.split('|').map(|part| cell(row, part)).collect()),
        )
        .collect()
}

fn ubi(rows: &Table) -> Vec<Value> {
    let pair = |(row, id): (&Vec<String>, u32)| {
        let click = json!({"action_name": "click", "query_id": id, "event_attributes": {"object": {"object_id": row[2]}}});
        [
            click,
            json!({"query_id": id, "client_id": row[0], "user_query": row[1]}),
        ]
    };
    rows.iter().zip(0..).flat_map(pair).collect()
}

enum Form {
    Text(fn(&Table) -> String),
    Binary(fn(&Table) -> Vec<u8>),
}

fn plain(rows: &Table) -> Table {
    lay_out(rows, "url|query|user", "$l|$q|$u")
}

const WITH_USERS: &[Form] = &[
    Form::Text(|rows| tsv(&plain(rows))),
    Form::Text(|rows| csv(&plain(rows), b',')),
    Form::Text(|rows| csv(&plain(rows), b';')),
    Form::Text(|rows| csv(&plain(rows), b'\t')),
    Form::Text(|rows| json_lines(&objects(&plain(rows)))),
    Form::Text(|rows| serde_json::to_string_pretty(&objects(&plain(rows))).unwrap()),
    Form::Text(|rows| tsv(&lay_out(rows, "", "$u|$p|1 1|$l"))),
    Form::Text(|rows| tsv(&lay_out(rows, "", "00:00:01|$u|$p|1 1|$l"))),
    Form::Text(|rows| tsv(&lay_out(rows, "", "20111230000005|$u|$q|1|1|$l"))),
    Form::Text(|rows| {
        tsv(&lay_out(
            rows,
            "AnonID|Query|QueryTime|ItemRank|ClickURL",
            "$u|$q|2006-03-01|1|$l",
        ))
    }),
    Form::Text(|rows| json_lines(&ubi(rows))),
    Form::Binary(|rows| xlsx(&[&plain(rows)])),
    Form::Binary(|rows| parquet(&plain(rows))),
];

const WITHOUT_USERS: &[Form] = &[
    Form::Text(|rows| tsv(&lay_out(rows, "query|url", "$q|$l"))),
    Form::Text(|rows| tsv(&lay_out(rows, "", "1|$q|D1|$l"))),
    Form::Text(|rows| {
        csv(
            &lay_out(rows, "query|page|clicks|impressions", "$q|$l|1|9"),
            b',',
        )
    }),
];

fn write(form: &Form, rows: &Table, is_chinese: bool, random: &mut Random) -> Vec<u8> {
    let bytes = match (form, random.below(6)) {
        (Form::Binary(write), _) => write(rows),
        (Form::Text(write), 0) => write(rows).into(),
        (Form::Text(write), 1) => format!("\u{FEFF}{}", write(rows)).into(),
        (Form::Text(write), 2) => utf16(&write(rows), u16::to_le_bytes),
        (Form::Text(write), 3) => utf16(&write(rows), u16::to_be_bytes),
        (Form::Text(write), _) if !is_chinese => WINDOWS_1252.encode(&write(rows)).0.into(),
        (Form::Text(write), 4) => GB18030.encode(&write(rows)).0.into(),
        (Form::Text(write), _) => BIG5.encode(&write(rows)).0.into(),
    };
    match random.below(3) {
        0 => gzip(&bytes),
        1 => zstd::encode_all(&bytes[..], 1).unwrap(),
        _ => bytes,
    }
}

fn ranking(bytes: &[u8], seed: &str, threads: usize) -> QueryRanking {
    let settings = Settings {
        scoring: Scoring::Published,
        all_queries: false,
        seeds: &[seed.into()],
        negative_seeds: &[],
        accepted: &[],
        spreading: Spreading::default(),
        user_weight: 0.2,
        domain_queries: None,
        min_users: 3,
    };
    let rank = || {
        rank_queries(
            &log(bytes).0,
            &settings,
            Purpose::Mining,
            &Progress::default(),
        )
        .unwrap()
    };
    rayon::ThreadPoolBuilder::new()
        .num_threads(threads)
        .build()
        .unwrap()
        .install(rank)
}

#[test]
fn every_form_of_a_log_gives_the_same_ranking() {
    // The last log spans several blocks in each of its forms.
    for (seed, size) in (0..12).map(|seed| (seed, 150)).chain([(12, 8000)]) {
        let mut random = Random(seed);
        let is_chinese = seed % 2 == 0;
        let mut rows = simulate(
            &mut random,
            if is_chinese { CHINESE } else { WESTERN },
            size,
        );
        let query = rows[0][1].clone();
        for forms in [WITH_USERS, WITHOUT_USERS] {
            let expected = ranking(&write(&forms[0], &rows, is_chinese, &mut random), &query, 1);
            assert!(expected.queries.len() > 1);
            for (number, form) in forms.iter().enumerate() {
                rows.sort_by_cached_key(|_| random.below(usize::MAX));
                let found = ranking(
                    &write(form, &rows, is_chinese, &mut random),
                    &query,
                    1 + random.below(4),
                );
                assert!(
                    found == expected,
                    "seed {seed}, form {number} of {}",
                    forms.len()
                );
            }
        }
    }
}
