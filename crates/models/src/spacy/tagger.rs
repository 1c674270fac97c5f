//! Tags each token in the pipeline's own tag set: the best class of one affine layer over the
//! encoder's output.

use serde::Deserialize;
use termsift_input::error::Result;

use super::{
    folder::{Folder, ensure},
    layers::{Linear, best},
};

pub struct Tagger {
    pub tags: Vec<String>,
    scores: Linear,
}

#[derive(Deserialize)]
struct Settings {
    labels: Vec<String>,
}

impl Tagger {
    pub fn load(folder: &Folder, width: usize) -> Result<Self> {
        let Settings { labels: tags } =
            folder.read("tagger/cfg", |bytes| Ok(serde_json::from_slice(bytes)?))?;
        folder.read("tagger/model", |bytes| {
            let scores = Linear::load(&rmp_serde::from_slice(bytes)?, "softmax", 0, width)?;
            ensure(
                scores.outputs == tags.len(),
                "the model does not fit the list of tags",
            )?;
            Ok(Tagger { tags, scores })
        })
    }

    /// An index into `tags` for each row.
    pub fn tag(&self, encoded: &[f32]) -> Vec<usize> {
        self.scores
            .apply(encoded)
            .chunks_exact(self.tags.len())
            .map(|row| best(row.iter().enumerate()))
            .collect()
    }
}
