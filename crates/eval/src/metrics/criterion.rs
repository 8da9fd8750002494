//! Equation 15 of Cornuéjols's survey of on-line learning.

use serde::{Deserialize, Serialize};

use super::ratio::ratio;
use crate::Summary;

/// Judges a way of learning by its loss and by how much it moves its model to get there:
///
/// ```text
/// L(λ) = Σ loss_t + λ Σ ‖w_t - w_{t-1}‖²
/// ```
///
/// The survey adds a capacity that grows with memory, and gives it no unit. The size of the model
/// is therefore reported beside the sum.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Criterion {
    /// The summed log loss, in nats.
    pub loss: f64,
    /// The summed squared changes of the weights, bias included.
    pub movement: f64,
    /// The size of the learner's saved state.
    pub capacity_bytes: u64,
}

impl Criterion {
    /// The terms of a run; `None` unless its learner is linear and
    /// [`Scoring::movement`](crate::Scoring::movement) was on.
    pub fn of(summary: &Summary, capacity_bytes: u64) -> Option<Self> {
        let loss = summary.log_loss.unwrap_or(0.0) * summary.rows as f64;
        Some(Self { loss, movement: summary.movement?, capacity_bytes })
    }

    /// The mean of each term over several runs, if there are any.
    pub fn mean(runs: &[Self]) -> Option<Self> {
        let mean = |term: fn(&Self) -> f64| ratio(runs.iter().map(term).sum(), runs.len() as f64);
        Some(Self {
            loss: mean(|run| run.loss)?,
            movement: mean(|run| run.movement)?,
            capacity_bytes: mean(|run| run.capacity_bytes as f64)?.round() as u64,
        })
    }

    /// `L(λ)`; lower is better.
    pub fn at(self, lambda: f64) -> f64 {
        self.loss + lambda * self.movement
    }

    /// For each candidate, the range of λ ≥ 0 over which it has the least `L`, if there is one.
    /// The first of several equal candidates gets the range.
    pub fn winning_ranges(candidates: &[Self]) -> Vec<Option<(f64, f64)>> {
        let range_of = |(position, own): (usize, &Self)| {
            let (mut low, mut high) = (0.0_f64, f64::INFINITY);
            for (other, baseline) in candidates.iter().enumerate() {
                let break_even = (own.loss - baseline.loss) / (baseline.movement - own.movement);
                if baseline.movement > own.movement {
                    low = low.max(break_even);
                } else if baseline.movement < own.movement {
                    high = high.min(break_even);
                } else if (baseline.loss, other) < (own.loss, position) {
                    return None;
                }
            }
            (low < high).then_some((low, high))
        };
        candidates.iter().enumerate().map(range_of).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn calmer_learners_win_as_movement_gets_dearer() {
        let candidates = [(10.0, 8.0), (14.0, 4.0), (26.0, 1.0), (22.0, 3.0), (14.0, 4.0)]
            .map(|(loss, movement)| Criterion { loss, movement, capacity_bytes: 0 });
        assert_eq!(candidates.map(|candidate| candidate.at(2.0)), [26.0, 22.0, 28.0, 28.0, 22.0]);
        assert_eq!(
            Criterion::winning_ranges(&candidates),
            [Some((0.0, 1.0)), Some((1.0, 4.0)), Some((4.0, f64::INFINITY)), None, None]
        );
    }
}
