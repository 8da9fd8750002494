//! The tabular experts on top of the online experts' probability, behind a gate and a flip guard.

use std::cell::RefCell;

use serde::{Deserialize, Serialize};
use stream_core::math::{ln, sigmoid};
use stream_core::{Example, Row};

use super::flip_guard::FlipGuard;
use super::online::EASY;
use crate::ensemble::{BackoffGate, Parts, SampleWeights};
use crate::loss::{Objective, Observation, RowLoss};
use crate::state::components;
use crate::tabular::{Base, TabularExperts, TabularWork};
use crate::trace::{BinaryTrace, TabularTrace};

/// The labels over which the usual weight is averaged, and for which censoring is remembered.
const MEMORY: u64 = 1024;
/// Trees are fitted on biased labels only while the usual wait is below this share of the stream.
const BIASED_SHARE: f32 = 0.02;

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

#[derive(Debug, Default, Serialize, Deserialize)]
struct Progress {
    /// Whether the latest label came without its trace, so that no statistic can be trusted.
    is_trace_lost: bool,
    /// The labels that there had been at the latest censored row.
    last_censored: Option<u64>,
    /// Whether the experts were gated off at the latest label, so that no trees are fitted.
    is_fit_paused: bool,
}

/// Nothing for a row of which the online experts are sure.
fn base_of(probability: f64) -> Option<Base> {
    (probability.min(1.0 - probability) >= EASY.into()).then(|| {
        let margin = ln(probability / (1.0 - probability)) as f32;
        Base { live: margin, batch: margin, unit: 1.0 }
    })
}

fn probability_of(margin: f32) -> f64 {
    if margin.is_nan() { 0.5 } else { sigmoid(margin.clamp(-15.0, 15.0).into()) }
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

    /// Where one class is reported sooner, the latest rows of the window are a biased sample. The
    /// trees stand aside while those are much of it.
    fn is_gated_off(&self) -> bool {
        let SampleWeights { labels, mean_lateness, .. } = self.weights;
        let is_recent = |then| labels.saturating_sub(then) < MEMORY;
        self.gate.is_closed()
            || self.experts.is_text_only()
            || (self.progress.last_censored.is_some_and(is_recent)
                && mean_lateness > BIASED_SHARE * labels as f32)
    }

    pub fn predict(&self, row: Row<'_>, online: f64, words: Option<&mut Vec<f64>>) -> f64 {
        let Some(base) = base_of(online) else { return online };
        WORK.with_borrow_mut(|(trace, work)| {
            let probability = if self.is_gated_off() || self.progress.is_trace_lost {
                self.experts.recall(row, base, trace, work);
                online
            } else {
                let margin = self.experts.predict(row, base, trace, work);
                probability_of(self.flip_guard.apply(base.live, margin))
            };
            words.into_iter().for_each(|words| trace.encode(words));
            probability
        })
    }

    pub fn predict_in_batch(&self, row: Row<'_>, online: f64) -> f64 {
        let Some(base) = base_of(online).filter(|_| !self.is_gated_off()) else { return online };
        WORK.with_borrow_mut(|(trace, work)| {
            probability_of(self.experts.predict_in_batch(row, base, trace, work))
        })
    }

    /// Returns what was predicted just before.
    pub fn learn(&mut self, example: Example<'_>, online: f64) -> f64 {
        let probability = self.predict(example.row(), online, None);
        if base_of(online).is_some() {
            self.take(example.row(), Observation::of_label(example, 0.0), 0);
        }
        self.progress.is_trace_lost = false;
        probability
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
        match seen.label() {
            Some(_) => self.weights.record(seen.weight, lateness, MEMORY),
            None => self.progress.last_censored = Some(self.weights.labels),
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
        if may_step && !self.progress.is_fit_paused {
            self.experts.advance_fit();
        }
        if seen.label().is_some() {
            self.gate.tick(self.experts.trees.is_fitting());
            self.progress.is_fit_paused = self.is_gated_off();
            if self.progress.is_fit_paused {
                self.experts.trees.abandon_fit();
            }
        }
    }

    pub fn row_served(&mut self) {
        if self.experts.row_served() && !self.progress.is_fit_paused {
            self.experts.advance_fit();
        }
    }

    fn after_loading(&mut self) -> bool {
        self.weights.is_sound()
    }
}
