//! What a binary expert learns from: a label, or that a row is censored, as it still waits for one.
//!
//! Censoring multiplies the odds of the positive class by a likelihood ratio. Each observation of a
//! row holds only what is new since the last, so together they add up to that of the label alone.

use serde::{Deserialize, Serialize};
use stream_core::math::exp;
use stream_core::{Censored, Example};

use crate::simd::Lanes;

/// Keeps squared gradients clear of subnormal numbers.
const MIN_WEIGHT: f64 = 1e-9;
const MIN_LIKELIHOOD: f32 = 1e-7;
const MAX_EVIDENCE: f64 = 10.0;

/// A label as it is kept beside its row.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(crate) struct WeightedLabel {
    /// 0 or 1, the number of a class, or a quantity.
    pub target: f32,
    pub weight: f32,
}

impl WeightedLabel {
    /// Makes their mean weight 1.
    pub fn normalise(labels: &mut [Self]) {
        let usual = labels.iter().map(|it| f64::from(it.weight)).sum::<f64>() / labels.len() as f64;
        labels.iter_mut().for_each(|label| label.weight /= usual.max(1e-30) as f32);
    }
}

#[derive(Clone, Copy, Debug)]
enum Seen {
    /// 0 or 1.
    Label(f32),
    /// The likelihood ratio of the whole wait.
    Censored(f32),
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Observation {
    seen: Seen,
    /// The likelihood ratio that earlier observations of the row have already given.
    prior: f32,
    pub weight: f32,
}

fn ratio_of(evidence: f64) -> f32 {
    if evidence == 0.0 { 1.0 } else { exp(evidence.clamp(-MAX_EVIDENCE, MAX_EVIDENCE)) as f32 }
}

/// The chance of a wait with this likelihood ratio, relative to that for a sure negative.
#[inline(always)]
fn chance<const V: bool>(probability: Lanes<V>, ratio: f32) -> Lanes<V> {
    (probability * (ratio - 1.0) + 1.0).at_least(MIN_LIKELIHOOD)
}

#[inline(always)]
fn posterior<const V: bool>(probability: Lanes<V>, ratio: f32) -> Lanes<V> {
    if ratio == 1.0 { probability } else { probability * ratio / chance(probability, ratio) }
}

impl From<WeightedLabel> for Observation {
    #[inline(always)]
    fn from(WeightedLabel { target, weight }: WeightedLabel) -> Self {
        Self { seen: Seen::Label(target), prior: 1.0, weight }
    }
}

impl Observation {
    #[inline(always)]
    pub fn of_label(example: Example<'_>, prior: f64) -> Self {
        let weight = example.weight().max(MIN_WEIGHT) as f32;
        Self { seen: Seen::Label(example.target() as f32), prior: ratio_of(prior), weight }
    }

    pub fn censored(censored: Censored) -> Self {
        let (seen, prior) =
            (Seen::Censored(ratio_of(censored.evidence)), ratio_of(censored.prior_evidence));
        Self { seen, prior, weight: censored.weight.max(MIN_WEIGHT) as f32 }
    }

    #[inline(always)]
    pub fn with_weight(self, weight: f32) -> Self {
        Self { weight, ..self }
    }

    #[inline(always)]
    pub fn label(self) -> Option<WeightedLabel> {
        match self.seen {
            Seen::Label(target) => Some(WeightedLabel { target, weight: self.weight }),
            Seen::Censored(_) => None,
        }
    }

    /// The label, with its weight, that would move a forecast of `probability` as this does.
    #[inline(always)]
    pub fn equivalent_label<const V: bool>(self, probability: f32) -> WeightedLabel {
        if let Some(label) = self.label().filter(|_| self.prior == 1.0) {
            return label;
        }
        let probability = probability.clamp(0.01, 0.99);
        let residual = self.residual(Lanes::<V>::splat(probability)).0[0];
        let target = f32::from(residual > 0.0);
        WeightedLabel { target, weight: self.weight * residual / (target - probability) }
    }

    /// `lanes` for a label and 0 for a censored row. A label alone adds to what a filter knows and
    /// moves its time on, so that neither depends on how often a waiting row is looked at.
    #[inline(always)]
    pub fn once_per_row<const V: bool>(self, lanes: Lanes<V>) -> Lanes<V> {
        if self.label().is_some() { lanes } else { Lanes::ZERO }
    }

    /// The gradient of the log likelihood in the log-odds of each forecast.
    #[inline(always)]
    pub fn residual<const V: bool>(self, probabilities: Lanes<V>) -> Lanes<V> {
        let now = match self.seen {
            Seen::Label(target) => Lanes::splat(target),
            Seen::Censored(ratio) => posterior(probabilities, ratio),
        };
        now - posterior(probabilities, self.prior)
    }

    /// The probability that each forecast gave to what was seen, up to a common factor.
    #[inline(always)]
    pub fn likelihood<const V: bool>(self, probabilities: Lanes<V>) -> Lanes<V> {
        match self.seen {
            Seen::Label(target) => {
                let yes = posterior(probabilities, self.prior);
                (yes * (2.0 * target - 1.0) + (1.0 - target)).at_least(MIN_LIKELIHOOD)
            }
            Seen::Censored(ratio) => {
                chance(probabilities, ratio) / chance(probabilities, self.prior)
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use stream_core::RowBuf;

    use super::*;

    #[test]
    fn the_observations_of_a_wait_add_up_to_that_of_its_label() {
        let (row, p) =
            (RowBuf::default(), Lanes::<false>([0.01, 0.1, 0.3, 0.5, 0.6, 0.7, 0.9, 0.99]));
        let observations = [
            Observation::censored(Censored { prior_evidence: 0.0, evidence: -0.7, weight: 1.0 }),
            Observation::censored(Censored { prior_evidence: -0.7, evidence: -2.0, weight: 1.0 }),
            Observation::of_label(Example::new(row.as_row(), false), -2.0),
        ];
        let residual =
            observations.iter().fold(p, |sum, observation| sum + observation.residual(p));
        let likelihood = observations
            .iter()
            .fold(Lanes::ONE, |all, observation| all * observation.likelihood(p));
        assert!(residual.all(|gap| gap.abs() < 1e-5));
        assert!((likelihood + p - 1.0).all(|gap| gap.abs() < 1e-5));
    }
}
