//! What the tabular experts knew and said, which ends a binary or a regression trace.

use super::codec::{PER_WORD, PackingUnit, header, pack, split_header, unpack};
use crate::features::{MAX_KEYS, PER_KEY};
use crate::simd::{LANES, Lanes, Portable};

/// The first lanes of the blend are the base, the long-term trees and the recent trees, each alone.
pub(crate) const ALONE: usize = 3;

const LONG_TERM: usize = 0;
const FILTERED: usize = 1;
const RECENT: usize = 2;
const BATCH_BASE: usize = 3;
const FIRST_LANE: usize = 4;
const FIRST_STATISTIC: usize = FIRST_LANE + LANES - ALONE;

/// All its margins but the base are relative to the base, which keeps them small.
#[derive(Clone, Debug, Default)]
pub(crate) struct TabularTrace {
    /// The margin of the online experts.
    pub base: f32,
    /// Whether the trees and the filter were asked.
    pub is_full: bool,
    /// To be set before the trace is begun.
    pub unit: PackingUnit,
    values: Vec<f32>,
}

impl TabularTrace {
    pub fn begin(&mut self, base: f32, batch_base: f32, recall: impl FnOnce(&mut Vec<f32>)) {
        (self.base, self.is_full) = (base, false);
        self.values.clear();
        self.values.resize(FIRST_STATISTIC, 0.0);
        self.values[BATCH_BASE] = batch_base - base;
        recall(&mut self.values);
        self.values[BATCH_BASE..].iter_mut().for_each(|value| *value = self.unit.rounded(*value));
    }

    /// Stands in for what was served if that is lost: no statistics, which would now know too much.
    pub fn replace_lost(&mut self, base: f32) {
        self.begin(base, base, |out| out.extend([0.0; PER_KEY]));
    }

    pub fn long_term(&self) -> f32 {
        self.values[LONG_TERM]
    }

    pub fn filtered(&self) -> f32 {
        self.values[FILTERED]
    }

    pub fn recent(&self) -> f32 {
        self.values[RECENT]
    }

    pub fn batch_base(&self) -> f32 {
        self.values[BATCH_BASE]
    }

    pub fn lanes(&self) -> Portable {
        let mut lanes = [0.0, self.long_term(), self.recent(), 0.0, 0.0, 0.0, 0.0, 0.0];
        lanes[ALONE..].copy_from_slice(&self.values[FIRST_LANE..FIRST_STATISTIC]);
        Lanes(lanes)
    }

    /// For each key that there was.
    pub fn statistics(&self) -> &[[f32; PER_KEY]] {
        self.values[FIRST_STATISTIC..].as_chunks().0
    }

    pub fn set_long_term(&mut self, margin: f32) {
        self.values[LONG_TERM] = self.unit.rounded(margin);
    }

    pub fn set_filtered(&mut self, margin: f32) {
        self.values[FILTERED] = self.unit.rounded(margin);
    }

    pub fn set_recent(&mut self, margin: f32) {
        self.values[RECENT] = self.unit.rounded(margin);
    }

    pub fn set_lanes(&mut self, lanes: Portable) {
        let lanes = lanes.map(|lane| self.unit.rounded(lane));
        self.values[FIRST_LANE..FIRST_STATISTIC].copy_from_slice(&lanes.0[ALONE..]);
        self.is_full = true;
    }

    pub fn encode(&self, words: &mut Vec<f64>) {
        let small = self.unit.to_bits() << 1 | u64::from(self.is_full);
        words.push(header(small << 32 | u64::from(self.base.to_bits())));
        pack(&self.values, self.unit, words);
    }

    pub fn decode(&mut self, words: &[f64]) -> Option<()> {
        let (fields, words) = split_header(words)?;
        (self.base, self.is_full) = (f32::from_bits(fields as u32), fields >> 32 & 1 == 1);
        self.unit = PackingUnit::from_bits(fields >> 33)?;
        self.values.resize(words.len() * PER_WORD, 0.0);
        unpack(words, self.unit, &mut self.values);
        let keys = self.values.len().checked_sub(FIRST_STATISTIC)? / PER_KEY;
        ((1..=MAX_KEYS).contains(&keys) && self.base.is_finite()).then_some(())
    }
}
