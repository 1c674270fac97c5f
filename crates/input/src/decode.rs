//! Bytes to text, by compact-enc-det and encoding_rs. Labels inside pages are not consulted, since
//! they are often wrong.

use std::{
    borrow::Cow,
    io::{self, Cursor, Read},
    mem,
};

use compact_enc_det::{DetectHints, detect_encoding};
use encoding_rs::{Encoding, SHIFT_JIS, UTF_8};
use encoding_rs_io::DecodeReaderBytesBuilder;

/// Non-ASCII bytes that are enough to tell encodings apart.
const EVIDENCE: usize = 4096;
/// The most bytes that the detector is given.
const SAMPLE: usize = 16 << 10;
/// How far a stream is read ahead in search of that evidence.
const LOOK_AHEAD: usize = 32 << 20;

/// The encoding of `sample`.
pub fn detect(sample: &[u8]) -> &'static Encoding {
    if let Some((encoding, _)) = Encoding::for_bom(sample) {
        return encoding;
    }
    let words = non_ascii_words(sample);
    // A long sample may have been cut inside a character.
    let is_cut =
        |error: std::str::Utf8Error| error.error_len().is_none() && words.len() >= EVIDENCE;
    if str::from_utf8(&words).err().is_none_or(is_cut) || is_mostly_utf8(&words) {
        return UTF_8;
    }
    match detect_encoding(&words, DetectHints::default())
        .mime_name
        .as_str()
    {
        // Windows's name for it, which encoding_rs does not know.
        "CP932" => SHIFT_JIS,
        // UTF-16 is taken only by its BOM, and `output_encoding` makes it UTF-8.
        name => Encoding::for_label(name.as_bytes()).map_or(UTF_8, Encoding::output_encoding),
    }
}

/// Whether two words in three are UTF-8, which those of another encoding seldom are. The detector
/// lets one stray byte outweigh a few such words.
fn is_mostly_utf8(words: &[u8]) -> bool {
    let each = words.split_inclusive(|&byte| byte < b'0');
    let sound = each.clone().filter(|word| str::from_utf8(word).is_ok());
    3 * sound.count() >= 2 * each.count()
}

/// The detector reads only the start of what it is given, which in a log or a page may be all
/// ASCII.
fn non_ascii_words(bytes: &[u8]) -> Vec<u8> {
    // No byte below `0` is part of a longer character, so these words are whole in every encoding.
    let words = bytes.split_inclusive(|&byte| byte < b'0');
    words
        .filter(|word| !word.is_ascii())
        .flatten()
        .copied()
        .take(SAMPLE)
        .collect()
}

/// Decodes a whole file, without its BOM. Broken bytes become U+FFFD.
pub fn decode<'a>(bytes: &'a [u8], encoding: Option<&'static Encoding>) -> Cow<'a, str> {
    encoding.unwrap_or_else(|| detect(bytes)).decode(bytes).0
}

/// Turns a stream into UTF-8. ASCII passes straight through, and the encoding is settled where it
/// first matters. Broken bytes come out as they are if the stream is UTF-8, and as U+FFFD
/// otherwise.
pub struct Decoder<'a> {
    inner: Box<dyn Read + Send + 'a>,
    encoding: Option<&'static Encoding>,
}

impl<'a> Decoder<'a> {
    pub fn new(reader: impl Read + Send + 'a, encoding: Option<&'static Encoding>) -> Self {
        let mut decoder = Self {
            inner: Box::new(reader),
            encoding: None,
        };
        if let Some(encoding) = encoding {
            decoder.settle(Vec::new(), encoding);
        }
        decoder
    }

    /// The encoding of what has been read so far.
    pub fn encoding(&self) -> &'static Encoding {
        self.encoding.unwrap_or(UTF_8)
    }

    fn settle(&mut self, ahead: Vec<u8>, encoding: &'static Encoding) {
        let bytes = Cursor::new(ahead).chain(mem::replace(&mut self.inner, Box::new(io::empty())));
        let mut builder = DecodeReaderBytesBuilder::new();
        builder
            .encoding(Some(encoding).filter(|&e| e != UTF_8))
            .utf8_passthru(true)
            .strip_bom(true)
            .bom_override(true);
        self.inner = builder
            .build_with_buffer(bytes, vec![0; 1 << 16])
            .map(Box::new)
            .expect("the buffer is large");
        self.encoding = Some(encoding);
    }
}

impl Read for Decoder<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = self.inner.read(buffer)?;
        if self.encoding.is_some() || buffer[..length].is_ascii() {
            return Ok(length);
        }
        let mut ahead = buffer[..length].to_vec();
        let mut counted = 0;
        let mut evidence = 0;
        while evidence < EVIDENCE && counted < ahead.len().min(LOOK_AHEAD) {
            evidence += ahead[counted..]
                .iter()
                .filter(|byte| !byte.is_ascii())
                .count();
            counted = ahead.len();
            self.inner.by_ref().take(1 << 16).read_to_end(&mut ahead)?;
        }
        let encoding = detect(&ahead);
        self.settle(ahead, encoding);
        self.inner.read(buffer)
    }
}

#[cfg(test)]
mod tests {
    use encoding_rs::{BIG5, GB18030, GBK, WINDOWS_1252};

    use super::*;

    fn streamed(bytes: &[u8]) -> String {
        let mut text = Vec::new();
        Decoder::new(bytes, None).read_to_end(&mut text).unwrap();
        String::from_utf8_lossy(&text).into_owned()
    }

    #[test]
    fn encodings_are_recognised() {
        let samples = [
            (GB18030, "稻飞虱的防治方法\n𩽾𩾌鱼的价格\n"),
            (GBK, "唐山地震\n"),
            (GBK, "虫害\n"),
            (SHIFT_JIS, "イネの病気と農薬の使い方\n"),
            (SHIFT_JIS, "いもち病\n"),
            (BIG5, "稻飛蝨的防治方法與農藥的使用\n"),
            (WINDOWS_1252, "the rider’s café, a naïve résumé\n"),
            (UTF_8, "稻飞虱\n"),
        ];
        for (encoding, text) in samples {
            assert_eq!(streamed(&encoding.encode(text).0), text);
            assert_eq!(decode(&encoding.encode(text).0, None), text);
        }
        let utf16: Vec<u8> = "\u{feff}稻飞虱\n"
            .encode_utf16()
            .flat_map(u16::to_le_bytes)
            .collect();
        assert_eq!(streamed(&utf16), "稻飞虱\n");
        assert_eq!(streamed("\u{feff}稻飞虱".as_bytes()), "稻飞虱");
    }

    #[test]
    fn a_broken_byte_does_not_change_the_encoding() {
        for encoding in [UTF_8, GBK] {
            let line = encoding.encode("稻飞虱的防治方法\n").0;
            let bytes = [line.repeat(3), b"\xff\xff\n".to_vec(), line.repeat(200)].concat();
            assert_eq!(streamed(&bytes).matches("稻飞虱的防治方法").count(), 203);
        }
    }

    #[test]
    fn a_stray_byte_inside_a_line_spoils_only_that_line() {
        for encoding in [UTF_8, GBK, BIG5] {
            let line = encoding.encode("水稻的防治方法，以及使用的工具\n").0;
            let mut bytes = line.repeat(10);
            bytes.insert(line.len() + 1, 0xff);
            assert_eq!(detect(&bytes), encoding);
        }
    }

    #[test]
    fn a_stray_byte_does_not_outweigh_a_few_words_of_utf8() {
        let text = "the metal’s edge\nthe welder’s mask\nthe arc’s length\n";
        let bytes = [text.as_bytes(), b"caf\xe9\n"].concat();
        assert!(streamed(&bytes).starts_with(text));
    }

    #[test]
    fn long_lines_of_gbk_are_read_wherever_they_are_cut() {
        for indent in ["", " "] {
            let text = format!(
                "{{\"text\":\"稻{indent}{}\"}}\n",
                "稻飞虱的防治方法。".repeat(500)
            )
            .repeat(6);
            assert!(streamed(&GBK.encode(&text).0) == text);
        }
    }

    #[test]
    fn gbk_after_megabytes_of_ascii_is_read() {
        let text = "plain ascii line\n".repeat(300_000) + "稻飞虱的防治方法\n";
        assert!(streamed(&GBK.encode(&text).0) == text);
        assert!(decode(&GBK.encode(&text).0, None) == text);
    }
}
