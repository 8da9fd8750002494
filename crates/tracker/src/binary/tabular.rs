//! The tabular experts on top of the online experts' probability, behind a gate and a flip guard.

use std::cell::RefCell;

use featurizer::Advice;
use serde::{Deserialize, Serialize};
use stream_core::math::{ln, sigmoid};
use stream_core::{Example, Row, Waiting};

use crate::delay::Arbiter;
use crate::state::old_traces;
use crate::trace::Candidates;

use super::flip_guard::FlipGuard;
use crate::ensemble::{BackoffGate, Parts, SampleWeights};
use crate::loss::{Objective, Observation, RowLoss};
use crate::state::components;
use crate::tabular::{Base, TabularExperts, TabularWork};
use crate::trace::{BinaryTrace, TabularTrace};

/// The labels over which the usual weight is averaged.
const MEMORY: u64 = 1024;

const MAX_MARGIN: f64 = 15.0;

thread_local!(static WORK: RefCell<(TabularTrace, TabularWork)> = RefCell::default());

#[derive(Debug)]
pub(crate) struct GatedTabular {
    experts: TabularExperts,
    weights: SampleWeights,
    gate: BackoffGate,
    flip_guard: FlipGuard,
    progress: Progress,
}

components!(GatedTabular {
    experts: TABULAR,
    weights: SAMPLE_WEIGHTS,
    gate: BACKOFF_GATE,
    flip_guard: FLIP_GUARD,
    progress: GATED_PROGRESS
});

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
struct Progress {
    /// Whether the latest label came without its trace, so that no statistic can be trusted.
    is_trace_lost: bool,
    /// Model format 2 kept the trees out while there were censored rows.
    #[serde(default, rename = "last_censored", skip_serializing)]
    _last_censored: Option<u64>,
    /// Whether the experts were gated off at the latest label, so that no trees are fitted.
    is_fit_paused: bool,
}

fn base_of(probability: f64) -> Base {
    let margin = ln(probability / (1.0 - probability)).clamp(-MAX_MARGIN, MAX_MARGIN) as f32;
    Base { live: margin, batch: margin, unit: 1.0 }
}

fn probability_of(margin: f32) -> f64 {
    if margin.is_nan() { 0.5 } else { sigmoid(f64::from(margin).clamp(-MAX_MARGIN, MAX_MARGIN)) }
}

impl GatedTabular {
    pub fn new(parts: Parts) -> Self {
        Self {
            experts: TabularExperts::new(Objective::Logistic, parts),
            weights: SampleWeights::UNIT,
            gate: BackoffGate::default(),
            flip_guard: FlipGuard::default(),
            progress: Progress::default(),
        }
    }

    /// The gate goes by the labels that arrive, which is fair to the trees only if they are prompt.
    fn is_gated_off(&self) -> bool {
        let is_closed = self.gate.is_closed() && self.weights.mean_lateness == 0.0;
        (is_closed && !self.experts.trees.window.has_many_corrections())
            || self.experts.is_text_only()
    }

    /// Only the trees can unlearn labels that were wrong, so they then get a new trial.
    fn advance_fit(&mut self) {
        if self.experts.trees.window.has_many_corrections() {
            (self.gate, self.progress.is_fit_paused) = Default::default();
        }
        if !self.progress.is_fit_paused {
            self.experts.advance_fit();
        }
    }

    /// The live probability and the slow one.
    pub fn predict(&self, row: Row<'_>, online: f64, words: Option<&mut Vec<f64>>) -> [f64; 2] {
        let base = base_of(online);
        WORK.with_borrow_mut(|(trace, work)| {
            let probabilities = if self.is_gated_off() || self.progress.is_trace_lost {
                self.experts.recall(row, base, trace, work);
                [online; 2]
            } else {
                let margin = self.experts.predict(row, base, trace, work);
                [self.flip_guard.apply(base.live, margin), self.experts.slow_margin(trace)]
                    .map(probability_of)
            };
            words.into_iter().for_each(|words| trace.encode(words));
            probabilities
        })
    }

    /// Whether batch scoring is these experts' job, whatever the order of the labels.
    pub fn leads_in_batch(&self) -> bool {
        self.experts.has_clock() && !self.experts.is_text_only()
    }

    pub fn predict_in_batch(&self, row: Row<'_>, online: impl Fn() -> f64, may_fit: bool) -> f64 {
        if self.is_gated_off() && !self.leads_in_batch() {
            return online();
        }
        WORK.with_borrow_mut(|(trace, work)| {
            probability_of(self.experts.predict_in_batch(
                row,
                || base_of(online()),
                may_fit,
                trace,
                work,
            ))
        })
    }

    /// Returns what was predicted just before.
    pub fn learn(&mut self, example: Example<'_>, online: f64) -> [f64; 2] {
        let probabilities = self.predict(example.row(), online, None);
        self.take(example.row(), Observation::of_label(example, 0.0), 0);
        self.progress.is_trace_lost = false;
        probabilities
    }

    pub fn review_waiting(&mut self, waiting: &dyn Waiting, arbiter: &Arbiter) {
        let read = |words: &[f64]| {
            let (words, mut trace) =
                (old_traces::binary(Candidates::split(words).1), TabularTrace::default());
            trace.decode(BinaryTrace::decode(&words)?.tabular).map(|()| trace)
        };
        self.experts.review_waiting(waiting, arbiter, read, |label| label as f32);
    }

    /// The online experts have by now learned so many `labels`.
    pub fn learn_late(
        &mut self,
        row: Row<'_>,
        seen: Observation,
        served: Option<&BinaryTrace>,
        labels: u64,
    ) {
        self.progress.is_trace_lost = served.is_none();
        if let Some(served) = served
            && WORK.with_borrow_mut(|(trace, _)| trace.decode(served.tabular)).is_some()
        {
            self.take(row, seen, labels.saturating_sub(served.rows));
        }
    }

    /// Learns a row whose trace is in the thread's work.
    fn take(&mut self, row: Row<'_>, seen: Observation, lateness: u64) {
        if seen.label().is_some() {
            self.weights.record(seen.weight, lateness, MEMORY);
        }
        let seen = seen.with_weight(self.weights.normalised(seen.weight));
        let loss = RowLoss::Logistic(seen);
        let discounted = loss.with_weight(seen.weight * self.weights.discount(lateness));
        let may_step = WORK.with_borrow_mut(|(trace, work)| {
            if let Some(margin) = self.experts.answer_from(trace) {
                self.flip_guard.learn(trace.base, margin, seen);
                self.gate.record(trace.base, margin, loss);
            }
            self.experts.learn(row, 1.0, [loss, discounted], trace, work)
        });
        if may_step {
            self.advance_fit();
        }
        if seen.label().is_some() {
            self.gate.tick(self.experts.trees.is_fitting());
            self.progress.is_fit_paused = self.is_gated_off();
            if self.progress.is_fit_paused {
                self.experts.trees.abandon_fit();
            }
        }
    }

    pub fn heed(&mut self, advice: &Advice) {
        self.experts.heed(advice);
    }

    pub fn kept_labels(&self) -> u64 {
        self.experts.trees.window.end()
    }

    pub fn correct(&mut self, place: u64, wrong: bool, right: bool) {
        self.experts.trees.correct(place, |target| target == f32::from(wrong), right.into());
    }

    pub fn row_served(&mut self) {
        if self.experts.row_served() {
            self.advance_fit();
        }
    }

    fn after_loading(&mut self) -> bool {
        self.weights.is_sound()
    }
}
