//! How the events themselves have come, whatever the model made of them.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use stream_core::Time;

/// So many names of each kind are counted one by one.
const MOST_NAMES: usize = 100;
const RECENT_EVENTS: u32 = 200;
const NAME_BYTES: usize = 200;

/// When events arrived, and what was amiss with the names of their features.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Feed {
    /// When the first event arrived.
    pub first_event_at: Option<Time>,
    /// When the latest row did.
    pub last_row_at: Option<Time>,
    /// When the latest label did that found its row waiting, or came with it.
    pub last_label_at: Option<Time>,
    /// The rows that lacked a feature which rows have always had.
    pub rows_with_missing_features: u64,
    /// The same by name.
    pub missing_features: BTreeMap<String, u64>,
    /// The rows that had a name which the model had never met, once it expected any.
    pub rows_with_unknown_features: u64,
    /// The same by name.
    pub unknown_features: BTreeMap<String, u64>,
    /// Of about the latest 200 rows, the share that lacked a feature.
    pub recent_missing: RecentShare,
    /// Of about the latest 200 labels, the share that found no row.
    pub recent_unmatched: RecentShare,
}

/// A moving average.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
#[non_exhaustive]
pub struct RecentShare {
    /// Its value.
    pub share: f64,
    /// About how many events it is of.
    pub of: u32,
}

impl RecentShare {
    pub(super) fn add(&mut self, counts: bool) {
        self.of = self.of.saturating_add(1).min(RECENT_EVENTS);
        self.share += (f64::from(counts) - self.share) / f64::from(self.of);
    }
}

impl Feed {
    pub(super) fn count_row(&mut self, missing: Vec<String>, unknown: Vec<String>, now: Time) {
        self.last_row_at = Some(now);
        self.recent_missing.add(!missing.is_empty());
        count(&mut self.rows_with_missing_features, &mut self.missing_features, missing);
        count(&mut self.rows_with_unknown_features, &mut self.unknown_features, unknown);
    }
}

fn count(rows: &mut u64, by_name: &mut BTreeMap<String, u64>, names: Vec<String>) {
    *rows += u64::from(!names.is_empty());
    for mut name in names {
        name.truncate(name.floor_char_boundary(NAME_BYTES));
        if by_name.len() < MOST_NAMES || by_name.contains_key(&name) {
            *by_name.entry(name).or_default() += 1;
        }
    }
}
