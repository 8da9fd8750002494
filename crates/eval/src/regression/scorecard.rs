//! The metrics of a run that predicts numbers.

use std::collections::VecDeque;

use serde::{Deserialize, Serialize};
use stream_core::Gauge;

use super::{Answer, Forecast, Regression};
use crate::course::{Course, follows_course};
use crate::tally::ratio;
use crate::task::Metrics;
use crate::{Arrivals, CurvePoint, DriftLog, Scoring, Summary};

/// How one predictor of numbers did. Every labelled row counts once, whatever its weight.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Errors {
    /// The mean absolute error.
    pub mae: Option<f64>,
    /// The same, over the latest window.
    pub recent_mae: Option<f64>,
    /// The root mean squared error.
    pub rmse: Option<f64>,
    /// The share of the labels' variance that it explains.
    pub r2: Option<f64>,
}

/// Everything that was measured in a run that predicts numbers.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct RegressionSummary {
    /// Labelled rows.
    pub rows: u64,
    /// Rows that were predicted but had no label.
    pub unlabelled_rows: u64,
    /// The learner.
    pub model: Errors,
    /// Repeating the last label that had arrived.
    pub no_change: Errors,
    /// Giving the mean of the labels that had arrived.
    pub mean: Errors,
    /// The share of labels within their intervals.
    pub coverage: Option<f64>,
    /// The mean width of those intervals.
    pub width: Option<f64>,
    /// The rows that were forecast as 0 for want of any other label. They are in every score above.
    #[serde(default)]
    pub blind_rows: u64,
    /// The learner's mean absolute error without them, which does not depend on where 0 lies.
    #[serde(default)]
    pub informed_mae: Option<f64>,
    /// Where drift was signalled, by the rows of this run.
    pub drifts: DriftLog,
    /// The rows and labels that did not come as expected.
    pub arrivals: Arrivals,
}

/// A forecast beside the label that came for it.
#[doc(hidden)]
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Outturn {
    /// The number of its row in this run; 0 if an earlier run predicted it.
    pub row: u64,
    pub forecast: Forecast,
    pub label: f64,
    rivals: [f64; 2],
}

impl Outturn {
    /// Of the learner and of each rival.
    fn absolute_errors(&self) -> [f64; 3] {
        [self.forecast.prediction, self.rivals[0], self.rivals[1]]
            .map(|said| (self.label - said).abs())
    }
}

/// The running metrics of one run that predicts numbers.
#[derive(Serialize, Deserialize)]
pub struct RegressionScorecard {
    course: Course,
    /// For the learner and each rival, the sums of absolute and of squared errors.
    sums: [[f64; 2]; 3],
    label_mean: f64,
    label_squares: f64,
    covered: u64,
    widths: f64,
    blind_rows: u64,
    /// The learner's summed absolute errors on the other rows.
    informed_errors: f64,
    recent: VecDeque<Outturn>,
}

impl Default for RegressionScorecard {
    fn default() -> Self {
        Self::new(Scoring::default())
    }
}

impl RegressionScorecard {
    /// A scorecard with nothing on it.
    pub fn new(scoring: Scoring) -> Self {
        let (sums, label_mean, label_squares, covered, widths, recent) = Default::default();
        let course = Course::new(scoring);
        Self {
            course,
            sums,
            label_mean,
            label_squares,
            covered,
            widths,
            blind_rows: 0,
            informed_errors: 0.0,
            recent,
        }
    }

    /// The rows so far, with or without a label.
    pub fn rows(&self) -> u64 {
        self.course.rows
    }

    pub(crate) fn recent(&self) -> &VecDeque<Outturn> {
        &self.recent
    }

    fn point(&self, gauges: &[Gauge]) -> CurvePoint {
        CurvePoint {
            errors: self.course.scored - self.covered,
            absolute_errors: Some([self.sums[0][0], self.sums[1][0]]),
            ..self.course.point(gauges)
        }
    }

    /// The results in the form that all tasks share, for a learner with these readings.
    pub(crate) fn common_summary(&self, gauges: &[Gauge]) -> Summary {
        let regression = Some(Box::new(self.summary()));
        Summary { regression, ..self.course.summary(self.point(gauges)) }
    }

    /// The results so far.
    pub fn summary(&self) -> RegressionSummary {
        let rows = self.course.scored as f64;
        let [model, no_change, mean] = std::array::from_fn(|voice| {
            let [absolute, squared] = self.sums[voice];
            let recent = self.recent.iter().map(|outturn| outturn.absolute_errors()[voice]);
            Errors {
                mae: ratio(absolute, rows),
                recent_mae: ratio(recent.sum(), self.recent.len() as f64),
                rmse: ratio(squared, rows).map(f64::sqrt),
                r2: ratio(squared, self.label_squares).map(|unexplained| 1.0 - unexplained),
            }
        });
        RegressionSummary {
            rows: self.course.scored,
            unlabelled_rows: self.course.unlabelled(),
            model,
            no_change,
            mean,
            coverage: ratio(self.covered as f64, rows),
            width: ratio(self.widths, rows),
            blind_rows: self.blind_rows,
            informed_mae: ratio(self.informed_errors, rows - self.blind_rows as f64),
            drifts: self.course.drifts.clone(),
            arrivals: self.course.arrivals,
        }
    }
}

impl Metrics<Regression> for RegressionScorecard {
    follows_course!(Regression);

    fn score(&mut self, Answer { forecast, rivals }: &Answer, label: f64, rows_ago: u64) {
        self.course.score(rows_ago);
        let row = self.course.rows.saturating_sub(rows_ago);
        let outturn = Outturn { row, forecast: *forecast, label, rivals: *rivals };
        for ([absolute, squared], error) in self.sums.iter_mut().zip(outturn.absolute_errors()) {
            *absolute += error;
            *squared += error * error;
        }
        if [forecast.lower, forecast.upper, rivals[0], rivals[1]] == [0.0; 4] {
            self.blind_rows += 1;
        } else {
            self.informed_errors += outturn.absolute_errors()[0];
        }
        self.recent.push_back(outturn);
        if self.recent.len() > self.course.scoring.window {
            self.recent.pop_front();
        }
        let gap = label - self.label_mean;
        self.label_mean += gap / self.course.scored as f64;
        self.label_squares += gap * (label - self.label_mean);
        self.covered += u64::from((forecast.lower..=forecast.upper).contains(&label));
        self.widths += forecast.upper - forecast.lower;
    }
}
