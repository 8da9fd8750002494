//! Division for scores.

/// `None` where there is nothing to divide by, so that no score is ever made up.
pub(crate) fn ratio(part: f64, whole: f64) -> Option<f64> {
    (whole > 0.0).then(|| part / whole)
}
