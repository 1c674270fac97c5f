//! Lists with one entry a line: seeds, dictionaries, stop lists and gold terms.

use std::collections::HashSet;

use encoding_rs::Encoding;
use termsift_input::{
    decode::decode,
    error::{Code, Result},
    limits::{Limits, exceeded},
    stream::{Capped, Input, Reader, decompress},
};

use crate::fold::{fold, is_han, one_line};

/// The entries of a list, in order and without repeats.
pub fn read(
    input: Input,
    encoding: Option<&'static Encoding>,
    limits: &Limits,
) -> Result<Vec<String>> {
    let entries = read_text(input.reader, encoding, limits).and_then(|text| entries(&text, limits));
    entries.map_err(|error| error.within(&input.name))
}

/// `encoding` applies to a list that is not UTF-8, since seeds are seldom saved as their log was.
pub fn read_text(
    reader: Reader,
    encoding: Option<&'static Encoding>,
    limits: &Limits,
) -> Result<String> {
    let refusal = exceeded("the list", limits.max_list, "--max-list");
    let bytes = Capped {
        reader: decompress(reader)?,
        left: &mut limits.max_list.as_u64(),
        refusal,
    }
    .into_bytes()?;
    if bytes.starts_with(b"PK\x03\x04") {
        return Err(Code::UnreadableInput
            .because("this is an Office file or a zip; save it as CSV or plain text"));
    }
    let text = decode(
        &bytes,
        encoding.filter(|_| str::from_utf8(&bytes).is_err() || bytes.contains(&0)),
    );
    if let Some(at) = text.find(['\0', char::REPLACEMENT_CHARACTER]) {
        let line = text[..at].matches('\n').count() + 1;
        return Err(Code::UnreadableInput.because(format!(
            "line {line} is not text; save the list as UTF-8, or set the option encoding"
        )));
    }
    Ok(text.into_owned())
}

/// Anything after a tab is dropped, so that termsift's own output is a list too.
pub fn entries(text: &str, limits: &Limits) -> Result<Vec<String>> {
    let entries = text
        .split(['\n', '\r'])
        .map(|line| line.trim().split('\t').next().unwrap_or_default());
    // Spreadsheets quote every entry, or those with a comma. Other quotes are part of a query.
    let is_all_quoted = entries
        .clone()
        .all(|entry| entry.is_empty() || within_quotes(entry).is_some());
    let bare = |entry| {
        within_quotes(entry)
            .filter(|inner| is_all_quoted || inner.contains(','))
            .unwrap_or(entry)
    };
    tidy(entries.map(bare), limits)
}

fn within_quotes(entry: &str) -> Option<&str> {
    entry
        .strip_prefix('"')?
        .strip_suffix('"')
        .filter(|inner| !inner.contains('"'))
}

/// Entries without stray white space, blanks or repeats.
pub fn tidy<'a>(
    entries: impl IntoIterator<Item = &'a str>,
    limits: &Limits,
) -> Result<Vec<String>> {
    let mut seen = HashSet::from([String::new()]);
    let mut kept = Vec::new();
    for entry in entries {
        if entry.len() as u64 > limits.max_line.as_u64() {
            return Err(exceeded("an entry", limits.max_line, "--max-line"));
        }
        if seen.insert(fold(entry)) {
            kept.push(one_line(entry));
        }
    }
    Ok(kept)
}

/// The words of a dictionary, without the frequency and the tag that jieba and HanLP put after
/// each. Since `iPhone 15` and `维生素 c` look like such lines, a single column is dropped only
/// where most lines have columns.
pub fn words(entries: Vec<String>) -> Vec<String> {
    fn without_number(entry: &str) -> Option<&str> {
        entry
            .rsplit_once(' ')
            .filter(|(_, last)| last.bytes().all(|byte| byte.is_ascii_digit()))
            .map(|(rest, _)| rest)
    }
    fn without_tag(entry: &str) -> Option<&str> {
        let is_tag =
            |last: &str| last.len() <= 4 && last.bytes().all(|byte| byte.is_ascii_lowercase());
        entry
            .rsplit_once(' ')
            .filter(|(_, last)| is_tag(last))
            .map(|(rest, _)| rest)
    }
    fn bare(entry: &str, has_columns: bool) -> &str {
        let is_chinese = |word: &&str| word.ends_with(is_han);
        let hanlp = || {
            without_number(entry)
                .and_then(without_tag)
                .filter(is_chinese)
        };
        let both = without_tag(entry).and_then(without_number).or_else(hanlp);
        let one = || without_number(entry).or(without_tag(entry).filter(is_chinese));
        if has_columns {
            both.or_else(one)
        } else {
            both.filter(is_chinese)
        }
        .unwrap_or(entry)
    }
    let has_columns = 2 * entries
        .iter()
        .filter(|entry| bare(entry, true) != *entry)
        .count()
        > entries.len();
    entries
        .iter()
        .map(|entry| bare(entry, has_columns).to_owned())
        .collect()
}

#[cfg(test)]
mod tests {
    use encoding_rs::GBK;

    use super::*;

    #[test]
    fn a_dictionary_loses_its_columns_and_a_plain_list_loses_nothing() {
        let words = |list: &str| words(list.split('|').map(String::from).collect()).join("|");
        assert_eq!(
            words("稻飞虱 30 n|吡蚜酮 5|稻瘟病 nz|侧柏 n 7|C++ 3 nz|brown rust|台中"),
            "稻飞虱|吡蚜酮|稻瘟病|侧柏|C++|brown rust|台中"
        );
        let plain = "iPhone 15|维生素 c|Windows 10 pro|brown rust|leaf spot|稻飞虱|吡蚜酮|侧柏";
        assert_eq!(
            words(&format!("{plain}|稻瘟病 3 n")),
            format!("{plain}|稻瘟病")
        );
    }

    #[test]
    fn a_list_is_read_however_it_was_saved() {
        let read = |bytes: &[u8], encoding| {
            read(Input::new("seeds", bytes), encoding, &Limits::DEFAULT).unwrap()
        };
        let expected = ["稻飞虱防治", "rice blast"];
        assert_eq!(
            read(
                "\u{feff}稻飞虱防治\r\n\r\n rice  blast \rRice Blast\t0.5".as_bytes(),
                None
            ),
            expected
        );
        assert_eq!(
            read(&GBK.encode("稻飞虱防治\nrice blast").0, None),
            expected
        );
        assert_eq!(
            read("稻飞虱防治\nrice blast".as_bytes(), Some(GBK)),
            expected
        );
        assert_eq!(
            read("\"稻飞虱防治\"\n\"rice blast\"\n".as_bytes(), None),
            expected
        );
        assert_eq!(
            read(b"\"2,4-D\"\n\"brown rust\"\noats", None),
            ["2,4-D", "\"brown rust\"", "oats"]
        );
    }
}
