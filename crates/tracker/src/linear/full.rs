//! One Kalman filter with a full covariance, over as many inputs as there come to be.

use serde::{Deserialize, Serialize};
use stream_core::state::bulk;

use super::kalman::Step;

/// The labels between checks that rounding has left the matrix a covariance.
const TIDY_EVERY: u32 = 256;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct FullFilter {
    #[serde(with = "bulk")]
    weights: Vec<f32>,
    /// Row after row.
    #[serde(with = "bulk")]
    covariance: Vec<f32>,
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
        reach.clear();
        reach.resize(width, 0.0);
        let rows = covariance.chunks_exact(width.max(1)).zip(inputs);
        for (row, &x) in rows.filter(|(_, x)| **x != 0.0) {
            reach.iter_mut().zip(row).for_each(|(reach, value)| *reach += value * x);
        }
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
        let rows = covariance.chunks_exact_mut(width.max(1));
        for (at, (row, &along)) in rows.zip(&*reach).enumerate() {
            row.iter_mut().zip(&*reach).for_each(|(value, reach)| *value -= reach * along);
            let Prior { variance, drift, .. } = prior(at);
            row[at] += if row[at] < variance { drift } else { 0.0 };
        }
        *labels = (*labels + 1) % TIDY_EVERY;
        if *labels == 0 && !covariance.iter().step_by(width + 1).all(|&variance| variance > 0.0) {
            self.doubt_again(prior);
        }
    }

    fn widen(&mut self, width: usize, prior: impl Fn(usize) -> Prior) {
        let (old, known) = (std::mem::take(&mut self.covariance), self.weights.len());
        self.weights.extend((known..width).map(|at| prior(at).mean));
        self.doubt_again(prior);
        let rows = self.covariance.chunks_exact_mut(width);
        for (row, old) in rows.zip(old.chunks_exact(known.max(1))) {
            row[..known].copy_from_slice(old);
        }
    }

    fn doubt_again(&mut self, prior: impl Fn(usize) -> Prior) {
        let width = self.weights.len();
        self.covariance = vec![0.0; width * width];
        for (at, weight) in self.weights.iter_mut().enumerate() {
            self.covariance[at * width + at] = prior(at).variance;
            *weight = if weight.abs() < 1e6 { *weight } else { prior(at).mean };
        }
    }

    pub fn is_sound(&self) -> bool {
        self.covariance.len() == self.weights.len().pow(2)
            && self.labels < TIDY_EVERY
            && self.weights.iter().chain(&self.covariance).all(|value| value.is_finite())
    }
}
