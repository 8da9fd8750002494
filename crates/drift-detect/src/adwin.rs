use std::collections::VecDeque;

use serde::{Deserialize, Serialize};
use stream_core::math::ln;
use stream_core::{
    Detector, DetectorEntry, LossRange, Param, Persist, Section, Signal, StateError, StateReader,
    StateWriter,
};

use crate::monitor::verdict;
use crate::params::{DELTA, ROWS};
use crate::ranks::Ranks;
use crate::tally::{Spread, Tally};

const EVERY: Param = Param::new("every", "32", ROWS, "rows from one test to the next");

/// Buckets of each size. More would place a cut more finely.
const BUCKETS: usize = 5;
/// The bound counts each side of a cut this many rows short, as MOA's and River's do.
const DISCOUNTED_ROWS: f64 = 4.0;
const MIN_SIDE: f64 = 7.0;

/// `adwin`, adaptive windowing: keeps the longest window in which no cut separates two means.
///
/// The window is held as buckets of 1, 2, 4, ... rows, so memory grows with the logarithm of its
/// length. One change can signal several times, as the window sheds the old rows in steps.
///
/// # Equations
///
/// For a window of `n` rows and variance `σ²`, cut into `n₀` and `n₁` rows:
///
/// ```text
/// L = ln(2*ln(n)/delta)    h = 1/(n₀-4) + 1/(n₁-4)    ε = sqrt(2hσ²L) + 2hL/3
/// ```
///
/// While the means on the sides of any cut differ by more than `ε`, the oldest bucket goes. It is a
/// drift if that raised the window's mean. There are no warnings.
///
/// The bound needs losses from 0 to 1, so others are clipped. From the first such loss on, a second
/// window watches each loss's rank among the first 100, and starts over when it finds any change. A
/// drift in either window is a drift, and empties the other.
///
/// # Parameters
///
/// `delta` (0.002). The cuts are tried `every` (32) rows.
///
/// # Example
///
/// ```
/// # use stream_core::Signal;
/// let mut detector = drift_detect::catalog().detector("adwin")?.build();
/// assert!((0..1000).all(|row| detector.record(row % 5 == 0) != Signal::Drift));
/// assert!((0..64).any(|_| detector.record(true) == Signal::Drift));
/// # Ok::<(), stream_core::SpecError>(())
/// ```
///
/// # Paper
///
/// Bifet and Gavaldà 2007.
pub const ADWIN: DetectorEntry = DetectorEntry {
    name: "adwin",
    summary: "a window that sheds its old rows when their mean differs",
    params: &[DELTA, EVERY],
    build: |settings| {
        let test = Test { delta: settings.number(&DELTA), every: settings.count(&EVERY) };
        Ok(Box::new(Adwin { test, clipped: Window::default(), ranked: None }))
    },
};

struct Adwin {
    test: Test,
    clipped: Window,
    /// Absent while every loss has been from 0 to 1.
    ranked: Option<(Ranks, Window)>,
}

struct Test {
    delta: f64,
    every: usize,
}

#[derive(Default, Serialize, Deserialize)]
struct Window {
    /// Level `i` has buckets of `2^i` rows, oldest first.
    levels: Vec<VecDeque<Spread>>,
    rows_since_test: usize,
}

impl Window {
    #[inline]
    fn push(&mut self, mut bucket: Spread) {
        for level in &mut self.levels {
            level.push_back(bucket);
            if level.len() <= BUCKETS {
                return;
            }
            bucket = level[0].plus(level[1]);
            level.pop_front();
            level.pop_front();
        }
        self.levels.push(VecDeque::from([bucket]));
    }

    /// Oldest first.
    fn buckets(&self) -> impl Iterator<Item = Spread> {
        self.levels.iter().rev().flatten().copied()
    }

    fn whole(&self) -> Spread {
        self.buckets().fold(Spread::default(), Spread::plus)
    }

    fn drop_oldest(&mut self) {
        self.levels.iter_mut().rev().find_map(VecDeque::pop_front);
    }
}

impl Test {
    fn has_cut(&self, window: &Window, whole: Spread) -> bool {
        let log = ln(2.0 * ln(whole.tally.rows) / self.delta);
        let (variance, mut older) = (whole.variance(), Tally::default());
        window.buckets().any(|bucket| {
            older = older.plus(bucket.tally);
            let newer = whole.tally.minus(older);
            older.rows >= MIN_SIDE && newer.rows >= MIN_SIDE && {
                let h = 1.0 / (older.rows - DISCOUNTED_ROWS) + 1.0 / (newer.rows - DISCOUNTED_ROWS);
                let excess = (older.mean() - newer.mean()).abs() - 2.0 / 3.0 * h * log;
                excess > 0.0 && excess * excess > 2.0 * h * variance * log
            }
        })
    }

    /// Takes a loss from 0 to 1. If the window then sheds rows, this says whether its mean rose.
    #[inline]
    fn step(&self, window: &mut Window, loss: f64) -> Option<bool> {
        window.push(Spread::of(loss));
        window.rows_since_test += 1;
        if window.rows_since_test < self.every {
            return None;
        }
        window.rows_since_test = 0;
        let before = window.whole();
        let mut after = before;
        while self.has_cut(window, after) {
            window.drop_oldest();
            after = window.whole();
        }
        (after.tally.rows < before.tally.rows).then(|| after.tally.mean() > before.tally.mean())
    }

    fn accepts(&self, window: &Window) -> bool {
        window.rows_since_test < self.every
            && window.levels.iter().all(|level| level.len() <= BUCKETS)
            && window.buckets().all(Spread::is_possible)
    }
}

impl Detector for Adwin {
    fn range(&self) -> LossRange {
        LossRange::Finite
    }

    fn observe(&mut self, loss: f64) -> Signal {
        let clipped = loss.clamp(0.0, 1.0);
        let has_risen = self.test.step(&mut self.clipped, clipped) == Some(true);
        if self.ranked.is_none() && clipped == loss {
            return verdict(false, has_risen);
        }
        let (ranks, window) = self.ranked.get_or_insert_default();
        let change = ranks.push(loss).find_map(|rank| self.test.step(window, rank));
        if change.is_some() || has_risen {
            // Ranks among the losses from before a change would crowd at one end.
            self.ranked = Some(Default::default());
        }
        if change == Some(true) {
            self.clipped = Window::default();
        }
        verdict(false, has_risen || change == Some(true))
    }
}

const RANKS: Section = Section::new("ranks", 1);

impl Persist for Adwin {
    fn save(&self, out: &mut StateWriter) {
        out.write(&self.clipped);
        if let Some(ranked) = &self.ranked {
            out.section(RANKS, |out| out.write(ranked));
        }
    }

    fn restore(&mut self, input: &mut StateReader<'_>) -> Result<(), StateError> {
        let clipped = input.read()?;
        let ranked: Option<(Ranks, Window)> = input.section(RANKS, StateReader::read)?;
        let is_sound = self.test.accepts(&clipped)
            && ranked
                .iter()
                .all(|(ranks, window)| ranks.is_possible() && self.test.accepts(window));
        StateError::unless(is_sound, "the detector's counts are impossible")?;
        (self.clipped, self.ranked) = (clipped, ranked);
        Ok(())
    }
}
