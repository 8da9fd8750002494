//! One row's loss as a function of its margin, under the squared or the logistic [`Objective`].
//!
//! [`Objective`]: super::Objective

use super::observation::{Observation, WeightedLabel};
use crate::ensemble::MAX_WEIGHT;
use crate::simd::{Portable, sigmoid};

/// An error of more than this many usual ones counts as one of a noisier label (Huber 1964).
const USUAL_ERRORS: f32 = 3.0;
/// The share of a squared loss that moves the trust in a margin, and the most that does.
const TEMPERING: f32 = 0.3;
const MAX_REGRET: f32 = 2.0;

#[derive(Clone, Copy, Debug)]
pub(crate) enum RowLoss {
    /// `noise` is the usual size of an error.
    Squared {
        label: WeightedLabel,
        noise: f32,
    },
    Logistic(Observation),
}

impl RowLoss {
    /// `noise` counts for a quantity alone.
    pub fn of(objective: super::Objective, label: WeightedLabel, noise: f32) -> Self {
        match objective {
            super::Objective::Squared => Self::Squared { label, noise },
            _ => Self::Logistic(label.into()),
        }
    }

    /// Nothing for a censored row.
    pub fn label(self) -> Option<WeightedLabel> {
        match self {
            Self::Squared { label, .. } => Some(label),
            Self::Logistic(observation) => observation.label(),
        }
    }

    pub fn weight(self) -> f32 {
        match self {
            Self::Squared { label, .. } => label.weight,
            Self::Logistic(observation) => observation.weight,
        }
    }

    pub fn with_weight(self, weight: f32) -> Self {
        match self {
            Self::Squared { label, noise } => {
                Self::Squared { label: WeightedLabel { weight, ..label }, noise }
            }
            Self::Logistic(observation) => Self::Logistic(observation.with_weight(weight)),
        }
    }

    /// The gradient of the log likelihood in each margin, and its Hessian.
    #[inline]
    pub fn gradient_and_hessian(self, margins: Portable) -> (Portable, Portable) {
        match self {
            Self::Squared { label, noise } => {
                let errors = (Portable::splat(label.target) - margins) * (1.0 / noise);
                let trust =
                    Portable::ONE / (errors.map(f32::abs) * (1.0 / USUAL_ERRORS)).at_least(1.0);
                (errors * trust * (label.weight / noise), trust * (label.weight / noise / noise))
            }
            Self::Logistic(observation) => {
                let chances = sigmoid(margins);
                let hessian = (chances * (Portable::ONE - chances)).at_least(1e-4);
                (observation.residual(chances) * observation.weight, hessian * observation.weight)
            }
        }
    }

    /// The label less the mean that a margin stands for, and how fast that mean moves with it.
    pub fn residual(self, margin: f32) -> (f32, f32) {
        match self {
            Self::Squared { label, .. } => (label.target - margin, 1.0),
            Self::Logistic(observation) => {
                let chance = sigmoid(Portable::splat(margin));
                (observation.residual(chance).0[0], chance.0[0] * (1.0 - chance.0[0]))
            }
        }
    }

    /// Minus the log likelihood of each margin, for a row of weight 1.
    #[inline]
    pub fn losses(self, margins: Portable) -> Portable {
        match self {
            Self::Squared { label, noise } => {
                let errors = ((margins - label.target) * (1.0 / noise)).within(1e6);
                errors * errors * 0.5
            }
            Self::Logistic(observation) => observation.likelihood(sigmoid(margins)).ln() * -1.0,
        }
    }

    /// How far it should raise the trust in each margin. No one quantity counts for much, as errors
    /// have heavier tails than the squared loss assumes.
    #[inline]
    pub fn likelihoods(self, margins: Portable) -> Portable {
        let losses = self.losses(margins);
        let regrets = losses - losses.0.into_iter().fold(f32::MAX, f32::min);
        let regrets = match self {
            Self::Squared { .. } => (regrets * TEMPERING).at_most(MAX_REGRET),
            Self::Logistic(_) => regrets,
        };
        (regrets * -self.weight().min(MAX_WEIGHT)).exp()
    }
}
