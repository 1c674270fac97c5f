//! Writes parses as CoNLL-U, with the parser's own labels.

use std::io;

use termsift_language::dependency::ParsedSentence;

/// Writes the sentences of `text`. The first sentence of each line is marked `# newpar`; a blank
/// line leaves no trace.
pub fn write_conllu(
    text: &str,
    sentences: &[ParsedSentence],
    out: &mut impl io::Write,
) -> io::Result<()> {
    let mut previous_end = None;
    for sentence in sentences {
        let (Some(first), Some(last)) = (sentence.first(), sentence.last()) else {
            continue;
        };
        if previous_end.is_none_or(|end| text[end..first.span.start].contains('\n')) {
            writeln!(out, "# newpar")?;
        }
        previous_end = Some(last.span.end);
        let runs: Vec<_> = text[first.span.start..last.span.end]
            .split_whitespace()
            .collect();
        writeln!(out, "# text = {}", runs.join(" "))?;
        for (id, word) in (1..).zip(sentence) {
            let form = &text[word.span.clone()];
            let [upos, xpos, relation] = [&word.upos, &word.xpos, &word.relation]
                .map(|field| if field.is_empty() { "_" } else { field });
            let head = word.head.map_or(0, |head| head + 1);
            let joined = text[word.span.end..].starts_with(|next: char| !next.is_whitespace());
            let misc = if joined { "SpaceAfter=No" } else { "_" };
            writeln!(
                out,
                "{id}\t{form}\t_\t{upos}\t{xpos}\t_\t{head}\t{relation}\t_\t{misc}"
            )?;
        }
        writeln!(out)?;
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;
    use termsift_language::dependency::ParsedWord;

    #[test]
    fn each_line_opens_a_paragraph_and_joined_words_are_marked() {
        let word = |span, head| ParsedWord {
            span,
            upos: String::new(),
            xpos: "T".into(),
            head,
            relation: "r".into(),
        };
        let sentences = [
            vec![word(0..2, None), word(2..3, Some(0))],
            vec![word(4..6, None)],
            vec![word(8..10, None)],
        ];
        let mut out = Vec::new();
        write_conllu("Go! Up\n\nNo", &sentences, &mut out).unwrap();
        let expected = "# newpar\n# text = Go!\n1\tGo\t_\t_\tT\t_\t0\tr\t_\tSpaceAfter=No\n2\t!\t_\t_\tT\t_\t1\tr\t_\t_\n\n\
                        # text = Up\n1\tUp\t_\t_\tT\t_\t0\tr\t_\t_\n\n\
                        # newpar\n# text = No\n1\tNo\t_\t_\tT\t_\t0\tr\t_\t_\n\n";
        assert_eq!(String::from_utf8(out).unwrap(), expected);
    }
}
