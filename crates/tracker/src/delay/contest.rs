//! How far to go from one prediction towards another, by least squares.
//!
//! Errors of probabilities are divided by their variance, which makes their squares follow the log
//! loss. The sums are linear in the label, so a waiting row can be scored without being kept.

use serde::{Deserialize, Serialize};

use super::life_table::Imputed;
use crate::loss::Objective;

/// The prior on a share is as firm as this many rows whose gap is one usual error.
const PRIOR_ROWS: f64 = 10.0;

/// Two predictions for one row.
#[derive(Clone, Copy)]
pub(super) struct Pair {
    from: f64,
    gap: f64,
    /// The gap over the variance of a label.
    pull: f64,
}

impl Pair {
    #[inline]
    pub fn new(objective: Objective, from: f64, to: f64) -> Self {
        let (gap, middle) = (to - from, from.midpoint(to));
        let variance = match objective {
            Objective::Squared => 1.0,
            _ => (middle * (1.0 - middle)).max(1e-6),
        };
        Self { from, gap, pull: gap / variance }
    }
}

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(super) struct Contest {
    scored: Evidence,
    /// Of the waiting rows: as if their labels were 0, and what each unit of label would add.
    waiting: Evidence,
    waiting_pull: f64,
}

/// The two sides of the normal equation.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(super) struct Evidence {
    gaps: f64,
    gains: f64,
}

impl Evidence {
    #[inline]
    fn of(Pair { from, gap, pull }: Pair, label: f64) -> Self {
        Self { gaps: pull * gap, gains: pull * (label - from) }
    }

    #[inline]
    pub fn add(&mut self, other: Self, weight: f64) {
        (self.gaps, self.gains) =
            (self.gaps + weight * other.gaps, self.gains + weight * other.gains);
    }

    /// The share to give the second prediction, where errors have the variance `noise`.
    pub fn share(self, prior: f64, noise: f64) -> f64 {
        let firmness = PRIOR_ROWS * noise;
        let share = (self.gains + firmness * prior) / (self.gaps.max(0.0) + firmness);
        if share.is_nan() { prior } else { share.clamp(0.0, 1.0) }
    }
}

impl Contest {
    /// Counts a row as waiting, or with a `count` of -1, as waiting no more.
    #[inline]
    pub fn hold(&mut self, pair: Pair, count: f64) {
        self.waiting.add(Evidence::of(pair, 0.0), count);
        self.waiting_pull += count * pair.pull;
    }

    #[inline]
    pub fn score(&mut self, pair: Pair, label: f64, weight: f64) {
        self.scored.add(Evidence::of(pair, label), weight);
    }

    pub fn merge(&mut self, other: &Self) {
        self.scored.add(other.scored, 1.0);
        self.waiting.add(other.waiting, 1.0);
        self.waiting_pull += other.waiting_pull;
    }

    pub fn evidence(&self, imputed: Imputed) -> Evidence {
        let gains = self.waiting.gains + imputed.label * self.waiting_pull;
        let mut evidence = self.scored;
        evidence.add(Evidence { gains, ..self.waiting }, imputed.weight);
        evidence
    }
}
