//! The arrays that are given beside a table: labels, weights and times.

use std::collections::HashSet;
use std::ops::Range;

use driftline::io::{InputError, Schema};
use driftline::{Batch, Record, Row, Task, Time};
use pyo3::prelude::*;

use crate::error::{at_row, refusal, refusal_in, value_error};
use crate::scalar::Scalar;
use crate::table::Column;

#[inline]
fn resolve(label: &Scalar, schema: &mut Schema) -> Result<Option<f64>, InputError> {
    label.as_label(|value| schema.label(value))
}

/// The labels of an array, all found usable before any is recorded in a model's schema.
pub struct Labels {
    /// The target of each row, or NaN.
    of_row: Vec<f64>,
    /// The turn and the position of the first row with each class, in order.
    first: Vec<(usize, usize)>,
}

impl Labels {
    /// They will be learned in this `order`, or else as they stand.
    pub fn check(column: &Column<'_>, order: Option<&[usize]>, schema: &Schema) -> PyResult<Self> {
        let mut trial = schema.labels_only();
        let (task, mut first, mut met) = (schema.task(), Vec::new(), HashSet::new());
        let mut resolve_at = |turn, position, label: &Scalar| {
            let target = resolve(label, &mut trial).map_err(|error| at_row(position, error))?;
            if task != Task::Regression && target.is_some_and(|class| met.insert(class as u32)) {
                first.push((turn, position));
            }
            PyResult::Ok(target.unwrap_or(f64::NAN))
        };
        // Labels are as good as random, so they are looked up and not branched on.
        let (mut of_row, mut known) = (vec![f64::NAN; column.len()], Vec::new());
        known.resize(column.code_count(), None);
        for turn in 0..column.len() {
            let position = order.map_or(turn, |order| order[turn]);
            let ask = |label: &Scalar| resolve_at(turn, position, label);
            of_row[position] = match column.code(position).map(|code| &mut known[code]) {
                Some(Some(target)) => *target,
                Some(unknown) => *unknown.insert(column.with(position, ask)?),
                None => column.with(position, ask)?,
            };
        }
        Ok(Self { of_row, first })
    }

    /// Adds the row at `position` to `batch`, with its label.
    #[inline]
    pub fn push_row(&self, position: usize, row: Row<'_>, weight: f64, batch: &mut Batch) {
        let target = Some(self.of_row[position]).filter(|target| !target.is_nan());
        batch.push(Record::new(row, target, weight));
    }

    /// Records in `schema` the classes that first appear in these `turns`.
    pub fn record(
        &self,
        turns: &Range<usize>,
        column: &Column<'_>,
        schema: &mut Schema,
    ) -> PyResult<()> {
        for &(_, position) in self.first.iter().filter(|(turn, _)| turns.contains(turn)) {
            column.with(position, |label| resolve(label, schema)).map_err(refusal)?;
        }
        Ok(())
    }
}

pub fn weights(given: &[f64]) -> PyResult<Vec<f64>> {
    let checked =
        |(position, &given)| Schema::weight(given).map_err(|error| at_row(position, error));
    given.iter().enumerate().map(checked).collect()
}

pub type Times = Option<Vec<Option<Time>>>;

/// Reads both as `trial` does, and returns it with what it has found of how they are written.
pub fn row_and_label_times(
    rows: usize,
    times: Option<&Column<'_>>,
    label_times: Option<&Column<'_>>,
    mut trial: Schema,
) -> PyResult<(Times, Times, Schema)> {
    let mut read = |name, column: &Column<'_>| {
        one_for_each_row(name, column.len(), rows)?;
        read_times(name, column, &mut trial)
    };
    let times = times.map(|column| read("time", column)).transpose()?;
    let label_times = label_times.map(|column| read("label_time", column)).transpose()?;
    for (at, &time) in times.iter().flatten().enumerate() {
        let label_time = label_times.as_ref().and_then(|times| times[at]);
        Schema::check_times(time, label_time).map_err(|error| at_row(at, error))?;
    }
    Ok((times, label_times, trial))
}

fn read_times(name: &str, column: &Column<'_>, schema: &mut Schema) -> PyResult<Vec<Option<Time>>> {
    let mut read = |position| {
        let time = column.with(position, |value| schema.time(value.value()));
        time.map_err(|error| {
            refusal_in(format_args!("the row at position {position}: `{name}`"), error)
        })
    };
    // The first time that can be read in only one way settles how to read those before it.
    (0..column.len()).find(|&position| matches!(read(position), Ok(Some(_))));
    (0..column.len()).map(read).collect()
}

/// Whether `column` has these times, wherever they are given.
pub fn holds(column: &Column<'_>, times: &[Option<Time>], schema: &Schema) -> bool {
    let is_same = |(own, time): (Option<Time>, &Option<Time>)| {
        time.is_none() || own.map(Time::unix_micros) == time.map(Time::unix_micros)
    };
    times.iter().any(Option::is_some)
        && read_times("", column, &mut schema.times_only())
            .is_ok_and(|own| own.into_iter().zip(times).all(is_same))
}

pub fn one_for_each_row(name: &str, length: usize, rows: usize) -> PyResult<()> {
    if length == rows {
        return Ok(());
    }
    Err(value_error(format_args!("X has {rows} rows and {name} has {length}; give one for each")))
}
