//! A weight for each class.

use serde::{Deserialize, Serialize};
use stream_core::math::log2;

/// The weight of the negative rows, then of the positive ones.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Classes(pub [f64; 2]);

impl Classes {
    #[inline]
    pub fn add(&mut self, label: bool, weight: f64) {
        self.0[usize::from(label)] += weight;
    }

    #[inline]
    pub fn total(self) -> f64 {
        self.0[0] + self.0[1]
    }

    #[inline]
    pub fn plus(self, other: Self) -> Self {
        Self([0, 1].map(|class| self.0[class] + other.0[class]))
    }

    #[inline]
    pub fn minus(self, other: Self) -> Self {
        Self([0, 1].map(|class| (self.0[class] - other.0[class]).max(0.0)))
    }

    #[inline]
    pub fn is_mixed(self) -> bool {
        self.0[0] > 0.0 && self.0[1] > 0.0
    }

    /// The share of positives, with half a row added to each class so that it is never certain.
    #[inline]
    pub fn probability(self) -> f64 {
        (self.0[1] + 0.5) / (self.total() + 1.0)
    }

    /// The same mix, with the weight of one row at most.
    pub fn as_one_row(self) -> Self {
        Self(self.0.map(|weight| weight / self.total().max(1.0)))
    }

    /// The entropy in bits, times the total weight.
    pub fn information(self) -> f64 {
        if !self.is_mixed() {
            return 0.0;
        }
        self.0.iter().map(|&weight| -weight * log2(weight / self.total())).sum()
    }

    pub fn is_sound(self) -> bool {
        self.0.iter().all(|weight| (0.0..1e30).contains(weight))
    }
}
