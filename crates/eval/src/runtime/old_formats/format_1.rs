//! Model format 1, which has no sections and is always binary.

use serde::Deserialize;
use stream_core::{Delay, RowBuf, StateError, StateReader};

use super::format_2::BinaryLabels;
use crate::runtime::predictors::Predictor;
use crate::runtime::predictors::binary::{BinaryAnswer, BinaryPredictor};
use crate::runtime::tickets::{Contents, Ticket};
use crate::runtime::{DriftLog, Loop};

#[derive(Deserialize)]
struct WaitingRow {
    number: u64,
    row: RowBuf,
    label: bool,
    weight: f64,
    trace: Vec<f64>,
}

impl Loop<BinaryPredictor> {
    pub fn restore_format_1(&mut self, input: &mut StateReader<'_>) -> Result<(), StateError> {
        self.rows = input.read()?;
        self.predictor.labels = input.migrate::<BinaryLabels, _>()?;
        self.predictor.labels.check()?;
        self.drifts = DriftLog::untimed(input.read()?, input.read()?);
        self.timing.delay = Delay::Rows(input.read()?);
        // These rows carry their labels and have been scored, so their answers are never read.
        let answer =
            BinaryAnswer { probability: 0.5, no_change: false, majority: false, is_yes: None };
        for WaitingRow { number, row, label, weight, trace } in input.read::<Vec<_>>()? {
            let contents = Contents { key: None, answer, label: Some(label), weight, row, trace };
            let ticket = Ticket::new::<BinaryPredictor>(0, &contents, &mut self.packing_buffer);
            self.tickets.waiting.insert(number, ticket);
            self.tickets.delayed.push_back(number);
        }
        self.predictor.learner_mut().restore(input)?;
        self.check_and_index(input)
    }
}
