//! The ids whose rows wait, and the labels that wait for their rows or for their time.

use std::collections::BTreeMap;

use foldhash::HashMap;
use serde::{Deserialize, Serialize};
use stream_core::plain_id;

use super::predictors::{LabelOf, Predictor};

/// How many labels may wait for their rows.
const MOST_EARLY: usize = 100_000;

/// An id of any length, as 128 bits. Among 10^9 ids, two collide with a chance of 10^-21.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub(crate) struct Key([u8; 16]);

impl Key {
    pub fn of(id: &[u8]) -> Self {
        Self(xxhash_rust::xxh3::xxh3_128(id).to_le_bytes())
    }

    /// Half of it, which is enough to tell it from a million others.
    #[inline]
    pub fn short(self) -> u64 {
        u128::from_le_bytes(self.0) as u64
    }
}

/// A number for each id. With ids always coming and going, a map grows to several times their size.
/// It is in parts, so that each can be shrunk again with little time and memory.
#[derive(Default)]
pub(super) struct Numbers([HashMap<Key, u64>; 32]);

impl Numbers {
    fn part_of(&self, key: Key) -> usize {
        usize::from(key.0[0]) % self.0.len()
    }

    pub fn get(&self, key: Key) -> Option<u64> {
        self.0[self.part_of(key)].get(&key).copied()
    }

    /// In no fixed order.
    pub fn iter(&self) -> impl Iterator<Item = (Key, u64)> {
        self.0.iter().flatten().map(|(&key, &number)| (key, number))
    }

    pub fn insert(&mut self, key: Key, number: u64) {
        self.0[self.part_of(key)].insert(key, number);
    }

    /// Forgets an id, unless a later row than the one of this `number` has taken it.
    pub fn remove(&mut self, key: Key, number: u64) {
        let part = &mut self.0[self.part_of(key)];
        if let Some(later) = part.remove(&key).filter(|&held| held != number) {
            part.insert(key, later);
        }
        if part.capacity() > 3 * part.len() + 1024 {
            part.shrink_to(part.len() * 5 / 4);
        }
    }
}

/// A label that came before its row.
#[derive(Serialize, Deserialize)]
pub(super) struct EarlyLabel<L> {
    pub key: Key,
    pub label: L,
    pub weight: f64,
    /// The rows that had been predicted when it came, and its time or the clock.
    pub rows: u64,
    pub time: i64,
}

/// The hash maps are indexes. They are not saved, so that the bytes never depend on a hash seed.
#[derive(Serialize, Deserialize)]
#[serde(bound = "")]
pub(super) struct Join<P: Predictor> {
    pub early: BTreeMap<u64, EarlyLabel<LabelOf<P>>>,
    /// The labels and weights that have been given for waiting rows, and are not yet due.
    pub promised: BTreeMap<u64, (LabelOf<P>, f64)>,
    /// The number of the waiting row of each id.
    #[serde(skip)]
    pub waiting: Numbers,
    #[serde(skip)]
    early_at: HashMap<Key, u64>,
}

impl<P: Predictor> Default for Join<P> {
    fn default() -> Self {
        let (early, promised, waiting, early_at) = Default::default();
        Self { early, promised, waiting, early_at }
    }
}

impl<P: Predictor> Join<P> {
    /// A row of model format 2 waits under its id as that was written.
    #[inline]
    pub fn key_of(&self, id: &str) -> Key {
        let (written, plain) = (id.as_bytes(), plain_id(id.as_bytes()));
        let waits_so = written.len() > plain.len() && self.waiting.get(Key::of(written)).is_some();
        Key::of(if waits_so { written } else { plain })
    }

    pub fn early_label(&mut self, key: Key) -> Option<&mut EarlyLabel<LabelOf<P>>> {
        self.early.get_mut(self.early_at.get(&key)?)
    }

    pub fn hold_early_label(&mut self, label: EarlyLabel<LabelOf<P>>) {
        let place = self.early.last_key_value().map_or(0, |(place, _)| place + 1);
        self.early_at.insert(label.key, place);
        self.early.insert(place, label);
        let mut excess = self.early.len() > MOST_EARLY;
        self.drop_early_labels(|_| std::mem::take(&mut excess));
    }

    pub fn take_early_label(&mut self, key: Key) -> Option<EarlyLabel<LabelOf<P>>> {
        self.early.remove(&self.early_at.remove(&key)?)
    }

    /// Drops the oldest early labels, for as long as they are `stale`.
    pub fn drop_early_labels(&mut self, mut stale: impl FnMut(&EarlyLabel<LabelOf<P>>) -> bool) {
        while let Some(oldest) = self.early.first_entry().filter(|oldest| stale(oldest.get())) {
            self.early_at.remove(&oldest.remove().key);
        }
    }

    pub fn start_clock(&mut self, now: i64) {
        self.early.values_mut().for_each(|label| label.time = now);
    }

    /// Rebuilds the indexes of what has been restored, and says whether that was sound.
    pub fn reindex(&mut self) -> bool {
        self.early_at = self.early.iter().map(|(&place, label)| (label.key, place)).collect();
        self.early.keys().all(|&place| place < u64::MAX / 2)
    }
}
