//! Fitting an ensemble: its columns are binned, and then its trees are grown one by one.

use std::ops::RangeInclusive;

use featurizer::draw;
use serde::{Deserialize, Serialize};

use super::bins::Bins;
use super::column::Column;
use super::ensemble::Ensemble;
use super::grow::{ABREAST, Candidate, Grower};
use super::sample::Sample;
use super::scores::Scores;
use super::split::Regulariser;
use super::window::Window;
use crate::loss::{GradientPair, Objective, WeightedLabel};
use crate::simd::vectorised;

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
const QUICK: (f32, f32) = (8.0, 0.5);
const THOROUGH: (f32, f32) = (20.0, 1.0);
/// A fit ends when the trees gain nothing on average over about this many.
const PATIENCE: f32 = 8.0;
const DRAWN_AT_ONCE: usize = 256;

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

#[derive(Clone, Copy, Debug)]
pub(crate) struct Plan {
    pub most_trees: u16,
    pub most_leaves: u8,
    /// The share of its Newton step that each leaf takes.
    pub rate: f32,
}

/// All that an ensemble is fitted from. It owns that, and so may run on any thread.
#[derive(Debug)]
pub(crate) struct Fit {
    plan: Plan,
    objective: Objective,
    /// The rows are the latest of these columns, one for each label, and then those of the sample.
    columns: Vec<(Input, Column)>,
    labels: Vec<WeightedLabel>,
    sample: Sample,
    offsets: Option<Vec<f32>>,
    seed: u32,
    is_thorough: bool,
}

/// A fit that is under way.
struct Boosting<'a> {
    fit: &'a Fit,
    scores: Scores,
    /// Each row's bin, for each of the ensemble's columns.
    binned: Vec<Vec<u8>>,
    ensemble: Ensemble,
    /// Scratch space, kept between trees, as buffers this large come slowly from the system.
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
        labels: Vec<WeightedLabel>,
        sample: Sample,
        offsets: Option<Vec<f32>>,
    ) -> Self {
        inputs.retain(|input| sample.len() > 0 || window.is_used(input.place.into()));
        let columns = inputs.iter().rev().map(|&it| (it, window.share(it.place.into()))).collect();
        let seed = window.end() as u32;
        Self { plan, objective, columns, labels, sample, offsets, seed, is_thorough: false }
    }

    /// The trees of a thorough fit to some rows. Each `seed` draws other rows and columns for them.
    pub fn thorough(
        plan: Plan,
        objective: Objective,
        inputs: &[Input],
        rows: Sample,
        offsets: Option<Vec<f32>>,
        seed: u32,
    ) -> Ensemble {
        let none = Window::default();
        let fit = Self::new(plan, objective, &none, inputs.to_vec(), Vec::new(), rows, offsets);
        Self { seed, is_thorough: true, ..fit }.run_unless(|| false)
    }

    pub fn rows(&self) -> usize {
        self.labels.len() + self.sample.len()
    }

    /// It ends early, with trees of no use, once it `is_unwanted`.
    pub fn run_unless(&self, is_unwanted: impl Fn() -> bool) -> Ensemble {
        let mut labels = [&*self.labels, &self.sample.labels].concat();
        WeightedLabel::normalise(&mut labels);
        let intercepts =
            if self.offsets.is_some() { vec![0.0] } else { self.objective.intercepts(&labels) };
        let mut boosting = Boosting {
            fit: self,
            scores: Scores::new(self.objective, labels, &intercepts, self.offsets.as_deref()),
            binned: Vec::new(),
            ensemble: Ensemble { intercepts, ..Ensemble::default() },
            buffers: Default::default(),
        };
        for (input, column) in self.columns.iter().take_while(|_| !is_unwanted()) {
            boosting.bin(*input, column);
        }
        let (least_trees, mut recent_gain) = (8 * self.objective.margin_count().min(2), 0.0);
        for trees in 0..self.plan.most_trees.into() {
            let is_spent = trees >= least_trees && recent_gain <= 0.0;
            if is_spent || boosting.binned.is_empty() || is_unwanted() {
                break;
            }
            recent_gain += (boosting.add_tree() - recent_gain) / PATIENCE;
        }
        boosting.ensemble.finish()
    }
}

impl Boosting<'_> {
    fn bin(&mut self, input: Input, column: &Column) {
        let mut values = column.before(0, self.fit.labels.len());
        values.extend(self.fit.sample.column(input.place.into()));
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

    /// Returns what it gains on the rows that did not choose its splits. With several margins, each
    /// chooses the splits of a tree in turn, and all get its leaves.
    fn add_tree(&mut self) -> f32 {
        let Fit { plan, seed, is_thorough, .. } = *self.fit;
        let (rows, turn) = (self.scores.len(), self.ensemble.trees.len());
        let seed = draw(seed, turn as u32);
        let (margins, (gradients, [chosen, others, spare])) =
            (self.ensemble.margin_count(), &mut self.buffers);
        self.scores.gradients(turn % margins, gradients);
        draw_bag(rows, seed, chosen, others);
        let (least_leaf, forgiven) = if is_thorough { THOROUGH } else { QUICK };
        let (regulariser, limit) =
            (regulariser(gradients, least_leaf), self.scores.objective.max_step());
        let candidates = candidates(&self.ensemble, &self.binned, seed);
        let mut grower =
            Grower { candidates, gradients, regulariser, rows: [chosen, others], spare };
        let (mut tree, leaves) = grower.grow(plan.most_leaves.into());

        let step = |sums: GradientPair| {
            let newton = sums.gradient / (sums.hessian + regulariser.ridge);
            if newton.is_finite() { plan.rate * newton.clamp(-limit, limit) } else { 0.0 }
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
        self.ensemble.trees.push(tree);
        gain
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
    // Drawn apart from where they are used, as that can be done in vectors.
    for first in (0..rows).step_by(DRAWN_AT_ONCE) {
        let mut draws = [0; DRAWN_AT_ONCE];
        vectorised!(for (at, own) in draws.iter_mut().enumerate() {
            *own = u32::from(draw(seed, first as u32 + at as u32) < bar);
        });
        for (row, &is_chosen) in (first..rows).zip(&draws) {
            (chosen[count], others[row - count]) = (row as u32, row as u32);
            count += is_chosen as usize;
        }
    }
    chosen.truncate(count);
    others.truncate(rows - count);
}
