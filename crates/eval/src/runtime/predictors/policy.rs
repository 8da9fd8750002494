//! From a probability to a binary decision.

use serde::{Deserialize, Serialize};

use super::alert_rate::AlertRate;

/// When a model says yes.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Policy {
    /// When the probability is above this.
    Threshold(f64),
    /// When a yes is expected to cost less than a no.
    Costs {
        /// The cost of a yes for a row whose label is no.
        false_positive: f64,
        /// The cost of a no for a row whose label is yes.
        false_negative: f64,
    },
    /// For this share of the rows, the likeliest among their neighbours in the stream.
    AlertRate(f64),
}

impl Policy {
    /// Costs up to this leave every sum of them finite.
    pub const MAX_COST: f64 = 1e100;

    /// Whether a threshold is from 0 to 1, an alert rate between them, and costs above 0.
    pub fn is_sound(self) -> bool {
        match self {
            Self::Threshold(threshold) => (0.0..=1.0).contains(&threshold),
            Self::Costs { false_positive, false_negative } => {
                [false_positive, false_negative].iter().all(|&c| c > 0.0 && c <= Self::MAX_COST)
            }
            Self::AlertRate(share) => share > 0.0 && share < 1.0,
        }
    }

    /// The costs of a false positive and of a false negative, if it goes by them.
    pub fn costs(self) -> Option<[f64; 2]> {
        let Self::Costs { false_positive, false_negative } = self else { return None };
        Some([false_positive, false_negative])
    }

    /// The share of alerts that it holds, if it does.
    pub fn alert_rate(self) -> Option<f64> {
        if let Self::AlertRate(share) = self { Some(share) } else { None }
    }
}

/// A policy at work.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Decider {
    pub policy: Policy,
    /// Empty unless the policy is an alert rate.
    alerts: AlertRate,
}

impl Decider {
    /// Takes over from an `earlier` one, whose recent scores spare a new alert rate a cold start.
    pub fn new(policy: Policy, earlier: Option<Self>) -> Self {
        match earlier {
            Some(earlier) if earlier.policy == policy => earlier,
            Some(earlier) if policy.alert_rate().is_some() => {
                Self { policy, alerts: earlier.alerts.with_even_account() }
            }
            _ => Self { policy, alerts: AlertRate::default() },
        }
    }

    /// Under an alert rate, this is where the latest scores put it.
    pub fn threshold(&self) -> f64 {
        match self.policy {
            Policy::Threshold(threshold) => threshold,
            Policy::Costs { false_positive, false_negative } => {
                false_positive / (false_positive + false_negative)
            }
            Policy::AlertRate(share) => self.alerts.threshold_for(share),
        }
    }

    /// The answer for the next row to be served.
    pub fn says_yes(&self, probability: f64) -> bool {
        match self.policy {
            Policy::AlertRate(share) => self.alerts.says_yes(probability, share),
            _ => probability > self.threshold(),
        }
    }

    /// To be told once of each answer that is served.
    pub fn record(&mut self, probability: f64, is_yes: bool) {
        if let Policy::AlertRate(share) = self.policy {
            self.alerts.record(probability, is_yes, share);
        }
    }

    pub fn is_sound(&self) -> bool {
        self.policy.is_sound() && self.alerts.is_sound()
    }
}
