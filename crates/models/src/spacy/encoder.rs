//! Gives each token a vector in its context (spaCy's `tok2vec`): residual maxout layers over each
//! token's embedding and its two neighbours'. The tagger and the parser both read the result.

use hashbrown::HashMap;
use termsift_input::error::Result;

use super::{
    embedder::{Embedder, Vocabulary},
    folder::{Decoded, Folder},
    layers::{Maxout, add},
    lexeme::Lexeme,
};

pub struct Encoder {
    embedder: Embedder,
    layers: Vec<Maxout>,
}

impl Encoder {
    pub fn load(folder: &Folder) -> Result<Self> {
        let vocabulary = Vocabulary::load(folder)?;
        folder.read("tok2vec/model", |bytes| {
            let model = rmp_serde::from_slice(bytes)?;
            let embedder = Embedder::load(&model, vocabulary)?;
            // The first maxout is the embedder's.
            let layers = (1..model.count("maxout"))
                .map(|nth| Maxout::load(&model, nth, 3 * embedder.width, embedder.width));
            Ok(Encoder {
                layers: layers.collect::<Decoded<_>>()?,
                embedder,
            })
        })
    }

    pub fn width(&self) -> usize {
        self.embedder.width
    }

    /// One row for each token of each line, in order.
    pub fn encode(&self, lines: &[Vec<Lexeme>]) -> Vec<f32> {
        let width = self.width();
        let mut distinct = Vec::new();
        let mut known = HashMap::new();
        // Lines are set apart by one zero row for each layer, as in training. A layer sees one row
        // further, so no line sees another. Each place is a token's row in that sequence and its
        // lexeme's index.
        let gap = self.layers.len();
        let mut places = Vec::new();
        let mut length = gap;
        for line in lines {
            for (row, &lexeme) in (length..).zip(line) {
                let index = known.entry(lexeme).or_insert_with(|| {
                    distinct.push(lexeme);
                    distinct.len() - 1
                });
                places.push((row, *index));
            }
            length += line.len() + gap;
        }

        let embedded = self.embedder.embed(&distinct);
        let mut rows = vec![0.0; length * width];
        for &(row, index) in &places {
            rows[row * width..][..width].copy_from_slice(&embedded[index * width..][..width]);
        }
        for (later_layers, layer) in (0..gap).rev().zip(&self.layers) {
            // A row between lines matters only while enough layers are left to carry it to a token.
            let mut needed: Vec<usize> = Vec::with_capacity(length);
            for &(row, _) in &places {
                needed.extend(
                    (row - later_layers).max(needed.last().map_or(0, |last| last + 1))
                        ..=row + later_layers,
                );
            }
            let residuals = layer.apply(
                needed
                    .iter()
                    .map(|row| &rows[(row - 1) * width..][..3 * width]),
            );
            for (row, residual) in needed.iter().zip(residuals.chunks_exact(width)) {
                add(&mut rows[row * width..], residual);
            }
        }
        places
            .iter()
            .map(|&(row, _)| &rows[row * width..][..width])
            .collect::<Vec<_>>()
            .concat()
    }
}
