//! Intervals around a prediction that keep their coverage under drift and late labels.
//!
//! The half-width tracks a quantile of the served residuals by gradient steps, and an integrator of
//! the served intervals' misses corrects it (Angelopoulos, Candès and Tibshirani 2023). Both work on
//! its logarithm, so the label's unit does not matter and a wild label is one miss like any other.
//! The tracker compares a residual with the present width, not the served one, so that a delay
//! cannot make it overshoot.

use serde::{Deserialize, Serialize};
use stream_core::math::{exp, ln};

const TRACKING_RATE: f64 = 0.05;
/// The tracker's steps are larger at first, and so they are after this many misses in a row.
const SURPRISING_RUN: u32 = 8;
const INTEGRAL_RATE: f64 = 0.01;
/// The integrator is half as quick when labels come this many labels late.
const HALVING_LATENESS: f64 = 20.0;
const MAX_CORRECTION: f64 = 2.0;
/// Exact predictions shrink the width no further than this below the last error, in its logarithm,
/// or it would be too far to come back from.
const MAX_DEPTH: f64 = 7.0;
const MAX_LOG_WIDTH: f64 = 240.0;

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Interval {
    pub coverage: f64,
    /// The logarithm of the quantile, once there has been a residual other than 0.
    tracked: Option<f64>,
    correction: f64,
    last_error: f64,
    residuals: u32,
    misses_in_a_row: u32,
}

impl Interval {
    pub fn new(coverage: f64) -> Self {
        Self {
            coverage,
            tracked: None,
            correction: 0.0,
            last_error: 0.0,
            residuals: 0,
            misses_in_a_row: 0,
        }
    }

    /// Steps are large again, until the width has found its new place.
    pub fn aim_at(&mut self, coverage: f64) {
        if coverage != self.coverage {
            (self.coverage, self.residuals) = (coverage, self.residuals.min(8));
        }
    }

    pub fn half_width(&self) -> f64 {
        self.tracked.map_or(0.0, |tracked| exp(tracked + self.correction))
    }

    /// Takes the size of a residual, and the half-width that was served with it `lateness` labels ago.
    pub fn learn(&mut self, residual: f64, served: f64, lateness: f64) {
        if residual > 0.0 {
            self.last_error = residual;
        }
        let Some(tracked) = self.tracked else {
            self.tracked =
                (residual > 0.0).then(|| ln(residual).clamp(-MAX_LOG_WIDTH, MAX_LOG_WIDTH));
            return;
        };
        let excess = |is_miss: bool| f64::from(is_miss) - (1.0 - self.coverage);
        let is_miss = residual > exp(tracked);
        self.residuals = self.residuals.saturating_add(1);
        self.misses_in_a_row = if is_miss { self.misses_in_a_row.saturating_add(1) } else { 0 };
        let haste = f64::from(1 + self.misses_in_a_row.saturating_sub(SURPRISING_RUN));
        let rate = (TRACKING_RATE * haste).max(4.0 / f64::from(self.residuals));
        let is_at_floor = residual == 0.0 && tracked < ln(self.last_error) - MAX_DEPTH;
        let step = if is_at_floor { 0.0 } else { (rate * excess(is_miss)).min(1.0) };
        self.tracked = Some((tracked + step).clamp(-MAX_LOG_WIDTH, MAX_LOG_WIDTH));
        if served > 0.0 {
            let step =
                INTEGRAL_RATE / (1.0 + lateness / HALVING_LATENESS) * excess(residual > served);
            self.correction = (self.correction + step).clamp(-MAX_CORRECTION, MAX_CORRECTION);
        }
    }

    pub fn is_sound(&self) -> bool {
        (0.0..1.0).contains(&self.coverage)
            && self.tracked.is_none_or(|tracked| tracked.abs() <= MAX_LOG_WIDTH)
            && self.correction.abs() <= MAX_CORRECTION
    }
}
