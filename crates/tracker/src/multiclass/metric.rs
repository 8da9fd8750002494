//! A row as a point of one byte to an axis, on axes that are stretched where that parts classes.

use serde::{Deserialize, Serialize};
use stream_core::math::exp;

use crate::simd::{count_below, distance};

pub(crate) const MAX_AXES: usize = 64;
pub(crate) type Point = [u8; MAX_AXES];

/// The quantiles between which an axis is linear.
const KNOTS: usize = 17;
/// How much of a place is by rank, the rest being by value.
const RANK_SHARE: f32 = 0.5;
/// How fast the logarithm of a stretch learns, and fades back.
const RATE: f32 = 0.3;
const FADING: f32 = 1e-4;
/// An axis keeps a few levels however useless it is, so that it can still show that it has a use.
const LEAST_LOG_STRETCH: f32 = -3.5;

/// One column, partly by rank so that skew and wild values do no harm.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Axis {
    pub column: u8,
    /// Ascending values, and their places on the axis.
    knots: Vec<f32>,
    places: Vec<f32>,
    /// What the next [`fit`](Self::fit) stretches it by. The largest is 0.
    log_stretch: f32,
}

impl Axis {
    pub fn new(column: u8) -> Self {
        Self { column, knots: Vec::new(), places: Vec::new(), log_stretch: 0.0 }
    }

    pub fn fit(&mut self, values: &[f32]) {
        let sample = values.iter().step_by(values.len() / 1024 * 2 + 1);
        let mut sorted: Vec<f32> = sample.copied().filter(|value| !value.is_nan()).collect();
        sorted.sort_unstable_by(f32::total_cmp);
        self.knots.clear();
        self.places.clear();
        let (trim, rows) = (sorted.len() / 400, sorted.len() as f32);
        let kept = &sorted[trim..sorted.len() - trim];
        let Some((&low, &high)) = kept.first().zip(kept.last()).filter(|(low, high)| low < high)
        else {
            return;
        };
        let stretch = 255.0 * exp(self.log_stretch.into()) as f32;
        for knot in 0..KNOTS {
            let value = kept[knot * (kept.len() - 1) / (KNOTS - 1)];
            let [below, up_to] =
                [sorted.partition_point(|&v| v < value), sorted.partition_point(|&v| v <= value)];
            let (rank, share) =
                ((below + up_to) as f32 / (2.0 * rows), (value - low) / (high - low));
            if self.knots.last().is_none_or(|&last| last < value) {
                self.knots.push(value);
                self.places.push(stretch * (share + RANK_SHARE * (rank - share)));
            }
        }
    }

    /// A missing value is taken for a middling one.
    #[inline(always)]
    pub fn place(&self, value: f32) -> u8 {
        if self.knots.len() < 2 {
            return 0;
        }
        let value = if value.is_nan() { self.knots[self.knots.len() / 2] } else { value };
        let below = count_below(&self.knots[1..self.knots.len() - 1], value);
        let share = (value - self.knots[below]) / (self.knots[below + 1] - self.knots[below]);
        (self.places[below]
            + (self.places[below + 1] - self.places[below]) * share.clamp(0.0, 1.0)
            + 0.5) as u8
    }

    pub fn is_sound(&self, columns: usize) -> bool {
        usize::from(self.column) < columns && self.knots.len() == self.places.len()
    }
}

/// Stretches the axes on which a point is further from its nearest row of another class than from
/// its nearest of the same (Gilad-Bachrach et al. 2004), the more so the closer the call.
pub(crate) fn learn_stretches(axes: &mut [Axis], point: &Point, hit: &Point, miss: &Point) {
    let [to_hit, to_miss] = [hit, miss].map(|other| f32::from(distance(point, other)) + 1.0);
    let ratio = (to_miss / to_hit) * (to_miss / to_hit);
    let ratio = ratio * ratio * ratio;
    let rate = RATE * 4.0 * ratio / ((1.0 + ratio) * (1.0 + ratio));
    let gap = |at: usize, other: &Point| f32::from(point[at].abs_diff(other[at]));
    for (at, axis) in axes.iter_mut().enumerate() {
        axis.log_stretch +=
            rate * (gap(at, miss) / to_miss - gap(at, hit) / to_hit) - FADING * axis.log_stretch;
    }
    let largest = axes.iter().map(|axis| axis.log_stretch).fold(f32::MIN, f32::max);
    axes.iter_mut()
        .for_each(|axis| axis.log_stretch = (axis.log_stretch - largest).max(LEAST_LOG_STRETCH));
}
