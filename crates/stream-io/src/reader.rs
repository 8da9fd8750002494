//! Batches of rows from any input.

use std::io::Read;
use std::ops::Deref;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex};

use stream_core::{Arrival, Batch, Message, message};

use crate::context::Context;
use crate::error::{InputError, Result};
use crate::formats::{self, Opened, Rows, Stop};
use crate::partition::Partition;
use crate::returning_ids::ReturningIds;
use crate::source::Source;
use crate::status::{Status, lock};
use crate::{Input, Labels, ReadOptions, Schema, parts, task_choice};

/// Reads rows in order, in memory that follows the number of features and never the input's length.
/// It dereferences to its [`Status`].
pub struct Reader {
    name: String,
    rows: Box<dyn Rows>,
    pub(crate) status: Arc<Status>,
    skip_bad_rows: bool,
    skip_options: Message,
    arrival: Arrival,
    returning_ids: Option<ReturningIds>,
    /// The rows that opening read, in order to say which class is positive.
    first: Option<Batch>,
    /// Set once there are no more rows. An error waits here while the rows before it are delivered.
    outcome: Option<Result<()>>,
}

impl Reader {
    /// Opens a file, a folder of part files or a pipe, and decides how to read it, which on a pipe
    /// waits for the first row. `known` is the schema of the rows' model, if that has seen any.
    pub fn open(input: &Input, options: &ReadOptions, known: Option<Schema>) -> Result<Self> {
        let name = input.to_string();
        Self::start(&name, options, known, |context, done| match input {
            Input::Path(path) if path.is_dir() => parts::open(path, context, done),
            Input::Path(path) => {
                let (folder, files) = (path.parent().unwrap_or(path), std::slice::from_ref(path));
                let partition = Partition::new(folder, files, options, context.schema);
                context.partition = partition.of_file(path);
                formats::open(Source::open(input)?, &name, context, done)
            }
            Input::Stdin => formats::open(Source::open(input)?, &name, context, done),
        })
    }

    /// Reads `bytes` as if they were a file called `name`.
    pub fn from_read(
        bytes: impl Read + Send + 'static,
        name: &str,
        options: &ReadOptions,
        known: Option<Schema>,
    ) -> Result<Self> {
        let source = Source { bytes: Box::new(bytes), is_pipe: false, file: None };
        Self::start(name, options, known, |context, done| {
            formats::open(source, name, context, done)
        })
    }

    fn start(
        name: &str,
        options: &ReadOptions,
        known: Option<Schema>,
        open: impl FnOnce(&mut Context<'_>, &Arc<AtomicU64>) -> Result<Opened>,
    ) -> Result<Self> {
        let (mut schema, done) = (known.unwrap_or_default(), Arc::default());
        let mut context = Context { options, schema: &mut schema, partition: Partition::default() };
        let opened = context.schema.start_input(options).and_then(|()| open(&mut context, &done));
        let mut opened = opened.map_err(|error| error.in_input(name))?;
        let task = task_choice::choose(&mut *opened.rows, options, &mut schema)
            .map_err(|error| error.in_input(name))?;
        let arrival = schema.arrival();
        let may_be_events = arrival != Arrival::ById && options.labels == Labels::Required;
        let mut reader = Self {
            name: name.to_owned(),
            rows: opened.rows,
            status: Arc::new(Status {
                warnings: Mutex::new(schema.take_warnings()),
                schema: Mutex::new(schema),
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
        let task = has_labels.then_some(("task", task.note));
        let lines = [("format", opened.format.into())].into_iter().chain(task).chain(columns);
        Arc::get_mut(&mut reader.status).expect("not shared yet").decisions =
            lines.map(|(heading, value)| message!("{}: {}", heading, value)).collect();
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
            if was_usual {
                self.warn(self.with_schema(|schema| schema.labels.warning_if_unusual()));
            }
            if batch.is_empty()
                && self.outcome.is_none()
                && let Err(error) = self.rows.wait()
            {
                self.outcome = Some(Err(error.in_input(&self.name)));
            }
        }
        batch.set_arrival(self.arrival);
        let warning = self.returning_ids.as_mut().and_then(|ids| ids.warning_for(batch));
        self.warn(warning);
        Ok(true)
    }

    fn parse_at_hand(&mut self, batch: &mut Batch) {
        let mut schema = lock(&self.status.schema);
        loop {
            match self.rows.parse(&mut schema, batch) {
                Ok(Stop::Paused) => {}
                Ok(Stop::Ended) => {
                    self.status.warn(schema.labels.positive_never_met());
                    self.outcome = Some(Ok(()));
                }
                Err(error) if error.is_bad_row() && self.skip_bad_rows => {
                    self.skip(error);
                    continue;
                }
                Err(error) => {
                    let error =
                        error.in_input(&self.name).offering_to_skip(self.skip_options.clone());
                    self.outcome = Some(Err(error));
                }
            }
            let mut names = lock(&self.status.class_names);
            if names.len() < schema.class_names().len() {
                *names = schema.class_names().map(str::to_owned).collect();
            }
            self.status.warn(schema.take_warnings());
            return;
        }
    }

    fn skip(&self, error: InputError) {
        const MAX_SHOWN: u64 = 5;
        match self.status.skipped_rows.fetch_add(1, Ordering::Relaxed) {
            0..MAX_SHOWN => self.warn([message!("skipped {}", error.in_input(&self.name))]),
            MAX_SHOWN => self.warn(["further bad rows are counted and not shown".into()]),
            _ => {}
        }
    }
}

impl Deref for Reader {
    type Target = Status;

    fn deref(&self) -> &Status {
        &self.status
    }
}
