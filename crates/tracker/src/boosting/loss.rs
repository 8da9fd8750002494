//! What the trees minimise, and where each row of a fit stands.

use serde::{Deserialize, Serialize};
use stream_core::math::{exp, ln};

use crate::lesson::KeptLabel;

/// The most classes that get a margin of their own.
pub(crate) const MAX_MARGINS: usize = 16;
/// Classes are worked on this many at a time.
const ABREAST: usize = 4;
/// Odds stay within this and its inverse, so they neither overflow nor turn subnormal.
const MAX_ODDS: f32 = 1e7;

/// The slope of a log likelihood in a margin and its curvature, for one row or summed over many.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[repr(align(8))]
pub(super) struct Gradient {
    pub slope: f32,
    pub curvature: f32,
}

impl std::ops::Add for Gradient {
    type Output = Self;

    #[inline(always)]
    fn add(self, other: Self) -> Self {
        Self { slope: self.slope + other.slope, curvature: self.curvature + other.curvature }
    }
}

impl std::ops::Sub for Gradient {
    type Output = Self;

    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        Self { slope: self.slope - other.slope, curvature: self.curvature - other.curvature }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Loss {
    Squared,
    Logistic,
    /// Over this many classes, each with a margin of its own.
    Softmax(u8),
}

impl Loss {
    pub(super) fn margin_count(self) -> usize {
        match self {
            Self::Softmax(classes) => classes.into(),
            _ => 1,
        }
    }

    /// The most that a leaf's Newton step may be, as it overshoots where the curvature is small.
    pub(super) fn max_step(self) -> f32 {
        if self == Self::Squared { f32::MAX } else { 5.0 }
    }

    /// The constant margins that fit best.
    pub(super) fn intercepts(self, labels: &[KeptLabel]) -> Vec<f32> {
        let mean = |of: &dyn Fn(f32) -> f32| {
            labels.iter().map(|label| f64::from(label.weight * of(label.target))).sum::<f64>()
                / labels.len() as f64
        };
        let log_share = |class: u8| {
            ln(mean(&|target| f32::from(target == class.into())) + 0.5 / labels.len() as f64) as f32
        };
        match self {
            Self::Squared => vec![mean(&|target| target) as f32],
            Self::Logistic => vec![log_share(1) - log_share(0)],
            Self::Softmax(classes) => (0..classes).map(log_share).collect(),
        }
    }

    /// The numbers that are kept for each row.
    fn width(self) -> usize {
        match self {
            Self::Softmax(classes) => usize::from(classes).next_multiple_of(ABREAST),
            _ => 1,
        }
    }
}

/// Each row's label, and what the trees so far predict: its mean, its odds, or its classes'
/// probabilities. A leaf multiplies those, so no row needs an exponential.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Standings {
    pub loss: Loss,
    labels: Vec<KeptLabel>,
    predictions: Vec<f32>,
}

#[inline(always)]
fn of_chance(chance: f32, target: f32, weight: f32) -> Gradient {
    Gradient { slope: weight * (target - chance), curvature: weight * chance * (1.0 - chance) }
}

fn odds_of(margin: f32) -> f32 {
    (exp(margin.into()) as f32).clamp(1.0 / MAX_ODDS, MAX_ODDS)
}

impl Standings {
    /// Every row starts from `intercepts`, or else from its offset.
    pub fn new(
        loss: Loss,
        labels: Vec<KeptLabel>,
        intercepts: &[f32],
        offsets: Option<Vec<f32>>,
    ) -> Self {
        let predict = |margin: &f32| if loss == Loss::Squared { *margin } else { odds_of(*margin) };
        let mut of_a_row: Vec<f32> = intercepts.iter().map(predict).collect();
        of_a_row.resize(loss.width(), 0.0);
        let predictions = offsets
            .map_or_else(|| of_a_row.repeat(labels.len()), |all| all.iter().map(predict).collect());
        Self { loss, labels, predictions }
    }

    pub fn len(&self) -> usize {
        self.labels.len()
    }

    /// Each row's gradient in one margin.
    pub fn gradients(&self, margin: usize, gradients: &mut Vec<Gradient>) {
        gradients.resize(self.len(), Gradient::default());
        let rows = gradients.iter_mut().zip(&self.labels);
        match self.loss {
            Loss::Squared => {
                for ((out, &KeptLabel { target, weight }), mean) in rows.zip(&self.predictions) {
                    *out = Gradient { slope: weight * (target - mean), curvature: weight };
                }
            }
            Loss::Logistic => {
                for ((out, label), odds) in rows.zip(&self.predictions) {
                    *out = of_chance(odds / (1.0 + odds), label.target, label.weight);
                }
            }
            Loss::Softmax(_) => {
                for ((out, label), chances) in
                    rows.zip(self.predictions.chunks_exact(self.loss.width()))
                {
                    *out = of_chance(
                        chances[margin],
                        f32::from(label.target == margin as f32),
                        label.weight,
                    );
                }
            }
        }
    }

    /// The sums over `rows` in every margin. With one margin, they are those of `gradients`.
    pub fn sums(&self, rows: &[u32], gradients: &[Gradient]) -> [Gradient; MAX_MARGINS] {
        let (mut slopes, mut curvatures) = ([0.0; MAX_MARGINS], [0.0; MAX_MARGINS]);
        let Loss::Softmax(_) = self.loss else {
            let mut sums = [Gradient::default(); MAX_MARGINS];
            rows.iter().for_each(|&row| sums[0] = sums[0] + gradients[row as usize]);
            return sums;
        };
        let (width, mut counts) = (self.loss.width(), [0.0; MAX_MARGINS]);
        for &row in rows {
            let KeptLabel { target, weight } = self.labels[row as usize];
            counts[target as usize % MAX_MARGINS] += weight;
            for (part, chances) in self.predictions[row as usize * width..][..width]
                .as_chunks::<ABREAST>()
                .0
                .iter()
                .enumerate()
            {
                for (lane, chance) in chances.iter().enumerate() {
                    let class = part % (MAX_MARGINS / ABREAST) * ABREAST + lane;
                    slopes[class] -= weight * chance;
                    curvatures[class] += weight * chance * (1.0 - chance);
                }
            }
        }
        std::array::from_fn(|class| Gradient {
            slope: counts[class] + slopes[class],
            curvature: curvatures[class],
        })
    }

    /// Adds `values` to the margins of `rows`.
    pub fn shift(&mut self, rows: &[u32], values: &[f32]) {
        let width = self.loss.width();
        if self.loss == Loss::Squared {
            return rows.iter().for_each(|&row| self.predictions[row as usize] += values[0]);
        }
        let mut factors = [0.0; MAX_MARGINS];
        factors.iter_mut().zip(values).for_each(|(factor, &value)| *factor = odds_of(value));
        for &row in rows {
            if self.loss == Loss::Logistic {
                let odds = &mut self.predictions[row as usize];
                *odds = (*odds * factors[0]).clamp(1.0 / MAX_ODDS, MAX_ODDS);
                continue;
            }
            let parts =
                self.predictions[row as usize * width..][..width].as_chunks_mut::<ABREAST>().0;
            let mut totals = [0.0; ABREAST];
            for (chances, factors) in parts.iter_mut().zip(factors.as_chunks::<ABREAST>().0) {
                for lane in 0..ABREAST {
                    chances[lane] = chances[lane] * factors[lane] + 1.0 / MAX_ODDS;
                    totals[lane] += chances[lane];
                }
            }
            let share = 1.0 / ((totals[0] + totals[2]) + (totals[1] + totals[3]));
            parts.iter_mut().for_each(|chances| *chances = chances.map(|chance| chance * share));
        }
    }

    pub fn is_sound(&self) -> bool {
        (1..=MAX_MARGINS).contains(&self.loss.margin_count())
            && self.len() > 0
            && self.predictions.len() == self.len() * self.loss.width()
    }
}
