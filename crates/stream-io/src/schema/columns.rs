//! Named columns.

use std::hash::BuildHasher;

use foldhash::fast::RandomState;
use hashbrown::HashTable;

use crate::date_name::DateName;
use crate::kind::Kind;
use crate::number;
use crate::survey::Survey;
use crate::zone::Zone;

#[derive(Clone, Debug)]
pub(crate) struct Column {
    pub(crate) name: String,
    pub(crate) kind: Kind,
    /// Its place within a row.
    pub(crate) rank: u64,
    /// The index of a numeric column's feature, once it has been looked up.
    pub(crate) index: Option<u32>,
    /// What rows call a categorical column: they are numbered as each first shows a category.
    pub(crate) group: Option<u32>,
    /// Set while its kind rests on few values.
    pub(crate) guess: Option<Box<Guess>>,
    /// The order of day and month that a column of dates has shown.
    pub(crate) date_order: Option<String>,
    pub(crate) date_name: DateName,
    /// Set once a column of times has had one with an offset from UTC.
    pub(crate) zone: Option<Box<Zone>>,
}

/// What had been inferred of the column at `at`, before a row bore on it.
#[derive(Clone, Debug)]
pub(super) struct Inferred {
    pub(super) at: usize,
    pub(super) kind: Kind,
    pub(super) guess: Option<Box<Guess>>,
    pub(super) zone: Option<Box<Zone>>,
}

/// What is known of a column whose kind is still open to review.
#[derive(Clone, Debug, Default)]
pub(crate) struct Guess {
    pub(super) survey: Survey,
    /// The size of the sample that it came from. No review of fewer values overrules that.
    pub(super) sampled: usize,
}

/// The rank of a feature whose name is `number`. These follow the named columns in ascending
/// order, so that a table, a dictionary and a LIBSVM line give the same row.
#[inline]
pub(crate) fn rank_of_number(number: u64) -> u64 {
    (1 << 32) + number
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Columns {
    list: Vec<Column>,
    by_name: HashTable<u32>,
    hasher: RandomState,
}

impl Columns {
    #[inline]
    pub(crate) fn position(&self, name: &[u8]) -> Option<usize> {
        let is_named = |&at: &u32| self.list[at as usize].name.as_bytes() == name;
        self.by_name.find(self.hasher.hash_one(name), is_named).map(|&at| at as usize)
    }

    pub(crate) fn of_kind(&self, kind: Kind) -> impl Iterator<Item = &str> {
        self.list.iter().filter(move |column| column.kind == kind).map(|column| &*column.name)
    }

    /// Adds a column whose name is new, and returns its position.
    pub(crate) fn add(&mut self, name: &str, kind: Kind) -> usize {
        let Self { list, by_name, hasher } = self;
        let at = list.len();
        let rank = number::index(name.as_bytes()).map_or(at as u64, rank_of_number);
        let (name, date_name) = (name.to_owned(), DateName::of(name));
        list.push(Column {
            name,
            kind,
            rank,
            index: None,
            group: None,
            guess: None,
            date_order: None,
            date_name,
            zone: None,
        });
        let hash = |&at: &u32| hasher.hash_one(list[at as usize].name.as_bytes());
        by_name.insert_unique(hash(&(at as u32)), at as u32, hash);
        at
    }

    pub(super) fn truncate(&mut self, len: usize) {
        for (at, column) in (len as u32..).zip(self.list.drain(len..)) {
            let hash = self.hasher.hash_one(column.name.as_bytes());
            if let Ok(entry) = self.by_name.find_entry(hash, |&found| found == at) {
                entry.remove();
            }
        }
    }
}

impl std::ops::Deref for Columns {
    type Target = [Column];

    #[inline]
    fn deref(&self) -> &[Column] {
        &self.list
    }
}

impl std::ops::DerefMut for Columns {
    #[inline]
    fn deref_mut(&mut self) -> &mut [Column] {
        &mut self.list
    }
}
