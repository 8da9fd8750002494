//! The online experts, the tabular experts on top of them, and what keeps both safe from class
//! weights and sorted labels.

use std::sync::OnceLock;

use crate::delay::Arbiter;
use crate::loss::Objective;
use crate::trace::Candidates;
use featurizer::{Advice, Advised};
use stream_core::{
    Censored, Example, Gauge, Learner, Outcome, Persist, Row, Signal, StateError, StateReader,
    StateWriter, Waiting, Weights,
};

use super::class_weights::ClassWeights;
use super::label_order::{LabelOrder, Refit};
use super::online::{Online, Served, on_this_processor};
use super::tabular::GatedTabular;
use crate::ensemble::Parts;
use crate::loss::Observation;
use crate::state::{Component, components, old_models, old_traces, sections};
use crate::trace::BinaryTrace;

/// The default learner for binary classification. The [crate's page](crate) says how it works.
///
/// Its [`weights`](Learner::weights) are those of the linear experts on the scaled features, so
/// their sizes can be compared. Its gauges are `memory_rows`, the memory length in favour, and
/// `tree_gain`, the share of the linear experts' recent log loss that the trees save.
pub struct Auto {
    online: Box<dyn Online>,
    class_weights: ClassWeights,
    label_order: LabelOrder,
    arbiter: Arbiter,
    /// `auto-fast` has none.
    tabular: Option<Box<GatedTabular>>,
    /// Made by the first batch prediction since anything was learned.
    refit: OnceLock<Option<Refit>>,
}

components!(Auto {
    online: ONLINE, class_weights: CLASS_WEIGHTS, label_order: BINARY_LABEL_ORDER
} derived { arbiter: ARBITER } if_any { tabular: GATED_TABULAR, starts_empty: true });

impl Default for Auto {
    fn default() -> Self {
        Self::new(Parts::ALL)
    }
}

impl Auto {
    /// A learner with these parts.
    pub fn new(parts: Parts) -> Self {
        Self {
            online: on_this_processor(parts),
            class_weights: ClassWeights::default(),
            label_order: LabelOrder::default(),
            arbiter: Arbiter::new(Objective::Logistic),
            tabular: (!parts.is_fast).then(|| Box::new(GatedTabular::new(parts))),
            refit: OnceLock::new(),
        }
    }

    fn candidates(&self, row: Row<'_>, mut trace: Option<&mut Vec<f64>>) -> Candidates {
        let base = self.online.predict(row, false, trace.as_deref_mut());
        let [live, slow] =
            self.tabular.as_ref().map_or([base; 2], |it| it.predict(row, base, trace));
        self.arbiter.candidates(live, slow)
    }

    fn answer(&self, candidates: &Candidates) -> f64 {
        self.class_weights.odds().apply(self.arbiter.answer(candidates))
    }

    fn answer_in_batch(&self, row: Row<'_>, may_fit: bool) -> f64 {
        let is_tabular = !may_fit || self.tabular.as_ref().is_some_and(|it| it.leads_in_batch());
        let refit = || self.refit.get_or_init(|| self.label_order.refit(&*self.online)).as_ref();
        let probability = match (!is_tabular).then(refit).flatten() {
            // The arbiter has judged none of the refitted model's answers.
            Some(refit) => refit.predict(row),
            None => {
                let base = || self.online.predict(row, true, None);
                let slow = self
                    .tabular
                    .as_ref()
                    .map_or_else(base, |it| it.predict_in_batch(row, base, may_fit));
                self.arbiter.anchor(slow)
            }
        };
        self.class_weights.odds().apply(probability)
    }

    /// Counts an example, and returns it as the experts are to learn it.
    #[inline]
    fn admit<'a>(&mut self, example: Example<'a>) -> Example<'a> {
        self.refit.take();
        let example = self.class_weights.factor_out(example);
        self.label_order.record(example);
        example
    }

    #[inline]
    fn learn_traced(&mut self, row: Row<'_>, seen: Observation, words: &[f64]) -> Signal {
        let (candidates, words) = Candidates::split(words);
        if let Some((candidates, label)) = candidates.zip(seen.label()) {
            self.arbiter.learn(&candidates, label.target.into(), label.weight.into());
        }
        let words = old_traces::binary(words);
        let trace = BinaryTrace::decode(&words);
        if let Some(tabular) = &mut self.tabular {
            tabular.learn_late(row, seen, trace.as_ref(), self.online.labels());
        }
        self.online.learn(row, seen, trace.as_ref().map_or(Served::Unknown, Served::Earlier)).signal
    }

    fn after_loading(&mut self) -> bool {
        self.refit.take();
        self.class_weights.is_sound() && self.arbiter.is_sound(Objective::Logistic)
    }
}

impl Learner for Auto {
    fn predict(&self, row: Row<'_>) -> f64 {
        self.answer(&self.candidates(row, None))
    }

    fn predict_traced(&self, row: Row<'_>, trace: &mut Vec<f64>) -> f64 {
        self.answer(&Candidates::encode_around(trace, |trace| self.candidates(row, Some(trace))))
    }

    fn predict_in_batch(&self, row: Row<'_>) -> f64 {
        self.answer_in_batch(row, true)
    }

    fn estimate_in_batch(&self, row: Row<'_>) -> f64 {
        self.answer_in_batch(row, false)
    }

    fn learn(&mut self, example: Example<'_>) -> Outcome {
        let odds = self.class_weights.odds();
        let example = self.admit(example);
        let Outcome { prediction: base, signal } =
            self.online.learn(example.row(), Observation::of_label(example, 0.0), Served::JustNow);
        let [live, slow] = self.tabular.as_mut().map_or([base; 2], |it| it.learn(example, base));
        let candidates = self.arbiter.candidates(live, slow);
        let probability = self.arbiter.answer(&candidates);
        self.arbiter.learn(&candidates, example.target(), example.weight());
        Outcome::new(odds.apply(probability), signal)
    }

    fn learn_censored(&mut self, row: Row<'_>, trace: &[f64], mut censored: Censored) {
        self.refit.take();
        censored.weight = self.class_weights.of_unknown_class(censored.weight);
        self.learn_traced(row, Observation::censored(censored), trace);
    }

    fn learn_late(&mut self, example: Example<'_>, trace: &[f64], prior_evidence: f64) -> Signal {
        let example = self.admit(example);
        self.learn_traced(example.row(), Observation::of_label(example, prior_evidence), trace)
    }

    fn row_served(&mut self, trace: &[f64]) {
        Candidates::split(trace).0.iter().for_each(|served| self.arbiter.serve(served));
        self.tabular.iter_mut().for_each(|tabular| tabular.row_served());
    }

    fn review_waiting(&mut self, waiting: &dyn Waiting) {
        self.arbiter.set_default_label(waiting.default_label());
        self.tabular.iter_mut().for_each(|tabular| tabular.review_waiting(waiting, &self.arbiter));
    }

    fn kept_labels(&self) -> u64 {
        self.tabular.as_ref().map_or(0, |tabular| tabular.kept_labels())
    }

    fn correct(&mut self, place: u64, wrong: bool, right: bool) {
        self.tabular.iter_mut().for_each(|tabular| tabular.correct(place, wrong, right));
    }

    fn weights(&self) -> Option<Weights> {
        let weights = self.online.weights();
        Some(Weights { bias: weights.bias + self.class_weights.log_ratio(), ..weights })
    }

    fn gauges(&self) -> Vec<Gauge> {
        self.online.gauges()
    }
}

impl Advised for Auto {
    fn heed(&mut self, advice: &Advice) {
        self.tabular.iter_mut().for_each(|tabular| tabular.heed(advice));
    }
}

impl Persist for Auto {
    fn save(&self, out: &mut StateWriter) {
        self.save_in(sections::AUTO, out);
    }

    fn restore(&mut self, input: &mut StateReader<'_>) -> Result<(), StateError> {
        self.restore_or_upgrade(sections::AUTO, input, old_models::binary)?;
        self.label_order.reindex(input)
    }
}
