//! Batches of rows from any input.

use std::io::Read;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use stream_core::{Arrival, Batch, Task};

use crate::context::Context;
use crate::error::{InputError, Result};
use crate::formats::{self, Opened, Rows, Stop};
use crate::returning_ids::ReturningIds;
use crate::source::Source;
use crate::{Input, Labels, ReadOptions, Schema, parts, task_choice};

/// What a reader has learned so far, for any thread to see. Nothing waits for input while it holds
/// one of these locks.
#[derive(Default)]
pub(crate) struct Status {
    schema: Mutex<Schema>,
    warnings: Mutex<Vec<String>>,
    /// A copy of the schema's, to be had while it is being parsed into.
    class_names: Mutex<Arc<[String]>>,
    skipped_rows: AtomicU64,
    done: Arc<AtomicU64>,
    total: Option<u64>,
    decisions: Vec<String>,
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Status {
    pub(crate) fn decisions(&self) -> Vec<String> {
        self.decisions.clone()
    }

    pub(crate) fn take_warnings(&self) -> Vec<String> {
        std::mem::take(&mut lock(&self.warnings))
    }

    pub(crate) fn skipped_rows(&self) -> u64 {
        self.skipped_rows.load(Ordering::Relaxed)
    }

    pub(crate) fn progress(&self) -> (u64, Option<u64>) {
        (self.done.load(Ordering::Relaxed), self.total)
    }

    pub(crate) fn class_names(&self) -> Arc<[String]> {
        Arc::clone(&lock(&self.class_names))
    }

    pub(crate) fn take_schema(&self) -> Schema {
        std::mem::take(&mut lock(&self.schema))
    }

    pub(crate) fn schema(&self) -> Schema {
        lock(&self.schema).clone()
    }
}

/// Reads rows in order, in memory that follows the number of features and never the input's length.
pub struct Reader {
    name: String,
    rows: Box<dyn Rows>,
    pub(crate) status: Arc<Status>,
    skip_bad_rows: bool,
    skip_options: String,
    arrival: Arrival,
    returning_ids: Option<ReturningIds>,
    /// The rows that opening read, in order to say which class is positive.
    first: Option<Batch>,
    /// Set once there are no more rows. An error waits here while the rows before it are delivered.
    outcome: Option<Result<()>>,
}

impl Reader {
    /// Opens a file, a folder of part files or a pipe, and decides how to read it, which on a pipe waits for the first row.
    /// `known` is the schema of the model that the rows are for, if it has seen any.
    pub fn open(input: &Input, options: &ReadOptions, known: Option<Schema>) -> Result<Self> {
        let name = input.to_string();
        if let Input::Path(path) = input
            && path.is_dir()
        {
            return Self::start_with(&name, options, known, |context, done| {
                parts::open(path, context, done)
            });
        }
        let source = Source::open(input).map_err(|error| error.in_input(&name))?;
        Self::start(source, &name, options, known)
    }

    /// Reads `bytes` as if they were a file called `name`.
    pub fn from_read(
        bytes: impl Read + Send + 'static,
        name: &str,
        options: &ReadOptions,
        known: Option<Schema>,
    ) -> Result<Self> {
        let source = Source { bytes: Box::new(bytes), is_pipe: false, file: None };
        Self::start(source, name, options, known)
    }

    /// As [`from_read`](Self::from_read), for bytes that arrive in their own time. Format and
    /// column kinds are decided from the rows that have arrived.
    pub fn from_pipe(
        bytes: impl Read + Send + 'static,
        name: &str,
        options: &ReadOptions,
        known: Option<Schema>,
    ) -> Result<Self> {
        let source = Source { bytes: Box::new(bytes), is_pipe: true, file: None };
        Self::start(source, name, options, known)
    }

    fn start(
        source: Source,
        name: &str,
        options: &ReadOptions,
        known: Option<Schema>,
    ) -> Result<Self> {
        Self::start_with(name, options, known, |context, done| {
            formats::open(source, name, context, done)
        })
    }

    fn start_with(
        name: &str,
        options: &ReadOptions,
        known: Option<Schema>,
        open: impl FnOnce(&mut Context<'_>, &Arc<AtomicU64>) -> Result<Opened>,
    ) -> Result<Self> {
        let (mut schema, mut warnings) = (known.unwrap_or_default(), Vec::new());
        let done = Arc::<AtomicU64>::default();
        let mut context = Context { options, schema: &mut schema, warnings: &mut warnings };
        let opened = context.schema.start_input(options).and_then(|()| open(&mut context, &done));
        let mut opened = opened.map_err(|error| error.in_input(name))?;
        let task = task_choice::choose(&mut *opened.rows, options, &mut schema, &mut warnings)
            .map_err(|error| error.in_input(name))?;
        let arrival = schema.arrival();
        let may_be_events = arrival != Arrival::ById && options.labels == Labels::Required;
        let mut reader = Self {
            name: name.to_owned(),
            rows: opened.rows,
            status: Arc::new(Status {
                schema: Mutex::new(schema),
                warnings: Mutex::new(warnings),
                done,
                total: opened.total,
                ..Status::default()
            }),
            skip_bad_rows: options.skip_bad_rows,
            skip_options: task.skip_options,
            arrival,
            returning_ids: may_be_events.then(ReturningIds::default),
            first: None,
            outcome: None,
        };
        let mut first = Batch::default();
        reader.parse_at_hand(&mut first);
        reader.first = Some(first).filter(|batch| !batch.is_empty());

        let has_labels = options.labels != Labels::None;
        let columns = lock(&reader.status.schema).describe_columns(has_labels);
        let task = has_labels.then(|| ("task".to_owned(), task.note));
        let lines = [("format".to_owned(), opened.format)].into_iter().chain(task).chain(columns);
        Arc::get_mut(&mut reader.status).expect("not shared yet").decisions =
            lines.map(|(heading, value)| format!("{heading}: {value}")).collect();
        Ok(reader)
    }

    /// Replaces the contents of `batch` with the next rows, and says whether there were any.
    ///
    /// It waits for input only while it has no row to give. The rows before a fault are delivered
    /// first, and the error comes with the next call.
    pub fn fill(&mut self, batch: &mut Batch) -> Result<bool> {
        batch.clear();
        if let Some(first) = self.first.take() {
            *batch = first;
        }
        while batch.is_empty() {
            if let Some(outcome) = &self.outcome {
                return outcome.clone().map(|()| false);
            }
            let was_usual = lock(&self.status.schema).labels.is_usual();
            self.parse_at_hand(batch);
            let schema = lock(&self.status.schema);
            if was_usual && !schema.labels.is_usual() {
                self.warn(format!("the positive class is {}", schema.labels.describe()));
            }
            drop(schema);
            if batch.is_empty()
                && self.outcome.is_none()
                && let Err(error) = self.rows.wait()
            {
                self.outcome = Some(Err(error.in_input(&self.name)));
            }
        }
        batch.set_arrival(self.arrival);
        if let Some(warning) = self.returning_ids.as_mut().and_then(|ids| ids.warning_for(batch)) {
            self.warn(warning);
        }
        Ok(true)
    }

    fn parse_at_hand(&mut self, batch: &mut Batch) {
        let mut schema = lock(&self.status.schema);
        loop {
            match self.rows.parse(&mut schema, batch) {
                Ok(Stop::Paused) => {}
                Ok(Stop::Ended) => {
                    lock(&self.status.warnings).extend(schema.labels.positive_never_met());
                    self.outcome = Some(Ok(()));
                }
                Err(error) if error.is_bad_row() && self.skip_bad_rows => {
                    self.skip(error);
                    continue;
                }
                Err(error) => {
                    let error = error.in_input(&self.name).offering_to_skip(&self.skip_options);
                    self.outcome = Some(Err(error));
                }
            }
            let mut names = lock(&self.status.class_names);
            if names.len() < schema.class_names().len() {
                *names = schema.class_names().map(str::to_owned).collect();
            }
            let warnings = std::iter::from_fn(|| self.rows.take_warning());
            lock(&self.status.warnings).extend(warnings.chain(schema.take_warnings()));
            return;
        }
    }

    fn skip(&self, error: InputError) {
        const MAX_SHOWN: u64 = 5;
        match self.status.skipped_rows.fetch_add(1, Ordering::Relaxed) {
            0..MAX_SHOWN => self.warn(format!("skipped {}", error.in_input(&self.name))),
            MAX_SHOWN => self.warn("further bad rows are counted and not shown".to_owned()),
            _ => {}
        }
    }

    fn warn(&self, warning: String) {
        lock(&self.status.warnings).push(warning);
    }

    /// What was decided at the start, as short lines: format, task, label, classes, columns.
    pub fn decisions(&self) -> Vec<String> {
        self.status.decisions()
    }

    /// The warnings since the last call.
    pub fn take_warnings(&self) -> Vec<String> {
        self.status.take_warnings()
    }

    /// How many bad rows have been passed over.
    pub fn skipped_rows(&self) -> u64 {
        self.status.skipped_rows()
    }

    /// How much has been read, and of how much if that is known: stored bytes, or rows of Parquet.
    pub fn progress(&self) -> (u64, Option<u64>) {
        self.status.progress()
    }

    /// What its labels are. Unless the options or the known schema say otherwise, it is binary.
    pub fn task(&self) -> Task {
        lock(&self.status.schema).task()
    }

    /// What `read` makes of the schema, with no copy of it.
    #[doc(hidden)]
    pub fn with_schema<T>(&self, read: impl FnOnce(&Schema) -> T) -> T {
        read(&lock(&self.status.schema))
    }

    /// A copy of the schema, which covers at least the rows delivered so far.
    pub fn schema(&self) -> Schema {
        self.status.schema()
    }
}
