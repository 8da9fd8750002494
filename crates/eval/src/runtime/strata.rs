//! Sorts rows by how long their features say that they will wait.
//!
//! A month without a label means much for a booking made a year ahead, whose stay cannot be known yet,
//! and something else for one made a week ahead. Pooled, such rows can even reverse the evidence.
//! The sorting need not be right for the estimates within each stratum to be sound.

use featurizer::draw;
use serde::{Deserialize, Serialize};
use stream_core::math::ln;
use stream_core::{Code, Row};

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

/// Logarithms, because features come in any unit and waits tend to be proportional to them. Each
/// value of a code is an indicator.
fn inputs(row: Row<'_>, codes: &[Code]) -> impl Iterator<Item = (usize, f32)> {
    let squash = |x: f64| if x == 1.0 { 1.0 } else { ln(1.0 + x.abs()).copysign(x) as f32 };
    let features = row.tame().map(move |f| match codes.iter().any(|it| it.feature == f.index()) {
        true => (draw(f.index(), f.value() as i64 as u32), 1.0),
        false => (f.index(), squash(f.value())),
    });
    let features = features.map(|(index, x)| (1 + index as usize % (SLOTS - 1), x));
    features.chain([(0, 1.0)])
}

impl Strata {
    pub fn is_new(&self) -> bool {
        self.slots.is_empty()
    }

    fn expected_rank(&self, row: Row<'_>, codes: &[Code]) -> f32 {
        let term = |(slot, x): (usize, f32)| self.slots.get(slot).map_or(0.0, |(w, _)| w * x);
        0.5 + inputs(row, codes).map(term).sum::<f32>()
    }

    pub fn of(&self, row: Row<'_>, codes: &[Code]) -> u8 {
        ((self.expected_rank(row, codes) * STRATA as f32) as usize).min(STRATA - 1) as u8
    }

    /// Learns that the row waited longer than the share `rank` of all rows.
    pub fn learn(&mut self, row: Row<'_>, codes: &[Code], rank: f32) {
        let residual = (rank - self.expected_rank(row, codes)).clamp(-1.0, 1.0);
        self.slots.resize(SLOTS, (0.0, 0.0));
        for (slot, x) in inputs(row, codes) {
            let (weight, squares) = &mut self.slots[slot];
            *squares += (residual * x) * (residual * x);
            *weight += LEARNING_RATE * residual * x / (1.0 + *squares).sqrt();
        }
    }

    pub fn is_sound(&self) -> bool {
        self.slots.len() <= SLOTS && self.slots.iter().all(|(w, s)| w.is_finite() && *s >= 0.0)
    }
}
