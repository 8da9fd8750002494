//! One numeric feature, as a normal distribution per class.

use serde::{Deserialize, Serialize};
use stream_core::math::ln;

use super::Classes;

/// Keeps every ratio of variances, and every squared distance over one, finite.
const MIN_VARIANCE: f64 = 1e-100;

/// The values other than zero that a feature took in one class, by Welford's method. Its zeros are
/// never visited: they are whatever remains of the class's weight.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) struct Moments {
    weight: f64,
    mean: f64,
    squares: f64,
    min: f64,
    max: f64,
}

impl Default for Moments {
    fn default() -> Self {
        Self { weight: 0.0, mean: 0.0, squares: 0.0, min: f64::INFINITY, max: f64::NEG_INFINITY }
    }
}

/// A feature within one class, zeros included.
#[derive(Clone, Copy)]
pub(crate) struct Normal {
    pub weight: f64,
    pub mean: f64,
    pub variance: f64,
    pub min: f64,
    pub max: f64,
}

impl Normal {
    /// Its variance, or if it has shown a single value, one that suits the `range` of all classes.
    #[inline]
    pub fn usable_variance(self, range: f64) -> f64 {
        let variance =
            if self.min < self.max { self.variance } else { 0.25 * range * range / self.weight };
        greater(variance, MIN_VARIANCE)
    }
}

impl Moments {
    /// The weight of the rows in which the feature was not 0.
    pub fn weight(&self) -> f64 {
        self.weight
    }

    /// Whether it has never been anything but 0 or 1.
    #[inline]
    pub fn is_flag(&self) -> bool {
        self.min >= 1.0 && self.max <= 1.0
    }

    pub fn is_sound(&self) -> bool {
        [self.weight, self.mean, self.squares].iter().all(|value| value.abs() < 1e70)
    }

    #[inline]
    pub fn add(&mut self, value: f64, weight: f64) {
        self.weight += weight;
        let gap = value - self.mean;
        self.mean += gap * (weight / self.weight);
        self.squares += weight * gap * (value - self.mean);
        self.min = lesser(self.min, value);
        self.max = greater(self.max, value);
    }

    #[inline]
    pub fn with_zeros(&self, weight: f64) -> Normal {
        let zeros = greater(weight - self.weight, 0.0);
        let mean = self.mean * (self.weight / weight);
        let squares = self.squares + self.mean * mean * zeros;
        // Bessel's correction, eased off where light rows add up to less than two.
        let variance = squares / greater(weight - 1.0, 0.5 * weight);
        let (min, max) = if zeros > 0.0 {
            (lesser(self.min, 0.0), greater(self.max, 0.0))
        } else {
            (self.min, self.max)
        };
        Normal { weight, mean, variance, min, max }
    }
}

// One instruction each, where `f64::min` and `f64::max` spend several more on NaN.
#[inline]
fn lesser(a: f64, b: f64) -> f64 {
    if a < b { a } else { b }
}

#[inline]
fn greater(a: f64, b: f64) -> f64 {
    if a > b { a } else { b }
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Number {
    moments: [Moments; 2],
    missing: Classes,
}

impl Number {
    #[inline]
    pub fn add(&mut self, value: Option<f64>, label: bool, weight: f64) {
        match value {
            Some(value) => self.moments[usize::from(label)].add(value, weight),
            None => self.missing.add(label, weight),
        }
    }

    /// The weight of the rows in which it was known and not zero.
    #[inline]
    pub fn presence(&self) -> f64 {
        self.moments[0].weight + self.moments[1].weight
    }

    /// Its distribution in each class among the rows `seen`, if it has been known in both.
    #[inline]
    pub fn normals(&self, seen: Classes) -> Option<[Normal; 2]> {
        let known = seen.minus(self.missing);
        let normal = |class: usize| self.moments[class].with_zeros(known.0[class]);
        known.is_mixed().then(|| [normal(0), normal(1)])
    }

    /// Multiplies the odds by the likelihood ratio of `value`.
    #[inline]
    pub fn weigh(&self, value: f64, seen: Classes, odds: &mut Odds) {
        let Some([no, yes]) = self.normals(seen) else { return };
        let range = greater(no.max, yes.max) - lesser(no.min, yes.min);
        if range <= 0.0 {
            return;
        }
        let spread = |normal: Normal| normal.usable_variance(range);
        let (no_variance, yes_variance) = (spread(no), spread(yes));
        let (no_gap, yes_gap) = (value - no.mean, value - yes.mean);
        let ratio = no_variance / yes_variance;
        odds.doubled_log += (no_gap * no_gap - yes_gap * yes_gap * ratio) / no_variance;
        odds.multiply_square(ratio);
    }

    pub fn is_sound(&self) -> bool {
        self.missing.is_sound() && self.moments.iter().all(Moments::is_sound)
    }
}

/// Odds of `sqrt(square * exp(doubled_log))`, so that a row takes one logarithm, not one a feature.
pub(crate) struct Odds {
    square: f64,
    doubled_log: f64,
}

impl Odds {
    pub const EVEN: Self = Self { square: 1.0, doubled_log: 0.0 };

    #[inline]
    pub fn multiply(&mut self, factor: f64) {
        self.multiply_square(factor * factor);
    }

    #[inline]
    fn multiply_square(&mut self, factor: f64) {
        self.square *= factor;
        if !(1e-100..1e100).contains(&self.square) {
            self.doubled_log += ln(self.square);
            self.square = 1.0;
        }
    }

    #[inline]
    pub fn log(&self) -> f64 {
        0.5 * (ln(self.square) + self.doubled_log)
    }
}
