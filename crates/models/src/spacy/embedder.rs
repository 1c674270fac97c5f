//! Gives each token a vector that knows no context (spaCy's `MultiHashEmbed`): hashed rows for each
//! attribute, and the word vector if the pipeline has them, mixed by one maxout layer.

use hashbrown::HashMap;
use termsift_input::error::Result;

use super::{
    arrays::{Array, Entries, Model},
    folder::{Decoded, Folder, ensure},
    layers::{Linear, Maxout, add},
    lexeme::{Attribute, Lexeme, Lookups, string_id},
};

pub struct Vocabulary {
    lookups: Lookups,
    vectors: Array,
    /// From a word's id to its vector's row.
    rows: HashMap<u64, u32>,
}

impl Vocabulary {
    pub fn load(folder: &Folder) -> Result<Self> {
        let lookups = folder.read("vocab/lookups.bin", |bytes| {
            Ok(rmp_serde::from_slice(bytes)?)
        })?;
        let vectors = folder.read("vocab/vectors", |bytes| Array::from_npy(bytes))?;
        let rows = folder.read("vocab/key2row", |bytes| {
            let Entries::<u64, u32>(rows) = rmp_serde::from_slice(bytes)?;
            ensure(
                rows.iter()
                    .all(|&(_, row)| vectors.shape.first() > Some(&(row as usize))),
                "a word has no vector",
            )?;
            Ok(rows.into_iter().collect())
        })?;
        Ok(Vocabulary {
            lookups,
            vectors,
            rows,
        })
    }
}

struct Table {
    attribute: Attribute,
    seed: u32,
    rows: Array,
}

pub struct Embedder {
    pub width: usize,
    vocabulary: Vocabulary,
    tables: Vec<Table>,
    /// Narrows a word vector to `width`.
    projection: Option<Linear>,
    mix: Maxout,
}

impl Embedder {
    pub fn load(model: &Model, vocabulary: Vocabulary) -> Decoded<Self> {
        let [width] = model.param("layernorm", 0, "G")?.sides()?;
        let attributes: Vec<Attribute> = model.attr("extract_features", 0, "columns")?;
        let mut tables = Vec::new();
        for (nth, attribute) in attributes.into_iter().enumerate() {
            let rows = model.param("hashembed", nth, "E")?;
            ensure(
                rows.sides::<2>()?[1] == width,
                "an embedding table has the wrong width",
            )?;
            tables.push(Table {
                attribute,
                seed: model.attr("hashembed", nth, "seed")?,
                rows,
            });
        }
        let mut projection = None;
        if model.count("static_vectors") > 0 {
            let [_, inputs] = vocabulary.vectors.sides()?;
            projection = Some(Linear::new(
                inputs,
                &model.param("static_vectors", 0, "W")?.values,
                vec![0.0; width],
            )?);
        }
        let mix = Maxout::load(
            model,
            0,
            (tables.len() + usize::from(projection.is_some())) * width,
            width,
        )?;
        Ok(Embedder {
            width,
            vocabulary,
            tables,
            projection,
            mix,
        })
    }

    /// One row for each lexeme.
    pub fn embed(&self, lexemes: &[Lexeme]) -> Vec<f32> {
        let width = self.width;
        let hashed = self.tables.len() * self.width;
        let inputs = hashed + self.projection.as_ref().map_or(0, |_| width);
        let mut joined = vec![0.0; lexemes.len() * inputs];
        for (lexeme, row) in lexemes.iter().zip(joined.chunks_exact_mut(inputs)) {
            for (table, part) in self.tables.iter().zip(row.chunks_exact_mut(width)) {
                for hash in four_hashes(
                    lexeme.id(table.attribute, &self.vocabulary.lookups),
                    table.seed,
                ) {
                    add(
                        part,
                        &table.rows.values[hash as usize % table.rows.shape[0] * width..][..width],
                    );
                }
            }
        }
        if let Some(projection) = &self.projection {
            let vectors = projection.apply(&self.word_vectors(lexemes, projection.inputs));
            for (row, vector) in joined
                .chunks_exact_mut(inputs)
                .zip(vectors.chunks_exact(width))
            {
                row[hashed..].copy_from_slice(vector);
            }
        }
        self.mix.apply(joined.chunks_exact(inputs))
    }

    /// An unknown word has the zero vector.
    fn word_vectors(&self, lexemes: &[Lexeme], length: usize) -> Vec<f32> {
        let mut vectors = vec![0.0; lexemes.len() * length];
        for (lexeme, vector) in lexemes.iter().zip(vectors.chunks_exact_mut(length)) {
            if let Some(&row) = self.vocabulary.rows.get(&string_id(lexeme.text)) {
                vector.copy_from_slice(
                    &self.vocabulary.vectors.values[row as usize * length..][..length],
                );
            }
        }
        vectors
    }
}

/// Thinc's hash of an id: the four quarters of its 128-bit MurmurHash3.
fn four_hashes(id: u64, seed: u32) -> [u32; 4] {
    let hash = murmur3::murmur3_x64_128(&mut &id.to_le_bytes()[..], seed)
        .expect("reading a slice cannot fail");
    [0, 32, 64, 96].map(|shift| (hash >> shift) as u32)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ids_hash_as_in_thinc() {
        assert_eq!(
            four_hashes(101, 8),
            [1504371752, 1761805357, 109073980, 2642708036]
        );
    }
}
