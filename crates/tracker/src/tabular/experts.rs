//! The tabular experts put together.

use featurizer::Advice;
use stream_core::{Row, Waiting};

use crate::delay::Arbiter;
use crate::gbdt::Sample;
use crate::loss::WeightedLabel;

use super::blend::Blend;
use super::columns::{self, FIRST_OWN, Role};
use super::trees::TabularTrees;
use crate::ensemble::{Mixer, Part, Parts};
use crate::features::{Keys, Layout, PER_KEY, SLOW_RESIDUAL, TargetStatistics, advice};
use crate::gbdt::Pace;
use crate::linear::{FullFilter, Prior};
use crate::loss::{Objective, RowLoss};
use crate::simd::{Lanes, Portable};
use crate::state::components;
use crate::trace::TabularTrace;

/// What the filter assumes of its weights.
const LONG_TERM_WEIGHT: Prior = Prior { mean: 0.5, variance: 0.1, drift: 1e-5 };
const STATISTIC_WEIGHT_SQUARED: Prior = Prior { mean: 0.0, variance: 0.02, drift: 5e-8 };
const STATISTIC_WEIGHT_LOGISTIC: Prior = Prior { mean: 0.0, variance: 0.003, drift: 1e-8 };
/// How far a batch prediction may go from the base towards the long-term trees.
const BATCH_SHARES: Portable = Lanes([0.0, 0.1, 0.25, 0.4, 0.55, 0.7, 0.85, 1.0]);

/// What the online experts say of a row.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Base {
    pub live: f32,
    /// Without anything that goes stale.
    pub batch: f32,
    /// The usual size of an error in a margin.
    pub unit: f32,
}

/// Scratch space for one row.
#[derive(Clone, Debug, Default)]
pub(crate) struct TabularWork {
    values: Vec<f32>,
    groups: Vec<u64>,
    inputs: Vec<f32>,
}

#[derive(Debug)]
pub(crate) struct TabularExperts {
    objective: Objective,
    parts: Parts,
    layout: Layout,
    keys: Keys,
    statistics: TargetStatistics,
    pub trees: TabularTrees,
    filter: FullFilter,
    pace: Pace,
    blend: Blend,
    batch_mixer: Mixer<false>,
}

components!(TabularExperts {
    layout: LAYOUT, keys: KEYS, statistics: TARGET_STATISTICS, trees: BOOSTING,
    filter: STATISTICS_FILTER, pace: PACE
} derived { blend: BLEND, batch_mixer: BATCH_BLEND });

impl TabularExperts {
    pub fn new(objective: Objective, parts: Parts) -> Self {
        Self {
            objective,
            parts,

            layout: Layout::default(),
            keys: Keys::default(),
            statistics: TargetStatistics::default(),
            trees: TabularTrees::default(),
            filter: FullFilter::default(),
            blend: Blend::new(objective),
            batch_mixer: Mixer::default(),
            pace: Pace::default(),
        }
    }

    fn lay_out(&self, row: Row<'_>, work: &mut TabularWork) {
        columns::lay_out(row, &self.layout, &mut work.values);
        work.groups.clear();
        work.groups.extend(self.keys.groups(&self.layout, &work.values[FIRST_OWN..]));
    }

    /// Looks up a row's target statistics, which are all that learning it needs.
    pub fn recall(
        &self,
        row: Row<'_>,
        base: Base,
        trace: &mut TabularTrace,
        work: &mut TabularWork,
    ) {
        self.lay_out(row, work);
        trace.begin(base.live, base.batch, |out| match self.parts.has(Part::TargetStatistics) {
            true => self.statistics.recall(&work.groups, self.objective, base.live, out),
            false => out.extend([0.0; PER_KEY]),
        });
    }

    fn ask_long_term_trees(&self, trace: &mut TabularTrace, values: &mut [f32]) {
        columns::set_encodings(trace, values);
        if let Some(margin) = self.trees.margin(Role::LongTerm, values) {
            trace.set_long_term(margin - trace.base);
        }
    }

    /// The margin for the very next row.
    pub fn predict(
        &self,
        row: Row<'_>,
        base: Base,
        trace: &mut TabularTrace,
        work: &mut TabularWork,
    ) -> f32 {
        self.recall(row, base, trace, work);
        self.ask_long_term_trees(trace, &mut work.values);
        trace.set_filtered(self.filter.margin(filter_inputs(trace, base.unit, &mut work.inputs)));
        columns::set_recent(trace, &mut work.values);
        let correction = self.trees.margin(Role::Recent, &work.values).unwrap_or(0.0);
        trace.set_recent(trace.filtered() + correction);
        trace.set_lanes(self.blend.lanes(trace, self.scaling(trace), base.unit));
        base.live + self.blend.mix(trace.lanes())
    }

    /// The margin that leans on nothing recent, for the row that has just been predicted.
    pub fn slow_margin(&self, trace: &TabularTrace) -> f32 {
        if self.trees.is_fitted() && !self.layout.is_full() {
            trace.base + trace.long_term()
        } else {
            trace.base + self.batch_mixer.mix(batch_lanes(trace))
        }
    }

    /// The margin for any row to come. With `may_fit`, it is the batch model's where that serves.
    pub fn predict_in_batch(
        &self,
        row: Row<'_>,
        base: impl FnOnce() -> Base,
        may_fit: bool,
        trace: &mut TabularTrace,
        work: &mut TabularWork,
    ) -> f32 {
        let fitted = (may_fit && !self.layout.is_full()).then(|| {
            columns::lay_out(row, &self.layout, &mut work.values);
            self.trees.batch_margin(self.objective, &mut work.values)
        });
        let (margin, share) = fitted.flatten().unwrap_or_default();
        if share == 1.0 {
            return margin;
        }
        let base = base();
        self.recall(row, Base { live: base.batch, ..base }, trace, work);
        self.ask_long_term_trees(trace, &mut work.values);
        let online = match self.has_clock() {
            true => self.slow_margin(trace),
            false => base.batch + self.batch_mixer.mix(batch_lanes(trace)),
        };
        online + share * (margin - online)
    }

    pub fn has_clock(&self) -> bool {
        self.layout.has_clock()
    }

    /// Gives the trees a sample of the waiting rows, if that is due. `read` finds these experts'
    /// trace within a row's, and `target_of` puts a label on their scale.
    pub fn review_waiting(
        &mut self,
        waiting: &dyn Waiting,
        arbiter: &Arbiter,
        read: impl Fn(&[f64]) -> Option<TabularTrace>,
        target_of: impl Fn(f64) -> f32,
    ) {
        let Self { trees, layout, .. } = self;
        trees.review_waiting(arbiter, |least_age, most| {
            let (mut sample, mut values) = (Sample::default(), Vec::new());
            waiting.sample(least_age..arbiter.longest_wait(), most, &mut |it| {
                let Some(imputed) = arbiter.impute(it.age) else { return };
                columns::lay_out(it.row, layout, &mut values);
                read(it.trace).iter().for_each(|trace| columns::set_encodings(trace, &mut values));
                let weight = (it.count * imputed.weight) as f32;
                sample.push(&values, WeightedLabel { target: target_of(imputed.label), weight });
            });
            sample
        });
    }

    /// Log-odds may be too bold or too timid as a whole. A quantity has no origin to scale from.
    fn scaling(&self, trace: &TabularTrace) -> f32 {
        if self.objective == Objective::Logistic { trace.base } else { 0.0 }
    }

    /// Learns a row, and says whether a step of a fit may be taken now. The second loss is
    /// discounted for lateness, and is the one that counts for choosing between experts.
    pub fn learn(
        &mut self,
        row: Row<'_>,
        unit: f32,
        [loss, discounted]: [RowLoss; 2],
        trace: &TabularTrace,
        work: &mut TabularWork,
    ) -> bool {
        let label = loss.label();
        if trace.is_full {
            let inputs = filter_inputs(trace, unit, &mut work.inputs);
            let margin = Portable::splat(trace.base + self.filter.margin(inputs));
            let (gradient, hessian) = loss.gradient_and_hessian(margin);
            let prior = |input| match (input, self.objective) {
                (0, _) => LONG_TERM_WEIGHT,
                (_, Objective::Squared) => STATISTIC_WEIGHT_SQUARED,
                _ => STATISTIC_WEIGHT_LOGISTIC,
            };
            self.filter.learn(inputs, (gradient.0[0], hessian.0[0]), label.is_some(), prior);
            self.blend.learn(trace, self.scaling(trace), unit, loss, discounted);
            let likelihoods = discounted.likelihoods(batch_lanes(trace) + trace.base);
            self.batch_mixer.weigh(likelihoods, label.is_some());
        }
        let Some(label) = label else { return false };
        if self.layout.admit(row) {
            self.keys.extend(&self.layout);
        }
        self.lay_out(row, work);
        let residual = loss.residual(trace.base + trace.long_term());
        self.statistics.learn(
            &mut self.keys,
            work.groups.iter().copied().enumerate(),
            label,
            residual,
        );
        if !self.parts.has(Part::BoostedTrees) || self.is_text_only() {
            return false;
        }
        columns::set_encodings(trace, &mut work.values);
        columns::set_recent(trace, &mut work.values);
        self.trees.keep(&work.values, label, &self.layout);
        self.pace.after_label()
    }

    /// The margin that the lanes which were served would now be mixed to, if any were.
    pub fn answer_from(&self, trace: &TabularTrace) -> Option<f32> {
        trace.is_full.then(|| trace.base + self.blend.mix(trace.lanes()))
    }

    pub fn heed(&mut self, advice: &Advice) {
        let Self { layout, keys, statistics, trees, .. } = self;
        let before = keys.clone();
        if advice::heed(advice, layout, keys, &mut trees.window, FIRST_OWN) {
            trees.take_new_column();
        }
        advice::warm_new_keys(
            &before,
            &keys.clone(),
            (layout, &trees.window, FIRST_OWN),
            |key, group, label| {
                statistics.learn(keys, [(key, group)], label, (0.0, 0.0));
            },
        );
    }

    pub fn is_text_only(&self) -> bool {
        self.layout.is_text_only()
    }

    /// Counts a row that was served, and says whether a step of a fit may be taken now.
    pub fn row_served(&mut self) -> bool {
        self.pace.after_row(&self.trees.window)
    }

    pub fn advance_fit(&mut self) {
        self.trees.advance(self.objective, self.parts, &self.layout, &self.keys);
    }

    fn after_loading(&mut self) -> bool {
        let is_sound = self.layout.reindex()
            && self.keys.is_sound(&self.layout)
            && self.statistics.is_sound()
            && self.filter.is_sound()
            && self.blend.is_sound()
            && self.batch_mixer.is_sound();
        if is_sound {
            self.trees.resume(&self.layout);
        }
        is_sound
    }
}

fn filter_inputs<'a>(trace: &TabularTrace, unit: f32, inputs: &'a mut Vec<f32>) -> &'a [f32] {
    inputs.clear();
    inputs.extend([trace.long_term(), unit, trace.batch_base()]);
    inputs.extend(trace.statistics().as_flattened());
    inputs
}

/// From the batch base to the long-term trees, moved to the level of recent labels.
fn batch_lanes(trace: &TabularTrace) -> Portable {
    let trees = trace.long_term() + trace.statistics()[0][SLOW_RESIDUAL];
    BATCH_SHARES * (trees - trace.batch_base()) + trace.batch_base()
}
