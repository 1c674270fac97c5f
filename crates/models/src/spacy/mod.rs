//! A dependency parser that runs spaCy's Chinese and English pipelines natively, from their folders
//! as published. A line goes through `segmenter` or `tokenizer`, then `embedder` and `encoder`,
//! then `tagger`, `arcs` and `upos`.

mod arcs;
mod arrays;
mod conllu;
mod crf;
mod embedder;
mod encoder;
mod folder;
mod layers;
mod lexeme;
#[cfg(test)]
mod model_tests;
mod pieces;
mod pipeline;
mod segmenter;
mod tagger;
mod tokenizer;
mod transitions;
mod upos;

use std::path::Path;

use rayon::prelude::*;
use termsift_input::{error::Result, progress::Progress};
use termsift_language::{dependency::ParsedSentence, language::Language};

pub use self::conllu::write_conllu;
use self::{folder::Folder, pipeline::Pipeline};

pub struct Parser {
    pipeline: Pipeline,
}

impl Parser {
    /// Loads the pipeline whose `config.cfg` is in `dir`.
    pub fn load(dir: &Path) -> Result<Parser> {
        Ok(Parser {
            pipeline: Pipeline::load(&Folder::open(dir)?)?,
        })
    }

    /// The language of the pipeline in `dir`. It reads the configuration and no weights.
    pub fn language_of(dir: &Path) -> Result<Language> {
        Ok(Folder::open(dir)?.language)
    }

    /// The sentences of each text. Each line is parsed on its own, and any run of white space
    /// counts as one space. `progress` advances by the bytes of the texts; the caller sets its
    /// total.
    pub fn parse(&self, texts: &[&str], progress: &Progress) -> Result<Vec<Vec<ParsedSentence>>> {
        let batches = pieces::batches(texts);
        let parses = batches.par_iter().map(|batch| {
            progress.check()?;
            let sentences = self.pipeline.parse(&batch.pieces);
            progress.advance(batch.bytes as u64);
            Ok(sentences)
        });
        let parses = parses.collect::<Result<Vec<_>>>()?;

        let mut parsed = vec![Vec::new(); texts.len()];
        for (piece, sentences) in batches
            .iter()
            .flat_map(|batch| &batch.pieces)
            .zip(parses.into_iter().flatten())
        {
            parsed[piece.source].extend(sentences);
        }
        Ok(parsed)
    }
}
