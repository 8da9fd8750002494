//! What a reader has found so far.

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use stream_core::{Message, Task, message};

use crate::Schema;
use crate::error::{InputError, Result};

/// What a reader has found so far, for any thread to see. Nothing waits for input while it holds
/// one of these locks.
#[derive(Default)]
pub struct Status {
    pub(crate) schema: Mutex<Schema>,
    pub(crate) warnings: Mutex<Vec<Message>>,
    /// A copy of the schema's, to be had while it is being parsed into.
    pub(crate) class_names: Mutex<Arc<[String]>>,
    pub(crate) skipped_rows: AtomicU64,
    pub(crate) done: Arc<AtomicU64>,
    pub(crate) total: Option<u64>,
    pub(crate) is_sorted: bool,
    pub(crate) decisions: Vec<Message>,
}

pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Status {
    /// What was decided at the start, as short lines: format, task, label, classes, columns.
    pub fn decisions(&self) -> Vec<Message> {
        self.decisions.clone()
    }

    pub(crate) fn warn(&self, warnings: impl IntoIterator<Item = Message>) {
        lock(&self.warnings).extend(warnings);
    }

    /// Counts a bad row if such are `skipped`. Any other fault is returned, with the `options` that
    /// would skip it.
    pub(crate) fn skip_or_stop(
        &self,
        error: InputError,
        skipped: bool,
        options: &Message,
    ) -> Result<()> {
        const MAX_SHOWN: u64 = 5;
        if !(skipped && error.is_bad_row()) {
            return Err(error.offering_to_skip(options.clone()));
        }
        match self.skipped_rows.fetch_add(1, Ordering::Relaxed) {
            0..MAX_SHOWN => self.warn([message!("skipped {}", error)]),
            MAX_SHOWN => self.warn(["further bad rows are counted and not shown".into()]),
            _ => {}
        }
        Ok(())
    }

    /// Whether its rows are delivered in another order than they stand in.
    pub fn is_sorted(&self) -> bool {
        self.is_sorted
    }

    /// The warnings since the last call.
    pub fn take_warnings(&self) -> Vec<Message> {
        std::mem::take(&mut lock(&self.warnings))
    }

    /// How many bad rows have been passed over.
    pub fn skipped_rows(&self) -> u64 {
        self.skipped_rows.load(Ordering::Relaxed)
    }

    /// How much has been read, and of how much if that is known: stored bytes, or rows of Parquet.
    pub fn progress(&self) -> (u64, Option<u64>) {
        (self.done.load(Ordering::Relaxed), self.total)
    }

    /// The names of a multiclass task's classes, for at least the rows delivered so far.
    pub fn class_names(&self) -> Arc<[String]> {
        Arc::clone(&lock(&self.class_names))
    }

    /// What `read` makes of the schema, with no copy of it.
    pub fn with_schema<T>(&self, read: impl FnOnce(&Schema) -> T) -> T {
        read(&lock(&self.schema))
    }

    /// The task: that of the options or the known schema, else the inferred one, else binary.
    pub fn task(&self) -> Task {
        self.with_schema(Schema::task)
    }

    /// A copy of the schema, which covers at least the rows delivered so far.
    pub fn schema(&self) -> Schema {
        self.with_schema(Schema::clone)
    }
}
