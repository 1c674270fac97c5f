//! The text of a DOCX: a line for each paragraph, in the body, its tables and its notes. Page
//! headers, comments, field codes and text deleted under tracked changes are left out.

use quick_xml::{Reader, escape::resolve_xml_entity, events::Event};

use super::archive::Archive;

/// The entries that hold the text, the body first.
pub fn parts(zip: &Archive) -> Vec<usize> {
    // Word on the web calls the body document2.xml.
    let names = ["document", "document2", "footnotes", "endnotes"];
    names
        .iter()
        .filter_map(|name| zip.index_for_name(&format!("word/{name}.xml")))
        .collect()
}

/// `None` if the XML is broken.
pub fn text(xml: &[u8]) -> Option<String> {
    let mut reader = Reader::from_reader(xml);
    let mut text = String::new();
    let mut in_text = false;
    loop {
        match reader.read_event().ok()? {
            Event::Start(tag) => match tag.local_name().as_ref() {
                "t" => in_text = true,
                // `Fallback` repeats a text box, `pPr` defines tab stops, and `rt` is a phonetic
                // guide.
                "del" | "moveFrom" | "Fallback" | "pPr" | "rt" => {
                    _ = reader.read_to_end(tag.name()).ok()?
                }
                "p" => end_line(&mut text),
                _ => {}
            },
            Event::End(tag) => match tag.local_name().as_ref() {
                "t" => in_text = false,
                "p" => end_line(&mut text),
                _ => {}
            },
            Event::Empty(tag) => match tag.local_name().as_ref() {
                "br" | "cr" => end_line(&mut text),
                "tab" => text.push('\t'),
                "noBreakHyphen" => text.push('-'),
                _ => {}
            },
            Event::Text(run) if in_text => text.push_str(&run),
            Event::CData(run) if in_text => text.push_str(&run),
            Event::GeneralRef(name) if in_text => match name.resolve_char_ref().ok()? {
                Some(character) => text.push(character),
                None => text.push_str(resolve_xml_entity(&name)?),
            },
            Event::Eof => return Some(text.trim_end().to_owned()),
            _ => {}
        }
    }
}

fn end_line(text: &mut String) {
    if !text.is_empty() && !text.ends_with('\n') {
        text.push('\n');
    }
}
