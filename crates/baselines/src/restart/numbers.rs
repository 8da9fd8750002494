//! `restart` for numbers.

use serde::{Deserialize, Serialize};
use stream_core::math::ln;
use stream_core::{
    Case, Domain, Gauge, Param, Persist, Regressor, RegressorEntry, Row, Signal, StateError,
    StateReader, StateWriter,
};

use super::{DETECTOR, Restart, base};

const BASE: Param = base("rls", Domain::Regressor);

/// The share of residuals that are misses while nothing changes.
const MISS_RATE: f64 = 0.2;
/// The tolerance moves so slowly that residuals twice as large cause about 70 extra misses.
const TRACKING_RATE: f64 = 0.01;
/// The rate at a model's `n`th residual is at least this over `n`, to follow its early progress.
const EARLY_RATE: f64 = 20.0;

/// As [`RESTART`](crate::RESTART). A miss is a residual among the largest fifth of the current
/// model's usual ones, so any detector will do, in any unit, and a wild label is only one miss.
pub const ENTRY: RegressorEntry = RegressorEntry {
    name: crate::RESTART.name,
    summary: crate::RESTART.summary,
    params: &[BASE, DETECTOR.with_default("hddm-a")],
    build: |settings| {
        let base = settings.regressor(&BASE).clone();
        let restart = Restart::new(move || base.build(), settings.detector(&DETECTOR).build());
        Ok(Box::new(OfNumbers { restart, tolerance: Tolerance::default(), has_learned: false }))
    },
};

/// A quantile of the residuals' sizes, tracked by gradient steps on its logarithm.
#[derive(Default, Serialize, Deserialize)]
struct Tolerance {
    log_size: f64,
    residuals: u32,
}

impl Tolerance {
    fn is_exceeded_by(&mut self, residual: f64) -> bool {
        // An exact fit says nothing of the size of a miss.
        if residual == 0.0 {
            return false;
        }
        let log_size = ln(residual.abs());
        if self.residuals == 0 {
            self.log_size = log_size;
        }
        self.residuals = self.residuals.saturating_add(1);
        let is_miss = log_size > self.log_size;
        let rate = (EARLY_RATE / f64::from(self.residuals)).clamp(TRACKING_RATE, 1.0);
        self.log_size += rate * (f64::from(is_miss) - MISS_RATE);
        is_miss
    }
}

struct OfNumbers {
    restart: Restart<dyn Regressor>,
    tolerance: Tolerance,
    /// Until then the prediction is 0, and its residual says only where the labels lie.
    has_learned: bool,
}

impl OfNumbers {
    fn judge(&mut self, case: Case<'_, f64>, issued: Option<f64>) -> Signal {
        self.has_learned = true;
        let Some(issued) = issued else { return Signal::Stable };
        let is_miss = self.tolerance.is_exceeded_by(case.label() - issued);
        let signal = self.restart.review(is_miss, |successor| _ = successor.learn(case));
        if signal == Signal::Drift {
            self.tolerance = Tolerance::default();
        }
        signal
    }
}

impl Regressor for OfNumbers {
    fn predict(&self, row: Row<'_>) -> f64 {
        self.restart.current.predict(row)
    }

    fn learn(&mut self, case: Case<'_, f64>) -> (f64, Signal) {
        let prediction = self.restart.current.learn(case).0;
        (prediction, self.judge(case, self.has_learned.then_some(prediction)))
    }

    fn predict_noting(&self, row: Row<'_>, notes: &mut Vec<f64>) -> f64 {
        let prediction = self.restart.current.predict_noting(row, notes);
        notes.push(self.has_learned.into());
        self.restart.sign(notes, prediction);
        prediction
    }

    fn learn_late(&mut self, case: Case<'_, f64>, notes: &[f64]) -> Signal {
        let (own_notes, issued) = match self.restart.own(notes) {
            Some(([own_notes @ .., had_learned], issued)) => {
                (own_notes, (*had_learned > 0.0).then_some(issued))
            }
            _ if notes.is_empty() => return self.learn(case).1,
            _ => (&[][..], None),
        };
        self.restart.current.learn_late(case, own_notes);
        self.judge(case, issued)
    }

    fn predict_frozen(&self, row: Row<'_>) -> f64 {
        self.restart.current.predict_frozen(row)
    }

    fn gauges(&self) -> Vec<Gauge> {
        self.restart.gauges_with(self.restart.current.gauges())
    }
}

impl Persist for OfNumbers {
    fn save(&self, out: &mut StateWriter) {
        out.write(&(&self.tolerance, self.has_learned));
        self.restart.save(out);
    }

    fn restore(&mut self, input: &mut StateReader<'_>) -> Result<(), StateError> {
        (self.tolerance, self.has_learned) = input.read()?;
        StateError::unless(
            self.tolerance.log_size.is_finite(),
            "its usual residual is impossible",
        )?;
        self.restart.restore(input)
    }
}
