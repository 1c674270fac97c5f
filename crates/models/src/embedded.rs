//! The models that are part of the program, by name. Each is unpacked when it is first used.

use std::sync::OnceLock;

use termsift_input::error::{Code, Result};

use super::{
    file::{FeatureNames, ModelFile},
    termhood::Model,
};

static MODELS: [Embedded; 2] = [
    Embedded::new("zh", include_bytes!("zh.bin")),
    Embedded::new("en", include_bytes!("en.bin")),
];

struct Embedded {
    name: &'static str,
    bytes: &'static [u8],
    file: OnceLock<Result<ModelFile>>,
}

impl Embedded {
    const fn new(name: &'static str, bytes: &'static [u8]) -> Self {
        Self {
            name,
            bytes,
            file: OnceLock::new(),
        }
    }
}

pub fn embedded_names() -> impl Iterator<Item = &'static str> {
    MODELS.iter().map(|model| model.name)
}

/// The model of this name, provided that it was trained on these features.
pub fn embedded(name: &str, features: &FeatureNames) -> Result<&'static Model> {
    let Some(embedded) = MODELS.iter().find(|model| model.name == name) else {
        return Err(Code::Internal.because(format!("no model is named {name}")));
    };
    let file = embedded
        .file
        .get_or_init(|| ModelFile::from_bytes(embedded.bytes));
    let model = file
        .as_ref()
        .map_err(Clone::clone)
        .and_then(|file| file.model(features));
    model.map_err(|error| error.within(&format!("{name}.bin")))
}
