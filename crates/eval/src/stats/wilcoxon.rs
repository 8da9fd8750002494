//! Wilcoxon's signed-rank test, and Holm's correction for running many.

use statrs::distribution::{ContinuousCDF, Normal};

use super::{StatsError, rank};

/// SciPy's limits for counting exactly, without and with ties or zeros.
const EXACT_PAIRS: usize = 50;
const EXACT_TIED_PAIRS: usize = 13;

/// Whether two learners differ over the same blocks. Pairs that are equal are left out.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Wilcoxon {
    /// The smaller of the two sums of ranks.
    pub statistic: f64,
    /// The two-sided p-value.
    pub p_value: f64,
}

impl Wilcoxon {
    /// Tests paired scores.
    pub fn test(a: &[f64], b: &[f64]) -> Result<Self, StatsError> {
        if a.len() != b.len() || !a.iter().chain(b).all(|score| score.is_finite()) {
            return Err(StatsError("the signed-rank test needs both scores of every pair"));
        }
        let differences: Vec<f64> =
            a.iter().zip(b).map(|(a, b)| a - b).filter(|&gap| gap != 0.0).collect();
        let (ranks, ties) = rank(&differences.iter().map(|gap| gap.abs()).collect::<Vec<_>>());
        let n = ranks.len() as f64;
        let total = n * (n + 1.0) / 2.0;
        let above = ranks
            .iter()
            .zip(&differences)
            .filter(|(_, gap)| **gap > 0.0)
            .fold(0.0, |sum, (rank, _)| sum + rank);
        let statistic = above.min(total - above);

        let untied = ties == 0.0 && differences.len() == a.len();
        let tail =
            if ranks.is_empty() || a.len() <= if untied { EXACT_PAIRS } else { EXACT_TIED_PAIRS } {
                exact_tail(&ranks, statistic)
            } else {
                let variance = (n * (n + 1.0) * (2.0 * n + 1.0) - ties / 2.0) / 24.0;
                Normal::standard().cdf((statistic - total / 2.0) / variance.sqrt())
            };
        Ok(Self { statistic, p_value: (2.0 * tail).min(1.0) })
    }
}

/// The chance that a random subset of `ranks` sums to `statistic` or less.
fn exact_tail(ranks: &[f64], statistic: f64) -> f64 {
    // Tied ranks end in a half, so sums are counted in halves.
    let mut chance = vec![0.0; (2.0 * statistic) as usize + 1];
    chance[0] = 1.0;
    for halves in ranks.iter().map(|rank| (2.0 * rank) as usize) {
        for sum in (0..chance.len()).rev() {
            chance[sum] =
                (chance[sum] + sum.checked_sub(halves).map_or(0.0, |rest| chance[rest])) / 2.0;
        }
    }
    chance.iter().sum()
}

/// Holm's step-down adjustment of p-values, in the order given.
pub fn holm(p_values: &[f64]) -> Vec<f64> {
    let mut order: Vec<usize> = (0..p_values.len()).collect();
    order.sort_by(|&a, &b| p_values[a].total_cmp(&p_values[b]));
    let (mut adjusted, mut highest) = (vec![0.0; p_values.len()], 0.0_f64);
    for (smaller, index) in order.into_iter().enumerate() {
        highest = highest.max((p_values.len() - smaller) as f64 * p_values[index]);
        adjusted[index] = highest.min(1.0);
    }
    adjusted
}
