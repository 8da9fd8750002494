//! Which rows the batch model is fitted on, and whether it is the one to use.
//!
//! The model is fitted when it is first asked for, so a stream that is never scored in batches does
//! not pay for it. Its rows are fixed at checkpoints, so it is the same whenever that is.

use std::sync::OnceLock;

use serde::{Deserialize, Serialize};
use stream_core::state::bulk;

use super::batch_model::BatchModel;
use super::columns::{BASE, MONTH, OFFSET, PERIOD};
use super::periods;
use crate::gbdt::{Input, Kind, Sample, Window};
use crate::loss::{Objective, RowLoss, WeightedLabel};
use crate::simd::Portable;

/// With fewer rows, the online experts do better.
const LEAST_ROWS: usize = 256;
/// With so many, the two have equal shares.
const EVEN_ROWS: f32 = 1024.0;
/// A checkpoint is taken whenever the window has gained this share of its rows, or of its range of labels.
const GROWTH: usize = 32;
/// The latest rows on which the model is compared with the online experts, and how often.
const TRIAL_ROWS: u64 = 256;
/// The rule has changed if its loss there is this many times theirs.
const OUTDATED: f32 = 1.15;
/// Waiting rows are few if they weigh less than this share of the others.
const FEW_WAITING: f32 = 0.1;
/// Labels are sorted if fewer than this share of their steps go against the others.
const SORTED: f32 = 0.02;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Batch {
    /// The rows of the window that the model is of.
    start: u64,
    end: u64,
    #[serde(with = "bulk")]
    inputs: Vec<Input>,
    /// The places of those that measure activity.
    #[serde(default)]
    activity: Vec<u8>,
    has_clock: bool,
    /// The lowest and the highest of the labels that a checkpoint was taken at.
    range: [f32; 2],
    /// For rows that have their activity, and for those that lack it.
    #[serde(skip)]
    models: [OnceLock<Fitted>; 2],
    #[serde(skip)]
    is_outdated: OnceLock<bool>,
}

#[derive(Clone, Debug)]
struct Fitted {
    model: BatchModel,
    is_sorted: bool,
}

fn is_sorted(labels: &[WeightedLabel]) -> bool {
    let steps = labels.windows(2).map(|pair| pair[1].target - pair[0].target);
    let rises = steps.clone().filter(|&step| step > 0.0).count() as f32;
    let falls = steps.filter(|&step| step < 0.0).count() as f32;
    rises.min(falls) < SORTED * rises.max(falls)
}

/// How many months the rows have gone through. Late labels step back and forth.
fn months_in(rows: &Sample) -> usize {
    let months: Vec<f32> = rows.column(MONTH).collect();
    let steps = months.windows(2).map(|pair| (pair[1] - pair[0] + 18.0) % 12.0 - 6.0);
    steps.sum::<f32>() as usize
}

impl Batch {
    /// Follows a row that the window has taken. `inputs` are asked for at a checkpoint, with the
    /// places of those that measure activity.
    pub fn follow(
        &mut self,
        window: &Window,
        target: f32,
        has_clock: bool,
        inputs: impl FnOnce() -> (Vec<Input>, Vec<u8>),
    ) {
        let (rows, end) = (window.all_rows(), window.end());
        let first = end - rows as u64;
        let range = [self.range[0].min(target), self.range[1].max(target)];
        let is_wider =
            range[1] - range[0] > (self.range[1] - self.range[0]) * (1.0 + 1.0 / GROWTH as f32);
        if end >= self.end + (rows / GROWTH) as u64 || first > self.start || is_wider {
            // A full window goes on losing its oldest rows, and must keep the model's until the next.
            let start = if first > 0 { first + 2 * (rows / GROWTH) as u64 } else { 0 };
            let (inputs, activity) = if rows >= LEAST_ROWS { inputs() } else { Default::default() };
            *self = Self { start, end, inputs, activity, has_clock, range, ..Self::default() };
        } else if end.is_multiple_of(TRIAL_ROWS) {
            self.is_outdated.take();
        }
    }

    /// Whether no checkpoint has been taken, as in a file from before there was a batch model.
    pub fn is_new(&self) -> bool {
        self.end == 0
    }

    /// To be called when the waiting rows that it learns from have changed.
    pub fn forget_model(&mut self) {
        (self.models, self.is_outdated) = Default::default();
    }

    fn fit(
        &self,
        objective: Objective,
        window: &Window,
        waiting: &Sample,
        lacks_activity: bool,
    ) -> Fitted {
        let (count, mut rows) = ((self.end - self.start) as usize, Sample::default());
        rows.labels = window.labels(self.end, count).collect();
        let is_sorted = is_sorted(&rows.labels);
        let mut inputs = self.inputs.clone();
        inputs.retain(|it| !lacks_activity || !self.activity.contains(&it.place));
        let places: Vec<usize> = inputs.iter().map(|it| it.place.into()).chain([MONTH]).collect();
        places.iter().for_each(|&at| rows.set_column(at, window.column(at, self.end, count)));
        // Once labels have come for longer than they take, those of the last period are a fair sample.
        let held: f32 = waiting.labels.iter().map(|label| label.weight).sum();
        let has_calendar = self.has_clock && !is_sorted;
        let has_periods = has_calendar
            && held < FEW_WAITING * count as f32
            && periods::add_if_lasting(objective, &mut inputs, &mut rows);
        // A month is a season only once it has come round, and beside a trend, twice.
        if has_calendar && months_in(&rows) >= if has_periods { 24 } else { 12 } {
            inputs.push(Input { place: MONTH as u8, kind: Kind::Number });
        }
        if !has_periods {
            for at in places {
                rows.set_column(at, rows.column(at).chain(waiting.column(at)).collect());
            }
            rows.labels.extend(&waiting.labels);
        }
        Fitted { model: BatchModel::fit(objective, &inputs, rows), is_sorted }
    }

    /// Whether the online experts did clearly better on the latest rows, as after a change of rule.
    fn loses_lately(&self, model: &BatchModel, objective: Objective, window: &Window) -> bool {
        let (end, count) =
            (self.end.max(window.end() / TRIAL_ROWS * TRIAL_ROWS), TRIAL_ROWS as usize);
        let mut rows = Sample::default();
        rows.labels = window.labels(end, count).collect();
        for place in self.inputs.iter().map(|input| input.place.into()).chain([OFFSET, BASE]) {
            rows.set_column(place, window.column(place, end, count));
        }
        let (mut losses, mut values) = (Portable::ZERO, Vec::new());
        for (at, &label) in rows.labels.iter().enumerate() {
            rows.row(at, &mut values);
            let mut margins = Portable::splat(values[OFFSET] - values[BASE]);
            margins.0[1] = model.margin(&values);
            losses += RowLoss::of(objective, label, 1.0).losses(margins) * label.weight;
        }
        losses.0[1] > OUTDATED * losses.0[0]
    }

    /// The model's margin, and its share beside the online experts'. They have none with a clock, as
    /// they carry the level of the last hours into rows that may be weeks ahead.
    pub fn margin(
        &self,
        objective: Objective,
        window: &Window,
        waiting: &Sample,
        values: &mut [f32],
    ) -> Option<(f32, f32)> {
        if self.inputs.is_empty() {
            return None;
        }
        let is_missing = |&place: &u8| values.get(usize::from(place)).is_none_or(|it| it.is_nan());
        let lacks_activity = self.activity.iter().all(is_missing);
        let fit = || self.fit(objective, window, waiting, lacks_activity);
        let Fitted { model, is_sorted } = self.models[usize::from(lacks_activity)].get_or_init(fit);
        let is_outdated =
            || *self.is_outdated.get_or_init(|| self.loses_lately(model, objective, window));
        values[PERIOD] = periods::LATEST;
        if self.has_clock || *is_sorted || waiting.len() > 0 {
            return Some((model.margin(values), 1.0));
        }
        let rows = (self.end - self.start) as f32;
        (!is_outdated()).then(|| (model.margin(values), rows / (rows + EVEN_ROWS)))
    }

    pub fn is_sound(&self, window: &Window) -> bool {
        let first = window.end() - window.all_rows() as u64;
        self.inputs.is_empty()
            || (first <= self.start && self.start < self.end && self.end <= window.end())
                && self.inputs.len() < crate::gbdt::MAX_COLUMNS
    }
}
