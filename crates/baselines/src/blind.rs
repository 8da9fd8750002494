//! Learners that ignore the features. Any other learner has to beat them to be of use.

use stream_core::{
    Example, Learner, LearnerEntry, Outcome, Persist, Row, StateError, StateReader, StateWriter,
};

use crate::bayes::Classes;

/// `no-change`: repeats the last label, with certainty. Where labels come in runs it is hard to beat.
///
/// # Example
///
/// ```
/// # use stream_core::{Example, RowBuf};
/// let mut model = baselines::catalog().learner("no-change")?.build();
/// let row = RowBuf::from_dense(&[]);
/// model.learn(Example::new(row.as_row(), true));
/// assert_eq!(model.predict(row.as_row()), 1.0);
/// # Ok::<(), stream_core::SpecError>(())
/// ```
pub const NO_CHANGE: LearnerEntry = LearnerEntry {
    name: "no-change",
    summary: "repeats the last label",
    params: &[],
    build: |_| Ok(Box::new(NoChange(None))),
};

/// `majority`: the commonest label so far, by weight.
///
/// The probability is `(positives + 1/2) / (rows + 1)`.
///
/// # Example
///
/// ```
/// # use stream_core::{Example, RowBuf};
/// let mut model = baselines::catalog().learner("majority")?.build();
/// let row = RowBuf::from_dense(&[]);
/// model.learn(Example::new(row.as_row(), true));
/// assert_eq!(model.predict(row.as_row()), 0.75);
/// # Ok::<(), stream_core::SpecError>(())
/// ```
pub const MAJORITY: LearnerEntry = LearnerEntry {
    name: "majority",
    summary: "the commonest label so far",
    params: &[],
    build: |_| Ok(Box::new(Majority(Classes::default()))),
};

struct NoChange(Option<bool>);

impl Learner for NoChange {
    fn predict(&self, _: Row<'_>) -> f64 {
        self.0.map_or(0.5, f64::from)
    }

    fn learn(&mut self, example: Example<'_>) -> Outcome {
        let probability = self.predict(example.row());
        self.0 = Some(example.label());
        Outcome::stable(probability)
    }
}

impl Persist for NoChange {
    fn save(&self, out: &mut StateWriter) {
        out.write(&self.0);
    }

    fn restore(&mut self, input: &mut StateReader<'_>) -> Result<(), StateError> {
        input.read().map(|last| self.0 = last)
    }
}

struct Majority(Classes);

impl Learner for Majority {
    fn predict(&self, _: Row<'_>) -> f64 {
        self.0.probability()
    }

    fn learn(&mut self, example: Example<'_>) -> Outcome {
        let probability = self.0.probability();
        self.0.add(example.label(), example.weight());
        Outcome::stable(probability)
    }
}

impl Persist for Majority {
    fn save(&self, out: &mut StateWriter) {
        out.write(&self.0);
    }

    fn restore(&mut self, input: &mut StateReader<'_>) -> Result<(), StateError> {
        self.0 = input.read()?;
        StateError::unless(self.0.is_sound(), "a count is out of range")
    }
}
