//! The export formats, and which writer each one takes.

use std::io::Write;

use serde::{Deserialize, Serialize};
use termsift_input::error::{Code, Result};

use super::{
    decision::{Decision, Verdict},
    dictionaries,
    entry::Entry,
    listing::ListedTerm,
    sheets, termbases,
};

#[derive(
    Debug,
    Clone,
    Copy,
    PartialEq,
    Eq,
    Deserialize,
    strum::Display,
    strum::EnumMessage,
    strum::VariantArray,
)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
#[cfg_attr(feature = "schema", schema(as = ExportFormat))]
pub enum Format {
    /// A term and its score on each line
    Tsv,
    /// Each term with its evidence
    Json,
    /// A sheet for review, which can be read back
    Csv,
    /// The same sheet for Excel
    Xlsx,
    /// A user dictionary for jieba and jieba-rs
    Jieba,
    /// A dictionary for the IK analyzer of Elasticsearch and OpenSearch
    Ik,
    /// A custom dictionary for HanLP
    Hanlp,
    /// Each term's variants, for the synonym filter of Solr and Elasticsearch
    Synonyms,
    /// TBX-Basic, for translation tools
    Tbx,
    /// A SKOS concept scheme in Turtle
    Skos,
}

impl Format {
    /// The media type, and how a file's name ends.
    pub fn file_type(self) -> (&'static str, &'static str) {
        const TEXT: &str = "text/plain; charset=utf-8";
        match self {
            Self::Tsv => ("text/tab-separated-values; charset=utf-8", "tsv"),
            Self::Json => ("application/json", "json"),
            Self::Csv => ("text/csv; charset=utf-8", "csv"),
            Self::Xlsx => (
                "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
                "xlsx",
            ),
            Self::Jieba => (TEXT, "jieba.txt"),
            Self::Ik => (TEXT, "dic"),
            Self::Hanlp => (TEXT, "hanlp.txt"),
            Self::Synonyms => (TEXT, "synonyms.txt"),
            Self::Tbx => ("application/x-tbx+xml", "tbx"),
            Self::Skos => ("text/turtle; charset=utf-8", "ttl"),
        }
    }
}

/// What is exported: a ranking, or a glossary.
#[derive(Serialize)]
pub enum Terms {
    #[serde(rename = "terms")]
    Ranked(Vec<ListedTerm>),
    #[serde(rename = "terms")]
    Decided(Vec<Decision>),
}

pub struct Exported {
    pub bytes: Vec<u8>,
    /// How many written forms the format cannot hold.
    pub left_out: usize,
}

impl Terms {
    fn entries(&self) -> Vec<Entry<'_>> {
        match self {
            Self::Ranked(terms) => Vec::from_iter(terms.iter().map(
                |ListedTerm {
                     term, status, note, ..
                 }| Entry {
                    term: &term.term,
                    variants: &term.variants,
                    status: status.unwrap_or(Verdict::Unreviewed),
                    note: note.as_deref().unwrap_or_default(),
                    mined: Some(term),
                },
            )),
            Self::Decided(decisions) => Vec::from_iter(decisions.iter().map(|decision| Entry {
                term: &decision.term,
                variants: &decision.variants,
                status: decision.status,
                note: &decision.note,
                mined: None,
            })),
        }
    }

    /// `title` names the collection in the formats that have a name for it.
    pub fn export(&self, format: Format, title: &str) -> Result<Exported> {
        let entries = self.entries();
        let is_ranked = matches!(self, Self::Ranked(_));
        let mut bytes = Vec::new();
        let mut left_out = 0;
        let out = &mut bytes;
        let written = match format {
            Format::Tsv => entries.iter().try_for_each(|entry| match entry.mined {
                Some(mined) => writeln!(out, "{}\t{}", entry.term, mined.score),
                None => writeln!(out, "{}", entry.term),
            }),
            Format::Json => serde_json::to_writer_pretty(&mut *out, self)
                .map_err(Into::into)
                .and_then(|()| writeln!(out)),
            Format::Csv => sheets::csv(out, &entries, is_ranked),
            Format::Xlsx => sheets::xlsx(out, &entries, is_ranked).map_err(std::io::Error::other),
            Format::Jieba => dictionaries::jieba(out, &entries).map(|count| left_out = count),
            Format::Hanlp => dictionaries::hanlp(out, &entries).map(|count| left_out = count),
            Format::Ik => dictionaries::ik(out, &entries).map(|count| left_out = count),
            Format::Synonyms => dictionaries::synonyms(out, &entries),
            Format::Tbx => termbases::tbx(out, &entries, title),
            Format::Skos => termbases::skos(out, &entries, title),
        };
        // Writing to memory fails only where the format has a limit, such as a sheet's number of
        // rows.
        written.map_err(|error| {
            Code::LimitExceeded.because(format!("{error} Lower top, or choose another format"))
        })?;
        Ok(Exported { bytes, left_out })
    }
}
