//! The time by which activity is measured, which stands still while the model sees no rows.
//!
//! A model may be trained on last year and deployed today. Its entities were not idle in between.

use serde::{Deserialize, Serialize};
use stream_core::Time;

/// A gap is usual up to so many of the longest recent ones, and that fades over about so many rows.
const GAPS: u64 = 2;
const GAP_MEMORY: u64 = 16_384;
/// A shorter gap is never skipped, as it may be the first night or weekend.
const WEEK: u64 = 7 * 86_400_000_000;

/// All in microseconds.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(super) struct Clock {
    /// The latest row's time, as it was given and on this clock.
    latest: Option<(i64, i64)>,
    longest_gap: u64,
}

impl Clock {
    /// Moves on to a row's time, and returns that on this clock.
    pub fn tick(&mut self, time: Time) -> i64 {
        let given = time.unix_micros();
        let (before, own) = self.latest.unwrap_or((given, given));
        let (gap, limit) =
            (given.abs_diff(before), self.longest_gap.saturating_mul(GAPS).max(WEEK));
        let step = if gap > limit { self.longest_gap as i64 } else { given.saturating_sub(before) };
        self.longest_gap = gap.min(limit).max(self.longest_gap - self.longest_gap / GAP_MEMORY);
        self.latest.insert((given, own.saturating_add(step))).1
    }

    /// Whether a row at this time would come after a usual gap.
    pub fn is_next(&self, time: Time) -> bool {
        let gap = self
            .latest
            .and_then(|(before, _)| u64::try_from(time.unix_micros().saturating_sub(before)).ok());
        gap.is_some_and(|gap| gap / GAPS <= self.longest_gap)
    }
}
