//! Series of hits and misses whose error rate is known at every row.

use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

pub const DRAWS: u64 = 50;
/// The change starts at a random row of these, so that it favours no detector's blocks.
pub const ROWS_BEFORE: std::ops::Range<usize> = 5000..5200;
pub const ROWS_AFTER: usize = 3000;

/// An error rate, in percent, that moves in a straight line.
#[derive(Clone, Copy)]
pub struct Change {
    pub from: f64,
    pub to: f64,
    pub rows: usize,
}

/// The misses before a change starts, and from then on.
pub struct Draw {
    pub before: Vec<bool>,
    pub after: Vec<bool>,
}

impl Change {
    pub const fn abrupt(from: f64, to: f64) -> Self {
        Self { from, to, rows: 1 }
    }

    pub const fn steady(rate: f64) -> Self {
        Self::abrupt(rate, rate)
    }

    pub fn name(self) -> String {
        let Self { from, to, rows } = self;
        match rows {
            _ if from == to => format!("{from}%"),
            1 => format!("{from} to {to}%"),
            _ => format!("{from} to {to}% slowly"),
        }
    }

    fn chance(self, rows_into_it: usize) -> f64 {
        let share = (rows_into_it as f64 / self.rows as f64).min(1.0);
        (self.from + share * (self.to - self.from)) / 100.0
    }

    /// Independent misses.
    pub fn draws(self) -> Vec<Draw> {
        let draw = |seed| {
            let mut rng = ChaCha8Rng::seed_from_u64(seed);
            let start = rng.random_range(ROWS_BEFORE.start as u32..ROWS_BEFORE.end as u32);
            self.series(start as usize, |chance| rng.random_bool(chance))
        };
        (0..DRAWS).map(draw).collect()
    }

    /// Misses as evenly spaced as the rate allows, so that no stretch is worse by chance.
    pub fn without_noise(self) -> Draw {
        let mut due = 0.0;
        self.series(ROWS_BEFORE.start, |chance| {
            due += chance;
            let miss = due >= 1.0 - 1e-9;
            due -= f64::from(miss);
            miss
        })
    }

    fn series(self, start: usize, mut miss: impl FnMut(f64) -> bool) -> Draw {
        let before = (0..start).map(|_| miss(self.chance(0))).collect();
        Draw { before, after: (1..=ROWS_AFTER).map(|row| miss(self.chance(row))).collect() }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_slow_change_has_the_misses_that_its_ramp_adds_up_to() {
        let Draw { before, after } = Change { from: 10.0, to: 30.0, rows: 2000 }.without_noise();
        let count = |misses: &[bool]| misses.iter().filter(|&&miss| miss).count();
        assert_eq!([&before, &after[..2000], &after[2000..]].map(count), [500, 400, 300]);
    }
}
