//! Encodes the rows that were set aside, now that they are in order.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use stream_core::{Batch, Provenance, Time};

use super::timeline::Timeline;
use crate::cell::Cell;
use crate::error::{Result, utf8};
use crate::formats::{Rows, Stop, is_full};
use crate::kind::Kind;
use crate::label_survey::LabelSurvey;
use crate::raw_rows::{Column, Outcome, RawRow};
use crate::schema::Key;
use crate::table::{Link, Table};
use crate::{Encoder, ReadOptions, Schema, Sorted};

pub(crate) struct SortedRows {
    sorted: Sorted,
    encoding: Encoding,
    inputs: Vec<String>,
    pub(crate) events: u64,
    /// Counts the events that have been read.
    pub(crate) done: Arc<AtomicU64>,
    /// The time of the latest outcome, if there is a table of them.
    outcomes_end: Option<Option<i64>>,
}

struct Encoding {
    table: Table,
    encoder: Encoder,
    links: Vec<Link>,
    /// The positions in the schema of the label and of its time.
    outcome_columns: [Option<usize>; 2],
    /// When outcomes that have no times are taken to be known, if labels go by time.
    known_at: Option<Time>,
}

impl SortedRows {
    /// Outcomes that `are_undated` are known now, and so only after all the rows.
    pub(super) fn new(
        timeline: Timeline,
        are_undated: bool,
        options: &ReadOptions,
        schema: &mut Schema,
    ) -> Result<Self> {
        let Timeline { sorter, events, has_outcomes, latest_row, latest_outcome, .. } = timeline;
        let position = |kind| schema.columns.iter().position(|column| column.kind == kind);
        let known_at = latest_row.and_then(|time| time.moved_to(time.unix_micros() + 1));
        let encoding = Encoding {
            table: Table::of_raw_rows(schema),
            encoder: Encoder::awaiting(options),
            links: Vec::new(),
            outcome_columns: [Kind::Label, Kind::LabelTime].map(position),
            known_at: known_at.filter(|_| are_undated),
        };
        Ok(Self {
            sorted: sorter.finish()?,
            encoding,
            inputs: std::mem::take(&mut schema.raw_rows).inputs,
            events,
            done: Arc::default(),
            outcomes_end: has_outcomes.then_some(latest_outcome.map(Time::unix_micros)),
        })
    }
}

impl Encoding {
    fn row(&mut self, row: &RawRow<'_>, schema: &mut Schema, batch: &mut Batch) -> Result<()> {
        let (weight, cells) = row.weight_and_cells();
        let mut cells: Vec<_> = cells.collect();
        if let Some(Outcome { label, time }) = row.outcome {
            let given = [label, time.or(self.known_at).map_or(Cell::Missing, Cell::Time)];
            for (at, cell) in self.outcome_columns.into_iter().zip(given) {
                let Some(at) = at else { continue };
                cells.retain(|(column, _)| match *column {
                    Column::At(own) => own != at,
                    Column::Named(name) => name != schema.columns[at].name.as_bytes(),
                });
                cells.push((Column::At(at), cell));
            }
        }
        if !matches!(cells.first(), Some((Column::Named(_), _))) {
            self.links.clear();
            self.links.extend(cells.iter().enumerate().filter_map(|(input, cell)| match cell.0 {
                Column::At(schema) => Some(Link { input, schema }),
                Column::Named(_) => None,
            }));
            return self.table.row(Some(&self.links), |at| cells[at].1, weight, schema, batch);
        }
        self.encoder.begin_record();
        for (column, cell) in cells {
            let name = match column {
                Column::At(at) => schema.columns[at].name.as_bytes(),
                Column::Named(name) => name,
            };
            self.encoder.push_cell(Key::named(name), cell);
        }
        self.encoder.finish_stamped_row(schema, batch)
    }
}

fn outcome(id: &[u8], it: Outcome<'_>, schema: &mut Schema, batch: &mut Batch) -> Result<()> {
    let (id, label) = (utf8(id)?, schema.label_in(it.label)?);
    if label.is_some() {
        batch.finish_row(label, 1.0);
        batch.name_last_row(id);
        batch.time_last_row(None, it.time);
        batch.trace_last_row(Provenance::Outcome);
    }
    Ok(())
}

impl Rows for SortedRows {
    fn parse(&mut self, schema: &mut Schema, batch: &mut Batch) -> Result<Stop> {
        while !is_full(batch) {
            let Some(row) = self.sorted.next_record()?.map(RawRow::read) else {
                return Ok(Stop::Ended);
            };
            self.done.fetch_add(1, Ordering::Relaxed);
            let mark = schema.mark();
            let time = row.time.map(Time::unix_micros);
            let is_past_outcomes = self.outcomes_end.is_some_and(|end| time > end);
            let added = match (row.number, row.outcome) {
                (None, Some(alone)) => outcome(row.id, alone, schema, batch),
                (number, _) => self.encoding.row(&row, schema, batch).map(|()| {
                    let number = number.unwrap_or_default();
                    batch.trace_last_row(Provenance::Row { number, is_past_outcomes });
                }),
            };
            if let Err(error) = added {
                batch.discard_row();
                schema.roll_back(mark);
                return Err(row.place.blame(error, &self.inputs));
            }
        }
        Ok(Stop::Paused)
    }

    /// The task has been settled before the rows are sorted.
    fn survey_labels(&mut self, _schema: &Schema, _survey: &mut LabelSurvey) {}

    fn wait(&mut self) -> Result<()> {
        Ok(())
    }
}
