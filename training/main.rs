//! Retrains the embedded models, with the feature code that serves them. docs/model.md has the command.

mod boosting;
mod linear;
mod sets;
mod tagger;
mod termhood;

use std::{fs, path::PathBuf};

use clap::Parser;
use termsift::text::language::Language;

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

#[derive(Parser)]
struct Arguments {
    /// The folder with ud/, thuocl/, en_genia/, zh_csl_keywords/ and zh_education/
    train: PathBuf,
    /// The folder that training/fetch_english.py has filled
    english: PathBuf,
}

fn main() -> Result<()> {
    let (Arguments { train, english }, root) = (Arguments::parse(), PathBuf::from(env!("CARGO_MANIFEST_DIR")));
    let treebank = |split: &str| tagger::read(&train.join(format!("ud/en_ewt-ud-{split}.conllu.gz")));
    let tagger = &*Box::leak(Box::new(tagger::train(&treebank("train")?)));
    println!(
        "the tagger is right on {:.1}% of the treebank's test tokens",
        100.0 * tagger::accuracy(tagger, &treebank("test")?)
    );
    save(root.join("src/text/tagger.bin"), tagger)?;

    let sets = sets::all(&train, &english, &root.join("training/labels"))?;
    for (language, listed) in [(Language::Zh, sets::listed_terms(&train)?), (Language::En, Vec::new())] {
        let sets: Vec<_> = sets.iter().filter(|set| set.language == language).collect();
        println!("training on {}", sets.iter().map(|set| set.name.as_str()).collect::<Vec<_>>().join(", "));
        save(root.join(format!("src/terms/auto/{}.bin", language.code())), &termhood::train(&sets, &listed, tagger)?)?;
    }
    Ok(())
}

fn save(path: PathBuf, model: &impl serde::Serialize) -> Result<()> {
    let bytes = zstd::encode_all(&postcard::to_stdvec(model)?[..], 19)?;
    println!("{}: {} kB", path.display(), bytes.len() / 1000);
    Ok(fs::write(path, bytes)?)
}
