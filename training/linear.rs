//! Logistic regression over hashed features, by AdaGrad.

use termsift_models::{Linear, sigmoid};

use crate::boosting::chance;

const PASSES: usize = 4;

pub struct Example<'a> {
    pub features: &'a [u32],
    pub target: f32,
    pub weight: f32,
}

pub fn train(examples: &[Example], rate: f32) -> Linear {
    let mut weights = vec![0.0f32; Linear::SIZE];
    let mut squares = vec![1.0f32; Linear::SIZE];
    for pass in 0..PASSES {
        let mut order: Vec<usize> = (0..examples.len()).collect();
        order.sort_by_cached_key(|&at| chance(pass, at).to_bits());
        for example in order.into_iter().map(|at| &examples[at]) {
            let logit = example
                .features
                .iter()
                .map(|&at| weights[at as usize])
                .sum();
            let gradient = example.weight * (example.target - sigmoid(logit));
            for at in example.features.iter().map(|&at| at as usize) {
                squares[at] += gradient * gradient;
                weights[at] += rate * gradient / squares[at].sqrt();
            }
        }
    }
    let weights = weights
        .into_iter()
        .map(|weight| (weight / Linear::STEP).round() as i8);
    Linear {
        weights: if examples.is_empty() {
            Vec::new()
        } else {
            weights.collect()
        },
    }
}
