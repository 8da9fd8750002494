//! One ensemble giving way to the next.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::ensemble::Ensemble;

/// The change is gradual, because the statistics of residuals would count a sudden one twice.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Crossfade {
    old: Arc<Ensemble>,
    new: Arc<Ensemble>,
    /// The row at which the change began, and the rows that it takes.
    since: u64,
    rows: u64,
}

impl Crossfade {
    pub fn hand_over(&mut self, ensemble: Arc<Ensemble>, now: u64, rows: u64) {
        let old = std::mem::replace(&mut self.new, ensemble);
        let is_gradual = old.is_fitted() && rows > 0;
        (self.old, self.rows) = if is_gradual { (old, rows) } else { Default::default() };
        self.since = now;
    }

    pub fn is_fitted(&self) -> bool {
        self.new.is_fitted()
    }

    /// Nothing before the first fit.
    pub fn margin(&self, values: &[f32], now: u64) -> Option<f32> {
        let of = |ensemble: &Ensemble| {
            let mut margin = [0.0];
            ensemble.add_to(&mut margin, values);
            margin[0]
        };
        let (new, left) = (of(&self.new), self.rows.saturating_sub(now.saturating_sub(self.since)));
        let margin = if left > 0 {
            new + (of(&self.old) - new) * left as f32 / self.rows as f32
        } else {
            new
        };
        self.new.is_fitted().then_some(margin)
    }

    pub fn is_sound(&self) -> bool {
        self.old.is_sound() && self.new.is_sound()
    }
}
