//! One Kalman filter with a full covariance, over as many inputs as there come to be.

use serde::{Deserialize, Serialize};

use crate::kalman::Step;
use crate::lanes::Portable;

/// The labels between checks that rounding has left the matrix a covariance.
const TIDY_EVERY: u32 = 256;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Filter {
    weights: Vec<f32>,
    /// Row after row.
    covariance: Vec<f32>,
    labels: u32,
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

impl Filter {
    /// Nothing until the input has been learned from.
    #[inline]
    pub fn weight(&self, input: usize) -> Option<f32> {
        self.weights.get(input).copied()
    }

    #[inline]
    pub fn margin(&self, inputs: &[f32]) -> f32 {
        self.weights.iter().zip(inputs).map(|(weight, x)| weight * x).sum()
    }

    /// Takes the slope and curvature of a log likelihood at [`margin`](Self::margin). Only a label
    /// adds to what the filter knows.
    pub fn learn(
        &mut self,
        inputs: &[f32],
        (slope, curvature): (f32, f32),
        is_label: bool,
        prior: impl Fn(usize) -> Prior,
    ) {
        if inputs.len() > self.weights.len() {
            self.widen(inputs.len(), &prior);
        }
        let width = self.weights.len();
        self.reach.clear();
        self.reach.resize(width, 0.0);
        for (row, &x) in
            self.covariance.chunks_exact(width.max(1)).zip(inputs).filter(|(_, x)| **x != 0.0)
        {
            self.reach.iter_mut().zip(row).for_each(|(reach, value)| *reach += value * x);
        }
        let variance: f32 = self.reach.iter().zip(inputs).map(|(reach, x)| reach * x).sum();
        if !(0.0..f32::MAX).contains(&variance) {
            return self.doubt_again(prior);
        }
        let step = Step::new(
            Portable::splat(slope),
            Portable::splat(curvature),
            Portable::splat(variance),
        );
        self.weights
            .iter_mut()
            .zip(&self.reach)
            .for_each(|(weight, reach)| *weight += reach * step.pull.0[0]);
        if !is_label {
            return;
        }
        let root = step.shrink.0[0].sqrt();
        // A product of two tiny values would be subnormal, and slow.
        self.reach.iter_mut().for_each(|reach| {
            *reach = if (*reach * root).abs() > 1e-15 { *reach * root } else { 0.0 }
        });
        for (at, (row, &along)) in
            self.covariance.chunks_exact_mut(width.max(1)).zip(&self.reach).enumerate()
        {
            row.iter_mut().zip(&self.reach).for_each(|(value, reach)| *value -= reach * along);
            let Prior { variance, drift, .. } = prior(at);
            row[at] += if row[at] < variance { drift } else { 0.0 };
        }
        self.labels = (self.labels + 1) % TIDY_EVERY;
        if self.labels == 0
            && !self.covariance.iter().step_by(width + 1).all(|&variance| variance > 0.0)
        {
            self.doubt_again(prior);
        }
    }

    fn widen(&mut self, width: usize, prior: impl Fn(usize) -> Prior) {
        let (old, known) = (std::mem::take(&mut self.covariance), self.weights.len());
        self.weights.extend((known..width).map(|at| prior(at).mean));
        self.doubt_again(prior);
        for (row, old) in
            self.covariance.chunks_exact_mut(width).zip(old.chunks_exact(known.max(1)))
        {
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
