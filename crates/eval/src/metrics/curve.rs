//! How a run went over time, in a bounded number of points.

use serde::{Deserialize, Serialize};
use stream_core::Time;

/// The totals of a run after some row.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct CurvePoint {
    /// Rows so far, with or without a label.
    pub row: u64,
    /// Labelled rows so far.
    pub scored: u64,
    /// The learner's errors so far. For numbers, these are the labels outside their intervals.
    pub errors: u64,
    /// The errors of repeating the last label so far.
    pub no_change_errors: u64,
    /// The learner's first gauge, such as its decay.
    pub gauge: Option<f64>,
    /// The clock, if the stream has one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub time: Option<Time>,
    /// For numbers, the summed absolute errors so far of the learner and of the last label.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub absolute_errors: Option<[f64; 2]>,
    /// In binary classification, the true positives, false positives and false negatives so far, as served.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub outcomes: Option<[u64; 3]>,
}

impl CurvePoint {
    /// The cumulative error rate; 0 before any label.
    pub fn error_rate(&self) -> f64 {
        self.errors as f64 / self.scored.max(1) as f64
    }
}

/// Points at a regular stride, closer together at the start where the cumulative error moves most,
/// and at the last row. Runs of equal length have their points on the same rows.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Curve {
    points: Vec<CurvePoint>,
    stride: u64,
    most_strides: u64,
}

impl Curve {
    pub(crate) fn new(most_strides: usize) -> Self {
        Self { points: Vec::new(), stride: 1, most_strides: most_strides.max(2) as u64 }
    }

    /// Every point, in order.
    pub fn points(&self) -> &[CurvePoint] {
        &self.points
    }

    /// The number of rows in each of [`windows`](Self::windows) but the last.
    pub fn stride(&self) -> u64 {
        self.stride
    }

    /// For each stride: its last row and gauge, with the counts of that stride alone.
    pub fn windows(&self) -> Vec<CurvePoint> {
        let last_row = self.points.last().map(|point| point.row);
        let ends = self
            .points
            .iter()
            .filter(|point| point.row % self.stride == 0 || Some(point.row) == last_row);
        let (mut before, mut sums_before, mut outcomes_before) = ([0; 3], [0.0; 2], [0; 3]);
        let window = |end: &CurvePoint| {
            let totals = [end.scored, end.errors, end.no_change_errors];
            // A correction moves a total with no label being added.
            let [scored, errors, no_change_errors] = std::array::from_fn(|i| {
                totals[i].saturating_sub(before[i]).min(end.scored - before[0])
            });
            before = totals;
            let absolute_errors = end.absolute_errors.map(|sums| {
                let [model, no_change] = std::mem::replace(&mut sums_before, sums);
                [sums[0] - model, sums[1] - no_change].map(|sum| sum.max(0.0))
            });
            let outcomes = end.outcomes.map(|totals| {
                let before = std::mem::replace(&mut outcomes_before, totals);
                std::array::from_fn(|kind| totals[kind].saturating_sub(before[kind]))
            });
            CurvePoint { scored, errors, no_change_errors, absolute_errors, outcomes, ..*end }
        };
        ends.map(window).collect()
    }

    /// Adds a point, and returns the row at which the next one is due.
    pub(crate) fn push(&mut self, point: CurvePoint) -> u64 {
        let row = point.row;
        self.points.push(point);
        if row >= self.stride * self.most_strides {
            self.stride *= 2;
            let stride = self.stride;
            self.points.retain(|point| point.row % spacing(point.row, stride) == 0);
        }
        (row + 1).next_multiple_of(spacing(row, self.stride))
    }

    /// The curve with `last` as its final point.
    pub(crate) fn ending_at(&self, last: CurvePoint) -> Self {
        let mut curve = self.clone();
        // Labels may have come since the last row.
        curve.points.pop_if(|point| point.row == last.row);
        if last.row > 0 {
            curve.points.push(last);
        }
        curve
    }
}

/// Eight points to each doubling of the row, until they are a stride apart.
fn spacing(row: u64, stride: u64) -> u64 {
    (1 << row.ilog2().saturating_sub(3)).min(stride)
}
