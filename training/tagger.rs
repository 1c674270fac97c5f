//! Trains the English tagger on a treebank, as an averaged perceptron.

use std::{fs::File, io::read_to_string, path::Path};

use termsift_language::{
    fold::fold,
    tag::{TAGS, Tag},
};
use termsift_models::tagger::Tagger;

use crate::{Result, boosting::chance};

const PASSES: usize = 6;

/// For each token, the rows that its words give, its capitals with its neighbours', and its tag.
pub type Sentence = Vec<(Vec<usize>, [u8; 3], Tag)>;

pub fn read(path: &Path) -> Result<Vec<Sentence>> {
    let text = read_to_string(flate2::read::GzDecoder::new(File::open(path)?))?;
    let sentence = |block: &str| {
        let rows = block
            .lines()
            .map(|line| line.split('\t').collect::<Vec<_>>());
        let rows: Vec<Vec<&str>> = rows
            .filter(|cells| cells.len() == 10 && cells[0].parse::<u32>().is_ok())
            .collect();
        let words: Vec<String> = rows.iter().map(|cells| fold(cells[1])).collect();
        let capitals = |at: usize| {
            let mut letters = rows.get(at).map_or("", |cells| cells[1]).chars();
            u8::from(letters.next().is_some_and(char::is_uppercase))
                | u8::from(letters.any(char::is_uppercase)) << 1
        };
        let token = |at: usize| {
            let near = |place: usize| {
                words
                    .get((at + place).wrapping_sub(Tagger::REACH))
                    .map_or("\n", String::as_str)
            };
            let features = (0..=2 * Tagger::REACH)
                .flat_map(|place| Tagger::word_rows(near(place), place))
                .collect();
            (
                features,
                [at.wrapping_sub(1), at, at + 1].map(capitals),
                Tag::from_universal(rows[at][3], rows[at][4]),
            )
        };
        (0..rows.len()).map(token).collect()
    };
    Ok(text.split("\n\n").map(sentence).collect())
}

pub fn train(sentences: &[Sentence]) -> Tagger {
    // The average of the weights over all steps is `weights - late / step`.
    let mut weights = vec![[0.0f64; TAGS]; Tagger::ROWS];
    let mut late = vec![[0.0f64; TAGS]; Tagger::ROWS];
    let mut step = 1.0;
    for pass in 0..PASSES {
        let mut order: Vec<usize> = (0..sentences.len()).collect();
        order.sort_by_cached_key(|&at| chance(pass, at).to_bits());
        for sentence in order.into_iter().map(|at| &sentences[at]) {
            let mut before = [Tag::Other; 2];
            for (features, capitals, tag) in sentence {
                let rows = || {
                    features
                        .iter()
                        .copied()
                        .chain(Tagger::context_rows(before, *capitals))
                };
                let guess = Tagger::best(&rows().fold([0.0; TAGS], |sum, row| {
                    std::array::from_fn(|tag| sum[tag] + weights[row][tag])
                }));
                for (row, (tag, change)) in rows()
                    .filter(|_| guess != *tag)
                    .flat_map(|row| [(row, (*tag, 1.0)), (row, (guess, -1.0))])
                {
                    weights[row][tag as usize] += change;
                    late[row][tag as usize] += change * step;
                }
                (before, step) = ([before[1], guess], step + 1.0);
            }
        }
    }
    let average = |(row, late): (&[f64; TAGS], &[f64; TAGS])| {
        std::array::from_fn(|tag| (3.0 * (row[tag] - late[tag] / step)).round() as i8)
    };
    Tagger {
        weights: weights.iter().zip(&late).map(average).collect(),
    }
}

pub fn accuracy(tagger: &Tagger, sentences: &[Sentence]) -> f64 {
    let mut right = 0.0;
    let mut all = 0.0;
    for sentence in sentences {
        let mut before = [Tag::Other; 2];
        for (features, capitals, tag) in sentence {
            let guess = Tagger::best(
                &tagger.sum(
                    features
                        .iter()
                        .copied()
                        .chain(Tagger::context_rows(before, *capitals)),
                ),
            );
            (before, right, all) = (
                [before[1], guess],
                right + f64::from(guess == *tag),
                all + 1.0,
            );
        }
    }
    right / all
}
