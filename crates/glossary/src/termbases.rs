//! Terms as concepts: TBX-Basic for translation tools, and SKOS for thesauri.

use std::io::{self, Write};

use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use quick_xml::{
    Writer,
    events::{BytesDecl, BytesText, Event},
};
use termsift_language::{fold::fold_term, language::Language};

use super::{decision::Verdict, entry::Entry};

fn language(label: &str) -> &'static str {
    Language::of_term(label)
        .unwrap_or(Language::FALLBACK)
        .code()
}

fn leaf<W: Write>(
    xml: &mut Writer<W>,
    name: &str,
    kind: Option<&str>,
    text: &str,
) -> io::Result<()> {
    // XML cannot hold these even when they are escaped.
    let text = text.replace(
        |c: char| c.is_control() || matches!(c, '\u{FFFE}' | '\u{FFFF}'),
        "",
    );
    let element = xml
        .create_element(name)
        .with_attributes(kind.map(|kind| ("type", kind)));
    element.write_text_content(BytesText::new(&text)).map(drop)
}

fn branch<W: Write>(
    xml: &mut Writer<W>,
    name: &str,
    attributes: &[(&str, &str)],
    children: impl FnOnce(&mut Writer<W>) -> io::Result<()>,
) -> io::Result<()> {
    xml.create_element(name)
        .with_attributes(attributes.iter().copied())
        .write_inner_content(children)
        .map(drop)
}

pub fn tbx(out: &mut impl Write, entries: &[Entry], title: &str) -> io::Result<()> {
    let xml = &mut Writer::new_with_indent(out, ' ', 2);
    xml.write_event(Event::Decl(BytesDecl::new("1.0", Some("UTF-8"), None)))?;
    let root = [
        ("type", "TBX-Basic"),
        ("style", "dca"),
        ("xml:lang", "en"),
        ("xmlns", "urn:iso:std:iso:30042:ed-2"),
    ];
    branch(xml, "tbx", &root, |xml| {
        branch(xml, "tbxHeader", &[], |xml| {
            branch(xml, "fileDesc", &[], |xml| {
                branch(xml, "titleStmt", &[], |xml| leaf(xml, "title", None, title))?;
                branch(xml, "sourceDesc", &[], |xml| {
                    leaf(xml, "p", None, "Exported by termsift")
                })
            })
        })?;
        branch(xml, "text", &[], |xml| {
            branch(xml, "body", &[], |xml| {
                entries
                    .iter()
                    .zip(1..)
                    .try_for_each(|(entry, number): (_, u32)| {
                        branch(
                            xml,
                            "conceptEntry",
                            &[("id", &format!("c{number}"))],
                            |xml| concept(xml, entry),
                        )
                    })
            })
        })
    })?;
    writeln!(xml.get_mut())
}

fn concept<W: Write>(xml: &mut Writer<W>, entry: &Entry) -> io::Result<()> {
    if !entry.note.is_empty() {
        leaf(xml, "note", None, entry.note)?;
    }
    branch(
        xml,
        "langSec",
        &[("xml:lang", language(entry.term))],
        |xml| {
            entry.labels().enumerate().try_for_each(|(place, form)| {
                let status = match (entry.status, place) {
                    (Verdict::Unreviewed, _) => None,
                    (Verdict::Rejected, _) => Some("deprecatedTerm-admn-sts"),
                    (Verdict::Accepted, 0) => Some("preferredTerm-admn-sts"),
                    (Verdict::Accepted, _) => Some("admittedTerm-admn-sts"),
                };
                branch(xml, "termSec", &[], |xml| {
                    leaf(xml, "term", None, form)?;
                    leaf(xml, "termNote", Some("partOfSpeech"), "noun")?;
                    status.map_or(Ok(()), |status| {
                        leaf(xml, "termNote", Some("administrativeStatus"), status)
                    })?;
                    let context = entry.context().filter(|_| place == 0);
                    context.map_or(Ok(()), |(sentence, _)| {
                        leaf(xml, "descrip", Some("context"), &sentence)
                    })
                })
            })
        },
    )
}

/// A concept's name is made of the title and the folded term, so that it is the same in every
/// export.
pub fn skos(out: &mut impl Write, entries: &[Entry], title: &str) -> io::Result<()> {
    // Every JSON string is a Turtle string.
    let literal = |text: &str| format!("{}@{}", serde_json::Value::from(text), language(text));
    let scheme = format!(
        "urn:termsift:terms:{}",
        utf8_percent_encode(title, NON_ALPHANUMERIC)
    );
    writeln!(out, "@prefix owl: <http://www.w3.org/2002/07/owl#> .")?;
    writeln!(
        out,
        "@prefix skos: <http://www.w3.org/2004/02/skos/core#> .\n"
    )?;
    writeln!(
        out,
        "<{scheme}> a skos:ConceptScheme ;\n    skos:prefLabel {} .",
        literal(title)
    )?;
    for entry in entries {
        let key = fold_term(entry.term);
        writeln!(
            out,
            "\n<{scheme}:{}> a skos:Concept ;",
            utf8_percent_encode(&key, NON_ALPHANUMERIC)
        )?;
        writeln!(out, "    skos:prefLabel {} ;", literal(entry.term))?;
        entry
            .labels()
            .skip(1)
            .try_for_each(|variant| writeln!(out, "    skos:altLabel {} ;", literal(variant)))?;
        if !entry.note.is_empty() {
            writeln!(out, "    skos:note {} ;", literal(entry.note))?;
        }
        if let Some((sentence, _)) = entry.context() {
            writeln!(out, "    skos:example {} ;", literal(&sentence))?;
        }
        if entry.status == Verdict::Rejected {
            writeln!(out, "    owl:deprecated true ;")?;
        }
        writeln!(out, "    skos:inScheme <{scheme}> .")?;
    }
    Ok(())
}
