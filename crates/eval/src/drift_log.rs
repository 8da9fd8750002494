//! The rows at which drift was signalled.

use std::collections::VecDeque;

use serde::{Deserialize, Serialize};

/// How many drifts were signalled, and where the latest were.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct DriftLog {
    count: u64,
    rows: VecDeque<u64>,
}

impl DriftLog {
    /// The number of rows that are kept.
    pub const KEPT: usize = 1000;

    /// All drifts, including those whose rows are no longer kept.
    pub fn count(&self) -> u64 {
        self.count
    }

    /// The rows of the latest [`Self::KEPT`] drifts, counted from 1, in order.
    pub fn rows(&self) -> Vec<u64> {
        self.rows.iter().copied().collect()
    }

    pub(crate) fn push(&mut self, row: u64) {
        if self.rows.len() >= Self::KEPT {
            self.rows.pop_front();
        }
        self.rows.push_back(row);
        self.count = self.count.saturating_add(1);
    }
}
