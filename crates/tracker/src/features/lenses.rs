//! Further columns for numbers that single precision cannot tell apart.
//!
//! A lens shows a feature from an origin and in a unit of its own. It is added beside the plain
//! column, so the rows and the trees that there are stay valid, and no first value settles anything.

use serde::{Deserialize, Serialize};
use stream_core::Row;
use stream_core::state::bulk;

/// A column holds magnitudes between this and its inverse.
const MAX_MAGNITUDE: f64 = 1e30;
/// Values closer than this share of their size are at most a few steps of an `f32` apart.
const RESOLUTION: f64 = 2.0 * f32::EPSILON as f64;
/// Each value that is blurred with the one before counts 1, and each that is not takes a share off.
const MAX_BLURS: f32 = 4.0;
const RELIEF: f32 = 0.05;
const MAX_PER_FEATURE: usize = 3;
/// Zero stays the origin of values that are within so many steps of it.
const NEAR_ZERO: f64 = 1024.0;

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
struct Lens {
    feature: u32,
    column: u8,
    origin: f64,
    unit: f64,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Lenses {
    lenses: Vec<Lens>,
    /// For each plain column, its last value and its count of blurs.
    #[serde(with = "bulk")]
    watches: Vec<(f64, f32)>,
}

#[inline]
pub(super) fn narrowed(value: f64) -> f32 {
    value.clamp(-MAX_MAGNITUDE, MAX_MAGNITUDE) as f32
}

#[inline]
fn are_blurred(values: [f64; 2]) -> bool {
    let [a, b] = values.map(|value| value.clamp(-MAX_MAGNITUDE, MAX_MAGNITUDE));
    (a - b).abs() < RESOLUTION * a.abs() + 1.0 / MAX_MAGNITUDE
}

impl Lens {
    fn show(&self, value: f64) -> f64 {
        (value - self.origin) / self.unit
    }
}

impl Lenses {
    /// Fills in their columns. A feature that is absent is the zero that it stands for.
    #[inline]
    pub fn lay_out(&self, row: Row<'_>, values: &mut [f32]) {
        for lens in &self.lenses {
            let value = match row.features().iter().find(|it| it.index() == lens.feature) {
                Some(feature) => feature.value(),
                None if row.missing().contains(&lens.feature) => f64::NAN,
                None => 0.0,
            };
            values[usize::from(lens.column)] = narrowed(lens.show(value));
        }
    }

    /// Follows a value of the feature in column `plain`, and says whether a lens took column `free`.
    #[inline]
    pub fn watch(&mut self, feature: u32, value: f64, plain: usize, free: u8) -> bool {
        if self.watches.len() <= plain {
            self.watches.resize(plain + 1, (0.0, 0.0));
        }
        let (last, blurs) = &mut self.watches[plain];
        let before = std::mem::replace(last, value);
        let pair = [value, if before == value { 0.0 } else { before }];
        let step = (pair[0] - pair[1]).abs().min(f64::MAX);
        let own = || self.lenses.iter().filter(|lens| lens.feature == feature);
        let is_lost = are_blurred(pair)
            && step > 2.0 * f64::EPSILON * value.abs()
            && own().count() < MAX_PER_FEATURE
            && own().all(|lens| are_blurred(pair.map(|value| lens.show(value))));
        // The tiny term keeps the count from fading into subnormal numbers.
        *blurs = if is_lost { *blurs + 1.0 } else { *blurs * (1.0 - RELIEF) + 1e-9 };
        if !is_lost || *blurs < MAX_BLURS {
            return false;
        }
        *blurs = 0.0;
        let origin = if value.abs() / NEAR_ZERO < step { 0.0 } else { value };
        self.lenses.push(Lens { feature, column: free, origin, unit: step });
        true
    }

    /// Whether a column is a lens, or has one.
    pub fn involve(&self, column: usize, feature: Option<u32>) -> bool {
        self.lenses.iter().any(|it| usize::from(it.column) == column || Some(it.feature) == feature)
    }

    pub fn is_sound(&self, columns: usize) -> bool {
        self.lenses.iter().all(|lens| {
            usize::from(lens.column) < columns && lens.origin.is_finite() && lens.unit > 0.0
        })
    }
}
