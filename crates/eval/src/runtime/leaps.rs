//! Tells a real gap in a stream from one event with a wrong date.
//!
//! The clock follows a leap far beyond the usual gaps only once later events bear it out. The
//! further the leap, the more of them it takes.

use serde::{Deserialize, Serialize};

const DAY: i64 = 86_400_000_000;
/// Until the clock has moved so often, its usual gaps are unknown, and a year is no leap.
const FEW_MOVES: u8 = 16;
const YEAR: i64 = 366 * DAY;
/// A leap takes one more event for each time that it is this many times the tolerance.
const FACTOR: i64 = 16;

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub(super) struct Leaps {
    /// The two longest gaps so far, in microseconds. The longest alone may be a placeholder's.
    longest: [i64; 2],
    moves: u8,
    /// The latest events, in a row, that the clock has not followed.
    doubted: u8,
}

impl Leaps {
    /// The longest gap that is no leap.
    #[inline]
    pub fn tolerance(&self) -> i64 {
        self.longest[1].saturating_mul(2).max(if self.moves < FEW_MOVES { YEAR } else { DAY })
    }

    /// Whether the clock rests on one time alone, which an event `gap` from it shows to be wrong.
    pub fn refutes_start(&self, gap: i64) -> bool {
        self.moves == 0 && gap < -YEAR
    }

    /// If the clock may move on by `gap`: how many doubted events that shows to have been right.
    #[inline]
    pub fn admit(&mut self, gap: i64, followers: u8) -> Option<u8> {
        if gap <= self.tolerance() {
            self.record(gap);
            return Some(0);
        }
        let (needed, doubted) = (1 + (gap / self.tolerance()).ilog(FACTOR), self.doubted);
        if u32::from(doubted) + u32::from(followers) < needed {
            self.doubted += 1;
            return None;
        }
        self.record(gap);
        Some(doubted)
    }

    #[inline]
    fn record(&mut self, gap: i64) {
        let [first, second] = self.longest;
        self.longest = [first.max(gap), second.max(first.min(gap))];
        self.moves = self.moves.saturating_add(u8::from(gap > 0));
        self.doubted = 0;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn after_gaps_of(gap: i64) -> Leaps {
        let mut leaps = Leaps::default();
        (0..FEW_MOVES).for_each(|_| assert_eq!(leaps.admit(gap, 0), Some(0)));
        leaps
    }

    #[test]
    fn a_week_takes_a_second_event_and_thirty_years_a_fifth() {
        let events = |gap| {
            let mut leaps = after_gaps_of(60_000_000);
            (1..).find(|_| leaps.admit(gap, 0).is_some())
        };
        assert_eq!([DAY, 7 * DAY, 30 * YEAR].map(events), [Some(1), Some(2), Some(5)]);
    }

    #[test]
    fn strays_between_ordinary_events_never_add_up() {
        let mut leaps = after_gaps_of(60_000_000);
        for _ in 0..100 {
            assert_eq!([7 * DAY, 0].map(|gap| leaps.admit(gap, 0)), [None, Some(0)]);
        }
    }

    #[test]
    fn the_gaps_of_a_monthly_stream_are_no_leaps() {
        assert_eq!(after_gaps_of(30 * DAY).admit(31 * DAY, 0), Some(0));
    }
}
