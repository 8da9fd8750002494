//! How much nearer a row lies to recent positives than to recent negatives.

use serde::{Deserialize, Serialize};
use stream_core::state::bulk;

use super::forest::{Columns, SELECTED};
use crate::simd::{LANES, Lanes, sigmoid};

/// The rows of each class are kept in this many groups, one row to a lane.
const GROUPS: usize = 64;
const ROWS: u64 = (GROUPS * LANES) as u64;
/// The groups whose distances are summed together, in registers.
const STRIDE: usize = 8;

/// The recent rows of one class, with the features that the trees have selected.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
struct ClassRows<const V: bool> {
    /// `GROUPS` for each feature.
    columns: Vec<Lanes<V>>,
    /// For each group, 0 in the lanes that hold a row and `FAR` in the others.
    vacancies: Vec<Lanes<V>>,
    kept: u64,
}

/// A squared distance beyond any between scaled rows.
const FAR: f32 = 1e6;
/// Squared distances below this are all much the same.
const NEAR: f32 = 0.02;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Neighbours<const V: bool> {
    #[serde(with = "bulk")]
    classes: [ClassRows<V>; 2],
}

/// A feature that counts in a distance, with a row's value.
#[derive(Clone, Copy, Default)]
struct Axis {
    column: usize,
    value: f32,
    emphasis: f32,
}

impl<const V: bool> ClassRows<V> {
    /// The squared distance to the nearest row in each lane. Together these are much like the eight
    /// nearest rows, and they need no sorting.
    #[inline(always)]
    fn nearest(&self, axes: &[Axis]) -> Lanes<V> {
        let (mut nearest, columns) = (Lanes::splat(FAR), self.columns.as_chunks::<GROUPS>().0);
        for (part, vacancies) in self.vacancies.as_chunks::<STRIDE>().0.iter().enumerate() {
            let mut distances = *vacancies;
            for &Axis { column, value, emphasis } in axes {
                let kept = &columns[column][part * STRIDE..][..STRIDE];
                for (distance, &kept) in distances.iter_mut().zip(kept) {
                    *distance += (kept - value) * (kept - value) * emphasis;
                }
            }
            for distance in distances {
                nearest = nearest.at_most(distance);
            }
        }
        nearest
    }
}

impl<const V: bool> Neighbours<V> {
    /// Eight probabilities, which differ in sharpness and in how much the very nearest rows count.
    #[inline(always)]
    pub fn forecast(&self, columns: &Columns, emphasis: &[f32]) -> Lanes<V> {
        if self.classes.iter().any(|class| class.kept < LANES as u64) {
            return Lanes::splat(0.5);
        }
        let known = self.classes[0].columns.len().min(self.classes[1].columns.len()) / GROUPS;
        let (mut axes, mut count) = ([Axis::default(); SELECTED], 0);
        for (column, (&value, &emphasis)) in
            columns.scaled[..known].iter().zip(emphasis).enumerate()
        {
            axes[count] = Axis { column, value, emphasis };
            count += usize::from(emphasis > 0.0);
        }
        let to_no = (self.classes[0].nearest(&axes[..count]) + NEAR).ln();
        let to_yes = (self.classes[1].nearest(&axes[..count]) + NEAR).ln();
        let least = |logarithms: Lanes<V>| logarithms.0.into_iter().fold(FAR, f32::min);
        let typical = (to_no - to_yes).total() * (1.0 / LANES as f32);
        let closest = least(to_no) - least(to_yes);
        let of_typical: Lanes<V> = Lanes([0.3, 1.0, 2.0, 4.0, 10.0, 1.0, 3.0, 3.0]);
        let of_closest: Lanes<V> = Lanes([0.0, 0.0, 0.0, 0.0, 0.0, 1.0, 3.0, 10.0]);
        sigmoid((of_typical * typical + of_closest * closest).within(8.0))
    }

    #[inline(always)]
    pub fn keep(&mut self, values: &[f32], label: bool) {
        if self.classes[0].columns.len() < values.len() * GROUPS {
            self.widen(values.len());
        }
        let class = &mut self.classes[usize::from(label)];
        let row = (class.kept % ROWS) as usize;
        let (group, lane) = (row / LANES, row % LANES);
        if group >= class.vacancies.len() {
            class.vacancies.resize((group + 1).next_multiple_of(STRIDE), Lanes::splat(FAR));
        }
        class.vacancies[group].0[lane] = 0.0;
        for (column, &value) in class.columns.chunks_exact_mut(GROUPS).zip(values) {
            column[group].0[lane] = value;
        }
        class.kept = class.kept.wrapping_add(1);
    }

    #[cold]
    fn widen(&mut self, features: usize) {
        for class in &mut self.classes {
            class.columns.resize(features * GROUPS, Lanes::ZERO);
            class.vacancies.reserve(GROUPS - class.vacancies.len());
        }
    }

    pub fn is_sound(&self) -> bool {
        self.classes.iter().all(|class| {
            class.columns.len() <= SELECTED * GROUPS && class.vacancies.len() <= GROUPS
        })
    }
}
