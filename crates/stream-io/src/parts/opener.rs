//! Opens the parts of a folder, to read them or only to see what they hold.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use stream_core::Batch;

use crate::context::Context;
use crate::error::Result;
use crate::formats::{self, Opened, Stop};
use crate::partition::Partition;
use crate::source::Source;
use crate::{Input, Labels, ReadOptions, Schema};

/// So many rows settle the kinds of columns, and so many parts are searched for them.
const ENOUGH_ROWS: usize = 128;
const MOST_SEARCHED: usize = 32;
const LARGEST_EMPTY_PART: u64 = 64 << 10;

pub(super) struct Opener {
    pub(super) options: ReadOptions,
    pub(super) partition: Partition,
}

impl Opener {
    pub(super) fn open(&self, path: &Path, schema: &mut Schema) -> Result<Opened> {
        let (name, partition) = (path.display().to_string(), self.partition.of_file(path));
        let mut context = Context { options: &self.options, schema, partition };
        Source::open(&Input::Path(path.to_owned()))
            .and_then(|source| formats::open(source, &name, &mut context, &Arc::default()))
            .map_err(|error| error.in_input(&name))
    }

    /// The position of the part from which a new model takes its columns: the first, unless a later
    /// one with the same columns has far more rows to judge them by.
    pub(super) fn deciding_part(&self, files: &[PathBuf], schema: &Schema) -> usize {
        let (mut deciding, mut most, mut columns, mut searched) = (0, 0, None, 0);
        for (at, file) in files.iter().enumerate() {
            let mut trial = schema.clone();
            let Ok(rows @ 1..) = self.count_first_rows(file, &mut trial) else { continue };
            let names: Vec<String> = trial.column_names().map(str::to_owned).collect();
            if *columns.get_or_insert_with(|| names.clone()) == names && rows > 2 * most {
                (deciding, most) = (at, rows);
            }
            searched += 1;
            if 2 * most >= ENOUGH_ROWS || searched == MOST_SEARCHED {
                break;
            }
        }
        deciding
    }

    /// Whether a part has no rows, whatever its columns are.
    pub(super) fn is_empty(&self, path: &Path) -> bool {
        let ReadOptions { format, header, .. } = self.options;
        let options = ReadOptions { format, header, labels: Labels::None, ..Default::default() };
        let plain = Self { options, partition: Partition::default() };
        path.metadata().is_ok_and(|file| file.len() <= LARGEST_EMPTY_PART)
            && matches!(plain.count_first_rows(path, &mut Schema::default()), Ok(0))
    }

    /// Counts up to [`ENOUGH_ROWS`], bad rows included.
    fn count_first_rows(&self, path: &Path, schema: &mut Schema) -> Result<usize> {
        let mut rows = self.open(path, schema)?.rows;
        let (mut count, mut batch) = (0, Batch::default());
        while count < ENOUGH_ROWS {
            batch.clear();
            let stop = rows.parse(schema, &mut batch);
            count += batch.len();
            match stop {
                Ok(Stop::Ended) => break,
                Ok(Stop::Paused) if batch.is_empty() => rows.wait()?,
                Ok(Stop::Paused) => {}
                Err(_) => count += 1,
            }
        }
        Ok(count.min(ENOUGH_ROWS))
    }
}
