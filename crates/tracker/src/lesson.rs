//! What the experts learn from: a label, or the silence of a row that is still waiting for one.
//!
//! A silence multiplies the odds of a yes by its likelihood ratio. Each lesson about a row teaches
//! only what is new since the last, so together they add up to the lesson of the label alone.

use serde::{Deserialize, Serialize};
use stream_core::math::exp;
use stream_core::{Censored, Example};

use crate::lanes::Lanes;

/// Keeps squared slopes clear of subnormal numbers.
const MIN_WEIGHT: f64 = 1e-9;
const MIN_LIKELIHOOD: f32 = 1e-7;
const MAX_EVIDENCE: f64 = 10.0;

/// A label as it is kept beside its row.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(crate) struct KeptLabel {
    /// 0 or 1.
    pub target: f32,
    pub weight: f32,
}

#[derive(Clone, Copy, Debug)]
enum News {
    /// 0 or 1.
    Label(f32),
    /// The likelihood ratio of the whole wait.
    Censored(f32),
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Lesson {
    news: News,
    /// The likelihood ratio that earlier lessons about the row have taught.
    taught: f32,
    pub weight: f32,
}

fn ratio_of(evidence: f64) -> f32 {
    if evidence == 0.0 { 1.0 } else { exp(evidence.clamp(-MAX_EVIDENCE, MAX_EVIDENCE)) as f32 }
}

/// The chance of a silence with this likelihood ratio, relative to that for a sure no.
#[inline(always)]
fn chance<const V: bool>(probability: Lanes<V>, ratio: f32) -> Lanes<V> {
    (probability * (ratio - 1.0) + 1.0).at_least(MIN_LIKELIHOOD)
}

#[inline(always)]
fn posterior<const V: bool>(probability: Lanes<V>, ratio: f32) -> Lanes<V> {
    if ratio == 1.0 { probability } else { probability * ratio / chance(probability, ratio) }
}

impl From<KeptLabel> for Lesson {
    #[inline(always)]
    fn from(KeptLabel { target, weight }: KeptLabel) -> Self {
        Self { news: News::Label(target), taught: 1.0, weight }
    }
}

impl Lesson {
    #[inline(always)]
    pub fn of_label(example: Example<'_>, taught: f64) -> Self {
        let weight = example.weight().max(MIN_WEIGHT) as f32;
        Self { news: News::Label(example.target() as f32), taught: ratio_of(taught), weight }
    }

    pub fn of_silence(silence: Censored) -> Self {
        let (news, taught) =
            (News::Censored(ratio_of(silence.evidence)), ratio_of(silence.prior_evidence));
        Self { news, taught, weight: silence.weight.max(MIN_WEIGHT) as f32 }
    }

    #[inline(always)]
    pub fn with_weight(self, weight: f32) -> Self {
        Self { weight, ..self }
    }

    #[inline(always)]
    pub fn label(self) -> Option<KeptLabel> {
        match self.news {
            News::Label(target) => Some(KeptLabel { target, weight: self.weight }),
            News::Censored(_) => None,
        }
    }

    /// The label, with its weight, that would move a forecast of `probability` as this lesson does.
    #[inline(always)]
    pub fn equivalent_label<const V: bool>(self, probability: f32) -> KeptLabel {
        if let Some(label) = self.label().filter(|_| self.taught == 1.0) {
            return label;
        }
        let probability = probability.clamp(0.01, 0.99);
        let residual = self.residual(Lanes::<V>::splat(probability)).0[0];
        let target = f32::from(residual > 0.0);
        KeptLabel { target, weight: self.weight * residual / (target - probability) }
    }

    /// `lanes` for a label and 0 for a silence. A row's label alone adds to what a filter knows and
    /// moves its time on, so that neither depends on how often a waiting row is looked at.
    #[inline(always)]
    pub fn once_per_row<const V: bool>(self, lanes: Lanes<V>) -> Lanes<V> {
        if self.label().is_some() { lanes } else { Lanes::ZERO }
    }

    /// The slope of the log likelihood in the log-odds of each forecast.
    #[inline(always)]
    pub fn residual<const V: bool>(self, probabilities: Lanes<V>) -> Lanes<V> {
        let now = match self.news {
            News::Label(target) => Lanes::splat(target),
            News::Censored(ratio) => posterior(probabilities, ratio),
        };
        now - posterior(probabilities, self.taught)
    }

    /// The probability that each forecast of a yes gave to this news, up to a common factor.
    #[inline(always)]
    pub fn likelihood<const V: bool>(self, probabilities: Lanes<V>) -> Lanes<V> {
        match self.news {
            News::Label(target) => {
                let yes = posterior(probabilities, self.taught);
                (yes * (2.0 * target - 1.0) + (1.0 - target)).at_least(MIN_LIKELIHOOD)
            }
            News::Censored(ratio) => {
                chance(probabilities, ratio) / chance(probabilities, self.taught)
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use stream_core::RowBuf;

    use super::*;

    #[test]
    fn the_lessons_of_a_wait_add_up_to_that_of_its_label() {
        let (row, p) =
            (RowBuf::default(), Lanes::<false>([0.01, 0.1, 0.3, 0.5, 0.6, 0.7, 0.9, 0.99]));
        let lessons = [
            Lesson::of_silence(Censored { prior_evidence: 0.0, evidence: -0.7, weight: 1.0 }),
            Lesson::of_silence(Censored { prior_evidence: -0.7, evidence: -2.0, weight: 1.0 }),
            Lesson::of_label(Example::new(row.as_row(), false), -2.0),
        ];
        let residual = lessons.iter().fold(p, |sum, lesson| sum + lesson.residual(p));
        let likelihood = lessons.iter().fold(Lanes::ONE, |all, lesson| all * lesson.likelihood(p));
        assert!(residual.all(|gap| gap.abs() < 1e-5));
        assert!((likelihood + p - 1.0).all(|gap| gap.abs() < 1e-5));
    }
}
