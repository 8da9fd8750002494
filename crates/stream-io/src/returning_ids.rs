//! Notices events that are being read as ordinary rows.

use std::collections::HashSet;

use stream_core::{Batch, Message, message};
use xxhash_rust::xxh3::xxh3_64;

use crate::error::quote;

/// Enough to meet some label of any stream of events, in a few megabytes.
const MAX_IDS: usize = 1 << 18;

/// The ids that have come without a label, until one of them comes again with one.
#[derive(Default)]
pub(crate) struct ReturningIds {
    unlabelled: HashSet<u64>,
    has_warned: bool,
}

impl ReturningIds {
    pub(crate) fn warning_for(&mut self, batch: &Batch) -> Option<Message> {
        let all_have_labels = || batch.iter().all(|record| record.label.is_some());
        if self.has_warned || !batch.has_ids() || self.unlabelled.is_empty() && all_have_labels() {
            return None;
        }
        for event in batch.events().filter(|event| !event.id.is_empty()) {
            let hash = || xxh3_64(event.id.as_bytes());
            let has_label = event.record.label.is_some();
            if !has_label && self.unlabelled.len() < MAX_IDS {
                self.unlabelled.insert(hash());
            } else if has_label && !self.unlabelled.is_empty() && self.unlabelled.contains(&hash())
            {
                *self = Self { has_warned: true, ..Self::default() };
                return Some(message!(
                    "the id {} came without a label and then with one, and is read as two rows; if \
                     such rows are the labels of earlier ones, use {--join}",
                    quote(event.id)
                ));
            }
        }
        None
    }
}
