//! Learners that ignore the features.

use stream_core::{
    Case, Class, MAX_CLASSES, MultiLearner, MultiLearnerEntry, Persist, Row, Signal, StateError,
    StateReader, StateWriter,
};

use super::{are_sound, shares, slot};

pub(super) const NO_CHANGE: MultiLearnerEntry = MultiLearnerEntry {
    name: "no-change",
    summary: "repeats the last label",
    params: &[],
    build: |_| Ok(Box::new(Blind { repeats: true, weights: Vec::new(), last: 0 })),
};

pub(super) const MAJORITY: MultiLearnerEntry = MultiLearnerEntry {
    name: "majority",
    summary: "the commonest label so far",
    params: &[],
    build: |_| Ok(Box::new(Blind { repeats: false, weights: Vec::new(), last: 0 })),
};

struct Blind {
    repeats: bool,
    weights: Vec<f64>,
    last: Class,
}

impl MultiLearner for Blind {
    fn predict(&self, _: Row<'_>, probabilities: &mut Vec<f64>) {
        shares(&self.weights, probabilities);
        if self.repeats {
            (0..).zip(probabilities).for_each(|(class, p)| *p = f64::from(class == self.last));
        }
    }

    fn learn(&mut self, case: Case<'_, Class>, probabilities: &mut Vec<f64>) -> Signal {
        self.predict(case.row(), probabilities);
        *slot(&mut self.weights, case.label()) += case.weight();
        self.last = case.label();
        Signal::Stable
    }
}

impl Persist for Blind {
    fn save(&self, out: &mut StateWriter) {
        out.write(&(&self.weights, self.last));
    }

    fn restore(&mut self, input: &mut StateReader<'_>) -> Result<(), StateError> {
        (self.weights, self.last) = input.read()?;
        let is_met = (self.last as usize) < self.weights.len().clamp(1, MAX_CLASSES);
        StateError::unless(is_met && are_sound(&self.weights), "a count is out of range")
    }
}
