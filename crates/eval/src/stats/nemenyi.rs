//! Nemenyi's test of which learners differ, from Friedman's mean ranks.

use std::f64::consts::SQRT_2;

use statrs::distribution::{Continuous, ContinuousCDF, Normal};

use super::Friedman;

impl Friedman {
    /// The gap in mean rank beyond which two learners differ at level `alpha`.
    pub fn critical_difference(&self, alpha: f64) -> f64 {
        let (mut low, mut high) = (0.0, 20.0);
        for _ in 0..40 {
            let middle = (low + high) / 2.0;
            *(if range_exceeds(middle, self.mean_ranks.len()) > alpha {
                &mut low
            } else {
                &mut high
            }) = middle;
        }
        high / SQRT_2 * self.rank_error()
    }

    /// Nemenyi's p-value for the learners at positions `a` and `b`.
    pub fn nemenyi_p_value(&self, a: usize, b: usize) -> f64 {
        let gap = (self.mean_ranks[a] - self.mean_ranks[b]).abs();
        range_exceeds(gap / self.rank_error() * SQRT_2, self.mean_ranks.len())
    }

    /// The standard error of a difference of two mean ranks.
    fn rank_error(&self) -> f64 {
        let learners = self.mean_ranks.len() as f64;
        (learners * (learners + 1.0) / (6.0 * self.blocks as f64)).sqrt()
    }
}

/// The chance that the range of `count` standard normals exceeds `q`: the studentized range with
/// infinite degrees of freedom, which statrs lacks.
fn range_exceeds(q: f64, count: usize) -> f64 {
    // On a smooth integrand that vanishes at both ends, equal steps converge very fast.
    const STEP: f64 = 0.05;
    let normal = Normal::standard();
    let others = count as i32 - 1;
    let with_largest_at = |z: f64| {
        let below = normal.cdf(z);
        normal.pdf(z) * (below.powi(others) - (below - normal.cdf(z - q)).powi(others))
    };
    let integral: f64 = (-200..=300).map(|step| with_largest_at(f64::from(step) * STEP)).sum();
    (count as f64 * integral * STEP).clamp(0.0, 1.0)
}
