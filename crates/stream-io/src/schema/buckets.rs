//! The bound on a model's features, whatever the vocabulary or the number of customers.

use std::io::Write;

use xxhash_rust::xxh3::xxh3_64;

use super::Schema;
use super::dictionary::{Key, SUFFIX_MARK};
use crate::error::Result;

/// Once a model has this many features, new ones share buckets.
const MAX_NAMED: usize = 1 << 19;
/// A column's number of buckets, and the number of all buckets up to which it gets new ones of those.
/// Past that it keeps the ones it has, and its other values go on to the next, coarser set. So no
/// value ever changes its bucket, and many columns take little more room than two.
const TIERS: [(u64, usize); 4] =
    [(1 << 18, 1 << 19), (1 << 12, 5 << 17), (1 << 6, 6 << 17), (1, usize::MAX)];

impl Schema {
    #[inline]
    fn most_named(&self) -> usize {
        if self.names_all_categories { self.dictionary.limit() } else { MAX_NAMED }
    }

    /// Whether a new category or name would get a bucket.
    #[inline]
    pub(crate) fn shares_buckets(&self) -> bool {
        self.feature_count() >= self.most_named() && self.hash_bits.is_none()
    }

    /// The index of a feature, and a tag that mostly tells it from the others in its bucket. A
    /// numbered feature never shares one.
    #[inline]
    pub(crate) fn intern_or_share(&mut self, key: Key<'_>) -> Result<(u32, u8)> {
        self.intern_within(self.most_named(), key)
    }

    /// The same for a derived feature, which has the usual bound in earlier models too.
    #[inline]
    pub(super) fn intern_derived(&mut self, key: Key<'_>) -> Result<u32> {
        self.intern_within(MAX_NAMED, key).map(|(index, _)| index)
    }

    #[inline]
    fn intern_within(&mut self, most_named: usize, key: Key<'_>) -> Result<(u32, u8)> {
        let made =
            self.feature_count().checked_sub(most_named).filter(|_| self.hash_bits.is_none());
        let (made, column, text) = match (made, key) {
            (Some(made), Key::Category(column, text)) => (made, Some(column), text),
            (Some(made), Key::Name(text)) => (made, None, text),
            _ => return Ok((self.intern(key)?, 0)),
        };
        self.find(key).map_or_else(|| self.share(made, column, xxh3_64(text)), |at| Ok((at, 0)))
    }

    /// The bucket of a `hash`, in a model that has `made` so many.
    fn share(&mut self, made: usize, column: Option<u32>, hash: u64) -> Result<(u32, u8)> {
        for (buckets, room) in TIERS {
            let mut name = std::io::Cursor::new([SUFFIX_MARK; 16]);
            name.set_position(1);
            write!(name, ":#{}", hash % buckets).expect("a bucket's name is short");
            let name = &name.get_ref()[..name.position() as usize];
            let key = column.map_or(Key::Name(&name[2..]), |at| Key::Category(at, name));
            let index = match self.find(key) {
                Some(index) => index,
                None if made < room => self.dictionary.add_past_limit(key)?,
                None => continue,
            };
            return Ok((index, (hash >> 56) as u8));
        }
        unreachable!("the last tier always has room")
    }
}
