//! A model's file: `MAGIC`, the format's version in four little-endian bytes, and then the names of
//! the features and the model, in postcard, compressed with zstd.

use serde::{Deserialize, Serialize};
use termsift_input::error::{Code, Error, Result};

use super::termhood::Model;

const MAGIC: &[u8] = b"termsift model\n";
/// Raise it when the layout of `ModelFile` changes, or the hashing of spellings, whose slots have
/// no names.
const VERSION: u32 = 1;
const COMPRESSION_LEVEL: i32 = 19;

/// The features of each pass, in the order of its rows.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct FeatureNames {
    pub first_pass: Vec<String>,
    pub second_pass: Vec<String>,
}

/// A model with the names of the features that it was trained on. Only a caller with the same
/// features can have it.
#[derive(Debug, Serialize, Deserialize)]
pub struct ModelFile {
    features: FeatureNames,
    model: Model,
}

impl ModelFile {
    pub fn new(features: FeatureNames, model: Model) -> Self {
        Self { features, model }
    }

    pub fn to_bytes(&self) -> Result<Vec<u8>> {
        let body = postcard::to_stdvec(self).map_err(|error| {
            Code::Internal.because(format!("the model cannot be written: {error}"))
        })?;
        let body = zstd::encode_all(&body[..], COMPRESSION_LEVEL)?;
        Ok([MAGIC, &VERSION.to_le_bytes(), &body].concat())
    }

    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        let Some((version, body)) = bytes
            .strip_prefix(MAGIC)
            .and_then(<[u8]>::split_first_chunk)
        else {
            return Err(refusal(
                "this is no model file, or one without a format version",
            ));
        };
        let version = u32::from_le_bytes(*version);
        if version != VERSION {
            return Err(refusal(&format!(
                "the model has format version {version}, and this termsift reads version {VERSION}"
            )));
        }
        let body = zstd::decode_all(body).ok();
        let file = body.and_then(|body| postcard::from_bytes::<Self>(&body).ok());
        file.filter(Self::is_whole)
            .ok_or_else(|| refusal("the model is damaged"))
    }

    /// The model, provided that it was trained on these features in this order.
    pub fn model(&self, features: &FeatureNames) -> Result<&Model> {
        check_names("first", &self.features.first_pass, &features.first_pass)?;
        check_names("second", &self.features.second_pass, &features.second_pass)?;
        Ok(&self.model)
    }

    fn is_whole(&self) -> bool {
        self.model.first_pass.fit(self.features.first_pass.len())
            && self.model.second_pass.fit(self.features.second_pass.len())
    }
}

fn check_names(pass: &str, trained: &[String], computed: &[String]) -> Result<()> {
    let width = trained.len().max(computed.len());
    let Some(at) = (0..width).find(|&at| trained.get(at) != computed.get(at)) else {
        return Ok(());
    };
    let name = |names: &[String]| {
        names
            .get(at)
            .map_or("nothing".into(), |name| format!("`{name}`"))
    };
    Err(refusal(&format!(
        "the model was trained on other features: at index {at} of the {pass} pass it has {}, and this termsift has {}",
        name(trained),
        name(computed),
    )))
}

fn refusal(cause: &str) -> Error {
    Code::IncompatibleData.because(format!("{cause}; train it again, as docs/model.md shows"))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{DEPTH, Split, Tree, Trees};

    fn names(second_pass: &[&str]) -> FeatureNames {
        FeatureNames {
            first_pass: vec!["count".into()],
            second_pass: second_pass.iter().map(|&name| name.into()).collect(),
        }
    }

    fn model(feature: u16) -> Model {
        let tree = Tree {
            splits: [Split {
                feature,
                threshold: 0.5,
            }; DEPTH],
            leaves: vec![0.25; 1 << DEPTH],
        };
        Model {
            second_pass: Trees(vec![tree]),
            ..Model::default()
        }
    }

    fn saved(feature: u16) -> Vec<u8> {
        ModelFile::new(names(&["count", "length"]), model(feature))
            .to_bytes()
            .unwrap()
    }

    #[track_caller]
    fn assert_refused<T: std::fmt::Debug>(result: Result<T>, cause: &str) {
        let error = result.unwrap_err();
        assert_eq!(error.code, Code::IncompatibleData);
        assert!(error.detail.contains(cause), "{error}");
    }

    #[test]
    fn a_saved_model_loads_unchanged() {
        let file = ModelFile::from_bytes(&saved(1)).unwrap();
        assert_eq!(file.model(&names(&["count", "length"])).unwrap(), &model(1));
    }

    #[test]
    fn a_model_of_another_version_is_refused() {
        let mut bytes = saved(1);
        bytes[MAGIC.len()] = 99;
        assert_refused(ModelFile::from_bytes(&bytes), "format version 99");
        assert_refused(
            ModelFile::from_bytes(&bytes[MAGIC.len()..]),
            "without a format version",
        );
    }

    #[test]
    fn a_model_of_other_features_is_refused() {
        let file = ModelFile::from_bytes(&saved(1)).unwrap();
        assert_refused(
            file.model(&names(&["length", "count"])),
            "it has `count`, and this termsift has `length`",
        );
        assert_refused(
            file.model(&names(&["count"])),
            "it has `length`, and this termsift has nothing",
        );
        assert_refused(
            file.model(&names(&["count", "length", "rarity"])),
            "index 2 of the second pass",
        );
        let other_first_pass = FeatureNames {
            first_pass: vec!["rarity".into()],
            ..names(&["count", "length"])
        };
        assert_refused(file.model(&other_first_pass), "index 0 of the first pass");
    }

    #[test]
    fn a_damaged_model_is_refused() {
        let bytes = saved(1);
        assert_refused(ModelFile::from_bytes(&bytes[..bytes.len() - 4]), "damaged");
        assert_refused(ModelFile::from_bytes(&saved(2)), "damaged");
    }
}
