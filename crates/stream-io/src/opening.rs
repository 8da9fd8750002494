//! Opens an input with its table of outcomes, and decides in what order its rows are read.

use std::sync::Arc;
use std::sync::atomic::AtomicU64;

use stream_core::{Message, message};

use crate::context::Context;
use crate::error::{InputError, Result};
use crate::formats::{self, Opened};
use crate::ordering::{self, Named, count_if_in_order};
use crate::partition::Partition;
use crate::raw_rows::Taking;
use crate::source::Source;
use crate::status::Status;
use crate::task_choice::{self, TaskChoice};
use crate::{Format, Input, ReadOptions, Schema, parts};

pub(crate) fn open(
    input: &Input,
    options: &ReadOptions,
    schema: &mut Schema,
    done: &Arc<AtomicU64>,
) -> Result<Opened> {
    let name = input.to_string();
    let context = &mut Context { options, schema, partition: Partition::default() };
    let opened = match input {
        Input::Frame(frame) => formats::frame::open(frame, context),
        Input::Path(path) if path.is_dir() => parts::open(path, context, done),
        _ => Source::open(input).and_then(|source| {
            if let Input::Path(path) = input {
                let (folder, files) = (path.parent().unwrap_or(path), std::slice::from_ref(path));
                context.partition =
                    Partition::new(folder, files, options, context.schema).of_file(path);
            }
            formats::open(source, &name, context, done)
        }),
    };
    opened.map_err(|error| error.in_input(&name))
}

/// An input whose rows are ready to be read.
pub(crate) struct Ready {
    pub(crate) opened: Opened,
    pub(crate) task: TaskChoice,
    /// How many events it has, if they are known to be in time order.
    pub(crate) events: Option<u64>,
    /// What has been done to its order, if anything.
    pub(crate) order: Option<Message>,
}

/// Settles the task of the input called `name`, and sorts it if that is needed. It can be opened
/// again if it is `stored`.
pub(crate) fn prepare(
    mut opened: Opened,
    (name, stored): (&str, Option<&Input>),
    options: &ReadOptions,
    schema: &mut Schema,
    status: &mut Status,
) -> Result<Ready> {
    let holds_outcomes = schema.raw_rows.taking == Taking::Outcomes;
    let mut outcomes = match &options.outcomes {
        Some(_) if !schema.is_bound => return Err(no_table().in_input(name)),
        Some(input) => Some(open_outcomes(input, options, schema)?),
        None => None,
    };
    let mut tables = vec![&mut opened.rows];
    tables.extend(outcomes.as_mut().map(|it| &mut it.rows));
    let task = task_choice::choose(&mut tables, options, schema).map_err(|it| it.in_input(name))?;

    let is_joined = holds_outcomes || options.outcomes.is_some();
    let has_clock = schema.is_bound && schema.named_clock().is_some();
    if !is_joined {
        let Some(input) = stored.filter(|_| has_clock) else {
            return Ok(Ready { opened, task, events: None, order: None });
        };
        let again = |options: &_, schema: &mut _| open(input, options, schema, &Arc::default());
        if let events @ Some(_) = count_if_in_order(again, options, schema) {
            return Ok(Ready { opened, task, events, order: None });
        }
    }
    let own = Some(Named { rows: opened.rows, name: name.to_owned() });
    let tables = if holds_outcomes { [None, own] } else { [own, outcomes] };
    let skip = |error| status.skip_or_stop(error, options.skip_bad_rows, &task.skip_options);
    let sorted = ordering::sort(tables, options, schema, skip)?;
    let (events, order) = (
        Some(sorted.events),
        match &options.outcomes {
            _ if holds_outcomes => message!("outcomes alone, for the rows that wait"),
            Some(input) if has_clock => {
                message!("by time, with the outcomes in {}", input.to_string())
            }
            Some(input) => message!("as given, with the outcomes in {}", input.to_string()),
            None => message!("by time"),
        },
    );
    status.done = Arc::clone(&sorted.done);
    let opened = Opened { rows: Box::new(sorted), format: opened.format, total: events };
    Ok(Ready { opened, task, events, order: Some(order) })
}

fn no_table() -> InputError {
    InputError::new(
        "this is empty, or no table with named columns; even a table with no rows needs its header",
    )
}

/// An empty file is a failed export, unless it is JSON Lines, which has no header.
fn open_outcomes(input: &Input, options: &ReadOptions, schema: &mut Schema) -> Result<Named> {
    let name = input.to_string();
    (schema.raw_rows.taking, schema.is_bound) = (Taking::Outcomes, false);
    let rows = open(input, &options.for_outcomes(), schema, &Arc::default())?.rows;
    if !std::mem::replace(&mut schema.is_bound, true)
        && Format::by_name(&name) != Some(Format::Jsonl)
    {
        return Err(no_table().in_input(&name));
    }
    Ok(Named { rows, name })
}
