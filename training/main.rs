//! Retrains the embedded models, with the feature code that serves them. docs/model.md has the
//! command.

mod boosting;
mod linear;
mod sets;
mod tagger;
mod termhood;
#[cfg(test)]
mod tests;

use std::{
    fs,
    path::{Path, PathBuf},
};

use clap::Parser;
use termsift_models::ModelFile;
use termsift_terms::auto::termhood::feature_names;

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

#[derive(Parser)]
struct Folders {
    /// The folder with ud/, thuocl/, en_genia/, zh_csl_keywords/ and zh_education/
    train: PathBuf,
    /// The folder that training/fetch_english.py has filled
    english: PathBuf,
    /// Where to write tagger.bin, zh.bin and en.bin
    output: PathBuf,
    /// The folder of model-labelled terms
    #[arg(long, default_value = concat!(env!("CARGO_MANIFEST_DIR"), "/training/labels"))]
    labels: PathBuf,
}

fn main() -> Result<()> {
    train(&Folders::parse())
}

fn train(folders: &Folders) -> Result<()> {
    fs::create_dir_all(&folders.output)?;

    let treebank = |split: &str| {
        tagger::read(
            &folders
                .train
                .join(format!("ud/en_ewt-ud-{split}.conllu.gz")),
        )
    };
    let tagger = &*Box::leak(Box::new(tagger::train(&treebank("train")?)));
    let accuracy = tagger::accuracy(tagger, &treebank("test")?);
    println!(
        "the tagger is right on {:.1}% of the treebank's test tokens",
        100.0 * accuracy
    );
    save(
        &folders.output,
        "tagger",
        &zstd::encode_all(&postcard::to_stdvec(tagger)?[..], 19)?,
    )?;

    for data in sets::all(&folders.train, &folders.english, &folders.labels)? {
        let names: Vec<&str> = data.sets.iter().map(|set| set.name.as_str()).collect();
        println!("training on {}", names.join(", "));
        let model = termhood::train(&data, tagger)?;
        save(
            &folders.output,
            data.model,
            &ModelFile::new(feature_names(), model).to_bytes()?,
        )?;
    }
    Ok(())
}

fn save(folder: &Path, name: &str, bytes: &[u8]) -> Result<()> {
    let path = folder.join(format!("{name}.bin"));
    println!("{}: {} kB", path.display(), bytes.len() / 1000);
    Ok(fs::write(path, bytes)?)
}
