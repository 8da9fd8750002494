//! Learners that ignore the features.

use stream_core::{
    Example, Learner, LearnerEntry, Outcome, Persist, Regression, Row, StateError, StateReader,
    StateWriter,
};

pub(crate) const NO_CHANGE: LearnerEntry<Regression> = LearnerEntry {
    name: "no-change",
    summary: "repeats the last label",
    params: &[],
    build: |_| Ok(Box::new(Blind { repeats: true, value: 0.0, weight: 0.0 })),
};

pub(crate) const MEAN: LearnerEntry<Regression> = LearnerEntry {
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

impl Learner<Regression> for Blind {
    fn predict(&self, _: Row<'_>) -> f64 {
        self.value
    }

    fn learn(&mut self, example: Example<'_, f64>) -> Outcome {
        self.weight += example.weight();
        let mean = self.value + (example.label() - self.value) * (example.weight() / self.weight);
        let next = if self.repeats { example.label() } else { mean };
        Outcome::stable(std::mem::replace(&mut self.value, next))
    }
}

impl Persist for Blind {
    fn save(&self, out: &mut StateWriter) {
        out.write(&(self.value, self.weight));
    }

    fn restore(&mut self, input: &mut StateReader<'_>) -> Result<(), StateError> {
        (self.value, self.weight) = input.read()?;
        let is_sound =
            self.value.abs() <= 2.0 * stream_core::MAX_LABEL && (0.0..1e30).contains(&self.weight);
        StateError::unless(is_sound, "its mean is out of range")
    }
}
