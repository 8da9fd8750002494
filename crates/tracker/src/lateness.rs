//! How far a late label may move the mixers.

use serde::{Deserialize, Serialize};

/// The labels over which lateness is averaged.
const MEMORY: f32 = 1024.0;
/// Below this, labels are prompt again.
const NEGLIGIBLE: f32 = 0.01;

/// The mean number of rows that are learned between a prediction and its label.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Lateness(f32);

impl Lateness {
    #[inline(always)]
    pub fn record(&mut self, rows: u64) {
        let is_prompt = rows == 0 && self.0 < NEGLIGIBLE;
        self.0 = if is_prompt { 0.0 } else { self.0 + (rows as f32 - self.0) / MEMORY };
    }

    /// The weight of a verdict that is `rows` late. It may be out of date, so it takes more of them
    /// to change the favourites. A label that comes sooner than usual counts no more than the
    /// others, or the experts would be chosen for the quick rows alone.
    #[inline(always)]
    pub fn discount(self, rows: u64) -> f32 {
        let rows = self.0.max(rows as f32);
        if rows == 0.0 { 1.0 } else { 1.0 / (1.0 + rows).sqrt() }
    }

    pub fn rows(self) -> f32 {
        self.0
    }

    pub fn is_sound(self) -> bool {
        (0.0..f32::INFINITY).contains(&self.0)
    }
}
