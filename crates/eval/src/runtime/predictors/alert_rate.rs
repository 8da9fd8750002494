//! A threshold that moves so that a set share of the rows get a yes.
//!
//! It is a quantile of the recent scores. That alone would flood or fall silent until the scores
//! from before a drift had aged out, so an account of the alerts given beyond the share shifts the
//! quantile, to none at all when the account is full and to every row when it is overdrawn.
//! No label is needed, so it does not matter how late they come.

use serde::{Deserialize, Serialize};

/// How many of the highest recent scores are kept.
const KEPT: usize = 256;
/// Scores are recent for as many rows as have this many alerts, and `KEPT` more.
const ALERTS_IN_WINDOW: f64 = 16.0;
const ROWS_BETWEEN_PURGES: u64 = 16;
/// The account holds this many alerts either way, or the chance spread of the alerts in so many rows.
/// More would pick better rows where likely ones come in bursts, and hold the share less tightly.
const LEAST_SLACK: f64 = 6.0;
const ROWS_OF_SLACK: f64 = 3600.0;

#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct AlertRate {
    /// Falling, each with the number of its row.
    highest: Vec<(f64, u64)>,
    rows: u64,
    /// The latest rows, of which those are the highest.
    window: u64,
    /// The alerts given, less the share of the rows.
    excess: f64,
}

fn slack(share: f64) -> f64 {
    (ROWS_OF_SLACK * share * (1.0 - share)).sqrt().max(LEAST_SLACK)
}

impl AlertRate {
    pub fn with_even_account(self) -> Self {
        Self { excess: 0.0, ..self }
    }

    /// The score that a new one like the recent ones exceeds with a chance of at most `share`.
    pub fn threshold_for(&self, share: f64) -> f64 {
        match ((share * (self.window + 1) as f64) as usize).checked_sub(1) {
            Some(place) => self.highest.get(place).map_or(0.0, |&(score, _)| score),
            None => 1.0,
        }
    }

    pub fn says_yes(&self, score: f64, share: f64) -> bool {
        let fullness = (self.excess / slack(share)).clamp(-1.0, 1.0);
        let (yes, no) = (share * (1.0 - fullness), (1.0 - share) * (1.0 + fullness));
        let threshold = self.threshold_for(yes / (yes + no));
        // Some learners give few distinct scores, so a tie goes by the account too.
        score > threshold || (score == threshold && self.excess < 0.0)
    }

    pub fn record(&mut self, score: f64, is_yes: bool, share: f64) {
        self.excess += f64::from(is_yes) - share;
        self.rows += 1;
        self.window = (self.window + 1).min((ALERTS_IN_WINDOW / share + KEPT as f64) as u64);
        if self.rows.is_multiple_of(ROWS_BETWEEN_PURGES) {
            self.highest.retain(|&(_, row)| self.rows - row < self.window);
        }
        let place = self.highest.partition_point(|&(kept, _)| kept > score);
        if place < KEPT {
            self.highest.truncate(KEPT - 1);
            self.highest.insert(place, (score, self.rows));
        }
    }

    pub fn is_sound(&self) -> bool {
        self.rows.max(self.window) < u64::MAX / 2
            && self.excess.is_finite()
            && self
                .highest
                .iter()
                .all(|&(score, row)| (0.0..=1.0).contains(&score) && row <= self.rows)
    }
}

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng};
    use rand_chacha::ChaCha8Rng;

    use super::*;

    fn decide(scores: &[f64], share: f64) -> Vec<bool> {
        let mut alerts = AlertRate::default();
        let serve = |&score: &f64| {
            let is_yes = alerts.says_yes(score, share);
            alerts.record(score, is_yes, share);
            is_yes
        };
        scores.iter().map(serve).collect()
    }

    fn uniform(rows: usize) -> Vec<f64> {
        let mut rng = ChaCha8Rng::seed_from_u64(1);
        (0..rows).map(|_| rng.random()).collect()
    }

    #[test]
    fn whatever_the_scores_the_alerts_stay_within_the_slack_of_the_share() {
        let shapes: [fn(f64, f64) -> f64; 6] = [
            |_, _| 0.0,
            |_, _| 1.0,
            |_, chance| (3.0 * chance).floor() / 2.0,
            |progress, _| progress,
            |progress, _| 1.0 - progress,
            |progress, chance| (chance + 9.0 * (5.0 * progress % 2.0).floor()) / 10.0,
        ];
        for (shape, share) in shapes.iter().flat_map(|s| [0.001, 0.01, 0.3, 0.99].map(|r| (s, r))) {
            let scores: Vec<_> =
                (0..).zip(uniform(20_000)).map(|(row, u)| shape(f64::from(row) / 2e4, u)).collect();
            let mut excess = 0.0;
            for is_yes in decide(&scores, share) {
                excess += f64::from(is_yes) - share;
                assert!(excess.abs() <= slack(share) + 1.0, "{excess} at {share}");
            }
        }
    }

    #[test]
    fn the_share_holds_across_jumps_and_the_alerts_go_to_the_highest_scores() {
        let chances = uniform(60_000);
        let level = |row: usize| [0.2, 0.8, 0.0][row / 20_000];
        let scores: Vec<_> = (0..).zip(&chances).map(|(row, u)| level(row) + u / 10.0).collect();
        let alerts = decide(&scores, 0.01);
        for start in (0..=50_000).step_by(500) {
            let count = alerts[start..start + 10_000].iter().filter(|&&is_yes| is_yes).count();
            assert!((90..=110).contains(&count), "{count} from row {start}");
        }
        let are_high = alerts.iter().zip(&chances).filter(|&(&is_yes, &u)| is_yes && u > 0.97);
        assert!(are_high.count() > 550);
    }
}
