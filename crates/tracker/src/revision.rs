//! Tells one state of one model from every other, so that work done for it can be used again.

use std::sync::atomic::{AtomicU64, Ordering};

#[derive(Debug)]
pub(crate) struct Revision([u64; 2]);

impl Default for Revision {
    fn default() -> Self {
        static MODELS: AtomicU64 = AtomicU64::new(0);
        Self([MODELS.fetch_add(1, Ordering::Relaxed), 0])
    }
}

/// A copy of a model goes its own way.
impl Clone for Revision {
    fn clone(&self) -> Self {
        Self::default()
    }
}

impl Revision {
    #[inline(always)]
    pub fn number(&self) -> [u64; 2] {
        self.0
    }

    #[inline(always)]
    pub fn advance(&mut self) {
        self.0[1] += 1;
    }
}
