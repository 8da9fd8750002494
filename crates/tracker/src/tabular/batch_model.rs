//! The model of batch scoring: trees that are fitted afresh on the whole window.
//!
//! Ensembles are averaged in pairs. One starts from a constant, and the other from a linear model,
//! which trees can only approximate in steps.

use stream_core::map_on_every_core;

use super::additive::Additive;
use crate::gbdt::{Ensemble, Fit, Input, Plan, Sample};
use crate::loss::{Objective, WeightedLabel};

const PLAN: Plan = Plan { most_trees: 250, most_leaves: 32, rate: 0.07 };
/// Few rows give noisy trees and quick fits, so they get more pairs, up to about so many rows in all.
const MOST_PAIRS: usize = 3;
const ROWS_IN_ALL: usize = 32_768;

#[derive(Clone, Debug)]
pub(super) struct BatchModel {
    additive: Additive,
    ensembles: Vec<Ensemble>,
}

impl BatchModel {
    pub fn fit(objective: Objective, inputs: &[Input], mut rows: Sample) -> Self {
        WeightedLabel::normalise(&mut rows.labels);
        let (additive, margins) = Additive::fit(objective, inputs, &rows);
        let fit = |&seed: &u32| {
            let offsets = seed.is_multiple_of(2).then(|| margins.clone());
            Fit::thorough(PLAN, objective, inputs, rows.clone(), offsets, seed)
        };
        let pairs = (ROWS_IN_ALL / rows.len()).clamp(1, MOST_PAIRS) as u32;
        let seeds: Vec<_> = (0..2 * pairs).collect();
        Self { additive, ensembles: map_on_every_core(&seeds, 1, fit) }
    }

    pub fn margin(&self, values: &[f32]) -> f32 {
        let mut sum = [0.0];
        self.ensembles.iter().for_each(|ensemble| ensemble.add_to(&mut sum, values));
        sum[0] / self.ensembles.len() as f32 + self.additive.margin(values) / 2.0
    }
}
