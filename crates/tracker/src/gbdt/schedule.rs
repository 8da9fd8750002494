//! When trees are fitted again, and when a fit may be begun or awaited.

use serde::{Deserialize, Serialize};

use super::window::Window;

/// After this many labels with no row served between them, rows are taken not to be announced.
const UNANNOUNCED: u32 = 4096;
/// Enough for the longest fits.
const MAX_OWED: u32 = 1024;

/// When a fit is due. Fits grow apart as each adds less and costs more.
#[derive(Clone, Copy)]
pub(crate) struct Schedule {
    /// The first fit is on this many rows, and no two are closer together.
    pub least_wait: u64,
    /// In the end there are this many fits, 1 or 2, while the window turns over.
    pub fits_per_window: u64,
    /// Up to this many rows, fits come twice as often.
    pub cheap_rows: u64,
}

impl Schedule {
    pub fn is_due(self, due: u64, window: &Window) -> bool {
        window.end() >= due.max(self.least_wait)
    }

    /// The row at which the next fit is due, after one that begins now on so many rows.
    pub fn next(self, rows: usize, window: &Window) -> u64 {
        let (now, rows) = (window.end(), rows as u64);
        let wait = (now / 3).clamp(rows / 2, rows / self.fits_per_window);
        now + (wait / (1 + u64::from(now < self.cheap_rows))).max(self.least_wait)
    }
}

/// Each label earns a step, at which a fit may be begun or awaited. Where many arrive at once, the first
/// takes its step and the rows that follow take the others, so that a fit begins with them all.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Pace {
    labels_since_row: u32,
    owed: u32,
}

impl Default for Pace {
    fn default() -> Self {
        Self { labels_since_row: UNANNOUNCED, owed: 0 }
    }
}

impl Pace {
    /// Counts a label, and says whether to take a step now.
    pub fn after_label(&mut self) -> bool {
        let is_free = !(1..UNANNOUNCED).contains(&self.labels_since_row);
        self.labels_since_row = self.labels_since_row.saturating_add(1);
        self.owed = self.owed.saturating_add(u32::from(!is_free)).min(MAX_OWED);
        is_free
    }

    /// The same for a row that has been served. A fit for corrections need not wait for labels.
    pub fn after_row(&mut self, window: &Window) -> bool {
        if window.has_many_corrections() {
            self.owed = MAX_OWED;
        }
        let is_owed = self.owed > 0;
        *self = Self { labels_since_row: 0, owed: self.owed.saturating_sub(1) };
        is_owed
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_burst_of_labels_takes_one_step_and_the_next_rows_take_the_others() {
        let mut pace = Pace::default();
        assert!((0..10).all(|_| pace.after_label()), "no row has been announced");
        assert!(!pace.after_row(&Window::default()));
        assert_eq!((0..100).filter(|_| pace.after_label()).count(), 1);
        assert_eq!((0..200).filter(|_| pace.after_row(&Window::default())).count(), 99);
    }
}
