//! The totals of some labelled rows.

use serde::{Deserialize, Serialize};
use stream_core::Task;

use crate::metrics::health::log_loss;

/// The totals of some labelled rows.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Sums {
    /// Their number.
    pub rows: f64,
    /// The errors, or absolute errors, of the model, of no-change, and of the majority or the mean.
    pub errors: [f64; 3],
    /// In binary classification, the model's log loss.
    pub log_loss: f64,
    /// The probabilities or the forecasts. Multiclass has none.
    pub predictions: f64,
    /// The same for the labels.
    pub labels: f64,
    /// The rows that came between each and its label.
    pub waits: f64,
}

impl Sums {
    fn with(self, other: Self, times: f64) -> Self {
        let add = |own: f64, theirs: f64| own + times * theirs;
        Self {
            rows: add(self.rows, other.rows),
            errors: [0, 1, 2].map(|at| add(self.errors[at], other.errors[at])),
            log_loss: add(self.log_loss, other.log_loss),
            predictions: add(self.predictions, other.predictions),
            labels: add(self.labels, other.labels),
            waits: add(self.waits, other.waits),
        }
    }

    /// Those of both.
    #[must_use]
    pub fn plus(self, other: Self) -> Self {
        self.with(other, 1.0)
    }

    pub(super) fn less(self, other: Self) -> Self {
        self.with(other, -1.0)
    }

    /// The mean loss of the model, and that of its baseline. In binary classification these are log
    /// losses, of which the second is that of always giving `label_rate`. Otherwise they are errors,
    /// of which the second is the better baseline's.
    pub fn losses(&self, task: Task, label_rate: f64) -> [f64; 2] {
        let constant = self.labels * log_loss(label_rate)
            + (self.rows - self.labels) * log_loss(1.0 - label_rate);
        match task {
            Task::Binary => [self.log_loss, constant],
            _ => [self.errors[0], self.errors[1].min(self.errors[2])],
        }
        .map(|sum| sum / self.rows)
    }
}
