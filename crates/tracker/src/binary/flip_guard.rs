//! Letting the trees narrowly flip the online experts' class only once that has paid.
//!
//! Trees that sharpen probabilities can lower the log loss and still blur where the boundary lies.

use serde::{Deserialize, Serialize};

use crate::loss::Observation;

/// The disagreements over which the record is kept.
const MEMORY: f32 = 2048.0;
/// The lead that overruling needs, in standard errors.
const LEAD: f32 = 1.5;
/// A margin beyond this overrules in any case.
const NARROW: f32 = 1.0;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct FlipGuard {
    /// Where the two disagreed: how much more often overruling was right, and that sum's variance.
    lead: f32,
    variance: f32,
}

impl FlipGuard {
    pub fn apply(&self, base: f32, margin: f32) -> f32 {
        let has_paid = self.lead > LEAD * self.variance.sqrt();
        let stands = has_paid || (base > 0.0) == (margin > 0.0) || margin.abs() > NARROW;
        if stands { margin } else { base * 0.01 }
    }

    pub fn learn(&mut self, base: f32, margin: f32, observation: Observation) {
        if let Some(label) = observation.label().filter(|_| (base > 0.0) != (margin > 0.0)) {
            let gain =
                if (margin > 0.0) == (label.target > 0.5) { label.weight } else { -label.weight };
            self.lead += gain - self.lead / MEMORY;
            self.variance += gain * gain - 2.0 * self.variance / MEMORY;
        }
    }
}
