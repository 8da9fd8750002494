//! A lowest label that keeps coming, such as the 0 of a count, below which no interval need reach.

use serde::{Deserialize, Serialize};

/// It is a floor once so many labels have been exactly on it.
const LEAST_HITS: u32 = 5;
/// It is given up after so many labels without one, as it may have been a wild label.
const PATIENCE: u32 = 500;

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub(super) struct Floor {
    lowest: f64,
    hits: u32,
    labels_since_hit: u32,
}

impl Floor {
    pub fn learn(&mut self, label: f64) {
        if self.hits == 0 || label < self.lowest || self.labels_since_hit >= PATIENCE {
            *self = Self { lowest: label, hits: 1, labels_since_hit: 0 };
        } else if label == self.lowest {
            (self.hits, self.labels_since_hit) = (self.hits.saturating_add(1), 0);
        } else {
            self.labels_since_hit += 1;
        }
    }

    /// The lower end of an interval, raised to the floor but not past its prediction.
    pub fn raise(&self, lower: f64, prediction: f64) -> f64 {
        if self.hits >= LEAST_HITS { lower.max(self.lowest.min(prediction)) } else { lower }
    }
}
