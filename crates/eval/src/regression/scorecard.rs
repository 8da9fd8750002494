//! The metrics of a run that predicts numbers.

use serde::{Deserialize, Serialize};

use super::{Answer, Regression};
use crate::course::{Course, follows_course};
use crate::tally::ratio;
use crate::task::Metrics;
use crate::{Arrivals, DriftLog};

/// How one predictor of numbers did. Every labelled row counts once, whatever its weight.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Errors {
    /// The mean absolute error.
    pub mae: Option<f64>,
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
    /// Where drift was signalled, by the rows of this run.
    pub drifts: DriftLog,
    /// The rows and labels that did not come as expected.
    pub arrivals: Arrivals,
}

/// The running metrics of one run that predicts numbers.
#[derive(Default)]
pub struct RegressionScorecard {
    course: Course,
    /// For the learner and each rival, the sums of absolute and of squared errors.
    sums: [[f64; 2]; 3],
    label_mean: f64,
    label_squares: f64,
    covered: u64,
    widths: f64,
}

impl RegressionScorecard {
    /// The results so far.
    pub fn summary(&self) -> RegressionSummary {
        let rows = self.course.scored as f64;
        let [model, no_change, mean] = self.sums.map(|[absolute, squared]| Errors {
            mae: ratio(absolute, rows),
            rmse: ratio(squared, rows).map(f64::sqrt),
            r2: ratio(squared, self.label_squares).map(|unexplained| 1.0 - unexplained),
        });
        RegressionSummary {
            rows: self.course.scored,
            unlabelled_rows: self.course.unlabelled(),
            model,
            no_change,
            mean,
            coverage: ratio(self.covered as f64, rows),
            width: ratio(self.widths, rows),
            drifts: self.course.drifts.clone(),
            arrivals: self.course.arrivals,
        }
    }
}

impl Metrics<Regression> for RegressionScorecard {
    follows_course!();

    fn score(&mut self, Answer { forecast, rivals }: &Answer, label: f64, rows_ago: u64) {
        self.course.score(rows_ago);
        for ([absolute, squared], said) in
            self.sums.iter_mut().zip([forecast.prediction, rivals[0], rivals[1]])
        {
            *absolute += (label - said).abs();
            *squared += (label - said) * (label - said);
        }
        let gap = label - self.label_mean;
        self.label_mean += gap / self.course.scored as f64;
        self.label_squares += gap * (label - self.label_mean);
        self.covered += u64::from((forecast.lower..=forecast.upper).contains(&label));
        self.widths += forecast.upper - forecast.lower;
    }
}
