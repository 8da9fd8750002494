//! The longest that one row or one label holds up a service.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use anyhow::Result;
use driftline::{Batch, Engine, Event, Record, Row, Time};
use stream_core::Arrival;

use crate::tables::TableFile;

/// What `slowest-row` takes.
#[derive(Debug, clap::Args)]
pub struct Options {
    /// A table, as <task>/<name>.csv.gz
    table: PathBuf,
    /// The learner's spec
    learner: String,
}

/// Prints the table's rows and the seconds of the slowest call, as JSON.
pub fn run(options: &Options) -> Result<()> {
    let table = TableFile::open(&options.table)?;
    // A learner stalls at the same call each time, and the machine does not.
    let (first, second) = (replay(&table, &options.learner)?, replay(&table, &options.learner)?);
    let slowest = first.iter().zip(&second).map(|(a, b)| a.min(b)).max();
    let seconds = slowest.map_or(0.0, Duration::as_secs_f64);
    println!("{}", serde_json::json!({ "rows": table.rows, "seconds": seconds }));
    Ok(())
}

/// The time of each call, with every row and every label in a call of its own, joined by id.
fn replay(table: &TableFile, learner: &str) -> Result<Vec<Duration>> {
    let mut service =
        Service { engine: table.engine(learner)?, batch: Batch::default(), calls: Vec::new() };
    let batches = table.batches(&mut service.engine)?;
    let events: Vec<_> = batches.iter().flat_map(Batch::events).collect();
    let mut waiting = BinaryHeap::new();
    for (row, event) in events.iter().enumerate() {
        while let Some(&Reverse((known, earlier))) = waiting.peek()
            && known <= event.time.map(Time::unix_micros)
        {
            waiting.pop();
            service.label(earlier, events[earlier]);
        }
        service.call(row, Record::new(event.record.row, None, 1.0), event.time);
        waiting.push(Reverse((event.label_time.map(Time::unix_micros), row)));
    }
    Ok(service.calls)
}

struct Service {
    engine: Engine,
    batch: Batch,
    calls: Vec<Duration>,
}

impl Service {
    fn label(&mut self, row: usize, event: Event<'_>) {
        let record = Record::new(Row::default(), event.record.label, 1.0);
        self.call(row, record, event.label_time);
    }

    fn call(&mut self, row: usize, record: Record<'_>, time: Option<Time>) {
        self.batch.clear();
        self.batch.push(record);
        self.batch.name_last_row(&row.to_string());
        self.batch.time_last_row(time, None);
        self.batch.set_arrival(Arrival::ById);
        let start = Instant::now();
        self.engine.run(&self.batch, drop).expect("the table has named its task");
        self.calls.push(start.elapsed());
    }
}
