//! One row's distribution.

use serde::{Deserialize, Serialize};
use stream_core::math::{exp_m1, ln_1p};

use crate::{KNOT_COUNT, KNOTS, Level, Range};

/// The share of a prediction's height by which its offsets reach below the floor.
const OVERREACH: f64 = 0.15;

/// The distribution of a label, given its prediction.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Shape {
    /// Ascending offsets from the prediction, in `unit`s.
    pub(crate) knots: [f32; KNOT_COUNT],
    pub(crate) unit: f64,
    pub(crate) range: Range,
}

impl Default for Shape {
    fn default() -> Self {
        Self::POINT
    }
}

impl Shape {
    /// Every quantile is the prediction.
    pub const POINT: Self = Self { knots: [0.0; KNOT_COUNT], unit: 0.0, range: Range::ALL };

    /// For an answer of which only an interval was kept, which is taken to hold 90%.
    pub fn of_interval(prediction: f64, lower: f64, upper: f64) -> Self {
        let unit = (upper - prediction).abs().max((lower - prediction).abs());
        if unit.is_nan() || unit == 0.0 {
            return Self::default();
        }
        let knot = |level: f32| {
            let end = if level < 0.5 { lower } else { upper };
            ((end - prediction) / unit) as f32 * (level - 0.5).abs().min(0.45) / 0.45
        };
        let mut knots = KNOTS.map(knot);
        knots.sort_unstable_by(f32::total_cmp);
        Self { knots, unit, range: Range::ALL }
    }

    /// The label's quantile at a level.
    #[inline]
    pub fn quantile(&self, prediction: f64, level: Level) -> f64 {
        let offset = self.unit * level.among(&self.knots);
        self.range.nearest(Warp::new(prediction, self.range).label_at(offset))
    }

    /// Whether all its quantiles are numbers, and in order.
    pub fn is_sound(&self) -> bool {
        self.knots.is_sorted()
            && self.knots.iter().all(|knot| knot.is_finite())
            && (0.0..f64::MAX).contains(&self.unit)
            && self.range.floor <= self.range.ceiling
    }

    /// The lowest and the highest level whose quantile is `label`. They differ for a count, or on a bound.
    #[inline]
    pub(crate) fn ranks_of(&self, prediction: f64, label: f64) -> [f32; 2] {
        let (warp, range) = (Warp::new(prediction, self.range), self.range);
        let place = |value: f64| (warp.offset_of(value) / self.unit) as f32;
        let reach = range.half_step();
        let from = if label <= range.floor { f32::NEG_INFINITY } else { place(label - reach) };
        let to = if label >= range.ceiling {
            f32::INFINITY
        } else if reach == 0.0 && label > range.floor {
            from
        } else {
            place(label + reach)
        };
        [from, to].map(|offset| self.rank_of(offset))
    }

    #[inline]
    fn rank_of(&self, offset: f32) -> f32 {
        match self.knots.iter().filter(|&&knot| knot <= offset).count() {
            0 => 0.0,
            KNOT_COUNT => 1.0,
            above => {
                let (from, to) = (self.knots[above - 1], self.knots[above]);
                KNOTS[above - 1] + (KNOTS[above] - KNOTS[above - 1]) * (offset - from) / (to - from)
            }
        }
    }
}

/// Offsets below a prediction are logarithmic in the distance to the floor, so that the low
/// quantiles of a heavy-tailed label are told apart. With the floor far off, they are linear.
struct Warp {
    centre: f64,
    /// To a little below the floor, which a quantile can therefore reach.
    depth: f64,
}

impl Warp {
    #[inline]
    fn new(prediction: f64, range: Range) -> Self {
        let centre = prediction.max(range.floor);
        Self { centre, depth: (centre - range.floor) * (1.0 + OVERREACH) + range.half_step() }
    }

    #[inline]
    fn is_linear(&self, offset: f64) -> bool {
        offset >= 0.0 || !self.depth.is_normal()
    }

    #[inline]
    fn label_at(&self, offset: f64) -> f64 {
        self.centre
            + if self.is_linear(offset) { offset } else { self.depth * exp_m1(offset / self.depth) }
    }

    #[inline]
    fn offset_of(&self, label: f64) -> f64 {
        let gap = label - self.centre;
        if self.is_linear(gap) { gap } else { self.depth * ln_1p((gap / self.depth).max(-1.0)) }
    }
}
