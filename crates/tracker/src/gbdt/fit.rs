//! An ensemble in the making. Each step bins one column or grows one tree.

use std::ops::RangeInclusive;

use featurizer::draw;
use serde::{Deserialize, Serialize};
use stream_core::state::bulk;

use super::bins::Bins;
use super::ensemble::Ensemble;
use super::grow::{ABREAST, Candidate, Grower};
use super::sample::Sample;
use super::scores::Scores;
use super::split::Regulariser;
use super::window::{MAX_COLUMNS, Window};
use crate::loss::{GradientPair, Objective, WeightedLabel};

/// A number gets a bin for this many rows, within these limits. Their edges fill whole vectors.
const ROWS_PER_BIN: usize = 24;
const BINS: RangeInclusive<usize> = 25..=129;
/// How many columns one tree may split on.
const COLUMNS: RangeInclusive<usize> = 8..=20;
/// This share of the rows choose a tree's splits, or so many.
const CHOOSING_SHARE: f32 = 0.65;
const MAX_CHOOSING_ROWS: f32 = 16_384.0;
/// The ridge on a leaf's value, in rows.
const RIDGE: f32 = 5.0;
/// The rows of the smallest leaf, and the share of a tree's cost that is forgiven when it is judged.
/// A thorough fit takes small steps and is averaged with others, so it can go on for longer.
const PACED: (f32, f32) = (8.0, 0.5);
const THOROUGH: (f32, f32) = (20.0, 1.0);
/// A fit ends when the trees gain nothing on average over about this many.
const PATIENCE: f32 = 8.0;
/// Each new label pays for a step on so many rows. A large fit whose steps came one a label
/// would hold up a busy service for a quarter of a second.
const ROWS_PER_LABEL: usize = 2048;

/// A column that a fit may use.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Input {
    pub place: u8,
    pub kind: Kind,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) enum Kind {
    Number,
    /// A number whose effect has no sharp edges, so that few bins do.
    Smooth,
    Category,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Plan {
    pub most_trees: u16,
    pub most_leaves: u8,
    /// The share of its Newton step that each leaf takes.
    pub rate: f32,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Fit {
    plan: Plan,
    /// The rows are those of the window before this one, and then these.
    end: u64,
    #[serde(default)]
    sample: Sample,
    scores: Scores,
    #[serde(with = "bulk")]
    unbinned: Vec<Input>,
    /// Each row's bin, for each of the ensemble's columns.
    #[serde(with = "bulk")]
    binned: Vec<Vec<u8>>,
    ensemble: Ensemble,
    /// How much the latest trees have gained on the rows that did not choose their splits.
    recent_gain: f32,
    /// Such a fit is done at once, and so is never saved.
    #[serde(skip)]
    is_thorough: bool,
    /// Scratch space, kept between trees, as buffers this large come slowly from the system.
    #[serde(skip)]
    buffers: (Vec<GradientPair>, [Vec<u32>; 3]),
}

impl Fit {
    /// A fit to `labels`, which are those of the window's latest rows, and to a `sample` of others. With `offsets`, the trees
    /// learn what is to be added to them.
    pub fn new(
        plan: Plan,
        objective: Objective,
        window: &Window,
        mut inputs: Vec<Input>,
        mut labels: Vec<WeightedLabel>,
        sample: Sample,
        offsets: Option<Vec<f32>>,
    ) -> Self {
        inputs.retain(|input| sample.len() > 0 || window.is_used(input.place.into()));
        labels.extend(&sample.labels);
        WeightedLabel::normalise(&mut labels);
        let intercepts = if offsets.is_some() { vec![0.0] } else { objective.intercepts(&labels) };
        Self {
            plan,
            end: window.end(),
            sample,
            scores: Scores::new(objective, labels, &intercepts, offsets),
            unbinned: inputs,
            binned: Vec::new(),
            ensemble: Ensemble { intercepts, ..Ensemble::default() },
            recent_gain: 0.0,
            is_thorough: false,
            buffers: Default::default(),
        }
    }

    /// A whole fit to some rows, with no pause. Each `seed` draws other rows and columns for its trees.
    pub fn at_once(
        plan: Plan,
        objective: Objective,
        inputs: &[Input],
        rows: Sample,
        offsets: Option<Vec<f32>>,
        seed: u64,
    ) -> Ensemble {
        let none = Window::default();
        let mut fit = Self::new(plan, objective, &none, inputs.to_vec(), Vec::new(), rows, offsets);
        (fit.end, fit.is_thorough) = (seed, true);
        std::iter::repeat_with(|| fit.step(&none)).flatten().next().unwrap_or_default()
    }

    /// Whether it is to replace trees that learned wrong labels, and so waits for no new ones.
    pub fn is_urgent(&self, window: &Window) -> bool {
        self.end == window.refitted_at
    }

    /// Does one step if it is due, and after the last hands over the ensemble.
    pub fn advance(&mut self, window: &Window) -> Option<Ensemble> {
        let (trees, pause) = (self.ensemble.trees.len(), self.scores.len() / ROWS_PER_LABEL);
        let due = ((self.binned.len() + trees) * pause) as u64;
        if pause > 1 && !self.is_urgent(window) && window.end().saturating_sub(self.end) < due {
            return None;
        }
        self.step(window)
    }

    fn step(&mut self, window: &Window) -> Option<Ensemble> {
        let trees = self.ensemble.trees.len();
        if let Some(input) = self.unbinned.pop() {
            self.bin(input, window);
            return None;
        }
        let is_spent = trees >= 8 * self.ensemble.margin_count().min(2) && self.recent_gain <= 0.0;
        if is_spent || trees >= self.plan.most_trees.into() || self.binned.is_empty() {
            return Some(std::mem::take(&mut self.ensemble).without_idle_columns());
        }
        self.add_tree();
        None
    }

    /// Whether it is a large fit that has still to read some of the window.
    pub fn is_reading(&self) -> bool {
        !self.unbinned.is_empty() && self.scores.len() / ROWS_PER_LABEL > 1
    }

    fn bin(&mut self, input: Input, window: &Window) {
        let (place, rows) = (input.place.into(), self.scores.len() - self.sample.len());
        let mut values = window.column(place, self.end, rows);
        values.extend(self.sample.column(place));
        let fine = (values.len() / ROWS_PER_BIN).clamp(*BINS.start(), *BINS.end());
        let bins = match input.kind {
            Kind::Number => Bins::of_numbers(&values, fine),
            Kind::Smooth => Bins::of_numbers(&values, *BINS.start()),
            Kind::Category => Bins::of_categories(&values),
        };
        if let Some(bins) = bins {
            self.binned.push(bins.of_each(&values));
            self.ensemble.columns.push((input.place, bins));
        }
    }

    /// With several margins, each chooses the splits of a tree in turn, and all get its leaves.
    fn add_tree(&mut self) {
        let (rows, turn) = (self.scores.len(), self.ensemble.trees.len());
        let seed = draw(self.end as u32, turn as u32);
        let (margins, (gradients, [chosen, others, spare])) =
            (self.ensemble.margin_count(), &mut self.buffers);
        self.scores.gradients(turn % margins, gradients);
        draw_bag(rows, seed, chosen, others);
        let (least_leaf, forgiven) = if self.is_thorough { THOROUGH } else { PACED };
        let (regulariser, limit) =
            (regulariser(gradients, least_leaf), self.scores.objective.max_step());
        let candidates = candidates(&self.ensemble, &self.binned, seed);
        let mut grower =
            Grower { candidates, gradients, regulariser, rows: [chosen, others], spare };
        let (mut tree, leaves) = grower.grow(self.plan.most_leaves.into());

        let step = |sums: GradientPair| {
            let newton = sums.gradient / (sums.hessian + regulariser.ridge);
            if newton.is_finite() { self.plan.rate * newton.clamp(-limit, limit) } else { 0.0 }
        };
        let mut gain = 0.0;
        for leaf in &leaves {
            let parts = [0, 1].map(|part| &grower.rows[part][leaf.spans[part].clone()]);
            let [chosen, others] = parts.map(|rows| self.scores.sums(rows, gradients));
            // All of a leaf's rows decide its value. The others alone score that of the chosen,
            // with some of its cost forgiven, as the value that is kept is less noisy.
            for (chosen, others) in chosen.into_iter().zip(others).take(margins) {
                tree.values.push(step(chosen + others));
                gain += step(chosen)
                    * (others.gradient - 0.5 * (1.0 - forgiven) * step(chosen) * others.hessian);
            }
            parts.into_iter().for_each(|rows| {
                self.scores.shift(rows, &tree.values[tree.values.len() - margins..])
            });
        }
        self.recent_gain += (gain - self.recent_gain) / PATIENCE;
        self.ensemble.trees.push(tree);
    }

    pub fn is_sound(&self) -> bool {
        let rows = self.scores.len();
        let in_bins = |(column, (_, bins)): (&Vec<u8>, &(u8, Bins))| {
            column.len() == rows && column.iter().all(|&bin| usize::from(bin) < bins.count())
        };
        self.ensemble.is_sound()
            && self.scores.is_sound()
            && self.sample.is_sound()
            && self.sample.len() <= rows
            && self.ensemble.margin_count() == self.scores.objective.margin_count()
            && (0.0..=1.0).contains(&self.plan.rate)
            && self.binned.len() == self.ensemble.columns.len()
            && self.binned.len() + self.unbinned.len() <= MAX_COLUMNS
            && self.binned.iter().zip(&self.ensemble.columns).all(in_bins)
    }
}

pub(super) fn regulariser(gradients: &[GradientPair], least_leaf: f32) -> Regulariser {
    let stride = gradients.len() / 4096 * 2 + 1;
    let (mut rows, mut squares, mut hessian) = (0.0, 0.0, 1e-9);
    for gradient in gradients.iter().step_by(stride) {
        rows += 1.0;
        squares += gradient.gradient * gradient.gradient;
        hessian += gradient.hessian;
    }
    let of_a_row = hessian / rows;
    Regulariser {
        ridge: (RIDGE * of_a_row).max(1.0),
        least_leaf: least_leaf * of_a_row,
        chance_gain: squares / hessian,
    }
}

/// About half of the columns.
pub(super) fn candidates<'a>(
    ensemble: &Ensemble,
    binned: &'a [Vec<u8>],
    seed: u32,
) -> Vec<Candidate<'a>> {
    let all = ensemble.columns.iter().zip(binned).zip(0..=u8::MAX);
    let mut candidates: Vec<_> = all
        .map(|(((_, bins), rows), number)| Candidate {
            number,
            rows,
            bin_count: bins.count(),
            is_categorical: matches!(bins, Bins::Categories(_)),
        })
        .collect();
    candidates.sort_by_key(|candidate| draw(!seed, candidate.number.into()));
    candidates.truncate(
        (binned.len() / 2).clamp(*COLUMNS.start(), *COLUMNS.end()).next_multiple_of(ABREAST),
    );
    candidates
}

/// The rows that choose a tree's splits, and the others.
pub(super) fn draw_bag(rows: usize, seed: u32, chosen: &mut Vec<u32>, others: &mut Vec<u32>) {
    let share = (MAX_CHOOSING_ROWS / rows as f32).min(CHOOSING_SHARE);
    let (bar, mut count) = ((share * u32::MAX as f32) as u32, 0);
    chosen.resize(rows, 0);
    others.resize(rows, 0);
    for row in 0..rows {
        (chosen[count], others[row - count]) = (row as u32, row as u32);
        count += usize::from(draw(seed, row as u32) < bar);
    }
    chosen.truncate(count);
    others.truncate(rows - count);
}
