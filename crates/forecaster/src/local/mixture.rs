//! The experts of one series, weighted by their errors at each step.

use std::array::from_fn;

use stream_core::math::pow;

use super::experts::{EXPERTS, PRIOR_WEIGHTS};

/// An expert's weight is inverse to this power of its loss, once it has made many errors.
const SHARPNESS: f64 = 5.0;

type Each = [f64; EXPERTS];

#[derive(Clone, Copy)]
pub(crate) struct Mixture {
    /// For the first steps and for the last. Those between are interpolated.
    weights: [Each; 2],
    steps: usize,
    /// How many errors each expert has made, and the sums of their sizes.
    pub count: f64,
    pub losses: Each,
    /// The sum of the sizes of the mix's errors, and of the errors themselves.
    pub error: f64,
    pub bias: f64,
}

impl Mixture {
    /// From the experts' past `errors`, each with its step, for forecasts of so many `steps`.
    pub fn new(errors: impl Iterator<Item = (usize, Each)> + Clone, steps: usize) -> Self {
        let mut own = Self {
            weights: [[0.0; EXPERTS]; 2],
            steps,
            count: 0.0,
            losses: [0.0; EXPERTS],
            error: 0.0,
            bias: 0.0,
        };
        let mut by_reach = [[0.0; EXPERTS]; 2];
        for (step, errors) in errors.clone() {
            let nearness = own.nearness(step);
            for (at, size) in errors.map(f64::abs).into_iter().enumerate() {
                by_reach[0][at] += (nearness + 0.05) * size;
                by_reach[1][at] += (1.05 - nearness) * size;
                own.losses[at] += size;
            }
            own.count += 1.0;
        }
        let sharpness = SHARPNESS * own.count / (own.count + 10.0);
        own.weights = by_reach.map(|losses| {
            let least = losses.iter().copied().fold(f64::MAX, f64::min);
            let weights: Each = from_fn(|at| {
                PRIOR_WEIGHTS[at]
                    * if losses[at] > least { pow(least / losses[at], sharpness) } else { 1.0 }
            });
            weights.map(|weight| weight / weights.iter().sum::<f64>())
        });
        for (step, errors) in errors {
            let error = own.mix(&errors, step);
            (own.error, own.bias) = (own.error + error.abs(), own.bias + error);
        }
        own
    }

    /// From 1 for the first step, towards 0.
    fn nearness(&self, step: usize) -> f64 {
        1.0 / (1.0 + 6.0 * step as f64 / self.steps as f64)
    }

    pub fn mix(&self, values: &Each, step: usize) -> f64 {
        let ([near, far], nearness) = (&self.weights, self.nearness(step));
        (0..EXPERTS).map(|at| (far[at] + nearness * (near[at] - far[at])) * values[at]).sum()
    }
}
