//! What each method is: its choice of tokens, candidates and scorer.

use std::borrow::Cow;

use jieba_rs::Jieba;

use super::{
    material::Material,
    options::{Method, Options},
    query_scores::TOLERANCE,
};
use crate::{
    error::{Code, Result},
    progress::Progress,
    terms::{Scored, cohesion, manifold, tokens::Tokens},
    text::{
        fold::{fold_term, is_han},
        segment::{JIEBA, Language, Segmenter},
    },
};

pub struct Run<'a> {
    pub material: &'a Material,
    pub seeds: &'a [String],
    pub options: &'a Options,
    pub language: Language,
    pub progress: &'a Progress,
}

impl Run<'_> {
    pub fn score(&self) -> Result<Scored> {
        match self.options.method {
            Method::Auto | Method::Manifold => self.manifold(),
        }
    }

    fn texts(&self) -> Vec<&str> {
        self.material.documents.iter().map(|document| document.text.as_str()).collect()
    }

    /// jieba, with the user's dictionary.
    fn jieba(&self) -> Cow<'static, Jieba> {
        let mut jieba = Cow::Borrowed(&*JIEBA);
        for word in self.options.dictionary.iter().map(|word| fold_term(word)).filter(|word| word.chars().all(is_han)) {
            jieba.to_mut().add_word(&word, None, Some("n"));
        }
        jieba
    }

    /// Tokens as the published methods have them: jieba guesses at unknown words, and only English spans spaces.
    fn published_tokens(&self) -> Result<Tokens> {
        let segmenter = Segmenter { jieba: &self.jieba(), guess_words: true };
        Tokens::new(&self.texts(), segmenter, self.language == Language::En, self.progress)
    }

    fn manifold(&self) -> Result<Scored> {
        let &Options { cohesion, gamma, min_cohesion, min_frequency, .. } = self.options;
        let min_frequency = min_frequency.unwrap_or(3);
        let tokens = self.published_tokens()?;
        let settings = cohesion::Settings { cohesion, gamma, min_cohesion, min_frequency, language: self.language };
        let candidates = cohesion::candidates(&tokens, &settings, self.progress)?;
        let operator = manifold::operator(&candidates, &tokens);
        let in_seeds = manifold::occurring_in(&candidates, self.seeds);
        if in_seeds.is_empty() {
            return Err(Code::NoUsableSeeds.because(format!(
                "none of the {} candidate terms occurs in a seed, so the ranking of terms has nowhere to start; add seeds \
                that hold a term which the text has {min_frequency} times or more, lower min_frequency, or use the method auto",
                candidates.len()
            )));
        }
        let mut prior = vec![0.0; candidates.len()];
        in_seeds.into_iter().for_each(|candidate| prior[candidate] = 1.0);
        let (scores, convergence) = operator.solve(&prior, self.options.solving(TOLERANCE), self.progress)?;
        Ok(Scored { convergence: Some(convergence), ..Scored::new(tokens, candidates, scores) })
    }
}
