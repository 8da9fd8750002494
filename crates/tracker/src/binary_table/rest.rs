//! Resting the boosted trees while they earn nothing.

use serde::{Deserialize, Serialize};

use crate::lanes::Portable;
use crate::table::Evidence;

/// They rest unless they save this share of the cheap experts' loss.
const MIN_GAIN: f32 = 0.002;
/// The labels over which losses are averaged.
const MEMORY: f32 = 16_384.0;
/// A trial lasts until this many labels have come with no fit under way.
const TRIAL: u32 = 768;
/// A rest is as long as the time since they last earned, up to this.
const LONGEST_REST: u64 = 400_000;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Rest {
    /// The recent losses of the cheap experts and of all together.
    losses: [f32; 2],
    judged: u32,
    labels: u64,
    last_earned: u64,
    until: u64,
}

impl Rest {
    #[inline]
    pub fn is_resting(&self) -> bool {
        self.labels < self.until
    }

    pub fn record(&mut self, base: f32, margin: f32, evidence: Evidence) {
        let mut margins = Portable::splat(base);
        margins.0[1] = margin;
        let losses = evidence.losses(margins) * evidence.weight().min(100.0);
        let fading = if evidence.label().is_some() { 1.0 - 1.0 / MEMORY } else { 1.0 };
        self.losses = [0, 1].map(|at| self.losses[at] * fading + losses.0[at]);
        self.judged = self.judged.saturating_add(evidence.label().is_some().into());
    }

    /// Counts a label.
    pub fn tick(&mut self, is_fitting: bool) {
        self.labels = self.labels.saturating_add(1);
        if self.is_resting() {
            (self.losses, self.judged) = Default::default();
            return;
        }
        self.judged = self.judged.saturating_sub(is_fitting.into());
        let earns = self.losses[1] < self.losses[0] * (1.0 - MIN_GAIN);
        if self.judged >= TRIAL && earns {
            self.last_earned = self.labels;
        } else if self.judged >= TRIAL && !is_fitting {
            let rest = self.labels.saturating_sub(self.last_earned).min(LONGEST_REST);
            self.until = self.labels.saturating_add(rest.max(TRIAL.into()));
        }
    }
}
