//! Manifold ranking: scores spread from a prior over items that share features.

mod operator;
mod part;
mod side;
mod solver;
mod spreading;
mod support;

pub use operator::Operator;
pub use part::{Beyond, Surroundings};
use rayon::prelude::*;
pub use side::{Links, Side, Weighting};
pub use solver::{Convergence, Settings, Solver};
pub use spreading::Spreading;
pub use support::{Chance, support};

/// The `top` items that score above `floor`, best first. Scores are rounded to single precision,
/// which is finer than the solvers' tolerance, so that items that tie in theory tie here too and
/// are ordered by their text.
pub fn best<'a>(
    scores: &[f64],
    floor: f32,
    top: usize,
    text: impl Fn(usize) -> &'a str + Sync,
) -> Vec<(usize, f32)> {
    let mut items: Vec<(usize, f32)> = scores
        .iter()
        .map(|&s| s as f32)
        .enumerate()
        .filter(|item| item.1 > floor)
        .collect();
    let order = |a: &(usize, f32), b: &(usize, f32)| {
        b.1.total_cmp(&a.1).then_with(|| text(a.0).cmp(text(b.0)))
    };
    if top < items.len() {
        items.select_nth_unstable_by(top, order);
        items.truncate(top);
        items.shrink_to_fit();
    }
    items.par_sort_unstable_by(order);
    items
}

#[cfg(test)]
mod tests;
