//! A sample of the rows that still wait, with the labels that their waits stand for.
//!
//! The window has the rows whose labels came since it began. If waits depend on the label, it lacks
//! the slow rows among those that were served before that, and only those.

use serde::{Deserialize, Serialize};

use crate::delay::Arbiter;
use crate::gbdt::{Sample, Window};

const MOST_ROWS: usize = 2048;
const LEAST_ROWS: usize = 128;
/// A new sample is drawn once the labels or the rows that count have grown by this share.
const GROWTH: u64 = 16;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct WaitingRows {
    pub sample: Sample,
    /// The end of the window, and the rows at the latest label, when it was drawn.
    drawn_at: (u64, u64),
}

impl WaitingRows {
    /// If a sample is due, empties this one, and returns the least age and the most rows of the next.
    pub fn begin(&mut self, window: &Window, arbiter: &Arbiter) -> Option<(u64, usize)> {
        let (labels, rows) = (window.len() as u64, arbiter.rows() - arbiter.staleness());
        let is_due = window.end() > self.drawn_at.0.saturating_add(labels / GROWTH)
            || rows > self.drawn_at.1.saturating_add(rows / GROWTH);
        if !is_due || labels == 0 {
            return None;
        }
        *self = Self { sample: Sample::default(), drawn_at: (window.end(), rows) };
        let rows_per_label = rows as f64 / arbiter.labels().max(1) as f64;
        let began = ((window.end() - labels) as f64 * rows_per_label) as u64;
        Some((began.saturating_add(arbiter.staleness()), window.len().clamp(LEAST_ROWS, MOST_ROWS)))
    }
}
