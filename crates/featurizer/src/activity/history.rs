//! All that is remembered of one entity.

use serde::{Deserialize, Serialize};
use stream_core::Activity;
use stream_core::math::exp;

use super::levels::{self, AMOUNTS, FIRST_AMOUNT, FIRST_COUNT, GAP, NEVER, SPANS};

/// An entity's usual amount follows about so many of its rows.
const MEMORY: f32 = 32.0;
/// Its own deviation starts from that of all entities, which counts as so many rows.
const PRIOR_ROWS: f32 = 4.0;
/// The deviation of all entities follows about so many rows.
const POOLED_MEMORY: f32 = 1024.0;
/// After so many spans nothing is left of a count.
const FADED: f64 = 20.0;

/// A row's amounts, on their logarithmic scales.
pub(super) type Amounts = [Option<f32>; AMOUNTS];

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(super) struct Usual {
    rows: f32,
    mean: f32,
    deviation: f32,
}

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(super) struct History {
    /// The time of its last row, in microseconds, and its counts just after that.
    last: i64,
    counts: [f32; SPANS.len()],
    amounts: [Usual; AMOUNTS],
}

impl History {
    fn is_new(&self) -> bool {
        self.counts[0] == 0.0
    }

    /// A row that is out of order is as far from the last as if it had come after.
    fn seconds_to(&self, now: i64) -> f64 {
        now.abs_diff(self.last) as f64 / 1e6
    }

    fn count_at(&self, span: usize, now: i64) -> f32 {
        let spans = self.seconds_to(now) / SPANS[span].0;
        if spans < FADED { self.counts[span] * exp(-spans) as f32 } else { 0.0 }
    }

    /// The entity that has least of this is the first to be forgotten.
    pub fn standing(&self, now: i64) -> f32 {
        self.counts[SPANS.len() - 1] / (1.0 + self.seconds_to(now) as f32)
    }

    /// The levels of a row at `now`, from the rows before it. The row then joins them, and the
    /// deviations that are `pooled` over all entities.
    pub fn take(
        &mut self,
        now: i64,
        amounts: &Amounts,
        pooled: &mut [Usual; AMOUNTS],
    ) -> [u8; Activity::MEASURES] {
        let mut levels = [0; Activity::MEASURES];
        levels[GAP] = if self.is_new() { NEVER } else { levels::of_gap(self.seconds_to(now)) };
        for span in 0..SPANS.len() {
            let count = self.count_at(span, now);
            (levels[FIRST_COUNT + span], self.counts[span]) =
                (levels::of_count(count), count + 1.0);
        }
        self.last = now;
        for (at, (own, pooled)) in self.amounts.iter_mut().zip(pooled).enumerate() {
            let Some(distance) = amounts[at].map(|amount| amount - own.mean) else { continue };
            if own.rows > 0.0 {
                let known = own.rows - 1.0;
                let usual =
                    (known * own.deviation + PRIOR_ROWS * pooled.deviation) / (known + PRIOR_ROWS);
                levels[FIRST_AMOUNT + at] = levels::of_deviation(distance / (usual + 1e-3));
                own.deviation += (distance.abs() - own.deviation) / own.rows;
                pooled.rows = (pooled.rows + 1.0).min(POOLED_MEMORY);
                pooled.deviation += (distance.abs() - pooled.deviation) / pooled.rows;
            }
            own.rows = (own.rows + 1.0).min(MEMORY);
            own.mean += distance / own.rows;
        }
        levels
    }
}
