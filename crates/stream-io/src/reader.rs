//! Batches of rows from any input.

use std::io::Read;
use std::ops::Deref;
use std::sync::atomic::AtomicU64;
use std::sync::{Arc, Mutex};

use stream_core::{Arrival, Batch, Message, message};

use crate::context::Context;
use crate::error::Result;
use crate::formats::{self, Opened, Rows, Stop};
use crate::opening::{self, Ready};
use crate::partition::Partition;
use crate::source::Source;
use crate::status::{Status, lock};
use crate::{Input, Labels, ReadOptions, Schema};

/// Reads rows in order, in memory that follows the number of features and never the input's length.
/// It dereferences to its [`Status`].
pub struct Reader {
    name: String,
    rows: Box<dyn Rows>,
    pub(crate) status: Arc<Status>,
    skip_bad_rows: bool,
    skip_options: Message,
    arrival: Arrival,
    /// How many events are still to be delivered, if they are known to be in time order.
    events_left: Option<u64>,
    /// The rows that opening read, in order to say which class is positive.
    first: Option<Batch>,
    /// Set once there are no more rows. An error waits here while the rows before it are delivered.
    outcome: Option<Result<()>>,
}

impl Reader {
    /// Opens a file, a folder of part files or a pipe, and decides how to read it, which on a pipe
    /// waits for the first row. `known` is the schema of the rows' model, if that has seen any.
    ///
    /// A file that has a named clock is first read for its order, and sorted
    /// on disk if it is not in time order. So is any input that has a table of outcomes.
    pub fn open(input: &Input, options: &ReadOptions, known: Option<Schema>) -> Result<Self> {
        let origin = (&*input.to_string(), input.is_stored().then_some(input));
        Self::start(origin, options, known, |schema, done| {
            opening::open(input, options, schema, done)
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
        Self::start((name, None), options, known, |schema, done| {
            let context = &mut Context { options, schema, partition: Partition::default() };
            formats::open(source, name, context, done)
        })
    }

    fn start(
        (name, stored): (&str, Option<&Input>),
        options: &ReadOptions,
        known: Option<Schema>,
        open: impl FnOnce(&mut Schema, &Arc<AtomicU64>) -> Result<Opened>,
    ) -> Result<Self> {
        let (mut schema, mut status) = (known.unwrap_or_default(), Status::default());
        let opened = schema.start_input(options).and_then(|()| open(&mut schema, &status.done));
        let opened = opened.map_err(|error| error.in_input(name))?;
        let Ready { opened, task, events, order } =
            opening::prepare(opened, (name, stored), options, &mut schema, &mut status)?;
        status.warn(schema.take_warnings());
        let mut reader = Self {
            name: name.to_owned(),
            rows: opened.rows,
            skip_bad_rows: options.skip_bad_rows,
            skip_options: task.skip_options,
            arrival: schema.arrival(),
            events_left: events,
            status: Arc::new(Status {
                schema: Mutex::new(schema),
                total: opened.total,
                is_sorted: order.is_some(),
                ..status
            }),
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
        let lines = lines.chain(order.map(|order| ("order", order)));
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
        if let Some(left) = &mut self.events_left {
            *left = left.saturating_sub(batch.len() as u64);
            batch.set_followers(*left);
        }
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
                Err(error) => {
                    let error = error.in_input(&self.name);
                    match self.status.skip_or_stop(error, self.skip_bad_rows, &self.skip_options) {
                        Ok(()) => continue,
                        stop => self.outcome = Some(stop),
                    }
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
}

impl Deref for Reader {
    type Target = Status;

    fn deref(&self) -> &Status {
        &self.status
    }
}
