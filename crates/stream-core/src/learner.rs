//! What every learner can do.

use crate::{Example, Persist, Row, Signal};

/// A model that learns one row at a time.
pub trait Learner: Persist + Send + Sync {
    /// The probability of the positive class, in `[0, 1]`. Above 0.5 is a yes.
    fn predict(&self, row: Row<'_>) -> f64;

    /// Learns an example. The outcome holds exactly what [`predict`](Self::predict) would have
    /// said just before, so that test-then-train scores each row once.
    fn learn(&mut self, example: Example<'_>) -> Outcome;

    /// Predicts a row whose label will come late. A learner that needs to recall what it believed
    /// at this moment appends that to `notes`, and gets it back in [`learn_late`](Self::learn_late).
    fn predict_noting(&self, row: Row<'_>, notes: &mut Vec<f64>) -> f64 {
        let _ = notes;
        self.predict(row)
    }

    /// Learns an example that was predicted some rows ago.
    fn learn_late(&mut self, example: Example<'_>, notes: &[f64]) -> Signal {
        let _ = notes;
        self.learn(example).signal
    }

    /// The probability for one of many rows that are scored with no label in between. It leans on
    /// nothing that goes stale within a few rows, such as the last label.
    fn predict_frozen(&self, row: Row<'_>) -> f64 {
        self.predict(row)
    }

    /// Learns from a row that is still waiting for its label, where one class is reported sooner
    /// than the other. `notes` are those of [`predict_noting`](Self::predict_noting). A learner
    /// that cannot take back what it has learned leaves this as it is.
    fn learn_from_silence(&mut self, row: Row<'_>, notes: &[f64], silence: Silence) {
        let _ = (row, notes, silence);
    }

    /// Learns the label of a row whose silence has been learned from, up to the evidence `taught`.
    fn learn_after_silence(&mut self, example: Example<'_>, notes: &[f64], taught: f64) -> Signal {
        let _ = taught;
        self.learn_late(example, notes)
    }

    /// Says that a row has been served and its label is still to come. A learner with long work to
    /// do can then spread it over rows, though its labels come many at a time.
    fn row_served(&mut self) {}

    /// The current weights, if the learner is linear.
    fn weights(&self) -> Option<Weights> {
        None
    }

    /// Readings that say how the learner is adapting, the most telling first.
    fn gauges(&self) -> Vec<Gauge> {
        Vec::new()
    }
}

/// What the lack of a label says about a row. Evidence is a log-likelihood ratio in favour of the
/// positive class, to be added to the log-odds of a prediction.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Silence {
    /// The evidence that the learner has already been given for this row.
    pub taught: f64,
    /// The evidence of the whole wait so far.
    pub evidence: f64,
    /// The row's importance in learning.
    pub weight: f64,
}

impl Silence {
    /// Evidence that has moved from `taught` to `evidence`.
    pub fn new(taught: f64, evidence: f64, weight: f64) -> Self {
        Self { taught, evidence, weight }
    }
}

/// What came of learning one example.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Outcome {
    /// The prediction made before the label was used.
    pub probability: f64,
    /// Whether the learner took this example as a sign of drift.
    pub signal: Signal,
}

impl Outcome {
    /// An outcome with a signal.
    #[inline]
    pub fn new(probability: f64, signal: Signal) -> Self {
        Self { probability, signal }
    }

    /// An outcome without a sign of drift.
    #[inline]
    pub fn stable(probability: f64) -> Self {
        Self::new(probability, Signal::Stable)
    }
}

/// The coefficients of a linear model.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Weights {
    /// The weight of the constant feature.
    pub bias: f64,
    /// One weight per feature index; any beyond the end are 0.
    pub features: Vec<f64>,
}

/// A named reading of a learner's state, such as its decay or the size of its window.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Gauge {
    /// A `snake_case` name, which is also its key in JSON output.
    pub name: &'static str,
    /// The reading, always finite.
    pub value: f64,
}

impl Gauge {
    /// A reading.
    pub fn new(name: &'static str, value: f64) -> Self {
        Self { name, value }
    }
}
