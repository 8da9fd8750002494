//! Eight linear filters for regression over every feature, each weight on its own.

use serde::{Deserialize, Serialize};
use stream_core::FeatureTable;
use stream_core::state::bulk;

use crate::features::Scaled;
use crate::linear::{Belief, Cell, FullFilter, Prior, Step};
use crate::loss::WeightedLabel;
use crate::simd::{Lanes, Portable};

/// Variances are relative to the noise's, so the filters need not know it.
const PRIOR: Portable = Lanes([0.05, 1.0, 1.0, 1.0, 1.0, 1.0, 1.0, 1.0]);
const DRIFT: Portable = Lanes([0.0, 1e-7, 1e-5, 1e-4, 1e-3, 1e-2, 1e-4, 1e-5]);
/// The constant's weight follows the level of the labels, which may move far faster than a rule.
const LEVEL_DRIFT: Portable = Lanes([0.0, 1e-5, 1e-4, 1e-3, 1e-2, 0.1, 0.1, 10.0]);
/// 1 in the lanes that remember hundreds of rows or more.
pub(crate) const SLOW: Portable = Lanes([1.0, 1.0, 1.0, 0.0, 0.0, 0.0, 0.0, 0.0]);

/// One lane gives way to a filter with the full covariance of the first so many features.
const JOINT_LANE: usize = 2;
const JOINT: usize = 30;
const JOINT_PRIOR: f32 = 3.0;
/// Of its constant's weight, and of the others.
const JOINT_DRIFT: [f32; 2] = [1e-3, 1e-5];
/// Its weights drift more in the first rows, where the scaler still moves the features.
const SETTLING_DRIFT: f32 = 300.0;

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
struct Weight(Cell<false>);

impl Default for Weight {
    fn default() -> Self {
        Self(Cell::fresh(PRIOR))
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Bank {
    #[serde(with = "bulk")]
    level: Cell<false>,
    joint: FullFilter,
    #[serde(with = "bulk")]
    weights: FeatureTable<Weight>,
}

impl Default for Bank {
    fn default() -> Self {
        Self {
            level: Cell::fresh(Lanes::ONE),
            joint: FullFilter::default(),
            weights: FeatureTable::default(),
        }
    }
}

impl Bank {
    /// A constant, the second lane's margin from the later features, and the first features.
    fn joint_inputs(&self, row: &[Scaled]) -> [f32; 2 + JOINT] {
        let mut inputs = [0.0; 2 + JOINT];
        inputs[0] = 1.0;
        for &Scaled { index, value, .. } in row {
            match inputs.get_mut(2 + index as usize) {
                Some(input) => *input = value,
                None => inputs[1] += value * self.weights.get(index).map_or(0.0, |w| w.0.mean.0[1]),
            }
        }
        inputs
    }

    pub fn margins(&self, row: &[Scaled]) -> Portable {
        let mut margins = self.believe(row).margin;
        margins.0[JOINT_LANE] = self.joint.margin(&self.joint_inputs(row));
        margins
    }

    fn believe(&self, row: &[Scaled]) -> Belief<false> {
        let mut belief = Belief::default();
        self.level.add_to(&mut belief, 1.0);
        for feature in row {
            let Weight(cell) = self.weights.get(feature.index).copied().unwrap_or_default();
            cell.add_to(&mut belief, feature.value);
        }
        belief
    }

    pub fn learn(&mut self, row: &[Scaled], label: WeightedLabel, labels: u64) {
        let (belief, weight) = (self.believe(row), Portable::splat(label.weight));
        let residual = Portable::splat(label.target) - belief.margin;
        let step = Step::new(residual * weight, weight, belief.variance);
        let inputs = self.joint_inputs(row);
        let gradient = (label.weight * (label.target - self.joint.margin(&inputs)), label.weight);
        let age = labels as f32 + 30.0;
        let settling = SETTLING_DRIFT / (age * age);
        let prior = |input: usize| Prior {
            mean: f32::from(input == 1),
            variance: JOINT_PRIOR,
            drift: settling + JOINT_DRIFT[input.min(1)],
        };
        self.joint.learn(&inputs, gradient, true, prior);
        self.level.learn(1.0, &step, LEVEL_DRIFT);
        for feature in row {
            self.weights.slot(feature.index).0.learn(feature.value, &step, DRIFT);
        }
    }

    pub fn means(&self) -> (Portable, impl Iterator<Item = Portable>) {
        (self.level.mean, self.weights.as_slice().iter().map(|weight| weight.0.mean))
    }

    pub fn is_sound(&self) -> bool {
        self.level.is_sound()
            && self.joint.is_sound()
            && self.weights.as_slice().iter().all(|weight| weight.0.is_sound())
    }
}
