//! Scoring a model that learns nothing.

use foldhash::HashMap;
use stream_core::Arrival;

use super::join::Key;
use super::{Handled, Incoming, Loop, book};
use crate::LabelFate;
use crate::task::{Metrics, Task};

/// The answers whose labels may come by id. They are no part of the model, and are not saved.
pub(super) struct FrozenAnswers<A> {
    rows: u64,
    /// Each with the number of its row.
    waiting: HashMap<Key, (A, u64)>,
}

impl<A> Default for FrozenAnswers<A> {
    fn default() -> Self {
        Self { rows: 0, waiting: HashMap::default() }
    }
}

impl<T: Task> Loop<T> {
    /// Answers a row, or scores a label, and learns nothing.
    pub fn score_frozen(
        &mut self,
        event: Incoming<'_, T::Label>,
        metrics: &mut impl Metrics<T>,
    ) -> Handled<T::Answer> {
        let FrozenAnswers { rows, waiting } = &mut self.frozen;
        let key = (event.arrival == Arrival::ById).then(|| Key::of(event.id.as_bytes()));
        if let Some((key, label)) = key.zip(event.label) {
            let Some((answer, row)) = waiting.remove(&key) else {
                metrics.count(|arrivals| arrivals.unmatched_labels += 1);
                return Handled::Label(LabelFate::Expired);
            };
            metrics.score(&answer, label, *rows - row);
            return Handled::Label(LabelFate::Learned);
        }
        if let Some((answer, _)) = key.and_then(|key| waiting.get(&key)) {
            metrics.count(|arrivals| arrivals.repeated_rows += 1);
            return Handled::Row(answer.clone());
        }
        let answer = self.task.predict_frozen(event.row);
        self.task.answer_served(&answer);
        *rows += 1;
        if let Some(key) = key.filter(|_| (waiting.len() as u64) < self.timing.max_waiting) {
            waiting.insert(key, (answer.clone(), *rows));
        }
        book(&answer, event.label, event.time, metrics);
        metrics.close_row(&self.task);
        Handled::Row(answer)
    }
}
