//! Learning from review: a reviewer's decisions on some of a ranking's terms reorder the rest. A small logistic model is
//! fitted to the decisions, on what the terms look like and how the text uses them, with the ranking as its prior.

use hashbrown::HashMap;

use super::auto::{model::sigmoid, score::knob};
use crate::text::{fold::is_han, strings::hash};

/// Each candidate's features, which travel with its term so that no text is needed later.
pub struct Profiles {
    width: usize,
    rows: Vec<u8>,
    places: HashMap<usize, usize>,
}

impl Profiles {
    pub fn new(width: usize) -> Self {
        Self { width, rows: Vec::new(), places: HashMap::new() }
    }

    /// A byte for each feature, on a scale that is fine near zero and coarse far from it.
    pub fn push(&mut self, candidate: usize, row: &[f32]) {
        self.places.insert(candidate, self.rows.len());
        self.rows.extend(row.iter().map(|&value| (127.0 * value / (1.5 + value.abs())) as i8 as u8));
    }

    pub fn get(&self, candidate: usize) -> &[u8] {
        self.places.get(&candidate).map_or(&[], |&at| &self.rows[at..at + self.width])
    }
}

/// What is needed of each term of a ranking.
pub struct Reviewed<'a> {
    /// The folded term.
    pub key: &'a str,
    pub profile: &'a [u8],
    /// Whether it was accepted, if it has been decided.
    pub accepted: Option<bool>,
}

const SLOTS: usize = 1 << 16;
/// Profiles are standardised over this many of the best terms, which are the ones that get reviewed.
const TYPICAL: usize = 1000;

/// The places of the undecided terms in their new order, given a ranking in its own order.
pub fn rerank(terms: &[Reviewed]) -> Vec<usize> {
    let mut order: Vec<usize> = (0..terms.len()).filter(|&place| terms[place].accepted.is_none()).collect();
    let decided: Vec<(usize, f32)> =
        terms.iter().zip(0..).filter_map(|(term, place)| Some((place, f32::from(term.accepted?)))).collect();
    if decided.is_empty() {
        return order;
    }
    let scales = scales(&terms[..terms.len().min(TYPICAL)]);
    let (dense, sparse) = (knob("RD", 0.15), knob("RS", 1.0));
    let features = |place: usize| {
        let values = terms[place]
            .profile
            .iter()
            .zip(&scales)
            .map(|(&value, (mean, spread))| (f32::from(value as i8) - mean) / spread);
        let mut features: Vec<(usize, f32)> = values.map(|value| dense * value.clamp(-3.0, 3.0)).enumerate().collect();
        spelling(terms[place].key, |kind, text, weight| {
            features.push((scales.len() + (hash(text) ^ kind) as usize % SLOTS, sparse * weight))
        });
        features
    };
    let slope = knob("RP", 1.0);
    let prior = |place: usize| -slope * (place as f32 / 100.0 + 0.5).ln();
    let logit = |weights: &[f32], features: &[(usize, f32)]| {
        features.iter().map(|&(at, value)| weights[at] * value).sum::<f32>()
    };

    // Coordinate ascent in the dual, where each decision has one coefficient: its residual, under a unit Gaussian prior.
    let examples: Vec<_> = decided.iter().map(|&(place, _)| features(place)).collect();
    let accepted = (decided.iter().map(|(_, target)| target).sum::<f32>() + 2.0) / (decided.len() as f32 + 3.0);
    let base = (accepted / (1.0 - accepted)).ln()
        - decided.iter().map(|&(place, _)| prior(place)).sum::<f32>() / decided.len() as f32;
    let (mut weights, mut residuals) = (vec![0.0; scales.len() + SLOTS], vec![0.0; decided.len()]);
    for _ in 0..20 {
        for ((&(place, target), example), residual) in decided.iter().zip(&examples).zip(&mut residuals) {
            let error = target - sigmoid(base + prior(place) + logit(&weights, example)) - *residual;
            let step = error / (1.0 + 0.25 * example.iter().map(|(_, value)| value * value).sum::<f32>());
            *residual += step;
            example.iter().for_each(|&(at, value)| weights[at] += step * value);
        }
    }
    let mut scores = vec![0.0; terms.len()];
    order.iter().for_each(|&place| scores[place] = prior(place) + logit(&weights, &features(place)));
    order.sort_by(|&a, &b| scores[b].total_cmp(&scores[a]));
    order
}

/// The mean and the spread of each feature.
fn scales(terms: &[Reviewed]) -> Vec<(f32, f32)> {
    let width = terms.iter().map(|term| term.profile.len()).max().unwrap_or(0);
    let scale = |feature: usize| {
        let values = || terms.iter().filter_map(|term| term.profile.get(feature)).map(|&value| f32::from(value as i8));
        let mean = values().sum::<f32>() / terms.len() as f32;
        (mean, (values().map(|value| (value - mean).powi(2)).sum::<f32>() / terms.len() as f32).sqrt() + 2.0)
    };
    (0..width).map(scale).collect()
}

/// Calls `feature` with a kind, a piece of the term and a weight. A unit is a Chinese character or a word of letters.
fn spelling(key: &str, mut feature: impl FnMut(u64, &str, f32)) {
    let mut starts: Vec<usize> = Vec::new();
    let mut previous = ' ';
    for (at, c) in key.char_indices() {
        starts.extend((c != ' ' && (previous == ' ' || is_han(previous) || is_han(c))).then_some(at));
        previous = c;
    }
    let (units, Some(&last)) = (starts.len(), starts.last()) else { return };
    starts.push(key.len());
    feature(1, &key[last..], 1.0);
    feature(2, &key[starts[units.saturating_sub(2)]..], 0.7);
    feature(3, &key[..starts[1]], 0.7);
    feature(4, &key[..starts[units.min(2)]], 0.7);
    feature(5 + units.min(6) as u64, "", 0.5);
    starts
        .windows(2)
        .take(20)
        .for_each(|unit| feature(0, key[unit[0]..unit[1]].trim_end(), 0.7 / (units as f32).sqrt()));
}
