//! What reading a corpus came to: the documents that were read, by type, and those that were
//! skipped, by reason.

use std::{collections::BTreeMap, fmt};

use serde::{Deserialize, Serialize};

use super::DocumentType;

const EXAMPLES: usize = 5;
/// Larger HTML or Markdown is skipped as `TooLarge`.
pub(super) const MAX_MARKUP_MIB: usize = 32;

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct CorpusReport {
    /// Documents read, by type.
    pub read: BTreeMap<DocumentType, u64>,
    /// Documents passed over because the job has no use for them, such as pages that no domain
    /// query clicked.
    pub not_needed: u64,
    pub skipped: Vec<SkippedDocuments>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct SkippedDocuments {
    pub reason: SkipReason,
    pub count: u64,
    /// The first few: a file's name, `name:line`, or a URL.
    pub first: Vec<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
// The crawler's cache stores a reason by its position, so a new one goes last.
pub enum SkipReason {
    UnsupportedType,
    Unreadable,
    TooLarge,
    NoText,
    ScannedPdf,
    Encrypted,
    #[serde(rename = "soft_404")]
    Soft404,
    ParkedDomain,
    OldWord,
    InvalidJson,
    NoTextField,
    NoUrl,
    WrongEncoding,
    HttpStatus,
    NestedTooDeep,
}

impl SkipReason {
    /// Whether text that the user meant to give was lost. Images and error pages are no loss.
    pub(super) fn is_loss(self) -> bool {
        !matches!(
            self,
            Self::UnsupportedType
                | Self::NoText
                | Self::Soft404
                | Self::ParkedDomain
                | Self::HttpStatus
        )
    }
}

impl fmt::Display for SkipReason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::UnsupportedType => "not of a supported type",
            Self::Unreadable => "damaged, cut short or not readable",
            Self::TooLarge => {
                return write!(
                    f,
                    "HTML or Markdown of over {MAX_MARKUP_MIB} MiB, or a PDF that takes too much time or memory"
                );
            }
            Self::NoText => "without text",
            Self::ScannedPdf => "a scanned PDF, which needs OCR first",
            Self::Encrypted => "protected by a password, which must be removed first",
            Self::Soft404 => "a page that only says that it was not found",
            Self::ParkedDomain => "a parked domain",
            Self::OldWord => "a DOC, RTF or locked Word file, which must be saved as plain DOCX first",
            Self::InvalidJson => "not a valid JSON object",
            Self::NoTextField => "without a \"text\" or \"html\" field",
            Self::NoUrl => "without a \"url\" field",
            Self::WrongEncoding => "not valid in its encoding, which the option `encoding` can set",
            Self::HttpStatus => "a response whose status is not 200",
            Self::NestedTooDeep => "inside too many archives, and must be unpacked first",
        })
    }
}

impl CorpusReport {
    pub fn total_read(&self) -> u64 {
        self.read.values().sum()
    }

    /// The skipped documents as warnings, for wherever the report itself is not shown.
    pub fn warnings(&self) -> impl Iterator<Item = String> {
        self.skipped
            .iter()
            .map(|skipped| format!("documents: {skipped}"))
    }

    pub(super) fn skip(&mut self, reason: SkipReason, place: String) {
        match self
            .skipped
            .iter_mut()
            .find(|skipped| skipped.reason == reason)
        {
            Some(skipped) => {
                skipped.count += 1;
                skipped
                    .first
                    .extend((skipped.first.len() < EXAMPLES).then_some(place));
            }
            None => self.skipped.push(SkippedDocuments {
                reason,
                count: 1,
                first: vec![place],
            }),
        }
    }
}

impl fmt::Display for SkippedDocuments {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let more = if self.count > self.first.len() as u64 {
            ", …"
        } else {
            ""
        };
        write!(
            f,
            "{} skipped as {} ({}{more})",
            self.count,
            self.reason,
            self.first.join(", ")
        )
    }
}

impl fmt::Display for CorpusReport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "{} document{} read",
            self.total_read(),
            if self.total_read() == 1 { "" } else { "s" }
        )?;
        if !self.read.is_empty() {
            let types: Vec<_> = self
                .read
                .iter()
                .map(|(name, count)| format!("{count} {name}"))
                .collect();
            write!(f, " ({})", types.join(", "))?;
        }
        if self.not_needed > 0 {
            write!(f, ", {} not needed", self.not_needed)?;
        }
        self.skipped
            .iter()
            .try_for_each(|skipped| write!(f, "\n  {skipped}"))
    }
}
