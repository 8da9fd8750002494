//! Which values a label can take, judged by the latest labels.

use serde::{Deserialize, Serialize};

/// The latest labels are those of this block and the one before, so a wild one is forgotten.
const BLOCK: u32 = 500;
/// An extreme is a bound once so many labels have been exactly on it.
const LEAST_HITS: u32 = 5;

/// The values that the quantiles of one row can take.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Range {
    /// The lowest.
    pub floor: f64,
    /// The highest, which may be infinite.
    pub ceiling: f64,
    /// Whether they are whole numbers.
    pub is_whole: bool,
}

impl Range {
    /// Any number.
    pub const ALL: Self =
        Self { floor: f64::NEG_INFINITY, ceiling: f64::INFINITY, is_whole: false };

    /// How far from one of its values a number is still rounded to it.
    #[inline]
    pub(crate) fn half_step(self) -> f64 {
        if self.is_whole { 0.5 } else { 0.0 }
    }

    /// The nearest of its values.
    #[inline]
    pub fn nearest(self, value: f64) -> f64 {
        // Adding 0 turns -0 into 0.
        (if self.is_whole { value.round() } else { value }).max(self.floor).min(self.ceiling) + 0.0
    }
}

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
struct Lowest {
    label: f64,
    hits: u32,
}

impl Lowest {
    fn with(self, other: Self) -> Self {
        match self.label.total_cmp(&other.label) {
            _ if self.hits == 0 => other,
            _ if other.hits == 0 => self,
            std::cmp::Ordering::Less => self,
            std::cmp::Ordering::Equal => Self { hits: self.hits + other.hits, ..self },
            std::cmp::Ordering::Greater => other,
        }
    }

    fn bound_of(self, prediction: f64) -> Option<f64> {
        (self.hits >= LEAST_HITS && (self.label <= prediction || self.label == 0.0))
            .then_some(self.label)
    }
}

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
struct Block {
    lowest: Lowest,
    lowest_negated: Lowest,
    has_fraction: bool,
}

impl Block {
    fn with(self, other: Self) -> Self {
        Self {
            lowest: self.lowest.with(other.lowest),
            lowest_negated: self.lowest_negated.with(other.lowest_negated),
            has_fraction: self.has_fraction | other.has_fraction,
        }
    }
}

/// What the latest labels have in common: a sign, a bound that they keep hitting, or being whole.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Support {
    latest: Block,
    both: Block,
    labels_in_block: u32,
}

impl Support {
    /// Takes a finite label.
    #[inline]
    pub fn learn(&mut self, label: f64) {
        if self.labels_in_block >= BLOCK {
            *self = Self { both: self.latest, ..Self::default() };
        }
        let one = Block {
            lowest: Lowest { label: label + 0.0, hits: 1 },
            lowest_negated: Lowest { label: 0.0 - label, hits: 1 },
            has_fraction: label.fract() != 0.0,
        };
        (self.latest, self.both) = (self.latest.with(one), self.both.with(one));
        self.labels_in_block += 1;
    }

    /// The range of a row with this prediction.
    #[inline]
    pub fn range(&self, prediction: f64) -> Range {
        let Block { lowest, lowest_negated, has_fraction } = self.both;
        let far_below = if lowest.label < 0.0 { f64::NEG_INFINITY } else { 0.0 };
        Range {
            floor: lowest.bound_of(prediction).unwrap_or(far_below),
            ceiling: lowest_negated.bound_of(-prediction).map_or(f64::INFINITY, |it| -it),
            is_whole: !has_fraction && lowest.hits > 0,
        }
    }

    /// Whether it can have been saved.
    pub fn is_sound(&self) -> bool {
        let ends = [self.latest, self.both].map(|it| [it.lowest, it.lowest_negated]);
        ends.as_flattened().iter().all(|end| end.label.is_finite() && end.hits <= 2 * BLOCK)
    }
}

#[test]
fn a_bound_must_recur_and_a_wild_label_is_forgotten() {
    let mut support = Support::default();
    let mut learn = |labels: &[f64], prediction| {
        labels.iter().for_each(|&label| support.learn(label));
        let Range { floor, ceiling, is_whole } = support.range(prediction);
        (floor, ceiling, is_whole)
    };
    assert_eq!(learn(&[3.0, 5.0], 4.0), (0.0, f64::INFINITY, true));
    assert_eq!(learn(&[3.0, 5.0].repeat(4), 4.0), (3.0, 5.0, true));
    assert_eq!(learn(&[], 2.0), (0.0, 5.0, true));
    assert_eq!(learn(&[-1e9 - 0.5], 4.0), (f64::NEG_INFINITY, 5.0, false));
    assert_eq!(learn(&[3.0, 5.0].repeat(500), 4.0), (3.0, 5.0, true));
}
