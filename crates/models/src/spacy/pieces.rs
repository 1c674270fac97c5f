//! Cuts texts into the pieces that are parsed on their own, and groups them into batches of work.
//! Both have a bounded size, which bounds the working memory and keeps the time linear in the text.

/// A longer line is cut. Few paragraphs are as long.
const PIECE_BYTES: usize = 8 << 10;
/// Enough for the matrix products to pay, and little enough for the activations to stay in the
/// cache.
const BATCH_BYTES: usize = 16 << 10;

/// A line, or a part of a long one.
pub struct Piece<'a> {
    /// The index of the text that it comes from.
    pub source: usize,
    /// Where it starts in that text.
    pub offset: usize,
    pub text: &'a str,
}

#[derive(Default)]
pub struct Batch<'a> {
    pub pieces: Vec<Piece<'a>>,
    /// The bytes that the batch stands for, with those of blank lines, which have no piece.
    pub bytes: usize,
}

pub fn batches<'a>(texts: &[&'a str]) -> Vec<Batch<'a>> {
    let mut batches = Vec::new();
    let mut batch = Batch::default();
    for (source, whole) in texts.iter().enumerate() {
        let mut offset = 0;
        for text in whole.split_inclusive('\n').flat_map(cut_line) {
            if !text.trim().is_empty() {
                batch.pieces.push(Piece {
                    source,
                    offset,
                    text: text.trim_end(),
                });
            }
            offset += text.len();
            batch.bytes += text.len();
            if batch.bytes >= BATCH_BYTES {
                batches.push(std::mem::take(&mut batch));
            }
        }
    }
    batches.push(batch);
    batches
}

fn cut_line(mut rest: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let end = if rest.len() <= PIECE_BYTES {
            rest.len()
        } else {
            best_cut(rest)
        };
        let piece;
        (piece, rest) = rest.split_at(end);
        (end > 0).then_some(piece)
    })
}

/// The end of the last sentence in the second half of the allowed length, or else of the last
/// clause or word.
fn best_cut(line: &str) -> usize {
    const ENDINGS: [&[&str]; 3] = [
        &["。", "！", "？", ". ", "! ", "? "],
        &["；", "，", "; ", ", "],
        &[" ", "\t", "、"],
    ];
    let start = line.floor_char_boundary(PIECE_BYTES / 2);
    let end = line.floor_char_boundary(PIECE_BYTES);
    let after = |ending: &&str| {
        line[start..end]
            .rfind(ending)
            .map(|at| start + at + ending.len())
    };
    ENDINGS
        .iter()
        .find_map(|endings| endings.iter().filter_map(after).max())
        .unwrap_or(end)
}

/// The runs of `text` between white space, each with its offset.
pub fn runs(text: &str) -> impl Iterator<Item = (usize, &str)> {
    text.split_whitespace()
        .map(move |run| (run.as_ptr().addr() - text.as_ptr().addr(), run))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn blank_lines_have_no_piece_but_their_bytes_count() {
        let batches = batches(&["a b\r\n\n \n价格", "", "c"]);
        let pieces: Vec<_> = batches[0]
            .pieces
            .iter()
            .map(|piece| (piece.source, piece.offset, piece.text))
            .collect();
        assert_eq!(pieces, [(0, 0, "a b"), (0, 8, "价格"), (2, 0, "c")]);
        assert_eq!(batches[0].bytes, 15);
    }

    #[test]
    fn a_long_line_is_cut_after_a_sentence_rather_than_a_clause() {
        let line = "价格上升，需求下降。".repeat(1000);
        assert!(cut_line(&line).count() > 1);
        assert!(cut_line(&line).all(|piece| piece.ends_with('。')));
    }

    #[test]
    fn a_line_without_punctuation_is_cut_into_bounded_pieces_and_loses_nothing() {
        let line = "价".repeat(20_000);
        assert!(cut_line(&line).all(|piece| piece.len() <= PIECE_BYTES));
        assert_eq!(cut_line(&line).collect::<String>(), line);
    }
}
