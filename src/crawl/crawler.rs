//! The crawler that a process's jobs share.

use std::sync::Arc;

use termsift_input::progress::Progress;
use termsift_mine::Crawled;
use url::Url;

use super::{CrawlSettings, Memory, schedule, state::State};
use crate::error::Result;

#[derive(Clone)]
pub struct Crawler(Arc<State>);

impl Crawler {
    pub fn new(settings: &CrawlSettings) -> Result<Self> {
        Ok(Self(Arc::new(State::new(settings)?)))
    }

    /// Fetches `urls`, which come best first. Whatever a site does is an outcome; the errors are
    /// cancellation, a failing `memory` and a system without certificates. Dropping the future ends
    /// every request.
    pub async fn crawl(
        &self,
        urls: Vec<Url>,
        memory: &impl Memory,
        progress: &Progress,
    ) -> Result<Crawled> {
        schedule::crawl(&self.0, urls, memory, progress).await
    }
}
