//! Named columns and what each is for.

use std::hash::BuildHasher;

use foldhash::fast::RandomState;
use hashbrown::HashTable;

use super::guess::Guess;
use crate::number;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    Numeric,
    Categorical,
    /// Empty so far: its first value will decide.
    Undecided,
    Label,
    Weight,
    Id,
    Dropped,
    Date,
    /// The clock.
    Time,
    LabelTime,
    /// An id by which labels are joined to their rows.
    JoinId,
    /// Dates whose hour, weekday and month are features.
    Calendar,
    /// Its words are features.
    Text,
    /// The clock, though nobody named it, so that it can be absent or unreadable and do no harm.
    FoundClock,
    /// Numbers, found after words that had been taken for categories. Its words are missing values.
    MostlyNumeric,
}

impl Kind {
    /// Whether a table must have it for its model to work.
    pub(crate) fn is_feature(self) -> bool {
        self.is_plain_feature() || matches!(self, Self::Text | Self::Calendar)
    }

    /// Whether a cell gives at most one feature.
    pub(crate) fn is_plain_feature(self) -> bool {
        matches!(self, Self::Numeric | Self::MostlyNumeric | Self::Categorical | Self::Undecided)
    }

    pub(crate) fn is_clock(self) -> bool {
        matches!(self, Self::Time | Self::FoundClock)
    }

    pub(crate) fn has_derived_features(self) -> bool {
        self.is_clock() || matches!(self, Self::Text | Self::Calendar)
    }

    /// The option that gives a column this kind, if only one column can have it.
    pub(crate) fn sole_option(self) -> Option<&'static str> {
        match self {
            Self::Label => Some("--label"),
            Self::Weight => Some("--weight"),
            Self::Id | Self::JoinId => Some("--id"),
            Self::Time => Some("--time"),
            Self::LabelTime => Some("--label-time"),
            _ => None,
        }
    }
}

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
    /// The order of day and month that a calendar column has shown.
    pub(crate) date_order: Option<String>,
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
        let name = name.to_owned();
        list.push(Column {
            name,
            kind,
            rank,
            index: None,
            group: None,
            guess: None,
            date_order: None,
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
