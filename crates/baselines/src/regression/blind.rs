//! Learners that ignore the features.

use stream_core::{
    Case, Persist, Regressor, RegressorEntry, Row, Signal, StateError, StateReader, StateWriter,
};

pub(super) const NO_CHANGE: RegressorEntry = RegressorEntry {
    name: "no-change",
    summary: "repeats the last label",
    params: &[],
    build: |_| Ok(Box::new(Blind { repeats: true, value: 0.0, weight: 0.0 })),
};

pub(super) const MEAN: RegressorEntry = RegressorEntry {
    name: "mean",
    summary: "the mean of the labels so far",
    params: &[],
    build: |_| Ok(Box::new(Blind { repeats: false, value: 0.0, weight: 0.0 })),
};

struct Blind {
    repeats: bool,
    value: f64,
    weight: f64,
}

impl Regressor for Blind {
    fn predict(&self, _: Row<'_>) -> f64 {
        self.value
    }

    fn learn(&mut self, case: Case<'_, f64>) -> (f64, Signal) {
        self.weight += case.weight();
        let mean = self.value + (case.label() - self.value) * (case.weight() / self.weight);
        let next = if self.repeats { case.label() } else { mean };
        (std::mem::replace(&mut self.value, next), Signal::Stable)
    }
}

impl Persist for Blind {
    fn save(&self, out: &mut StateWriter) {
        out.write(&(self.value, self.weight));
    }

    fn restore(&mut self, input: &mut StateReader<'_>) -> Result<(), StateError> {
        (self.value, self.weight) = input.read()?;
        let is_sound =
            self.value.abs() <= 2.0 * Case::MAX_LABEL && (0.0..1e30).contains(&self.weight);
        StateError::unless(is_sound, "its mean is out of range")
    }
}
