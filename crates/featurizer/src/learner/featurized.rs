//! The learner in its wrapper.

use std::cell::RefCell;
use std::marker::PhantomData;

use serde::{Deserialize, Serialize};
use stream_core::{
    Activity, Censored, Class, Derivations, Derived, Example, Gauge, Learner, Outcome, Persist,
    Row, Section, Signal, StateError, StateReader, StateWriter, Waiting, WaitingRow, WaitingView,
    Weights,
};

use super::deriver::{Deriver, Work};
use super::trace::{self, Summarised, Trace};
use crate::evidence::{Advice, Review, Sample};

/// Its version also covers what it adds to traces.
const FEATURIZER: Section = Section::new("featurizer", 2);

thread_local!(static WORK: RefCell<Work> = RefCell::default());

/// A learner that has room for only so many keys and columns.
pub trait Advised {
    /// Takes in what the labels say of them. It may be told the same again.
    fn heed(&mut self, advice: &Advice);
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
struct State {
    deriver: Deriver,
    sample: Sample,
    #[serde(default)]
    review: Option<Review>,
    /// In the terms of the table's own columns.
    advice: Advice,
    /// The rows that have been served and the labels that have been learned.
    moment: u64,
}

/// Gives a learner the codes and the measures of activity that its labels speak for, and tells it
/// which keys and columns matter.
pub struct Featurized<T, L> {
    inner: L,
    /// A model from before there was any keeps the treatment that it was trained with.
    state: Option<State>,
    task: PhantomData<fn() -> T>,
}

impl State {
    /// Does some `work` on the learner's row. Nothing is kept.
    #[inline]
    fn peek<R>(&self, row: Row<'_>, activity: &[Activity], work: impl FnOnce(Row<'_>) -> R) -> R {
        if self.deriver.is_idle() {
            return work(row.with_activity(&[]));
        }
        WORK.with_borrow_mut(|own| {
            self.deriver.derive(row, activity, own);
            work(own.row.as_row())
        })
    }

    /// The same, and its new features keep their indices.
    #[inline]
    fn take<R>(
        &mut self,
        row: Row<'_>,
        activity: &[Activity],
        work: impl FnOnce(Row<'_>) -> R,
    ) -> R {
        let result = self.peek(row, activity, work);
        if self.deriver.is_idle() {
            self.deriver.indices.keep_up_to(row.width());
        } else {
            WORK.with_borrow(|own| own.new.iter().for_each(|&it| _ = self.deriver.indices.add(it)));
        }
        result
    }
}

impl<T: Summarised, L: Learner<T> + Advised> Featurized<T, L> {
    /// Wraps a learner that has seen nothing.
    pub fn new(inner: L) -> Self {
        Self { inner, state: Some(State::default()), task: PhantomData }
    }

    #[inline]
    fn ask<R>(&self, row: Row<'_>, ask: impl FnOnce(Row<'_>) -> R) -> R {
        match &self.state {
            Some(state) => state.peek(row, row.activity(), ask),
            None => ask(row),
        }
    }

    /// Counts a label that has been learned, and ends or begins a review if that is due.
    #[inline]
    fn observe(
        &mut self,
        example: Example<'_, T::Label>,
        served: Option<(f64, u64)>,
        signal: Signal,
    ) {
        let Some(state) = &mut self.state else { return };
        state.moment = state.moment.wrapping_add(1);
        let rows = state.sample.wants(T::TASK, example.target()).and_then(|weight| {
            state.sample.keep(|own| {
                own.row.copy_from(example.row().with_activity(&[]));
                example.row().activity().clone_into(&mut own.activity);
                (own.label, own.served, own.weight) =
                    (example.target(), served.map(|it| it.0), weight);
                own.moments =
                    [served.map_or(state.moment, |it| it.1.saturating_add(1)), state.moment];
            })
        });
        let ended = state.review.take_if(|review| review.count_label() || rows.is_some());
        let mut new_codes = Vec::new();
        if let Some(findings) = ended.as_ref().map(|review| review.findings.get()) {
            (state.deriver.found, state.advice) = (findings.found.clone(), findings.advice.clone());
            new_codes = state.deriver.latest_codes(&findings.values);
        }
        // After a drift the learner may have begun afresh.
        if ended.is_some() || signal == Signal::Drift {
            self.inner.heed(&Advice { new_codes, ..state.deriver.translate(&state.advice) });
        }
        if let Some(rows) = rows {
            let (found, advice) = (state.deriver.found.clone(), state.advice.clone());
            state.review = Some(Review::begin(T::TASK, rows, found, advice));
        }
    }

    fn inner_weights(&self, class: Option<Class>) -> Option<Weights> {
        class.map_or_else(|| self.inner.weights(), |class| self.inner.weights_for(class))
    }

    fn own_weights(&self, class: Option<Class>) -> Option<Weights> {
        let mut weights = self.inner_weights(class)?;
        if let Some(State { deriver, .. }) = self.state.as_ref().filter(|it| !it.deriver.is_idle())
        {
            weights.features = deriver.indices.own_values(&weights.features);
        }
        Some(weights)
    }
}

impl<T: Summarised, L: Learner<T> + Advised> Learner<T> for Featurized<T, L> {
    fn predict(&self, row: Row<'_>) -> T::Prediction {
        self.ask(row, |row| self.inner.predict(row))
    }

    fn predict_in_batch(&self, row: Row<'_>) -> T::Prediction {
        self.ask(row, |row| self.inner.predict_in_batch(row))
    }

    fn estimate_in_batch(&self, row: Row<'_>) -> T::Prediction {
        self.ask(row, |row| self.inner.estimate_in_batch(row))
    }

    fn predict_traced(&self, row: Row<'_>, words: &mut Vec<f64>) -> T::Prediction {
        let prediction = self.ask(row, |row| self.inner.predict_traced(row, words));
        if let Some(state) = &self.state {
            trace::encode(row.activity(), T::summary(&prediction), state.moment, words);
        }
        prediction
    }

    fn learn(&mut self, example: Example<'_, T::Label>) -> Outcome<T::Prediction> {
        let Self { inner, state: Some(state), .. } = self else { return self.inner.learn(example) };
        let row = example.row();
        let outcome = state.take(row, row.activity(), |row| inner.learn(example.with_row(row)));
        let served = (T::summary(&outcome.prediction), state.moment);
        self.observe(example, Some(served), outcome.signal);
        outcome
    }

    fn learn_late(
        &mut self,
        example: Example<'_, T::Label>,
        words: &[f64],
        evidence: f64,
    ) -> Signal {
        let Self { inner, state: Some(state), .. } = self else {
            return self.inner.learn_late(example, words, evidence);
        };
        let trace = Trace::decode(words);
        let (row, activity) = (example.row(), trace.activity());
        let signal = state.take(row, &activity, |row| {
            inner.learn_late(example.with_row(row), trace.inner, evidence)
        });
        self.observe(example.with_row(row.with_activity(&activity)), trace.served, signal);
        signal
    }

    fn learn_censored(&mut self, row: Row<'_>, words: &[f64], censored: Censored) {
        let Self { inner, state: Some(state), .. } = self else {
            return self.inner.learn_censored(row, words, censored);
        };
        let trace = Trace::decode(words);
        state.take(row, &trace.activity(), |row| inner.learn_censored(row, trace.inner, censored));
    }

    fn row_served(&mut self, words: &[f64]) {
        let Some(state) = &mut self.state else { return self.inner.row_served(words) };
        state.moment = state.moment.wrapping_add(1);
        self.inner.row_served(Trace::decode(words).inner);
    }

    fn review_waiting(&mut self, outer: &dyn Waiting) {
        let Self { inner, state: Some(state), .. } = self else {
            return self.inner.review_waiting(outer);
        };
        let state = RefCell::new(state);
        let translate = |it: WaitingRow<'_>, visit: &mut dyn FnMut(WaitingRow<'_>)| {
            let trace = Trace::decode(it.trace);
            let hand_on = |row: Row<'_>| visit(WaitingRow { row, trace: trace.inner, ..it });
            state.borrow_mut().take(it.row, &trace.activity(), hand_on);
        };
        inner.review_waiting(&WaitingView {
            outer,
            default_label: outer.default_label(),
            translate,
        });
    }

    fn kept_labels(&self) -> u64 {
        self.inner.kept_labels()
    }

    fn correct(&mut self, place: u64, wrong: T::Label, right: T::Label) {
        self.inner.correct(place, wrong, right);
    }

    fn derivations(&self) -> Option<&Derivations> {
        self.state.as_ref().map(|state| &state.deriver.found)
    }

    fn derived_weights(&self, class: Option<Class>) -> Vec<(Derived, f64)> {
        let Some((state, weights)) = self.state.as_ref().zip(self.inner_weights(class)) else {
            return Vec::new();
        };
        let weight = |(derived, index): (Derived, u32)| {
            Some((derived, *weights.features.get(index as usize)?))
        };
        state.deriver.indices.derived().filter_map(weight).collect()
    }

    fn weights(&self) -> Option<Weights> {
        self.own_weights(None)
    }

    fn weights_for(&self, class: Class) -> Option<Weights> {
        self.own_weights(Some(class))
    }

    fn gauges(&self) -> Vec<Gauge> {
        self.inner.gauges()
    }
}

impl<T, L: Persist> Persist for Featurized<T, L> {
    fn save(&self, out: &mut StateWriter) {
        self.state.iter().for_each(|state| out.large_record(FEATURIZER, state));
        self.inner.save(out);
    }

    fn restore(&mut self, input: &mut StateReader<'_>) -> Result<(), StateError> {
        self.state = input.section(FEATURIZER, StateReader::read_record)?;
        let Some(State { deriver, sample, .. }) = &self.state else {
            return self.inner.restore(input);
        };
        let features = input.feature_count();
        StateError::unless(
            deriver.indices.is_sound(features),
            "its derived features are malformed",
        )?;
        sample.unpacked().try_for_each(|it| input.check_row(it.row.as_row()))?;
        let mut own =
            input.clone().with_feature_count(features.max(deriver.indices.count() as usize));
        self.inner.restore(&mut own)?;
        *input = own.with_feature_count(features);
        Ok(())
    }
}
