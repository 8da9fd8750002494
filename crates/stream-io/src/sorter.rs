//! Sorting more records than fit in memory.

use std::borrow::Cow;
use std::convert::Infallible;
use std::fs::File;
use std::io;

use grenad::{MergeFunction, MergerIter, SortAlgorithm};

use crate::error::{InputError, Result};

/// So much is sorted in memory at a time. The rest is in temporary files that have no names.
const CHUNK_BYTES: usize = 64 << 20;
/// With more chunks than this, they are merged into one.
const MOST_CHUNKS: usize = 200;

/// No two keys are equal, so there is nothing to merge.
struct Distinct;

impl MergeFunction for Distinct {
    type Error = Infallible;

    fn merge<'a>(&self, _: &[u8], values: &[Cow<'a, [u8]>]) -> Result<Cow<'a, [u8]>, Infallible> {
        Ok(values[0].clone())
    }
}

fn failure(error: grenad::Error) -> InputError {
    let cause = if let grenad::Error::Io(cause) = error { cause } else { io::Error::other(error) };
    let folder = std::env::temp_dir();
    InputError::io(&format!("cannot sort in {}, which TMPDIR sets", folder.display()), &cause)
}

/// Takes records under distinct keys.
pub struct Sorter(grenad::Sorter<Distinct>);

impl Default for Sorter {
    fn default() -> Self {
        let mut builder = grenad::Sorter::builder(Distinct);
        builder.dump_threshold(CHUNK_BYTES).max_nb_chunks(MOST_CHUNKS).block_size(64 << 10);
        builder.sort_algorithm(SortAlgorithm::Unstable);
        Self(builder.build())
    }
}

impl Sorter {
    /// Adds a record.
    pub fn push(&mut self, key: &[u8], record: &[u8]) -> Result<()> {
        self.0.insert(key, record).map_err(failure)
    }

    /// The records, in the order of their keys' bytes.
    pub fn finish(self) -> Result<Sorted> {
        self.0.into_stream_merger_iter().map(Sorted).map_err(failure)
    }
}

/// The records of a [`Sorter`].
pub struct Sorted(MergerIter<File, Distinct>);

impl Sorted {
    /// The next record, if there is one.
    pub fn next_record(&mut self) -> Result<Option<&[u8]>> {
        Ok(self.0.next().map_err(failure)?.map(|(_, record)| record))
    }
}
