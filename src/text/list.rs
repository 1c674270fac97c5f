//! Lists with one entry a line: seeds, dictionaries, stop lists and gold terms.

use std::{collections::HashSet, io::Read};

use encoding_rs::Encoding;

use super::{
    decode::decode,
    fold::{fold, one_line},
    input::{Capped, Input, decompress},
};
use crate::{
    error::{Code, Result},
    limits::{Limits, exceeded},
};

/// The entries of a list, in order and without repeats. Anything after a tab is dropped, so that termsift's own output
/// is a list too. `encoding` applies to a list that is not UTF-8, since seeds are seldom saved as their log was.
pub fn read(input: Input, encoding: Option<&'static Encoding>, limits: &Limits) -> Result<Vec<String>> {
    let read = || {
        let mut bytes = Vec::new();
        let refusal = exceeded("the list", limits.max_list, "--max-list");
        Capped { reader: decompress(input.reader)?, left: &mut limits.max_list.as_u64(), refusal }
            .read_to_end(&mut bytes)?;
        let text = decode(&bytes, encoding.filter(|_| str::from_utf8(&bytes).is_err() || bytes.contains(&0)));
        if let Some(at) = text.find(['\0', char::REPLACEMENT_CHARACTER]) {
            let line = text[..at].matches('\n').count() + 1;
            return Err(Code::UnreadableInput
                .because(format!("line {line} is not text; save the list as UTF-8, or set the option encoding")));
        }
        tidy(text.split(['\n', '\r']).map(|line| line.trim().split('\t').next().unwrap_or_default()), limits)
    };
    read().map_err(|error| error.within(&input.name))
}

/// Entries without stray white space, blanks or repeats.
pub fn tidy<'a>(entries: impl IntoIterator<Item = &'a str>, limits: &Limits) -> Result<Vec<String>> {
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

#[cfg(test)]
mod tests {
    use encoding_rs::GBK;

    use super::*;

    #[test]
    fn a_list_is_read_however_it_was_saved() {
        let read = |bytes: &[u8], encoding| read(Input::new("seeds", bytes), encoding, &Limits::DEFAULT).unwrap();
        let expected = ["稻飞虱防治", "rice blast"];
        assert_eq!(read("\u{feff}稻飞虱防治\r\n\r\n rice  blast \rRice Blast\t0.5".as_bytes(), None), expected);
        assert_eq!(read(&GBK.encode("稻飞虱防治\nrice blast").0, None), expected);
        assert_eq!(read("稻飞虱防治\nrice blast".as_bytes(), Some(GBK)), expected);
    }
}
