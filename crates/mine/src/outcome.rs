//! What became of each page that a job wanted.

use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
pub enum PageStatus {
    /// Fetched from its server.
    Fetched,
    /// Fetched earlier, and still fresh or confirmed by its server.
    Cached,
    /// Found among the supplied pages.
    Supplied,
    /// Its title in the log stands in for its text.
    Titled,
    /// Not among the supplied pages.
    NotSupplied,
    /// A relative URL or a document id, with no `base_url` to complete it.
    NoAddress,
    /// Not http or https, or at an address outside `--crawl-networks`.
    Refused,
    /// Forbidden by the site's robots.txt.
    Disallowed,
    /// The server did not give the page.
    Failed,
    /// Fetched, but not a page of text: another type, an error page or a parked domain.
    Unusable,
    /// The crawl ended first.
    NotAttempted,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct PageOutcome {
    pub url: String,
    pub status: PageStatus,
    pub http_status: Option<u16>,
    /// Why there is no text.
    pub detail: Option<String>,
    /// The length of the page's main text.
    pub characters: u64,
}
