//! What was known and said when a row was predicted, kept until its label comes.
//!
//! Learning from history that was looked up later would leak labels which the prediction never had.

use super::blend::ALONE;
use super::history::PER_KEY;
use super::notes::{pack, rounded, unpack};
use crate::lanes::{LANES, Lanes, Portable};

const LASTING: usize = 0;
const FILTERED: usize = 1;
const RECENT: usize = 2;
const FROZEN_BASE: usize = 3;
const FIRST_LANE: usize = 4;
const FIRST_HISTORY: usize = FIRST_LANE + LANES - ALONE;

/// All its margins but the base are relative to the base, which keeps them small.
#[derive(Clone, Debug, Default)]
pub(crate) struct Served {
    /// The margin of the cheap experts.
    pub base: f32,
    /// Whether the trees and the filter were asked.
    pub(super) is_full: bool,
    values: Vec<f32>,
}

impl Served {
    pub(super) fn begin(
        &mut self,
        base: f32,
        frozen_base: f32,
        recall: impl FnOnce(&mut Vec<f32>),
    ) {
        (self.base, self.is_full) = (base, false);
        self.values.clear();
        self.values.resize(FIRST_HISTORY, 0.0);
        self.values[FROZEN_BASE] = frozen_base - base;
        recall(&mut self.values);
        self.values[FROZEN_BASE..].iter_mut().for_each(|value| *value = rounded(*value));
    }

    /// Stands in for what was served if that is lost: no history, which would now know too much.
    pub fn replace_lost(&mut self, base: f32) {
        self.begin(base, base, |out| out.extend([0.0; PER_KEY]));
    }

    pub(super) fn lasting(&self) -> f32 {
        self.values[LASTING]
    }

    pub(super) fn filtered(&self) -> f32 {
        self.values[FILTERED]
    }

    pub(super) fn recent(&self) -> f32 {
        self.values[RECENT]
    }

    pub(super) fn frozen_base(&self) -> f32 {
        self.values[FROZEN_BASE]
    }

    pub(super) fn lanes(&self) -> Portable {
        let mut lanes = [0.0, self.lasting(), self.recent(), 0.0, 0.0, 0.0, 0.0, 0.0];
        lanes[ALONE..].copy_from_slice(&self.values[FIRST_LANE..FIRST_HISTORY]);
        Lanes(lanes)
    }

    /// For each key that there was.
    pub(super) fn history(&self) -> &[[f32; PER_KEY]] {
        self.values[FIRST_HISTORY..].as_chunks().0
    }

    pub(super) fn set_lasting(&mut self, margin: f32) {
        self.values[LASTING] = rounded(margin);
    }

    pub(super) fn set_filtered(&mut self, margin: f32) {
        self.values[FILTERED] = rounded(margin);
    }

    pub(super) fn set_recent(&mut self, margin: f32) {
        self.values[RECENT] = rounded(margin);
    }

    pub(super) fn set_lanes(&mut self, lanes: Portable) {
        self.values[FIRST_LANE..FIRST_HISTORY].copy_from_slice(&lanes.map(rounded).0[ALONE..]);
        self.is_full = true;
    }

    /// Appends the values, and then one note with the base and their length. That note is negative,
    /// unlike the last of the cheap experts'.
    pub fn write(&self, notes: &mut Vec<f64>) {
        let start = notes.len();
        pack(&self.values, notes);
        let head = (notes.len() - start) as u64 * 2 + u64::from(self.is_full);
        notes.push(-1.0 - (head << 32 | u64::from(self.base.to_bits())) as f64);
    }

    /// Reads what [`write`](Self::write) appended, and returns the notes before it.
    pub fn read<'a>(&mut self, notes: &'a [f64]) -> Option<&'a [f64]> {
        let (&last, notes) = notes.split_last().filter(|(last, _)| **last < 0.0)?;
        let bits = (-1.0 - last) as u64;
        let (before, own) = notes.split_at(notes.len().checked_sub((bits >> 33) as usize)?);
        (self.base, self.is_full) = (f32::from_bits(bits as u32), bits >> 32 & 1 == 1);
        self.values.clear();
        self.values.extend(unpack(own));
        let keys = self.values.len().checked_sub(FIRST_HISTORY)? / PER_KEY;
        ((1..=super::keys::MAX_KEYS).contains(&keys) && self.base.is_finite()).then_some(before)
    }
}
