//! Keeping a prediction finite.

use stream_core::MAX_LABEL;

/// Weights that wild rows have thrown far may give anything, and a prediction must be finite.
#[inline]
pub(super) fn within_range(prediction: f64) -> f64 {
    if prediction.is_nan() { 0.0 } else { prediction.clamp(-MAX_LABEL, MAX_LABEL) }
}
