//! A window of fixed size.

use stream_core::{
    Domain, Example, Gauge, Learner, LearnerEntry, Outcome, Param, Persist, Row, StateError,
    StateReader, StateWriter,
};

use crate::base::{BASE, Base, Member, flip_example, save_members};

const SIZE: Param =
    Param::new("size", "500", Domain::Count(1, 1_000_000_000), "the most rows in the window");
const STEPS: Param = Param::new(
    "steps",
    "4",
    Domain::Count(1, 1000),
    "steps in which the window moves by its own length; each costs one model",
);

/// `window`: a base learner that has seen only the last rows.
///
/// # Equations
///
/// A fresh model starts every `size/steps` rows, rounded up, and all of them learn every row. The
/// oldest predicts, and goes before it would have seen more than `size` rows. That equals refitting
/// at those moments, with no row stored and no pause.
///
/// # Parameters
///
/// `base`, `size` and `steps`. With as many steps as rows the window is always exactly `size` long.
///
/// # Example
///
#[doc = flip_example!("window:base=naive-bayes,size=500")]
///
/// # Paper
///
/// The survey, section 4.4.
pub const WINDOW: LearnerEntry = LearnerEntry {
    name: "window",
    summary: "any learner, fitted on the last rows only",
    params: &[BASE, SIZE, STEPS],
    build: |settings| {
        let (base, size) = (Base::new(settings), settings.count(&SIZE));
        let stride = size.div_ceil(settings.count(&STEPS));
        Ok(Box::new(Window { base, size, stride, models: Vec::new() }))
    },
};

struct Window {
    base: Base,
    size: usize,
    stride: usize,
    /// Oldest first, each with the number of rows that it has seen.
    models: Vec<Member<usize>>,
}

impl Learner for Window {
    fn predict(&self, row: Row<'_>) -> f64 {
        self.models.first().map_or(0.5, |oldest| oldest.model.predict(row))
    }

    fn learn(&mut self, example: Example<'_>) -> Outcome {
        let mut probability = self.models.is_empty().then_some(0.5);
        if let Some(oldest) = self.models.first().filter(|oldest| oldest.record >= self.size) {
            probability = Some(oldest.model.predict(example.row()));
            self.models.remove(0);
        }
        if self.models.last().is_none_or(|newest| newest.record >= self.stride) {
            self.models.push(Member { model: self.base.fresh(), record: 0 });
        }
        for member in &mut self.models {
            probability.get_or_insert(member.model.learn(example).prediction);
            member.record += 1;
        }
        Outcome::stable(probability.unwrap_or(0.5))
    }

    fn gauges(&self) -> Vec<Gauge> {
        let rows = self.models.first().map_or(0, |oldest| oldest.record);
        vec![Gauge::new("window_rows", rows as f64)]
    }
}

impl Persist for Window {
    fn save(&self, out: &mut StateWriter) {
        save_members(&self.models, out);
    }

    fn restore(&mut self, input: &mut StateReader<'_>) -> Result<(), StateError> {
        self.models = self.base.restore_members(input, self.size.div_ceil(self.stride))?;
        let sound = self.models.iter().all(|member| member.record <= self.size);
        StateError::unless(sound, "a model has seen more rows than the window holds")
    }
}
