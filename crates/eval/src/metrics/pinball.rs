//! The scores of a regressor's quantiles.

use quantiles::{Level, Levels, pinball_loss};
use serde::{Deserialize, Serialize};

use super::ratio::ratio;
use crate::Forecast;

/// The sums since the levels last changed.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct Pinball {
    pub levels: Levels,
    rows: f64,
    losses: f64,
    median_errors: f64,
}

impl Pinball {
    pub fn score_at(&mut self, levels: &[Level]) {
        if *self.levels != *levels {
            *self = Self { levels: levels.iter().copied().collect(), ..Self::default() };
        }
    }

    /// Adds a row, or with -1 `times` takes it out.
    #[inline]
    pub fn count(&mut self, forecast: &Forecast, label: f64, times: f64) {
        let loss = |level: &Level| pinball_loss(level.share(), forecast.quantile(*level), label);
        self.rows += times;
        self.losses += times * self.levels.iter().map(loss).sum::<f64>();
        self.median_errors += times * (label - forecast.quantile(Level::MEDIAN)).abs();
    }

    pub fn mean_loss(&self) -> Option<f64> {
        ratio(self.losses.max(0.0), self.rows * self.levels.len() as f64)
    }

    pub fn median_mae(&self) -> Option<f64> {
        ratio(self.median_errors.max(0.0), self.rows)
    }
}
