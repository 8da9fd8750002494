//! Sorts rows by how long their features say that they will wait.
//!
//! A month without a label means much for a booking made a year ahead, whose stay cannot be known yet,
//! and something else for one made a week ahead. Pooled, such rows can even reverse the evidence.
//! The sorting need not be right for the estimates within each stratum to be sound.

use serde::{Deserialize, Serialize};
use stream_core::Row;
use stream_core::math::ln;

pub(super) const STRATA: usize = 8;
/// Features share this many weights, by their index.
const SLOTS: usize = 1024;
/// Slow, so that a stratum holds much the same rows from one month to the next.
const LEARNING_RATE: f32 = 0.01;

/// A linear regression, by adaptive gradient steps, of a wait's rank among all waits.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct Strata {
    /// Weights and summed squared gradients. The first is the constant's.
    slots: Vec<(f32, f32)>,
}

/// Logarithms, because features come in any unit and waits tend to be proportional to them.
fn inputs(row: Row<'_>) -> impl Iterator<Item = (usize, f32)> {
    let squash = |x: f64| if x == 1.0 { 1.0 } else { ln(1.0 + x.abs()).copysign(x) as f32 };
    let features =
        row.tame().map(move |f| (1 + f.index() as usize % (SLOTS - 1), squash(f.value())));
    features.chain([(0, 1.0)])
}

impl Strata {
    fn expected_rank(&self, row: Row<'_>) -> f32 {
        let term = |(slot, x): (usize, f32)| self.slots.get(slot).map_or(0.0, |(w, _)| w * x);
        0.5 + inputs(row).map(term).sum::<f32>()
    }

    pub fn of(&self, row: Row<'_>) -> u8 {
        ((self.expected_rank(row) * STRATA as f32) as usize).min(STRATA - 1) as u8
    }

    /// Learns that the row waited longer than the share `rank` of all rows.
    pub fn learn(&mut self, row: Row<'_>, rank: f32) {
        let residual = (rank - self.expected_rank(row)).clamp(-1.0, 1.0);
        self.slots.resize(SLOTS, (0.0, 0.0));
        for (slot, x) in inputs(row) {
            let (weight, squares) = &mut self.slots[slot];
            *squares += (residual * x) * (residual * x);
            *weight += LEARNING_RATE * residual * x / (1.0 + *squares).sqrt();
        }
    }

    pub fn is_sound(&self) -> bool {
        self.slots.len() <= SLOTS && self.slots.iter().all(|(w, s)| w.is_finite() && *s >= 0.0)
    }
}
