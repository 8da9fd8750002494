//! Rows that have been predicted and whose labels have not yet arrived.

use std::collections::VecDeque;

use serde::{Deserialize, Serialize};
use stream_core::{Label, RowBuf};

#[derive(Default, Serialize, Deserialize)]
pub(crate) struct PendingRow {
    /// Its place in the model's life, from 1.
    pub number: u64,
    pub row: RowBuf,
    pub label: Label,
    pub weight: f64,
    /// What the learner asked to have kept when it predicted the row.
    pub notes: Vec<f64>,
}

#[derive(Default, Serialize, Deserialize)]
pub(crate) struct LateLabels {
    pub delay: u64,
    pub waiting: VecDeque<PendingRow>,
}

impl LateLabels {
    /// The oldest row, if its label has arrived once `rows_seen` rows have been predicted.
    pub fn pop_due(&mut self, rows_seen: u64) -> Option<PendingRow> {
        let delay = self.delay;
        self.waiting.pop_front_if(|oldest| oldest.number.saturating_add(delay) <= rows_seen)
    }
}
