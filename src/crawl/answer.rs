//! A URL's definite answer, and the form in which it is remembered. A redirect is an answer of its
//! own, so each hop is fetched once however many URLs lead through it, and validators always belong
//! to the URL that gave them.

use std::time::Duration;

use serde::{Deserialize, Serialize};
use termsift_corpus::{self as corpus, SkipReason};

use super::CrawlSettings;

/// Raise this when `Answer` or `SkipReason` changes shape; answers in another format are then
/// fetched again.
const FORMAT: u8 = 1;
const FAILURE_EXPIRY: Duration = Duration::from_hours(1);

#[derive(Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Answer {
    pub http_status: u16,
    pub content: Content,
}

#[derive(Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) enum Content {
    Text {
        text: String,
        anchors: Vec<String>,
    },
    Redirect(String),
    /// A status that asking again would not change, such as 404.
    Denied,
    TooLarge {
        limit: u64,
    },
    Unusable(SkipReason),
}

impl Content {
    pub fn extract(url: &str, body: &[u8], content_type: Option<&str>) -> Self {
        match corpus::page(url, body, content_type) {
            Ok(mut page) => {
                page.text.shrink_to_fit();
                page.anchors.shrink_to_fit();
                Self::Text {
                    text: page.text,
                    anchors: page.anchors,
                }
            }
            Err(reason) => Self::Unusable(reason),
        }
    }
}

impl Answer {
    /// How long the answer is used without asking again.
    pub fn expiry(&self, settings: &CrawlSettings) -> Duration {
        match self.content {
            Content::Text { .. } | Content::Redirect(_) => settings.crawl_cache_expiry,
            Content::TooLarge { limit } if limit < settings.crawl_max_size.as_u64() => {
                Duration::ZERO
            }
            _ => settings.crawl_cache_expiry.min(FAILURE_EXPIRY),
        }
    }

    pub fn encode(&self) -> Vec<u8> {
        let plain = postcard::to_stdvec(self).expect("an answer is plain data");
        [
            &[FORMAT][..],
            &zstd::bulk::compress(&plain, 1).expect("compressing in memory cannot fail"),
        ]
        .concat()
    }

    pub fn decode(bytes: &[u8]) -> Option<Self> {
        postcard::from_bytes(&zstd::decode_all(bytes.strip_prefix(&[FORMAT])?).ok()?).ok()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_answer_is_read_back_only_in_its_own_format() {
        let content = Content::Text {
            text: "稻飞虱\0".into(),
            anchors: vec!["home".into()],
        };
        let answer = Answer {
            http_status: 200,
            content,
        };
        let mut bytes = answer.encode();
        assert_eq!(Answer::decode(&bytes), Some(answer));
        bytes[0] += 1;
        assert_eq!(Answer::decode(&bytes), None);
    }

    #[test]
    fn a_failure_is_remembered_for_less_time_than_a_page() {
        let settings = CrawlSettings::default();
        let expiry = |content| {
            Answer {
                http_status: 200,
                content,
            }
            .expiry(&settings)
        };
        assert_eq!(
            expiry(Content::Text {
                text: "aphid".into(),
                anchors: Vec::new()
            }),
            Duration::from_hours(7 * 24)
        );
        assert_eq!(expiry(Content::Denied), Duration::from_hours(1));
    }

    #[test]
    fn the_reasons_in_stored_answers_keep_their_numbers() {
        use SkipReason::*;
        let reasons = [
            UnsupportedType,
            Unreadable,
            TooLarge,
            NoText,
            ScannedPdf,
            Encrypted,
            Soft404,
            ParkedDomain,
        ];
        for (reason, number) in reasons.into_iter().zip(0..) {
            assert_eq!(
                postcard::to_stdvec(&Content::Unusable(reason)).unwrap(),
                [4, number]
            );
        }
    }
}
