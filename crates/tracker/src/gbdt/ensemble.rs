//! A finished sum of trees.

use std::sync::OnceLock;

use serde::{Deserialize, Serialize};
use stream_core::state::bulk;

use super::bins::Bins;
use super::lookup::Lookup;
use super::tree::Tree;
use super::window::MAX_COLUMNS;
use crate::loss::MAX_MARGINS;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Ensemble {
    /// The columns that it reads, by their places in a row.
    #[serde(with = "bulk")]
    pub columns: Vec<(u8, Bins)>,
    /// Each margin before the first tree.
    pub intercepts: Vec<f32>,
    #[serde(with = "bulk")]
    pub trees: Vec<Tree>,
    #[serde(skip)]
    pub(super) lookup: OnceLock<Lookup>,
}

impl Ensemble {
    pub fn is_fitted(&self) -> bool {
        !self.intercepts.is_empty()
    }

    pub fn margin_count(&self) -> usize {
        self.intercepts.len()
    }

    /// Drops the columns that no tree splits on, and makes ready to answer.
    pub fn finish(mut self) -> Self {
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
        self.trees.shrink_to_fit();
        self.lookup();
        self
    }

    fn lookup(&self) -> &Lookup {
        self.lookup.get_or_init(|| Lookup::new(&self.columns, &self.trees, self.margin_count()))
    }

    /// Adds its answer for a row to each of `margins`.
    pub fn add_to(&self, margins: &mut [f32], values: &[f32]) {
        margins
            .iter_mut()
            .zip(&self.intercepts)
            .for_each(|(margin, intercept)| *margin += intercept);
        self.lookup().add_to(margins, values);
    }

    pub fn is_sound(&self) -> bool {
        self.columns.len() <= MAX_COLUMNS
            && self.margin_count() <= MAX_MARGINS
            && self.columns.iter().all(|(_, bins)| bins.is_sound())
            && self.intercepts.iter().all(|intercept| intercept.is_finite())
            && self.trees.iter().all(|tree| self.is_fitted() && tree.is_sound(self.margin_count()))
    }
}
