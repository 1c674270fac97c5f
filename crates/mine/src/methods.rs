//! What each method is: its choice of tokens, candidates and scorer.

use std::borrow::Cow;

use hashbrown::HashMap;
use jieba_rs::Jieba;
use termsift_input::{
    error::{Code, Result},
    progress::Progress,
};
use termsift_language::{
    fold::{fold_term, is_han},
    language::Language,
    segment::{JIEBA, Segmenter},
};
use termsift_models::tagger::TAGGER;
use termsift_querylog::ranking::QueryRanking;
use termsift_terms::{
    Scored, auto, baselines,
    candidates::Candidates,
    cohesion::{self, CohesionRule},
    evaluator::{self, Evaluator},
    manifold, patterns, roles, tagging,
    tokens::{TokenBuffer, Tokens},
};

use super::{
    material::Material,
    parsers::Parsers,
    plan::{Method, Plan},
};

/// Parses are large, so text is parsed and reduced to tokens this many bytes at a time.
const PARSED_AT_ONCE: usize = 2 << 20;

pub struct Run<'a> {
    pub material: &'a Material,
    /// The queries that the material came from, if it is a log's.
    pub ranking: Option<&'a QueryRanking>,
    pub plan: &'a Plan,
    pub language: Language,
    pub parsers: &'a Parsers,
    pub progress: &'a Progress,
}

impl Run<'_> {
    pub fn score(&self) -> Result<Scored> {
        match self.plan.method() {
            Method::Auto { .. } => self.auto(),
            Method::Manifold(rule) => self.manifold(*rule),
            Method::Parsing(evaluator) => {
                Ok(self.by_evaluator(self.parsed_tokens()?, evaluator.as_ref()))
            }
            Method::PosFrequency(evaluator) => {
                Ok(self.by_evaluator(self.tagged_tokens()?, evaluator.as_ref()))
            }
            Method::Tfidf => self.baseline(baselines::tfidf),
            Method::CValue => self.baseline(baselines::c_value),
            Method::DomainUrls => self.domain_urls(),
        }
    }

    fn texts(&self) -> Vec<&str> {
        self.material
            .documents
            .iter()
            .map(|document| document.text.as_str())
            .collect()
    }

    /// The language of each document. A query in no known language is most often a name, and goes
    /// with the rest.
    fn languages(&self) -> Vec<Language> {
        let texts = self.texts().into_iter().zip(&self.material.origins);
        let languages = texts.map(|(text, origin)| {
            let otherwise = if origin.is_query() {
                self.language
            } else {
                Language::FALLBACK
            };
            self.plan
                .terms
                .language
                .or_else(|| Language::detect([text]))
                .unwrap_or(otherwise)
        });
        languages.collect()
    }

    fn seeds(&self) -> Vec<String> {
        [&self.plan.steering().seeds, self.plan.accepted()].concat()
    }

    fn dictionary(&self) -> Vec<String> {
        [&self.plan.terms.dictionary, self.plan.accepted()].concat()
    }

    /// jieba, with the user's dictionary.
    fn jieba(words: &[String]) -> Cow<'static, Jieba> {
        let mut jieba = Cow::Borrowed(&*JIEBA);
        for word in words
            .iter()
            .map(|word| fold_term(word))
            .filter(|word| word.chars().all(is_han))
        {
            jieba.to_mut().add_word(&word, None, Some("n"));
        }
        jieba
    }

    /// Tokens as the published methods have them: jieba guesses at unknown words.
    fn published_tokens(&self, span_spaces: bool) -> Result<Tokens> {
        let segmenter = Segmenter {
            jieba: &Self::jieba(&self.dictionary()),
            guess_words: true,
        };
        Tokens::new(&self.texts(), segmenter, span_spaces, self.progress)
    }

    fn tagged_tokens(&self) -> Result<Tokens> {
        let mut tokens = self.published_tokens(true)?;
        tagging::tag(&mut tokens, &self.languages(), || &TAGGER);
        Ok(tokens)
    }

    /// Tokens from the parses that the documents brought, or else from the parser of each one's
    /// language.
    fn parsed_tokens(&self) -> Result<Tokens> {
        let documents = &self.material.documents;
        let languages = self.languages();
        let mut buffers = Vec::new();
        let unparsed = || documents.iter().filter(|document| document.parse.is_none());
        self.progress
            .restart(unparsed().map(|document| document.text.len() as u64).sum());
        // A stray page or query in the other language does not call for a second model.
        let parser = |language| {
            self.parsers
                .get(language)
                .or_else(|_| self.parsers.get(self.language))
        };
        let mut start = 0;
        while start < documents.len() {
            let mut bytes = 0;
            let fits = |&at: &usize| {
                bytes += documents[at].text.len();
                at == start || bytes < PARSED_AT_ONCE
            };
            let batch: Vec<usize> = (start..documents.len()).take_while(fits).collect();
            let mut parses = HashMap::new();
            for language in Language::ALL {
                let own = batch
                    .iter()
                    .filter(|&&at| languages[at] == language && documents[at].parse.is_none());
                let texts: Vec<&str> = own.map(|&at| &*documents[at].text).collect();
                if !texts.is_empty() {
                    parses.insert(
                        language,
                        parser(language)?.parse(&texts, self.progress)?.into_iter(),
                    );
                }
            }
            let mut buffer = TokenBuffer::default();
            for &at in &batch {
                let given = documents[at].parse.as_deref().map(Cow::Borrowed);
                let sentences =
                    given.or_else(|| parses.get_mut(&languages[at])?.next().map(Cow::Owned));
                roles::push_document(
                    &mut buffer,
                    at,
                    &documents[at].text,
                    &sentences.unwrap_or_default(),
                );
            }
            buffers.push(buffer);
            start += batch.len();
        }
        Ok(Tokens::join(buffers, documents.len()))
    }

    /// Negative scores are returned too, last.
    fn by_evaluator(&self, tokens: Tokens, evaluator: Option<&Evaluator>) -> Scored {
        let candidates = patterns::candidates(&tokens, self.plan.terms.min_frequency.unwrap_or(1));
        let [f, mut alpha, mut beta] = evaluator::factors(
            &tokens,
            &candidates,
            evaluator.unwrap_or(&Evaluator::default()),
            self.language,
        );
        if evaluator.is_none() {
            alpha.fill(0.0);
            beta.fill(0.0);
        }
        let scores = (0..f.len())
            .map(|at| f64::from(f[at] - alpha[at] + beta[at]))
            .collect();
        Scored {
            floor: f32::MIN,
            parts: vec![("f", f), ("alpha", alpha), ("beta", beta)],
            ..Scored::new(tokens, candidates, scores)
        }
    }

    fn baseline(&self, score: fn(&Tokens, &Candidates) -> Vec<f64>) -> Result<Scored> {
        let tokens = self.tagged_tokens()?;
        let candidates = patterns::candidates(&tokens, self.plan.terms.min_frequency.unwrap_or(2));
        let scores = score(&tokens, &candidates);
        Ok(Scored::new(tokens, candidates, scores))
    }

    fn domain_urls(&self) -> Result<Scored> {
        let tokens = self.published_tokens(self.language.pack().is_spaced)?;
        let candidates = baselines::by_boundary_entropy(
            &tokens,
            self.plan.terms.min_frequency.unwrap_or(3),
            self.progress,
        )?;
        let scores = baselines::tfidf(&tokens, &candidates);
        Ok(Scored::new(tokens, candidates, scores))
    }

    fn auto(&self) -> Result<Scored> {
        let origins = &self.material.origins;
        let weights: Vec<f32> = origins.iter().map(|origin| origin.weight).collect();
        let kinds: Vec<_> = origins.iter().map(|origin| origin.kind).collect();
        let corpus = auto::Corpus {
            texts: &self.texts(),
            kinds: &kinds,
            people: &self
                .material
                .people(self.ranking.map_or(&[], |ranking| &ranking.queries)),
            languages: &self.languages(),
            // Windows mend unknown words better than jieba's guesses do. Accepted terms are not
            // made words, since they must keep the features from which review learns.
            segmenter: Segmenter {
                jieba: &Self::jieba(&self.plan.terms.dictionary),
                guess_words: false,
            },
        };
        let steering = auto::Steering {
            weights: self.ranking.map(|_| &weights[..]),
            log: self.ranking,
            seeds: &self.seeds(),
            negative_seeds: self.plan.negative_seeds(),
            dictionary: &self.dictionary(),
            min_frequency: self.plan.terms.min_frequency,
            solving: self.plan.steering().spreading.roughly(),
        };
        auto::score(&corpus, &steering, self.progress)
    }

    fn manifold(&self, rule: CohesionRule) -> Result<Scored> {
        let min_frequency = self.plan.terms.min_frequency.unwrap_or(3);
        let tokens = self.published_tokens(self.language.pack().is_spaced)?;
        let settings = cohesion::Settings {
            rule,
            min_frequency,
            language: self.language,
        };
        let candidates = cohesion::candidates(&tokens, &settings, self.progress)?;
        let operator = manifold::operator(&candidates, &tokens);
        let in_seeds = manifold::occurring_in(&candidates, &self.seeds());
        if in_seeds.is_empty() {
            return Err(Code::NoUsableSeeds.because(format!(
                "none of the {} candidate terms occurs in a seed, so the ranking of terms has nowhere to start; add seeds \
                that hold a term which the text has {min_frequency} times or more, lower min_frequency, or use the method auto",
                candidates.len()
            )));
        }
        let mut prior = vec![0.0; candidates.len()];
        in_seeds
            .into_iter()
            .for_each(|candidate| prior[candidate] = 1.0);
        let (scores, convergence) = operator.solve(
            &prior,
            self.plan.steering().spreading.exactly(),
            self.progress,
        )?;
        Ok(Scored {
            convergence: Some(convergence),
            ..Scored::new(tokens, candidates, scores)
        })
    }
}
