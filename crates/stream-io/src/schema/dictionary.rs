//! The dense index of each feature.

use std::hash::BuildHasher;

use foldhash::fast::RandomState;
use hashbrown::HashTable;
use stream_core::prefetch::{CACHED_BYTES, prefetch};
use stream_core::{Batch, message};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::error::{InputError, Result, utf8};
use crate::number;
use crate::options::MAX_FEATURES;

pub(super) const HASH_BITS: std::ops::RangeInclusive<u8> = 1..=30;
/// In a [`Key::Category`], this byte tells a derived feature's suffix from a category.
pub(super) const SUFFIX_MARK: u8 = 1;

/// What a feature is called.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Key<'a> {
    /// A LIBSVM index, a name that spells one, or a hash bucket.
    Number(u64),
    Name(&'a [u8]),
    /// A value of the column at this position in the schema.
    Category(u32, &'a [u8]),
}

impl<'a> Key<'a> {
    #[inline]
    pub(crate) fn named(name: &'a [u8]) -> Self {
        number::index(name).map_or(Self::Name(name), Self::Number)
    }

    /// The key's bucket. A category takes the name of its column, so that column order plays no
    /// part. Saved models depend on this function.
    pub(super) fn bucket(self, column_name: &str, bits: u8) -> Key<'static> {
        let hash = match self {
            Self::Number(number) => xxh3_64_with_seed(&number.to_le_bytes(), 0),
            Self::Name(name) => xxh3_64_with_seed(name, 1),
            Self::Category(_, value) => {
                xxh3_64_with_seed(value, xxh3_64_with_seed(column_name.as_bytes(), 2))
            }
        };
        Key::Number(hash >> (64 - bits))
    }
}

/// Keys by index. A word is a number, or with `SPELLED` set, an offset into `spellings`.
#[derive(Clone, Debug, Default)]
struct Keys {
    words: Vec<u64>,
    /// For each spelled key: its column or `NO_COLUMN`, its length, its text.
    spellings: Vec<u8>,
}

const SPELLED: u64 = 1 << 63;
const NO_COLUMN: u32 = u32::MAX;

impl Keys {
    #[inline(always)]
    fn get(&self, index: u32) -> Key<'_> {
        let word = self.words[index as usize];
        if word & SPELLED == 0 {
            return Key::Number(word);
        }
        let entry = &self.spellings[(word ^ SPELLED) as usize..];
        let field = |at: usize| u32::from_le_bytes(*entry[at..].first_chunk().expect("a header"));
        let text = &entry[8..8 + field(4) as usize];
        if field(0) == NO_COLUMN { Key::Name(text) } else { Key::Category(field(0), text) }
    }

    fn push(&mut self, key: Key<'_>) -> Result<()> {
        self.words.try_reserve(1).map_err(|_| out_of_memory())?;
        let (column, text) = match key {
            Key::Number(number) => {
                self.words.push(number);
                return Ok(());
            }
            Key::Name(text) => (NO_COLUMN, text),
            Key::Category(column, text) => (column, text),
        };
        let length = u32::try_from(utf8(text)?.len()).map_err(|_| out_of_memory())?;
        self.spellings.try_reserve(8 + text.len()).map_err(|_| out_of_memory())?;
        self.words.push(self.spellings.len() as u64 | SPELLED);
        for part in [&column.to_le_bytes(), &length.to_le_bytes(), text] {
            self.spellings.extend_from_slice(part);
        }
        Ok(())
    }

    fn pop(&mut self) {
        if let Some(word) = self.words.pop().filter(|word| word & SPELLED != 0) {
            self.spellings.truncate((word ^ SPELLED) as usize);
        }
    }
}

fn out_of_memory() -> InputError {
    InputError::new(message!(
        "there is no memory for more features; bound their number with {--hash-bits 22}"
    ))
}

/// Gives each key the next index when it is first seen.
#[derive(Clone, Debug)]
pub(crate) struct Dictionary {
    keys: Keys,
    /// One more than the index of each small number, or 0. It spares ordinary LIBSVM indices any
    /// hashing, and grows with the count of features rather than with the largest.
    direct: Vec<u32>,
    /// The index of every key that was not given a place in `direct`.
    hashed: HashTable<u32>,
    hasher: RandomState,
    limit: usize,
}

impl Default for Dictionary {
    fn default() -> Self {
        Self {
            keys: Keys::default(),
            direct: Vec::new(),
            hashed: HashTable::new(),
            hasher: RandomState::default(),
            limit: MAX_FEATURES,
        }
    }
}

impl Dictionary {
    #[inline]
    pub(crate) fn len(&self) -> usize {
        self.keys.words.len()
    }

    pub(super) fn set_limit(&mut self, limit: usize) {
        self.limit = limit.min(u32::MAX as usize - 1);
    }

    pub(super) fn limit(&self) -> usize {
        self.limit
    }

    pub(super) fn key(&self, index: u32) -> Option<Key<'_>> {
        ((index as usize) < self.len()).then(|| self.keys.get(index))
    }

    #[inline(always)]
    fn find_direct(&self, number: u64) -> Option<u32> {
        self.direct.get(usize::try_from(number).ok()?)?.checked_sub(1)
    }

    #[inline(always)]
    pub(crate) fn prefetch_number(&self, number: u64) {
        if size_of_val(&self.direct[..]) > CACHED_BYTES {
            prefetch(&self.direct, number as usize);
        }
    }

    #[inline]
    pub(crate) fn find(&self, key: Key<'_>) -> Option<u32> {
        if let Key::Number(number) = key
            && let Some(index) = self.find_direct(number)
        {
            return Some(index);
        }
        self.hashed.find(self.hasher.hash_one(key), |&index| self.keys.get(index) == key).copied()
    }

    #[inline(always)]
    pub(crate) fn intern_number(&mut self, number: u64) -> Result<u32> {
        match self.find_direct(number) {
            Some(index) => Ok(index),
            None => self.intern(Key::Number(number)),
        }
    }

    /// Adds numbered features, whose values are finite and not zero, to the open row.
    #[inline(always)]
    pub(crate) fn intern_numbers(&mut self, pairs: &[(u64, f64)], batch: &mut Batch) -> Result<()> {
        const UNKNOWN: u32 = u32::MAX;
        let direct = &self.direct[..];
        let known = move |&(number, value): &(u64, f64)| {
            let place = usize::try_from(number).ok().and_then(|number| direct.get(number));
            (place.map_or(UNKNOWN, |place| place.wrapping_sub(1)), value)
        };
        let added = batch.extend_numbers(pairs.iter().map(known));
        for (feature, &(number, _)) in added.iter_mut().zip(pairs) {
            if feature.index() == UNKNOWN {
                feature.set_index(self.intern(Key::Number(number))?);
            }
        }
        Ok(())
    }

    #[inline(never)]
    pub(crate) fn intern(&mut self, key: Key<'_>) -> Result<u32> {
        self.find(key).map_or_else(|| self.add(key), Ok)
    }

    fn add(&mut self, key: Key<'_>) -> Result<u32> {
        if self.len() >= self.limit {
            return Err(InputError::new(message!(
                "there are more than {} distinct features; [raise {--max-features}, or ]start a \
                 new model with columns of identifiers in {--drop}, or with {--hash-bits}",
                self.limit
            )));
        }
        self.add_past_limit(key)
    }

    /// Adds a key that is new, for a caller that bounds their number.
    pub(super) fn add_past_limit(&mut self, key: Key<'_>) -> Result<u32> {
        let index = self.len() as u32;
        let direct_bound = (8 * u64::from(index)).max(1 << 22);
        if let Key::Number(number) = key
            && number < direct_bound
        {
            let number = number as usize;
            if let Some(lacking) = (number + 1).checked_sub(self.direct.len()) {
                self.direct.try_reserve(lacking).map_err(|_| out_of_memory())?;
                self.direct.resize(number + 1, 0);
            }
            self.keys.push(key)?;
            self.direct[number] = index + 1;
        } else {
            let Self { keys, hashed, hasher, .. } = self;
            let reserved = hashed.try_reserve(1, |&index| hasher.hash_one(keys.get(index)));
            reserved.map_err(|_| out_of_memory())?;
            keys.push(key)?;
            let rehash = |&index: &u32| hasher.hash_one(keys.get(index));
            hashed.insert_unique(hasher.hash_one(key), index, rehash);
        }
        Ok(index)
    }

    /// Forgets all but the first `len` features.
    pub(super) fn truncate(&mut self, len: usize) {
        for index in (len as u32..self.len() as u32).rev() {
            let key = self.keys.get(index);
            let entry = self.hashed.find_entry(self.hasher.hash_one(key), |&found| found == index);
            if let Ok(entry) = entry {
                entry.remove();
            } else if let Key::Number(number) = key {
                self.direct[number as usize] = 0;
            }
            self.keys.pop();
        }
    }
}
