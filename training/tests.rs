//! The trainer from end to end, on a few model-labelled sentences.

use std::{fs, io::Write, path::Path};

use flate2::{Compression, write::GzEncoder};
use serde_json::json;
use termsift_input::progress::Progress;
use termsift_models::tagger::{Tagger, unpack};
use termsift_models::{FeatureNames, Model, ModelFile};
use termsift_terms::auto::{
    features::CorpusStatistics,
    termhood::{classify, feature_names},
};

use crate::{
    Folders,
    boosting::{self, Example, Settings},
    sets::{self, Set},
    tagger,
    termhood::find_candidates,
    train,
};

const BREWING: &str = include_str!("../tests/fixtures/brewing.txt");
const BREWING_TERMS: &str = "mash tun\nmalt\nwort\nsparging\nhops\nalpha acids\ninternational bitterness units\nIBU\n\
    ale\nlager\nheat exchanger\noriginal gravity\nOG\nhydrometer\nyeast\nfermentation\nfermentation vessel\n\
    carbon dioxide\nbeer\nbrewery";
const PEST_PAGES: &str = include_str!("../examples/pests/pages.jsonl");
const PEST_TERMS: &str = include_str!("../tests/fixtures/pests.gold.txt");
const TAGGED: &str = "\
The/DET brewer/NOUN cools/VERB the/DET sweet/ADJ wort/NOUN with/ADP a/DET heat/NOUN exchanger/NOUN ./PUNCT
Yeast/NOUN is/AUX added/VERB in/ADP the/DET cold/ADJ fermentation/NOUN vessel/NOUN ./PUNCT
Hops/NOUN and/CCONJ malt/NOUN give/VERB a/DET strong/ADJ beer/NOUN ./PUNCT
Maria/PROPN Holm/PROPN says/VERB that/SCONJ it/PRON often/ADV has/VERB two/NUM mash/NOUN tuns/NOUN ./PUNCT
For/ADP example/NOUN ,/PUNCT the/DET result/NOUN of/ADP fermentation/NOUN is/AUX carbon/NOUN dioxide/NOUN ./PUNCT";

fn write(path: &Path, contents: impl AsRef<[u8]>) {
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, contents).unwrap();
}

/// `TAGGED` as a compressed CoNLL-U file.
fn treebank() -> Vec<u8> {
    let mut file = GzEncoder::new(Vec::new(), Compression::fast());
    for sentence in TAGGED.lines() {
        for (token, number) in sentence.split(' ').zip(1..) {
            let (word, tag) = token.split_once('/').unwrap();
            writeln!(file, "{number}\t{word}\t_\t{tag}\t_\t_\t_\t_\t_\t_").unwrap();
        }
        writeln!(file).unwrap();
    }
    file.finish().unwrap()
}

/// Every kind of input that the trainer reads, under `root`.
fn tiny_data(root: &Path) -> Folders {
    let graded = |terms: &str| {
        terms
            .lines()
            .flat_map(|term| ["2\t", term, "\n"])
            .collect::<String>()
    };
    let brewing = json!({"text": BREWING}).to_string();
    for (path, contents) in [
        ("train/zh_csl_keywords/docs.jsonl", PEST_PAGES),
        ("labels/zh_csl.tsv", &graded(PEST_TERMS)),
        ("train/zh_education/docs.jsonl", PEST_PAGES),
        ("train/zh_education/gold.txt", PEST_TERMS),
        (
            "train/thuocl/THUOCL_pests.txt",
            "小麦锈病\n棉蚜\n菜青虫\n炭疽病\n",
        ),
        ("train/en_genia/docs.jsonl", &brewing),
        ("train/en_genia/gold.txt", BREWING_TERMS),
        ("english/en_brewing/docs.jsonl", &brewing),
        ("labels/en_brewing.tsv", &graded(BREWING_TERMS)),
    ] {
        write(&root.join(path), contents);
    }
    for split in ["train", "test"] {
        write(
            &root.join(format!("train/ud/en_ewt-ud-{split}.conllu.gz")),
            treebank(),
        );
    }
    Folders {
        train: root.join("train"),
        english: root.join("english"),
        output: root.join("output"),
        labels: root.join("labels"),
    }
}

/// The share of the pairs of a term and a non-term in which the term has the higher logit.
fn share_in_order(set: &Set, model: &Model, tagger: &'static Tagger) -> f64 {
    let (tokens, candidates) = find_candidates(set, tagger).unwrap();
    let statistics = CorpusStatistics::new(&tokens, &candidates);
    let languages = vec![set.language; candidates.len()];
    let mut terms = Vec::new();
    let mut others = Vec::new();
    for batch in classify(
        &statistics,
        &languages,
        |_| Ok(model),
        |_| true,
        &Progress::default(),
    )
    .unwrap()
    {
        for (&candidate, &logit) in batch.candidates.iter().zip(&batch.logits) {
            match set.target(candidates.keys.get(candidate)) {
                Some(1.0) => terms.push(logit),
                Some(_) => others.push(logit),
                None => {}
            }
        }
    }
    assert!(
        terms.len() >= 5 && others.len() >= 5,
        "{}: {terms:?} {others:?}",
        set.name
    );
    let in_order: usize = terms
        .iter()
        .map(|term| others.iter().filter(|&other| term > other).count())
        .sum();
    in_order as f64 / (terms.len() * others.len()) as f64
}

#[test]
fn models_trained_on_a_tiny_set_load_and_put_its_terms_first() {
    let root = tempfile::tempdir().unwrap();
    let folders = tiny_data(root.path());
    train(&folders).unwrap();
    let saved = |name: &str| fs::read(folders.output.join(format!("{name}.bin"))).unwrap();

    let tagger: &Tagger = Box::leak(Box::new(unpack(&saved("tagger"))));
    let sentences = tagger::read(&folders.train.join("ud/en_ewt-ud-test.conllu.gz")).unwrap();
    assert!(tagger::accuracy(tagger, &sentences) > 0.9);

    let all = sets::all(&folders.train, &folders.english, &folders.labels).unwrap();
    assert!(
        all.iter()
            .map(|data| data.model)
            .eq(termsift_models::embedded_names())
    );
    for data in all {
        let file = ModelFile::from_bytes(&saved(data.model)).unwrap();
        let share = share_in_order(&data.sets[0], file.model(&feature_names()).unwrap(), tagger);
        println!("{}: {share:.2} of the pairs are in order", data.model);
        assert!(share > 0.8);
    }
}

const FEW_TREES: Settings = Settings {
    trees: 3,
    rate: 0.5,
    damping: 1.0,
    feature_share: 1.0,
};

#[test]
fn trees_learn_from_a_feature_past_the_256th() {
    const WIDTH: usize = 300;
    let other = vec![0.0; WIDTH];
    let mut term = other.clone();
    term[290] = 1.0;
    let examples = [
        Example {
            row: &term,
            target: 1.0,
            weight: 10.0,
        },
        Example {
            row: &other,
            target: 0.0,
            weight: 10.0,
        },
    ];
    let model = Model {
        first_pass: boosting::train(&examples, &FEW_TREES).unwrap(),
        ..Model::default()
    };

    let names = FeatureNames {
        first_pass: (0..WIDTH).map(|at| at.to_string()).collect(),
        second_pass: Vec::new(),
    };
    let file =
        ModelFile::from_bytes(&ModelFile::new(names.clone(), model).to_bytes().unwrap()).unwrap();
    let logits = file
        .model(&names)
        .unwrap()
        .first_pass
        .logits(&[term, other].concat(), WIDTH);
    assert!(logits[0] > 1.0 && logits[1] < -1.0, "{logits:?}");
}

#[test]
fn more_features_than_a_tree_can_index_are_refused() {
    let row = vec![0.0; 70_000];
    let error = boosting::train(
        &[Example {
            row: &row,
            target: 1.0,
            weight: 1.0,
        }],
        &FEW_TREES,
    )
    .unwrap_err();
    assert!(error.to_string().contains("70000 features"), "{error}");
}
