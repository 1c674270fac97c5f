//! Checks a job's options, once, and makes the `Plan` that everything below trusts.

use encoding_rs::Encoding;
use termsift_glossary::decision::Decision;
use termsift_input::limits::{Limits, exceeded};
use termsift_mine::{self as pipeline, Log, PageSource, Plan, Source, Steering, TermRules};
use termsift_querylog::{DateFilter, ReadOptions, ranking::MOST_CLUES};
use termsift_rank::Spreading;
use termsift_terms::{
    cohesion::CohesionRule,
    evaluator::{self, Evaluator},
};
use url::Url;

use super::request::{Affixes, Method, Options};
use crate::error::{Code, Result};

/// What a job was given besides its options.
pub struct Given {
    /// Whether files of each kind came with it.
    pub log: bool,
    pub corpus: bool,
    pub pages: bool,
    pub seeds: Vec<String>,
    pub decisions: Vec<Decision>,
}

fn require(holds: bool, code: Code, detail: &str) -> Result<()> {
    if holds {
        Ok(())
    } else {
        Err(code.because(detail))
    }
}

fn valid(holds: bool, detail: &str) -> Result<()> {
    require(holds, Code::InvalidOptions, detail)
}

impl Options {
    /// For where a request comes in. A worker may have other limits.
    pub fn check_seeds(&self, seeds: &[String], limits: &Limits) -> Result<()> {
        if seeds.len() + self.negative_seeds.len() > limits.max_seeds {
            return Err(exceeded("the number of seeds", limits.max_seeds, "--max-seeds").into());
        }
        Ok(())
    }

    pub fn plan(&self, given: Given) -> Result<Plan> {
        self.check_values()?;
        let source = self.source(&given)?;
        self.check_reading(&given)?;
        let spreading = Spreading::new(self.alpha, self.solver)?;
        let steering = Steering {
            seeds: given.seeds,
            decisions: given.decisions,
            spreading,
        };
        let mut plan = Plan::new(source, self.planned_method()?, steering)?;
        plan.terms = TermRules {
            top: self.top_or(plan.terms.top),
            language: self.language,
            min_frequency: self.min_frequency,
            min_users: self.min_users,
            new_words_only: self.new_words_only,
            dictionary: self.dictionary.clone(),
            stop_list: self.stop_list.clone(),
        };
        Ok(plan)
    }

    fn source(&self, given: &Given) -> Result<Source> {
        let on_spark = self.spark_log.is_some();
        let has_log = given.log || self.log_id.is_some() || on_spark;
        let detail = "there is nothing to mine: give a log with seeds, or a corpus";
        require(has_log || given.corpus, Code::MissingInput, detail)?;
        valid(
            !(given.log && self.log_id.is_some()),
            "give a log or log_id, not both",
        )?;
        valid(
            !(on_spark && (given.log || self.log_id.is_some())),
            "give a log or spark_log, not both",
        )?;
        valid(
            !(has_log && given.corpus),
            "give a log or a corpus, not both; a log's pages go in pages",
        )?;
        valid(
            has_log || !given.pages,
            "pages go with a log; give documents as the corpus",
        )?;
        valid(has_log || !self.all_queries, "all_queries goes with a log")?;
        valid(
            self.sweep.is_empty() || (has_log && !self.all_queries),
            "a sweep needs a log and seeds",
        )?;
        if !has_log {
            return Ok(Source::Documents(self.encoding()));
        }
        let pages = match (given.pages, self.crawl) {
            (true, _) => PageSource::Supplied,
            (false, true) => PageSource::Crawl,
            (false, false) => PageSource::LogOnly,
        };
        let Self {
            all_queries,
            domain_queries,
            user_weight,
            ..
        } = *self;
        Ok(Source::Log(Log {
            all_queries,
            domain_queries,
            user_weight,
            pages,
            base_url: self.base_url(),
        }))
    }

    fn planned_method(&self) -> Result<pipeline::Method> {
        valid(
            self.negative_seeds.is_empty() || self.method == Method::Auto,
            "negative_seeds go with the method auto",
        )?;
        let may_evaluate = matches!(self.method, Method::Parsing | Method::PosFrequency);
        valid(
            may_evaluate || self.evaluator.is_none(),
            "evaluator goes with the methods parsing and pos-frequency",
        )?;
        let evaluates = self.evaluator.unwrap_or(self.method == Method::Parsing);
        valid(
            evaluates || self.affixes == Affixes::default(),
            "affixes go with the evaluator",
        )?;

        let Affixes {
            hot_prefixes,
            hot_suffixes,
            non_term_prefixes,
            non_term_suffixes,
        } = self.affixes.clone();
        let affixes = evaluator::Affixes {
            hot_prefixes,
            hot_suffixes,
            non_term_prefixes,
            non_term_suffixes,
        };
        let evaluator = evaluates.then_some(Evaluator {
            a: self.evaluator_a,
            b: self.evaluator_b,
            affixes,
        });
        let Self {
            cohesion,
            gamma,
            min_cohesion,
            ..
        } = *self;
        Ok(match self.method {
            Method::Auto => pipeline::Method::Auto {
                negative_seeds: self.negative_seeds.clone(),
            },
            Method::Manifold => pipeline::Method::Manifold(CohesionRule {
                cohesion,
                gamma,
                min_cohesion,
            }),
            Method::Parsing => pipeline::Method::Parsing(evaluator),
            Method::PosFrequency => pipeline::Method::PosFrequency(evaluator),
            Method::Tfidf => pipeline::Method::Tfidf,
            Method::CValue => pipeline::Method::CValue,
            Method::DomainUrls => pipeline::Method::DomainUrls,
        })
    }

    /// Checks that the options for reading a log fit the place where it is.
    fn check_reading(&self, given: &Given) -> Result<()> {
        let on_spark = self.spark_log.is_some();
        let reads_log =
            self.log_format.is_some() || self.columns.is_some() || self.reading().dates.is_set();
        valid(
            given.log || on_spark || !reads_log,
            "log_format, columns, since and until apply only while a log is read",
        )?;
        if !on_spark {
            let selects = self.spark_format.is_some() || self.neighbourhood.is_some();
            return valid(!selects, "spark_format and neighbourhood go with spark_log");
        }
        let is_plain = self.log_format.is_none() && self.encoding.is_none();
        valid(
            is_plain,
            "Spark reads UTF-8 tables, and takes no log_format or encoding",
        )?;
        valid(
            self.sweep.is_empty(),
            "a sweep needs the whole log, so it cannot take spark_log",
        )?;
        valid(
            given.seeds.len() <= MOST_CLUES,
            &format!("spark_log takes at most {MOST_CLUES} seeds"),
        )
    }

    /// Checks each option's value.
    pub fn check_values(&self) -> Result<()> {
        Spreading::new(self.alpha, self.solver)?;
        valid(
            (0.0..=1.0).contains(&self.user_weight),
            "user_weight must be from 0 to 1",
        )?;
        valid(
            (0.0..=10.0).contains(&self.gamma),
            "gamma must be from 0 to 10",
        )?;
        valid(
            (1e-6..=1e6).contains(&self.evaluator_a),
            "evaluator_a must be from 0.000001 to 1000000",
        )?;
        valid(
            (0.0..=1e6).contains(&self.evaluator_b),
            "evaluator_b must be from 0 to 1000000",
        )?;
        valid(
            self.min_cohesion.is_finite(),
            "min_cohesion must be a number",
        )?;
        valid(
            (1..=1000).contains(&self.min_users),
            "min_users must be from 1 to 1000",
        )?;
        valid(self.top != Some(0), "top must be at least 1")?;
        valid(
            self.domain_queries != Some(0),
            "domain_queries must be at least 1",
        )?;
        valid(
            self.min_frequency != Some(0),
            "min_frequency must be at least 1",
        )?;
        valid(
            (1..=2_000_000).contains(&self.neighbourhood()),
            "neighbourhood must be from 1 to 2000000",
        )?;
        valid(
            self.since
                .zip(self.until)
                .is_none_or(|(since, until)| since <= until),
            "since is after until",
        )?;
        valid(
            self.encoding.is_none() || self.encoding().is_some(),
            "encoding is not known; try utf-8, utf-16le, gb18030, big5 or windows-1252",
        )?;
        valid(
            self.base_url.is_none() || self.base_url().is_some(),
            "base_url must be an http or https URL",
        )
    }

    /// The options that a stored log keeps.
    pub fn of_reading(&self) -> Self {
        let Self {
            encoding,
            log_format,
            columns,
            since,
            until,
            date_order,
            webhook_url,
            ..
        } = self.clone();
        Self {
            encoding,
            log_format,
            columns,
            since,
            until,
            date_order,
            webhook_url,
            ..Self::default()
        }
    }

    /// Checks the options of a log that is only to be stored.
    pub fn check_for_reading(&self) -> Result<()> {
        self.check_values()?;
        let detail = "a stored log takes only encoding, log_format, columns, since, until, date_order and webhook_url";
        require(*self == self.of_reading(), Code::InvalidOptions, detail)
    }

    pub fn top_or(&self, usual: usize) -> usize {
        self.top.map_or(usual, |top| top as usize)
    }

    pub fn neighbourhood(&self) -> u32 {
        self.neighbourhood.unwrap_or(200_000)
    }

    /// The options without the lists that can be long.
    pub fn for_display(&self) -> Self {
        Self {
            dictionary: Vec::new(),
            stop_list: Vec::new(),
            sweep: Vec::new(),
            ..self.clone()
        }
    }

    pub fn encoding(&self) -> Option<&'static Encoding> {
        let label = self
            .encoding
            .as_ref()?
            .to_ascii_lowercase()
            .replace('_', "-");
        let label = match &*label {
            "cp936" => "gbk",
            "cp950" => "big5",
            "latin-1" => "latin1",
            other => other,
        };
        Encoding::for_label_no_replacement(label.as_bytes())
    }

    fn base_url(&self) -> Option<Url> {
        Url::parse(self.base_url.as_ref()?)
            .ok()
            .filter(|url| matches!(url.scheme(), "http" | "https"))
    }

    pub fn reading(&self) -> ReadOptions {
        ReadOptions {
            format: self.log_format,
            columns: self.columns.clone().unwrap_or_default(),
            encoding: self.encoding(),
            dates: DateFilter {
                since: self.since,
                until: self.until,
                order: self.date_order,
            },
            ..ReadOptions::default()
        }
    }
}
