//! The scaler in front of any learner.

use std::cell::RefCell;

use stream_core::{
    Censored, Example, Gauge, Learner, Outcome, Persist, Row, RowBuf, Signal, StateError,
    StateReader, StateWriter, Waiting, WaitingRow, WaitingView, Weights,
};

use super::scaler::{Scaled, Scaler};
use crate::state::{Component, old_models, sections};

/// Running standardisation in front of any learner.
///
/// A feature that most rows have becomes `(value - mean) / deviation`, and a rarer one is divided
/// by its root mean square, so sparse rows stay sparse. Both are clipped at ±6. Categories and
/// features that have only ever been 1 are left alone, and a missing value stays missing. The
/// statistics follow the last few thousand values, and start afresh after a run of values that are
/// far too large or small for them.
///
/// ```
/// use stream_core::{Example, Learner, RowBuf};
/// use tracker::{Auto, Scale};
///
/// let mut model = Scale::new(Box::new(Auto::default()));
/// let (high, low) = (RowBuf::from_dense(&[1e9 + 1.0]), RowBuf::from_dense(&[1e9]));
/// for t in 0..200 {
///     let (row, label) = if t % 3 == 0 { (&high, true) } else { (&low, false) };
///     model.learn(Example::new(row.as_row(), label));
/// }
/// assert!(model.predict(high.as_row()) > 0.5);
/// ```
pub struct Scale {
    scaler: Scaler,
    base: Box<dyn Learner>,
}

thread_local! {
    /// Buffers to reuse. It is a stack because the base may itself hold a `Scale`.
    static SPARE: RefCell<Vec<(Vec<Scaled>, RowBuf)>> = const { RefCell::new(Vec::new()) };
}

impl Scale {
    /// Scales every row before `base` sees it.
    pub fn new(base: Box<dyn Learner>) -> Self {
        Self { scaler: Scaler::default(), base }
    }
}

fn with_scaled<T>(scaler: &Scaler, row: Row<'_>, work: impl FnOnce(Row<'_>) -> T) -> T {
    let (mut scaled, mut out) = SPARE.with_borrow_mut(Vec::pop).unwrap_or_default();
    scaler.scale(row, &mut scaled);
    out.clear();
    for (position, feature) in scaled.iter().enumerate() {
        let given = row.features().get(position);
        match given.and_then(|given| given.category_of()) {
            Some(column) => out.push_category(feature.index, column),
            None if let Some(season) = given.and_then(|given| given.season()) => {
                out.push_season(feature.index, season);
            }
            None => out.push_number(feature.index, f64::from(feature.value)),
        }
    }
    row.missing().iter().for_each(|&index| out.push_missing(index));
    let result = work(out.as_row());
    SPARE.with_borrow_mut(|spare| spare.push((scaled, out)));
    result
}

impl Learner for Scale {
    fn predict(&self, row: Row<'_>) -> f64 {
        with_scaled(&self.scaler, row, |row| self.base.predict(row))
    }

    fn learn(&mut self, example: Example<'_>) -> Outcome {
        let outcome =
            with_scaled(&self.scaler, example.row(), |row| self.base.learn(example.with_row(row)));
        self.scaler.learn(example.row());
        outcome
    }

    fn predict_traced(&self, row: Row<'_>, trace: &mut Vec<f64>) -> f64 {
        with_scaled(&self.scaler, row, |row| self.base.predict_traced(row, trace))
    }

    fn predict_in_batch(&self, row: Row<'_>) -> f64 {
        with_scaled(&self.scaler, row, |row| self.base.predict_in_batch(row))
    }

    fn learn_censored(&mut self, row: Row<'_>, trace: &[f64], censored: Censored) {
        with_scaled(&self.scaler, row, |row| self.base.learn_censored(row, trace, censored));
    }

    fn learn_late(&mut self, example: Example<'_>, trace: &[f64], prior_evidence: f64) -> Signal {
        let signal = with_scaled(&self.scaler, example.row(), |row| {
            self.base.learn_late(example.with_row(row), trace, prior_evidence)
        });
        self.scaler.learn(example.row());
        signal
    }

    fn row_served(&mut self, trace: &[f64]) {
        self.base.row_served(trace);
    }

    fn review_waiting(&mut self, outer: &dyn Waiting) {
        let translate = |it: WaitingRow<'_>, visit: &mut dyn FnMut(WaitingRow<'_>)| {
            with_scaled(&self.scaler, it.row, |row| visit(WaitingRow { row, ..it }));
        };
        let default_label = outer.default_label();
        self.base.review_waiting(&WaitingView { outer, default_label, translate });
    }

    fn kept_labels(&self) -> u64 {
        self.base.kept_labels()
    }

    fn correct(&mut self, place: u64, wrong: bool, right: bool) {
        self.base.correct(place, wrong, right);
    }

    /// The base's weights, which are those of the scaled features and so can be compared.
    fn weights(&self) -> Option<Weights> {
        self.base.weights()
    }

    fn gauges(&self) -> Vec<Gauge> {
        self.base.gauges()
    }
}

impl Persist for Scale {
    fn save(&self, out: &mut StateWriter) {
        self.scaler.save_in(sections::SCALER, out);
        self.base.save(out);
    }

    fn restore(&mut self, input: &mut StateReader<'_>) -> Result<(), StateError> {
        self.scaler.restore_or_upgrade(sections::SCALER, input, old_models::scaler)?;
        StateError::unless(self.scaler.is_sound(), "the scaler is malformed")?;
        self.base.restore(input)
    }
}
