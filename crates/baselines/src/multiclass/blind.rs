//! Learners that ignore the features.

use stream_core::{
    Class, Example, Learner, LearnerEntry, MAX_CLASSES, Multiclass, Outcome, Persist, Row,
    StateError, StateReader, StateWriter,
};

use super::scores::{are_sound, shares, slot};

pub(crate) const NO_CHANGE: LearnerEntry<Multiclass> = LearnerEntry {
    name: "no-change",
    summary: "repeats the last label",
    params: &[],
    build: |_| Ok(Box::new(Blind { repeats: true, weights: Vec::new(), last: 0 })),
};

pub(crate) const MAJORITY: LearnerEntry<Multiclass> = LearnerEntry {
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

impl Learner<Multiclass> for Blind {
    fn predict(&self, _: Row<'_>) -> Vec<f64> {
        if self.repeats {
            (0..self.weights.len()).map(|class| f64::from(class == self.last as usize)).collect()
        } else {
            shares(&self.weights)
        }
    }

    fn learn(&mut self, example: Example<'_, Class>) -> Outcome<Vec<f64>> {
        let probabilities = self.predict(example.row());
        *slot(&mut self.weights, example.label()) += example.weight();
        self.last = example.label();
        Outcome::stable(probabilities)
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
