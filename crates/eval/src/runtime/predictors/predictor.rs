//! What the loop needs of a task.

use serde::Serialize;
use serde::de::DeserializeOwned;
use stream_core::{Class, Code, Example, Learner, Outcome, Persist, Record, Row, Signal, TaskKind};

use crate::Answer;

pub(crate) type LabelOf<P> = <<P as Predictor>::Task as TaskKind>::Label;
type PredictionOf<P> = <<P as Predictor>::Task as TaskKind>::Prediction;

/// A learner, and the baselines that see the same labels at the same moments. What it persists is
/// all but the learner.
pub(crate) trait Predictor: Persist + Sync + 'static {
    type Task: TaskKind;
    /// What the learner and the baselines say about a row. Tickets hold it by position.
    type Answer: Clone + Into<Answer> + Send + Serialize + DeserializeOwned;

    /// An answer as it is remembered under its id.
    type Kept: Clone + From<Self::Answer> + Into<Self::Answer> + Send + Serialize + DeserializeOwned;

    fn learner(&self) -> &dyn Learner<Self::Task>;

    fn learner_mut(&mut self) -> &mut dyn Learner<Self::Task>;

    /// The columns of numbers that the learner has taken for codes.
    fn codes(&self) -> &[Code] {
        self.learner().derivations().map_or(&[], |found| &found.codes)
    }

    /// The labels that had any weight.
    fn rows_learned(&self) -> u64;

    fn answer(&self, row: Row<'_>, prediction: PredictionOf<Self>) -> Self::Answer;

    /// Shows the baselines a label that has some weight.
    fn receive(&mut self, label: LabelOf<Self>);

    /// A label as the learner is to be given it.
    #[inline]
    fn enrol(&mut self, label: LabelOf<Self>, _is_in_turn: bool) -> LabelOf<Self> {
        label
    }

    /// The learner's number of a class, if it has met it.
    fn learners_class(&self, class: Class) -> Option<Class> {
        Some(class)
    }

    /// Whether a stored answer is one that could have been given.
    fn is_sound(answer: &Self::Answer) -> bool;

    /// Answers a row whose label is not coming.
    #[inline]
    fn predict(&self, row: Row<'_>) -> Self::Answer {
        self.answer(row, self.learner().predict(row))
    }

    /// Answers one of many rows that have no label learned in between.
    fn predict_in_batch(&self, row: Row<'_>) -> Self::Answer {
        self.answer(row, self.learner().predict_in_batch(row))
    }

    /// Answers a row whose label may come late.
    fn predict_traced(&self, row: Row<'_>, trace: &mut Vec<f64>) -> Self::Answer {
        self.answer(row, self.learner().predict_traced(row, trace))
    }

    /// Answers a row and learns its label at once.
    #[inline]
    fn learn(&mut self, record: Record<'_>, label: LabelOf<Self>) -> (Self::Answer, Signal) {
        let (answer, signal) = self.train(record, label);
        if signal.is_some() {
            self.receive(label);
        }
        (answer, signal.unwrap_or_default())
    }

    /// The learner's share of that. A row of weight 0 is only predicted, and has no signal.
    #[inline]
    fn train(
        &mut self,
        record: Record<'_>,
        label: LabelOf<Self>,
    ) -> (Self::Answer, Option<Signal>) {
        let Some(example) = Example::weighted(record.row, label, record.weight) else {
            return (self.predict(record.row), None);
        };
        let example = example.with_label(self.enrol(label, true));
        let Outcome { prediction, signal } = self.learner_mut().learn(example);
        (self.answer(record.row, prediction), Some(signal))
    }

    /// Learns a label that comes late, as [`Learner::learn_late`] does.
    fn learn_late(
        &mut self,
        record: Record<'_>,
        label: LabelOf<Self>,
        (served, trace): (&Self::Answer, &[f64]),
        prior_evidence: f64,
    ) -> Signal {
        let Some(example) = Example::weighted(record.row, label, record.weight) else {
            return Signal::Stable;
        };
        let example = example.with_label(self.enrol(label, false));
        self.settle(record.row, label, served, trace);
        self.receive(label);
        self.learner_mut().learn_late(example, Self::learner_trace(trace), prior_evidence)
    }

    /// The part of a trace that is the learner's.
    fn learner_trace(trace: &[f64]) -> &[f64] {
        trace
    }

    /// Learns from the answer that was served, and from the rest of its trace.
    fn settle(&mut self, _: Row<'_>, _: LabelOf<Self>, _served: &Self::Answer, _trace: &[f64]) {}

    /// An answer as one number: a probability, or a forecast.
    fn gist(answer: &Self::Answer) -> f64;

    /// An answer whose classes are given these other numbers.
    fn renumbered(answer: Self::Answer, _classes: &[Class]) -> Self::Answer {
        answer
    }

    /// Makes an old answer small.
    fn abridge(_kept: &mut Self::Kept) {}

    /// Told once of each answer that is given out, however often its row is shown.
    fn answer_served(&mut self, _answer: &Self::Answer) {}

    /// Gives an answer that was worked out ahead the decision that it would get now.
    fn decide_now(&self, _answer: &mut Self::Answer) {}

    /// Gives a row that is answered again the decision that it got before.
    fn stand_by(_answer: &mut Self::Answer, _served: &Self::Answer) {}
}
