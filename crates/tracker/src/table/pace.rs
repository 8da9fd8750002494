//! When a step of a fit may be taken.

use serde::{Deserialize, Serialize};

/// After this many labels with no row served between them, rows are taken not to be announced.
const UNANNOUNCED: u32 = 4096;
/// Enough for the longest fits.
const MAX_OWED: u32 = 1024;

/// Each label earns a step. Where many arrive at once, the first takes its step, and the rows that
/// follow take the others, one each.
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

    /// The same for a row that has been served.
    pub fn after_row(&mut self) -> bool {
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
        assert!(!pace.after_row());
        assert_eq!((0..100).filter(|_| pace.after_label()).count(), 1);
        assert_eq!((0..200).filter(|_| pace.after_row()).count(), 99);
    }
}
