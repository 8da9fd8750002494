//! The scores by which learners can be ranked.

use eval::{Policy, Summary};
use stream_core::{Task, message};

use crate::timing_options::refuse;

/// What a [`Comparison`](super::Comparison) puts first.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "clap", derive(clap::ValueEnum))]
#[non_exhaustive]
pub enum RankBy {
    /// The least error rate, or for numbers the least mean absolute error
    #[cfg_attr(feature = "clap", value(aliases = ["error-rate", "error_rate", "mae"]))]
    Error,
    /// The same, over the latest rows
    #[cfg_attr(feature = "clap", value(aliases = ["recent_error_rate", "recent_mae"]))]
    RecentError,
    /// The least log loss
    #[cfg_attr(feature = "clap", value(alias = "log_loss"))]
    LogLoss,
    /// The largest area under the ROC curve
    Auc,
    /// The highest average precision, which suits rare positives
    #[cfg_attr(feature = "clap", value(aliases = ["pr_auc", "average-precision"]))]
    PrAuc,
    /// The highest precision: the share of positive predictions that were right
    Precision,
    /// The highest recall: the share of positives that were predicted so
    Recall,
    /// The highest F1, or for multiclass the highest macro F1
    #[cfg_attr(feature = "clap", value(aliases = ["macro-f1", "macro_f1"]))]
    F1,
    /// The least cost of wrong answers
    Cost,
    /// The least root mean squared error
    Rmse,
}

impl RankBy {
    /// What someone who has chosen this policy is after.
    pub(super) fn suiting(policy: Option<Policy>) -> Self {
        match policy {
            Some(Policy::Costs { .. }) => Self::Cost,
            Some(Policy::AlertRate(_)) => Self::Precision,
            _ => Self::Error,
        }
    }

    pub(super) fn name(self) -> &'static str {
        match self {
            Self::Error => "error",
            Self::RecentError => "recent-error",
            Self::LogLoss => "log-loss",
            Self::Auc => "auc",
            Self::PrAuc => "pr-auc",
            Self::Precision => "precision",
            Self::Recall => "recall",
            Self::F1 => "f1",
            Self::Cost => "cost",
            Self::Rmse => "rmse",
        }
    }

    /// Refuses a score that the learners will not have.
    pub(super) fn check_for(self, task: Task, policy: Option<Policy>) -> Result<(), crate::Error> {
        use RankBy::*;
        let offered: &[Self] = match task {
            Task::Binary if self == Cost && policy.and_then(Policy::costs).is_none() => {
                return refuse(message!(
                    "{--rank-by cost} needs costs; give them with {--cost-fp} and {--cost-fn}"
                ));
            }
            Task::Binary => &[Error, RecentError, LogLoss, Auc, PrAuc, Precision, Recall, F1, Cost],
            Task::Multiclass => &[Error, RecentError, LogLoss, F1],
            Task::Regression => &[Error, RecentError, Rmse],
        };
        if offered.contains(&self) {
            return Ok(());
        }
        let names: Vec<_> = offered.iter().map(|own| own.name()).collect();
        let (name, names) = (self.name(), names.join(", "));
        refuse(message!("the task {} has no {}; give {--rank-by} one of {}", task, name, names))
    }

    /// The score, negated where more is better.
    pub(super) fn loss(self, summary: &Summary) -> Option<f64> {
        let numbers = summary.regression.as_ref().map(|own| &own.model);
        let gain = match self {
            Self::Error => return summary.error(),
            Self::RecentError => {
                return numbers.map_or(summary.model.recent_error_rate, |own| own.recent_mae);
            }
            Self::LogLoss => return summary.log_loss,
            Self::Cost => return summary.decisions?.cost(),
            Self::Rmse => return numbers?.rmse,
            Self::Auc => summary.auc,
            Self::PrAuc => summary.pr_auc,
            Self::Precision => summary.model.precision,
            Self::Recall => summary.model.recall,
            Self::F1 => match &summary.multiclass {
                Some(classes) => classes.model.macro_f1,
                None => summary.decisions?.outcomes.f1(),
            },
        };
        gain.map(|gain| -gain)
    }
}
