//! A few shallow trees that are regrown in turn on recent rows. Their leaves learn from every row.

use serde::{Deserialize, Serialize};
use stream_core::state::bulk;

use super::bank::Bank;
use super::shallow_tree::{DEPTH, LEAVES, Sampled, ShallowTree};
use crate::features::{Scaled, Selection};
use crate::linear::{Assumptions, Belief, Cell, Forecast};
use crate::loss::{Observation, WeightedLabel};
use crate::simd::Lanes;

const TREES: usize = 16;
/// The most columns that a row may have.
const MAX_COLUMNS: usize = 64;
/// The columns: the linear experts' margin, the last label, and the selected features unscaled.
const LINEAR: usize = 0;
const LAST_LABEL: usize = 1;
const FIRST_SELECTED: usize = 2;
pub(crate) const SELECTED: usize = MAX_COLUMNS - FIRST_SELECTED;
/// The rows that are kept. It is no power of two, so the columns fall in different cache sets.
const WINDOW: usize = 4112;
/// A young model's window grows by so many at a time.
const GROWTH: usize = WINDOW / 16;
/// The most rows that a tree is grown on.
const MAX_SAMPLE: usize = 1024;
/// A new leaf starts at this share of its Newton step, because it was chosen on the same rows.
const SHRINKAGE: f32 = 0.6;
const MAX_LEAF: f32 = 4.0;

#[inline(always)]
pub(crate) fn assumptions<const V: bool>() -> Assumptions<V> {
    Assumptions {
        prior: Lanes([0.003, 0.02, 0.1, 0.1, 0.05, 0.3, 3.0, 0.3]),
        drift: Lanes([0.0, 0.0, 0.0, 1e-3, 0.0, 0.0, 0.0, 1e-3]),
        noise: Lanes::ZERO,
    }
}

/// How much of the linear margin each lane starts from.
#[inline(always)]
fn head_start<const V: bool>() -> Lanes<V> {
    Lanes([1.0, 1.0, 1.0, 1.0, 0.0, 0.0, 0.0, 0.0])
}

/// A row as the trees see it.
#[derive(Clone, Debug)]
pub(crate) struct Columns {
    raw: [f32; MAX_COLUMNS],
    /// The selected features after scaling, for the expert that measures distances.
    pub scaled: [f32; SELECTED],
}

impl Default for Columns {
    fn default() -> Self {
        Self { raw: [0.0; MAX_COLUMNS], scaled: [0.0; SELECTED] }
    }
}

/// The leaf that a row reaches in each tree.
pub(crate) type Leaves = [u8; TREES];

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Forest<const V: bool> {
    #[serde(with = "bulk")]
    trees: [ShallowTree; TREES],
    #[serde(with = "bulk")]
    leaves: Box<[[Cell<V>; LEAVES]; TREES]>,
    grown: u64,
    selection: Selection<SELECTED>,
    /// The recent rows, column after column, and their labels. Each column has a place for each label.
    #[serde(with = "bulk")]
    window: Vec<f32>,
    #[serde(with = "bulk")]
    labels: Vec<WeightedLabel>,
    kept: u64,
    /// The recent gain from splitting on each column.
    #[serde(with = "bulk")]
    credit: Vec<f32>,
    /// How much each selected feature counts in a distance; 0 if it is of little use to the trees.
    #[serde(with = "bulk")]
    pub emphasis: Vec<f32>,
}

/// Space for growing a tree.
#[derive(Clone, Debug, Default)]
pub(crate) struct Scratch<const V: bool> {
    points: Vec<Sampled>,
    /// For each point, the gradient and Hessian in every lane.
    fits: Vec<(u32, Lanes<V>, Lanes<V>)>,
}

impl<const V: bool> Default for Forest<V> {
    fn default() -> Self {
        Self {
            trees: [ShallowTree::EMPTY; TREES],
            leaves: Box::new([[Cell::default(); LEAVES]; TREES]),
            grown: 0,
            selection: Selection::default(),
            window: Vec::new(),
            labels: vec![WeightedLabel::default(); GROWTH],
            kept: 0,
            emphasis: vec![1.0; SELECTED],
            credit: vec![0.0; MAX_COLUMNS],
        }
    }
}

impl<const V: bool> Forest<V> {
    #[inline(always)]
    pub fn lay_out(&self, row: &[Scaled], linear: f32, last_label: f32, columns: &mut Columns) {
        *columns = Columns::default();
        (columns.raw[LINEAR], columns.raw[LAST_LABEL]) = (linear, last_label);
        for feature in row {
            if let Some(place) = self.selection.place(feature.index) {
                columns.raw[FIRST_SELECTED + place] = feature.raw;
                columns.scaled[place] = feature.value;
            }
        }
    }

    #[inline(always)]
    fn believe(&self, columns: &Columns, leaves: &mut Leaves) -> Belief<V> {
        let mut nodes = [1; TREES];
        for _ in 0..DEPTH {
            for (node, tree) in nodes.iter_mut().zip(&self.trees) {
                *node = tree.child(*node, |column| columns.raw[column % MAX_COLUMNS]);
            }
        }
        let mut belief = Belief::default();
        for ((leaf, node), cells) in leaves.iter_mut().zip(nodes).zip(&*self.leaves) {
            *leaf = (node % LEAVES) as u8;
            cells[node % LEAVES].add_to(&mut belief, 1.0);
        }
        belief.margin += head_start() * columns.raw[LINEAR];
        belief
    }

    #[inline(always)]
    pub fn forecast(&self, columns: &Columns, leaves: &mut Leaves) -> Forecast<V> {
        self.believe(columns, leaves).forecast(assumptions::<V>().noise)
    }

    #[inline(always)]
    pub fn learn(&mut self, leaves: &Leaves, forecast: &Forecast<V>, observation: Observation) {
        let Assumptions { drift, noise, .. } = assumptions::<V>();
        let (step, drift) = (forecast.step(noise, observation), observation.once_per_row(drift));
        for (cells, &leaf) in self.leaves.iter_mut().zip(leaves) {
            cells[usize::from(leaf) % LEAVES].learn(1.0, &step, drift);
        }
    }

    /// Adds a row to the window.
    #[inline(always)]
    pub fn keep(&mut self, features: &[Scaled], columns: &Columns, label: WeightedLabel) {
        let columns = &columns.raw[..FIRST_SELECTED + self.selected()];
        self.selection.admit(features);
        let row = (self.kept % WINDOW as u64) as usize;
        if row >= self.labels.len() || self.window.len() < columns.len() * self.labels.len() {
            self.make_room(columns.len(), (row + 1).next_multiple_of(GROWTH));
        }
        for (column, &value) in self.window.chunks_exact_mut(self.labels.len()).zip(columns) {
            column[row] = value;
        }
        self.labels[row] = label;
        self.kept += 1;
    }

    #[cold]
    fn make_room(&mut self, columns: usize, rows: usize) {
        let (before, rows) = (self.labels.len(), rows.max(self.labels.len()));
        let mut window = vec![0.0; columns.max(self.window.len() / before) * rows];
        for (new, old) in window.chunks_exact_mut(rows).zip(self.window.chunks_exact(before)) {
            new[..before].copy_from_slice(old);
        }
        self.window = window;
        self.labels.resize(rows, WeightedLabel::default());
    }

    #[inline(always)]
    pub fn selected(&self) -> usize {
        self.selection.features().len()
    }

    /// Swaps in features that have become more relevant, for those of little use to the trees.
    pub fn review(&mut self, bank: &Bank<V>) {
        let much = self.credit.iter().sum::<f32>() / 32.0;
        let is_kept = |place: usize| self.credit[FIRST_SELECTED + place] > much;
        let changed = self.selection.review(bank.width(), |index| bank.relevance(index), is_kept);
        let columns = self.window.chunks_exact_mut(self.labels.len()).skip(FIRST_SELECTED);
        columns.zip(changed).filter(|(_, changed)| *changed).for_each(|(old, _)| old.fill(0.0));
    }

    /// Replaces the oldest tree with one that fits what the others leave unexplained, in the eyes
    /// of the lanes weighted by `lane_weights`.
    #[inline(always)]
    pub fn regrow(&mut self, lane_weights: Lanes<V>, is_thorough: bool, scratch: &mut Scratch<V>) {
        let Assumptions { prior, noise, .. } = assumptions::<V>();
        let turn = (self.grown % TREES as u64) as usize;
        self.grown += 1;
        self.leaves[turn] = [Cell::default(); LEAVES];
        let Scratch { points, fits } = scratch;
        points.clear();
        fits.clear();
        points.reserve(MAX_SAMPLE);
        fits.reserve(MAX_SAMPLE);

        let (height, width) = (self.labels.len(), self.window.len() / self.labels.len());
        let available = self.kept.min(WINDOW as u64) as usize;
        let sample = if is_thorough { MAX_SAMPLE } else { MAX_SAMPLE / 2 };
        // Trees take turns to look at the latest rows closely and at all of them thinly.
        let stride = (available / sample).clamp(1, 1 << (self.grown % 4_u64));
        let (mut columns, mut leaves) = (Columns::default(), Leaves::default());
        for age in (0..available).step_by(stride).take(sample) {
            let row = ((self.kept - 1 - age as u64) % WINDOW as u64) as usize;
            for (value, column) in columns.raw.iter_mut().zip(self.window.chunks_exact(height)) {
                *value = column[row];
            }
            let margin = self.believe(&columns, &mut leaves).margin;
            let forecast = Belief { margin, variance: Lanes::ZERO }.forecast(noise);
            let (gradient, hessian) = forecast.gradient_and_hessian(noise, self.labels[row].into());
            fits.push((row as u32, gradient, hessian));
            let (gradient, hessian) =
                ((gradient * lane_weights).sum(), (hessian * lane_weights).sum());
            points.push(Sampled { row: row as u32, gradient, hessian });
        }

        // The columns with the most credit are always tried, and the others take turns.
        let mut order: [u8; MAX_COLUMNS] = std::array::from_fn(|column| column as u8);
        let order = &mut order[..width];
        let tried = (12 * sample / points.len().max(1)).min(width);
        if tried < width {
            let credit = |column: u8| self.credit[usize::from(column)];
            order.sort_unstable_by(|&a, &b| credit(b).total_cmp(&credit(a)).then(a.cmp(&b)));
            let others = &mut order[tried / 2..];
            others.sort_unstable();
            others.rotate_left((self.grown * (tried as u64 / 2) % others.len() as u64) as usize);
        }
        self.credit.iter_mut().for_each(|credit| *credit = *credit * 0.95 + 1e-9);
        let values = |column: u8| &self.window[usize::from(column) * height..][..height];
        let tree = ShallowTree::grow::<V>(points, values, &order[..tried], &mut self.credit);

        let credit = &self.credit[FIRST_SELECTED..];
        let most = credit.iter().copied().fold(0.0, f32::max);
        for (emphasis, credit) in self.emphasis.iter_mut().zip(credit) {
            let share = credit / most;
            *emphasis = if share > 0.005 { share.sqrt() } else { 0.0 };
        }

        let mut sums = [(Lanes::<V>::ZERO, Lanes::ZERO); LEAVES];
        for &(row, gradient, hessian) in &*fits {
            let value_in = |column: usize| self.window[column * height + row as usize];
            let sum = &mut sums[(0..DEPTH).fold(1, |node, _| tree.child(node, value_in)) % LEAVES];
            sum.0 += gradient;
            sum.1 += hessian;
        }
        self.trees[turn] = tree;
        for (cell, (gradient, hessian)) in self.leaves[turn].iter_mut().zip(sums) {
            let variance = prior / (prior * hessian + 1.0);
            *cell = Cell { mean: (variance * gradient * SHRINKAGE).within(MAX_LEAF), variance };
        }
    }

    pub fn after_loading(&mut self, width: u32) -> bool {
        self.selection.reindex(width)
            && (self.kept.clamp(1, WINDOW as u64) as usize..=WINDOW).contains(&self.labels.len())
            && self.credit.len() == MAX_COLUMNS
            && self.window.len().is_multiple_of(self.labels.len())
            && self.window.len() <= MAX_COLUMNS * self.labels.len()
            && self.kept.max(self.grown) < 1 << 56
            && self.leaves.iter().flatten().all(Cell::is_sound)
    }
}
