//! The arbiter, for a distribution over classes.
//!
//! Its shares are fitted on one event: that a row is of the reference class, which is the default
//! label or else the commonest. They then mix the whole distributions.

use serde::{Deserialize, Serialize};
use stream_core::state::bulk;
use stream_core::{Class, Example, Label, MAX_CLASSES};

use crate::delay::Arbiter;
use crate::loss::Objective;
use crate::trace::Candidates;

const OBJECTIVE: Objective = Objective::Softmax(2);
/// Another class becomes the reference once it has this many times the weight.
const LEAD: f64 = 1.1;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct ClassArbiter {
    pub arbiter: Arbiter,
    /// The weight of each class's labels.
    #[serde(with = "bulk")]
    weights: Vec<f64>,
    commonest: usize,
    default: Option<usize>,
}

impl Default for ClassArbiter {
    fn default() -> Self {
        Self { arbiter: Arbiter::new(OBJECTIVE), weights: Vec::new(), commonest: 0, default: None }
    }
}

impl ClassArbiter {
    fn reference(&self) -> usize {
        self.default.unwrap_or(self.commonest)
    }

    pub fn set_default_label(&mut self, label: Option<f64>) {
        self.default = label.and_then(Class::from_number).map(|class| class as usize);
        self.arbiter.set_default_label(self.default.and(Some(1.0)));
    }

    pub fn candidates(&self, live: &[f64], slow: &[f64]) -> Candidates {
        let [live, slow] = [live, slow].map(|it| it.get(self.reference()).copied().unwrap_or(0.0));
        self.arbiter.candidates(live, slow)
    }

    /// The mixture in which `live` has this share.
    pub fn mix(&self, mut live: Vec<f64>, slow: &[f64], live_share: f64) -> Vec<f64> {
        let (reference, Candidates { constant, .. }) =
            (self.reference(), self.candidates(&live, slow));
        let slow_share = (1.0 - live_share) * self.arbiter.slow_share();
        if live.is_empty() && self.default.is_none() || live_share == 1.0 && !live.is_empty() {
            return live;
        }
        let at = |values: &[f64], class: usize| values.get(class).copied().unwrap_or(0.0);
        let others = self.weights.iter().sum::<f64>() - at(&self.weights, reference);
        live.resize(live.len().max(reference + 1), 0.0);
        for (class, probability) in live.iter_mut().enumerate() {
            let share = (1.0 - constant) * at(&self.weights, class) / others.max(f64::MIN_POSITIVE);
            let prior = if class == reference { constant.max(1e-9) } else { share };
            *probability = live_share * *probability
                + slow_share * at(slow, class)
                + (1.0 - live_share - slow_share).max(1e-9) * prior;
        }
        let total: f64 = live.iter().sum();
        live.iter_mut().for_each(|probability| *probability /= total);
        live
    }

    pub fn learn(&mut self, served: Option<Candidates>, example: Example<'_, Class>) {
        let class = example.label() as usize;
        let is_reference = f64::from(class == self.reference());
        served.iter().for_each(|it| self.arbiter.learn(it, is_reference, example.weight()));
        self.weights.resize(self.weights.len().max(class.max(self.commonest) + 1), 0.0);
        self.weights[class] += example.weight();
        if self.weights[class] > LEAD * self.weights[self.commonest] {
            self.commonest = class;
        }
    }

    pub fn is_sound(&self) -> bool {
        self.arbiter.is_sound(OBJECTIVE)
            && self.weights.len() <= MAX_CLASSES
            && self.reference().max(self.commonest) < MAX_CLASSES
            && self.weights.iter().all(|weight| (0.0..1e40).contains(weight))
    }
}
