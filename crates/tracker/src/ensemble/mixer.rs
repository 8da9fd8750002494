//! Weighting eight forecasts by how well each has done lately.

use serde::{Deserialize, Serialize};
use stream_core::state::bulk;

use crate::loss::Observation;
use crate::simd::{LANES, Lanes};

const TO_HABIT: f32 = 5e-4;
const TO_ALL: f32 = 2e-5;
const HABIT_RATE: f32 = 3e-4;
/// The most labels that one heavy row counts as.
pub(crate) const MAX_WEIGHT: f32 = 3.0;

/// Bayesian averaging with a fixed share: each row, a little weight goes back to the forecasts
/// that have held it before, and a very little to all of them.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Mixer<const V: bool> {
    #[serde(with = "bulk")]
    pub weights: Lanes<V>,
    /// The long-run average of the weights.
    #[serde(with = "bulk")]
    pub habit: Lanes<V>,
}

impl<const V: bool> Default for Mixer<V> {
    fn default() -> Self {
        let even = Lanes::splat(1.0 / LANES as f32);
        Self { weights: even, habit: even }
    }
}

impl<const V: bool> Mixer<V> {
    #[inline(always)]
    pub fn mix(&self, values: Lanes<V>) -> f32 {
        (self.weights * values).sum()
    }

    #[inline(always)]
    pub fn learn(&mut self, probabilities: Lanes<V>, observation: Observation) {
        let mut likelihood = observation.likelihood(probabilities);
        if observation.weight != 1.0 {
            likelihood = (likelihood.ln() * observation.weight.min(MAX_WEIGHT)).exp();
        }
        self.weigh(likelihood, observation.label().is_some());
    }

    /// Takes the likelihood that each forecast gave to an observation. Only a label moves time on.
    #[inline(always)]
    pub fn weigh(&mut self, likelihood: Lanes<V>, is_label: bool) {
        let posterior = self.weights * likelihood;
        let posterior = posterior / posterior.total();
        if !is_label {
            self.weights = posterior.at_least(TO_ALL / LANES as f32);
            return;
        }
        self.weights =
            posterior * (1.0 - TO_HABIT - TO_ALL) + (self.habit * TO_HABIT + TO_ALL / LANES as f32);
        self.habit += (self.weights - self.habit) * HABIT_RATE;
    }

    /// Moves nearly all the weight to the lanes in which `kept` is 1.
    #[inline(always)]
    pub fn confine_to(&mut self, kept: Lanes<V>) {
        let weights = self.weights * kept + 1e-12;
        self.weights = weights / weights.total();
    }

    pub fn is_sound(&self) -> bool {
        [self.weights, self.habit].iter().all(|w| w.all(|w| w > 0.0) && (w.sum() - 1.0).abs() < 0.1)
    }
}
