//! The paper's Algorithm 2.

use serde::{Deserialize, Serialize};
use stream_core::math::{sigmoid, soft_threshold};
use stream_core::{
    Domain, Example, FeatureTable, Gauge, Learner, Outcome, Param, Persist, Row, SpecError,
    StateError, StateReader, StateWriter, Weights,
};

use crate::DecaySchedule;

const PENALTY: Domain = Domain::Closed(0.0, 1e12);
pub(crate) const L1: Param = Param::new("l1", "1", PENALTY, "L1 penalty, which makes weights zero");
pub(crate) const L2: Param =
    Param::new("l2", "1", PENALTY, "L2 penalty, which keeps weights small");
pub(crate) const LP: Param = Param::new("lp", "1", PENALTY, "pull towards past weights");

/// `l2 + lp` divides every weight, so it must stay clear of zero.
const MIN_DIVISOR: f64 = 1e-12;

/// A feature that is only present while `r` regrows has its `h` multiplied at every drift.
/// Holding it far above any useful weight keeps that from ever reaching infinity.
const MAX_PAST_WEIGHTS: f64 = 1e150;

/// The three penalties of the objective.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Penalties {
    l1: f64,
    l2: f64,
    lp: f64,
}

impl Penalties {
    /// Checks that none is negative, and that `l2` and `lp` are not both zero.
    pub fn new(l1: f64, l2: f64, lp: f64) -> Result<Self, SpecError> {
        let penalties = Self { l1: L1.check(l1)?, l2: L2.check(l2)?, lp: LP.check(lp)? };
        if l2 + lp < MIN_DIVISOR {
            let message = format!("`l2` + `lp` must be at least {MIN_DIVISOR:e}, not {l2} + {lp}");
            return Err(SpecError::new(message));
        }
        Ok(penalties)
    }

    /// Theorem 1's closed form.
    #[inline]
    fn weight(self, sums: Sums, past_count: f64) -> f64 {
        let z = sums.gradients - self.lp * sums.past_weights;
        -soft_threshold(z, self.l1) / (self.l2 + self.lp * past_count)
    }
}

impl Default for Penalties {
    /// The paper's setting: all three are 1.
    fn default() -> Self {
        Self { l1: 1.0, l2: 1.0, lp: 1.0 }
    }
}

/// The paper's `v` and `h` for one feature.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
struct Sums {
    gradients: f64,
    past_weights: f64,
}

impl Sums {
    #[inline]
    fn add(&mut self, gradient: f64, weight: f64, decay: f64) {
        self.gradients += gradient;
        let past_weights = decay * self.past_weights + weight;
        if past_weights.abs() < MAX_PAST_WEIGHTS {
            self.past_weights = past_weights;
        }
    }
}

#[derive(Serialize, Deserialize)]
struct State {
    bias: Sums,
    features: FeatureTable<Sums>,
    /// The paper's `r`: how many past weights there are, after decay.
    past_count: f64,
}

/// The learner, with any decay schedule. See the [crate's page](crate) for the method.
pub struct Ftrl<S> {
    penalties: Penalties,
    schedule: S,
    state: State,
    /// The weights of the row being learned, kept between the two passes over it.
    row_weights: Vec<f64>,
}

impl<S: DecaySchedule> Ftrl<S> {
    /// A model that has seen nothing.
    pub fn new(penalties: Penalties, schedule: S) -> Self {
        let state =
            State { bias: Sums::default(), features: FeatureTable::default(), past_count: 1.0 };
        Self { penalties, schedule, state, row_weights: Vec::new() }
    }

    /// The current weight of a feature.
    #[inline]
    pub fn weight(&self, index: u32) -> f64 {
        self.weight_of(self.state.features.get(index).copied().unwrap_or_default())
    }

    /// The current weight of the bias.
    #[inline]
    pub fn bias(&self) -> f64 {
        self.weight_of(self.state.bias)
    }

    /// The decay with which the last row was learned.
    pub fn decay(&self) -> f64 {
        self.schedule.decay()
    }

    #[inline]
    fn weight_of(&self, sums: Sums) -> f64 {
        self.penalties.weight(sums, self.state.past_count)
    }
}

impl<S: DecaySchedule> Learner for Ftrl<S> {
    fn predict(&self, row: Row<'_>) -> f64 {
        self.state.features.prefetch(row);
        sigmoid(
            row.tame().fold(self.bias(), |margin, f| margin + self.weight(f.index()) * f.value()),
        )
    }

    fn learn(&mut self, example: Example<'_>) -> Outcome {
        let row = example.row();
        self.state.features.prefetch(row);
        let (penalties, past_count, bias) = (self.penalties, self.state.past_count, self.bias());
        if self.row_weights.len() < row.features().len() {
            self.row_weights.resize(row.features().len(), 0.0);
        }
        let mut margin = bias;
        for (feature, weight) in row.tame().zip(&mut self.row_weights) {
            *weight = penalties.weight(*self.state.features.slot(feature.index()), past_count);
            margin += *weight * feature.value();
        }
        let probability = sigmoid(margin);

        let signal = self.schedule.observe(probability, example.label());
        let decay = self.schedule.decay();
        let margin_gradient = (probability - example.target()) * example.weight();
        self.state.bias.add(margin_gradient, bias, decay);
        let features = self.state.features.as_mut_slice();
        for (feature, &weight) in row.tame().zip(&self.row_weights) {
            features[feature.index() as usize].add(
                margin_gradient * feature.value(),
                weight,
                decay,
            );
        }
        self.state.past_count = decay * past_count + 1.0;
        Outcome::new(probability, signal)
    }

    fn weights(&self) -> Option<Weights> {
        let features = self.state.features.as_slice().iter().map(|&sums| self.weight_of(sums));
        Some(Weights { bias: self.bias(), features: features.collect() })
    }

    fn gauges(&self) -> Vec<Gauge> {
        vec![Gauge::new("decay", self.decay())]
    }
}

impl<S: DecaySchedule> Persist for Ftrl<S> {
    fn save(&self, out: &mut StateWriter) {
        out.write(&self.state);
        self.schedule.save(out);
    }

    fn restore(&mut self, input: &mut StateReader<'_>) -> Result<(), StateError> {
        self.state = input.read()?;
        let State { bias, features, past_count } = &self.state;
        let finite = |sums: &Sums| sums.gradients.is_finite() && sums.past_weights.is_finite();
        let sound = *past_count >= 1.0 && finite(bias) && features.as_slice().iter().all(finite);
        StateError::unless(sound, "a sum is out of range")?;
        self.schedule.restore(input)
    }
}
