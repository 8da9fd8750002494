//! How much a label counts: its sample weight against the others', and less if it is late.

use serde::{Deserialize, Serialize};

/// The labels over which lateness is averaged.
const LATENESS_MEMORY: f32 = 1024.0;
/// Below this mean lateness, labels are prompt again.
const NEGLIGIBLE: f32 = 0.01;

/// Running means over the labels so far, so that nothing depends on the unit of the weights.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(crate) struct SampleWeights {
    pub labels: u64,
    pub mean_weight: f32,
    /// In labels that are learned between a prediction and its own label.
    pub mean_lateness: f32,
}

impl SampleWeights {
    /// Takes weights to be 1 until the first label, where the default takes them to be 0.
    pub const UNIT: Self = Self { labels: 0, mean_weight: 1.0, mean_lateness: 0.0 };

    /// Counts a label. The mean weight is over about `memory` of them.
    #[inline(always)]
    pub fn record(&mut self, weight: f32, lateness: u64, memory: u64) {
        self.labels += 1;
        if weight != self.mean_weight {
            self.mean_weight += (weight - self.mean_weight) / self.labels.min(memory) as f32;
        }
        let mean = self.mean_lateness;
        let is_prompt = lateness == 0 && mean < NEGLIGIBLE;
        self.mean_lateness =
            if is_prompt { 0.0 } else { mean + (lateness as f32 - mean) / LATENESS_MEMORY };
    }

    /// A weight relative to the mean, within bounds.
    pub fn normalised(self, weight: f32) -> f32 {
        (weight / self.mean_weight).clamp(1e-6, 1e3)
    }

    /// The share of its weight that a late label has in a mixer. It may be out of date, so it takes
    /// more of them to change the favourites. A label that comes sooner than usual counts no more
    /// than the others, or the experts would be chosen for the quick rows alone.
    #[inline(always)]
    pub fn discount(self, lateness: u64) -> f32 {
        let lateness = self.mean_lateness.max(lateness as f32);
        if lateness == 0.0 { 1.0 } else { 1.0 / (1.0 + lateness).sqrt() }
    }

    pub fn is_sound(self) -> bool {
        let means = [self.mean_weight, self.mean_lateness];
        self.labels < 1 << 56 && means.iter().all(|mean| (0.0..f32::INFINITY).contains(mean))
    }
}
