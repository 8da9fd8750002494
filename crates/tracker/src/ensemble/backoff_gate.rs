//! Gating with trials ever further apart, for the boosted trees, whose trial costs a whole fit.

use serde::{Deserialize, Serialize};

use crate::loss::RowLoss;
use crate::simd::Portable;

/// The gate closes unless they save this share of the online experts' loss.
const MIN_GAIN: f32 = 0.002;
/// The labels over which losses are averaged.
const MEMORY: f32 = 16_384.0;
/// A trial lasts until this many labels have come with no fit under way.
const TRIAL: u32 = 768;
/// It stays closed for as long as the time since they last earned, up to this.
const LONGEST_PAUSE: u64 = 400_000;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct BackoffGate {
    /// The recent losses of the online experts and of all together.
    losses: [f32; 2],
    scored: u32,
    labels: u64,
    last_earned: u64,
    until: u64,
}

impl BackoffGate {
    #[inline]
    pub fn is_closed(&self) -> bool {
        self.labels < self.until
    }

    pub fn record(&mut self, base: f32, margin: f32, loss: RowLoss) {
        let mut margins = Portable::splat(base);
        margins.0[1] = margin;
        let losses = loss.losses(margins) * loss.weight().min(100.0);
        let fading = if loss.label().is_some() { 1.0 - 1.0 / MEMORY } else { 1.0 };
        self.losses = [0, 1].map(|at| self.losses[at] * fading + losses.0[at]);
        self.scored = self.scored.saturating_add(loss.label().is_some().into());
    }

    /// Counts a label.
    pub fn tick(&mut self, is_fitting: bool) {
        self.labels = self.labels.saturating_add(1);
        if self.is_closed() {
            (self.losses, self.scored) = Default::default();
            return;
        }
        self.scored = self.scored.saturating_sub(is_fitting.into());
        let earns = self.losses[1] < self.losses[0] * (1.0 - MIN_GAIN);
        if self.scored >= TRIAL && earns {
            self.last_earned = self.labels;
        } else if self.scored >= TRIAL && !is_fitting {
            let pause = self.labels.saturating_sub(self.last_earned).min(LONGEST_PAUSE);
            self.until = self.labels.saturating_add(pause.max(TRIAL.into()));
        }
    }
}
