//! How far scores spread from a prior, and by which solver.

use termsift_input::error::{Code, Result};

use super::solver::{Settings, Solver};

/// An α with a solver that can reach it.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Spreading {
    alpha: f64,
    solver: Solver,
}

impl Default for Spreading {
    fn default() -> Self {
        Self {
            alpha: 0.9,
            solver: Solver::Cg,
        }
    }
}

impl Spreading {
    /// Without a choice of solver, the fastest that can do it is taken.
    pub fn new(alpha: f64, solver: Option<Solver>) -> Result<Self> {
        if !(alpha > 0.0 && alpha <= 1.0) {
            return Err(Code::InvalidOptions.because("alpha must be above 0 and at most 1"));
        }
        match solver {
            Some(Solver::Cg) if alpha == 1.0 => {
                Err(Code::InvalidOptions.because("alpha 1 needs the solver power"))
            }
            None if alpha == 1.0 => Ok(Self {
                alpha,
                solver: Solver::Power,
            }),
            _ => Ok(Self {
                alpha,
                solver: solver.unwrap_or(Solver::Cg),
            }),
        }
    }

    pub fn alpha(self) -> f64 {
        self.alpha
    }

    /// Another α, by the same solver if that can reach it.
    pub fn at(self, alpha: f64) -> Result<Self> {
        Self::new(alpha, (alpha < 1.0).then_some(self.solver))
    }

    /// To the residual at which the published method stops.
    pub fn exactly(self) -> Settings {
        Settings {
            solver: self.solver,
            alpha: self.alpha,
            tolerance: 1e-8,
        }
    }

    /// To a residual that is enough for the order of the scores.
    pub fn roughly(self) -> Settings {
        Settings {
            tolerance: 1e-5,
            ..self.exactly()
        }
    }
}
