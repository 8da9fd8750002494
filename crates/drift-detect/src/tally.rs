//! Running summaries of losses.

use std::collections::VecDeque;

use serde::{Deserialize, Serialize};

/// How many losses there have been, and their sum.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub(crate) struct Tally {
    pub rows: f64,
    pub sum: f64,
}

impl Tally {
    #[inline]
    pub fn add(&mut self, loss: f64) {
        self.rows += 1.0;
        self.sum += loss;
    }

    #[inline]
    pub fn plus(self, other: Self) -> Self {
        Self { rows: self.rows + other.rows, sum: self.sum + other.sum }
    }

    #[inline]
    pub fn minus(self, other: Self) -> Self {
        Self { rows: self.rows - other.rows, sum: self.sum - other.sum }
    }

    #[inline]
    pub fn mean(self) -> f64 {
        self.sum / self.rows
    }

    /// Whether losses from 0 to 1 can add up to this.
    pub fn is_possible(self) -> bool {
        self.rows.is_finite() && (0.0..=self.rows).contains(&self.sum)
    }
}

/// A tally that also knows the variance.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub(crate) struct Spread {
    pub tally: Tally,
    squares: f64,
}

impl Spread {
    #[inline]
    pub fn of(value: f64) -> Self {
        Self { tally: Tally { rows: 1.0, sum: value }, squares: value * value }
    }

    #[inline]
    pub fn plus(self, other: Self) -> Self {
        Self { tally: self.tally.plus(other.tally), squares: self.squares + other.squares }
    }

    /// Without Bessel's correction.
    #[inline]
    pub fn variance(self) -> f64 {
        let mean = self.tally.mean();
        (self.squares / self.tally.rows - mean * mean).max(0.0)
    }

    pub fn is_possible(self) -> bool {
        [self.tally.rows, self.tally.sum, self.squares].iter().all(|v| (0.0..1e100).contains(v))
    }
}

/// The latest hits and misses.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Recent {
    misses: VecDeque<bool>,
    miss_count: usize,
}

impl Recent {
    /// Adds a loss, and returns the oldest if there are now more than `capacity`.
    #[inline]
    pub fn push(&mut self, loss: f64, capacity: usize) -> Option<f64> {
        let oldest = (self.misses.len() >= capacity).then(|| self.pop_oldest()).flatten();
        self.misses.push_back(loss != 0.0);
        self.miss_count += usize::from(loss != 0.0);
        oldest
    }

    #[inline]
    fn pop_oldest(&mut self) -> Option<f64> {
        let miss = self.misses.pop_front()?;
        self.miss_count -= usize::from(miss);
        Some(f64::from(miss))
    }

    pub fn keep_latest(&mut self, rows: usize) {
        while self.misses.len() > rows {
            self.pop_oldest();
        }
    }

    /// Oldest first.
    pub fn losses(&self) -> impl Iterator<Item = f64> {
        self.misses.iter().map(|&miss| f64::from(miss))
    }

    #[inline]
    pub fn tally(&self) -> Tally {
        Tally { rows: self.misses.len() as f64, sum: self.miss_count as f64 }
    }

    pub fn fits(&self, capacity: usize) -> bool {
        self.misses.len() <= capacity
            && self.miss_count == self.misses.iter().filter(|&&miss| miss).count()
    }
}
