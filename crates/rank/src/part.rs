//! Ranking on a part of a graph that is too large to hold. The part keeps the weights and degrees
//! that it has in the whole, so a score that flows out of it is lost as it would have been, and an
//! even sample stands in for the rest.

use termsift_input::{error::Result, progress::Progress};

use super::{
    operator::Operator,
    side::{Links, Side, Weighting},
    solver::{Convergence, Settings},
};

/// What the whole graph adds to a part of it.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Surroundings {
    /// How many items the whole has.
    pub items: f32,
    /// For each side in turn. Sides past the last have nothing beyond but the sample.
    pub sides: Vec<Beyond>,
    /// For each item, what its absent links add to its degree.
    pub degrees: Vec<f32>,
    /// For each item, whether it is of the sample.
    pub is_sampled: Vec<bool>,
    /// How many items each one of the sample stands for.
    pub sample_mass: f32,
}

/// The links of one side that are absent from the part.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Beyond {
    /// For each feature, how many more items have it.
    pub holders: Vec<f32>,
    /// For each item, what they add to the square of its row's length.
    pub squares: Vec<f32>,
}

impl Surroundings {
    /// How many items of the whole this one stands for.
    pub fn mass(&self, item: usize) -> f32 {
        if self.is_sampled[item] {
            self.sample_mass
        } else {
            1.0
        }
    }

    pub fn operator(&self, sides: &[Side]) -> Operator {
        let nothing = Beyond::default();
        let beyond = self.sides.iter().chain(std::iter::repeat(&nothing));
        let weighted: Vec<Links> = sides
            .iter()
            .zip(beyond)
            .map(|(side, beyond)| self.weigh(side, beyond))
            .collect();
        let reweighted = |(side, links)| Side {
            links,
            weighting: Weighting::Counts,
            ..side
        };
        let sides: Vec<Side> = sides
            .iter()
            .copied()
            .zip(&weighted)
            .map(reweighted)
            .collect();
        let masses: Vec<f32> = (0..self.degrees.len())
            .map(|item| self.mass(item))
            .collect();
        let degrees: Vec<f32> = self
            .degrees
            .iter()
            .zip(&masses)
            .map(|(degree, mass)| degree * mass)
            .collect();
        Operator::with_surroundings(masses.len(), &sides, &masses, &degrees)
    }

    /// A side's weights as the whole has them. An item's absent links become one feature that it
    /// alone has.
    fn weigh(&self, side: &Side, beyond: &Beyond) -> Links {
        let mut starts = vec![0];
        let mut items = Vec::new();
        let mut weights = Vec::new();
        for (feature, row) in side.links.outer_iterator().enumerate() {
            let present: f32 = row
                .indices()
                .iter()
                .map(|&item| self.mass(item as usize))
                .sum();
            let rarity = side.weighting.rarity(
                self.items,
                present + beyond.holders.get(feature).unwrap_or(&0.0),
            );
            items.extend(row.indices());
            weights.extend(
                row.data()
                    .iter()
                    .map(|&count| side.weighting.weigh(count, rarity)),
            );
            starts.push(items.len() as u32);
        }
        for (square, item) in beyond
            .squares
            .iter()
            .zip(0..)
            .filter(|&(&square, _)| square > 0.0)
        {
            items.push(item);
            weights.push(square.sqrt());
            starts.push(items.len() as u32);
        }
        Links::new(
            (starts.len() - 1, side.links.cols()),
            starts,
            items,
            weights,
        )
    }

    /// `Operator::solve_relative` for the whole, as far as the part can tell. The sample scores
    /// zero.
    ///
    /// Absent items are taken to have the sample's mean prior. That much is taken from every prior
    /// and added to every result, which changes nothing in the whole, and leaves absent items with
    /// no score to send in.
    pub fn solve_relative(
        &self,
        operator: &Operator,
        prior: &[f64],
        settings: Settings,
        progress: &Progress,
    ) -> Result<(Vec<f64>, Convergence)> {
        let sampled = || {
            prior
                .iter()
                .zip(&self.is_sampled)
                .filter(|&(_, &is_sampled)| is_sampled)
        };
        let background =
            sampled().map(|(prior, _)| prior).sum::<f64>() / sampled().count().max(1) as f64;
        // In the symmetric form, an item that stands for m has √m times their prior and their
        // score.
        let uniform: Vec<f64> = (0..prior.len())
            .map(|item| f64::from(self.mass(item)).sqrt())
            .collect();
        let shifted: Vec<f64> = prior
            .iter()
            .zip(&uniform)
            .map(|(prior, root)| (prior - background) * root)
            .collect();
        let (mut scores, convergence) =
            operator.solve_over(&shifted, &uniform, settings, progress)?;
        for (score, &is_sampled) in scores.iter_mut().zip(&self.is_sampled) {
            *score = if is_sampled { 0.0 } else { *score + background };
        }
        Ok((scores, convergence))
    }
}
