//! What a command shows: results as lines or as a table, and progress while a terminal is watching.

use std::{
    fmt,
    io::{self, BufWriter, IsTerminal, Write},
    time::Duration,
};

use indicatif::{ProgressBar, ProgressState, ProgressStyle};
use termsift_glossary::{Format, Terms, listing::ListedTerm};
use termsift_input::progress::Progress;
use unicode_width::UnicodeWidthStr;

use crate::{error::Result, options::Options};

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

/// Columns lined up under their headings. The second column, the text, is set left, and the others
/// right.
pub fn table<const N: usize>(
    out: &mut dyn Write,
    headings: [&str; N],
    rows: impl Iterator<Item = [String; N]>,
) -> io::Result<()> {
    let rows: Vec<[String; N]> = [headings.map(String::from)]
        .into_iter()
        .chain(rows)
        .collect();
    let widths: [usize; N] = std::array::from_fn(|column| {
        rows.iter()
            .map(|row| row[column].width())
            .max()
            .unwrap_or(0)
            .min(60)
    });
    for row in rows {
        let cells = row
            .iter()
            .zip(widths)
            .enumerate()
            .map(|(column, (cell, width))| {
                let padding = " ".repeat(width.saturating_sub(cell.width()));
                if column == 1 {
                    format!("{cell}{padding}")
                } else {
                    format!("{padding}{cell}")
                }
            });
        writeln!(out, "{}", cells.collect::<Vec<_>>().join("  ").trim_end())?;
    }
    Ok(())
}

/// Prints terms in a format; without one, as a table on a terminal and otherwise as TSV.
pub fn terms(terms: Vec<ListedTerm>, format: Option<Format>) -> Result<()> {
    if format.is_none() && io::stdout().is_terminal() {
        let has_searches = terms.iter().any(|listed| listed.term.searches.is_some());
        let headings = [
            "rank",
            "term",
            "score",
            "frequency",
            "pages",
            if has_searches { "searches" } else { "" },
        ];
        let rows = terms.into_iter().map(|ListedTerm { term, .. }| {
            let score = format!("{:.4}", term.score);
            let searches = term
                .searches
                .map(|searches| searches.to_string())
                .unwrap_or_default();
            [
                term.rank.to_string(),
                term.term,
                score,
                term.frequency.to_string(),
                term.pages.to_string(),
                searches,
            ]
        });
        return print(|out| table(out, headings, rows));
    }
    let exported = Terms::Ranked(terms).export(format.unwrap_or(Format::Tsv), "terms")?;
    if exported.left_out > 0 {
        warn(&[format!(
            "words left out, as this dictionary cannot match them: {}",
            exported.left_out
        )]);
    }
    print(|out| out.write_all(&exported.bytes))
}

pub fn warn(warnings: &[String]) {
    warnings
        .iter()
        .for_each(|warning| eprintln!("warning: {}", with_flags(warning)));
}

/// A message with options spelled as they are typed here: `base_url` becomes `--base-url`.
pub fn with_flags(message: &str) -> String {
    let command = <Options as clap::Args>::augment_args(clap::Command::new(""));
    let respell = |word: &str| {
        let name = word.trim_end_matches([' ', ',', ';']);
        let flag = command
            .get_arguments()
            .find(|flag| name.contains('_') && flag.get_id() == name);
        flag.and_then(clap::Arg::get_long)
            .map_or(word.into(), |long| {
                format!("--{long}{}", &word[name.len()..])
            })
    };
    message.split_inclusive(' ').map(respell).collect()
}

/// Runs `work`, with a line on a terminal that says how far it has come.
pub fn showing<T>(label: &str, progress: &Progress, work: impl FnOnce() -> T) -> T {
    progress.restart(0);
    let progress = progress.clone();
    let position = move |_: &ProgressState, line: &mut dyn fmt::Write| {
        if let (done, Some(total)) = progress.position() {
            _ = write!(line, " {}%", (100 * done / total).min(100));
        }
        if let Some(seconds) = progress.seconds_left() {
            _ = write!(line, ", about {seconds} s left");
        }
    };
    let style = ProgressStyle::with_template("{msg}{position}").expect("the template is valid");
    // The line is drawn only if standard error is a terminal, and is cleared when it is dropped.
    let line = ProgressBar::new_spinner()
        .with_style(style.with_key("position", position))
        .with_message(label.to_owned());
    line.enable_steady_tick(Duration::from_millis(200));
    work()
}
