//! The cheap experts of a yes or no, put together.

use serde::{Deserialize, Serialize};
use stream_core::{Gauge, Row, RowBuf, Signal, Weights};

use crate::answer::{Answer, PANELS, Panel, Tier};
use crate::bank::{self, Bank};
use crate::block::Reach;
use crate::effort::Effort;
use crate::experts::{Expert, LINEAR_SEATS, Opinions, TOP_SEATS};
use crate::forest::{self, Columns, Forest, Leaves};
use crate::joint::{self, Joint};
use crate::kalman::{Forecast, logit, sigmoid};
use crate::lanes::Lanes;
use crate::lateness::Lateness;
use crate::lesson::{KeptLabel, Lesson};
use crate::memory::Memory;
use crate::mixer::Mixer;
use crate::neighbours::Neighbours;
use crate::part::Part;
use crate::revision::Revision;
use crate::scaler::{Scaled, Scaler};
use crate::stack::{self, Stack};

/// A row is easy if the bank's probability is this near to 0 or 1.
pub(crate) const EASY: f32 = 5e-4;
/// Trees that save this share of the loss are grown on twice as many rows.
const LARGE_GAIN: f32 = 0.1;
/// A frozen model leaves out the lanes that drift faster, which remember a few dozen rows at most.
const FROZEN_DRIFT: f32 = 5e-3;
/// Where the answers that were served are lost, so are the lanes that remember less than hundreds.
const UNJUDGED_DRIFT: f32 = 5e-5;
/// The rows over which the usual weight is averaged.
const WEIGHT_MEMORY: u64 = 1024;
/// The most rows that a heavy one counts as, in deciding which experts may rest.
const MAX_LOSS_WEIGHT: f32 = 100.0;
/// The rows between readings of the memory length, and between repairs of the covariances.
const MEMORY_EVERY: u64 = 32;
const TIDY_EVERY: u64 = 64;
/// The picked features are first reviewed after this many rows, and in the end this often.
const FIRST_REVIEW: u64 = 32;
const REVIEW_EVERY: u64 = 4096;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Model<const V: bool> {
    #[serde(skip)]
    pub without: Option<Part>,
    scaler: Scaler,
    bank: Bank<V>,
    joint: Joint<V>,
    forest: Forest<V>,
    neighbours: Neighbours<V>,
    stack: Stack<V>,
    mixers: [Mixer<V>; PANELS],
    effort: Effort,
    memory: Memory,
    last_label: f32,
    usual_weight: f32,
    pub rows: u64,
    next_review: u64,
    /// The fields above are model format 1. This one is saved in a section.
    #[serde(skip)]
    pub lateness: Lateness,
    #[serde(skip)]
    revision: Revision,
}

/// Everything worked out for one row that learning it needs again.
#[derive(Clone, Debug, Default)]
pub(crate) struct Work<const V: bool> {
    pub answer: Answer<V>,
    row: Vec<Scaled>,
    bank: Forecast<V>,
    stepped: f32,
    joint: Forecast<V>,
    joint_reach: Reach<V>,
    linear: f32,
    columns: Columns,
    leaves: Leaves,
    forest: Forecast<V>,
    stack: Forecast<V>,
    stack_reach: Reach<V>,
    /// The revision that all this was worked out by, and its probability, if `source` is the row.
    kept: Option<([u64; 2], f32)>,
    source: RowBuf,
}

/// What is known of the prediction that was served for a row.
#[derive(Clone, Copy)]
pub(crate) enum Served<'a, const V: bool> {
    /// Nothing has been learned since, so it can be worked out again.
    JustNow,
    Earlier(&'a Answer<V>),
    /// It was made some time ago and is lost, so nothing that goes stale may earn weight.
    Unknown,
}

/// What a forecast goes by, besides the row and the experts.
#[derive(Clone, Copy)]
struct Outlook<'a, const V: bool> {
    mixers: &'a [Mixer<V>; PANELS],
    last_label: f32,
    issued: Option<&'a Answer<V>>,
}

impl<const V: bool> Outlook<'_, V> {
    /// Records a panel's probabilities and mixes them. Those that were issued take their place, so
    /// that whatever builds on a panel learns how good it is when labels are late.
    #[inline(always)]
    fn mix(self, panel: Panel, now: Lanes<V>, answer: &mut Answer<V>) -> f32 {
        let said = match self.issued {
            Some(issued) if issued.tier >= panel.tier() => issued.panels[panel as usize],
            _ => now,
        };
        answer.panels[panel as usize] = said;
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

impl<const V: bool> Model<V> {
    pub fn new(without: Option<Part>) -> Self {
        Self { without, ..Self::default() }
    }

    #[inline(always)]
    fn lane_weights(&self, panel: Panel) -> Lanes<V> {
        self.mixers[panel as usize].weights
    }

    #[inline(always)]
    fn has(&self, part: Part) -> bool {
        self.without != Some(part)
    }

    pub fn has_learned_weights(&self) -> bool {
        self.rows > 0 && self.usual_weight != 1.0
    }

    /// The probability of a yes. The `label` has no effect on it: if the bank was sure and wrong,
    /// it only makes the other experts work out their answers too, so that they can learn.
    #[inline(always)]
    fn forecast(
        &self,
        row: Row<'_>,
        outlook: Outlook<'_, V>,
        label: Option<bool>,
        work: &mut Work<V>,
    ) -> f32 {
        (work.answer.tier, work.answer.last_label) = (Tier::Bank, outlook.last_label);
        (work.answer.rows, work.kept) = (self.rows, None);
        self.bank.prefetch(row);
        self.scaler.scale(row, &mut work.row);
        let forecast = self.bank.forecast(&work.row, outlook.last_label);
        work.bank = forecast.lanes;
        work.stepped = sigmoid(Lanes::<V>::splat(forecast.stepped_margin)).0[0];
        let bank = outlook.mix(Panel::Bank, work.bank.probability, &mut work.answer);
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
        let Work { answer, row, .. } = work;
        let Outlook { last_label, mixers, .. } = outlook;
        let or_else = |part, own: f32, stand_in: f32| if self.has(part) { own } else { stand_in };
        answer.tier = Tier::Linear;
        let bank_weights = mixers[Panel::Bank as usize].weights;
        work.joint =
            self.joint.forecast(row, last_label, &self.bank, bank_weights, &mut work.joint_reach);
        let joint = outlook.mix(Panel::Joint, work.joint.probability, answer);
        let mut said = Opinions::default();
        said[Expert::Bank] = bank;
        said[Expert::Joint] = or_else(Part::Covariance, joint, bank);
        said[Expert::Gradient] = or_else(Part::Gradient, work.stepped, bank);
        let linear = outlook.mix(Panel::Linear, LINEAR_SEATS.panel_of(&said), answer);
        work.linear = linear;
        said = LINEAR_SEATS.opinions_in(answer.panels[Panel::Linear as usize]);
        said[Expert::Linear] = linear;
        let linear_margin = Opinions(logit(said.0))[Expert::Linear];
        self.forest.lay_out(row, linear_margin, last_label, &mut work.columns);
        if !self.effort.is_awake() {
            return linear;
        }

        answer.tier = Tier::Full;
        work.forest = self.forest.forecast(&work.columns, &mut work.leaves);
        let forest = outlook.mix(Panel::Forest, work.forest.probability, answer);
        said[Expert::Forest] = or_else(Part::Trees, forest, linear);
        let near = self.neighbours.forecast(&work.columns, &self.forest.emphasis);
        let near = outlook.mix(Panel::Neighbours, near, answer);
        said[Expert::Neighbours] = or_else(Part::Neighbours, near, linear);
        work.stack =
            self.stack.forecast(&Opinions(logit(said.0)), last_label, &mut work.stack_reach);
        let stack = outlook.mix(Panel::Stack, work.stack.probability, answer);
        said[Expert::Stack] = or_else(Part::Stack, stack, said[Expert::Forest]);
        outlook.mix(Panel::Top, TOP_SEATS.panel_of(&said), answer)
    }

    /// For the very next row, or if `is_frozen`, for any row to come.
    #[inline(always)]
    pub fn predict(&self, row: Row<'_>, is_frozen: bool, work: &mut Work<V>) -> f32 {
        let mut lasting;
        let (mixers, last_label) = if is_frozen {
            lasting = self.mixers;
            confine_to_slow_lanes(&mut lasting, FROZEN_DRIFT);
            (&lasting, 0.0)
        } else {
            (&self.mixers, self.last_label)
        };
        self.forecast(row, Outlook { mixers, last_label, issued: None }, None, work)
    }

    /// Marks the `work` of a live prediction, so that a label which follows at once can use it.
    #[inline(always)]
    pub fn keep_work(&self, row: Row<'_>, probability: f32, work: &mut Work<V>) {
        work.source.copy_from(row);
        work.kept = Some((self.revision.number(), probability));
    }

    /// The probability, if `work` is already what a forecast of this row and label would make it.
    #[inline(always)]
    fn recall_work(&self, row: Row<'_>, label: Option<bool>, work: &Work<V>) -> Option<f32> {
        let (revision, probability) = work.kept?;
        let is_complete = work.answer.tier > Tier::Bank || label == Some(probability > 0.5);
        (is_complete && revision == self.revision.number() && work.source.as_row() == row)
            .then_some(probability)
    }

    #[inline(always)]
    pub fn learn(
        &mut self,
        row: Row<'_>,
        lesson: Lesson,
        served: Served<'_, V>,
        work: &mut Work<V>,
    ) -> (f32, Signal) {
        let (last_label, issued) = match served {
            Served::Earlier(issued) if issued.rows != self.rows => {
                (issued.last_label, Some(issued))
            }
            Served::Earlier(_) | Served::JustNow => (self.last_label, None),
            Served::Unknown => (0.0, None),
        };
        let label = lesson.label().map(|label| label.target > 0.5);
        let outlook = Outlook { mixers: &self.mixers, last_label, issued };
        let is_prompt = issued.is_none() && last_label == self.last_label;
        let probability = match self.recall_work(row, label, work).filter(|_| is_prompt) {
            Some(probability) => probability,
            None => self.forecast(row, outlook, label, work),
        };
        self.revision.advance();
        let rows_late = issued.map_or(0, |issued| self.rows.saturating_sub(issued.rows));
        if label.is_some() {
            self.count_row(lesson.weight);
            self.lateness.record(rows_late);
        }
        let verdict = self.verdict(lesson, rows_late);
        self.update_experts(work, lesson);
        let signal = match label {
            Some(_) => self.watch_for_drift(work, lesson, verdict),
            None => {
                self.update_mixers(&work.answer, verdict);
                self.sample_silence(work, lesson);
                return (probability, Signal::Stable);
            }
        };
        self.scaler.learn(row);
        self.remember(work, lesson);
        if let Served::Unknown = served {
            self.last_label = 0.0;
            confine_to_slow_lanes(&mut self.mixers, UNJUDGED_DRIFT);
        }
        (probability, signal)
    }

    #[inline(always)]
    fn count_row(&mut self, weight: f32) {
        self.rows = self.rows.saturating_add(1);
        if weight != self.usual_weight {
            self.usual_weight += (weight - self.usual_weight) / self.rows.min(WEIGHT_MEMORY) as f32;
        }
    }

    /// The lesson for the mixers. They go by a row's weight relative to the others', so that they
    /// are equally decisive whatever the unit of the weights.
    #[inline(always)]
    fn verdict(&self, lesson: Lesson, rows_late: u64) -> Lesson {
        let weight = if self.rows > 0 { lesson.weight / self.usual_weight } else { 1.0 };
        lesson.with_weight(weight * self.lateness.discount(rows_late))
    }

    #[inline(always)]
    fn update_experts(&mut self, work: &Work<V>, lesson: Lesson) {
        self.bank.learn(&work.row, work.answer.last_label, &work.bank, work.stepped, lesson);
        if work.answer.tier >= Tier::Linear {
            self.joint.learn(&work.row, &work.joint_reach, &work.joint, lesson);
        }
        if work.answer.tier == Tier::Full {
            self.forest.learn(&work.leaves, &work.forest, lesson);
            self.stack.learn(&work.stack_reach, &work.stack, lesson);
        }
    }

    #[inline(always)]
    fn update_mixers(&mut self, answer: &Answer<V>, verdict: Lesson) {
        let consulted = &mut self.mixers[..answer.tier.panels()];
        for (mixer, &probabilities) in consulted.iter_mut().zip(&answer.panels) {
            mixer.learn(probabilities, verdict);
        }
    }

    /// Updates the mixers with a label, and says whether that made the memory length collapse.
    #[inline(always)]
    fn watch_for_drift(&mut self, work: &Work<V>, lesson: Lesson, verdict: Lesson) -> Signal {
        let Mixer { weights, habit } = self.mixers[Panel::Joint as usize];
        let top = self.mixers[Panel::Top as usize];
        self.update_mixers(&work.answer, verdict);
        if work.answer.tier == Tier::Bank {
            return Signal::Stable;
        }
        if work.answer.tier == Tier::Full {
            let panel = work.answer.panels[Panel::Top as usize];
            let mut said = TOP_SEATS.opinions_in(panel);
            said[Expert::Stack] = top.mix(panel);
            let weight = verdict.weight.min(MAX_LOSS_WEIGHT);
            let losses = Opinions(lesson.likelihood(said.0).ln() * -weight);
            self.effort.record([Expert::Linear, Expert::Forest, Expert::Stack].map(|e| losses[e]));
        }
        let likelihood = lesson.likelihood(work.answer.panels[Panel::Joint as usize]);
        let ratio = (likelihood * weights).sum() / (likelihood * habit).sum();
        if self.has(Part::Restarts) {
            let restarted = self.joint.catch_up(likelihood, weights, &self.memory);
            if (restarted * habit).sum() > 0.5 {
                self.memory.take_as_proven();
            }
        }
        if self.memory.observe(work.linear, ratio) && self.memory.collapses_to(self.memory_rows()) {
            self.effort.begin_trial();
            return Signal::Drift;
        }
        Signal::Stable
    }

    /// Shows the trees a waiting row as the label that its silence amounts to. Such labels are light
    /// and many, so they are thinned to a few of full weight, by the low bits of the forecast.
    #[inline(always)]
    fn sample_silence(&mut self, work: &Work<V>, lesson: Lesson) {
        let label = lesson.equivalent_label::<V>(work.linear);
        let draw = work.stepped.to_bits().wrapping_mul(0x9E37_79B9) as f32 / u32::MAX as f32;
        if work.answer.tier >= Tier::Linear && label.weight > draw * lesson.weight {
            let label = KeptLabel { weight: label.weight.max(lesson.weight), ..label };
            self.forest.keep(&work.row, &work.columns, label);
        }
    }

    /// Keeps a labelled row for the trees and the neighbours, and its label for the next row.
    #[inline(always)]
    fn remember(&mut self, work: &Work<V>, lesson: Lesson) {
        let Some(label) = lesson.label() else { return };
        if work.answer.tier >= Tier::Linear {
            self.neighbours.keep(&work.columns.scaled[..self.forest.picked()], label.target > 0.5);
            self.forest.keep(&work.row, &work.columns, lesson.equivalent_label::<V>(work.linear));
            self.keep_house();
        }
        if self.rows.is_multiple_of(MEMORY_EVERY) {
            self.memory.update_usual(self.memory_rows());
        }
        if self.has(Part::LastLabel) {
            self.last_label = 2.0 * label.target - 1.0;
        }
    }

    /// The work that is done only now and then.
    #[inline(always)]
    fn keep_house(&mut self) {
        if self.effort.tick() && self.has(Part::Trees) {
            self.forest
                .regrow(self.lane_weights(Panel::Forest), self.effort.tree_gain() > LARGE_GAIN);
        }
        let rows = self.effort.rows;
        if rows.is_multiple_of(TIDY_EVERY) {
            self.joint.tidy();
            if self.effort.is_awake() {
                self.stack.tidy();
            }
        }
        if rows >= self.next_review.max(FIRST_REVIEW) {
            // A review reads every feature, so a wide model waits longer for the next.
            let wait = (rows / 2).min(REVIEW_EVERY).max(u64::from(self.bank.width()) / 64);
            self.next_review = rows.saturating_add(wait);
            self.joint.review(&self.bank, self.lane_weights(Panel::Bank));
            self.forest.review(&self.bank);
        }
    }

    /// The joint filters' share of the linear panel's weight, the rest being put down to the bank.
    #[inline(always)]
    fn joint_share(&self) -> f32 {
        let share = (self.lane_weights(Panel::Linear) * LINEAR_SEATS.of(Expert::Joint)).sum();
        if self.has(Part::Covariance) { share } else { 0.0 }
    }

    /// The geometric mean of the linear lanes' memory lengths, by their weights.
    #[inline(always)]
    fn memory_rows(&self) -> f32 {
        let bank = self.memory.of_lanes(bank::assumptions().drift, Lanes::splat(self.rows as f32));
        let joint = self.memory.of_lanes(joint::assumptions().drift, self.joint.age);
        let share = self.joint_share();
        let logarithms = bank.ln() * self.lane_weights(Panel::Bank) * (1.0 - share)
            + joint.ln() * self.lane_weights(Panel::Joint) * share;
        logarithms.total().within(60.0).exp().0[0]
    }

    pub fn readings(&self) -> Vec<Gauge> {
        vec![
            Gauge::new("memory_rows", f64::from(self.memory_rows()).round()),
            Gauge::new("tree_gain", f64::from(self.effort.tree_gain())),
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

    pub fn is_sound(&self) -> bool {
        self.scaler.is_sound()
            && self.bank.is_sound()
            && self.joint.is_sound()
            && self.forest.is_sound()
            && self.neighbours.is_sound()
            && self.stack.is_sound()
            && self.mixers.iter().all(Mixer::is_sound)
            && self.lateness.is_sound()
            && self.last_label.abs() <= 1.0
            && (0.0..f32::INFINITY).contains(&self.usual_weight)
    }
}
