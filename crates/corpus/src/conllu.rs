//! CoNLL-U: the text is rebuilt, a sentence a line, and each word of the parse is given its place
//! in that text.

use std::{mem, ops::Range};

use termsift_language::dependency::{ParsedSentence, ParsedWord};

use super::{
    Document,
    wrap::{is_unspaced, needs_space},
};

/// Up to DEPREL. CoNLL-X files often stop there.
const COLUMNS: usize = 8;
/// Reading stops once malformed sentences outnumber sound ones by this many.
const PATIENCE: usize = 1000;

pub fn is_conllu(start: &str) -> bool {
    let first = start
        .lines()
        .find(|line| !line.trim().is_empty() && !line.starts_with('#'));
    first
        .and_then(Row::parse)
        .is_some_and(|row| row.first == 1 && row.head.is_none_or(|head| head < 1000))
}

struct Row<'a> {
    first: usize,
    /// The last word of a multiword token, such as 3 in `2-3`.
    last: Option<usize>,
    head: Option<usize>,
    cells: Vec<&'a str>,
}

impl<'a> Row<'a> {
    fn parse(line: &'a str) -> Option<Self> {
        let cells: Vec<&str> = line.split('\t').collect();
        if !(COLUMNS..=COLUMNS + 2).contains(&cells.len()) || cells[1].is_empty() {
            return None;
        }
        let (first, last) = match cells[0].split_once('-') {
            Some((first, last)) => (first.parse().ok()?, Some(last.parse().ok()?)),
            None => (cells[0].parse().ok()?, None),
        };
        let head = if cells[6] == "_" {
            None
        } else {
            Some(cells[6].parse().ok()?)
        };
        Some(Self {
            first,
            last,
            head,
            cells,
        })
    }

    fn form(&self) -> &'a str {
        self.cells[1]
    }

    fn is_glued(&self) -> bool {
        self.cells
            .get(9)
            .is_some_and(|misc| misc.split('|').any(|note| note == "SpaceAfter=No"))
    }

    fn word(&self, span: Range<usize>) -> ParsedWord {
        let cell = |index: usize| {
            if self.cells[index] == "_" {
                String::new()
            } else {
                self.cells[index].to_owned()
            }
        };
        let head = self.head.and_then(|head| head.checked_sub(1));
        ParsedWord {
            span,
            upos: cell(3),
            xpos: cell(4),
            head,
            relation: cell(7),
        }
    }
}

/// The documents of a file, split at `# newdoc`, and `name:line` for each sentence that is
/// malformed.
pub fn documents(name: &str, conllu: &str) -> Vec<Result<Document, String>> {
    let marks_spaces = conllu.contains("SpaceAfter=No");
    let mut documents = Vec::new();
    let mut document = Document::new(name, "", String::new());
    // The sentence so far, which is `None` once a row of it is malformed, and its `# text`.
    let mut rows = Some(Vec::new());
    let mut written = None;
    let mut patience = PATIENCE;
    for (line, number) in conllu.lines().chain(["", "# newdoc"]).zip(1..) {
        let comment = line
            .strip_prefix('#')
            .map(|comment| comment.split_once('=').unwrap_or((comment, "")));
        if comment.is_none() && !line.trim().is_empty() {
            // An empty node, such as 8.1, stands for a word that is not in the text.
            if !line.split('\t').next().is_some_and(|id| id.contains('.')) {
                match (&mut rows, Row::parse(line)) {
                    (Some(rows), Some(row)) => rows.push(row),
                    _ => rows = None,
                }
            }
            continue;
        }
        if rows.as_ref().is_none_or(|rows| !rows.is_empty()) {
            let rows = rows.replace(Vec::new());
            let written = written.take();
            match rows.and_then(|rows| sentence(&rows, written, marks_spaces, &mut document.text)) {
                Some(words) => {
                    patience += 1;
                    document.parse.get_or_insert_default().push(words);
                }
                None if patience == 0 => break,
                None => {
                    patience -= 1;
                    documents.push(Err(format!("{name}:{}", number - 1)));
                }
            }
        }
        match comment.map(|(key, value)| (key.trim(), value.trim())) {
            Some(("text", text)) => written = Some(text),
            Some(("newdoc" | "newdoc id", id)) => {
                let source = if id.is_empty() {
                    format!("{name}:{number}")
                } else {
                    id.to_owned()
                };
                let done = mem::replace(&mut document, Document::new(source, "", String::new()));
                documents.extend(done.parse.is_some().then_some(Ok(done)));
            }
            _ => {}
        }
    }
    documents
}

/// Appends the sentence to `text`. `None` if its words are not numbered in order or a head is not
/// among them.
fn sentence(
    rows: &[Row],
    written: Option<&str>,
    marks_spaces: bool,
    text: &mut String,
) -> Option<ParsedSentence> {
    let words: Vec<&Row> = rows.iter().filter(|row| row.last.is_none()).collect();
    let is_sound = |(row, id): (&&Row, usize)| {
        row.first == id
            && row
                .head
                .is_none_or(|head| head <= words.len() && head != id)
    };
    if !words.iter().zip(1..).all(is_sound) {
        return None;
    }
    // Each token as it is written, with the words that it stands for.
    let mut tokens: Vec<(&Row, &[&Row])> = Vec::new();
    let mut covered = 0;
    for row in rows {
        if row.first == covered + 1 {
            let last = row.last.unwrap_or(row.first).max(row.first);
            tokens.push((row, words.get(covered..last)?));
            covered = last;
        }
    }
    let forms = || tokens.iter().map(|(token, _)| token.form());
    // Tools that are given segmented Chinese write it back with a space after every word.
    let is_segmented = |line: &str| {
        line.contains(is_unspaced)
            && tokens.iter().all(|(token, _)| !token.is_glued())
            && line.split_whitespace().eq(forms())
    };
    let written = written.filter(|line| !is_segmented(line));
    let (line, starts) = written
        .and_then(|line| Some((line.to_owned(), align(line, forms())?)))
        .or_else(|| {
            let line = spell(tokens.iter().map(|(token, _)| *token), marks_spaces);
            align(&line, forms()).map(|starts| (line, starts))
        })?;
    if !text.is_empty() {
        text.push('\n');
    }
    let mut sentence = Vec::with_capacity(words.len());
    for ((token, words), start) in tokens.iter().zip(starts) {
        let whole = text.len() + start..text.len() + start + token.form().trim().len();
        // "don't" is cut into "do" and "n't". The words of "du" (de, le) are not in the text, so
        // the first takes the whole token and the others are empty.
        let cuts = align(token.form().trim(), words.iter().map(|word| word.form()));
        sentence.extend(words.iter().enumerate().map(|(index, word)| match &cuts {
            Some(cuts) => word.word(
                whole.start + cuts[index]..whole.start + cuts[index] + word.form().trim().len(),
            ),
            None => word.word(if index == 0 {
                whole.clone()
            } else {
                whole.end..whole.end
            }),
        }));
    }
    text.push_str(&line);
    Some(sentence)
}

/// Where each form starts in `line`, if the line is those forms and white space.
fn align<'a>(line: &str, forms: impl Iterator<Item = &'a str>) -> Option<Vec<usize>> {
    let mut rest = line;
    let place = |form: &str| {
        let from = rest.trim_start();
        rest = from.strip_prefix(form.trim())?;
        Some(line.len() - from.len())
    };
    forms.map(place).collect()
}

/// The text of a sentence that came without one. A file with no `SpaceAfter` is spaced as its
/// script would be.
fn spell<'a>(tokens: impl Iterator<Item = &'a Row<'a>>, marks_spaces: bool) -> String {
    let mut line = String::new();
    let mut glued = true;
    for token in tokens {
        let form = token.form().trim();
        let clings = matches!(
            form,
            "," | "." | ";" | ":" | "!" | "?" | ")" | "]" | "%" | "-" | "'s" | "n't"
        );
        if !glued && needs_space(&line, form) && (marks_spaces || !clings) {
            line.push(' ');
        }
        line.push_str(form);
        glued = token.is_glued() || (!marks_spaces && matches!(form, "(" | "[" | "-"));
    }
    line
}
