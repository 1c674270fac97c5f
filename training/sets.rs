//! The training sets: where their text and labels are.

use std::{
    collections::HashMap,
    fs,
    path::{Path, PathBuf},
};

use termsift_language::{english::singular, fold::fold_term, language::Language};

use crate::Result;

/// All that one model learns from.
pub struct TrainingData {
    /// The model's name.
    pub model: &'static str,
    pub sets: Vec<Set>,
    /// Folded terms without a text, which teach only spelling.
    pub listed_terms: Vec<String>,
}

/// How a model-labelled set is read.
struct Grading {
    /// The target of grade 1.
    everyday_target: f32,
    /// Whether the candidates that were labelled included those that start with a digit.
    covers_leading_digits: bool,
}

const CHINESE_GRADING: Grading = Grading {
    everyday_target: 0.05,
    covers_leading_digits: false,
};
const ENGLISH_GRADING: Grading = Grading {
    everyday_target: 0.8,
    covers_leading_digits: true,
};

pub struct Set {
    pub name: String,
    pub language: Language,
    pub texts: Vec<String>,
    /// The target of each listed term, from 0 to 1, or `None` for one that is neither right nor
    /// wrong.
    labels: HashMap<String, Option<f32>>,
    /// Whether a string that starts with a digit and has no label is known to be no term.
    covers_leading_digits: bool,
}

/// One key for a term and its plural.
fn label_key(term: &str) -> String {
    fold_term(term)
        .split(' ')
        .map(|word| singular(word).unwrap_or(word.into()))
        .collect::<Vec<_>>()
        .join(" ")
}

impl Set {
    pub fn target(&self, key: &str) -> Option<f32> {
        let was_unseen =
            !self.covers_leading_digits && key.starts_with(|c: char| c.is_ascii_digit());
        self.labels
            .get(&label_key(key))
            .copied()
            .unwrap_or((!was_unseen).then_some(0.0))
    }

    /// A public set: `docs.jsonl`, `gold.txt` and perhaps `ignore.txt`.
    fn public(folder: &Path, code: &str) -> Result<Self> {
        let ignored = fs::read_to_string(folder.join("ignore.txt")).unwrap_or_default();
        let gold = read(&folder.join("gold.txt"))?;
        let labels = ignored
            .lines()
            .map(|term| (label_key(term), None))
            .chain(gold.lines().map(|term| (label_key(term), Some(1.0))));
        Ok(Self {
            name: name(folder),
            language: language(code)?,
            texts: texts(folder)?,
            labels: labels.collect(),
            covers_leading_digits: true,
        })
    }

    /// Grade 2 is a term of the field; grade 1 belongs to the field but is everyday or freely
    /// combined.
    fn model_labelled(folder: &Path, labels: &Path, code: &str, grading: Grading) -> Result<Self> {
        let labels = read(labels)?;
        let graded = labels.lines().filter_map(|line| line.split_once('\t'));
        let labels = graded
            .map(|(grade, term)| {
                (
                    label_key(term),
                    Some(if grade == "2" {
                        1.0
                    } else {
                        grading.everyday_target
                    }),
                )
            })
            .collect();
        Ok(Self {
            name: name(folder),
            language: language(code)?,
            texts: texts(folder)?,
            labels,
            covers_leading_digits: grading.covers_leading_digits,
        })
    }
}

pub fn all(train: &Path, english: &Path, labels: &Path) -> Result<Vec<TrainingData>> {
    let chinese_sets = vec![
        Set::model_labelled(
            &train.join("zh_csl_keywords"),
            &labels.join("zh_csl.tsv"),
            "zh",
            CHINESE_GRADING,
        )?,
        Set::public(&train.join("zh_education"), "zh")?,
    ];
    let mut english_sets = vec![Set::public(&train.join("en_genia"), "en")?];
    for path in files(labels)?
        .iter()
        .filter(|path| name(path).starts_with("en_"))
    {
        english_sets.push(Set::model_labelled(
            &english.join(name(path)),
            path,
            "en",
            ENGLISH_GRADING,
        )?);
    }
    Ok(vec![
        TrainingData {
            model: "zh",
            sets: chinese_sets,
            listed_terms: listed_terms(train)?,
        },
        TrainingData {
            model: "en",
            sets: english_sets,
            listed_terms: Vec::new(),
        },
    ])
}

fn language(code: &str) -> Result<Language> {
    Ok(serde_json::from_value(code.into())?)
}

/// The entries of THUOCL's lists.
fn listed_terms(train: &Path) -> Result<Vec<String>> {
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
    let mut paths = fs::read_dir(folder)?
        .map(|entry| Ok(entry?.path()))
        .collect::<Result<Vec<_>>>()?;
    paths.sort();
    Ok(paths)
}

fn name(path: &Path) -> String {
    path.file_stem()
        .unwrap_or_default()
        .to_string_lossy()
        .into_owned()
}

fn read(path: &Path) -> Result<String> {
    Ok(fs::read_to_string(path).map_err(|error| format!("{}: {error}", path.display()))?)
}

fn texts(folder: &Path) -> Result<Vec<String>> {
    let text = |line| {
        Ok(serde_json::from_str::<serde_json::Value>(line)?["text"]
            .as_str()
            .unwrap_or_default()
            .to_owned())
    };
    read(&folder.join("docs.jsonl"))?
        .lines()
        .map(text)
        .collect()
}
