//! Tells one state of one model from every other, so that work done for it can be used again.

use std::sync::atomic::{AtomicU64, Ordering};

/// The number of a model, and how many times it has learned.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct StateId(u64, pub u64);

impl Default for StateId {
    fn default() -> Self {
        static MODELS: AtomicU64 = AtomicU64::new(0);
        Self(MODELS.fetch_add(1, Ordering::Relaxed), 0)
    }
}
