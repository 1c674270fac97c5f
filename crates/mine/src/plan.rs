//! A request after checking: what to mine, by which method, and which terms to keep. Each source
//! and each method holds the settings that only it has, and `Plan::new` is the one way to put the
//! two together.

use encoding_rs::Encoding;
use termsift_glossary::decision::{Decision, accepted_terms};
use termsift_input::error::{Code, Result};
use termsift_language::language::Language;
use termsift_querylog::{
    Keep,
    ranking::{self, Scoring},
};
use termsift_rank::Spreading;
use termsift_terms::{cohesion::CohesionRule, evaluator::Evaluator};
use url::Url;

/// Decisions re-rank at least this many terms, so that good ones can rise from far below `top`.
const RERANKED: usize = 10_000;

/// Where the text comes from.
#[derive(Debug, Clone)]
pub enum Source {
    /// Documents, in this encoding or in a detected one.
    Documents(Option<&'static Encoding>),
    Log(Log),
}

/// A click log, and how its field is found.
#[derive(Debug, Clone)]
pub struct Log {
    /// Whether the whole log is one field, which needs no seeds.
    pub all_queries: bool,
    /// How many of the best queries stand for the field, if the method is not to decide.
    pub domain_queries: Option<u32>,
    /// The weight of shared users in the similarity of two queries, from 0 to 1.
    pub user_weight: f64,
    pub pages: PageSource,
    /// Completes the log's relative URLs.
    pub base_url: Option<Url>,
}

impl Default for Log {
    fn default() -> Self {
        Self {
            all_queries: false,
            domain_queries: None,
            user_weight: 0.2,
            pages: PageSource::LogOnly,
            base_url: None,
        }
    }
}

/// Where the text of a log's clicked pages comes from.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum PageSource {
    Supplied,
    Crawl,
    /// Nowhere: the log's own queries and titles are mined.
    LogOnly,
}

#[derive(Debug, Clone, strum::Display)]
#[strum(serialize_all = "kebab-case")]
pub enum Method {
    /// termsift's own. It ranks away from the negative seeds.
    Auto {
        negative_seeds: Vec<String>,
    },
    Manifold(CohesionRule),
    /// Without an evaluator, the score is the frequency.
    Parsing(Option<Evaluator>),
    PosFrequency(Option<Evaluator>),
    Tfidf,
    CValue,
    DomainUrls,
}

impl Default for Method {
    fn default() -> Self {
        Self::Auto {
            negative_seeds: Vec::new(),
        }
    }
}

impl Method {
    pub fn is_auto(&self) -> bool {
        matches!(self, Self::Auto { .. })
    }
}

/// What points a method at a field.
#[derive(Debug, Clone, Default)]
pub struct Steering {
    pub seeds: Vec<String>,
    /// Accepted terms are further seeds and known terms, and all decisions re-rank the other terms.
    pub decisions: Vec<Decision>,
    pub spreading: Spreading,
}

/// Which terms are kept.
#[derive(Debug, Clone)]
pub struct TermRules {
    pub top: usize,
    /// Detected unless given.
    pub language: Option<Language>,
    /// Each method has a default.
    pub min_frequency: Option<u32>,
    /// The fewest people behind a term that only queries have, and behind a query that is shown as
    /// evidence.
    pub min_users: u32,
    /// Whether to keep only what stock jieba cuts apart.
    pub new_words_only: bool,
    /// Words that are known to be terms.
    pub dictionary: Vec<String>,
    /// Terms that are never returned.
    pub stop_list: Vec<String>,
}

impl Default for TermRules {
    fn default() -> Self {
        Self {
            top: 500,
            language: None,
            min_frequency: None,
            min_users: 3,
            new_words_only: false,
            dictionary: Vec::new(),
            stop_list: Vec::new(),
        }
    }
}

#[derive(Debug, Clone)]
pub struct Plan {
    source: Source,
    method: Method,
    steering: Steering,
    /// The terms of the decisions that accept.
    accepted: Vec<String>,
    pub terms: TermRules,
}

impl Plan {
    /// Refuses a method that does not fit the source, and a log with nothing to find its field by.
    pub fn new(source: Source, method: Method, steering: Steering) -> Result<Self> {
        let accepted = accepted_terms(&steering.decisions);
        let has_seeds = !steering.seeds.is_empty() || !accepted.is_empty();
        match (&source, &method) {
            (_, Method::Auto { .. }) if steering.spreading.alpha() == 1.0 => {
                Err(Code::InvalidOptions.because("the method auto needs an alpha below 1"))
            }
            (Source::Documents(_), Method::Manifold(_) | Method::DomainUrls) => {
                Err(Code::MissingInput.because(format!("the method {method} needs a log")))
            }
            (Source::Log(log), Method::Manifold(_)) if log.all_queries => {
                Err(Code::InvalidOptions.because("the method manifold ranks from seeds, so it cannot take all_queries"))
            }
            (Source::Log(log), _) if !log.all_queries && !has_seeds => Err(Code::MissingInput.because(
                "a log needs seeds: a few queries or terms of the field, one a line; or set all_queries if it is all \
                 one field",
            )),
            _ => Ok(Self { source, method, steering, accepted, terms: TermRules::default() }),
        }
    }

    pub fn source(&self) -> &Source {
        &self.source
    }

    pub fn method(&self) -> &Method {
        &self.method
    }

    pub fn steering(&self) -> &Steering {
        &self.steering
    }

    pub(super) fn accepted(&self) -> &[String] {
        &self.accepted
    }

    pub(super) fn negative_seeds(&self) -> &[String] {
        match &self.method {
            Method::Auto { negative_seeds } => negative_seeds,
            _ => &[],
        }
    }

    /// The same plan at another α.
    pub(super) fn at(&self, alpha: f64) -> Result<Self> {
        let steering = Steering {
            spreading: self.steering.spreading.at(alpha)?,
            ..self.steering.clone()
        };
        Ok(Self {
            steering,
            ..self.clone()
        })
    }

    /// How many terms are ranked. Rejected ones are ranked with the others, since the re-ranking
    /// learns from them.
    pub(super) fn depth(&self) -> usize {
        match self.steering.decisions.len() {
            0 => self.terms.top,
            decisions => RERANKED.max(self.terms.top.saturating_add(decisions)),
        }
    }

    /// What must be kept of a log that is read for this plan alone.
    pub(super) fn keep(&self, log: &Log) -> Keep {
        Keep {
            urls: log.pages != PageSource::LogOnly,
            bots: self.method.is_auto(),
        }
    }

    pub(super) fn ranking(&self, log: &Log) -> ranking::Settings<'_> {
        ranking::Settings {
            scoring: if self.method.is_auto() {
                Scoring::Auto
            } else {
                Scoring::Published
            },
            all_queries: log.all_queries,
            seeds: &self.steering.seeds,
            negative_seeds: self.negative_seeds(),
            accepted: &self.accepted,
            spreading: self.steering.spreading,
            user_weight: log.user_weight,
            domain_queries: log.domain_queries,
            min_users: self.terms.min_users,
        }
    }
}
