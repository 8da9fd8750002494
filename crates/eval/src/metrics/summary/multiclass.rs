//! The results of a multiclass run.

use serde::{Deserialize, Serialize};
use stream_core::Class;

use crate::{Arrivals, DriftLog};

/// How one predictor of classes did. Every labelled row counts once, whatever its weight.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct MulticlassScores {
    /// Wrong answers. Having none to give, before any label, is wrong.
    pub errors: u64,
    /// Their share.
    pub error_rate: Option<f64>,
    /// The same, over the latest window.
    pub recent_error_rate: Option<f64>,
    /// The mean F1 of the classes that were a label or a prediction.
    pub macro_f1: Option<f64>,
    /// Cohen's kappa.
    pub kappa: Option<f64>,
    /// The share of errors saved against repeating the last label.
    pub temporal_kappa: Option<f64>,
}

/// How the learner did on one class.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct ClassScores {
    /// The class.
    pub class: Class,
    /// The rows that it was the label of.
    pub rows: u64,
    /// The share of its predictions that were right.
    pub precision: Option<f64>,
    /// The share of its rows that got it as their prediction.
    pub recall: Option<f64>,
}

/// Everything that was measured in a multiclass run.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct MulticlassSummary {
    /// Labelled rows.
    pub rows: u64,
    /// Rows that were predicted but had no label.
    pub unlabelled_rows: u64,
    /// The learner.
    pub model: MulticlassScores,
    /// Repeating the last label that had arrived.
    pub no_change: MulticlassScores,
    /// Giving the commonest label that had arrived.
    pub majority: MulticlassScores,
    /// Mean negative log-likelihood in nats, with probabilities kept 1e-15 away from 0.
    pub log_loss: Option<f64>,
    /// Each class that was a label or one of the learner's predictions.
    pub classes: Vec<ClassScores>,
    /// A label, a prediction, and how often the two met, for each pair that did.
    pub confusion: Vec<(Class, Class, u64)>,
    /// Where drift was signalled, by the rows of this run.
    pub drifts: DriftLog,
    /// The rows and labels that did not come as expected.
    pub arrivals: Arrivals,
}
