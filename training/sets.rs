//! The training sets: where their text and labels are.

use std::{
    collections::HashMap,
    fs,
    path::{Path, PathBuf},
};

use termsift::text::{english::singular, fold::fold_term, language::Language};

use crate::Result;

pub struct Set {
    pub name: String,
    pub language: Language,
    pub texts: Vec<String>,
    /// The target of each listed term, from 0 to 1, or `None` for one that is neither right nor wrong.
    labels: HashMap<String, Option<f32>>,
    /// Whether the labels were made from a list of candidates, and so say nothing of shapes that the list lacked.
    is_model_labelled: bool,
}

/// One key for a term and its plural.
fn label_key(term: &str) -> String {
    fold_term(term).split(' ').map(|word| singular(word).unwrap_or(word.into())).collect::<Vec<_>>().join(" ")
}

impl Set {
    pub fn target(&self, key: &str) -> Option<f32> {
        let was_unseen =
            self.is_model_labelled && self.language == Language::Zh && key.starts_with(|c: char| c.is_ascii_digit());
        self.labels.get(&label_key(key)).copied().unwrap_or((!was_unseen).then_some(0.0))
    }

    /// A public set: `docs.jsonl`, `gold.txt` and perhaps `ignore.txt`.
    fn public(folder: &Path, language: Language) -> Result<Self> {
        let (ignored, gold) =
            (fs::read_to_string(folder.join("ignore.txt")).unwrap_or_default(), read(&folder.join("gold.txt"))?);
        let labels = ignored
            .lines()
            .map(|term| (label_key(term), None))
            .chain(gold.lines().map(|term| (label_key(term), Some(1.0))));
        Ok(Self {
            name: name(folder),
            language,
            texts: texts(folder)?,
            labels: labels.collect(),
            is_model_labelled: false,
        })
    }

    /// Grade 2 is a term of the field; grade 1 belongs to the field but is everyday or freely combined.
    fn model_labelled(folder: &Path, labels: &Path, language: Language) -> Result<Self> {
        let everyday = if language == Language::Zh { 0.05 } else { 0.8 };
        let labels = read(labels)?;
        let graded = labels.lines().filter_map(|line| line.split_once('\t'));
        let labels =
            graded.map(|(grade, term)| (label_key(term), Some(if grade == "2" { 1.0 } else { everyday }))).collect();
        Ok(Self { name: name(folder), language, texts: texts(folder)?, labels, is_model_labelled: true })
    }
}

pub fn all(train: &Path, english: &Path, labels: &Path) -> Result<Vec<Set>> {
    let mut sets = vec![
        Set::model_labelled(&train.join("zh_csl_keywords"), &labels.join("zh_csl.tsv"), Language::Zh)?,
        Set::public(&train.join("zh_education"), Language::Zh)?,
        Set::public(&train.join("en_genia"), Language::En)?,
    ];
    for path in files(labels)?.iter().filter(|path| name(path).starts_with("en_")) {
        sets.push(Set::model_labelled(&english.join(name(path)), path, Language::En)?);
    }
    Ok(sets)
}

/// The entries of THUOCL's lists.
pub fn listed_terms(train: &Path) -> Result<Vec<String>> {
    let lists = files(&train.join("thuocl"))?
        .into_iter()
        .filter(|path| name(path).starts_with("THUOCL"))
        .map(|path| read(&path));
    Ok(lists
        .collect::<Result<Vec<_>>>()?
        .iter()
        .flat_map(|list| list.lines().map(fold_term))
        .filter(|term| !term.is_empty())
        .collect())
}

fn files(folder: &Path) -> Result<Vec<PathBuf>> {
    let mut paths = fs::read_dir(folder)?.map(|entry| Ok(entry?.path())).collect::<Result<Vec<_>>>()?;
    paths.sort();
    Ok(paths)
}

fn name(path: &Path) -> String {
    path.file_stem().unwrap_or_default().to_string_lossy().into_owned()
}

fn read(path: &Path) -> Result<String> {
    Ok(fs::read_to_string(path).map_err(|error| format!("{}: {error}", path.display()))?)
}

fn texts(folder: &Path) -> Result<Vec<String>> {
    let text =
        |line| Ok(serde_json::from_str::<serde_json::Value>(line)?["text"].as_str().unwrap_or_default().to_owned());
    read(&folder.join("docs.jsonl"))?.lines().map(text).collect()
}
