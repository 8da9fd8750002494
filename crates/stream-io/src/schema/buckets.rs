//! The bound on a model's features, whatever the vocabulary or the number of customers.

use std::io::Write;

use xxhash_rust::xxh3::xxh3_64;

use super::Schema;
use super::dictionary::{Key, SUFFIX_MARK};
use crate::error::Result;

/// Once a model has this many features, new ones share so many buckets for each column.
const MAX_NAMED: usize = 1 << 19;
const BUCKETS: u64 = 1 << 18;

impl Schema {
    /// The index of a column's category or derived feature, and a tag that mostly tells it from the
    /// others in its bucket.
    #[inline]
    pub(super) fn intern_or_share(&mut self, column: u32, text: &[u8]) -> Result<(u32, u8)> {
        let key = Key::Category(column, text);
        if self.feature_count() < MAX_NAMED || self.hash_bits.is_some() {
            return Ok((self.intern(key)?, 0));
        }
        if let Some(index) = self.find(key) {
            return Ok((index, 0));
        }
        let (hash, mut bucket) = (xxh3_64(text), std::io::Cursor::new([SUFFIX_MARK; 16]));
        bucket.set_position(1);
        write!(bucket, ":#{}", hash % BUCKETS).expect("a bucket's name is short");
        let bucket = &bucket.get_ref()[..bucket.position() as usize];
        Ok((self.intern(Key::Category(column, bucket))?, (hash >> 56) as u8))
    }
}
