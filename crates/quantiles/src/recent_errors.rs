//! What the latest errors show as a series, whatever a spread has made of them.

use serde::{Deserialize, Serialize};
use stream_core::state::bulk;

const KEPT: usize = 256;
/// They are reviewed this often, and at each doubling before.
const REVIEW_EVERY: u64 = 128;
/// Fewer errors share a sign by chance.
const LEAST_FOR_BIAS: usize = 32;
/// Errors count in full while they cross their median at least once in so many.
const LONGEST_FREE_RUN: f32 = 6.0;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct RecentErrors {
    #[serde(with = "bulk")]
    ring: Vec<f64>,
    count: u64,
    /// Their median if the middle half is well to one side of 0, and 0 if it is on both.
    pub bias: f64,
    /// The share of an error that repeats its neighbours. A long run says little more than its first.
    pub redundancy: f32,
}

impl RecentErrors {
    #[inline]
    pub fn learn(&mut self, error: f64) {
        match self.ring.get_mut(self.count as usize % KEPT) {
            Some(oldest) => *oldest = error,
            None => self.ring.push(error),
        }
        self.count += 1;
        if self.count.is_multiple_of(REVIEW_EVERY) || self.count.is_power_of_two() {
            self.review();
        }
    }

    fn review(&mut self) {
        let (mut errors, count) = (self.ring.clone(), self.ring.len());
        let (lower, &mut median, upper) = errors.select_nth_unstable_by(count / 2, f64::total_cmp);
        if count >= LEAST_FOR_BIAS {
            let half = if median > 0.0 { lower } else { upper };
            let inner_quartile = *half.select_nth_unstable_by(count / 4, f64::total_cmp).1;
            self.bias = (2.0 * inner_quartile).clamp(median.min(0.0), median.max(0.0));
        }
        // A tie with the median counts too, as equal errors are no sign of a slow swing.
        let is_crossing = |pair: &&[f64]| (pair[0] - median) * (pair[1] - median) <= 0.0;
        let crossings = 1 + self.ring.windows(2).filter(is_crossing).count();
        self.redundancy = (1.0 - LONGEST_FREE_RUN * crossings as f32 / count as f32).max(0.0);
    }

    pub fn is_sound(&self) -> bool {
        self.ring.len() as u64 == self.count.min(KEPT as u64)
            && self.count < u64::MAX / 2
            && self.ring.iter().chain([&self.bias]).all(|error| error.is_finite())
            && (0.0..1.0).contains(&self.redundancy)
    }
}
