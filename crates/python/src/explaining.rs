//! Explanations and changes, which cross into Python as JSON.

use driftline::frontend::BatchActivity;
use driftline::{Batch, Engine, Record, Time};
use parking_lot::Mutex;
use pyo3::prelude::*;

use crate::error::{refusal, value_error};
use crate::interrupt::in_blocks;
use crate::replay::Replay;
use crate::table::{Purpose, Table};

pub fn of_table(
    py: Python<'_>,
    engine: &Mutex<Engine>,
    table: &Table<'_>,
    times: Option<&[Option<Time>]>,
) -> PyResult<String> {
    let (mut explanations, mut batch) = (Vec::new(), Batch::default());
    // A copy takes in new categories, so that they have names and the model is as it was.
    let (mut copy, mut activity) = (None, BatchActivity::default());
    let replay =
        py.detach(|| Replay::new(table, (times, false), None, engine.lock().model().schema()));
    in_blocks(py, table.rows(), |rows| {
        let engine = &mut *engine.lock();
        let (encoder, schema) = engine.encoding().map_err(refusal)?;
        let schema = copy.get_or_insert_with(|| schema.clone());
        batch.clear();
        table.encode(
            replay.positions(rows),
            Purpose::Learning,
            times,
            (encoder, &mut *schema),
            |_, row, time| {
                batch.push(Record::new(row, None, 1.0));
                batch.time_last_row(time, None);
            },
        )?;
        explanations
            .extend(engine.explain_batch(&batch, schema, &mut activity).into_iter().flatten());
        Ok(())
    })?;
    replay.unsort(&mut explanations);
    serde_json::to_string(&explanations).map_err(value_error)
}

/// Each change with its sentence, or null.
pub fn changes(engine: &Engine) -> PyResult<String> {
    let worded = engine.changes().map(|changes| {
        changes.into_iter().map(|change| (change.to_string(), change)).collect::<Vec<_>>()
    });
    serde_json::to_string(&worded).map_err(value_error)
}
