//! What the trees so far predict for each row of a fit, and its gradients.

use stream_core::math::exp;

use crate::loss::{GradientPair, MAX_MARGINS, Objective, WeightedLabel};

/// Classes are worked on this many at a time.
const ABREAST: usize = 4;
/// Odds stay within this and its inverse, so they neither overflow nor turn subnormal.
const MAX_ODDS: f32 = 1e7;

/// Each row's label, and what the trees so far predict: its mean, its odds, or its classes'
/// probabilities. A leaf multiplies those, so no row needs an exponential.
pub(crate) struct Scores {
    pub objective: Objective,
    labels: Vec<WeightedLabel>,
    predictions: Vec<f32>,
}

#[inline(always)]
fn of_chance(chance: f32, target: f32, weight: f32) -> GradientPair {
    GradientPair { gradient: weight * (target - chance), hessian: weight * chance * (1.0 - chance) }
}

/// The numbers that are kept for each row.
fn width(objective: Objective) -> usize {
    match objective {
        Objective::Softmax(classes) => usize::from(classes).next_multiple_of(ABREAST),
        _ => 1,
    }
}

fn odds_of(margin: f32) -> f32 {
    (exp(margin.into()) as f32).clamp(1.0 / MAX_ODDS, MAX_ODDS)
}

impl Scores {
    /// Every row starts from `intercepts`, or else from its offset.
    pub fn new(
        objective: Objective,
        labels: Vec<WeightedLabel>,
        intercepts: &[f32],
        offsets: Option<&[f32]>,
    ) -> Self {
        let predict =
            |margin: &f32| if objective == Objective::Squared { *margin } else { odds_of(*margin) };
        let mut of_a_row: Vec<f32> = intercepts.iter().map(predict).collect();
        of_a_row.resize(width(objective), 0.0);
        let predictions = offsets
            .map_or_else(|| of_a_row.repeat(labels.len()), |all| all.iter().map(predict).collect());
        Self { objective, labels, predictions }
    }

    pub fn len(&self) -> usize {
        self.labels.len()
    }

    /// Each row's gradient in one margin.
    pub fn gradients(&self, margin: usize, gradients: &mut Vec<GradientPair>) {
        gradients.resize(self.len(), GradientPair::default());
        let rows = gradients.iter_mut().zip(&self.labels);
        match self.objective {
            Objective::Squared => {
                for ((out, &WeightedLabel { target, weight }), mean) in rows.zip(&self.predictions)
                {
                    *out = GradientPair { gradient: weight * (target - mean), hessian: weight };
                }
            }
            Objective::Logistic => {
                for ((out, label), odds) in rows.zip(&self.predictions) {
                    *out = of_chance(odds / (1.0 + odds), label.target, label.weight);
                }
            }
            Objective::Softmax(_) => {
                let all = self.predictions.chunks_exact(width(self.objective));
                for ((out, label), chances) in rows.zip(all) {
                    let target = f32::from(label.target == margin as f32);
                    *out = of_chance(chances[margin], target, label.weight);
                }
            }
        }
    }

    /// The sums over `rows` in every margin. With one margin, they are those of `gradients`.
    pub fn sums(&self, rows: &[u32], gradients: &[GradientPair]) -> [GradientPair; MAX_MARGINS] {
        let (mut expected, mut hessians) = ([0.0; MAX_MARGINS], [0.0; MAX_MARGINS]);
        let Objective::Softmax(_) = self.objective else {
            let mut sums = [GradientPair::default(); MAX_MARGINS];
            rows.iter().for_each(|&row| sums[0] = sums[0] + gradients[row as usize]);
            return sums;
        };
        let (width, mut counts) = (width(self.objective), [0.0; MAX_MARGINS]);
        for &row in rows {
            let WeightedLabel { target, weight } = self.labels[row as usize];
            counts[target as usize % MAX_MARGINS] += weight;
            let parts = self.predictions[row as usize * width..][..width].as_chunks::<ABREAST>().0;
            for (part, chances) in parts.iter().enumerate() {
                for (lane, chance) in chances.iter().enumerate() {
                    let class = part % (MAX_MARGINS / ABREAST) * ABREAST + lane;
                    expected[class] -= weight * chance;
                    hessians[class] += weight * chance * (1.0 - chance);
                }
            }
        }
        std::array::from_fn(|class| GradientPair {
            gradient: counts[class] + expected[class],
            hessian: hessians[class],
        })
    }

    /// Adds `values` to the margins of `rows`.
    pub fn shift(&mut self, rows: &[u32], values: &[f32]) {
        let width = width(self.objective);
        if self.objective == Objective::Squared {
            return rows.iter().for_each(|&row| self.predictions[row as usize] += values[0]);
        }
        let mut factors = [0.0; MAX_MARGINS];
        factors.iter_mut().zip(values).for_each(|(factor, &value)| *factor = odds_of(value));
        for &row in rows {
            if self.objective == Objective::Logistic {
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
}
