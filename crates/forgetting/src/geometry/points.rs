//! Rows laid out so that the distance to all of them is cheap.
//!
//! Common features are columns, which the compiler vectorises. Rare ones are lists of the rows that
//! have them, so a sparse row costs only what it shares with the others.

use std::collections::HashMap;

use stream_core::Row;

use super::{Axis, Scale};

/// Rows in numbered slots.
pub(crate) struct Points {
    scale: Scale,
    axes: Vec<Axis>,
    /// From a feature to its axis, and to its position in `columns` or `lists`.
    places: HashMap<u32, (Axis, usize)>,
    /// The dense coordinates of a row with no features.
    origin: Vec<f32>,
    columns: Vec<Vec<f32>>,
    lists: Vec<Vec<(usize, f32)>>,
    /// For each slot, the sum of its squared sparse coordinates; infinite if it is vacant.
    norms: Vec<f32>,
    dense: Vec<f32>,
}

/// The working space and the result of a measurement.
#[derive(Default)]
pub(crate) struct Probe {
    dense: Vec<f32>,
    /// The squared distance to each slot; infinite if it is vacant.
    pub distances: Vec<f32>,
}

impl Points {
    pub fn new(scale: Scale) -> Self {
        let (axes, places, origin, columns, lists, norms, dense) = Default::default();
        Self { scale, axes, places, origin, columns, lists, norms, dense }
    }

    pub fn scale(&self) -> Scale {
        self.scale
    }

    pub fn axes(&self) -> &[Axis] {
        &self.axes
    }

    /// Forgets every row, and takes new axes.
    pub fn reset(&mut self, axes: impl Iterator<Item = Axis>) {
        self.axes.clear();
        self.places.clear();
        self.origin.clear();
        self.lists.clear();
        self.norms.clear();
        axes.for_each(|axis| self.add_axis(axis));
        self.columns.resize_with(self.origin.len(), Vec::new);
    }

    fn add_axis(&mut self, axis: Axis) {
        let position = if axis.is_dense { self.origin.len() } else { self.lists.len() };
        if axis.is_dense {
            self.origin.push(axis.coordinate(0.0));
        } else {
            self.lists.push(Vec::new());
        }
        self.places.insert(axis.feature, (axis, position));
        self.axes.push(axis);
    }

    /// Writes the row's dense coordinates, and hands each sparse one to `sparse` with its list.
    fn project(&self, row: Row<'_>, dense: &mut Vec<f32>, mut sparse: impl FnMut(usize, f32)) {
        dense.clone_from(&self.origin);
        for feature in row.features() {
            match self.places.get(&feature.index()) {
                Some(&(axis, at)) if axis.is_dense => dense[at] = axis.coordinate(feature.value()),
                Some(&(axis, at)) => sparse(at, axis.coordinate(feature.value())),
                None => {}
            }
        }
        for index in row.missing() {
            if let Some(&(Axis { is_dense: true, .. }, at)) = self.places.get(index) {
                dense[at] = 0.0;
            }
        }
    }

    /// Puts a row in a slot that is vacant or new.
    pub fn put(&mut self, slot: usize, row: Row<'_>) {
        for feature in row.tame() {
            if !self.places.contains_key(&feature.index()) {
                self.add_axis(Axis::first_seen(feature, self.scale));
            }
        }
        if slot >= self.norms.len() {
            self.norms.resize(slot + 1, f32::INFINITY);
            self.columns.iter_mut().for_each(|column| column.resize(slot + 1, 0.0));
        }
        let (mut dense, mut lists) =
            (std::mem::take(&mut self.dense), std::mem::take(&mut self.lists));
        let mut norm = 0.0;
        self.project(row, &mut dense, |list, coordinate| {
            lists[list].push((slot, coordinate));
            norm += coordinate * coordinate;
        });
        for (column, &coordinate) in self.columns.iter_mut().zip(&dense) {
            column[slot] = coordinate;
        }
        (self.norms[slot], self.dense, self.lists) = (norm, dense, lists);
    }

    /// Empties the slot that holds `row`.
    pub fn vacate(&mut self, slot: usize, row: Row<'_>) {
        self.norms[slot] = f32::INFINITY;
        for feature in row.features() {
            if let Some(&(Axis { is_dense: false, .. }, list)) = self.places.get(&feature.index()) {
                self.lists[list].retain(|&(holder, _)| holder != slot);
            }
        }
    }

    /// Measures from `row` to every slot. A feature without an axis would add the same to every
    /// distance, and is left out.
    pub fn measure(&self, row: Row<'_>, probe: &mut Probe) {
        let Probe { dense, distances } = probe;
        distances.clone_from(&self.norms);
        let mut norm = 0.0;
        self.project(row, dense, |list, coordinate| {
            norm += coordinate * coordinate;
            for &(slot, other) in &self.lists[list] {
                distances[slot] -= 2.0 * coordinate * other;
            }
        });
        if norm > 0.0 {
            distances.iter_mut().for_each(|distance| *distance = (*distance + norm).max(0.0));
        }
        for (column, coordinate) in self.columns.iter().zip(dense.iter()) {
            for (distance, other) in distances.iter_mut().zip(column) {
                *distance += (coordinate - other) * (coordinate - other);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng};
    use rand_chacha::ChaCha8Rng;
    use stream_core::RowBuf;

    use super::super::Surveyor;
    use super::*;

    fn points_of(rows: &[RowBuf], scale: Scale) -> Points {
        let mut points = Points::new(scale);
        points.reset(Surveyor::default().axes(rows.iter().map(RowBuf::as_row), scale));
        rows.iter().enumerate().for_each(|(slot, row)| points.put(slot, row.as_row()));
        points
    }

    #[test]
    fn columns_and_lists_together_give_the_plain_distance() {
        let mut rng = ChaCha8Rng::seed_from_u64(1);
        let mut draw = |index| {
            let is_present = rng.random_bool(if index < 3 { 0.9 } else { 0.05 });
            f64::from(is_present) * rng.random_range(-3.0..3.0)
        };
        let values: Vec<[f64; 30]> = (0..200).map(|_| std::array::from_fn(&mut draw)).collect();
        let rows: Vec<_> = values.iter().map(|values| RowBuf::from_dense(values)).collect();
        let (mut points, mut probe) = (points_of(&rows, Scale::None), Probe::default());
        assert_eq!((points.columns.len(), points.lists.len()), (3, 27));
        points.vacate(7, rows[7].as_row());
        points.put(7, rows[8].as_row());
        for (row, from) in rows.iter().zip(&values) {
            points.measure(row.as_row(), &mut probe);
            for (slot, &found) in probe.distances.iter().enumerate() {
                let to = values[if slot == 7 { 8 } else { slot }];
                let plain: f64 = from.iter().zip(to).map(|(a, b)| (a - b) * (a - b)).sum();
                assert!((f64::from(found) - plain).abs() < 1e-4, "{found} is not {plain}");
            }
        }
    }

    #[test]
    fn a_missing_value_is_the_median_and_another_category_is_one_away() {
        let rows = [(1.7e9, 1), (1.7e9 + 1.0, 1), (1.7e9 + 4.0, 2), (f64::NAN, 1)].map(|(x, c)| {
            let mut row = RowBuf::from_dense(&[x]);
            row.push_category(c, 0);
            row
        });
        let mut probe = Probe::default();
        points_of(&rows[..3], Scale::Range).measure(rows[3].as_row(), &mut probe);
        for (found, expected) in probe.distances.iter().zip([1.0 / 16.0, 0.0, 1.0 + 9.0 / 16.0]) {
            assert!((found - expected).abs() < 1e-6);
        }
    }
}
