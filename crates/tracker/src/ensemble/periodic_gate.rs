//! Gating with trials at a fixed period, for the shallow trees, the neighbours and the stack.

use serde::{Deserialize, Serialize};

/// Everything runs, and trees grow often, for this many rows at the start.
const YOUTH: u64 = 1024;
/// After that, experts that do not save this share of the loss are off between trials.
const MIN_GAIN: f32 = 0.01;
const TRIAL: u32 = 384;
const TRIAL_EVERY: u32 = 8192;
/// The most rows between new trees, while the trees themselves earn and while only the stack does.
const BUSY_WAIT: u64 = 128;
const IDLE_WAIT: u64 = 1024;

/// All its counts are of rows that the bank did not find easy.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct PeriodicGate {
    /// The recent log loss of the linear experts, of the trees, and of everything together.
    losses: [f32; 3],
    /// The rows since the last trial began.
    since_trial: u32,
    since_growth: u32,
    pub rows: u64,
}

impl PeriodicGate {
    #[inline(always)]
    fn earns(&self, loss: f32) -> bool {
        loss < self.losses[0] * (1.0 - MIN_GAIN)
    }

    #[inline(always)]
    fn is_on_trial(&self) -> bool {
        self.since_trial < TRIAL || self.rows < YOUTH
    }

    /// Whether the trees and the stack are to be consulted.
    #[inline(always)]
    pub fn is_open(&self) -> bool {
        self.is_on_trial() || self.earns(self.losses[1].min(self.losses[2]))
    }

    /// The share of the linear experts' loss that the trees save, or 0.
    pub fn tree_gain(&self) -> f32 {
        let gain = 1.0 - self.losses[1] / self.losses[0];
        if gain > 0.0 { gain.min(1.0) } else { 0.0 }
    }

    pub fn begin_trial(&mut self) {
        self.since_trial = 0;
    }

    #[inline(always)]
    pub fn record(&mut self, losses: [f32; 3]) {
        for (recent, loss) in self.losses.iter_mut().zip(losses) {
            *recent += (loss + 1e-6 - *recent) * 0.001;
        }
    }

    /// Counts a row, and says whether to grow a tree now.
    #[inline(always)]
    pub fn tick(&mut self) -> bool {
        self.rows = self.rows.saturating_add(1);
        self.since_trial = self.since_trial.wrapping_add(1) % TRIAL_EVERY;
        self.since_growth = self.since_growth.saturating_add(u32::from(self.is_open()));
        let is_busy = self.is_on_trial() || self.earns(self.losses[1]);
        let longest = if is_busy { BUSY_WAIT } else { IDLE_WAIT };
        let is_due = u64::from(self.since_growth) >= (self.rows / 24).clamp(4, longest);
        if is_due {
            self.since_growth = 0;
        }
        is_due
    }
}
