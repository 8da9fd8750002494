//! Puts the rows of an input in time order, each with its outcome from a second table.
//!
//! An input that is in order already is read as it stands. Any other is set aside and sorted on
//! disk: first by id, if there are outcomes to pair with, and then by time.

mod check;
mod keys;
mod pairing;
mod sorted_rows;
mod timeline;

use stream_core::{Arrival, Batch};

pub(crate) use self::check::count_if_in_order;
use self::keys::Ties;
pub use self::keys::id_order;
use self::pairing::Pairing;
pub(crate) use self::sorted_rows::SortedRows;
use self::timeline::Timeline;
use crate::error::{InputError, Result};
use crate::formats::{Rows, Stop};
use crate::raw_rows::{RawRow, Taking};
use crate::{ReadOptions, Schema};

/// An open input, with its name.
pub(crate) struct Named {
    pub(crate) rows: Box<dyn Rows>,
    pub(crate) name: String,
}

/// Reads both tables to their ends. `skip` is given each fault, and returns it to stop there.
pub(crate) fn sort(
    [rows, outcomes]: [Option<Named>; 2],
    options: &ReadOptions,
    schema: &mut Schema,
    mut skip: impl FnMut(InputError) -> Result<()>,
) -> Result<SortedRows> {
    let (mut timeline, arrival) = (Timeline::new(outcomes.is_some()), schema.arrival());
    let mut pairing = (rows.is_some() && outcomes.is_some()).then(Pairing::default);
    let mut has_times = false;
    if let Some(outcomes) = outcomes {
        let mut trial = schema.labels_only();
        let column = schema.label_column().unwrap_or_default().to_owned();
        set_aside(outcomes, Taking::Outcomes, schema, &mut skip, |row| {
            // A bad label is found now, with its own line, and before anything is learned.
            let checked = row.outcome.map_or(Ok(None), |it| trial.label_in(it.label));
            checked.map_err(|error| error.in_column(&column))?;
            has_times |= row.time.is_some();
            timeline.count(&row);
            match &mut pairing {
                Some(pairing) => pairing.push(row),
                None => timeline.push(row, Ties::AsGiven),
            }
        })?;
    }
    if let Some(rows) = rows {
        let (mut number, mut time) = (0, None);
        set_aside(rows, Taking::Rows, schema, &mut skip, |row| {
            // A label of a join that has no time follows the event before it.
            (number, time) = (number + u64::from(!row.is_event_label), row.time.or(time));
            let row = RawRow { number: Some(number), time, ..row };
            timeline.count(&row);
            match &mut pairing {
                Some(pairing) => pairing.push(row),
                None => timeline.push(row, Ties::of(arrival, false)),
            }
        })?;
    }
    if let Some(pairing) = pairing {
        let ties = Ties::of(arrival, timeline.is_in_order());
        let ties = if schema.named_clock().is_some() { ties } else { Ties::AsGiven };
        pairing.finish(|row| timeline.push(row, ties))?;
    }
    let is_undated = !has_times && arrival == Arrival::AtLabelTime;
    SortedRows::new(timeline, is_undated, options, schema)
}

/// Hands each row of an input to `take`, whose faults are the row's own.
pub(crate) fn set_aside(
    Named { mut rows, name }: Named,
    taking: Taking,
    schema: &mut Schema,
    skip: &mut impl FnMut(InputError) -> Result<()>,
    mut take: impl FnMut(RawRow<'_>) -> Result<()>,
) -> Result<()> {
    schema.raw_rows.taking = taking;
    schema.raw_rows.enter(&name);
    loop {
        let stop = rows.parse(schema, &mut Batch::default());
        schema.raw_rows.drain(|row, inputs| match take(row) {
            Err(error) if error.io_kind().is_none() => skip(row.place.blame(error, inputs)),
            taken => taken,
        })?;
        match stop {
            Ok(Stop::Ended) => break,
            Ok(Stop::Paused) => rows.wait().map_err(|error| error.in_input(&name))?,
            Err(error) => skip(error.in_input(&name))?,
        }
    }
    schema.raw_rows.taking = Taking::Nothing;
    Ok(())
}
