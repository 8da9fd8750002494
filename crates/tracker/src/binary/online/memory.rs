//! The memory length that the model favours, and the rows where it collapses.

use serde::{Deserialize, Serialize};

use crate::simd::Lanes;

/// A collapse is to less than this share of the usual length.
const COLLAPSE: f32 = 0.25;
/// The likelihood ratio that puts a change of favour beyond doubt.
const PROOF: f32 = 1000.0;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Memory {
    /// The recent mean of `p(1 - p)`: how much a row says about a weight.
    information: f32,
    /// The favoured length, averaged over the last thousand rows or so.
    usual: f32,
    /// The likelihood ratio of the lanes favoured now against those favoured by habit.
    evidence: f32,
    /// The rows for which a collapse still counts as part of the last one.
    quiet: u16,
}

impl Default for Memory {
    fn default() -> Self {
        Self { information: 0.25, usual: 1.0, evidence: 1.0, quiet: 0 }
    }
}

impl Memory {
    /// A settled Kalman filter forgets at the rate `sqrt(drift * information)`, and none remembers
    /// more rows than it has seen.
    #[inline(always)]
    pub fn of_lanes<const V: bool>(&self, drift: Lanes<V>, age: Lanes<V>) -> Lanes<V> {
        let rate = (drift * self.information).sqrt().at_least(1e-12);
        (Lanes::ONE / rate).at_most(age).at_least(1.0)
    }

    /// Takes one row's probability and likelihood ratio. Returns whether the lanes in favour have
    /// changed beyond doubt.
    #[inline(always)]
    pub fn observe(&mut self, probability: f32, ratio: f32) -> bool {
        self.information += (probability * (1.0 - probability) + 1e-4 - self.information) * 0.002;
        self.evidence = (self.evidence * ratio * 0.99).clamp(1.0, 2.0 * PROOF);
        self.quiet = self.quiet.saturating_sub(1);
        self.evidence > PROOF
    }

    /// Takes the restart of the habitual favourites as proof, since it stops the evidence against
    /// them from growing.
    pub fn take_as_proven(&mut self) {
        self.evidence = 2.0 * PROOF;
    }

    /// Takes the favoured length, about once in 32 rows.
    pub fn update_usual(&mut self, length: f32) {
        self.usual += (length - self.usual) / 32.0;
    }

    /// Whether the favoured `length` is a new collapse.
    pub fn collapses_to(&mut self, length: f32) -> bool {
        let is_new = length < COLLAPSE * self.usual && self.quiet == 0;
        if is_new {
            (self.usual, self.evidence, self.quiet) = (length, 1.0, 200);
        }
        is_new
    }
}
