//! What a label says about a margin, whether it is a number or a yes or no.

use serde::{Deserialize, Serialize};

use crate::boosting::Loss;
use crate::kalman::{logit, sigmoid};
use crate::lanes::Portable;
use crate::lesson::{KeptLabel, Lesson};
use crate::mixer::MAX_WEIGHT;

/// An error of more than this many usual ones counts as one of a noisier label (Huber 1964).
const USUAL_ERRORS: f32 = 3.0;
/// The share of a number's log likelihood that moves the trust in a margin, and the most that does.
const TEMPERING: f32 = 0.3;
const MAX_REGRET: f32 = 2.0;

/// How a margin stands to the mean label.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Link {
    Identity,
    Logit,
}

impl Link {
    #[inline]
    pub fn margins(self, means: Portable) -> Portable {
        match self {
            Self::Identity => means,
            Self::Logit => logit(means),
        }
    }

    pub fn loss(self) -> Loss {
        match self {
            Self::Identity => Loss::Squared,
            Self::Logit => Loss::Logistic,
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Evidence {
    /// `noise` is the usual size of an error.
    Number {
        label: KeptLabel,
        noise: f32,
    },
    YesOrNo(Lesson),
}

impl Evidence {
    /// Nothing for a silence.
    pub fn label(self) -> Option<KeptLabel> {
        match self {
            Self::Number { label, .. } => Some(label),
            Self::YesOrNo(lesson) => lesson.label(),
        }
    }

    pub fn weight(self) -> f32 {
        match self {
            Self::Number { label, .. } => label.weight,
            Self::YesOrNo(lesson) => lesson.weight,
        }
    }

    pub fn with_weight(self, weight: f32) -> Self {
        match self {
            Self::Number { label, noise } => {
                Self::Number { label: KeptLabel { weight, ..label }, noise }
            }
            Self::YesOrNo(lesson) => Self::YesOrNo(lesson.with_weight(weight)),
        }
    }

    /// The slope of the log likelihood in each margin, and its curvature.
    #[inline]
    pub fn slope_and_curvature(self, margins: Portable) -> (Portable, Portable) {
        match self {
            Self::Number { label, noise } => {
                let errors = (Portable::splat(label.target) - margins) * (1.0 / noise);
                let trust =
                    Portable::ONE / (errors.map(f32::abs) * (1.0 / USUAL_ERRORS)).at_least(1.0);
                (errors * trust * (label.weight / noise), trust * (label.weight / noise / noise))
            }
            Self::YesOrNo(lesson) => {
                let chances = sigmoid(margins);
                let curvature = (chances * (Portable::ONE - chances)).at_least(1e-4);
                (lesson.residual(chances) * lesson.weight, curvature * lesson.weight)
            }
        }
    }

    /// The label less the mean that a margin stands for, and how fast that mean moves with it.
    pub fn residual(self, margin: f32) -> (f32, f32) {
        match self {
            Self::Number { label, .. } => (label.target - margin, 1.0),
            Self::YesOrNo(lesson) => {
                let chance = sigmoid(Portable::splat(margin));
                (lesson.residual(chance).0[0], chance.0[0] * (1.0 - chance.0[0]))
            }
        }
    }

    /// Minus the log likelihood of each margin, for a row of weight 1.
    #[inline]
    pub fn losses(self, margins: Portable) -> Portable {
        match self {
            Self::Number { label, noise } => {
                let errors = ((margins - label.target) * (1.0 / noise)).within(1e6);
                errors * errors * 0.5
            }
            Self::YesOrNo(lesson) => lesson.likelihood(sigmoid(margins)).ln() * -1.0,
        }
    }

    /// How far it should raise the trust in each margin. No one number counts for much, as errors
    /// have heavier tails than the squared loss assumes.
    #[inline]
    pub fn likelihoods(self, margins: Portable) -> Portable {
        let losses = self.losses(margins);
        let regrets = losses - losses.0.into_iter().fold(f32::MAX, f32::min);
        let regrets = match self {
            Self::Number { .. } => (regrets * TEMPERING).at_most(MAX_REGRET),
            Self::YesOrNo(_) => regrets,
        };
        (regrets * -self.weight().min(MAX_WEIGHT)).exp()
    }
}
