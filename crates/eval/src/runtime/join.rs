//! What is known about each id: its waiting row, its early label, or how its wait ended.

use std::collections::{BTreeMap, VecDeque};

use foldhash::HashMap;
use serde::{Deserialize, Serialize};

use super::predictors::{LabelOf, Predictor};
use crate::LabelFate;

/// How many settled ids are remembered, and how many labels may wait for their rows.
const REMEMBERED: usize = 100_000;

/// An id of any length, as 128 bits. Among 10^9 ids, two collide with a chance of 10^-21.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub(crate) struct Key([u8; 16]);

impl Key {
    pub fn of(id: &[u8]) -> Self {
        Self(xxhash_rust::xxh3::xxh3_128(id).to_le_bytes())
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

    pub fn insert(&mut self, key: Key, number: u64) {
        self.0[self.part_of(key)].insert(key, number);
    }

    fn remove(&mut self, key: Key) {
        let part = &mut self.0[self.part_of(key)];
        part.remove(&key);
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
    /// The rows that had been predicted when it came, and the clock.
    pub rows: u64,
    pub time: i64,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Settled<A> {
    key: Key,
    pub answer: A,
    /// What would become of a further label.
    pub next_label: LabelFate,
}

/// The maps are indexes. They are not saved, so that the bytes never depend on a hash seed.
#[derive(Serialize, Deserialize)]
#[serde(bound = "")]
pub(super) struct Join<P: Predictor> {
    settled: VecDeque<Settled<P::Answer>>,
    early: BTreeMap<u64, EarlyLabel<LabelOf<P>>>,
    /// The number of the waiting row of each id.
    #[serde(skip)]
    pub waiting: Numbers,
    /// Places in `settled`, counting those that have been forgotten.
    #[serde(skip)]
    settled_at: HashMap<Key, usize>,
    #[serde(skip)]
    forgotten: usize,
    #[serde(skip)]
    early_at: HashMap<Key, u64>,
}

impl<P: Predictor> Default for Join<P> {
    fn default() -> Self {
        Self {
            settled: VecDeque::new(),
            early: BTreeMap::new(),
            waiting: Numbers::default(),
            settled_at: HashMap::default(),
            forgotten: 0,
            early_at: HashMap::default(),
        }
    }
}

impl<P: Predictor> Join<P> {
    pub fn settled(&self, key: Key) -> Option<&Settled<P::Answer>> {
        self.settled.get(self.settled_at.get(&key)?.checked_sub(self.forgotten)?)
    }

    pub fn settle(&mut self, key: Key, answer: P::Answer, next_label: LabelFate) {
        self.waiting.remove(key);
        if self.settled.len() >= REMEMBERED
            && let Some(oldest) = self.settled.pop_front()
        {
            self.settled_at.remove(&oldest.key);
            self.forgotten += 1;
        }
        self.settled_at.insert(key, self.forgotten + self.settled.len());
        self.settled.push_back(Settled { key, answer, next_label });
    }

    pub fn has_early_label(&self, key: Key) -> bool {
        self.early_at.contains_key(&key)
    }

    pub fn hold_early_label(&mut self, label: EarlyLabel<LabelOf<P>>) {
        let place = self.early.last_key_value().map_or(0, |(place, _)| place + 1);
        self.early_at.insert(label.key, place);
        self.early.insert(place, label);
        let mut excess = self.early.len() > REMEMBERED;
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
        self.settled_at = self.settled.iter().map(|settled| settled.key).zip(0..).collect();
        self.early_at = self.early.iter().map(|(&place, label)| (label.key, place)).collect();
        self.settled.iter().all(|settled| P::is_sound(&settled.answer))
            && self.early.keys().all(|&place| place < u64::MAX / 2)
    }
}
