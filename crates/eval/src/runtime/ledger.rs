//! The latest rows that had ids: what each was answered, and what became of its label.

use std::collections::VecDeque;
use std::ops::Range;

use foldhash::HashSet;
use hashbrown::HashTable;
use serde::{Deserialize, Serialize};
use stream_core::math::mix;
use stream_core::{Event, StateWriter, Time};

use super::join::Key;
use super::predictors::{LabelOf, Predictor};

/// How many of the latest rows are recognised by their ids.
pub const REMEMBERED_IDS: usize = 1_000_000;
/// So many of them keep their answers whole.
const WHOLE_ANSWERS: usize = 100_000;
/// One in so many forgotten ids is kept, to notice an input that goes back further.
pub(super) const SAMPLING: u64 = 1024;
const MOST_SAMPLED: usize = 1 << 16;

/// What tells a row from another with the same id.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(super) struct Print {
    /// In microseconds, or 0.
    pub time: i64,
    /// A hash, which is never 0.
    #[serde(with = "postcard::fixint::le")]
    values: u32,
}

impl Print {
    /// That of a row which is known by its id alone.
    pub const ANY: Self = Self { time: 0, values: 0 };

    #[inline]
    pub fn of(event: &Event<'_>) -> Self {
        let row = event.record.row;
        let hash = row.missing().iter().map(|&index| index.into()).fold(row.mix_into(0), mix);
        Self { time: event.time.map_or(0, Time::unix_micros), values: (hash >> 32) as u32 | 1 }
    }
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) enum Outcome<L> {
    Awaited,
    Expired,
    /// A label of which model format 2 kept no record.
    Unrecorded,
    Labelled {
        label: L,
        /// When it became known, in seconds, or 0.
        since: i64,
        /// One more than its place among the labels that the learner has kept, or 0.
        place: u64,
    },
}

impl<L> Outcome<L> {
    pub fn labelled(label: L, time: Option<Time>) -> Self {
        Self::Labelled { label, since: time.map_or(0, seconds), place: 0 }
    }
}

pub(super) fn seconds(time: Time) -> i64 {
    time.unix_micros() / 1_000_000
}

#[derive(Serialize, Deserialize)]
#[serde(bound = "")]
pub(super) struct Entry<P: Predictor> {
    #[serde(with = "postcard::fixint::le")]
    pub key: u64,
    pub print: Print,
    /// The number of its row. These never fall from one entry to the next.
    pub row: u64,
    pub answer: P::Kept,
    pub outcome: Outcome<LabelOf<P>>,
}

impl<P: Predictor> Clone for Entry<P> {
    fn clone(&self) -> Self {
        Self { answer: self.answer.clone(), ..*self }
    }
}

impl<P: Predictor> Entry<P> {
    pub fn answer(&self) -> P::Answer {
        self.answer.clone().into()
    }

    fn hash_with_print(&self) -> u64 {
        hash_with_print(self.key, self.print)
    }
}

fn hash_with_print(key: u64, print: Print) -> u64 {
    mix(mix(key, print.time as u64), print.values.into()).rotate_left(32)
}

/// An entry's position counts those that have been forgotten, and wraps. The tables are indexes of
/// positions. They are not saved, so that the bytes never depend on a hash seed.
#[derive(Deserialize)]
#[serde(bound = "")]
pub(super) struct Ledger<P: Predictor> {
    entries: VecDeque<Entry<P>>,
    /// The time of the latest row that has been forgotten.
    pub horizon: Option<i64>,
    sampled: VecDeque<u64>,
    #[serde(skip)]
    first: u32,
    /// The latest entry of each id.
    #[serde(skip)]
    latest: HashTable<u32>,
    /// The others, by their prints too.
    #[serde(skip)]
    superseded: HashTable<u32>,
    #[serde(skip)]
    sampled_keys: HashSet<u64>,
}

impl<P: Predictor> Default for Ledger<P> {
    fn default() -> Self {
        let (entries, horizon, sampled, first, latest, superseded, sampled_keys) =
            Default::default();
        Self { entries, horizon, sampled, first, latest, superseded, sampled_keys }
    }
}

impl<P: Predictor> Ledger<P> {
    pub fn save(&self, out: &mut StateWriter) {
        out.write_large(&self.entries, |out, entries| out.write(entries));
        out.write(&(self.horizon, &self.sampled));
    }

    fn at(&self, position: u32) -> &Entry<P> {
        &self.entries[position.wrapping_sub(self.first) as usize]
    }

    /// The latest row with this id.
    #[inline]
    pub fn latest(&self, key: Key) -> Option<&Entry<P>> {
        let found = self.latest.find(key.short(), |&it| self.at(it).key == key.short());
        found.map(|&position| self.at(position))
    }

    /// An earlier row with this id and this print.
    pub fn superseded(&self, key: Key, print: Print) -> Option<&Entry<P>> {
        let is_it = |&it: &u32| (self.at(it).key, self.at(it).print) == (key.short(), print);
        self.superseded.find(hash_with_print(key.short(), print), is_it).map(|&it| self.at(it))
    }

    /// Whether this id is among the sample of forgotten ones.
    pub fn has_forgotten(&self, key: Key) -> bool {
        key.short().is_multiple_of(SAMPLING) && self.sampled_keys.contains(&key.short())
    }

    pub fn of_row(&mut self, row: u64) -> Option<&mut Entry<P>> {
        let rows_ago = usize::try_from(self.entries.back()?.row.checked_sub(row)?).ok()?;
        // It is there if every row since has had an id.
        let guess = (self.entries.len() - 1).checked_sub(rows_ago);
        let at = guess.filter(|&at| self.entries[at].row == row);
        let at = at.or_else(|| self.entries.binary_search_by_key(&row, |it| it.row).ok())?;
        self.entries.get_mut(at)
    }

    /// Records a row's label as kept by the learner, if its count of `kept` labels rose by one.
    #[inline]
    pub fn note_place(&mut self, row: u64, kept: Range<u64>) {
        if kept.end == kept.start + 1
            && let Some(Entry { outcome: Outcome::Labelled { place, .. }, .. }) = self.of_row(row)
        {
            *place = kept.end;
        }
    }

    pub fn expire(&mut self, row: u64) {
        self.of_row(row).into_iter().for_each(|entry| entry.outcome = Outcome::Expired);
    }

    pub fn push(&mut self, entry: Entry<P>) {
        if self.entries.len() >= REMEMBERED_IDS {
            self.forget_oldest();
        }
        if let Some(at) = self.entries.len().checked_sub(WHOLE_ANSWERS) {
            P::abridge(&mut self.entries[at].answer);
        }
        self.entries.push_back(entry);
        self.index(self.entries.len() - 1);
    }

    #[inline]
    fn index(&mut self, at: usize) {
        let Self { entries, first, latest, superseded, .. } = self;
        let entry = |position: &u32| &entries[position.wrapping_sub(*first) as usize];
        let (key, position) = (entries[at].key, first.wrapping_add(at as u32));
        let slot = latest.entry(key, |it| entry(it).key == key, |it| entry(it).key);
        let before = std::mem::replace(slot.or_insert(position).get_mut(), position);
        if before != position {
            let hash = |it: &u32| entry(it).hash_with_print();
            superseded.insert_unique(hash(&before), before, hash);
        }
    }

    fn forget_oldest(&mut self) {
        let Some(oldest) = self.entries.pop_front() else { return };
        let is_it = |&position: &u32| position == self.first;
        let indexed = self.latest.find_entry(oldest.key, is_it);
        let indexed =
            indexed.or_else(|_| self.superseded.find_entry(oldest.hash_with_print(), is_it));
        indexed.map(|entry| entry.remove()).ok();
        self.first = self.first.wrapping_add(1);
        // The next row's time bounds a stray one.
        let next = self.entries.front().map_or(0, |next| next.print.time);
        if oldest.print.time != 0 && next != 0 {
            self.horizon = self.horizon.max(Some(oldest.print.time.min(next)));
        }
        if oldest.key.is_multiple_of(SAMPLING) && self.sampled_keys.insert(oldest.key) {
            self.sampled.push_back(oldest.key);
            if self.sampled.len() > MOST_SAMPLED {
                self.sampled.pop_front().map(|key| self.sampled_keys.remove(&key));
            }
        }
    }

    /// Rebuilds the indexes of what has been restored, and says whether that was sound for a model
    /// of so many `rows`.
    pub fn reindex(&mut self, rows: u64) -> bool {
        self.latest = HashTable::with_capacity(self.entries.len());
        (0..self.entries.len()).for_each(|at| self.index(at));
        self.sampled_keys = self.sampled.iter().copied().collect();
        self.entries.iter().all(|entry| entry.row <= rows && P::is_sound(&entry.answer()))
    }
}
