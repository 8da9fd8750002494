//! One step of eight Kalman filters for logistic regression, whatever their inputs.

use serde::{Deserialize, Serialize};

use crate::lanes::Lanes;
use crate::lesson::Lesson;

/// Beyond this, a probability is too near to 1 for an `f32`.
const MAX_MARGIN: f32 = 15.0;
/// Even a row that was certain says a little about the weights.
const MIN_CURVATURE: f32 = 1e-4;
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
    /// The probability of a yes, before and after allowing for flipped labels.
    clean: Lanes<V>,
    pub probability: Lanes<V>,
}

/// How far one label moves a filter: `μ += Sx * pull` and `S -= (Sx)² * shrink`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Step<const V: bool> {
    pub pull: Lanes<V>,
    pub shrink: Lanes<V>,
}

#[inline(always)]
pub(crate) fn sigmoid<const V: bool>(margin: Lanes<V>) -> Lanes<V> {
    Lanes::ONE / ((margin.within(MAX_MARGIN) * -1.0).exp() + 1.0)
}

#[inline(always)]
pub(crate) fn logit<const V: bool>(probability: Lanes<V>) -> Lanes<V> {
    (probability.at_least(1e-7) / (Lanes::ONE - probability).at_least(1e-7)).ln()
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
    /// The slope of the log likelihood in the margin, and its expected curvature.
    #[inline(always)]
    pub fn slope_and_curvature(&self, noise: Lanes<V>, lesson: Lesson) -> (Lanes<V>, Lanes<V>) {
        let p = self.probability;
        let rise = self.clean * (Lanes::ONE - self.clean) * (Lanes::ONE - noise * 2.0);
        let trust = rise / (p * (Lanes::ONE - p));
        let slope = lesson.residual(p) * trust;
        let curvature = (rise * trust).at_least(MIN_CURVATURE);
        (slope * lesson.weight, curvature * lesson.weight)
    }

    #[inline(always)]
    pub fn step(&self, noise: Lanes<V>, lesson: Lesson) -> Step<V> {
        let (slope, curvature) = self.slope_and_curvature(noise, lesson);
        let step = Step::new(slope, curvature, self.belief.variance);
        Step { shrink: lesson.once_per_row(step.shrink), ..step }
    }
}

impl<const V: bool> Step<V> {
    /// From the log likelihood's slope and curvature in a margin that has this variance.
    #[inline(always)]
    pub fn new(slope: Lanes<V>, curvature: Lanes<V>, variance: Lanes<V>) -> Self {
        let load = curvature * variance;
        // However heavy, one row removes at most 99% of a variance, which an `f32` can follow.
        let damping = Lanes::ONE / (load + (load * 0.01).at_least(1.0));
        Self { pull: slope * damping, shrink: curvature * damping }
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
