//! Learning from review: a reviewer's decisions on some of a ranking's terms reorder the rest. Each
//! undecided term moves towards the decided ones that are spelled like it, or that the text uses as
//! it uses it: kernel ridge regression, added to the ranking's own order.

use hashbrown::HashMap;
use termsift_input::strings::hash;
use termsift_language::fold::is_han;
use termsift_terms::profiles::level;

/// What is needed of each term of a ranking.
pub struct Reviewed<'a> {
    /// The folded term.
    pub key: &'a str,
    pub profile: &'a [u8],
    /// Whether it was accepted, if it has been decided.
    pub accepted: Option<bool>,
}

/// This many undecided terms are reordered, from this many decisions at most, so that it takes a
/// fraction of a second.
const REORDERED: usize = 1500;
const DECISIONS: usize = 600;
/// How far one decision is trusted.
const TRUST: f32 = 0.2;
/// How many places a term rises by being just like one that was surprisingly right.
const REACH: f32 = 1000.0;
/// Places near the top are further apart: a place also costs this weight times ln(place + offset).
const TOP_WEIGHT: f32 = 0.1;
const TOP_OFFSET: f32 = 30.0;
/// Reviewers start from the top, so the undecided terms are taken to be this much less often right.
const DECLINE: f32 = 0.2;
/// How often the solver goes through the decisions.
const SWEEPS: usize = 50;

/// The weights of the kernel's parts.
const SAME_PROFILE: f32 = 2.0;
const SAME_LAST_UNIT: f32 = 1.0;
const SAME_LAST_TWO_UNITS: f32 = 0.5;
const SAME_BEGINNING: f32 = 0.5;
const SAME_UNITS: f32 = 1.5;
/// Added to each feature's standard deviation, so that one which hardly varies is not magnified.
const LEAST_DEVIATION: f32 = 2.0;
/// No feature counts as more standard deviations from its mean than this.
const MOST_DEVIATIONS: f32 = 3.0;
/// Only so many of a term's units are compared.
const MOST_UNITS: usize = 12;

/// The places of the undecided terms in their new order, given a ranking in its own order.
pub fn rerank(terms: &[Reviewed]) -> Vec<usize> {
    let (decided, mut order): (Vec<usize>, Vec<usize>) =
        (0..terms.len()).partition(|&place| terms[place].accepted.is_some());
    if decided.is_empty() {
        return order;
    }
    let decided: Vec<usize> = decided
        .iter()
        .copied()
        .step_by(decided.len().div_ceil(DECISIONS))
        .collect();
    let reordered = order.len().min(REORDERED);
    let compared: Vec<&Reviewed> = decided
        .iter()
        .chain(&order[..reordered])
        .map(|&place| &terms[place])
        .collect();
    let features = SimilarityFeatures::of_all(&compared);
    let (examples, undecided) = features.split_at(decided.len());

    let labels: Vec<f32> = decided
        .iter()
        .map(|&place| f32::from(terms[place].accepted == Some(true)))
        .collect();
    let coefficients = fit(examples, &labels);
    let score = |(term, &place): (&SimilarityFeatures, &usize)| {
        let pulls = examples
            .iter()
            .zip(&coefficients)
            .map(|(example, coefficient)| coefficient * term.similarity(example));
        let pull: f32 = pulls.sum();
        (
            pull - TOP_WEIGHT * (place as f32 + TOP_OFFSET).ln() - place as f32 / REACH,
            place,
        )
    };
    let mut scored: Vec<(f32, usize)> = undecided.iter().zip(&order).map(score).collect();
    scored.sort_by(|a, b| b.0.total_cmp(&a.0));
    order.splice(..reordered, scored.into_iter().map(|(_, place)| place));
    order
}

/// Solves (TRUST · K + I) c = labels − baseline for c, by Gauss-Seidel.
fn fit(examples: &[SimilarityFeatures], labels: &[f32]) -> Vec<f32> {
    // Two accepted terms and a rejected one are assumed besides.
    let acceptance_rate = (labels.iter().sum::<f32>() + 2.0) / (labels.len() as f32 + 3.0);
    let baseline = acceptance_rate - DECLINE;
    let row = |one: &SimilarityFeatures| {
        examples
            .iter()
            .map(|other| TRUST * one.similarity(other))
            .collect()
    };
    let kernel: Vec<Vec<f32>> = examples.iter().map(row).collect();
    let mut coefficients = vec![0.0; examples.len()];
    for _ in 0..SWEEPS {
        for (at, row) in kernel.iter().enumerate() {
            let error = labels[at] - baseline - coefficients[at] - dot(row, &coefficients);
            coefficients[at] += error / (row[at] + 1.0);
        }
    }
    coefficients
}

/// Eight sums at once, which the compiler turns into vector instructions.
fn dot(one: &[f32], other: &[f32]) -> f32 {
    let (ones, one_rest) = one.as_chunks::<8>();
    let (others, other_rest) = other.as_chunks::<8>();
    let sums = ones.iter().zip(others).fold([0.0; 8], |sums, (a, b)| {
        std::array::from_fn(|lane| sums[lane] + a[lane] * b[lane])
    });
    sums.into_iter()
        .chain(one_rest.iter().zip(other_rest).map(|(a, b)| a * b))
        .sum()
}

/// The mean and standard deviation of one feature of the profiles.
struct Scale {
    mean: f32,
    deviation: f32,
}

impl Scale {
    fn of(feature: usize, terms: &[&Reviewed]) -> Self {
        let count = terms.len() as f32;
        let values = || terms.iter().map(|term| level(term.profile[feature]));
        let mean = values().sum::<f32>() / count;
        let variance = values().map(|value| (value - mean).powi(2)).sum::<f32>() / count;
        Self {
            mean,
            deviation: variance.sqrt() + LEAST_DEVIATION,
        }
    }

    fn standardise(&self, byte: u8) -> f32 {
        ((level(byte) - self.mean) / self.deviation).clamp(-MOST_DEVIATIONS, MOST_DEVIATIONS)
    }
}

/// What a term is compared by. A unit is a Chinese character or a word of letters, and is kept as
/// its hash.
struct SimilarityFeatures {
    /// Standardised.
    profile: Vec<f32>,
    /// The square of the profile's length.
    squared_norm: f32,
    last_unit: u64,
    last_two_units: u64,
    beginning: u64,
    /// Weighted by their rarity, to a length of 1.
    units: Vec<(u64, f32)>,
}

impl SimilarityFeatures {
    fn of_all(terms: &[&Reviewed]) -> Vec<Self> {
        let width = terms
            .iter()
            .map(|term| term.profile.len())
            .min()
            .unwrap_or(0);
        let scales: Vec<Scale> = (0..width)
            .map(|feature| Scale::of(feature, terms))
            .collect();
        let spellings: Vec<Vec<&str>> = terms.iter().map(|term| units(term.key)).collect();
        let mut unit_counts: HashMap<&str, f32> = HashMap::new();
        for unit in spellings.iter().flatten() {
            *unit_counts.entry(unit).or_default() += 1.0;
        }
        let rarity = |unit: &str| (terms.len() as f32 / unit_counts[unit]).ln_1p();
        terms
            .iter()
            .zip(&spellings)
            .map(|(term, units)| Self::new(term, units, &scales, rarity))
            .collect()
    }

    fn new(
        term: &Reviewed,
        units: &[&str],
        scales: &[Scale],
        rarity: impl Fn(&str) -> f32,
    ) -> Self {
        let profile: Vec<f32> = term
            .profile
            .iter()
            .zip(scales)
            .map(|(&byte, scale)| scale.standardise(byte))
            .collect();
        let rarities: Vec<f32> = units.iter().map(|unit| rarity(unit)).collect();
        let norm = dot(&rarities, &rarities).sqrt();
        let weighted = units
            .iter()
            .zip(rarities)
            .map(|(unit, rarity)| (hash(unit), rarity / norm));
        let ending = |length: usize| hash(units[units.len().saturating_sub(length)..].concat());
        let beginning = units
            .len()
            .min(if term.key.starts_with(is_han) { 2 } else { 1 });
        Self {
            squared_norm: dot(&profile, &profile),
            profile,
            last_unit: ending(1),
            last_two_units: ending(2),
            beginning: hash(units[..beginning].concat()),
            units: weighted.take(MOST_UNITS).collect(),
        }
    }

    /// The kernel.
    fn similarity(&self, other: &Self) -> f32 {
        let edges = SAME_LAST_UNIT * f32::from(self.last_unit == other.last_unit)
            + SAME_LAST_TWO_UNITS * f32::from(self.last_two_units == other.last_two_units)
            + SAME_BEGINNING * f32::from(self.beginning == other.beginning);
        SAME_PROFILE * self.profile_similarity(other) + edges + SAME_UNITS * self.unit_cosine(other)
    }

    /// A Gaussian of the distance between the profiles, or 0 if there are none.
    fn profile_similarity(&self, other: &Self) -> f32 {
        if self.profile.is_empty() {
            return 0.0;
        }
        let squared_distance =
            self.squared_norm + other.squared_norm - 2.0 * dot(&self.profile, &other.profile);
        (-squared_distance / self.profile.len() as f32).exp()
    }

    fn unit_cosine(&self, other: &Self) -> f32 {
        let mut cosine = 0.0;
        for (unit, weight) in &self.units {
            for (other_unit, other_weight) in &other.units {
                if unit == other_unit {
                    cosine += weight * other_weight;
                }
            }
        }
        cosine
    }
}

fn units(key: &str) -> Vec<&str> {
    let pieces = key.split(' ').flat_map(|word| word.split_inclusive(is_han));
    // Letters before a Chinese character are a unit of their own.
    let apart =
        pieces.flat_map(|piece| <[&str; 2]>::from(piece.split_at(piece.find(is_han).unwrap_or(0))));
    apart.filter(|unit| !unit.is_empty()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn terms_follow_the_decisions_on_those_like_them() {
        let keys = [
            "防治效果",
            "纹枯病",
            "治疗效果",
            "赤霉病",
            "试验效果",
            "天敌",
            "白粉病",
        ];
        let decided = [
            Some(false),
            Some(true),
            Some(false),
            Some(true),
            None,
            None,
            None,
        ];
        let terms: Vec<_> = keys
            .into_iter()
            .zip(decided)
            .map(|(key, accepted)| Reviewed {
                key,
                profile: &[],
                accepted,
            })
            .collect();
        assert_eq!(rerank(&terms), [6, 5, 4]);
        assert_eq!(rerank(&terms[4..]), [0, 1, 2]);
    }
}
