//! Boosted trees whose leaves move all the knots of a distribution, and its mean.

use std::array::from_fn;

use featurizer::draw;
use quantiles::normal::{DENSITY, Knots, signals};
use quantiles::{KNOT_COUNT, KNOTS};
use serde::{Deserialize, Serialize};

use super::bins::Bins;
use super::ensemble::Ensemble;
use super::fit::{candidates, draw_bag, regulariser};
use super::grow::Grower;
use super::tree::MAX_LEAVES;
use crate::loss::GradientPair;

const BINS: usize = 64;
/// The share of its Newton step that each leaf takes.
const RATE: f32 = 0.05;
/// One tree in so many parts the rows by how widely their labels lie, and the others by where.
const WIDTH_STRIDE: u32 = 4;
/// The outermost knots would take wild steps at their true density.
const LEAST_DENSITY: f32 = 0.06;

/// The quantiles at the knots, and then the mean.
pub type Estimate = [f32; KNOT_COUNT + 1];

/// Rows whose targets have a spread of about 1.
#[derive(Clone, Debug, Default)]
pub struct TrainingSet {
    /// Whether each column holds codes, and not quantities.
    pub is_categorical: Vec<bool>,
    /// Row after row, with 256 columns at most. NaN is a missing value.
    pub values: Vec<f32>,
    /// Each row's target, and its weight.
    pub targets: Vec<(f32, f32)>,
}

/// Gradient-boosted trees for the pinball loss at every knot, and for the squared error.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct QuantileTrees(Ensemble);

/// The Newton step of a quantile needs the density at it, which is taken from the row's own knots.
#[inline]
fn width_of(estimate: &Estimate) -> f32 {
    (0.39 * (estimate[KNOT_COUNT - 3] - estimate[2])).max(0.1)
}

#[inline]
fn misses_of(estimate: &Estimate, target: f32) -> Knots {
    from_fn(|knot| KNOTS[knot] - f32::from(target <= estimate[knot]))
}

/// A wild target moves the mean no more than one this many widths away.
#[inline]
fn error_of(estimate: &Estimate, target: f32) -> f32 {
    let limit = 20.0 * width_of(estimate).max(0.5);
    (target - estimate[KNOT_COUNT]).clamp(-limit, limit)
}

impl QuantileTrees {
    /// Fits so many `trees` to the rows of `set` at these places, with every estimate starting at
    /// `start`. No leaf has fewer than `least_leaf` of the rows that choose its tree's splits.
    pub fn fit(
        set: &TrainingSet,
        rows: &[usize],
        start: Estimate,
        (trees, least_leaf): (u32, f32),
        seed: u32,
    ) -> Self {
        let mut ensemble = Ensemble { intercepts: start.to_vec(), ..Ensemble::default() };
        let (width, mut binned) = (set.is_categorical.len(), Vec::new());
        for (&is_categorical, place) in set.is_categorical.iter().zip(0..=u8::MAX) {
            let values: Vec<_> =
                rows.iter().map(|row| set.values[row * width + usize::from(place)]).collect();
            let bins = if is_categorical {
                Bins::of_categories(&values)
            } else {
                Bins::of_numbers(&values, BINS)
            };
            if let Some(bins) = bins {
                binned.push(bins.of_each(&values));
                ensemble.columns.push((place, bins));
            }
        }
        let targets: Vec<_> = rows.iter().map(|&row| set.targets[row]).collect();
        let mut estimates = vec![start; rows.len()];
        let (mut gradients, [mut chosen, mut others, mut spare]) =
            (Vec::new(), <[Vec<u32>; 3]>::default());
        for turn in (0..trees).take_while(|_| !binned.is_empty()) {
            let seed = draw(seed, turn);
            draw_bag(rows.len(), seed, &mut chosen, &mut others);
            gradients.resize(rows.len(), GradientPair::default());
            let part = usize::from(turn.is_multiple_of(WIDTH_STRIDE));
            let mut of_chosen = Vec::with_capacity(chosen.len());
            for row in chosen.iter().map(|&row| row as usize) {
                let (estimate, (target, weight)) = (&estimates[row], targets[row]);
                let signal = signals(&misses_of(estimate, target))[part];
                gradients[row] = GradientPair { gradient: weight * signal, hessian: weight };
                of_chosen.push(gradients[row]);
            }
            let mut grower = Grower {
                candidates: candidates(&ensemble, &binned, seed),
                gradients: &gradients,
                regulariser: regulariser(&of_chosen, least_leaf),
                rows: [&mut chosen, &mut others],
                spare: &mut spare,
            };
            let (mut tree, leaves) = grower.grow(MAX_LEAVES);
            for leaf in &leaves {
                let [chosen, others] =
                    [0, 1].map(|part| &grower.rows[part][leaf.spans[part].clone()]);
                let (mut sums, mut weights, mut precisions) = ([0.0; KNOT_COUNT + 1], 0.0, 0.0);
                for &row in chosen.iter().chain(others) {
                    let (estimate, (target, weight)) =
                        (&estimates[row as usize], targets[row as usize]);
                    let misses = misses_of(estimate, target);
                    (0..KNOT_COUNT).for_each(|knot| sums[knot] += weight * misses[knot]);
                    let precision = weight / width_of(estimate);
                    sums[KNOT_COUNT] += precision * error_of(estimate, target);
                    (weights, precisions) = (weights + weight, precisions + precision);
                }
                let size = RATE * weights / (weights + least_leaf) / precisions.max(1e-9);
                let steps: Estimate = from_fn(|at| {
                    size * sums[at]
                        / DENSITY.get(at).map_or(1.0, |density| density.max(LEAST_DENSITY))
                });
                for &row in chosen.iter().chain(others) {
                    estimates[row as usize] = from_fn(|at| estimates[row as usize][at] + steps[at]);
                }
                tree.values.extend(steps);
            }
            ensemble.trees.push(tree);
        }
        Self(ensemble.finish())
    }

    /// The estimate for a row, with its knots in order.
    pub fn estimate(&self, values: &[f32]) -> Estimate {
        let mut estimate = Estimate::default();
        self.0.add_to(&mut estimate, values);
        estimate[..KNOT_COUNT].sort_unstable_by(f32::total_cmp);
        estimate
    }

    /// Whether it can have been saved.
    pub fn is_sound(&self) -> bool {
        self.0.margin_count() == KNOT_COUNT + 1 && self.0.is_sound()
    }
}
