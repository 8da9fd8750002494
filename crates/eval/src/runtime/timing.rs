//! When labels come, how long they are waited for, and what became of them.

use serde::{Deserialize, Serialize};
use stream_core::Delay;

/// How a loop treats rows whose labels are not there at once.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Timing {
    /// How long after its row a label is learned, where nothing else says when it comes.
    pub delay: Delay,
    /// How long a row is held for its label. Without it, only `max_waiting` ends the wait.
    pub wait: Option<Delay>,
    /// The label of a row whose wait has ended. Without it, the row is dropped.
    pub default_label: Option<f64>,
    /// The most rows that are held; past it, the wait of the oldest ends. A delay in rows is its
    /// own limit.
    pub max_waiting: u64,
    /// How often labels are handed over, where a history is replayed as a scheduled job. It is no
    /// part of a model, whose labels come when they come.
    #[serde(skip)]
    pub labels_every: Option<Delay>,
}

impl Default for Timing {
    fn default() -> Self {
        let (wait, default_label, labels_every) = Default::default();
        Self { delay: Delay::NONE, wait, default_label, max_waiting: 2_000_000, labels_every }
    }
}

/// What became of a label that was given by id.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum LabelFate {
    /// It was joined to its row, and scored and learned.
    Learned,
    /// Its id already had this label, or one of a later time.
    Duplicate,
    /// The wait for it had ended.
    Expired,
    /// No row with its id has come, so it is held for one.
    Waiting,
    /// Its id had another label, which it replaces.
    Corrected,
}

impl LabelFate {
    /// Its name in lower case.
    pub fn name(self) -> &'static str {
        match self {
            Self::Learned => "learned",
            Self::Duplicate => "duplicate",
            Self::Expired => "expired",
            Self::Waiting => "waiting",
            Self::Corrected => "corrected",
        }
    }
}

/// Counts of the rows and labels of a run that did not come as expected.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Arrivals {
    /// Events dated before the clock, which were taken to happen at the clock's time.
    pub out_of_order: u64,
    /// Rows whose id had been predicted, and which got the same answer again.
    pub repeated_rows: u64,
    /// Labels that their ids had already.
    pub duplicate_labels: u64,
    /// Labels that replaced another.
    pub corrected_labels: u64,
    /// Labels that came after the wait for them had ended.
    pub late_labels: u64,
    /// Labels whose row has not come.
    pub unmatched_labels: u64,
    /// Labels without a label time, which are scored and never learned.
    pub undated_labels: u64,
    /// Rows whose wait ended without a label.
    pub expired_rows: u64,
    /// Those of the expired rows that were given the default label.
    pub defaulted_rows: u64,
    /// Those of the expired rows that were pushed out by the limit on waiting rows.
    pub evicted_rows: u64,
    /// Events dated so far ahead that the clock did not follow them.
    pub stray_times: u64,
    /// Rows with the id of another row, which were taken as rows of their own.
    pub reused_ids: u64,
    /// Rows dated before the ids that are remembered, which were answered and not learned.
    pub forgotten_rows: u64,
    /// About so many rows without a time were learned again, as their ids had been forgotten.
    pub relearned_rows: u64,
}

impl Arrivals {
    /// Whether every count is 0.
    pub fn is_uneventful(&self) -> bool {
        *self == Self::default()
    }
}
