//! A linear model of many classes, with a weight only where a feature and a class have met.

use serde::{Deserialize, Serialize};
use stream_core::state::bulk;
use stream_core::{Class, FeatureTable, Weights};

use crate::features::Scaled;
use crate::simd::{LANES, Lanes};

/// How fast the weights learn, and go on moving.
#[derive(Clone, Copy)]
pub(crate) struct Temper {
    /// The variance of a new weight: of a number's, and of an indicator's, which is seen more seldom.
    priors: [f32; 2],
    /// The variance that a weight gains when it learns.
    drift: f32,
    least_hessian: f32,
    /// A wrong class that was given less than this learns nothing from the row.
    least_chance: f32,
}

impl Temper {
    /// For sharp concepts that move.
    pub const QUICK: Self =
        Self { priors: [1.0, 4.0], drift: 3e-3, least_hessian: 0.05, least_chance: 0.02 };
    /// For noisy labels and many categories, where only long averages tell anything.
    pub const STEADY: Self =
        Self { priors: [0.01, 1.0], drift: 1e-5, least_hessian: 0.02, least_chance: 0.01 };
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
struct Weight {
    class: Class,
    mean: f32,
    variance: f32,
}

/// Each weight is a Kalman filter of its own. The constant's come first, then each feature's.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Softmax {
    /// In the order of their classes.
    #[serde(with = "bulk")]
    weights: FeatureTable<Vec<Weight>>,
}

fn with_constant(row: &[Scaled]) -> impl Iterator<Item = (u32, f32)> + Clone {
    [(0, 1.0)].into_iter().chain(row.iter().map(|feature| (feature.index + 1, feature.value)))
}

/// Turns margins into probabilities.
pub(crate) fn normalise(margins: &mut Vec<f32>) {
    let (classes, top) = (margins.len(), margins.iter().copied().fold(f32::MIN, f32::max));
    margins.resize(classes.next_multiple_of(LANES), top);
    for lanes in margins.as_chunks_mut().0 {
        *lanes = (Lanes::<false>(*lanes) - top).at_least(-30.0).exp().0;
    }
    margins.truncate(classes);
    let share = 1.0 / margins.iter().sum::<f32>();
    margins.iter_mut().for_each(|odds| *odds *= share);
}

impl Softmax {
    pub fn predict(&self, row: &[Scaled], classes: usize, chances: &mut Vec<f32>) {
        chances.clear();
        chances.resize(classes, 0.0);
        for (index, x) in with_constant(row) {
            for weight in self.weights.get(index).into_iter().flatten() {
                chances[weight.class as usize] += weight.mean * x;
            }
        }
        normalise(chances);
    }

    /// `chances` are what it now predicts for the row.
    pub fn learn(
        &mut self,
        row: &[Scaled],
        chances: &[f32],
        label: Class,
        weight: f32,
        temper: Temper,
    ) {
        for (&chance, class) in chances.iter().zip(0..) {
            let residual = f32::from(class == label) - chance;
            if residual.abs() < temper.least_chance {
                continue;
            }
            let variance: f32 = with_constant(row)
                .map(|(index, x)| self.slot(index, class, x, temper).variance * x * x)
                .sum();
            let hessian = weight * (chance * (1.0 - chance)).max(temper.least_hessian);
            let damping = 1.0 / (1.0 + hessian * variance);
            for (index, x) in with_constant(row) {
                let own = self.slot(index, class, x, temper);
                let reach = own.variance * x;
                own.mean += reach * weight * residual * damping;
                own.variance = (own.variance - reach * reach * hessian * damping + temper.drift)
                    .clamp(1e-6, 100.0);
            }
        }
    }

    #[inline]
    fn slot(&mut self, index: u32, class: Class, x: f32, temper: Temper) -> &mut Weight {
        let weights = self.weights.slot(index);
        let at = match weights.get(class as usize) {
            Some(weight) if weight.class == class => class as usize,
            _ => weights.partition_point(|weight| weight.class < class),
        };
        if weights.get(at).is_none_or(|weight| weight.class != class) {
            let variance = temper.priors[usize::from(x == 1.0 && index > 0)];
            weights.insert(at, Weight { class, mean: 0.0, variance });
        }
        &mut weights[at]
    }

    pub fn weights_of(&self, class: Class) -> Option<Weights> {
        let mut means = self.weights.as_slice().iter().map(|weights| {
            weights.iter().find(|it| it.class == class).map_or(0.0, |weight| weight.mean.into())
        });
        Some(Weights { bias: means.next()?, features: means.collect() })
    }

    pub fn is_sound(&self, classes: usize) -> bool {
        let mut weights = self.weights.as_slice().iter().flatten();
        weights.all(|w| (w.class as usize) < classes && w.mean.is_finite() && w.variance >= 0.0)
    }
}
