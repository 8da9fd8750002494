//! Batch scoring: answering rows with a model that learns nothing.

use stream_core::{Arrival, Event, Row, map_on_every_core, plain_id};

use super::join::Key;
use super::predictors::Predictor;
use super::stream_loop::label_of;
use super::{LabelFate, Loop, Observer};
use crate::Reply;

/// Fewer rows are not worth a thread.
pub(crate) const ROWS_OF_A_THREAD: usize = 256;

impl<P: Predictor> Loop<P> {
    /// Answers each row, on every core, and scores each label.
    pub fn score_in_batch(
        &mut self,
        events: &[Event<'_>],
        observer: &mut impl Observer<P>,
    ) -> Vec<Reply> {
        let predictor = &self.predictor;
        let answer = |event: &Event<'_>| {
            (!event.is_label()).then(|| predictor.predict_in_batch(event.record.row))
        };
        let answers = map_on_every_core(events, ROWS_OF_A_THREAD, answer);
        events
            .iter()
            .zip(answers)
            .map(|(&event, answer)| self.score_one(event, answer, observer))
            .collect()
    }

    fn score_one(
        &mut self,
        event: Event<'_>,
        answer: Option<P::Answer>,
        observer: &mut impl Observer<P>,
    ) -> Reply {
        let (waiting, label) = (&mut self.batch_answers, label_of(&event));
        let is_joined = matches!(event.arrival, Arrival::ById | Arrival::Outcome);
        let key = is_joined.then(|| Key::of(plain_id(event.id.as_bytes())));
        if let Some((key, label)) = key.zip(label) {
            let Some((answer, row)) = waiting.remove(&key) else {
                observer.count(|arrivals| arrivals.unmatched_labels += 1);
                return Reply::Label(LabelFate::Expired);
            };
            observer.score(Row::default(), &answer, label, self.batch_rows - row);
            return Reply::Label(LabelFate::Learned);
        }
        if let Some((answer, _)) = key.and_then(|key| waiting.get(&key)) {
            observer.count(|arrivals| arrivals.repeated_rows += 1);
            return Reply::Answer(answer.clone().into());
        }
        let mut answer =
            answer.unwrap_or_else(|| self.predictor.predict_in_batch(event.record.row));
        self.predictor.decide_now(&mut answer);
        self.predictor.answer_served(&answer);
        self.batch_rows += 1;
        if let Some(key) = key.filter(|_| (waiting.len() as u64) < self.timing.max_waiting) {
            waiting.insert(key, (answer.clone(), self.batch_rows));
        }
        observer.serve(event.record.row, &answer, event.time);
        label.into_iter().for_each(|label| observer.score(event.record.row, &answer, label, 0));
        observer.close_row(&self.predictor);
        Reply::Answer(answer.into())
    }
}
