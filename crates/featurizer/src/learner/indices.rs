//! The indices by which the learner knows the table's own features and the derived ones.
//!
//! The parser numbers features on a thread of its own, so derived ones can take no number from it.
//! The learner has a numbering of its own, which is the parser's until a feature is derived.

use foldhash::fast::FixedState;
use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use stream_core::state::bulk;
use stream_core::{Derived, FeatureTable};

use crate::draw;

/// Once so many values of codes have indices, further ones share so many buckets for each column.
const MOST_NAMED: usize = 1 << 18;
const BUCKETS: u32 = 1 << 16;

/// A feature that needs an index.
#[derive(Clone, Copy, Debug)]
pub(super) enum Name {
    Own(u32),
    Derived(Derived),
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Indices {
    /// The table's features below this keep their indices.
    kept: u32,
    /// For each later one, one more than its index, or 0 if it has none.
    #[serde(with = "bulk")]
    moved: FeatureTable<u32>,
    #[serde(with = "bulk")]
    derived: IndexMap<Derived, u32, FixedState>,
    /// The indices that have been given out.
    count: u32,
}

impl Indices {
    pub fn count(&self) -> u32 {
        self.count
    }

    /// Says that the learner has met features up to this index, while nothing is derived.
    #[inline]
    pub fn keep_up_to(&mut self, width: usize) {
        self.kept = self.kept.max(width as u32);
        self.count = self.kept;
    }

    /// The name of a value of a code.
    pub fn code(&self, feature: u32, value: i64) -> Name {
        let named = Derived::Code(feature, value);
        Name::Derived(match self.derived.len() < MOST_NAMED || self.derived.contains_key(&named) {
            true => named,
            false => Derived::Bucket(feature, draw((value >> 32) as u32, value as u32) % BUCKETS),
        })
    }

    #[inline]
    pub fn find(&self, name: Name) -> Option<u32> {
        match name {
            Name::Own(index) if index < self.kept => Some(index),
            Name::Own(index) => self.moved.get(index - self.kept)?.checked_sub(1),
            Name::Derived(derived) => self.derived.get(&derived).copied(),
        }
    }

    /// Gives the next index to a feature that has none.
    pub fn add(&mut self, name: Name) -> u32 {
        match name {
            Name::Own(index) => *self.moved.slot(index - self.kept) = self.count + 1,
            Name::Derived(derived) => _ = self.derived.insert(derived, self.count),
        }
        self.count += 1;
        self.count - 1
    }

    pub fn find_or_add(&mut self, name: Name) -> u32 {
        self.find(name).unwrap_or_else(|| self.add(name))
    }

    /// For each of the table's own features, its value among the learner's.
    pub fn own_values(&self, values: &[f64]) -> Vec<f64> {
        let value = |index| values.get(self.find(Name::Own(index))? as usize).copied();
        (0..self.kept + self.moved.as_slice().len() as u32)
            .map(|it| value(it).unwrap_or(0.0))
            .collect()
    }

    pub fn derived(&self) -> impl Iterator<Item = (Derived, u32)> {
        self.derived.iter().map(|(&derived, &index)| (derived, index))
    }

    /// Whether its indices are distinct, and fit a table of so many features.
    pub fn is_sound(&self, features: usize) -> bool {
        let moved = self.moved.as_slice().iter().filter_map(|index| index.checked_sub(1));
        let mut given: Vec<u32> = moved.chain(self.derived.values().copied()).collect();
        given.sort_unstable();
        self.kept as usize <= features
            && self.kept <= self.count
            && given.into_iter().eq(self.kept..self.count)
    }
}
