//! For the tests of readers: archives, and damage to files.

use std::{
    io::{Cursor, Write},
    time::Instant,
};

use flate2::{Compression, write::GzEncoder};
use proptest::{
    collection::vec,
    prelude::*,
    sample::{Index, select},
    test_runner::{Config, RngSeed, TestRunner},
};
use zip::{CompressionMethod, ZipWriter, write::SimpleFileOptions};

pub fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

pub fn zip(files: &[(&str, &[u8])]) -> Vec<u8> {
    let mut writer = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in files {
        let method = if bytes.len() < 1000 {
            CompressionMethod::Stored
        } else {
            CompressionMethod::Deflated
        };
        writer
            .start_file(
                *name,
                SimpleFileOptions::default().compression_method(method),
            )
            .unwrap();
        writer.write_all(bytes).unwrap();
    }
    writer.finish().unwrap().into_inner()
}

#[rustfmt::skip]
const SPLINTERS: &[&str] = &[
    "", "\n", "\r\n\r\n", "\t", " ", "-", "-\n", "_", "0", "1-9", "18446744073709551615", "<", "</div>", "<table>", "<h1>", "&#x",
    "\"", "\\", "{", "[", "]", "#", "```", "$", "𩽾", "。", "İ", "\u{3000}", "\u{ad}", "\0",
    ",", ";", "|", "}", ":", "\r", "\"\"", "+", "%", "\\u0000", "\\ud800", "\\n", "null", "query", "\u{feff}", "\u{200b}", "\u{301}", "¨",
    "<p>", "<li>", "<a href=x>", "</a>", "<!--", "<script>", "<title>", "<pre>", "<svg>", "<br>",
];

/// Calls `check` with the number of a sample, and that sample with a few parts removed, copied or
/// put in.
pub fn fuzz(samples: &[Vec<u8>], check: impl Fn(usize, &[u8]) + Send) {
    // Handing tiny inputs from thread to thread would take most of the time.
    rayon::ThreadPoolBuilder::new()
        .num_threads(1)
        .build()
        .unwrap()
        .install(move || mutate(samples, check));
}

fn mutate(samples: &[Vec<u8>], check: impl Fn(usize, &[u8])) {
    const CASES: u32 = 200;
    let splinter =
        prop_oneof![3 => select(SPLINTERS).prop_map(Vec::from), 1 => vec(any::<u8>(), 0..4)];
    let length = || prop_oneof![4 => Just(0), 3 => 0..12usize, 1 => 0..200usize];
    let cases = (
        0..samples.len(),
        vec((any::<[Index; 2]>(), length(), length(), splinter), 1..6),
    );
    let start = Instant::now();
    let seconds = std::env::var("FUZZ_SECONDS").map_or(0, |seconds| seconds.parse().unwrap());
    for seed in 1.. {
        let config = Config {
            cases: CASES,
            rng_seed: RngSeed::Fixed(seed),
            failure_persistence: None,
            ..Config::default()
        };
        let outcome = TestRunner::new(config).run(&cases, |(sample, edits)| {
            let mut bytes = samples[sample].clone();
            for (places, removed, copied, splinter) in edits {
                let [at, from] = places.map(|place| place.index(bytes.len() + 1));
                let inserted = [&splinter, &bytes[from..bytes.len().min(from + copied)]].concat();
                bytes.splice(at..bytes.len().min(at + removed), inserted);
            }
            let passed =
                std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| check(sample, &bytes)))
                    .is_ok();
            prop_assert!(passed, "seed {seed}: {:?}", String::from_utf8_lossy(&bytes));
            Ok(())
        });
        outcome.unwrap();
        if start.elapsed().as_secs() >= seconds {
            return println!("{} cases", seed * u64::from(CASES));
        }
    }
}
