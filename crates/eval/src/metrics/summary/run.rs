//! The results of a run of any task.

use serde::{Deserialize, Serialize};

use stream_core::Task;

use crate::{Arrivals, Curve, Decisions, DriftLog, MulticlassSummary, RegressionSummary};

/// How one predictor did. Every labelled row counts once, whatever its weight.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Scores {
    /// Wrong answers, where a probability above 0.5 is a yes.
    pub errors: u64,
    /// The share of wrong answers.
    pub error_rate: Option<f64>,
    /// The same, over the latest window.
    pub recent_error_rate: Option<f64>,
    /// The share of alerts at the threshold that were right.
    pub precision: Option<f64>,
    /// The share of positives that got a yes at the threshold.
    pub recall: Option<f64>,
    /// Cohen's kappa: the share of errors saved against guessing with the same rate of alerts.
    pub kappa: Option<f64>,
    /// The share of errors saved against repeating the last label.
    pub temporal_kappa: Option<f64>,
}

impl Scores {
    pub(crate) const NONE: Self = Self {
        errors: 0,
        error_rate: None,
        recent_error_rate: None,
        precision: None,
        recall: None,
        kappa: None,
        temporal_kappa: None,
    };
}

/// The rows whose probabilities fell in one tenth of the range.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct CalibrationBin {
    /// How many there were.
    pub rows: u64,
    /// Their mean probability.
    pub predicted: f64,
    /// The share of them that were positive.
    pub observed: f64,
}

/// Everything that was measured in a run. A score that its task lacks is `None`, or a count of 0.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Summary {
    /// Labelled rows.
    pub rows: u64,
    /// Rows that were predicted but had no label.
    pub unlabelled_rows: u64,
    /// Rows with the positive label.
    pub positives: u64,
    /// The labelled rows in the latest window.
    pub recent_rows: u64,
    /// The probability above which precision and recall count a yes. Under an alert rate they go by
    /// the answers that were served, and this is where it stands now.
    pub threshold: f64,
    /// The learner.
    pub model: Scores,
    /// Repeating the last label that had arrived.
    pub no_change: Scores,
    /// Giving the commonest label that had arrived.
    pub majority: Scores,
    /// Mean negative log-likelihood in nats, with probabilities kept 1e-15 away from 0 and 1.
    pub log_loss: Option<f64>,
    /// The area under the ROC curve.
    pub auc: Option<f64>,
    /// The area under the precision-recall curve, as average precision.
    pub pr_auc: Option<f64>,
    /// The tenths of the probability range that had any rows.
    pub calibration: Vec<CalibrationBin>,
    /// Where drift was signalled, by the rows of this run.
    pub drifts: DriftLog,
    /// The run over time.
    pub curve: Curve,
    /// The sum of `‖w_t - w_{t-1}‖²` from zero weights on, if asked for and the learner is linear.
    pub movement: Option<f64>,
    /// The rows and labels that did not come as expected.
    #[serde(default, skip_serializing_if = "Arrivals::is_uneventful")]
    pub arrivals: Arrivals,
    /// The decisions that were served in a binary run.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub decisions: Option<Decisions>,
    /// The scores of a multiclass run.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub multiclass: Option<Box<MulticlassSummary>>,
    /// The scores of a regression run.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub regression: Option<Box<RegressionSummary>>,
}

impl Summary {
    /// What was predicted.
    pub fn task(&self) -> Task {
        match (&self.multiclass, &self.regression) {
            (Some(_), _) => Task::Multiclass,
            (_, Some(_)) => Task::Regression,
            _ => Task::Binary,
        }
    }

    /// The labelled rows of a regression run that had no forecast, as no label had been learned.
    pub fn blind_rows(&self) -> u64 {
        self.regression.as_ref().map_or(0, |numbers| numbers.blind_rows)
    }

    /// What learners are ranked by: the error rate, or in regression the mean absolute error.
    pub fn error(&self) -> Option<f64> {
        self.regression.as_ref().map_or(self.model.error_rate, |numbers| numbers.model.mae)
    }

    /// The name and the [`error`](Self::error) of each baseline.
    pub fn baselines(&self) -> [(&'static str, Option<f64>); 2] {
        match &self.regression {
            Some(numbers) => [("no-change", numbers.no_change.mae), ("mean", numbers.mean.mae)],
            None => {
                [("no-change", self.no_change.error_rate), ("majority", self.majority.error_rate)]
            }
        }
    }

    /// The names of the baselines that erred less than the learner.
    pub fn beaten_by(&self) -> Vec<&'static str> {
        let ahead = self.baselines().into_iter().filter(|(_, error)| *error < self.error());
        ahead.map(|(name, _)| name).collect()
    }
}
