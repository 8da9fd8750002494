//! The cells of a row, and what each adds to its distribution.

use serde::{Deserialize, Serialize};
use stream_core::state::bulk;
use stream_core::{Feature, Row};

/// A number has a cell for each of so many ranges.
pub(crate) const RANGES: usize = 8;
/// A feature of a higher index has one cell whatever its value, as most are words.
const RANGED_FEATURES: usize = 256;
/// Categories and words share so many cells.
const SHARED_CELLS: usize = 1 << 14;

/// A shift, the logarithm of a width, and a skew.
pub(crate) type Effect = [f32; 3];

const PRIOR_VARIANCE: Effect = [0.003, 0.015, 0.005];

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Cell {
    pub mean: Effect,
    pub variance: Effect,
}

impl Default for Cell {
    fn default() -> Self {
        Self { mean: [0.0; 3], variance: PRIOR_VARIANCE }
    }
}

impl Cell {
    /// A Kalman step, for a cell that counts `times` in the row. The `steps` are each signal over its variance.
    #[inline]
    pub fn learn(&mut self, times: f32, steps: Effect, precisions: Effect, drift: Effect) {
        for part in 0..3 {
            let reach = self.variance[part] * times;
            self.mean[part] += reach * steps[part];
            self.variance[part] += drift[part] - reach * reach * precisions[part];
        }
    }

    pub fn is_sound(&self) -> bool {
        self.mean.iter().all(|it| it.is_finite())
            && self.variance.iter().all(|it| (0.0..1e9).contains(it))
    }
}

/// The middle and the spread of a number's latest values, on which a wild one has little effect.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Ruler {
    middle: f64,
    spread: f64,
    values: u32,
}

impl Ruler {
    #[inline]
    pub fn learn(&mut self, value: f64) {
        self.values = (self.values + 1).min(4096);
        let (gap, rate) = (value - self.middle, 1.0 / f64::from(self.values));
        let gap = if self.spread > 0.0 && self.values > 8 {
            gap.clamp(-8.0 * self.spread, 8.0 * self.spread)
        } else {
            gap
        };
        self.middle += rate * gap;
        if self.values > 1 {
            self.spread += rate * (gap.abs() - self.spread);
        }
    }

    /// How many spreads a value is above the middle.
    #[inline]
    pub fn score(&self, value: f64) -> f32 {
        if self.spread > 0.0 {
            ((value - self.middle) / self.spread).clamp(-1e3, 1e3) as f32
        } else {
            0.0
        }
    }

    /// One of `RANGES`, which hold about as many values each.
    #[inline]
    pub fn range_of(&self, value: f64) -> usize {
        let score = self.score(value);
        (((score / (1.2 + score.abs()) * 0.65 + 0.5) * RANGES as f32) as usize).min(RANGES - 1)
    }

    pub fn middle(&self) -> f64 {
        self.middle
    }

    pub fn is_sound(&self) -> bool {
        self.middle.is_finite() && (0.0..f64::MAX).contains(&self.spread) && self.values <= 4096
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct RowCells {
    #[serde(with = "bulk")]
    numbers: Vec<(Ruler, [Cell; RANGES])>,
    #[serde(with = "bulk")]
    shared: Vec<Cell>,
}

#[inline]
fn is_ranged(feature: Feature) -> bool {
    (feature.index() as usize) < RANGED_FEATURES
        && feature.category_of().is_none()
        && feature.season().is_none()
}

impl RowCells {
    /// The sum of a row's cells.
    #[inline]
    pub fn sum(&self, row: Row<'_>) -> Cell {
        let mut sum = Cell { mean: [0.0; 3], variance: [0.0; 3] };
        for feature in row.tame() {
            let index = feature.index() as usize;
            let cell = match is_ranged(feature) {
                true => self
                    .numbers
                    .get(index)
                    .map(|(ruler, cells)| &cells[ruler.range_of(feature.value())]),
                false => self.shared.get(index % SHARED_CELLS),
            };
            let cell = cell.copied().unwrap_or_default();
            for part in 0..3 {
                sum.mean[part] += cell.mean[part];
                sum.variance[part] += cell.variance[part];
            }
        }
        sum
    }

    #[inline]
    pub fn learn(&mut self, row: Row<'_>, learn: impl Fn(&mut Cell)) {
        for feature in row.tame() {
            let index = feature.index() as usize;
            if is_ranged(feature) {
                let (ruler, cells) = grown_to(&mut self.numbers, index);
                learn(&mut cells[ruler.range_of(feature.value())]);
                ruler.learn(feature.value());
            } else {
                learn(grown_to(&mut self.shared, index % SHARED_CELLS));
            }
        }
    }

    pub fn is_sound(&self) -> bool {
        self.numbers
            .iter()
            .all(|(ruler, cells)| ruler.is_sound() && cells.iter().all(Cell::is_sound))
            && self.shared.iter().all(Cell::is_sound)
    }
}

#[inline]
fn grown_to<T: Default>(items: &mut Vec<T>, index: usize) -> &mut T {
    if items.len() <= index {
        items.resize_with(index + 1, T::default);
    }
    &mut items[index]
}
