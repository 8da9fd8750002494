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

/// The least label of all, which is a floor too once it has stood for long, however seldom it comes.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub(super) struct Least {
    label: Option<f64>,
    labels_since: u32,
}

impl Least {
    pub fn learn(&mut self, label: f64) {
        if self.label.is_some_and(|least| least <= label) {
            self.labels_since = self.labels_since.saturating_add(1);
        } else {
            *self = Self { label: Some(label), labels_since: 0 };
        }
    }

    /// An end of an interval, which is not negative until a label has been, whatever the prediction.
    pub fn keep_sign(&self, end: f64) -> f64 {
        if end < 0.0 && self.label.is_some_and(|least| least >= 0.0) { 0.0 } else { end }
    }

    /// As [`Floor::raise`].
    pub fn raise(&self, lower: f64, prediction: f64) -> f64 {
        let floor = self.label.filter(|_| self.labels_since >= PATIENCE);
        floor.map_or(lower, |floor| lower.max(floor.min(prediction)))
    }
}

#[test]
fn a_least_label_that_seldom_comes_is_a_floor_until_a_lower_one_does() {
    let mut least = Least::default();
    [0.0].into_iter().chain([7.0; 499]).for_each(|label| least.learn(label));
    assert_eq!(least.raise(-3.0, 2.0), -3.0);
    least.learn(7.0);
    assert_eq!(
        [least.raise(-3.0, 2.0), least.raise(-3.0, -1.0), least.raise(1.0, 2.0)],
        [0.0, -1.0, 1.0]
    );
    least.learn(-1.0);
    assert_eq!(least.raise(-3.0, 2.0), -3.0);
}
