//! Naive Bayes for many classes.

use stream_core::{
    Case, Class, MultiLearner, MultiLearnerEntry, Persist, Row, Signal, StateError, StateReader,
    StateWriter,
};

use super::statistics::Statistics;

/// As [`NAIVE_BAYES`](crate::NAIVE_BAYES), but that once there are over 256 numbers, the later ones
/// and those that are only 0 or 1 count as words do, by a multinomial law.
pub(super) const ENTRY: MultiLearnerEntry = MultiLearnerEntry {
    name: "naive-bayes",
    summary: crate::NAIVE_BAYES.summary,
    params: &[],
    build: |_| Ok(Box::new(Statistics::default())),
};

impl MultiLearner for Statistics {
    fn predict(&self, row: Row<'_>, probabilities: &mut Vec<f64>) {
        self.posterior(&self.classes, row, probabilities);
    }

    fn learn(&mut self, case: Case<'_, Class>, probabilities: &mut Vec<f64>) -> Signal {
        self.predict(case.row(), probabilities);
        self.learn_late(case, &[])
    }

    fn learn_late(&mut self, case: Case<'_, Class>, _: &[f64]) -> Signal {
        self.add(case, true);
        Signal::Stable
    }
}

impl Persist for Statistics {
    fn save(&self, out: &mut StateWriter) {
        out.write(self);
    }

    fn restore(&mut self, input: &mut StateReader<'_>) -> Result<(), StateError> {
        *self = input.read()?;
        StateError::unless(self.is_sound(), "a count is out of range")
    }
}
