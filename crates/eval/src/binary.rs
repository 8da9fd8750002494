//! The task of saying yes or no.

use serde::{Deserialize, Serialize};
use stream_core::{
    Example, Label, Learner, Persist, Row, Signal, Silence, StateError, StateReader, StateWriter,
};

use crate::task::{Labelled, Task};

pub(crate) struct Binary {
    pub learner: Box<dyn Learner>,
    pub labels: LabelHistory,
}

/// The labels that have arrived, which is all that the trivial rivals go by.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub(crate) struct LabelHistory {
    pub learned: u64,
    last: Label,
    /// Negatives, then positives.
    counts: [u64; 2],
}

impl LabelHistory {
    pub fn is_sound(&self) -> bool {
        self.learned.max(self.counts[0]).max(self.counts[1]) < u64::MAX / 2
    }
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct BinaryAnswer {
    pub probability: f64,
    pub no_change: Label,
    pub majority: Label,
}

impl Binary {
    #[inline]
    fn beside_rivals(&self, probability: f64) -> BinaryAnswer {
        let LabelHistory { last, counts: [negatives, positives], .. } = self.labels;
        BinaryAnswer { probability, no_change: last, majority: positives > negatives }
    }

    /// Shows the rivals a label. A row of weight 0 gives the learner no example.
    #[inline]
    fn receive<'a>(&mut self, labelled: Labelled<'a, Label>) -> Option<Example<'a>> {
        let example = Example::weighted(labelled.row, labelled.label, labelled.weight);
        self.labels.last = labelled.label;
        self.labels.counts[usize::from(labelled.label)] += 1;
        self.labels.learned += u64::from(example.is_some());
        example
    }
}

impl Task for Binary {
    type Label = Label;
    type Answer = BinaryAnswer;

    #[inline]
    fn predict(&self, row: Row<'_>) -> BinaryAnswer {
        self.beside_rivals(self.learner.predict(row))
    }

    fn predict_noting(&self, row: Row<'_>, notes: &mut Vec<f64>) -> BinaryAnswer {
        self.beside_rivals(self.learner.predict_noting(row, notes))
    }

    #[inline]
    fn learn(&mut self, labelled: Labelled<'_, Label>) -> (BinaryAnswer, Signal) {
        let rivals = self.beside_rivals(0.0);
        let (probability, signal) = match self.receive(labelled) {
            Some(example) => {
                let outcome = self.learner.learn(example);
                (outcome.probability, outcome.signal)
            }
            None => (self.learner.predict(labelled.row), Signal::Stable),
        };
        (BinaryAnswer { probability, ..rivals }, signal)
    }

    fn learn_late(&mut self, labelled: Labelled<'_, Label>, notes: &[f64], taught: f64) -> Signal {
        match self.receive(labelled) {
            None => Signal::Stable,
            Some(example) if taught == 0.0 => self.learner.learn_late(example, notes),
            Some(example) => self.learner.learn_after_silence(example, notes, taught),
        }
    }

    fn row_served(&mut self) {
        self.learner.row_served();
    }

    fn learn_from_silence(&mut self, row: Row<'_>, notes: &[f64], silence: Silence) {
        if let Some(example) = Example::weighted(row, true, silence.weight) {
            let silence = Silence::new(silence.taught, silence.evidence, example.weight());
            self.learner.learn_from_silence(row, notes, silence);
        }
    }

    fn is_positive(label: Label) -> Option<bool> {
        Some(label)
    }

    fn is_sound(answer: &BinaryAnswer) -> bool {
        (0.0..=1.0).contains(&answer.probability)
    }
}

impl Persist for Binary {
    fn save(&self, out: &mut StateWriter) {
        out.section("labels", |out| out.write(&self.labels));
        out.section("learner", |out| self.learner.save(out));
    }

    fn restore(&mut self, input: &mut StateReader<'_>) -> Result<(), StateError> {
        self.labels = input.required_section("labels", StateReader::read)?;
        StateError::unless(self.labels.is_sound(), "its row counts are impossible")?;
        input.required_section("learner", |input| self.learner.restore(input))
    }
}
