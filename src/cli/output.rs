//! What a command shows: results as lines or as a table, and progress while a terminal is watching.

use std::{
    io::{self, BufWriter, IsTerminal, Write},
    sync::mpsc,
    thread,
    time::Duration,
};

use unicode_width::UnicodeWidthStr;

use crate::{
    error::Result,
    export::{Format, Terms, listing::ListedTerm},
    pipeline::Options,
    progress::Progress,
};

/// Writes to standard output. A reader that has seen enough, as `head` does, is no error.
pub fn print(write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
    let mut out = BufWriter::new(io::stdout().lock());
    match write(&mut out).and_then(|()| out.flush()) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => Err(error.into()),
        _ => Ok(()),
    }
}

pub fn json(out: &mut dyn Write, value: &impl serde::Serialize) -> io::Result<()> {
    serde_json::to_writer_pretty(&mut *out, value)?;
    writeln!(out)
}

/// Columns lined up under their headings. The second column, the text, is set left, and the others right.
pub fn table<const N: usize>(
    out: &mut dyn Write,
    headings: [&str; N],
    rows: impl Iterator<Item = [String; N]>,
) -> io::Result<()> {
    let rows: Vec<[String; N]> = [headings.map(String::from)].into_iter().chain(rows).collect();
    let widths: [usize; N] =
        std::array::from_fn(|column| rows.iter().map(|row| row[column].width()).max().unwrap_or(0).min(60));
    for row in rows {
        let cells = row.iter().zip(widths).enumerate().map(|(column, (cell, width))| {
            let padding = " ".repeat(width.saturating_sub(cell.width()));
            if column == 1 { format!("{cell}{padding}") } else { format!("{padding}{cell}") }
        });
        writeln!(out, "{}", cells.collect::<Vec<_>>().join("  ").trim_end())?;
    }
    Ok(())
}

/// Prints terms in a format; without one, as a table on a terminal and otherwise as TSV.
pub fn terms(terms: Vec<ListedTerm>, format: Option<Format>) -> Result<()> {
    if format.is_none() && io::stdout().is_terminal() {
        let has_searches = terms.iter().any(|listed| listed.term.searches.is_some());
        let headings = ["rank", "term", "score", "frequency", "pages", if has_searches { "searches" } else { "" }];
        let rows = terms.into_iter().map(|ListedTerm { term, .. }| {
            let score = format!("{:.4}", term.score);
            let searches = term.searches.map(|searches| searches.to_string()).unwrap_or_default();
            [term.rank.to_string(), term.term, score, term.frequency.to_string(), term.pages.to_string(), searches]
        });
        return print(|out| table(out, headings, rows));
    }
    let exported = Terms::Ranked(terms).export(format.unwrap_or(Format::Tsv), "terms")?;
    if exported.left_out > 0 {
        warn(&[format!("words left out, as this dictionary cannot match them: {}", exported.left_out)]);
    }
    print(|out| out.write_all(&exported.bytes))
}

pub fn warn(warnings: &[String]) {
    warnings.iter().for_each(|warning| eprintln!("warning: {}", with_flags(warning)));
}

/// A message with options spelled as they are typed here: `base_url` becomes `--base-url`.
pub fn with_flags(message: &str) -> String {
    let command = <Options as clap::Args>::augment_args(clap::Command::new(""));
    let respell = |word: &str| {
        let name = word.trim_end_matches([' ', ',', ';']);
        let flag = command.get_arguments().find(|flag| name.contains('_') && flag.get_id() == name);
        flag.and_then(clap::Arg::get_long).map_or(word.into(), |long| format!("--{long}{}", &word[name.len()..]))
    };
    message.split_inclusive(' ').map(respell).collect()
}

/// Runs `work`, with a line on a terminal that says how far it has come.
pub fn showing<T>(label: &str, progress: &Progress, work: impl FnOnce() -> T) -> T {
    progress.restart(0);
    if !io::stderr().is_terminal() {
        return work();
    }
    let (finished, watch) = mpsc::channel::<()>();
    thread::scope(|scope| {
        scope.spawn(move || {
            while watch.recv_timeout(Duration::from_millis(200)) == Err(mpsc::RecvTimeoutError::Timeout) {
                let (done, total) = progress.position();
                let share = total.map_or(String::new(), |total| format!(" {}%", (100 * done / total).min(100)));
                let left = progress.seconds_left().map_or(String::new(), |seconds| format!(", about {seconds} s left"));
                eprint!("\r\x1b[K{label}{share}{left}");
            }
            eprint!("\r\x1b[K");
        });
        let _finished = finished;
        work()
    })
}
