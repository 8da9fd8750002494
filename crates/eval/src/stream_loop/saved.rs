//! The loop in a model file. Every type that is written here is part of the file format.

use serde::Deserialize;
use stream_core::{Delay, Label, RowBuf, StateError, StateReader, StateWriter, Time};

use super::tickets::{Contents, Ticket};
use super::{Loop, Witness};
use crate::binary::{Binary, BinaryAnswer, LabelHistory};
use crate::task::Task;
use crate::{DriftLog, Timing};

impl<T: Task> Loop<T> {
    /// For a task that model format 1 did not have.
    pub fn restore_without_migrating(
        &mut self,
        input: &mut StateReader<'_>,
    ) -> Result<(), StateError> {
        StateError::unless(self.restore_sections(input)?, "it has no `loop` section")?;
        self.check_and_index(input)
    }

    pub fn save(&self, out: &mut StateWriter) {
        out.section("loop", |out| {
            let Timing { delay, wait, default_label, max_waiting } = self.timing;
            out.write(&(self.rows, self.clock, self.row_clock));
            out.write(&(delay, wait, default_label, max_waiting));
            out.write(&self.drifts.parts());
        });
        out.section("tickets", |out| out.write(&self.tickets));
        out.section("ids", |out| out.write(&self.join));
        out.section("unnamed", |out| out.write(&self.unnamed));
        out.section("waits", |out| out.write(&self.censoring));
        self.witness.save(out);
        self.task.save(out);
    }

    /// `false`, with nothing read, if the state is from before there were sections.
    fn restore_sections(&mut self, input: &mut StateReader<'_>) -> Result<bool, StateError> {
        let found = input.section("loop", |input| {
            (self.rows, self.clock, self.row_clock) = input.read::<(u64, Option<Time>, i64)>()?;
            let (delay, wait, default_label, max_waiting) = input.read()?;
            self.timing = Timing { delay, wait, default_label, max_waiting };
            self.drifts = DriftLog::from_parts(input.read()?);
            Ok(())
        })?;
        if found.is_some() {
            self.tickets = input.required_section("tickets", StateReader::read)?;
            self.join = input.required_section("ids", StateReader::read)?;
            self.unnamed = input.required_section("unnamed", StateReader::read)?;
            self.censoring = input.required_section("waits", StateReader::read)?;
            self.witness = Witness::restore(input)?;
            self.task.restore(input)?;
        }
        Ok(found.is_some())
    }

    fn check_and_index(&mut self, input: &StateReader<'_>) -> Result<(), StateError> {
        StateError::unless(self.rows < u64::MAX / 2, "its row counts are impossible")?;
        let mut sound = self.join.reindex() && self.unnamed.reindex() && self.censoring.is_sound();
        for (number, ticket) in self.tickets.waiting.iter() {
            let contents = ticket.try_contents::<T>();
            sound &= number <= self.rows && ticket.taught.is_finite();
            sound &= contents.as_ref().is_some_and(|contents| T::is_sound(&contents.answer));
            if let Some(contents) = contents {
                input.check_row(contents.row.as_row())?;
                contents.key.into_iter().for_each(|key| self.join.waiting.insert(key, number));
            }
        }
        StateError::unless(sound, "a waiting row is malformed")
    }
}

/// All that format 1 holds before the learner.
#[derive(Deserialize)]
struct Format1 {
    rows: u64,
    labels: LabelHistory,
    drift_count: u64,
    drift_rows: Vec<u64>,
    delay: u64,
    waiting: Vec<Format1Row>,
}

#[derive(Deserialize)]
struct Format1Row {
    number: u64,
    row: RowBuf,
    label: Label,
    weight: f64,
    notes: Vec<f64>,
}

impl Loop<Binary> {
    pub fn restore(&mut self, input: &mut StateReader<'_>) -> Result<(), StateError> {
        if !self.restore_sections(input)? {
            self.migrate(input.read()?)?;
            self.task.learner.restore(input)?;
        }
        self.check_and_index(input)
    }

    fn migrate(&mut self, saved: Format1) -> Result<(), StateError> {
        (self.rows, self.task.labels) = (saved.rows, saved.labels);
        self.drifts = DriftLog::from_parts((saved.drift_count, saved.drift_rows, Vec::new()));
        self.timing = Timing { delay: Delay::Rows(saved.delay), ..Timing::default() };
        // These rows carry their labels and have been scored, so their answers are never read.
        let answer =
            BinaryAnswer { probability: 0.5, no_change: false, majority: false, is_yes: None };
        for Format1Row { number, row, label, weight, notes } in saved.waiting {
            let contents =
                Contents::<Binary> { key: None, answer, label: Some(label), weight, row, notes };
            let ticket = Ticket::new(0, &contents, &mut self.packing_buffer);
            self.tickets.waiting.insert(number, ticket);
            self.tickets.delayed.push_back(number);
        }
        StateError::unless(saved.labels.is_sound(), "its row counts are impossible")
    }
}
