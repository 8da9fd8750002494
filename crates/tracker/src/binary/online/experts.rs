//! The online experts put together.

use serde::{Deserialize, Serialize};
use stream_core::{Gauge, Row, RowBuf, Signal, Weights};

use super::bank::{self, Bank};
use super::forest::{self, Columns, Forest, Leaves};
use super::joint::{self, Joint};
use super::memory::Memory;
use super::neighbours::Neighbours;
use super::seats::{Expert, LINEAR_SEATS, Opinions, TOP_SEATS};
use super::stack::{self, Stack};
use super::state_id::StateId;
use crate::ensemble::{Mixer, Part, Parts, PeriodicGate, SampleWeights};
use crate::features::{Scaled, Scaler};
use crate::linear::{Forecast, Reach};
use crate::loss::{Observation, WeightedLabel};
use crate::simd::{Lanes, logit, sigmoid};
use crate::state::components;
use crate::trace::{OnlineTrace, PANELS, Panel, Tier};

/// A row is easy if the bank's probability is this near to 0 or 1.
pub(crate) const EASY: f32 = 5e-4;
/// Trees that save this share of the loss are grown on twice as many rows.
const LARGE_GAIN: f32 = 0.1;
/// Batch scoring leaves out the lanes that drift faster, which remember a few dozen rows at most.
const BATCH_DRIFT: f32 = 5e-3;
/// Where the answers that were served are lost, so are the lanes that remember less than hundreds.
const LOST_TRACE_DRIFT: f32 = 5e-5;
/// The rows over which the usual weight is averaged.
const WEIGHT_MEMORY: u64 = 1024;
/// The most rows that a heavy one counts as, in deciding which experts are gated off.
const MAX_LOSS_WEIGHT: f32 = 100.0;
/// The rows between readings of the memory length, and between repairs of the covariances.
const MEMORY_EVERY: u64 = 32;
const TIDY_EVERY: u64 = 64;
/// The selected features are first reviewed after this many rows, and in the end this often.
const FIRST_REVIEW: u64 = 32;
const REVIEW_EVERY: u64 = 4096;

#[derive(Debug, Default)]
pub(crate) struct OnlineExperts<const V: bool> {
    parts: Parts,
    state_id: StateId,
    scaler: Scaler,
    bank: Bank<V>,
    joint: Joint<V>,
    forest: Forest<V>,
    neighbours: Neighbours<V>,
    stack: Stack<V>,
    mixers: [Mixer<V>; PANELS],
    gate: PeriodicGate,
    memory: Memory,
    pub weights: SampleWeights,
    progress: Progress,
}

components!(OnlineExperts<V> {
    scaler: SCALER, bank: BINARY_BANK, joint: JOINT, forest: FOREST, neighbours: BINARY_NEIGHBOURS,
    stack: STACK, mixers: MIXERS, gate: PERIODIC_GATE, memory: MEMORY, weights: SAMPLE_WEIGHTS,
    progress: ONLINE_PROGRESS
});

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
struct Progress {
    /// -1 or 1; 0 if there is none to go by.
    last_label: f32,
    next_review: u64,
}

/// Scratch space: everything worked out for one row that learning it needs again.
#[derive(Clone, Debug, Default)]
pub(crate) struct Work<const V: bool> {
    pub trace: OnlineTrace<V>,
    row: Vec<Scaled>,
    bank: Forecast<V>,
    adagrad: f32,
    joint: Forecast<V>,
    joint_reach: Reach<V>,
    linear: f32,
    columns: Columns,
    leaves: Leaves,
    forest: Forecast<V>,
    stack: Forecast<V>,
    stack_reach: Reach<V>,
    growing: forest::Scratch<V>,
    /// The state that all this was worked out in, and its probability, if `source` is the row.
    kept: Option<(StateId, f32)>,
    source: RowBuf,
}

/// What is known of the prediction that was served for a row.
#[derive(Clone, Copy)]
pub(crate) enum Served<T> {
    /// Nothing has been learned since, so it can be worked out again.
    JustNow,
    Earlier(T),
    /// It was made some time ago and is lost, so nothing that goes stale may earn weight.
    Unknown,
}

/// What a forecast goes by, besides the row and the experts.
#[derive(Clone, Copy)]
struct Outlook<'a, const V: bool> {
    mixers: &'a [Mixer<V>; PANELS],
    last_label: f32,
    issued: Option<&'a OnlineTrace<V>>,
}

impl<const V: bool> Outlook<'_, V> {
    /// Records a panel's probabilities and mixes them. Those that were issued take their place, so
    /// that whatever builds on a panel learns how good it is when labels are late.
    #[inline(always)]
    fn mix(self, panel: Panel, now: Lanes<V>, trace: &mut OnlineTrace<V>) -> f32 {
        let said = match self.issued {
            Some(issued) if issued.tier >= panel.tier() => issued.panels[panel as usize],
            _ => now,
        };
        trace.panels[panel as usize] = said;
        self.mixers[panel as usize].mix(said)
    }
}

/// Takes the weight from the lanes that drift faster than `limit`.
#[inline(always)]
fn confine_to_slow_lanes<const V: bool>(mixers: &mut [Mixer<V>; PANELS], limit: f32) {
    mixers[Panel::Bank as usize].confine_to(bank::assumptions().slower_than(limit));
    mixers[Panel::Joint as usize].confine_to(joint::assumptions().slower_than(limit));
    mixers[Panel::Forest as usize].confine_to(forest::assumptions().slower_than(limit));
    mixers[Panel::Stack as usize].confine_to(stack::assumptions().slower_than(limit));
}

impl<const V: bool> OnlineExperts<V> {
    pub fn new(parts: Parts) -> Self {
        Self { parts, ..Self::default() }
    }

    #[inline(always)]
    fn lane_weights(&self, panel: Panel) -> Lanes<V> {
        self.mixers[panel as usize].weights
    }

    /// The probability of the positive class. The `label` has no effect on it: if the bank was sure
    /// and wrong, it only makes the other experts work out their answers too, so that they learn.
    #[inline(always)]
    fn forecast(
        &self,
        row: Row<'_>,
        outlook: Outlook<'_, V>,
        label: Option<bool>,
        work: &mut Work<V>,
    ) -> f32 {
        (work.trace.tier, work.trace.last_label) = (Tier::Bank, outlook.last_label);
        (work.trace.rows, work.kept) = (self.weights.labels, None);
        self.bank.prefetch(row);
        self.scaler.scale(row, &mut work.row);
        let forecast = self.bank.forecast(&work.row, outlook.last_label);
        work.bank = forecast.lanes;
        work.adagrad = sigmoid(Lanes::<V>::splat(forecast.adagrad_margin)).0[0];
        let bank = outlook.mix(Panel::Bank, work.bank.probability, &mut work.trace);
        let is_easy =
            outlook.issued.map_or(bank.min(1.0 - bank) < EASY, |issued| issued.tier == Tier::Bank);
        if is_easy && label.is_none_or(|label| label == (bank > 0.5)) {
            return bank;
        }
        let probability = self.forecast_beyond_bank(bank, outlook, work);
        if is_easy { bank } else { probability }
    }

    #[inline(always)]
    fn forecast_beyond_bank(&self, bank: f32, outlook: Outlook<'_, V>, work: &mut Work<V>) -> f32 {
        let Work { trace, row, .. } = work;
        let Outlook { last_label, mixers, .. } = outlook;
        let or_else =
            |part, own: f32, stand_in: f32| if self.parts.has(part) { own } else { stand_in };
        trace.tier = Tier::Linear;
        let bank_weights = mixers[Panel::Bank as usize].weights;
        work.joint =
            self.joint.forecast(row, last_label, &self.bank, bank_weights, &mut work.joint_reach);
        let joint = outlook.mix(Panel::Joint, work.joint.probability, trace);
        let mut said = Opinions::default();
        said[Expert::Bank] = bank;
        said[Expert::Joint] = or_else(Part::Covariance, joint, bank);
        said[Expert::Gradient] = or_else(Part::Gradient, work.adagrad, bank);
        let linear = outlook.mix(Panel::Linear, LINEAR_SEATS.panel_of(&said), trace);
        work.linear = linear;
        said = LINEAR_SEATS.opinions_in(trace.panels[Panel::Linear as usize]);
        said[Expert::Linear] = linear;
        let linear_margin = Opinions(logit(said.0))[Expert::Linear];
        self.forest.lay_out(row, linear_margin, last_label, &mut work.columns);
        if !self.gate.is_open() {
            return linear;
        }

        trace.tier = Tier::Full;
        work.forest = self.forest.forecast(&work.columns, &mut work.leaves);
        let forest = outlook.mix(Panel::Forest, work.forest.probability, trace);
        said[Expert::Forest] = or_else(Part::Trees, forest, linear);
        let near = self.neighbours.forecast(&work.columns, &self.forest.emphasis);
        let near = outlook.mix(Panel::Neighbours, near, trace);
        said[Expert::Neighbours] = or_else(Part::Neighbours, near, linear);
        work.stack =
            self.stack.forecast(&Opinions(logit(said.0)), last_label, &mut work.stack_reach);
        let stack = outlook.mix(Panel::Stack, work.stack.probability, trace);
        said[Expert::Stack] = or_else(Part::Stack, stack, said[Expert::Forest]);
        outlook.mix(Panel::Top, TOP_SEATS.panel_of(&said), trace)
    }

    /// For the very next row, or if `is_batch`, for any row to come.
    #[inline(always)]
    pub fn predict(&self, row: Row<'_>, is_batch: bool, work: &mut Work<V>) -> f32 {
        let mut slow;
        let (mixers, last_label) = if is_batch {
            slow = self.mixers;
            confine_to_slow_lanes(&mut slow, BATCH_DRIFT);
            (&slow, 0.0)
        } else {
            (&self.mixers, self.progress.last_label)
        };
        self.forecast(row, Outlook { mixers, last_label, issued: None }, None, work)
    }

    /// Marks the `work` of a live prediction, so that a label which follows at once can use it.
    #[inline(always)]
    pub fn keep_work(&self, row: Row<'_>, probability: f32, work: &mut Work<V>) {
        work.source.copy_from(row);
        work.kept = Some((self.state_id, probability));
    }

    /// The probability, if `work` is already what a forecast of this row and label would make it.
    #[inline(always)]
    fn recall_work(&self, row: Row<'_>, label: Option<bool>, work: &Work<V>) -> Option<f32> {
        let (state_id, probability) = work.kept?;
        let is_complete = work.trace.tier > Tier::Bank || label == Some(probability > 0.5);
        (is_complete && state_id == self.state_id && work.source.as_row() == row)
            .then_some(probability)
    }

    #[inline(always)]
    pub fn learn(
        &mut self,
        row: Row<'_>,
        observation: Observation,
        served: Served<&OnlineTrace<V>>,
        work: &mut Work<V>,
    ) -> (f32, Signal) {
        let (last_label, issued) = match served {
            Served::Earlier(issued) if issued.rows != self.weights.labels => {
                (issued.last_label, Some(issued))
            }
            Served::Earlier(_) | Served::JustNow => (self.progress.last_label, None),
            Served::Unknown => (0.0, None),
        };
        let label = observation.label().map(|label| label.target > 0.5);
        let outlook = Outlook { mixers: &self.mixers, last_label, issued };
        let is_prompt = issued.is_none() && last_label == self.progress.last_label;
        let probability = match self.recall_work(row, label, work).filter(|_| is_prompt) {
            Some(probability) => probability,
            None => self.forecast(row, outlook, label, work),
        };
        self.state_id.1 += 1;
        let rows_late = issued.map_or(0, |issued| self.weights.labels.saturating_sub(issued.rows));
        if label.is_some() {
            self.weights.record(observation.weight, rows_late, WEIGHT_MEMORY);
        }
        // The mixers go by a relative weight, so they are as decisive whatever the unit of weights.
        let SampleWeights { labels, mean_weight, .. } = self.weights;
        let relative = if labels > 0 { observation.weight / mean_weight } else { 1.0 };
        let discounted = observation.with_weight(relative * self.weights.discount(rows_late));
        self.update_experts(work, observation);
        let signal = match label {
            Some(_) => self.watch_for_drift(work, observation, discounted),
            None => {
                self.update_mixers(&work.trace, discounted);
                self.sample_censored(work, observation);
                return (probability, Signal::Stable);
            }
        };
        self.scaler.learn(row);
        self.remember(work, observation);
        if let Served::Unknown = served {
            self.progress.last_label = 0.0;
            confine_to_slow_lanes(&mut self.mixers, LOST_TRACE_DRIFT);
        }
        (probability, signal)
    }

    #[inline(always)]
    fn update_experts(&mut self, work: &Work<V>, observation: Observation) {
        self.bank.learn(&work.row, work.trace.last_label, &work.bank, work.adagrad, observation);
        if work.trace.tier >= Tier::Linear {
            self.joint.learn(&work.row, &work.joint_reach, &work.joint, observation);
        }
        if work.trace.tier == Tier::Full {
            self.forest.learn(&work.leaves, &work.forest, observation);
            self.stack.learn(&work.stack_reach, &work.stack, observation);
        }
    }

    #[inline(always)]
    fn update_mixers(&mut self, trace: &OnlineTrace<V>, discounted: Observation) {
        let consulted = &mut self.mixers[..trace.tier.panels()];
        for (mixer, &probabilities) in consulted.iter_mut().zip(&trace.panels) {
            mixer.learn(probabilities, discounted);
        }
    }

    /// Updates the mixers with a label, and says whether that made the memory length collapse.
    #[inline(always)]
    fn watch_for_drift(
        &mut self,
        work: &Work<V>,
        observation: Observation,
        discounted: Observation,
    ) -> Signal {
        let Mixer { weights, habit } = self.mixers[Panel::Joint as usize];
        let top = self.mixers[Panel::Top as usize];
        self.update_mixers(&work.trace, discounted);
        if work.trace.tier == Tier::Bank {
            return Signal::Stable;
        }
        if work.trace.tier == Tier::Full {
            let panel = work.trace.panels[Panel::Top as usize];
            let mut said = TOP_SEATS.opinions_in(panel);
            said[Expert::Stack] = top.mix(panel);
            let weight = discounted.weight.min(MAX_LOSS_WEIGHT);
            let losses = Opinions(observation.likelihood(said.0).ln() * -weight);
            self.gate.record([Expert::Linear, Expert::Forest, Expert::Stack].map(|e| losses[e]));
        }
        let likelihood = observation.likelihood(work.trace.panels[Panel::Joint as usize]);
        let ratio = (likelihood * weights).sum() / (likelihood * habit).sum();
        if self.parts.has(Part::Restarts) {
            let restarted = self.joint.catch_up(likelihood, weights, &self.memory);
            if (restarted * habit).sum() > 0.5 {
                self.memory.take_as_proven();
            }
        }
        if self.memory.observe(work.linear, ratio) && self.memory.collapses_to(self.memory_rows()) {
            self.gate.begin_trial();
            return Signal::Drift;
        }
        Signal::Stable
    }

    /// Shows the trees a waiting row as the label that its wait amounts to. Such labels are light
    /// and many, so they are thinned to a few of full weight, by the low bits of the forecast.
    #[inline(always)]
    fn sample_censored(&mut self, work: &Work<V>, observation: Observation) {
        let label = observation.equivalent_label::<V>(work.linear);
        let draw = work.adagrad.to_bits().wrapping_mul(0x9E37_79B9) as f32 / u32::MAX as f32;
        if work.trace.tier >= Tier::Linear && label.weight > draw * observation.weight {
            let label = WeightedLabel { weight: label.weight.max(observation.weight), ..label };
            self.forest.keep(&work.row, &work.columns, label);
        }
    }

    /// Keeps a labelled row for the trees and the neighbours, and its label for the next row.
    #[inline(always)]
    fn remember(&mut self, work: &mut Work<V>, observation: Observation) {
        let Some(label) = observation.label() else { return };
        if work.trace.tier >= Tier::Linear {
            self.neighbours
                .keep(&work.columns.scaled[..self.forest.selected()], label.target > 0.5);
            self.forest.keep(
                &work.row,
                &work.columns,
                observation.equivalent_label::<V>(work.linear),
            );
            self.maintain(&mut work.growing);
        }
        if self.weights.labels.is_multiple_of(MEMORY_EVERY) {
            self.memory.update_usual(self.memory_rows());
        }
        if self.parts.has(Part::LastLabel) {
            self.progress.last_label = 2.0 * label.target - 1.0;
        }
    }

    /// The work that is done only now and then.
    #[inline(always)]
    fn maintain(&mut self, scratch: &mut forest::Scratch<V>) {
        if self.gate.tick() && self.parts.has(Part::Trees) {
            self.forest.regrow(
                self.lane_weights(Panel::Forest),
                self.gate.tree_gain() > LARGE_GAIN,
                scratch,
            );
        }
        let rows = self.gate.rows;
        if rows.is_multiple_of(TIDY_EVERY) {
            self.joint.tidy();
            if self.gate.is_open() {
                self.stack.tidy();
            }
        }
        if rows >= self.progress.next_review.max(FIRST_REVIEW) {
            // A review reads every feature, so a wide model waits longer for the next.
            let wait = (rows / 2).min(REVIEW_EVERY).max(u64::from(self.bank.width()) / 64);
            self.progress.next_review = rows.saturating_add(wait);
            self.joint.review(&self.bank, self.lane_weights(Panel::Bank));
            self.forest.review(&self.bank);
        }
    }

    /// The joint filters' share of the linear panel's weight, the rest being put down to the bank.
    #[inline(always)]
    fn joint_share(&self) -> f32 {
        let share = (self.lane_weights(Panel::Linear) * LINEAR_SEATS.of(Expert::Joint)).sum();
        if self.parts.has(Part::Covariance) { share } else { 0.0 }
    }

    /// The geometric mean of the linear lanes' memory lengths, by their weights.
    #[inline(always)]
    fn memory_rows(&self) -> f32 {
        let bank = self
            .memory
            .of_lanes(bank::assumptions().drift, Lanes::splat(self.weights.labels as f32));
        let joint = self.memory.of_lanes(joint::assumptions().drift, self.joint.age);
        let share = self.joint_share();
        let logarithms = bank.ln() * self.lane_weights(Panel::Bank) * (1.0 - share)
            + joint.ln() * self.lane_weights(Panel::Joint) * share;
        logarithms.total().within(60.0).exp().0[0]
    }

    pub fn readings(&self) -> Vec<Gauge> {
        vec![
            Gauge::new("memory_rows", f64::from(self.memory_rows()).round()),
            Gauge::new("tree_gain", f64::from(self.gate.tree_gain())),
        ]
    }

    pub fn linear_weights(&self) -> Weights {
        let share = self.joint_share();
        let in_bank = |means| self.mixers[Panel::Bank as usize].mix(means);
        let blend = |bank: f32, joint| {
            f64::from(bank * (1.0 - share) + self.mixers[Panel::Joint as usize].mix(joint) * share)
        };
        let weight = |index| {
            let bank = in_bank(self.bank.means(index));
            blend(bank, self.joint.means(index, bank))
        };
        let bias = blend(in_bank(self.bank.bias()), self.joint.bias());
        let mut features: Vec<f64> = (0..self.bank.width()).map(weight).collect();
        features
            .truncate(features.iter().rposition(|&weight| weight != 0.0).map_or(0, |at| at + 1));
        Weights { bias, features }
    }

    fn after_loading(&mut self) -> bool {
        self.state_id = StateId::default();
        self.scaler.is_sound()
            && self.bank.is_sound()
            && self.joint.after_loading(self.bank.width())
            && self.forest.after_loading(self.bank.width())
            && self.neighbours.is_sound()
            && self.stack.is_sound()
            && self.mixers.iter().all(Mixer::is_sound)
            && self.weights.is_sound()
            && self.progress.last_label.abs() <= 1.0
    }
}
