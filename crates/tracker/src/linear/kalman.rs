//! One step of eight Kalman filters for logistic regression, whatever their inputs.

use serde::{Deserialize, Serialize};

use crate::loss::Observation;
use crate::simd::{Lanes, sigmoid};

/// Even a row that was certain says a little about the weights.
const MIN_HESSIAN: f32 = 1e-4;
/// Variances stay within these, so they neither underflow nor grow without bound.
const MIN_VARIANCE: f32 = 1e-9;
pub(crate) const MAX_VARIANCE: f32 = 100.0;

/// What each lane assumes about the stream.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Assumptions<const V: bool> {
    /// The variance of a weight before any row.
    pub prior: Lanes<V>,
    /// The variance that a weight gains with each row.
    pub drift: Lanes<V>,
    /// The share of labels that are flipped.
    pub noise: Lanes<V>,
}

impl<const V: bool> Assumptions<V> {
    /// 1 in the lanes whose drift is less than `limit`, and 0 in the others.
    #[inline(always)]
    pub fn slower_than(&self, limit: f32) -> Lanes<V> {
        self.drift.map(|drift| f32::from(drift < limit))
    }
}

/// What the lanes believe about one row's margin.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Belief<const V: bool> {
    pub margin: Lanes<V>,
    pub variance: Lanes<V>,
}

/// The lanes' answer to one row.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Forecast<const V: bool> {
    belief: Belief<V>,
    /// The probability of the positive class, before and after allowing for flipped labels.
    clean: Lanes<V>,
    pub probability: Lanes<V>,
}

/// How far one label moves a filter: `μ += Sx * pull` and `S -= (Sx)² * shrink`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Step<const V: bool> {
    pub pull: Lanes<V>,
    pub shrink: Lanes<V>,
}

impl<const V: bool> Belief<V> {
    #[inline(always)]
    pub fn forecast(self, noise: Lanes<V>) -> Forecast<V> {
        let doubt = (self.variance * std::f32::consts::FRAC_PI_8 + 1.0).sqrt();
        let clean = sigmoid(self.margin / doubt);
        Forecast { belief: self, clean, probability: noise + clean * (Lanes::ONE - noise * 2.0) }
    }
}

impl<const V: bool> Forecast<V> {
    /// The gradient of the log likelihood in the margin, and its expected Hessian.
    #[inline(always)]
    pub fn gradient_and_hessian(
        &self,
        noise: Lanes<V>,
        observation: Observation,
    ) -> (Lanes<V>, Lanes<V>) {
        let p = self.probability;
        let rise = self.clean * (Lanes::ONE - self.clean) * (Lanes::ONE - noise * 2.0);
        let trust = rise / (p * (Lanes::ONE - p));
        let gradient = observation.residual(p) * trust;
        let hessian = (rise * trust).at_least(MIN_HESSIAN);
        (gradient * observation.weight, hessian * observation.weight)
    }

    #[inline(always)]
    pub fn step(&self, noise: Lanes<V>, observation: Observation) -> Step<V> {
        let (gradient, hessian) = self.gradient_and_hessian(noise, observation);
        let step = Step::new(gradient, hessian, self.belief.variance);
        Step { shrink: observation.once_per_row(step.shrink), ..step }
    }
}

impl<const V: bool> Step<V> {
    /// From the log likelihood's gradient and Hessian in a margin that has this variance.
    #[inline(always)]
    pub fn new(gradient: Lanes<V>, hessian: Lanes<V>, variance: Lanes<V>) -> Self {
        let load = hessian * variance;
        // However heavy, one row removes at most 99% of a variance, which an `f32` can follow.
        let damping = Lanes::ONE / (load + (load * 0.01).at_least(1.0));
        Self { pull: gradient * damping, shrink: hessian * damping }
    }
}

/// One weight in every lane, independent of all other weights. It fills a cache line.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
#[repr(align(64))]
pub(crate) struct Cell<const V: bool> {
    pub mean: Lanes<V>,
    pub variance: Lanes<V>,
}

impl<const V: bool> Cell<V> {
    pub const fn fresh(prior: Lanes<V>) -> Self {
        Self { mean: Lanes::ZERO, variance: prior }
    }

    #[inline(always)]
    pub fn add_to(&self, belief: &mut Belief<V>, x: f32) {
        belief.margin += self.mean * x;
        belief.variance += self.variance * (x * x);
    }

    #[inline(always)]
    pub fn learn(&mut self, x: f32, step: &Step<V>, drift: Lanes<V>) {
        let reach = self.variance * x;
        self.mean += reach * step.pull;
        let variance = self.variance - reach * reach * step.shrink + drift;
        self.variance = variance.at_least(MIN_VARIANCE).at_most(MAX_VARIANCE);
    }

    pub fn is_sound(&self) -> bool {
        self.mean.all(f32::is_finite) && self.variance.all(|v| (0.0..=MAX_VARIANCE).contains(&v))
    }
}
