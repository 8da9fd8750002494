//! A table's rows and labels as JSON, in the order in which they happened.

use std::collections::{BTreeMap, VecDeque};

use driftline::{Batch, Delay, Time};
use serde::Serialize;
use serde_json::Value;
use stream_core::Arrival;

use super::table::{Features, Table};
use crate::error::Error;
use crate::wire::Kind;

pub struct Event {
    pub kind: Kind,
    pub micros: Option<i64>,
    pub json: Vec<u8>,
}

#[derive(Serialize)]
struct Fields<'a> {
    id: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    time: Option<Time>,
    #[serde(skip_serializing_if = "Option::is_none")]
    features: Option<Features<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    label: Option<Value>,
    #[serde(skip_serializing_if = "Option::is_none")]
    weight: Option<f64>,
}

impl Fields<'_> {
    fn event(&self) -> Event {
        let kind = if self.label.is_some() { Kind::Label } else { Kind::Predict };
        let mut json = Vec::with_capacity(256);
        serde_json::to_writer(&mut json, self).expect("an event is plain data");
        Event { kind, micros: self.time.map(Time::unix_micros), json }
    }
}

pub struct Events {
    table: Table,
    delay: Delay,
    /// It starts at the model's count of events, so that a second replay has new ids.
    row: u64,
    batch: Batch,
    ready: VecDeque<Event>,
    /// Each goes before the first row at or after a time, or else a number.
    labels: BTreeMap<(i64, u64), Event>,
}

impl Events {
    pub fn new(table: Table, delay: Delay, row: u64) -> Self {
        Self {
            table,
            delay,
            row,
            batch: Batch::default(),
            ready: VecDeque::new(),
            labels: BTreeMap::new(),
        }
    }

    pub fn next(&mut self) -> Result<Option<Event>, Error> {
        while self.ready.is_empty() && self.table.fill(&mut self.batch)? {
            self.spell_out_batch();
        }
        Ok(self.ready.pop_front().or_else(|| self.labels.pop_first().map(|(_, label)| label)))
    }

    fn spell_out_batch(&mut self) {
        for event in self.batch.events() {
            self.row += 1;
            let number = self.row.to_string();
            let id = if event.id.is_empty() { &number } else { event.id };
            let weight = Some(event.record.weight).filter(|&weight| weight != 1.0);
            let blank = Fields { id, time: event.time, features: None, label: None, weight };
            let label = self.table.label(&event);
            if event.is_label() {
                let time = event.time.or(event.label_time);
                self.ready.push_back(Fields { label, time, ..blank }.event());
                continue;
            }
            let micros = event.time.map_or(i64::MIN, Time::unix_micros);
            let at_time = |time: Option<Time>| time.map(|time| (time.unix_micros(), Some(time)));
            let (now, due) = match (event.arrival, self.delay) {
                (Arrival::AtLabelTime, _) => (micros, at_time(event.label_time)),
                (_, Delay::Time(delay)) => {
                    let later =
                        micros.saturating_add(delay.as_micros().try_into().unwrap_or(i64::MAX));
                    (micros, at_time(Time::from_unix_micros(later)))
                }
                (_, Delay::Rows(rows)) => {
                    let row = self.row as i64;
                    (row, Some((row.saturating_add_unsigned(rows).saturating_add(1), None)))
                }
            };
            while let Some(label) = self.labels.first_entry().filter(|label| label.key().0 <= now) {
                self.ready.push_back(label.remove());
            }
            let features = Some(self.table.features(event.record.row));
            self.ready.push_back(Fields { features, label: None, ..blank }.event());
            if let Some((due, time)) = due.filter(|_| label.is_some()) {
                let label = Fields { time, label, weight: None, ..blank }.event();
                self.labels.insert((due, self.row), label);
            }
        }
    }
}
