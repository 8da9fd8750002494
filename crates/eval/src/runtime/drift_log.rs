//! The rows at which drift was signalled.

use std::collections::VecDeque;

use serde::{Deserialize, Serialize};
use stream_core::Time;

/// How many drifts were signalled, and where the latest were.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct DriftLog {
    count: u64,
    rows: VecDeque<u64>,
    /// The times of the latest rows, as far back as there was a clock.
    #[serde(default, skip_serializing_if = "VecDeque::is_empty")]
    times: VecDeque<Time>,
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

    /// The time by the clock of each of [`rows`](Self::rows), where there was a clock.
    pub fn times(&self) -> Vec<Option<Time>> {
        let untimed = std::iter::repeat_n(None, self.rows.len().saturating_sub(self.times.len()));
        untimed.chain(self.times.iter().copied().map(Some)).collect()
    }

    /// Several labels may be learned between two rows. Their signals count as one.
    pub(crate) fn push(&mut self, row: u64, time: Option<Time>) {
        let row = row.max(1);
        if self.rows.back() == Some(&row) {
            return;
        }
        if self.rows.len() >= Self::KEPT {
            self.rows.pop_front();
        }
        self.rows.push_back(row);
        self.times.extend(time);
        self.times.drain(..self.times.len().saturating_sub(self.rows.len()));
        self.count = self.count.saturating_add(1);
    }

    pub(super) fn untimed(count: u64, rows: VecDeque<u64>) -> Self {
        Self { count, rows, times: VecDeque::new() }
    }
}
