//! What every learner can do.

use crate::{
    Binary, Class, Derivations, Derived, Example, Persist, Row, Signal, TaskKind, Waiting,
};

/// A model that learns one row at a time. [`TaskKind`] says what it predicts.
pub trait Learner<T: TaskKind = Binary>: Persist + Send + Sync {
    /// The prediction for the next row of the stream.
    fn predict(&self, row: Row<'_>) -> T::Prediction;

    /// Learns an example. The outcome holds exactly what [`predict`](Self::predict) would have
    /// said just before, so that test-then-train scores each row once.
    fn learn(&mut self, example: Example<'_, T::Label>) -> Outcome<T::Prediction>;

    /// Predicts a row whose label will come late. A learner that needs to recall what it believed
    /// at this moment appends that to `trace`, and gets it back in [`learn_late`](Self::learn_late).
    fn predict_traced(&self, row: Row<'_>, trace: &mut Vec<f64>) -> T::Prediction {
        let _ = trace;
        self.predict(row)
    }

    /// Learns an example that was predicted some rows ago. `prior_evidence` is what
    /// [`learn_censored`](Self::learn_censored) has been told of it, and otherwise 0.
    fn learn_late(
        &mut self,
        example: Example<'_, T::Label>,
        trace: &[f64],
        prior_evidence: f64,
    ) -> Signal {
        let _ = (trace, prior_evidence);
        self.learn(example).signal
    }

    /// Batch scoring: the prediction for one of many rows that have no label learned in between. It
    /// leans on nothing that goes stale within a few rows, such as the last label.
    fn predict_in_batch(&self, row: Row<'_>) -> T::Prediction {
        self.predict(row)
    }

    /// A quick stand-in for [`predict_in_batch`](Self::predict_in_batch) that errs no less, for a
    /// caller that asks between labels.
    fn estimate_in_batch(&self, row: Row<'_>) -> T::Prediction {
        self.predict_in_batch(row)
    }

    /// Learns from a row that is still waiting for its label, where one of two classes is reported
    /// sooner than the other. A learner that cannot take back what it has learned ignores this.
    fn learn_censored(&mut self, row: Row<'_>, trace: &[f64], censored: Censored) {
        let _ = (row, trace, censored);
    }

    /// Says that the row with this trace has been served, and its label is still to come. A learner
    /// can so count its waits, and spread long work over rows though labels come many at a time.
    fn row_served(&mut self, trace: &[f64]) {
        let _ = trace;
    }

    /// Offers the rows that are waiting. It follows each row that may wait, and each label by id.
    fn review_waiting(&mut self, waiting: &dyn Waiting) {
        let _ = waiting;
    }

    /// How many labels it has ever kept for later fits. One that is kept has the count from before
    /// it as its place.
    fn kept_labels(&self) -> u64 {
        0
    }

    /// Replaces the label that was kept at `place`, if it is still there and is the `wrong` one.
    fn correct(&mut self, place: u64, wrong: T::Label, right: T::Label) {
        let _ = (place, wrong, right);
    }

    /// The current weights, if the learner is linear and has one output.
    fn weights(&self) -> Option<Weights> {
        None
    }

    /// The current weights in favour of a class, if the learner is linear and has learned it.
    fn weights_for(&self, class: Class) -> Option<Weights> {
        let _ = class;
        None
    }

    /// What it derives from its rows. A learner that has any is given each row's activity.
    fn derivations(&self) -> Option<&Derivations> {
        None
    }

    /// The weights of the features that it derives: its only ones, or those in favour of a `class`.
    fn derived_weights(&self, class: Option<Class>) -> Vec<(Derived, f64)> {
        let _ = class;
        Vec::new()
    }

    /// Readings that say how the learner is adapting, the most telling first.
    fn gauges(&self) -> Vec<Gauge> {
        Vec::new()
    }
}

/// What the lack of a label says about a row. Evidence is a log-likelihood ratio in favour of the
/// positive class, to be added to the log-odds of a prediction.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Censored {
    /// The evidence that the learner has already been given for this row.
    pub prior_evidence: f64,
    /// The evidence of the whole wait so far.
    pub evidence: f64,
    /// The row's sample weight.
    pub weight: f64,
}

/// What came of learning one example.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Outcome<P = f64> {
    /// The prediction made before the label was used.
    pub prediction: P,
    /// Whether the learner took this example as a sign of drift.
    pub signal: Signal,
}

impl<P> Outcome<P> {
    /// An outcome with a signal.
    #[inline]
    pub fn new(prediction: P, signal: Signal) -> Self {
        Self { prediction, signal }
    }

    /// An outcome without a sign of drift.
    #[inline]
    pub fn stable(prediction: P) -> Self {
        Self::new(prediction, Signal::Stable)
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
