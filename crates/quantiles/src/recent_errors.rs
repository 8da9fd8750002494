//! What the latest errors show as a series, whatever a spread has made of them.

use serde::{Deserialize, Serialize};
use stream_core::state::bulk;

const KEPT: usize = 256;
/// They are reviewed this often, and at each doubling before.
const REVIEW_EVERY: u64 = 128;
/// Fewer errors share a sign by chance.
const LEAST_FOR_BIAS: usize = 32;
/// Errors count in full while each is this far from the last, in mean distances from their median.
/// Independent ones are about twice as far.
const LEAST_FREE_STEP: f64 = 0.6;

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
        let steps: f64 = self.ring.array_windows().map(|[from, to]| (to - from).abs()).sum();
        let distances: f64 = self.ring.iter().map(|error| (error - median).abs()).sum();
        // Errors that are all equal give a NaN, and count in full.
        self.redundancy = (1.0 - steps / distances / LEAST_FREE_STEP).max(0.0) as f32;
    }

    pub fn is_sound(&self) -> bool {
        self.ring.len() as u64 == self.count.min(KEPT as u64)
            && self.count < u64::MAX / 2
            && self.ring.iter().chain([&self.bias]).all(|error| error.is_finite())
            && (0.0..=1.0).contains(&self.redundancy)
    }
}
