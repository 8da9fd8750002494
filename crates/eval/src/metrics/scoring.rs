//! What a run measures.

use serde::{Deserialize, Serialize};

/// What to measure.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Scoring {
    /// The probability above which precision and recall count a yes, unless the model has a
    /// [`Policy`](crate::Policy).
    pub threshold: f64,
    /// The number of labelled rows that count as recent.
    pub window: usize,
    /// The most evenly spaced points that the curve keeps; it keeps at least half as many.
    pub curve_points: usize,
    /// Whether to sum the movement of the weights, which costs O(all features) a row.
    pub movement: bool,
}

impl Default for Scoring {
    fn default() -> Self {
        Self { threshold: 0.5, window: 1000, curve_points: 200, movement: false }
    }
}
