//! The task of saying yes or no.

use serde::{Deserialize, Serialize};
use stream_core::{
    Example, Label, Learner, Persist, Row, Signal, Silence, StateError, StateReader, StateWriter,
};

use crate::Decision;
use crate::decision::Decider;
use crate::task::{Labelled, Task};

pub(crate) struct Binary {
    pub learner: Box<dyn Learner>,
    pub labels: LabelHistory,
    pub decider: Option<Decider>,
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
#[serde(from = "SavedAnswer", into = "SavedAnswer")]
pub(crate) struct BinaryAnswer {
    pub probability: f64,
    pub no_change: Label,
    pub majority: Label,
    /// What the policy said, if there was one.
    pub is_yes: Option<bool>,
}

/// The decision shares the last byte with `majority`, so that answers saved without one still read.
type SavedAnswer = (f64, bool, u8);

impl From<BinaryAnswer> for SavedAnswer {
    fn from(BinaryAnswer { probability, no_change, majority, is_yes }: BinaryAnswer) -> Self {
        let decision = is_yes.map_or(0, |is_yes| 2 | u8::from(is_yes) << 2);
        (probability, no_change, u8::from(majority) | decision)
    }
}

impl From<SavedAnswer> for BinaryAnswer {
    fn from((probability, no_change, bits): SavedAnswer) -> Self {
        let is_yes = (bits & 2 != 0).then_some(bits & 4 != 0);
        Self { probability, no_change, majority: bits & 1 != 0, is_yes }
    }
}

impl BinaryAnswer {
    /// `threshold` counts only if there was no policy.
    #[inline]
    pub fn says_yes(&self, threshold: f64) -> bool {
        self.is_yes.unwrap_or(self.probability > threshold)
    }

    #[inline]
    pub fn decision(&self) -> Decision {
        Decision { probability: self.probability, is_yes: self.says_yes(0.5) }
    }
}

impl Binary {
    #[inline]
    fn answer(&self, probability: f64, labels: LabelHistory) -> BinaryAnswer {
        let LabelHistory { last, counts: [negatives, positives], .. } = labels;
        let is_yes = self.decider.as_ref().map(|decider| decider.says_yes(probability));
        BinaryAnswer { probability, no_change: last, majority: positives > negatives, is_yes }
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
        self.answer(self.learner.predict(row), self.labels)
    }

    fn predict_frozen(&self, row: Row<'_>) -> BinaryAnswer {
        self.answer(self.learner.predict_frozen(row), self.labels)
    }

    fn predict_noting(&self, row: Row<'_>, notes: &mut Vec<f64>) -> BinaryAnswer {
        self.answer(self.learner.predict_noting(row, notes), self.labels)
    }

    #[inline]
    fn learn(&mut self, labelled: Labelled<'_, Label>) -> (BinaryAnswer, Signal) {
        let labels_before = self.labels;
        let (probability, signal) = match self.receive(labelled) {
            Some(example) => {
                let outcome = self.learner.learn(example);
                (outcome.probability, outcome.signal)
            }
            None => (self.learner.predict(labelled.row), Signal::Stable),
        };
        (self.answer(probability, labels_before), signal)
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

    #[inline]
    fn answer_served(&mut self, answer: &BinaryAnswer) {
        if let Some((decider, is_yes)) = self.decider.as_mut().zip(answer.is_yes) {
            decider.record(answer.probability, is_yes);
        }
    }

    fn stand_by(answer: &mut BinaryAnswer, served: &BinaryAnswer) {
        answer.is_yes = served.is_yes;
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
        if let Some(decider) = &self.decider {
            out.section("policy", |out| out.write(decider));
        }
        out.section("learner", |out| self.learner.save(out));
    }

    fn restore(&mut self, input: &mut StateReader<'_>) -> Result<(), StateError> {
        self.labels = input.required_section("labels", StateReader::read)?;
        StateError::unless(self.labels.is_sound(), "its row counts are impossible")?;
        self.decider = input.section("policy", StateReader::read)?;
        StateError::unless(self.decider.iter().all(Decider::is_sound), "its policy is impossible")?;
        input.required_section("learner", |input| self.learner.restore(input))
    }
}
