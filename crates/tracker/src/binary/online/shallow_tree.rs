//! One shallow tree, and how it is grown on a sample of rows.

use serde::{Deserialize, Serialize};

use crate::simd::{LANES, Lanes};

pub(crate) const DEPTH: usize = 4;
pub(crate) const LEAVES: usize = 1 << DEPTH;
const MIN_GAIN: f32 = 0.7;
const RIDGE: f32 = 0.5;
const REFINEMENTS: usize = 2;

/// A complete binary tree. Node 1 is the root, and node `n` has the children `2n` and `2n + 1`.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct ShallowTree {
    columns: [u8; LEAVES],
    /// A value above the threshold goes to the second child.
    thresholds: [f32; LEAVES],
}

/// A sampled row: where it is kept, and the gradient and Hessian of its log likelihood.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Sampled {
    pub row: u32,
    pub gradient: f32,
    pub hessian: f32,
}

#[derive(Clone, Copy, Debug)]
struct Split {
    gain: f32,
    column: u8,
    threshold: f32,
}

impl ShallowTree {
    /// The tree that sends every row to its first leaf.
    pub const EMPTY: Self = Self { columns: [0; LEAVES], thresholds: [f32::INFINITY; LEAVES] };

    /// The child of `node` that a row goes to.
    #[inline(always)]
    pub fn child(&self, node: usize, value_in: impl Fn(usize) -> f32) -> usize {
        let node = node % LEAVES;
        2 * node + usize::from(value_in(usize::from(self.columns[node])) > self.thresholds[node])
    }

    /// Grows a tree that splits on the `candidates`, and adds each split's gain to `credit`.
    #[inline(always)]
    pub fn grow<'a, const V: bool>(
        points: &mut [Sampled],
        values: impl Fn(u8) -> &'a [f32],
        candidates: &[u8],
        credit: &mut [f32],
    ) -> Self {
        let mut tree = Self::EMPTY;
        let mut spans = [(0, 0); 2 * LEAVES];
        spans[1] = (0, points.len());
        for node in 1..LEAVES {
            let (start, end) = spans[node];
            let points = &mut points[start..end];
            let Some(split) = best_split::<V>(points, &values, candidates) else {
                continue;
            };
            (tree.columns[node], tree.thresholds[node]) = (split.column, split.threshold);
            credit[usize::from(split.column)] += split.gain;
            let (values, mut low) = (values(split.column), 0);
            for at in 0..points.len() {
                let goes_low = values[points[at].row as usize] <= split.threshold;
                points.swap(low, at);
                low += usize::from(goes_low);
            }
            (spans[2 * node], spans[2 * node + 1]) = ((start, start + low), (start + low, end));
        }
        tree
    }
}

/// Tries eight of the points' own values in each column, then closes in on the best of them.
#[inline(always)]
fn best_split<'a, const V: bool>(
    points: &[Sampled],
    values: &impl Fn(u8) -> &'a [f32],
    candidates: &[u8],
) -> Option<Split> {
    if points.len() < 4 {
        return None;
    }
    let total = points.iter().fold((0.0, 0.0), |(g, h), p| (g + p.gradient, h + p.hessian));
    let mut best = Split { gain: 0.0, column: 0, threshold: 0.0 };
    let mut best_tried = Lanes::<V>::ZERO;
    for &column in candidates {
        let values = values(column);
        let mut tried = Lanes::<V>::ZERO;
        for lane in 0..LANES {
            tried.0[lane] =
                values[points[(2 * lane + 1) * points.len() / (2 * LANES)].row as usize];
        }
        let gains = gains(points, values, tried, total);
        let lane = gains.largest_lane();
        if gains.0[lane] > best.gain {
            (best, best_tried) =
                (Split { gain: gains.0[lane], column, threshold: tried.0[lane] }, tried);
        }
    }
    if best.gain <= MIN_GAIN / 4.0 {
        return None;
    }
    let values = values(best.column);
    let (mut low, mut high) = (best.threshold, best.threshold);
    for point in points {
        let value = values[point.row as usize];
        (low, high) =
            (if value < low { value } else { low }, if value > high { value } else { high });
    }
    for _ in 0..REFINEMENTS {
        for tried in best_tried.0 {
            low = if tried < best.threshold { low.max(tried) } else { low };
            high = if tried > best.threshold { high.min(tried) } else { high };
        }
        best_tried = Lanes([1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0, 8.0]) * ((high - low) / 9.0) + low;
        let gains = gains(points, values, best_tried, total);
        let lane = gains.largest_lane();
        if gains.0[lane] >= best.gain {
            (best.gain, best.threshold) = (gains.0[lane], best_tried.0[lane]);
        }
    }
    (best.gain > MIN_GAIN).then_some(best)
}

/// Twice the log likelihood that a Newton step on each side of each threshold would gain.
#[inline(always)]
fn gains<const V: bool>(
    points: &[Sampled],
    values: &[f32],
    thresholds: Lanes<V>,
    total: (f32, f32),
) -> Lanes<V> {
    let (mut gradient, mut hessian) = (Lanes::ZERO, Lanes::ZERO);
    for point in points {
        let value = Lanes::splat(values[point.row as usize]);
        gradient += Lanes::splat(point.gradient).if_above(value, thresholds);
        hessian += Lanes::splat(point.hessian).if_above(value, thresholds);
    }
    let (all_gradient, all_hessian) = (Lanes::splat(total.0), Lanes::splat(total.1));
    worth(gradient, hessian) + worth(all_gradient - gradient, all_hessian - hessian)
        - worth(all_gradient, all_hessian)
}

#[inline(always)]
fn worth<const V: bool>(gradient: Lanes<V>, hessian: Lanes<V>) -> Lanes<V> {
    gradient * gradient / (hessian.at_least(0.0) + RIDGE)
}
