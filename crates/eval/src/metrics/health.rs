//! The few figures by which a model in service is judged.

use stream_core::math::ln;

use super::ratio::ratio;

/// A certain and wrong answer costs 34.5 nats instead of infinitely many.
pub(super) const LEAST_LIKELIHOOD: f64 = 1e-15;

/// The latest window beside a constant, which always gives the class shares of the whole run. A
/// figure that the task lacks is `None`.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Health {
    /// The model's log loss over the window.
    pub recent_log_loss: Option<f64>,
    /// The constant's.
    pub constant_recent_log_loss: Option<f64>,
    /// The constant's over the whole run.
    pub constant_log_loss: Option<f64>,
    /// The mean probability of the positive class, or the mean forecast, over the window.
    pub recent_mean_prediction: Option<f64>,
    /// The mean of the same rows' labels.
    pub recent_mean_label: Option<f64>,
    /// In regression, the mean absolute error of always giving the median of the whole run.
    pub median_mae: Option<f64>,
}

pub(super) fn log_loss(likelihood: f64) -> f64 {
    ln(likelihood.max(LEAST_LIKELIHOOD)).abs()
}

pub(super) fn mean(values: impl ExactSizeIterator<Item = f64>) -> Option<f64> {
    let count = values.len() as f64;
    ratio(values.sum(), count)
}

impl Health {
    /// From the number of labels of each class, and each recent row's label with its probability.
    pub(super) fn of_classes(
        counts: &[f64],
        recent: impl ExactSizeIterator<Item = (usize, f64)> + Clone,
    ) -> Self {
        let rows: f64 = counts.iter().sum();
        let constant = |class: usize| log_loss(counts.get(class).map_or(0.0, |count| count / rows));
        let total = counts.iter().enumerate().map(|(class, count)| count * constant(class));
        Self {
            recent_log_loss: mean(recent.clone().map(|(_, likelihood)| log_loss(likelihood))),
            constant_recent_log_loss: mean(recent.map(|(class, _)| constant(class))),
            constant_log_loss: ratio(total.sum(), rows),
            ..Self::default()
        }
    }
}
