//! Learners of numbers. Each gives the same answers whatever the unit and the origin of its labels.

mod blind;
mod linear;
mod rls;

use stream_core::{Case, RegressorEntry};

use crate::restart;

/// The learners of this crate that take numbers.
pub static REGRESSORS: &[RegressorEntry] =
    &[rls::ENTRY, linear::SGD, linear::PA1, restart::numbers::ENTRY, blind::NO_CHANGE, blind::MEAN];

/// Weights that wild rows have thrown far may give anything, and a prediction must be finite.
#[inline]
fn within_range(prediction: f64) -> f64 {
    if prediction.is_nan() { 0.0 } else { prediction.clamp(-Case::MAX_LABEL, Case::MAX_LABEL) }
}
