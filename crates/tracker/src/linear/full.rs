//! One Kalman filter with a full covariance, over as many inputs as there come to be.

use serde::{Deserialize, Serialize};
use stream_core::state::bulk;

use super::covariance::Covariance;
use super::kalman::Step;

/// The labels between checks that rounding has left the matrix a covariance.
const TIDY_EVERY: u32 = 256;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct FullFilter {
    #[serde(with = "bulk")]
    weights: Vec<f32>,
    #[serde(with = "bulk")]
    covariance: Covariance,
    labels: u32,
    /// Scratch space.
    #[serde(skip)]
    reach: Vec<f32>,
}

/// What is assumed of one weight.
#[derive(Clone, Copy)]
pub(crate) struct Prior {
    pub mean: f32,
    pub variance: f32,
    /// The variance that it gains with each label.
    pub drift: f32,
}

impl FullFilter {
    /// Nothing until the input has been learned from.
    #[inline]
    pub fn weight(&self, input: usize) -> Option<f32> {
        self.weights.get(input).copied()
    }

    #[inline]
    pub fn margin(&self, inputs: &[f32]) -> f32 {
        self.weights.iter().zip(inputs).map(|(weight, x)| weight * x).sum()
    }

    /// Takes the gradient and Hessian of a log likelihood at [`margin`](Self::margin). Only a label
    /// adds to what the filter knows.
    pub fn learn(
        &mut self,
        inputs: &[f32],
        (gradient, hessian): (f32, f32),
        is_label: bool,
        prior: impl Fn(usize) -> Prior,
    ) {
        if inputs.len() > self.weights.len() {
            self.widen(inputs.len(), &prior);
        }
        let Self { weights, covariance, reach, labels } = self;
        let width = weights.len();
        covariance.multiply(inputs, reach);
        let variance: f32 = reach.iter().zip(inputs).map(|(reach, x)| reach * x).sum();
        if !(0.0..f32::MAX).contains(&variance) {
            return self.doubt_again(prior);
        }
        let step = Step::<false>::new(gradient.into(), hessian.into(), variance.into());
        weights.iter_mut().zip(&*reach).for_each(|(mean, reach)| *mean += reach * step.pull.0[0]);
        if !is_label {
            return;
        }
        let root = step.shrink.0[0].sqrt();
        // A product of two tiny values would be subnormal, and slow.
        for reach in &mut *reach {
            *reach = if (*reach * root).abs() > 1e-15 { *reach * root } else { 0.0 };
        }
        covariance.subtract_square(reach);
        covariance.change_diagonal(|at, own| {
            let Prior { variance, drift, .. } = prior(at);
            *own += if *own < variance { drift } else { 0.0 };
        });
        *labels = (*labels + 1) % TIDY_EVERY;
        if *labels == 0 && !(0..width).all(|at| *covariance.at(at, at) > 0.0) {
            self.doubt_again(prior);
        }
    }

    fn widen(&mut self, width: usize, prior: impl Fn(usize) -> Prior) {
        let (old, known) = (std::mem::take(&mut self.covariance), self.weights.len());
        self.weights.extend((known..width).map(|at| prior(at).mean));
        self.doubt_again(prior);
        for (at, value) in old.values().enumerate() {
            *self.covariance.at(at / known, at % known) = value;
        }
    }

    fn doubt_again(&mut self, prior: impl Fn(usize) -> Prior) {
        self.covariance = Covariance::zeros(self.weights.len());
        for (at, weight) in self.weights.iter_mut().enumerate() {
            *self.covariance.at(at, at) = prior(at).variance;
            *weight = if weight.abs() < 1e6 { *weight } else { prior(at).mean };
        }
    }

    pub fn is_sound(&self) -> bool {
        self.covariance.width() == self.weights.len()
            && self.labels < TIDY_EVERY
            && self.weights.iter().copied().chain(self.covariance.values()).all(f32::is_finite)
    }
}
