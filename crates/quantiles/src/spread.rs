//! Learning how labels spread around their predictions.

use std::array::from_fn;

use serde::{Deserialize, Serialize};
use stream_core::Row;
use stream_core::math::{exp, ln};
use stream_core::state::bulk;

use crate::cells::{Cell, Effect, RANGES, RowCells, Ruler};
use crate::normal::{DENSITY, Knots, NOISE, NORMAL, signals};
use crate::recent_errors::RecentErrors;
use crate::{KNOT_COUNT, KNOTS, Range, Shape};

/// Neighbouring labels err together, so it takes this many to say as much as an independent one.
const DEPENDENCE: f32 = 3.0;
/// The variance that an effect gains with each label: that of a cell, and that of all rows.
const DRIFT: Effect = [1e-7, 1e-5, 3e-8];
const COMMON_DRIFT: Effect = [1e-6, 3e-5, 1e-7];
const SLOPE_VARIANCE: Effect = [0.001, 0.5, 0.003];
/// The surprise is a mean over about a hundred labels. Past two standard errors, it adds to the drift.
const SURPRISE_RATE: f32 = 0.01;
const SURPRISE_DRIFT: f32 = 0.05;
/// The alarm is a mean over about ten labels. Beyond this range it moves the width at once.
const ALARM_RATE: f32 = 0.1;
const CALM: std::ops::RangeInclusive<f32> = -1.3..=3.0;
const ALARM_STEP: f32 = 0.3;
/// As how many labels a bend's prior counts, and its least rate: for all rows, and for one size.
const COMMON_BEND: (f32, f32) = (300.0, 1e-4);
const BEND_OF_SIZE: (f32, f32) = (6000.0, 2e-4);
/// The correction is half as quick when labels come this many labels late.
const CORRECTION_RATE: f32 = 0.003;
const HALVING_LATENESS: f32 = 20.0;
const MAX_LOG_WIDTH: f64 = 240.0;
/// In widths. Beyond it, single precision could not keep the knots apart.
const MAX_BIAS: f64 = 1e5;

/// How far each knot is from the normal distribution's.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
struct Bend {
    offsets: Knots,
    labels: f32,
}

impl Bend {
    #[inline]
    fn learn(&mut self, misses: &Knots, (prior, least_rate): (f32, f32)) {
        self.labels += 1.0;
        let rate = (3.0 / (self.labels + prior)).max(least_rate);
        for knot in 0..KNOT_COUNT {
            // A tail that is far out already takes longer steps.
            let size = 1.0 + 1.5 * self.offsets[knot].abs();
            self.offsets[knot] =
                (self.offsets[knot] + rate * size * misses[knot] / DENSITY[knot]).clamp(-1e4, 1e4);
        }
    }
}

/// The distribution of labels around predictions, for each row.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Spread {
    /// The logarithm of the first error other than 0, from which widths count.
    first_error: Option<f64>,
    recent: RecentErrors,
    all_rows: Cell,
    /// The recent mean of the width's signal, which is far from 0 when something has changed.
    surprise: f32,
    /// The mean remoteness of the last few labels.
    alarm: f32,
    /// Of the logarithm of the prediction's size.
    ruler: Ruler,
    /// Counts as often as that logarithm is above its middle.
    slope: Cell,
    #[serde(with = "bulk")]
    by_size: [(Cell, Bend); RANGES],
    bend: Bend,
    cells: RowCells,
    /// The share by which the distributions that are served are wider.
    correction: f32,
}

/// How much of a label, which is spread evenly over these `ranks`, is at or below a level.
#[inline]
fn share_below(level: f32, [from, to]: [f32; 2]) -> f32 {
    ((level - from) / (to - from).max(1e-6)).clamp(0.0, 1.0)
}

/// The log odds of how far a label is from the median, by its ranks. Its mean is 0 if the width is
/// right, and unlike the width's signal it is as far below 0 if that is much too great as it is above if not.
#[inline]
fn remoteness([from, to]: [f32; 2]) -> f32 {
    let distance = (from + to - 1.0).abs().clamp(0.01, 0.99);
    // A label that ties with many levels says little.
    (1.0 - 4.0 * (to - from)).max(0.0) * ln((distance / (1.0 - distance)).into()) as f32
}

/// Where a prediction stands among the others.
struct Size {
    measure: f64,
    range: usize,
    excess: f32,
}

impl Spread {
    /// One that starts as a normal distribution with this standard deviation, unless that is 0.
    pub fn normal(deviation: f64) -> Self {
        Self {
            first_error: (deviation > 0.0)
                .then(|| ln(deviation).clamp(-MAX_LOG_WIDTH, MAX_LOG_WIDTH)),
            slope: Cell { variance: SLOPE_VARIANCE, ..Cell::default() },
            ..Self::default()
        }
    }

    #[inline]
    fn size_of(&self, prediction: f64) -> Size {
        let first_error = self.first_error.unwrap_or(0.0);
        // Predictions that are nearer to 0 than their errors are all alike.
        let usual_error =
            exp((first_error + f64::from(self.all_rows.mean[1]))
                .clamp(-MAX_LOG_WIDTH, MAX_LOG_WIDTH));
        let measure = ln(prediction.abs() + 0.7 * usual_error) - first_error;
        Size {
            measure,
            range: self.ruler.range_of(measure),
            excess: (measure - self.ruler.middle()).clamp(-3.0, 3.0) as f32,
        }
    }

    #[inline]
    fn shape_and_variance(&self, row: Row<'_>, size: &Size, range: Range) -> (Shape, Effect) {
        let Some(first_error) = self.first_error else {
            return (Shape { range, ..Shape::default() }, [0.0; 3]);
        };
        let (of_size, bend) = &self.by_size[size.range];
        let Cell { mut mean, mut variance } = self.cells.sum(row);
        for (cell, times) in [(&self.all_rows, 1.0), (of_size, 1.0), (&self.slope, size.excess)] {
            for part in 0..3 {
                mean[part] += times * cell.mean[part];
                variance[part] += times * times * cell.variance[part];
            }
        }
        let [shift, log_width, skew] = mean;
        let unit = exp((first_error + f64::from(log_width)).clamp(-MAX_LOG_WIDTH, MAX_LOG_WIDTH));
        // Were a large bias a part of the shift, each step of the width would move every knot far.
        let shift = shift + (self.recent.bias / unit).clamp(-MAX_BIAS, MAX_BIAS) as f32;
        let mut knots: Knots = from_fn(|knot| {
            let lean = (0.5 * skew * NORMAL[knot]).clamp(-4.0, 4.0);
            let stretch = if lean > 0.0 { 1.0 + lean } else { 1.0 / (1.0 - lean) };
            shift + (NORMAL[knot] + self.bend.offsets[knot] + bend.offsets[knot]) * stretch
        });
        if !knots.is_sorted() {
            knots.sort_unstable_by(f32::total_cmp);
        }
        (Shape { knots, unit, range }, variance)
    }

    /// The distribution of a row's label.
    #[inline]
    pub fn shape(&self, row: Row<'_>, prediction: f64, range: Range) -> Shape {
        let mut shape = self.shape_and_variance(row, &self.size_of(prediction), range).0;
        let median = shape.knots[KNOT_COUNT / 2];
        shape.knots = shape.knots.map(|knot| median + (knot - median) * (1.0 + self.correction));
        shape
    }

    /// Learns from a label and the prediction that was served for it. The label is ranked among
    /// the quantiles that the row would get now, so that a delay cannot make the steps overshoot.
    pub fn learn(&mut self, row: Row<'_>, prediction: f64, range: Range, label: f64) {
        if self.first_error.is_none() {
            *self = Self::normal((label - prediction).abs());
            self.all_rows.variance[1] = 0.3;
            return;
        }
        let size = self.size_of(prediction);
        let (shape, variance) = self.shape_and_variance(row, &size, range);
        let ranks = shape.ranks_of(prediction, label);
        let weight = 1.0 - self.recent.redundancy;
        let misses: Knots = KNOTS.map(|level| weight * (level - share_below(level, ranks)));
        let signals = signals(&misses);
        let precisions: Effect = from_fn(|part| 1.0 / (variance[part] + DEPENDENCE * NOISE[part]));
        let steps: Effect = from_fn(|part| signals[part] * precisions[part]);

        self.ruler.learn(size.measure);
        self.recent.learn(label - prediction);
        self.alarm += ALARM_RATE * (weight * remoteness(ranks) - self.alarm);
        let excess = self.alarm - self.alarm.clamp(*CALM.start(), *CALM.end());
        self.all_rows.mean[1] += ALARM_STEP * excess;
        self.cells.learn(row, |cell| cell.learn(1.0, steps, precisions, DRIFT));
        let (of_size, bend) = &mut self.by_size[size.range];
        of_size.learn(1.0, steps, precisions, DRIFT);
        self.slope.learn(size.excess, steps, precisions, DRIFT);
        self.surprise += SURPRISE_RATE * (signals[1] - self.surprise);
        let mut drift = COMMON_DRIFT;
        drift[1] += SURPRISE_DRIFT
            * (self.surprise * self.surprise - 2.0 * SURPRISE_RATE * NOISE[1]).max(0.0);
        self.all_rows.learn(1.0, steps, precisions, drift);
        bend.learn(&misses, BEND_OF_SIZE);
        self.bend.learn(&misses, COMMON_BEND);
    }

    /// Widens or narrows all distributions by where a label fell in the one that was served, which
    /// was some labels behind the present one.
    #[inline]
    pub fn correct(&mut self, served: &Shape, prediction: f64, label: f64, lateness: f64) {
        if served.unit > 0.0 {
            let ranks = served.ranks_of(prediction, label);
            let excess = 0.9 - (share_below(0.95, ranks) - share_below(0.05, ranks));
            let rate = CORRECTION_RATE / (1.0 + lateness as f32 / HALVING_LATENESS);
            self.correction =
                ((1.0 + self.correction) * (1.0 + rate * excess)).clamp(0.5, 4.0) - 1.0;
        }
    }

    /// Whether it can have been saved.
    pub fn is_sound(&self) -> bool {
        let is_sound =
            |bend: &Bend| bend.offsets.iter().all(|it| it.is_finite()) && bend.labels >= 0.0;
        self.first_error.is_none_or(|error| error.abs() <= MAX_LOG_WIDTH)
            && self.recent.is_sound()
            && self.all_rows.is_sound()
            && self.slope.is_sound()
            && self.surprise.abs() + self.alarm.abs() < 1e3
            && self.ruler.is_sound()
            && self.by_size.iter().all(|(cell, bend)| cell.is_sound() && is_sound(bend))
            && is_sound(&self.bend)
            && self.cells.is_sound()
            && (-0.5..=3.0).contains(&self.correction)
    }
}
