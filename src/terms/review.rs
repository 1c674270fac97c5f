//! Learning from review: a reviewer's decisions on some of a ranking's terms reorder the rest. Each undecided term moves
//! towards the decided ones that are spelled like it, or that the text uses as it uses it: kernel ridge regression,
//! added to the ranking's own order.

use hashbrown::HashMap;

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

/// This many undecided terms are reordered, from this many decisions at most, so that it takes a fraction of a second.
const REORDERED: usize = 1500;
const DECISIONS: usize = 600;
/// How far one decision is trusted.
const TRUST: f32 = 0.2;
/// How many places a term rises by being just like one that was surprisingly right.
const REACH: f32 = 1000.0;
/// Reviewers start from the top, so the undecided terms are taken to be this much less often right.
const DECLINE: f32 = 0.2;

/// The places of the undecided terms in their new order, given a ranking in its own order.
pub fn rerank(terms: &[Reviewed]) -> Vec<usize> {
    let (mut decided, mut order): (Vec<usize>, Vec<usize>) =
        (0..terms.len()).partition(|&place| terms[place].accepted.is_some());
    if decided.is_empty() {
        return order;
    }
    decided = decided.iter().copied().step_by(decided.len().div_ceil(DECISIONS)).collect();
    let reordered = order.len().min(REORDERED);
    let looks = Looks::new(terms, decided.iter().chain(&order[..reordered]).copied());
    let (known, open) = looks.split_at(decided.len());

    // (TRUST · K + I) c = targets, by Gauss-Seidel.
    let verdicts: Vec<f32> = decided.iter().map(|&place| f32::from(terms[place].accepted == Some(true))).collect();
    let usual = (verdicts.iter().sum::<f32>() + 2.0) / (verdicts.len() as f32 + 3.0) - DECLINE;
    let kernel: Vec<Vec<f32>> =
        known.iter().map(|one| known.iter().map(|other| TRUST * one.likeness(other)).collect()).collect();
    let mut coefficients = vec![0.0; known.len()];
    for at in (0..known.len()).cycle().take(50 * known.len()) {
        let error = verdicts[at] - usual - coefficients[at] - dot(&kernel[at], &coefficients);
        coefficients[at] += error / (kernel[at][at] + 1.0);
    }

    let score = |(term, &place): (&Looks, &usize)| {
        let pull: f32 =
            known.iter().zip(&coefficients).map(|(other, coefficient)| coefficient * term.likeness(other)).sum();
        (pull - 0.1 * (place as f32 + 30.0).ln() - place as f32 / REACH, place)
    };
    let mut scored: Vec<(f32, usize)> = open.iter().zip(&order).map(score).collect();
    scored.sort_by(|a, b| b.0.total_cmp(&a.0));
    order.splice(..reordered, scored.into_iter().map(|(_, place)| place));
    order
}

/// Eight sums at once, which the compiler turns into vector instructions.
fn dot(one: &[f32], other: &[f32]) -> f32 {
    let ((ones, one_rest), (others, other_rest)) = (one.as_chunks::<8>(), other.as_chunks::<8>());
    let sums = ones
        .iter()
        .zip(others)
        .fold([0.0; 8], |sums, (a, b)| std::array::from_fn(|lane| sums[lane] + a[lane] * b[lane]));
    sums.into_iter().chain(one_rest.iter().zip(other_rest).map(|(a, b)| a * b)).sum()
}

/// What a term is compared by. A unit is a Chinese character or a word of letters.
struct Looks {
    /// Its profile, standardised, and the square of that one's length.
    usage: (Vec<f32>, f32),
    /// Its last unit, its last two, and its beginning.
    edges: [u64; 3],
    /// Its units, weighted by their rarity, to a length of 1.
    units: Vec<(u64, f32)>,
}

impl Looks {
    fn new(terms: &[Reviewed], places: impl Iterator<Item = usize>) -> Vec<Self> {
        let terms: Vec<&Reviewed> = places.map(|place| &terms[place]).collect();
        let (count, width) = (terms.len() as f32, terms.iter().map(|term| term.profile.len()).min().unwrap_or(0));
        let scale = |feature: usize| {
            let values = || terms.iter().map(|term| f32::from(term.profile[feature] as i8));
            let mean = values().sum::<f32>() / count;
            (mean, (values().map(|value| (value - mean).powi(2)).sum::<f32>() / count).sqrt() + 2.0)
        };
        let scales: Vec<(f32, f32)> = (0..width).map(scale).collect();
        let spelled: Vec<Vec<&str>> = terms.iter().map(|term| units(term.key)).collect();
        let mut holders: HashMap<&str, f32> = HashMap::new();
        spelled.iter().flatten().for_each(|unit| *holders.entry(unit).or_default() += 1.0);

        let describe = |(term, units): (&&Reviewed, &Vec<&str>)| {
            let standard = |(&value, (mean, spread)): (&u8, &(f32, f32))| {
                ((f32::from(value as i8) - mean) / spread).clamp(-3.0, 3.0)
            };
            let usage: Vec<f32> = term.profile.iter().zip(&scales).map(standard).collect();
            let rarities: Vec<f32> = units.iter().map(|unit| (count / holders[unit]).ln_1p()).collect();
            let (length, square) = (dot(&rarities, &rarities).sqrt(), dot(&usage, &usage));
            let beginning = units.len().min(if term.key.starts_with(is_han) { 2 } else { 1 });
            let edges =
                [&units[units.len().saturating_sub(1)..], &units[units.len().saturating_sub(2)..], &units[..beginning]];
            Self {
                usage: (usage, square),
                edges: edges.map(|edge| hash(edge.concat())),
                units: units
                    .iter()
                    .zip(rarities)
                    .take(12)
                    .map(|(unit, rarity)| (hash(unit), rarity / length))
                    .collect(),
            }
        };
        terms.iter().zip(&spelled).map(describe).collect()
    }

    fn likeness(&self, other: &Self) -> f32 {
        let distance = self.usage.1 + other.usage.1 - 2.0 * dot(&self.usage.0, &other.usage.0);
        let usage = if self.usage.0.is_empty() { 0.0 } else { 2.0 * (-distance / self.usage.0.len() as f32).exp() };
        let edges: f32 = [1.0, 0.5, 0.5]
            .iter()
            .zip(self.edges.iter().zip(&other.edges))
            .map(|(weight, (a, b))| weight * f32::from(a == b))
            .sum();
        let pairs = self
            .units
            .iter()
            .flat_map(|one| other.units.iter().filter(|other| one.0 == other.0).map(|other| one.1 * other.1));
        usage + edges + 1.5 * pairs.sum::<f32>()
    }
}

fn units(key: &str) -> Vec<&str> {
    let pieces = key.split(' ').flat_map(|word| word.split_inclusive(is_han));
    // Letters before a Chinese character are a unit of their own.
    let apart = pieces.flat_map(|piece| <[&str; 2]>::from(piece.split_at(piece.find(is_han).unwrap_or(0))));
    apart.filter(|unit| !unit.is_empty()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn terms_follow_the_decisions_on_those_like_them() {
        let keys = ["防治效果", "纹枯病", "治疗效果", "赤霉病", "试验效果", "天敌", "白粉病"];
        let decided = [Some(false), Some(true), Some(false), Some(true), None, None, None];
        let terms: Vec<_> =
            keys.into_iter().zip(decided).map(|(key, accepted)| Reviewed { key, profile: &[], accepted }).collect();
        assert_eq!(rerank(&terms), [6, 5, 4]);
        assert_eq!(rerank(&terms[4..]), [0, 1, 2]);
    }
}
