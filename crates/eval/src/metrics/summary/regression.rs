//! The results of a regression run.

use serde::{Deserialize, Serialize};

use crate::{Arrivals, DriftLog};

/// How one regressor did. Every labelled row counts once, whatever its weight.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct RegressionScores {
    /// The mean absolute error.
    pub mae: Option<f64>,
    /// The same, over the latest window.
    pub recent_mae: Option<f64>,
    /// The root mean squared error.
    pub rmse: Option<f64>,
    /// The share of the labels' variance that it explains.
    pub r2: Option<f64>,
}

/// Everything that was measured in a regression run.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct RegressionSummary {
    /// Labelled rows.
    pub rows: u64,
    /// Rows that were predicted but had no label.
    pub unlabelled_rows: u64,
    /// The learner.
    pub model: RegressionScores,
    /// Repeating the last label that had arrived.
    pub no_change: RegressionScores,
    /// Giving the mean of the labels that had arrived.
    pub mean: RegressionScores,
    /// The share of labels within their intervals.
    pub coverage: Option<f64>,
    /// The mean width of those intervals.
    pub width: Option<f64>,
    /// The mean pinball loss of the quantiles that were served.
    #[serde(default)]
    pub pinball_loss: Option<f64>,
    /// Their levels: those that were asked for, or else the median and the ends of the interval.
    #[serde(default)]
    pub pinball_levels: Vec<f64>,
    /// The mean absolute error of each row's predicted median.
    #[serde(default)]
    pub median_prediction_mae: Option<f64>,
    /// The labelled rows that had no forecast, as no label had been learned. They are in no score.
    #[serde(default)]
    pub blind_rows: u64,
    /// The learner's mean absolute error without them. It differs from that of `model` only in
    /// results that were stored by a release which forecast those rows as 0, and scored them.
    #[serde(default)]
    pub informed_mae: Option<f64>,
    /// Where drift was signalled, by the rows of this run.
    pub drifts: DriftLog,
    /// The rows and labels that did not come as expected.
    pub arrivals: Arrivals,
}
