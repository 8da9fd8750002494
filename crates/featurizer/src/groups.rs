//! A record for each group of rows, in bounded memory.

use foldhash::fast::FixedState;
use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use crate::draw;

/// Its order depends on the stream alone, so the same group makes room after a resume.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Groups<T>(IndexMap<u64, T, FixedState>);

impl<T: Default> Groups<T> {
    /// The record of a group that has one.
    #[inline]
    pub fn get(&self, group: u64) -> Option<&T> {
        self.0.get(&group)
    }

    /// Once there are so many, a new group takes the place of the one of least `size` among a few at random.
    #[inline]
    pub fn slot(&mut self, group: u64, most: usize, size: impl Fn(&T) -> f32) -> &mut T {
        if self.0.len() >= most.max(1) && !self.0.contains_key(&group) {
            let places =
                (0..4).map(|turn| draw(turn, (group >> 32 ^ group) as u32) as usize % self.0.len());
            let smallest = places.min_by(|&a, &b| size(&self.0[a]).total_cmp(&size(&self.0[b])));
            self.0.swap_remove_index(smallest.unwrap_or(0));
        }
        if self.0.len() == self.0.capacity() {
            // Doubling would leave a third of a model's largest tables unused.
            self.0.reserve_exact(self.0.len() / 8 + 16);
        }
        self.0.entry(group).or_default()
    }

    /// Every record.
    pub fn values(&self) -> impl Iterator<Item = &T> {
        self.0.values()
    }
}
