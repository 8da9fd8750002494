//! The origin and the unit in which the experts see labels, and the labels that they must not see.

use serde::{Deserialize, Serialize};

/// A label this many ranges beyond the recent range is cut back to there.
const CLIP: f64 = 2.0;
/// Beyond this many, it is taken for a mistake and left out.
const WILD: f64 = 1000.0;
/// The range forgets an extreme label over about this many.
const RANGE_MEMORY: f64 = 10_000.0;
/// Each label that does not fit the scale counts 1, and each that does takes a share off.
const MAX_MISFITS: f64 = 8.0;
const RELIEF: f64 = 0.25;
/// Steps between labels that are below this share of their size are lost in an `f32`.
const FINEST_STEP: f64 = 1e-5;
/// Labels that have grown to this many units no longer fit in a trace.
const MAX_SIZE: f64 = 3e4;

/// A least label that has stood for this many is a floor, such as zero for a count.
const FLOOR_PROOF: u32 = 500;

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct LabelScale {
    origin: f64,
    size: f64,
    /// These are in the unit.
    range: [f64; 2],
    last: f64,
    misfits: f64,
    /// The least label that was not wild, and how many labels have come since it was set.
    floor: (f64, u32),
}

fn median(mut values: Vec<f64>) -> f64 {
    values.sort_unstable_by(f64::total_cmp);
    values.get(values.len().saturating_sub(1) / 2).copied().unwrap_or(0.0)
}

impl LabelScale {
    /// The median of some labels, and their median distance from it. Nothing if all are equal.
    pub fn of(labels: &[f64]) -> Option<Self> {
        let origin = median(labels.to_vec());
        let distances = labels.iter().map(|label| (label - origin).abs());
        let size = median(distances.filter(|&distance| distance > 1e-200).collect());
        let (range, floor) = ([-5.0, 5.0], (origin, 0));
        (size > 0.0).then_some(Self { origin, size, range, last: 0.0, misfits: 0.0, floor })
    }

    pub fn size(self) -> f64 {
        self.size
    }

    pub fn to_label(self, margin: f32) -> f64 {
        self.origin + self.size * f64::from(margin)
    }

    pub fn to_target(self, label: f64) -> f32 {
        ((label - self.origin) / self.size).clamp(-1e2 * MAX_SIZE, 1e2 * MAX_SIZE) as f32
    }

    /// A label as the experts are to learn it, unless it is wild.
    pub fn admit(&mut self, label: f64) -> Option<f32> {
        let (value, [low, high]) = ((label - self.origin) / self.size, self.range);
        let width = (high - low).max(1.0);
        let is_wild = !(low - WILD * width..high + WILD * width).contains(&value);
        let step = (value - self.last).abs();
        if step > 0.0 {
            let misfits =
                is_wild || step < FINEST_STEP * value.abs().max(1.0) || value.abs() > MAX_SIZE;
            self.misfits = if misfits { self.misfits + 1.0 } else { self.misfits * (1.0 - RELIEF) };
        }
        if is_wild {
            return None;
        }
        self.last = value;
        let (floor, age) = self.floor;
        self.floor = if label < floor { (label, 0) } else { (floor, age.saturating_add(1)) };
        let value = value
            .clamp(low - CLIP * width, high + CLIP * width)
            .clamp(-1e2 * MAX_SIZE, 1e2 * MAX_SIZE);
        let towards = |end: f64| end + (value - end) / RANGE_MEMORY;
        self.range = [towards(low).min(value), towards(high).max(value)];
        Some(value as f32)
    }

    /// Whether the labels have gone where this unit cannot follow.
    pub fn is_outgrown(&self) -> bool {
        self.misfits >= MAX_MISFITS
    }

    /// The label that a margin stands for, kept within reach of those that have been seen.
    pub fn forecast(&self, margin: f32) -> f64 {
        let [low, high] = self.range;
        let reach = CLIP * (high - low).max(1.0);
        let margin = if margin.is_nan() {
            self.last
        } else {
            f64::from(margin).clamp(low - reach, high + reach)
        };
        let (label, (floor, age)) = (self.origin + self.size * margin, self.floor);
        if age >= FLOOR_PROOF { label.max(floor) } else { label }
    }

    pub fn is_sound(&self) -> bool {
        let [low, high] = self.range;
        [self.origin, self.size, self.floor.0].iter().all(|value| value.abs() < 1e101)
            && self.size > 0.0
            && [low, high, self.last, self.misfits].iter().all(|value| value.abs() < 1e12)
            && low <= high
    }
}
