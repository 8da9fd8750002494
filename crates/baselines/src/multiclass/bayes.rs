//! Multiclass naive Bayes.

use stream_core::{
    Class, Example, Learner, LearnerEntry, Multiclass, Outcome, Persist, Row, Signal, StateError,
    StateReader, StateWriter,
};

use super::statistics::Statistics;

/// As [`NAIVE_BAYES`](crate::NAIVE_BAYES), but that once there are over 256 numbers, the later ones
/// and those that are only 0 or 1 count as words do, by a multinomial law.
pub(crate) const ENTRY: LearnerEntry<Multiclass> = LearnerEntry {
    name: "naive-bayes",
    summary: crate::NAIVE_BAYES.summary,
    params: &[],
    build: |_| Ok(Box::new(Statistics::default())),
};

impl Learner<Multiclass> for Statistics {
    fn predict(&self, row: Row<'_>) -> Vec<f64> {
        self.posterior(&self.classes, row)
    }

    fn learn(&mut self, example: Example<'_, Class>) -> Outcome<Vec<f64>> {
        Outcome::new(self.predict(example.row()), self.learn_late(example, &[], 0.0))
    }

    fn learn_late(&mut self, example: Example<'_, Class>, _: &[f64], _: f64) -> Signal {
        self.add(example, true);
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
