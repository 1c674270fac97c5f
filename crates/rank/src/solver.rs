//! Solves f = αSf + (1 − α)y, by the published iteration or by conjugate gradients, which need a
//! third of the steps.

use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use termsift_input::{error::Result, progress::Progress};

use super::{operator::Operator, side::RUN};

/// At α = 1 the iteration need not converge, so it is capped.
const MAX_ITERATIONS: usize = 2000;

#[derive(
    Debug,
    Clone,
    Copy,
    PartialEq,
    Eq,
    Serialize,
    Deserialize,
    strum::Display,
    strum::EnumMessage,
    strum::VariantArray,
)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Solver {
    /// Conjugate gradients on (I − αS)f = (1 − α)y
    Cg,
    /// The published iteration, and the only solver for α = 1
    Power,
}

#[derive(Debug, Clone, Copy)]
pub struct Settings {
    pub solver: Solver,
    pub alpha: f64,
    /// The residual at which to stop, relative to the length of (1 − α)y.
    pub tolerance: f64,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct Convergence {
    pub solver: Solver,
    pub converged: bool,
    /// The sum of squared differences between each iterate and the one before.
    pub ssd: Vec<f64>,
}

impl Operator {
    /// The score of each item, given its prior y.
    pub fn solve(
        &self,
        prior: &[f64],
        settings: Settings,
        progress: &Progress,
    ) -> Result<(Vec<f64>, Convergence)> {
        self.solve_keeping(&[], prior, settings, progress)
    }

    /// With `kept` as the diagonal of S, if it is not empty.
    fn solve_keeping(
        &self,
        kept: &[f32],
        prior: &[f64],
        settings: Settings,
        progress: &Progress,
    ) -> Result<(Vec<f64>, Convergence)> {
        let y = self.to_nodes(prior);
        let share = if settings.alpha < 1.0 {
            1.0 - settings.alpha
        } else {
            1.0
        };
        let enough = (settings.tolerance * share).powi(2) * y.iter().map(|y| y * y).sum::<f64>();
        let mut trace = Convergence {
            solver: settings.solver,
            converged: enough == 0.0,
            ssd: Vec::new(),
        };
        // Records a step, and tells whether to take another.
        let record = |ssd: f64, squared_residual: f64| {
            trace.ssd.push(ssd);
            trace.converged = squared_residual <= enough;
            progress
                .check()
                .map(|()| !trace.converged && trace.ssd.len() < MAX_ITERATIONS)
        };
        let scores = match settings.solver {
            _ if enough == 0.0 => y,
            Solver::Cg => self.conjugate_gradients(kept, y, settings.alpha, record)?,
            Solver::Power => self.power_iteration(kept, y, settings.alpha, record)?,
        };
        Ok((
            self.to_items(&scores, |item| (1.0 - settings.alpha) * prior[item]),
            trace,
        ))
    }

    /// Each score over what the item would score under a uniform prior, which takes away the
    /// advantage of hubs.
    pub fn solve_relative(
        &self,
        prior: &[f64],
        settings: Settings,
        progress: &Progress,
    ) -> Result<(Vec<f64>, Convergence)> {
        self.solve_over(prior, &vec![1.0; prior.len()], settings, progress)
    }

    /// Under a uniform prior, absent neighbours send back about as much as they are sent.
    pub(super) fn solve_over(
        &self,
        prior: &[f64],
        uniform: &[f64],
        settings: Settings,
        progress: &Progress,
    ) -> Result<(Vec<f64>, Convergence)> {
        let (mut scores, convergence) = self.solve(prior, settings, progress)?;
        // The divisor is near 1 everywhere, so a rough one will do.
        let (usual, _) = self.solve_keeping(
            &self.leaks,
            uniform,
            Settings {
                tolerance: 1e-3,
                ..settings
            },
            progress,
        )?;
        let divide = |(score, usual, uniform): (&mut f64, f64, &f64)| {
            *score /= usual.max((1.0 - settings.alpha) * uniform)
        };
        (&mut scores, usual, uniform)
            .into_par_iter()
            .for_each(divide);
        Ok((scores, convergence))
    }

    /// Iterates on the change from one step to the next, which single precision holds however small
    /// it becomes.
    fn power_iteration(
        &self,
        kept: &[f32],
        mut scores: Vec<f64>,
        alpha: f64,
        mut record: impl Record,
    ) -> Result<Vec<f64>> {
        let mut change = self.vector(&scores);
        let mut next = self.vector(&[]);
        // The first step, from y, is αSy + (1 − α)y − y. Each later one is αS times the one before.
        let mut taken_away = 1.0;
        loop {
            let ssd = self.apply(kept, &mut change, next.nodes(), |own, spread, next| {
                *next = (alpha * (spread - taken_away * own)) as f32;
                f64::from(*next).powi(2)
            });
            scores
                .par_iter_mut()
                .zip(&*next.nodes())
                .for_each(|(score, &change)| *score += f64::from(change));
            (change, next, taken_away) = (next, change, 0.0);
            if !record(ssd, ssd)? {
                return Ok(scores);
            }
        }
    }

    /// Only the scores are kept in double precision: the other vectors shrink with the error that
    /// they correct.
    fn conjugate_gradients(
        &self,
        kept: &[f32],
        mut scores: Vec<f64>,
        alpha: f64,
        mut record: impl Record,
    ) -> Result<Vec<f64>> {
        scores.iter_mut().for_each(|y| *y *= 1.0 - alpha);
        let mut direction = self.vector(&scores);
        let mut residual = direction.nodes().to_vec();
        let mut image = vec![0.0; scores.len()];
        scores.fill(0.0);
        let mut squared_residual = squared(&residual);
        let mut squared_direction = squared_residual;
        loop {
            let curvature = self.apply(kept, &mut direction, &mut image, |own, spread, image| {
                *image = (own - alpha * spread) as f32;
                own * f64::from(*image)
            });
            let step = squared_residual / curvature;
            let previous = squared_residual;
            let update = |(residual, image): (&mut [f32], &[f32])| {
                for (residual, &image) in residual.iter_mut().zip(image) {
                    *residual = (f64::from(*residual) - step * f64::from(image)) as f32;
                }
                squared(residual)
            };
            let runs = residual.par_chunks_mut(RUN).zip(image.par_chunks(RUN));
            squared_residual = runs.map(update).collect::<Vec<_>>().iter().sum();
            let turn = squared_residual / previous;
            let runs = (
                scores.par_chunks_mut(RUN),
                direction.nodes().par_chunks_mut(RUN),
                residual.par_chunks(RUN),
            );
            runs.into_par_iter()
                .for_each(|(scores, direction, residual)| {
                    for ((score, direction), residual) in
                        scores.iter_mut().zip(direction).zip(residual)
                    {
                        *score += step * f64::from(*direction);
                        *direction = residual + turn as f32 * *direction;
                    }
                });
            if !record(step * step * squared_direction, squared_residual)? {
                return Ok(scores);
            }
            // The new residual is orthogonal to the old direction.
            squared_direction = squared_residual + turn * turn * squared_direction;
        }
    }
}

/// The sum of squares, in eight lanes so that the additions need not wait for each other.
fn squared(values: &[f32]) -> f64 {
    let mut sums = [0.0; 8];
    let (blocks, rest) = values.as_chunks::<8>();
    let mut add = |values: &[f32]| {
        sums.iter_mut()
            .zip(values)
            .for_each(|(sum, &value)| *sum += f64::from(value).powi(2))
    };
    blocks.iter().for_each(|block| add(block));
    add(rest);
    sums.iter().sum()
}

trait Record: FnMut(f64, f64) -> Result<bool> {}
impl<F: FnMut(f64, f64) -> Result<bool>> Record for F {}
