//! The objectives, and the gradients that trees are grown from.

use serde::{Deserialize, Serialize};
use stream_core::math::ln;

use super::observation::WeightedLabel;
use crate::simd::{Portable, logit};

/// The most classes that get a margin of their own.
pub(crate) const MAX_MARGINS: usize = 16;

/// The gradient of a log likelihood in a margin and its Hessian, for one row or summed over many.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[repr(align(8))]
pub(crate) struct GradientPair {
    pub gradient: f32,
    pub hessian: f32,
}

impl std::ops::Add for GradientPair {
    type Output = Self;

    #[inline(always)]
    fn add(self, other: Self) -> Self {
        Self { gradient: self.gradient + other.gradient, hessian: self.hessian + other.hessian }
    }
}

impl std::ops::Sub for GradientPair {
    type Output = Self;

    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        Self { gradient: self.gradient - other.gradient, hessian: self.hessian - other.hessian }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Objective {
    Squared,
    Logistic,
    /// Over this many classes, each with a margin of its own.
    Softmax(u8),
}

impl Objective {
    pub fn margin_count(self) -> usize {
        match self {
            Self::Softmax(classes) => classes.into(),
            _ => 1,
        }
    }

    /// The most that a leaf's Newton step may be, as it overshoots where the Hessian is small.
    pub fn max_step(self) -> f32 {
        if self == Self::Squared { f32::MAX } else { 5.0 }
    }

    /// The constant margins that fit best.
    pub fn intercepts(self, labels: &[WeightedLabel]) -> Vec<f32> {
        let mean = |of: &dyn Fn(f32) -> f32| {
            labels.iter().map(|label| f64::from(label.weight * of(label.target))).sum::<f64>()
                / labels.len() as f64
        };
        let log_of = |share: f64| ln(share + 0.5 / labels.len() as f64) as f32;
        let log_share = |class: u8| log_of(mean(&|target| f32::from(target == class.into())));
        match self {
            Self::Squared => vec![mean(&|target| target) as f32],
            Self::Logistic => {
                let [no, yes] = [mean(&|target| 1.0 - target), mean(&|target| target)].map(log_of);
                vec![yes - no]
            }
            Self::Softmax(classes) => (0..classes).map(log_share).collect(),
        }
    }

    /// The margins that stand for these mean labels.
    #[inline]
    pub fn link(self, means: Portable) -> Portable {
        if self == Self::Squared { means } else { logit(means) }
    }
}
