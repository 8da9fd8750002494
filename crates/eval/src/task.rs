//! What the loop needs to know about a kind of prediction.

use serde::Serialize;
use serde::de::DeserializeOwned;
use stream_core::{Persist, Row, Signal, Silence, Time};

use crate::Arrivals;

/// A learner, and the trivial rivals that see the same labels at the same moments.
pub(crate) trait Task: Persist {
    type Label: Copy + Into<f64> + Serialize + DeserializeOwned;
    /// What the learner and its rivals say about a row.
    type Answer: Clone + Serialize + DeserializeOwned;

    /// Answers a row whose label is not coming.
    fn predict(&self, row: Row<'_>) -> Self::Answer;

    /// Answers one of many rows that have no label learned in between.
    fn predict_frozen(&self, row: Row<'_>) -> Self::Answer;

    /// Answers a row whose label may come late.
    fn predict_noting(&self, row: Row<'_>, notes: &mut Vec<f64>) -> Self::Answer;

    /// Answers a row and learns its label at once.
    fn learn(&mut self, labelled: Labelled<'_, Self::Label>) -> (Self::Answer, Signal);

    /// Learns a label that comes late. `taught` is the evidence already drawn from its silence.
    fn learn_late(
        &mut self,
        labelled: Labelled<'_, Self::Label>,
        notes: &[f64],
        taught: f64,
    ) -> Signal;

    fn row_served(&mut self);

    /// Told once of each answer that is given out, however often its row is shown.
    fn answer_served(&mut self, _answer: &Self::Answer) {}

    /// Gives a row that is answered again the yes or no that it got before.
    fn stand_by(_answer: &mut Self::Answer, _served: &Self::Answer) {}

    fn learn_from_silence(&mut self, row: Row<'_>, notes: &[f64], silence: Silence);

    /// Whether the label is a yes, if there are two classes. Only then is silence learned from.
    fn is_positive(label: Self::Label) -> Option<bool>;

    /// Whether a stored answer is one that could have been given.
    fn is_sound(answer: &Self::Answer) -> bool;
}

#[derive(Clone, Copy)]
pub(crate) struct Labelled<'a, L> {
    pub row: Row<'a>,
    pub label: L,
    pub weight: f64,
}

/// Told of all that happens in the loop. `()` measures nothing.
pub(crate) trait Metrics<T: Task> {
    /// A row has been predicted, at this time by the clock.
    fn open_row(&mut self, _time: Option<Time>) {}

    /// This is the answer that it got.
    fn serve(&mut self, _answer: &T::Answer) {}

    /// The label is known of the row that was given `answer`, `_rows_ago` rows before the latest.
    fn score(&mut self, _answer: &T::Answer, _label: T::Label, _rows_ago: u64) {}

    fn drift(&mut self, _time: Option<Time>) {}

    /// Everything that the latest row made due has been learned.
    fn close_row(&mut self, _task: &T) {}

    fn count(&mut self, _change: impl Fn(&mut Arrivals)) {}
}

impl<T: Task> Metrics<T> for () {}

impl<T: Task, M: Metrics<T>> Metrics<T> for [&mut M; 2] {
    #[inline]
    fn open_row(&mut self, time: Option<Time>) {
        self.iter_mut().for_each(|metrics| metrics.open_row(time));
    }

    #[inline]
    fn serve(&mut self, answer: &T::Answer) {
        self.iter_mut().for_each(|metrics| metrics.serve(answer));
    }

    #[inline]
    fn score(&mut self, answer: &T::Answer, label: T::Label, rows_ago: u64) {
        self.iter_mut().for_each(|metrics| metrics.score(answer, label, rows_ago));
    }

    fn drift(&mut self, time: Option<Time>) {
        self.iter_mut().for_each(|metrics| metrics.drift(time));
    }

    #[inline]
    fn close_row(&mut self, task: &T) {
        self.iter_mut().for_each(|metrics| metrics.close_row(task));
    }

    fn count(&mut self, change: impl Fn(&mut Arrivals)) {
        self.iter_mut().for_each(|metrics| metrics.count(&change));
    }
}
