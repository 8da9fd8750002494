//! Naive Bayes, and the statistics that it shares with the trees.

mod classes;
mod number;
mod statistics;

use stream_core::{
    Example, Learner, LearnerEntry, Outcome, Persist, Row, StateError, StateReader, StateWriter,
};

pub(crate) use classes::Classes;
pub(crate) use number::{Moments, Normal};
pub(crate) use statistics::Statistics;

/// `naive-bayes`: takes the features to be independent within each class.
///
/// # Equations
///
/// The odds of a yes are the ratio of the classes' weights, times a likelihood ratio per feature:
///
/// - A number is normal within each class, and an absent one is 0. A class that has shown a single
///   value in `n` rows gets the variance `(range/2)²/n`, the range being that of both classes.
/// - A category has the probability `(count + 1) / (column's count + column's categories)`.
/// - A missing value says nothing.
///
/// A row costs time only for the features that it has. To allow that, what the *absence* of a number
/// says is exact for the first 64 features, and for the rest is brought up to date in turn.
///
/// # Parameters
///
/// None.
///
/// # Example
///
/// ```
/// # use stream_core::{Example, RowBuf};
/// let mut model = baselines::catalog().learner("naive-bayes")?.build();
/// let row = RowBuf::from_dense(&[2.0]);
/// model.learn(Example::new(row.as_row(), true));
/// assert!(model.predict(row.as_row()) > 0.5);
/// # Ok::<(), stream_core::SpecError>(())
/// ```
pub const NAIVE_BAYES: LearnerEntry = LearnerEntry {
    name: "naive-bayes",
    summary: "naive Bayes: normal numbers and counted categories",
    params: &[],
    build: |_| Ok(Box::new(NaiveBayes(Statistics::default()))),
};

struct NaiveBayes(Statistics);

impl Learner for NaiveBayes {
    fn predict(&self, row: Row<'_>) -> f64 {
        self.0.posterior(self.0.classes(), row)
    }

    fn learn(&mut self, example: Example<'_>) -> Outcome {
        let probability = self.predict(example.row());
        self.0.add(example, true);
        Outcome::stable(probability)
    }
}

impl Persist for NaiveBayes {
    fn save(&self, out: &mut StateWriter) {
        out.write(&self.0);
    }

    fn restore(&mut self, input: &mut StateReader<'_>) -> Result<(), StateError> {
        self.0 = input.read()?;
        StateError::unless(self.0.is_sound(), "a count is out of range")
    }
}
