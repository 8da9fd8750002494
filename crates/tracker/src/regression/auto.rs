//! The regression experts, and the label scale that is chosen for them.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::mem::swap;

use crate::delay::Arbiter;
use crate::loss::Objective;
use crate::trace::Candidates;
use featurizer::{Advice, Advised};
use serde::{Deserialize, Serialize};
use stream_core::state::bulk;
use stream_core::{
    Example, Learner, Outcome, Persist, Regression, Row, RowBuf, Signal, StateError, StateReader,
    StateWriter, Waiting, Weights,
};

use super::experts::{RegressionExperts, Work};
use super::label_scale::{LabelScale, Misfit};
use crate::ensemble::Parts;
use crate::loss::WeightedLabel;
use crate::state::{Component, old_models, old_traces, sections};
use crate::trace::{PackingUnit, RegressionTrace};

/// The label scale is chosen from this many labels.
const FIRST_LABELS: usize = 9;

thread_local!(static WORK: RefCell<Work> = RefCell::default());

enum Stage {
    Gathering(FirstRows),
    Learning(LabelScale, Box<RegressionExperts>),
}

/// The latest rows with their labels and weights, until there are enough and they differ.
#[derive(Default, Serialize, Deserialize)]
struct FirstRows {
    #[serde(with = "bulk")]
    rows: VecDeque<(RowBuf, f64, f64)>,
}

#[derive(Default, Serialize, Deserialize)]
struct Progress {
    /// Whether the latest label came without its trace, so that no statistic can be trusted.
    is_trace_lost: bool,
    /// The number of the label scale that is in use.
    scales: u32,
    /// That of the one on the shelf.
    #[serde(default)]
    shelved_scale: u32,
}

pub(crate) struct AutoRegressor {
    parts: Parts,
    progress: Progress,
    stage: Stage,
    /// What was learned of labels that were far larger or smaller than the present ones.
    shelved: Option<(LabelScale, Box<RegressionExperts>)>,
    arbiter: Arbiter,
}

impl AutoRegressor {
    pub fn new(parts: Parts) -> Self {
        Self {
            parts,
            arbiter: Arbiter::new(Objective::Squared),
            progress: Progress::default(),
            stage: Stage::Gathering(FirstRows::default()),
            shelved: None,
        }
    }

    fn answer(
        &self,
        work: &mut Work,
        margin: impl FnOnce(&RegressionExperts, &mut Work) -> f32,
    ) -> f64 {
        match &self.stage {
            Stage::Gathering(FirstRows { rows }) => rows.back().map_or(0.0, |(_, label, _)| *label),
            Stage::Learning(scale, experts) => {
                work.trace.tabular.unit = PackingUnit::for_range(scale.width());
                scale.forecast(margin(experts, work))
            }
        }
    }

    /// What there is to choose from for a row. What the experts said is left in the thread's work.
    fn candidates(&self, row: Row<'_>) -> Candidates {
        let (mut live, slow) = WORK.with_borrow_mut(|work| {
            let live = self.answer(work, |experts, work| experts.predict(row, work));
            (live, self.answer(work, |experts, work| experts.slow_margin(work)))
        });
        if self.progress.is_trace_lost {
            live =
                self.answer(&mut Work::default(), |it, work| it.predict_in_batch(row, false, work));
        }
        self.arbiter.candidates(live, slow)
    }

    fn in_batch(&self, row: Row<'_>, may_fit: bool) -> f64 {
        let slow = WORK.with_borrow_mut(|work| {
            self.answer(work, |experts, work| experts.predict_in_batch(row, may_fit, work))
        });
        self.raise(self.arbiter.anchor(slow))
    }

    /// The arbiter's constant knows of no floor.
    fn raise(&self, forecast: f64) -> f64 {
        if let Stage::Learning(scale, _) = &self.stage { scale.raise(forecast) } else { forecast }
    }

    /// Learns an example. What the experts said of it is in the thread's work.
    fn take(&mut self, example: Example<'_, f64>, served: Option<Candidates>) -> Signal {
        let Stage::Learning(scale, _) = &mut self.stage else {
            served.iter().for_each(|it| self.arbiter.learn(it, example.label(), example.weight()));
            self.gather(example);
            return Signal::Stable;
        };
        let recall = self.shelved.as_mut().and_then(|(it, _)| it.recall(example.label(), scale));
        match recall.or_else(|| scale.observe(example.label())) {
            Some(misfit) if self.change_scale(example.label(), misfit) => {
                self.candidates(example.row());
                self.teach(example, None);
                Signal::Drift
            }
            _ => self.teach(example, served),
        }
    }

    fn teach(&mut self, example: Example<'_, f64>, served: Option<Candidates>) -> Signal {
        let Stage::Learning(scale, experts) = &mut self.stage else { return Signal::Stable };
        let Some(target) = scale.admit(example.label()) else { return Signal::Stable };
        // A row may have been served from a wild first label, or from another scale.
        let is_tame =
            |it: &Candidates| ![it.live, it.slow, it.constant].iter().any(|&it| scale.is_wild(it));
        if let Some(served) = served.filter(is_tame) {
            self.arbiter.learn(&served, scale.to_label(target), example.weight());
        }
        let label = WeightedLabel { target, weight: example.weight() as f32 };
        WORK.with_borrow_mut(|work| experts.learn(example.row(), label, work))
    }

    /// Shelves the experts if those on the shelf suit a label better, or if it needs a new scale.
    fn change_scale(&mut self, label: f64, misfit: Misfit) -> bool {
        let Stage::Learning(scale, experts) = &mut self.stage else { return false };
        let Progress { scales, shelved_scale, .. } = &mut self.progress;
        let mut other = match self.shelved.take_if(|(it, _)| it.suits(label, misfit, scale)) {
            Some(mut other) => {
                other.0.take_over_from(scale);
                other
            }
            None => {
                let Some(successor) = scale.widen_or_replace(label, misfit) else { return false };
                *shelved_scale = (*scales).max(*shelved_scale).wrapping_add(1);
                (successor, Box::new(RegressionExperts::new(self.parts)))
            }
        };
        swap(scale, &mut other.0);
        swap(experts, &mut other.1);
        swap(scales, shelved_scale);
        (self.shelved, self.arbiter) = (Some(other), Arbiter::new(Objective::Squared));
        true
    }

    fn gather(&mut self, example: Example<'_, f64>) {
        let Stage::Gathering(FirstRows { rows }) = &mut self.stage else { return };
        rows.drain(..rows.len().saturating_sub(FIRST_LABELS - 1));
        rows.push_back((example.row().into(), example.label(), example.weight()));
        let labels: Vec<f64> = rows.iter().map(|(_, label, _)| *label).collect();
        if let Some(scale) = LabelScale::of(&labels).filter(|_| labels.len() == FIRST_LABELS) {
            let rows = std::mem::take(rows);
            if labels.iter().any(|&label| scale.is_wild(label)) {
                self.arbiter = Arbiter::new(Objective::Squared);
            }
            self.progress.scales = self.progress.scales.wrapping_add(1);
            self.stage = Stage::Learning(scale, Box::new(RegressionExperts::new(self.parts)));
            for example in rows
                .iter()
                .filter_map(|(row, label, weight)| Example::weighted(row.as_row(), *label, *weight))
            {
                self.candidates(example.row());
                self.take(example, None);
            }
        }
    }

    fn read_experts(
        &self,
        input: &mut StateReader<'_>,
    ) -> Result<Option<(LabelScale, Box<RegressionExperts>)>, StateError> {
        let scale = input.section(sections::LABEL_SCALE, StateReader::read_record)?;
        let Some(scale) = scale else { return Ok(None) };
        let mut experts = Box::new(RegressionExperts::new(self.parts));
        experts.read_from(input)?;
        Ok(Some((scale, experts)))
    }
}

fn write_experts(scale: &LabelScale, experts: &RegressionExperts, out: &mut StateWriter) {
    out.record(sections::LABEL_SCALE, scale);
    experts.write_to(out);
}

impl Learner<Regression> for AutoRegressor {
    fn predict(&self, row: Row<'_>) -> f64 {
        self.raise(self.arbiter.answer(&self.candidates(row)))
    }

    fn predict_in_batch(&self, row: Row<'_>) -> f64 {
        self.in_batch(row, true)
    }

    fn estimate_in_batch(&self, row: Row<'_>) -> f64 {
        self.in_batch(row, false)
    }

    fn predict_traced(&self, row: Row<'_>, trace: &mut Vec<f64>) -> f64 {
        let candidates = Candidates::encode_around(trace, |trace| {
            let candidates = self.candidates(row);
            match self.stage {
                Stage::Gathering(_) => RegressionTrace::encode_unscaled(trace),
                Stage::Learning(..) => {
                    WORK.with_borrow(|work| work.trace.encode(self.progress.scales, trace))
                }
            }
            candidates
        });
        self.raise(self.arbiter.answer(&candidates))
    }

    fn learn(&mut self, example: Example<'_, f64>) -> Outcome {
        let candidates = self.candidates(example.row());
        self.progress.is_trace_lost = false;
        Outcome::new(
            self.raise(self.arbiter.answer(&candidates)),
            self.take(example, Some(candidates)),
        )
    }

    fn learn_late(&mut self, example: Example<'_, f64>, trace: &[f64], _: f64) -> Signal {
        self.progress.is_trace_lost = trace.is_empty();
        let (served, trace) = Candidates::split(trace);
        if let Stage::Learning(_, experts) = &self.stage {
            let trace = old_traces::regression(trace);
            WORK.with_borrow_mut(|work| {
                if work.trace.decode(self.progress.scales, &trace).is_none() {
                    experts.replace_lost(example.row(), work);
                }
            });
        }
        self.take(example, served)
    }

    fn kept_labels(&self) -> u64 {
        let Stage::Learning(_, experts) = &self.stage else { return 0 };
        // The places of one scale's labels must never be taken for another's.
        u64::from(self.progress.scales) << 40 | experts.tabular.trees.window.end()
    }

    fn correct(&mut self, place: u64, _: f64, right: f64) {
        if let Stage::Learning(scale, experts) = &mut self.stage
            && place >> 40 == u64::from(self.progress.scales)
            && !scale.is_wild(right)
        {
            experts.tabular.trees.correct(place % (1 << 40), |_| true, scale.to_target(right));
        }
    }

    fn weights(&self) -> Option<Weights> {
        let Stage::Learning(scale, experts) = &self.stage else { return None };
        let (level, weights) = experts.linear_weights();
        let features = weights.map(|weight| scale.size() * f64::from(weight)).collect();
        Some(Weights { bias: scale.to_label(level), features })
    }

    fn review_waiting(&mut self, waiting: &dyn Waiting) {
        self.arbiter.set_default_label(waiting.default_label());
        let Stage::Learning(scale, experts) = &mut self.stage else { return };
        let read = |words: &[f64]| {
            let mut trace = RegressionTrace::default();
            let words = old_traces::regression(Candidates::split(words).1);
            trace.decode(self.progress.scales, &words).map(|()| trace.tabular)
        };
        experts.tabular.review_waiting(waiting, &self.arbiter, read, |it| scale.to_target(it));
    }

    fn row_served(&mut self, trace: &[f64]) {
        Candidates::split(trace).0.iter().for_each(|served| self.arbiter.serve(served));
        if let Stage::Learning(_, experts) = &mut self.stage {
            experts.row_served();
        }
    }
}

impl Advised for AutoRegressor {
    fn heed(&mut self, advice: &Advice) {
        if let Stage::Learning(_, experts) = &mut self.stage {
            experts.tabular.heed(advice);
        }
    }
}

impl Component for AutoRegressor {
    fn write_to(&self, out: &mut StateWriter) {
        out.record(sections::REGRESSION_PROGRESS, &self.progress);
        out.record(sections::ARBITER, &self.arbiter);
        match &self.stage {
            Stage::Gathering(rows) => out.record(sections::FIRST_ROWS, rows),
            Stage::Learning(scale, experts) => write_experts(scale, experts, out),
        }
        if let Some((scale, experts)) = &self.shelved {
            out.section(sections::SHELVED, |out| write_experts(scale, experts, out));
        }
    }

    fn read_from(&mut self, input: &mut StateReader<'_>) -> Result<(), StateError> {
        self.progress = input.record(sections::REGRESSION_PROGRESS)?;
        input.section(sections::ARBITER, |input| self.arbiter.read_from(input))?;
        self.stage = match self.read_experts(input)? {
            Some((scale, experts)) => Stage::Learning(scale, experts),
            None => Stage::Gathering(input.record(sections::FIRST_ROWS)?),
        };
        self.shelved = input.section(sections::SHELVED, |it| self.read_experts(it))?.flatten();
        Ok(())
    }
}

impl Persist for AutoRegressor {
    fn save(&self, out: &mut StateWriter) {
        self.save_in(sections::AUTO, out);
    }

    fn restore(&mut self, input: &mut StateReader<'_>) -> Result<(), StateError> {
        self.restore_or_upgrade(sections::AUTO, input, old_models::regression)?;
        let is_sound = match &self.stage {
            Stage::Gathering(FirstRows { rows }) => {
                rows.iter().try_for_each(|(row, ..)| input.check_row(row.as_row()))?;
                rows.iter().all(|(_, label, _)| label.abs() <= stream_core::MAX_LABEL)
            }
            Stage::Learning(scale, _) => scale.is_sound(),
        };
        let is_sound = is_sound
            && self.shelved.iter().all(|(scale, _)| scale.is_sound())
            && self.arbiter.is_sound(Objective::Squared);
        StateError::unless(is_sound, "the labels of `auto` are impossible")
    }
}
