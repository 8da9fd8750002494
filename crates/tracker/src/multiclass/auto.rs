//! The multiclass experts put together.

use std::cell::RefCell;
use std::sync::OnceLock;

use featurizer::{Advice, Advised};
use serde::{Deserialize, Serialize};
use stream_core::{
    Class, Example, Learner, Multiclass, Outcome, Persist, Row, Signal, StateError, StateReader,
    StateWriter, Waiting, Weights,
};

use super::candidates::ExpertScores;
use super::class_arbiter::ClassArbiter;
use super::label_order::SortedLabels;
use super::neighbours::Neighbours;
use super::reranker::Reranker;
use super::trees::ClassTrees;
use crate::ensemble::{Alarm, Part, Parts, SampleWeights};
use crate::features::{ClassStatistics, Keys, Layout, Scaled, Scaler, advice};
use crate::gbdt::{Pace, Window};
use crate::linear::{Softmax, Temper};
use crate::loss::WeightedLabel;
use crate::state::{Component, components, old_models, old_traces, sections};
use crate::trace::Candidates;
use crate::trace::Shortlist;

const WINDOW_ROWS: usize = 32_768;
/// The labels over which the usual weight is averaged.
const WEIGHT_MEMORY: u64 = 1024;

thread_local!(static WORK: RefCell<Work> = RefCell::default());

/// Scratch space for one row.
#[derive(Clone, Debug, Default)]
struct Work {
    row: Vec<Scaled>,
    values: Vec<f32>,
    groups: Vec<u64>,
    scores: ExpertScores,
    shortlist: Shortlist,
    inputs: Vec<f32>,
}

#[derive(Debug, Default)]
pub(crate) struct AutoClassifier {
    parts: Parts,
    /// Made by the first batch prediction since anything was learned.
    refit: OnceLock<Option<Box<Self>>>,
    scaler: Scaler,
    layout: Layout,
    keys: Keys,
    window: Window,
    linear: Softmax,
    /// `auto-fast` has none, and nor has a model from before there was one.
    steady: Option<Softmax>,
    statistics: ClassStatistics,
    neighbours: Neighbours,
    trees: ClassTrees,
    reranker: Reranker<false>,
    batch_reranker: Reranker<true>,
    pace: Pace,
    alarm: Alarm,
    weights: SampleWeights,
    sorted: SortedLabels,
    progress: Progress,
    arbiter: ClassArbiter,
}

components!(AutoClassifier {
    scaler: SCALER,
    layout: LAYOUT,
    keys: KEYS,
    window: WINDOW,
    linear: SOFTMAX,
    statistics: CLASS_STATISTICS,
    neighbours: CLASS_NEIGHBOURS,
    trees: BOOSTING,
    reranker: RERANKER,
    batch_reranker: BATCH_RERANKER,
    pace: PACE,
    alarm: ALARM,
    weights: SAMPLE_WEIGHTS,
    sorted: CLASS_LABEL_ORDER,
    progress: MULTICLASS_PROGRESS
} derived { arbiter: ARBITER } if_any { steady: STEADY_SOFTMAX, starts_empty: false });

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
struct Progress {
    /// Whether the latest label came without its trace, so that nothing fleeting can be trusted.
    is_trace_lost: bool,
}

impl AutoClassifier {
    pub fn new(parts: Parts) -> Self {
        let parts = if parts.is_fast { parts.without(Part::Neighbours) } else { parts };
        Self { parts, steady: (!parts.is_fast).then(Softmax::default), ..Self::default() }
    }

    fn reads_columns(&self) -> bool {
        (self.parts.has(Part::BoostedTrees) || self.parts.has(Part::Neighbours))
            && !self.layout.is_text_only()
    }

    fn lay_out(&self, row: Row<'_>, Work { values, groups, .. }: &mut Work) {
        values.clear();
        self.layout.lay_out(row, values);
        groups.clear();
        groups.extend(self.keys.groups(&self.layout, values));
        let last = self.statistics.top_classes(groups[0]).latest();
        groups.insert(1, u64::MAX - u64::from(last.unwrap_or(0)));
    }

    fn ask_linear(&self, row: Row<'_>, classes: usize, work: &mut Work) {
        self.scaler.scale(row, &mut work.row);
        self.linear.predict(&work.row, classes, &mut work.scores.linear);
        work.scores.steady.clear();
        self.steady.iter().for_each(|it| it.predict(&work.row, classes, &mut work.scores.steady));
    }

    /// Asks the experts, and draws up the shortlist.
    fn consult(&self, row: Row<'_>, work: &mut Work) {
        let classes = self.statistics.class_count();
        self.ask_linear(row, classes, work);
        self.lay_out(row, work);
        let Work { values, groups, scores, shortlist, .. } = work;
        scores.top_classes.clear();
        scores.top_classes.extend(groups.iter().map(|&group| self.statistics.top_classes(group)));
        scores.tree_classes.clear();
        scores.tree_chances.clear();
        scores.nearness.voters.clear();
        if self.reads_columns() {
            scores.tree_classes.extend(self.trees.predict(values, &mut scores.tree_chances));
            self.neighbours.measure(values, &mut scores.nearness);
        }
        scores.draw_up(&self.statistics, &self.neighbours, shortlist);
    }

    fn probabilities(&self, is_batch: bool, Work { scores, shortlist, .. }: &Work) -> Vec<f64> {
        let chances = if is_batch {
            self.batch_reranker.weigh(shortlist)
        } else {
            self.reranker.weigh(shortlist)
        };
        let chances = chances.0.map(f64::from);
        // The rest is shared out as the linear model would have it.
        let mut probabilities: Vec<f64> =
            scores.linear.iter().map(|&chance| f64::from(chance) + 1e-9).collect();
        shortlist.classes.iter().for_each(|&class| probabilities[class as usize] = 0.0);
        let total: f64 = chances.iter().sum();
        if shortlist.has_rest {
            let factor =
                chances[shortlist.classes.len()] / total / probabilities.iter().sum::<f64>();
            probabilities.iter_mut().for_each(|probability| *probability *= factor);
        }
        for (&class, chance) in shortlist.classes.iter().zip(chances) {
            probabilities[class as usize] = chance / total;
        }
        probabilities
    }

    /// The answer for the next row, and what it was chosen from.
    fn answer(&self, row: Row<'_>, work: &mut Work) -> (Vec<f64>, Candidates) {
        self.consult(row, work);
        let is_live = self.parts.has(Part::TargetStatistics) && !self.progress.is_trace_lost;
        let live = self.probabilities(!is_live, work);
        if self.arbiter.arbiter.is_prompt() && !live.is_empty() {
            let candidates = self.arbiter.candidates(&live, &live);
            return (live, candidates);
        }
        let slow = self.probabilities(true, work);
        let candidates = self.arbiter.candidates(&live, &slow);
        let share = self.arbiter.arbiter.live_share(candidates.staleness);
        (self.arbiter.mix(live, &slow, share), candidates)
    }

    /// Learns an example. `work` has its shortlist, and if it `is_prompt`, all else about its row.
    fn take(&mut self, example: Example<'_, Class>, is_prompt: bool, work: &mut Work) -> Signal {
        let (row, class) = (example.row(), example.label());
        self.refit.take();
        self.sorted.record(example);
        self.weights.record(example.weight() as f32, 0, WEIGHT_MEMORY);
        let weight = self.weights.normalised(example.weight() as f32);
        let (mut surprise, is_late) = (1.0, !self.arbiter.arbiter.is_prompt());
        if let Some(lane) = work.shortlist.lane_of(class) {
            surprise -= self.reranker.weigh(&work.shortlist).0[lane];
            if !self.progress.is_trace_lost {
                self.reranker.learn(&work.shortlist, lane, weight, is_late, &mut work.inputs);
            }
            self.batch_reranker.learn(&work.shortlist, lane, weight, is_late, &mut work.inputs);
        }
        let classes = self.statistics.class_count().max(class as usize + 1);
        if !is_prompt || classes > work.scores.linear.len() {
            self.ask_linear(row, classes, work);
        }
        self.linear.learn(&work.row, &work.scores.linear, class, weight, Temper::QUICK);
        if let Some(steady) = &mut self.steady {
            steady.learn(&work.row, &work.scores.steady, class, weight, Temper::STEADY);
        }
        self.scaler.learn(row);
        let has_grown = self.layout.admit(row);
        if has_grown {
            self.keys.extend(&self.layout);
        }
        if has_grown || !is_prompt {
            self.lay_out(row, work);
        }
        self.statistics.learn(&work.groups, class);
        if self.reads_columns() {
            let label = WeightedLabel { target: class as f32, weight };
            self.window.keep(&work.values, label, WINDOW_ROWS, 0..0);
            if self.parts.has(Part::Neighbours) {
                self.neighbours.keep(&work.values, class, &self.layout, &self.window);
            }
            if self.parts.has(Part::BoostedTrees) && self.pace.after_label() {
                self.trees.advance(&mut self.window, &self.layout, classes);
            }
        }
        if self.alarm.sounds_at(surprise) { Signal::Drift } else { Signal::Stable }
    }

    fn refitted(&self) -> Option<Box<Self>> {
        let (examples, mut model) = (self.sorted.shuffled()?, Box::new(Self::new(self.parts)));
        for example in examples {
            model.learn(example);
        }
        Some(model)
    }

    fn after_loading(&mut self) -> bool {
        self.refit.take();
        let classes = self.statistics.class_count();
        self.scaler.is_sound()
            && self.layout.reindex()
            && self.keys.is_sound(&self.layout)
            && self.window.is_sound()
            && self.linear.is_sound(classes)
            && self.steady.iter().all(|steady| steady.is_sound(classes))
            && self.statistics.is_sound()
            && self.neighbours.is_sound(classes, &self.layout)
            && self.trees.has_only(classes)
            && self.reranker.is_sound()
            && self.batch_reranker.is_sound()
            && self.weights.is_sound()
            && self.arbiter.is_sound()
    }
}

impl Learner<Multiclass> for AutoClassifier {
    fn predict(&self, row: Row<'_>) -> Vec<f64> {
        WORK.with_borrow_mut(|work| self.answer(row, work).0)
    }

    fn predict_in_batch(&self, row: Row<'_>) -> Vec<f64> {
        let refit = self.refit.get_or_init(|| self.refitted()).as_deref();
        let model = refit.unwrap_or(self);
        let slow = WORK.with_borrow_mut(|work| {
            model.consult(row, work);
            model.probabilities(true, work)
        });
        // The arbiter has judged none of the refitted model's answers.
        if refit.is_some() { slow } else { self.arbiter.mix(slow.clone(), &slow, 0.0) }
    }

    fn predict_traced(&self, row: Row<'_>, trace: &mut Vec<f64>) -> Vec<f64> {
        let (probabilities, candidates) = WORK.with_borrow_mut(|work| self.answer(row, work));
        Candidates::encode_around(trace, |trace| {
            WORK.with_borrow(|work| work.shortlist.encode(trace));
            candidates
        });
        probabilities
    }

    fn learn(&mut self, example: Example<'_, Class>) -> Outcome<Vec<f64>> {
        let (probabilities, served) = WORK.with_borrow_mut(|work| self.answer(example.row(), work));
        self.progress.is_trace_lost = false;
        self.arbiter.learn(Some(served), example);
        Outcome::new(probabilities, WORK.with_borrow_mut(|work| self.take(example, true, work)))
    }

    fn learn_late(&mut self, example: Example<'_, Class>, trace: &[f64], _: f64) -> Signal {
        let (served, trace) = Candidates::split(trace);
        self.arbiter.learn(served, example);
        let trace = old_traces::multiclass(trace);
        self.progress.is_trace_lost =
            WORK.with_borrow_mut(|work| work.shortlist.decode(&trace)).is_none();
        if self.progress.is_trace_lost {
            WORK.with_borrow_mut(|work| self.consult(example.row(), work));
        }
        WORK.with_borrow_mut(|work| self.take(example, false, work))
    }

    fn kept_labels(&self) -> u64 {
        self.window.end()
    }

    fn correct(&mut self, place: u64, wrong: Class, right: Class) {
        // The trees have no margin for a class that no row has had.
        if (right as usize) < self.statistics.class_count() {
            self.window.correct(place, |target| target == wrong as f32, right as f32);
        }
    }

    fn weights_for(&self, class: Class) -> Option<Weights> {
        self.linear.weights_of(class).filter(|_| (class as usize) < self.statistics.class_count())
    }

    fn review_waiting(&mut self, waiting: &dyn Waiting) {
        self.arbiter.set_default_label(waiting.default_label());
    }

    fn row_served(&mut self, trace: &[f64]) {
        Candidates::split(trace).0.iter().for_each(|served| self.arbiter.arbiter.serve(served));
        if self.pace.after_row(&self.window) {
            self.trees.advance(&mut self.window, &self.layout, self.statistics.class_count());
        }
    }
}

impl Advised for AutoClassifier {
    fn heed(&mut self, advice: &Advice) {
        let Self { layout, keys, window, statistics, .. } = self;
        let before = keys.clone();
        advice::heed(advice, layout, keys, window, 0);
        advice::warm_new_keys(&before, keys, (layout, window, 0), |_, group, label| {
            statistics.learn_in(group, label.target as Class);
        });
    }
}

impl Persist for AutoClassifier {
    fn save(&self, out: &mut StateWriter) {
        self.save_in(sections::AUTO, out);
    }

    fn restore(&mut self, input: &mut StateReader<'_>) -> Result<(), StateError> {
        self.restore_or_upgrade(sections::AUTO, input, old_models::multiclass)?;
        self.sorted.check(self.statistics.class_count(), input)
    }
}
