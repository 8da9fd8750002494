//! The experts put together.

use serde::{Deserialize, Serialize};
use stream_core::{Example, Gauge, Row, Signal, Weights};

use crate::answer::{Answer, PANELS, Panel, Tier};
use crate::auto::Part;
use crate::bank::{self, Bank};
use crate::block::Reach;
use crate::effort::Effort;
use crate::forest::{Columns, Forest, Leaves};
use crate::joint::{self, Joint};
use crate::kalman::{Forecast, Lesson, logit, sigmoid};
use crate::lanes::Lanes;
use crate::memory::Memory;
use crate::mixer::Mixer;
use crate::neighbours::Neighbours;
use crate::scaler::{Scaled, Scaler};
use crate::stack::Stack;

/// Where each expert first appears in the linear panel and in the top panel. Repeats of an expert
/// fill the other lanes, and so set its prior weight.
const BANK: usize = 0;
const JOINT: usize = 1;
const STEPPED: usize = 2;
const LINEAR: usize = 0;
const FOREST: usize = 1;

/// A row is easy if the bank's probability is this near to 0 or 1.
const EASY: f32 = 5e-4;
/// Trees that save this share of the loss are grown on twice as many rows.
const LARGE_GAIN: f32 = 0.1;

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
    rows: u64,
    next_review: u64,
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
}

impl<const V: bool> Model<V> {
    pub fn new(without: Option<Part>) -> Self {
        Self { without, ..Self::default() }
    }

    #[inline(always)]
    fn favour(&self, panel: Panel) -> Lanes<V> {
        self.mixers[panel as usize].weights
    }

    #[inline(always)]
    fn has(&self, part: Part) -> bool {
        self.without != Some(part)
    }

    /// Records a panel's probabilities and mixes them. Those that were `issued` take their place,
    /// so that whatever builds on a panel learns how good it is when labels are late.
    #[inline(always)]
    fn hear(
        &self,
        panel: Panel,
        now: Lanes<V>,
        issued: Option<&Answer<V>>,
        answer: &mut Answer<V>,
    ) -> f32 {
        let said = match issued {
            Some(issued) if issued.tier >= panel.tier() => issued.panels[panel as usize],
            _ => now,
        };
        answer.panels[panel as usize] = said;
        self.mixers[panel as usize].mix(said)
    }

    /// The probability of a yes. The `label` has no effect on it: if the bank was sure and wrong,
    /// it only makes the other experts work out their answers too, so that they can learn.
    #[inline(always)]
    fn forecast(
        &self,
        row: Row<'_>,
        issued: Option<&Answer<V>>,
        label: Option<bool>,
        work: &mut Work<V>,
    ) -> f32 {
        let last_label = issued.map_or(self.last_label, |issued| issued.last_label);
        (work.answer.tier, work.answer.last_label) = (Tier::Bank, last_label);
        work.answer.rows = self.rows;
        self.scaler.scale(row, &mut work.row);
        let forecast = self.bank.forecast(&work.row, last_label);
        work.bank = forecast.lanes;
        work.stepped = sigmoid(Lanes::<V>::splat(forecast.stepped_margin)).0[0];
        let bank = self.hear(Panel::Bank, work.bank.probability, issued, &mut work.answer);
        let is_easy =
            issued.map_or(bank.min(1.0 - bank) < EASY, |issued| issued.tier == Tier::Bank);
        if is_easy && label.is_none_or(|label| label == (bank > 0.5)) {
            return bank;
        }
        let probability = self.consult(bank, issued, work);
        if is_easy { bank } else { probability }
    }

    #[inline(always)]
    fn consult(&self, bank: f32, issued: Option<&Answer<V>>, work: &mut Work<V>) -> f32 {
        let Work { answer, row, .. } = work;
        let last_label = answer.last_label;
        answer.tier = Tier::Linear;
        let favour = self.favour(Panel::Bank);
        work.joint =
            self.joint.forecast(row, last_label, &self.bank, favour, &mut work.joint_reach);
        let joint = self.hear(Panel::Joint, work.joint.probability, issued, answer);
        let joint = if self.has(Part::Covariance) { joint } else { bank };
        let stepped = if self.has(Part::Gradient) { work.stepped } else { bank };
        let panel = Lanes([bank, joint, stepped, joint, bank, joint, bank, joint]);
        let linear = self.hear(Panel::Linear, panel, issued, answer);
        work.linear = linear;
        let mut experts = answer.panels[Panel::Linear as usize];
        experts.0[3] = linear;
        let margins = logit(experts).0;
        self.forest.lay_out(row, margins[3], last_label, &mut work.columns);
        if !self.effort.is_awake() {
            return linear;
        }

        answer.tier = Tier::Full;
        work.forest = self.forest.forecast(&work.columns, &mut work.leaves);
        let forest = self.hear(Panel::Forest, work.forest.probability, issued, answer);
        let forest = if self.has(Part::Trees) { forest } else { linear };
        let near = self.neighbours.forecast(&work.columns, &self.forest.emphasis);
        let near = self.hear(Panel::Neighbours, near, issued, answer);
        let near = if self.has(Part::Neighbours) { near } else { linear };
        let [trees, distances, ..] =
            logit::<V>(Lanes([forest, near, 0.5, 0.5, 0.5, 0.5, 0.5, 0.5])).0;
        let inputs =
            [margins[BANK], margins[JOINT], margins[STEPPED], trees, distances, 1.0, last_label];
        work.stack = self.stack.forecast(&inputs, &mut work.stack_reach);
        let stack = self.hear(Panel::Stack, work.stack.probability, issued, answer);
        let stack = if self.has(Part::Stack) { stack } else { forest };
        let panel = Lanes([linear, forest, stack, near, forest, stack, linear, stack]);
        self.hear(Panel::Top, panel, issued, answer)
    }

    #[inline(always)]
    pub fn predict(&self, row: Row<'_>, work: &mut Work<V>) -> f32 {
        self.forecast(row, None, None, work)
    }

    #[inline(always)]
    pub fn learn(
        &mut self,
        example: Example<'_>,
        issued: Option<&Answer<V>>,
        work: &mut Work<V>,
    ) -> (f32, Signal) {
        let probability = self.forecast(example.row(), issued, Some(example.label()), work);
        // The floor keeps squared slopes clear of subnormal numbers.
        let lesson =
            Lesson { target: example.target() as f32, weight: example.weight().max(1e-9) as f32 };
        let lateness = issued.map_or(0, |issued| self.rows.saturating_sub(issued.rows));
        self.rows = self.rows.saturating_add(1);
        // Mixers go by a row's weight relative to the others', so that they are equally decisive
        // whatever the unit of the weights.
        if lesson.weight != self.usual_weight {
            self.usual_weight += (lesson.weight - self.usual_weight) / self.rows.min(1024) as f32;
        }
        let mut verdict = Lesson { weight: lesson.weight / self.usual_weight, ..lesson };
        // A late verdict may be out of date, so it takes more of them to change the favourites.
        if lateness > 0 {
            verdict.weight /= (1.0 + lateness as f32).sqrt();
        }

        let last_label = work.answer.last_label;
        self.bank.learn(&work.row, last_label, &work.bank, work.stepped, lesson);
        self.scaler.learn(example.row());
        self.judge(Panel::Bank, &work.answer, verdict);
        let mut signal = Signal::Stable;
        if work.answer.tier >= Tier::Linear {
            signal = self.learn_linear(work, lesson, verdict);
            if work.answer.tier == Tier::Full {
                self.learn_full(work, lesson, verdict);
            }
            self.neighbours.keep(&work.columns.scaled[..self.forest.picked()], example.label());
            self.forest.keep(&work.row, &work.columns, lesson);
            self.keep_house();
        }
        if self.rows.is_multiple_of(32) {
            self.memory.get_used_to(self.memory_rows());
        }
        if self.has(Part::LastLabel) {
            self.last_label = example.sign() as f32;
        }
        (probability, signal)
    }

    #[inline(always)]
    fn judge(&mut self, panel: Panel, answer: &Answer<V>, verdict: Lesson) {
        self.mixers[panel as usize].learn(answer.panels[panel as usize], verdict);
    }

    #[inline(always)]
    fn learn_linear(&mut self, work: &Work<V>, lesson: Lesson, verdict: Lesson) -> Signal {
        let likelihood = lesson.likelihood(work.answer.panels[Panel::Joint as usize]);
        let Mixer { weights, habit } = self.mixers[Panel::Joint as usize];
        let ratio = (likelihood * weights).sum() / (likelihood * habit).sum();
        self.joint.learn(&work.row, &work.joint_reach, &work.joint, lesson);
        self.judge(Panel::Joint, &work.answer, verdict);
        self.judge(Panel::Linear, &work.answer, verdict);
        if self.has(Part::Restarts) {
            let restarted = self.joint.catch_up(likelihood, weights, &self.memory);
            if (restarted * habit).sum() > 0.5 {
                self.memory.convince();
            }
        }
        if self.memory.observe(work.linear, ratio) && self.memory.collapses_to(self.memory_rows()) {
            self.effort.begin_trial();
            return Signal::Drift;
        }
        Signal::Stable
    }

    #[inline(always)]
    fn learn_full(&mut self, work: &Work<V>, lesson: Lesson, verdict: Lesson) {
        let mut top = work.answer.panels[Panel::Top as usize];
        top.0[2] = self.mixers[Panel::Top as usize].mix(top);
        let losses = (lesson.likelihood(top).ln() * -verdict.weight.min(100.0)).0;
        self.effort.record([losses[LINEAR], losses[FOREST], losses[2]]);
        self.forest.learn(&work.leaves, &work.forest, lesson);
        self.stack.learn(&work.stack_reach, &work.stack, lesson);
        self.judge(Panel::Forest, &work.answer, verdict);
        self.judge(Panel::Neighbours, &work.answer, verdict);
        self.judge(Panel::Stack, &work.answer, verdict);
        self.judge(Panel::Top, &work.answer, verdict);
    }

    /// The work that is done only now and then.
    #[inline(always)]
    fn keep_house(&mut self) {
        if self.effort.tick() && self.has(Part::Trees) {
            self.forest.regrow(self.favour(Panel::Forest), self.effort.tree_gain() > LARGE_GAIN);
        }
        let rows = self.effort.rows;
        if rows.is_multiple_of(64) {
            self.joint.tidy();
            if self.effort.is_awake() {
                self.stack.tidy();
            }
        }
        if rows >= self.next_review.max(32) {
            // A review reads every feature, so a wide model waits longer for the next.
            let wait = (rows / 2).min(4096).max(u64::from(self.bank.width()) / 64);
            self.next_review = rows.saturating_add(wait);
            self.joint.review(&self.bank, self.favour(Panel::Bank));
            self.forest.review(&self.bank);
        }
    }

    /// The joint filters' share of the linear panel's weight, the rest being put down to the bank.
    #[inline(always)]
    fn joint_share(&self) -> f32 {
        let share =
            (self.favour(Panel::Linear) * Lanes([0.0, 1.0, 0.0, 1.0, 0.0, 1.0, 0.0, 1.0])).sum();
        if self.has(Part::Covariance) { share } else { 0.0 }
    }

    /// The geometric mean of the linear lanes' memory lengths, by their weights.
    #[inline(always)]
    fn memory_rows(&self) -> f32 {
        let bank = self.memory.of_lanes(bank::assumptions().drift, Lanes::splat(self.rows as f32));
        let joint = self.memory.of_lanes(joint::assumptions().drift, self.joint.age);
        let share = self.joint_share();
        let logarithms = bank.ln() * self.favour(Panel::Bank) * (1.0 - share)
            + joint.ln() * self.favour(Panel::Joint) * share;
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
            && self.last_label.abs() <= 1.0
            && (0.0..f32::INFINITY).contains(&self.usual_weight)
    }
}
