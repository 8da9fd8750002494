//! Per-feature state.

use serde::{Deserialize, Serialize};

use crate::Row;
use crate::prefetch::{CACHED_BYTES, prefetch};

/// One `T` per feature index, side by side in memory, growing as features appear.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct FeatureTable<T>(Vec<T>);

impl<T> Default for FeatureTable<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<T> FeatureTable<T> {
    /// The state of a feature, if the table has grown that far.
    #[inline]
    pub fn get(&self, index: u32) -> Option<&T> {
        self.0.get(index as usize)
    }

    /// Starts to fetch the states of a row's features, if the table is too large for a cache.
    #[inline(always)]
    pub fn prefetch(&self, row: Row<'_>) {
        if size_of_val(self.as_slice()) > CACHED_BYTES {
            row.features().iter().for_each(|feature| prefetch(&self.0, feature.index() as usize));
        }
    }

    /// Every state, by index.
    #[inline]
    pub fn as_slice(&self) -> &[T] {
        &self.0
    }

    /// Every state, by index.
    #[inline]
    pub fn as_mut_slice(&mut self) -> &mut [T] {
        &mut self.0
    }
}

impl<T: Default> FeatureTable<T> {
    /// The state of a feature, which starts as the default.
    #[inline]
    pub fn slot(&mut self, index: u32) -> &mut T {
        let index = index as usize;
        if index >= self.0.len() {
            self.grow_to(index + 1);
        }
        &mut self.0[index]
    }

    #[cold]
    fn grow_to(&mut self, len: usize) {
        self.0.resize_with(len, T::default);
    }
}
