//! What one detector makes of a set of draws.

use driftline::{Detector, Signal};
use stream_core::Recipe;

use super::series::Draw;

/// Alarms, which are drifts unless they are said to be warnings.
#[derive(Debug, Default, PartialEq)]
pub struct Score {
    draws: usize,
    rows: usize,
    pub drifts: usize,
    pub warning_rows: usize,
    draws_with_a_drift: usize,
    /// For each draw with a drift after the change starts: the rows until the first, sorted.
    delays: Vec<usize>,
}

impl Score {
    pub fn of(recipe: &Recipe<dyn Detector>, draws: &[Draw]) -> Self {
        let mut score = Self::default();
        for Draw { before, after } in draws {
            let mut detector = recipe.build();
            let signals: Vec<_> = before.iter().chain(after).map(|&m| detector.record(m)).collect();
            score.add(&signals, before.len());
        }
        score
    }

    fn add(&mut self, signals: &[Signal], start: usize) {
        let count = |wanted| signals.iter().filter(|&&signal| signal == wanted).count();
        self.draws += 1;
        self.rows += signals.len();
        self.drifts += count(Signal::Drift);
        self.warning_rows += count(Signal::Warning);
        self.draws_with_a_drift += usize::from(signals.contains(&Signal::Drift));
        self.delays
            .extend(signals[start..].iter().position(|&s| s == Signal::Drift).map(|at| at + 1));
        self.delays.sort_unstable();
    }

    pub fn drifts_per_10_000_rows(&self) -> f64 {
        1e4 * self.drifts as f64 / self.rows as f64
    }

    pub fn percent_with_a_drift(&self) -> f64 {
        100.0 * self.draws_with_a_drift as f64 / self.draws as f64
    }

    pub fn percent_missed(&self) -> f64 {
        100.0 * (self.draws - self.delays.len()) as f64 / self.draws as f64
    }

    /// A miss counts as longer than any delay, so there is no median if half are missed.
    pub fn median_delay(&self) -> Option<f64> {
        self.delays.get(self.draws / 2).map(|&delay| delay as f64)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use Signal::{Drift, Stable, Warning};

    #[test]
    fn an_early_alarm_finds_nothing_and_a_miss_lengthens_the_median() {
        let mut score = Score::default();
        score.add(&[Stable, Stable, Warning, Drift, Drift], 2);
        score.add(&[Stable, Stable, Drift, Stable, Stable], 2);
        assert_eq!((score.median_delay(), score.percent_missed()), (Some(2.0), 0.0));
        score.add(&[Stable, Drift, Stable, Stable, Stable], 2);
        assert_eq!(score.median_delay(), Some(2.0));
        score.add(&[Stable; 5], 2);
        assert_eq!((score.median_delay(), score.percent_missed()), (None, 50.0));
        assert_eq!((score.drifts_per_10_000_rows(), score.percent_with_a_drift()), (2000.0, 75.0));
    }
}
