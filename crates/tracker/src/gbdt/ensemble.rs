//! A finished sum of trees.

use serde::{Deserialize, Serialize};
use stream_core::state::bulk;

use super::bins::Bins;
use super::tree::{MAX_LEAVES, Tree};
use super::window::MAX_COLUMNS;

/// Trees that are walked in step, so that the processor need not wait for each load in turn.
const ABREAST: usize = 8;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Ensemble {
    /// The columns that it reads, by their places in a row.
    #[serde(with = "bulk")]
    pub columns: Vec<(u8, Bins)>,
    /// Each margin before the first tree.
    pub intercepts: Vec<f32>,
    #[serde(with = "bulk")]
    pub trees: Vec<Tree>,
}

impl Ensemble {
    pub fn is_fitted(&self) -> bool {
        !self.intercepts.is_empty()
    }

    pub fn margin_count(&self) -> usize {
        self.intercepts.len()
    }

    /// Drops the columns that no tree splits on, which then need no bins for each row.
    pub fn without_idle_columns(mut self) -> Self {
        let mut is_used = [false; MAX_COLUMNS];
        for branch in self.trees.iter().flat_map(|tree| &tree.branches) {
            is_used[usize::from(branch.column)] = true;
        }
        let mut numbers = [0; MAX_COLUMNS];
        (1..MAX_COLUMNS).for_each(|at| numbers[at] = numbers[at - 1] + u8::from(is_used[at - 1]));
        for branch in self.trees.iter_mut().flat_map(|tree| &mut tree.branches) {
            branch.column = numbers[usize::from(branch.column)];
        }
        let mut is_used = is_used.into_iter();
        self.columns.retain(|_| is_used.next() == Some(true));
        self
    }

    /// Adds its answer for a row to each of `margins`.
    pub fn add_to(&self, margins: &mut [f32], values: &[f32]) {
        let mut row = [0; MAX_COLUMNS];
        for (bin, (place, bins)) in row.iter_mut().zip(&self.columns) {
            *bin = bins.of(values.get(usize::from(*place)).copied().unwrap_or(0.0));
        }
        let count = self.margin_count();
        add(margins, &self.intercepts);
        let (groups, singles) = self.trees.as_chunks::<ABREAST>();
        groups.iter().for_each(|trees| add_leaves(trees, &row, count, margins));
        singles
            .iter()
            .for_each(|tree| add_leaves(std::array::from_ref(tree), &row, count, margins));
    }

    pub fn is_sound(&self) -> bool {
        self.columns.len() <= MAX_COLUMNS
            && self.columns.iter().all(|(_, bins)| bins.is_sound())
            && self.intercepts.iter().all(|intercept| intercept.is_finite())
            && self.trees.iter().all(|tree| self.is_fitted() && tree.is_sound(self.margin_count()))
    }
}

#[inline(always)]
fn add(margins: &mut [f32], values: &[f32]) {
    margins.iter_mut().zip(values).for_each(|(margin, value)| *margin += value);
}

#[inline(always)]
fn add_leaves<const N: usize>(
    trees: &[Tree; N],
    row: &[u8; MAX_COLUMNS],
    count: usize,
    margins: &mut [f32],
) {
    let (mut nodes, mut common_bits) = ([0; N], 0);
    while usize::from(common_bits) & MAX_LEAVES == 0 {
        common_bits = u8::MAX;
        for at in 0..N {
            nodes[at] = trees[at].descend(nodes[at], row);
            common_bits &= nodes[at];
        }
    }
    for at in 0..N {
        let (leaf, values) = (usize::from(nodes[at]) % MAX_LEAVES, &trees[at].values);
        match margins {
            [margin] => *margin += values[leaf * count],
            _ => add(margins, &values[leaf * count..]),
        }
    }
}
