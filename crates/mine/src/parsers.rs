//! The dependency parsers that the operator has made available, each loaded when it is first
//! needed.

use std::{
    path::{Path, PathBuf},
    sync::OnceLock,
};

use hashbrown::HashMap;
use termsift_corpus::may_hold_parses;
use termsift_input::{
    error::{Code, Error, Result},
    stream::Input,
};
use termsift_language::language::Language;
use termsift_models::spacy::Parser;

use super::plan::{Method, Plan, Source};

#[derive(Default)]
pub struct Parsers {
    models: HashMap<Language, Model>,
}

struct Model {
    /// It need not exist yet.
    folder: PathBuf,
    loaded: OnceLock<Parser>,
}

impl Model {
    fn new(folder: PathBuf) -> Self {
        Self {
            folder,
            loaded: OnceLock::new(),
        }
    }
}

impl Parsers {
    /// `given` are pipelines' folders, one for each language at most. The others are looked for in
    /// `fetched`.
    pub fn new(given: &[PathBuf], fetched: Option<&Path>) -> Result<Self> {
        let mut models = HashMap::new();
        for folder in given {
            let language = Parser::language_of(folder)?;
            if models
                .insert(language, Model::new(folder.clone()))
                .is_some()
            {
                let name = language.pack().name;
                return Err(Code::InvalidOptions
                    .because(format!("--parser-model takes one {name} pipeline at most")));
            }
        }
        for language in Language::ALL {
            if let (Some(fetched), Some(name)) = (fetched, language.pack().spacy_pipeline) {
                models
                    .entry(language)
                    .or_insert_with(|| Model::new(fetched.join(name)));
            }
        }
        Ok(Self { models })
    }

    fn has(&self, language: Language) -> bool {
        self.models
            .get(&language)
            .is_some_and(|model| Parser::language_of(&model.folder).is_ok())
    }

    /// Refuses at once what is sure to fail later. A corpus may bring parses of its own.
    pub fn check_for<'a>(
        &self,
        plan: &Plan,
        mut corpus: impl Iterator<Item = Result<Input<'a>>>,
    ) -> Result<()> {
        let encoding = if let Source::Documents(encoding) = plan.source() {
            *encoding
        } else {
            None
        };
        let may_be_parsed =
            |input: Result<Input>| input.is_ok_and(|input| may_hold_parses(input, encoding));
        match self.check(plan.terms.language) {
            Err(error)
                if matches!(plan.method(), Method::Parsing(_)) && !corpus.any(may_be_parsed) =>
            {
                Err(error)
            }
            _ => Ok(()),
        }
    }

    /// Fails if there is no parser for the language or, where that is not known yet, for any.
    fn check(&self, language: Option<Language>) -> Result<()> {
        let is_possible = match language {
            Some(language) => self.has(language),
            None => Language::ALL.into_iter().any(|language| self.has(language)),
        };
        if is_possible {
            Ok(())
        } else {
            Err(missing(language))
        }
    }

    pub fn get(&self, language: Language) -> Result<&Parser> {
        let Model { folder, loaded } = self
            .models
            .get(&language)
            .ok_or_else(|| missing(Some(language)))?;
        if let Some(parser) = loaded.get() {
            return Ok(parser);
        }
        self.check(Some(language))?;
        let parser = Parser::load(folder)?;
        Ok(loaded.get_or_init(|| parser))
    }
}

fn missing(language: Option<Language>) -> Error {
    let which = language.map_or(String::new(), |language| {
        format!(" for {}", language.code())
    });
    Code::NoParser.because(format!(
        "the method parsing needs a dependency parser{which}. Run `termsift fetch-models`, or name a spaCy pipeline's \
        folder with --parser-model, or give the corpus already parsed, as CoNLL-U"
    ))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_parsed_corpus_needs_no_parser() {
        let plan = Plan::new(
            Source::Documents(None),
            Method::Parsing(None),
            Default::default(),
        )
        .unwrap();
        let check = |text: &str| {
            Parsers::default().check_for(&plan, [Ok(Input::new("a", text.as_bytes()))].into_iter())
        };
        assert_eq!(check("1\trice\t_\t_\tNN\t_\t0\troot\n"), Ok(()));
        assert_eq!(
            check(&["rice"; 10].join("\t")).unwrap_err().code,
            Code::NoParser
        );
    }
}
