//! How decisions turned out.

use serde::{Deserialize, Serialize};

use crate::Policy;
use crate::metrics::ratio::ratio;

/// Labelled rows, by what was said and what was so.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Outcomes {
    /// Positives that got a yes.
    pub true_positives: u64,
    /// Negatives that got a yes.
    pub false_positives: u64,
    /// Positives that got a no.
    pub false_negatives: u64,
    /// Negatives that got a no.
    pub true_negatives: u64,
}

impl Outcomes {
    /// From counts by label, then by answer.
    pub(crate) fn of(counts: [[u64; 2]; 2]) -> Self {
        let [[true_negatives, false_positives], [false_negatives, true_positives]] = counts;
        Self { true_positives, false_positives, false_negatives, true_negatives }
    }

    /// The rows that got a yes.
    pub fn yeses(self) -> u64 {
        self.true_positives + self.false_positives
    }

    /// The share of the rows that got a yes.
    pub fn alert_rate(self) -> Option<f64> {
        let noes = self.false_negatives + self.true_negatives;
        ratio(self.yeses() as f64, (self.yeses() + noes) as f64)
    }

    /// The share of the alerts that were right.
    pub fn precision(self) -> Option<f64> {
        ratio(self.true_positives as f64, self.yeses() as f64)
    }

    /// The share of the positives that got a yes.
    pub fn recall(self) -> Option<f64> {
        ratio(self.true_positives as f64, (self.true_positives + self.false_negatives) as f64)
    }

    /// The harmonic mean of precision and recall.
    pub fn f1(self) -> Option<f64> {
        let both = self.yeses() + self.true_positives + self.false_negatives;
        ratio(2.0 * self.true_positives as f64, both as f64)
    }

    /// The total, at these costs of a false positive and of a false negative.
    pub fn cost(self, [false_positive, false_negative]: [f64; 2]) -> f64 {
        self.false_positives as f64 * false_positive + self.false_negatives as f64 * false_negative
    }

    /// The same rows, had they all been given this answer.
    pub fn always(self, is_yes: bool) -> Self {
        let negatives = self.false_positives + self.true_negatives;
        let positives = self.true_positives + self.false_negatives;
        Self::of([negatives, positives].map(|rows| if is_yes { [0, rows] } else { [rows, 0] }))
    }
}

/// The decisions that were served in a run.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Decisions {
    /// What decided them, if the model has a policy.
    pub policy: Option<Policy>,
    /// The rows that were answered, with or without a label.
    pub rows: u64,
    /// Those that got a yes.
    pub alerts: u64,
    /// How the labelled ones turned out.
    pub outcomes: Outcomes,
    /// The same, over the latest window.
    pub recent: Outcomes,
}

impl Decisions {
    /// The share of all rows that got a yes.
    pub fn alert_rate(&self) -> Option<f64> {
        ratio(self.alerts as f64, self.rows as f64)
    }

    /// The total cost of the wrong ones, if the policy has costs.
    pub fn cost(&self) -> Option<f64> {
        Some(self.outcomes.cost(self.policy?.costs()?))
    }
}

/// What one fixed threshold would have made of a run's probabilities.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct OperatingPoint {
    /// A probability above this is a yes.
    pub threshold: f64,
    /// How that would have turned out.
    pub outcomes: Outcomes,
}
