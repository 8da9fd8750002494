//! The CSV of predictions.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use driftline::eval::Reply;
use driftline::{Batch, Reading, Written};
use report::spreadsheet_text;

use crate::answer_columns::{AnswerColumns, Csv};
use crate::feed::Feed;
use crate::interrupt::Interrupted;
use crate::outlet::Outlet;

const ROW: &str = "row";
const TIME: &str = "time";

pub struct Predictions {
    outlet: Outlet,
    path: PathBuf,
    has_ids: bool,
    has_times: bool,
    columns: AnswerColumns,
    pub written: Written,
    /// Whether a file has failed to take some of them.
    pub are_lost: bool,
}

impl Predictions {
    /// Goes on after those that are `written`.
    pub fn create(
        path: &Path,
        feed: &Feed<Reading<'_>>,
        columns: AnswerColumns,
        written: Written,
    ) -> Result<Self> {
        let outlet = Outlet::open(path, written.bytes, &feed.interrupts);
        let outlet = outlet.with_context(|| format!("cannot write {}", path.display()))?;
        let (has_ids, has_times) = (feed.id_column.is_some(), feed.time_column.is_some());
        let mut predictions = Self {
            outlet,
            path: path.to_owned(),
            has_ids,
            has_times,
            columns,
            written,
            are_lost: false,
        };
        if written.bytes == 0 {
            let own = columns.names(feed.reader.task());
            let is_taken = |name| name == ROW || own.contains(&name) || (has_times && name == TIME);
            let id_name = (feed.id_column.as_deref())
                .map(|name| spreadsheet_text(if is_taken(name) { "id" } else { name }));
            let names =
                [ROW].into_iter().chain(id_name.as_deref()).chain(has_times.then_some(TIME));
            let mut csv = csv::Writer::from_writer(Vec::new());
            csv.write_record(names.chain(own.iter().copied()))?;
            predictions.send(csv)?;
        }
        Ok(predictions)
    }

    /// Writes the answers to the batch's rows from position `first` on, and sends them on at
    /// once. An event without one is a label, and gets no line.
    pub fn write(
        &mut self,
        batch: &Batch,
        first: usize,
        replies: &[Reply],
        classes: &[String],
    ) -> Result<()> {
        if replies.is_empty() {
            return Ok(());
        }
        let mut csv = Csv::from_writer(Vec::new());
        for (event, reply) in batch.events().skip(first).zip(replies) {
            let Some(answer) = reply.answer() else { continue };
            self.written.rows += 1;
            csv.write_field(itoa::Buffer::new().format(self.written.rows))?;
            if self.has_ids {
                csv.write_field(&*spreadsheet_text(event.id))?;
            }
            if self.has_times {
                csv.write_field(event.time.map(|time| time.to_string()).unwrap_or_default())?;
            }
            self.columns.write(answer, event, classes, &mut csv)?;
        }
        self.send(csv)
    }

    fn send(&mut self, csv: Csv) -> Result<()> {
        let bytes = csv.into_inner()?;
        self.written.bytes += bytes.len() as u64;
        let sent = self.outlet.write(bytes);
        self.judge(sent)
    }

    pub fn sync(&mut self) -> Result<()> {
        self.judge(self.outlet.sync())
    }

    fn judge(&mut self, outcome: Result<()>) -> Result<()> {
        match outcome {
            Err(error) if !error.is::<Interrupted>() => {
                self.are_lost |= !crate::console::is_closed_pipe(&error);
                Err(error.context(format!("cannot write {}", self.path.display())))
            }
            outcome => outcome,
        }
    }
}
